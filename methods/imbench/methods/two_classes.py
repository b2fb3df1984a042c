"""The classes of a target: their sizes, and the minority of two."""

from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets


def count_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted labels and the rows of each. A target with a single class is refused."""
    if y.dtype.kind not in "biu":
        check_classification_targets(y)
    labels, counts = np.unique(y, return_counts=True)
    if len(labels) < 2:
        raise ValueError(f"y needs at least 2 classes, but has 1 class: {labels[0]}.")
    return labels, counts


def minority_position(counts: np.ndarray) -> int:
    """The place of the smaller of two classes; 1 if their sizes are equal."""
    return int(counts[1] <= counts[0])


def find_minority(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The majority's and the minority's label of two, and which rows are of the minority."""
    labels, counts = count_classes(y)
    if len(labels) != 2:
        raise ValueError(f"Only binary classification is supported. y has {len(labels)} classes.")
    if minority_position(counts) == 0:
        labels = labels[::-1]
    return labels, y == labels[1]


def refuse_multilabel(y: Any) -> None:
    """Raise ValueError, in imbalanced-learn's words, if the target has several columns."""
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        raise ValueError("Multilabel and multioutput targets are not supported.")
