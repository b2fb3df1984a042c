"""What a classifier said about the rows of one test fold, beside the truth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Predictions:
    """Labels are places in ``classes``. With two classes, 1 is the positive one.

    ``score`` and ``probability`` have a column per class or, with two classes, are just the
    positive class's column. ``score`` is the decision function, or else the probability. Either is
    None where the classifier gives none.
    """

    y: np.ndarray
    predicted: np.ndarray
    score: np.ndarray | None = None
    probability: np.ndarray | None = None
    classes: tuple[Any, ...] = (0, 1)

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows counted by [true class, predicted class]."""
        size = len(self.classes)
        pairs = size * self.y.astype(np.intp) + self.predicted
        return np.bincount(pairs, minlength=size * size).reshape(size, size)

    @property
    def ranking(self) -> np.ndarray:
        """The scores or, failing those, the predicted labels in their form."""
        if self.score is not None:
            return self.score
        return self.predicted if self.is_binary else np.eye(len(self.classes))[self.predicted]
