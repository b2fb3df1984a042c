"""Folds that spread each class evenly, keep every group whole, or run forward in time."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import (
    PredefinedSplit,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedKFold,
    StratifiedShuffleSplit,
)
from sklearn.utils import check_random_state

Folds = list[tuple[np.ndarray, np.ndarray]]

# A model that was fitted on less than this says little about one that is fitted on all rows.
FIRST_SHARE = 1 / 3
# A period needs this part of an even share of each class, or a few rows would decide its scores.
SMALLEST_SHARE = 0.05


def rarest_first(y: np.ndarray) -> np.ndarray:
    """The labels from the rarest to the commonest. Of equal counts, the last label is the rarer."""
    labels, counts = np.unique(y, return_counts=True)
    return labels[::-1][np.argsort(counts[::-1], kind="stable")]


def fewest_groups(y: np.ndarray, groups: ArrayLike | None) -> int:
    """The smallest number of groups that any class has rows in. Without groups, of rows."""
    return int(_membership(y, groups)[1].sum(axis=1).min())


def stratified_folds(
    y: np.ndarray, groups: ArrayLike | None, n_folds: int, random_state: Any
) -> Folds:
    """Split the rows so that each class is spread evenly and no group is divided."""
    if groups is None:
        return list(StratifiedKFold(n_folds, shuffle=True, random_state=random_state).split(y, y))
    # Sort the groups by the classes that they hold, and deal them out in turn. StratifiedGroupKFold
    # can leave a fold without a class, and loops over the groups in Python.
    group, holds = _membership(y, groups)
    shuffled = check_random_state(random_state).permutation(holds.shape[1])
    fold = np.empty_like(shuffled)
    fold[np.lexsort([shuffled, *~holds[:0:-1], holds[0]])] = np.arange(len(fold)) % n_folds
    return list(PredefinedSplit(fold[group]).split())


def _membership(y: np.ndarray, groups: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group number, and by [class, group] whether the group holds the class."""
    group = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    return group, np.array([np.bincount(group, y == label) > 0 for label in rarest_first(y)])


def protocol_folds(
    y: np.ndarray,
    groups: np.ndarray | None,
    seed: int,
    folds: int | None,
    test_size: float | None = None,
    stratified: bool = True,
    repeats: int = 1,
) -> Folds:
    """The folds of scikit-learn's splitters, which deal out whole groups if there are any.

    They spread the groups as ``stratified_folds`` does, but draw other ones for a seed. Stored
    results rest on both draws.
    """

    def deal(strata: np.ndarray, order: np.ndarray) -> Folds:
        if folds is None:
            hold_out = StratifiedShuffleSplit if stratified else ShuffleSplit
            splitter = hold_out(repeats, test_size=test_size, random_state=seed)
        else:
            # Their first repeat is StratifiedKFold's, or KFold's, shuffled with this seed.
            can_stratify = stratified and np.bincount(strata).max() >= folds
            splitter = (RepeatedStratifiedKFold if can_stratify else RepeatedKFold)(
                n_splits=folds, n_repeats=repeats, random_state=seed
            )
        return [(order[train], order[test]) for train, test in splitter.split(order, strata[order])]

    if groups is None:
        return deal(y, np.arange(len(y)))
    group = pd.factorize(groups)[0]
    rarity = y if y.max() <= 1 else np.argsort(np.argsort(-np.bincount(y), kind="stable"))[y]
    by_group = pd.Series(rarity).groupby(group)
    rarest, commonest = by_group.max().to_numpy(), by_group.min().to_numpy()
    # Negative, mixed, positive: in this order each class's groups go to the folds in turn.
    strata = rarest if folds is None else 2 * rarest - (commonest < rarest)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # few mixed groups
        # StratifiedKFold takes the strata in order of first appearance.
        dealt = deal(strata, np.argsort(strata, kind="stable"))
    in_test = [np.isin(group, test) for _, test in dealt]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in in_test]


def forward_folds(
    time: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    folds: int | None,
    test_size: float | None,
) -> Folds:
    """Each period is tested once, by a model trained on all before it.

    The first third of the rarest class is only trained on, and the periods hold equal shares of
    the rest. One that lacks a class joins the next, so there may be fewer folds than were asked
    for, or none. Rows of the same time stay together, and no group is on both sides of a fold.
    """
    shares = (
        [1 - (test_size or 0)] if folds is None else np.linspace(FIRST_SHARE, 1, folds + 1)[:-1]
    )
    codes = np.unique(y, return_inverse=True)[1]
    counts = np.bincount(codes)
    cuts = _cuts(time, codes == counts.argmin(), np.asarray(shares))
    needed = np.maximum(SMALLEST_SHARE * counts * np.diff([0, *shares, 1]).min(), 1)

    def has_every_class(rows: np.ndarray, fewest: np.ndarray | int = needed) -> bool:
        return bool((np.bincount(codes[rows], minlength=len(counts)) >= fewest).all())

    bounds = [-np.inf]
    for cut in cuts:
        if has_every_class((time >= bounds[-1]) & (time < cut)) and has_every_class(time >= cut):
            bounds.append(cut)
    splits: Folds = []
    for start, end in zip(bounds[1:], [*bounds[2:], np.inf], strict=False):
        is_train, is_test = time < start, (time >= start) & (time < end)
        if groups is not None:
            is_train, is_test = _with_groups_apart(is_train, is_test, groups, len(splits))
        if has_every_class(is_train, 1) and has_every_class(is_test, 1):
            splits.append((np.flatnonzero(is_train), np.flatnonzero(is_test)))
    return splits


def _cuts(time: np.ndarray, is_rare: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The times by which these shares of the rare rows have passed.

    A cut inside a run of rare rows moves to its start, as one event would be on both sides.
    """
    times, place = np.unique(time, return_inverse=True)
    in_run = np.bincount(place, is_rare) > np.bincount(place) / 2
    starts = np.flatnonzero(~(in_run & np.append(False, in_run[:-1])))
    wanted = np.quantile(place[is_rare], shares, method="higher")
    return np.unique(times[starts[np.searchsorted(starts, wanted, side="right") - 1]])


def _with_groups_apart(
    is_train: np.ndarray, is_test: np.ndarray, groups: np.ndarray, fold: int
) -> tuple[np.ndarray, np.ndarray]:
    """A tested group leaves the training rows. Where most groups recur, only half are tested."""
    tested = np.intersect1d(groups[is_train], groups[is_test])
    if np.isin(groups[is_train], tested).mean() > 0.5:
        is_test = is_test & ~np.isin(groups, tested[(fold + 1) % 2 :: 2])
        tested = tested[fold % 2 :: 2]
    return is_train & ~np.isin(groups, tested), is_test
