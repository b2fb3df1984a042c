"""Validation folds inside the training rows, stratified and with every group kept whole."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import PredefinedSplit, StratifiedKFold
from sklearn.utils import check_random_state

Folds = list[tuple[np.ndarray, np.ndarray]]


def rarest_first(y: np.ndarray) -> np.ndarray:
    """The labels from the rarest to the commonest. Of equal counts, the last label is the rarer.

    Parameters
    ----------
    y : ndarray of shape (n_samples,)
        The labels.

    Returns
    -------
    ndarray of shape (n_classes,)
    """
    labels, counts = np.unique(y, return_counts=True)
    return labels[::-1][np.argsort(counts[::-1], kind="stable")]


def fewest_groups(y: np.ndarray, groups: ArrayLike | None) -> int:
    """The smallest number of groups that any class has rows in. Without groups, of rows.

    Parameters
    ----------
    y : ndarray of shape (n_samples,)
        The labels.
    groups : array-like of shape (n_samples,) or None
        Rows with the same value belong together.

    Returns
    -------
    int
    """
    return int(_membership(y, groups)[1].sum(axis=1).min())


def stratified_folds(
    y: np.ndarray, groups: ArrayLike | None, n_folds: int, random_state: Any
) -> Folds:
    """Split the rows so that each class is spread evenly and no group is divided.

    Parameters
    ----------
    y : ndarray of shape (n_samples,)
        The labels.
    groups : array-like of shape (n_samples,) or None
        Rows with the same value stay in one fold.
    n_folds : int
        The number of folds.
    random_state : int, RandomState or None
        Seeds the shuffle.

    Returns
    -------
    list of (train, validation)
        The row numbers of each fold.
    """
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
