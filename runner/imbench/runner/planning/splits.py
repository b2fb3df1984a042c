"""The rows of each fold."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import (
    RepeatedKFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedShuffleSplit,
)

from imbench.datasets.dataset import Dataset, Rows
from imbench.runner.estimators.blueprint import Blueprint
from imbench.runner.planning.forward import forward_folds


@dataclass(frozen=True)
class Splitter:
    """Cross-validation in ``folds`` folds, a hold-out of ``test_size``, or the user's splitter."""

    folds: int | None = None
    test_size: float | None = None
    stratified: bool = True
    repeats: int = 1
    blueprint: Blueprint | None = None

    def split(self, dataset: Dataset, rows: np.ndarray, y: np.ndarray, seed: int) -> list[Rows]:
        """Split these rows, whose labels are ``y``. The folds are positions among them."""
        groups = None if dataset.groups is None else dataset.groups[rows]
        if self.blueprint:
            with self.blueprint.running(), warnings.catch_warnings(action="ignore"):
                return list(self.blueprint.build(seed).split(dataset.X.iloc[rows], y, groups))
        if dataset.time is not None:
            return forward_folds(dataset.time[rows], y, groups, self.folds, self.test_size)
        return self._deal(y, seed) if groups is None else self._deal_groups(y, groups, seed)

    def _deal_groups(self, y: np.ndarray, groups: np.ndarray, seed: int) -> list[Rows]:
        """The same splitter deals out whole groups, stratified by the rarest class in each."""
        group_of_row = pd.factorize(groups)[0]
        is_binary = y.max() <= 1
        rarity = y if is_binary else np.argsort(np.argsort(-np.bincount(y), kind="stable"))[y]
        by_group = pd.Series(rarity).groupby(group_of_row)
        rarest, commonest = by_group.max().to_numpy(), by_group.min().to_numpy()
        # Negative, mixed, positive: in this order each class's groups go to the folds in turn.
        strata = rarest if self.folds is None else 2 * rarest - (commonest < rarest)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # few mixed groups
            dealt = self._deal(strata, seed, sort_strata=True)
        in_test = [np.isin(group_of_row, test) for _, test in dealt]
        return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in in_test]

    def _deal(self, strata: np.ndarray, seed: int, sort_strata: bool = False) -> list[Rows]:
        if self.folds is None:
            hold_out = StratifiedShuffleSplit if self.stratified else ShuffleSplit
            splitter = hold_out(self.repeats, test_size=self.test_size, random_state=seed)
        else:
            # Their first repeat is StratifiedKFold's, or KFold's, shuffled with this seed.
            stratified = self.stratified and np.bincount(strata).max() >= self.folds
            splitter = (RepeatedStratifiedKFold if stratified else RepeatedKFold)(
                n_splits=self.folds, n_repeats=self.repeats, random_state=seed
            )
        # StratifiedKFold takes the strata in order of first appearance.
        order = np.argsort(strata, kind="stable") if sort_strata else np.arange(len(strata))
        return [(order[train], order[test]) for train, test in splitter.split(order, strata[order])]
