"""The classes of a target: their sizes, the minority of two, and the G-mean of two."""

from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets


def count_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count the rows of each class, and refuse a target with a single class.

    Parameters
    ----------
    y : ndarray of shape (n_samples,)
        Class labels.

    Returns
    -------
    labels, counts : ndarray of shape (n_classes,)
        The sorted labels and the number of rows of each.
    """
    if y.dtype.kind not in "biu":
        check_classification_targets(y)
    labels, counts = np.unique(y, return_counts=True)
    if len(labels) < 2:
        raise ValueError(f"y needs at least 2 classes, but has 1 class: {labels[0]}.")
    return labels, counts


def minority_position(counts: np.ndarray) -> int:
    """Say which of two classes is the minority.

    Parameters
    ----------
    counts : ndarray of shape (2,)
        The class sizes, in the order of the sorted labels.

    Returns
    -------
    int
        The position of the smaller class; 1 if the sizes are equal.
    """
    return int(counts[1] <= counts[0])


def find_minority(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find the minority of two classes: the smaller, or on equal counts the label that sorts last.

    Parameters
    ----------
    y : ndarray of shape (n_samples,)
        Labels of exactly two classes.

    Returns
    -------
    labels : ndarray of shape (2,)
        The majority's label, then the minority's.
    is_minority : ndarray of bool, shape (n_samples,)
        Which rows belong to the minority.
    """
    labels, counts = count_classes(y)
    if len(labels) != 2:
        raise ValueError(f"Only binary classification is supported. y has {len(labels)} classes.")
    if minority_position(counts) == 0:
        labels = labels[::-1]
    return labels, y == labels[1]


def refuse_multilabel(y: Any) -> None:
    """Raise ValueError, in imbalanced-learn's words, if the target has several columns.

    Parameters
    ----------
    y : array-like
        The target as it was given to ``fit``.
    """
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        raise ValueError("Multilabel and multioutput targets are not supported.")


def gmean(truth: np.ndarray, predicted: np.ndarray) -> float:
    """Compute the geometric mean of the recalls of two classes.

    Parameters
    ----------
    truth, predicted : ndarray of bool, shape (n_samples,)
        The true and the predicted class of each row.

    Returns
    -------
    float
        The G-mean, between 0 and 1.
    """
    return float(np.sqrt(predicted[truth].mean() * (~predicted[~truth]).mean()))
