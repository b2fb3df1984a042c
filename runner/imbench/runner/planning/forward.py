"""Validation forward in time: every test row is later than all its fold's training rows."""

import numpy as np

from imbench.datasets.dataset import Rows


def forward_folds(
    time: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    folds: int | None,
    test_size: float | None,
) -> list[Rows]:
    """Each period is tested once, by a model trained on all before it.

    The periods hold equal shares of the rarest class, as stratified folds do. A group that is
    tested is left out of that fold's training rows.
    """
    shares = [1 - (test_size or 0)] if folds is None else np.arange(1, folds + 1) / (folds + 1)
    labels, counts = np.unique(y, return_counts=True)
    starts = np.unique(np.quantile(time[y == labels[counts.argmin()]], shares, method="higher"))
    splits = []
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        is_test, is_train = (time >= start) & (time < end), time < start
        if groups is not None:
            is_train &= ~np.isin(groups, groups[is_test])
        splits.append((np.flatnonzero(is_train), np.flatnonzero(is_test)))
    return splits
