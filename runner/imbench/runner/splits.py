"""The rows of each fold."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold, StratifiedShuffleSplit

from imbench.runner.protocol import Split

Rows = tuple[np.ndarray, np.ndarray]


def split_rows(split: Split, y: np.ndarray, groups: np.ndarray | None, seed: int) -> list[Rows]:
    """Training and test rows per fold. With groups, the same splitter deals out whole groups."""
    if groups is None:
        return _deal(split, y, seed)
    group_of_row = pd.factorize(groups)[0]
    positive_share = np.bincount(group_of_row, y) / np.bincount(group_of_row)
    # Negative, mixed, positive: in this order each class's groups are dealt to the folds in turn.
    kind = (positive_share > 0).astype(int) + (positive_share == 1)
    if split.folds is None:
        kind = np.minimum(kind, 1)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # few mixed groups
        dealt = _deal(split, kind, seed, sort_strata=True)
    in_test = [np.isin(group_of_row, test) for _, test in dealt]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in in_test]


def _deal(split: Split, strata: np.ndarray, seed: int, sort_strata: bool = False) -> list[Rows]:
    if split.folds is None:
        hold_out = StratifiedShuffleSplit if split.stratified else ShuffleSplit
        splitter = hold_out(1, test_size=split.test_size, random_state=seed)
    else:
        stratified = split.stratified and np.bincount(strata).max() >= split.folds
        splitter = (StratifiedKFold if stratified else KFold)(
            split.folds, shuffle=True, random_state=seed
        )
    # StratifiedKFold takes the strata in order of first appearance.
    order = np.argsort(strata, kind="stable") if sort_strata else np.arange(len(strata))
    return [(order[train], order[test]) for train, test in splitter.split(order, strata[order])]
