"""Which of two classes is the minority, and how well a prediction serves both."""

import numpy as np
from sklearn.utils.multiclass import check_classification_targets


def find_minority(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The majority and minority label, in that order, and which rows are of the minority.

    The minority is the smaller class; on equal counts, the label that sorts last.
    """
    if y.dtype.kind not in "biu":
        check_classification_targets(y)
    labels, counts = np.unique(y, return_counts=True)
    if len(labels) != 2:
        found = ", ".join(f"{a} ({n} rows)" for a, n in zip(labels[:10], counts, strict=False))
        raise ValueError(
            f"Only binary classification is supported. y has {len(labels)} "
            f"{'class' if len(labels) == 1 else 'classes'}: {found}"
            f"{', ...' if len(labels) > 10 else '.'}"
        )
    if counts[0] < counts[1]:
        labels = labels[::-1]
    return labels, y == labels[1]


def gmean(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The geometric mean of both classes' recall, from boolean arrays."""
    return float(np.sqrt(predicted[truth].mean() * (~predicted[~truth]).mean()))
