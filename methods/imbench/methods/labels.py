"""The labels of a classifier's training rows."""

import numpy as np
from sklearn.utils.multiclass import check_classification_targets


def encode_labels(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted labels, and each row's position among them. A single class is refused."""
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y needs more than one class, but has only {classes.tolist()}.")
    return classes, codes


def rarest_first(y: np.ndarray) -> np.ndarray:
    """The labels from the rarest to the commonest. Of equal counts, the last label is the rarer."""
    labels, counts = np.unique(y, return_counts=True)
    return labels[::-1][np.argsort(counts[::-1], kind="stable")]
