"""Validation forward in time: every test row is later than all its fold's training rows."""

import numpy as np

from imbench.datasets.dataset import Rows

# A model that was fitted on less than this says little about one that is fitted on all rows.
FIRST_SHARE = 1 / 3
# A period needs this part of an even share of each class, or a few rows would decide its scores.
SMALLEST_SHARE = 0.05


def forward_folds(
    time: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    folds: int | None,
    test_size: float | None,
) -> list[Rows]:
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
    splits: list[Rows] = []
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
