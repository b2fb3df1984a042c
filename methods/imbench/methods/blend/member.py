"""What the members of the blend share."""

from typing import Protocol

import numpy as np

from imbench.methods.folds import Folds


class Member(Protocol):
    """A model that is fitted once for each fold, and scores new rows by the mean of those fits.

    Features are standardised float32. Classes are numbered from the commonest to the rarest. Scores
    are log-probabilities up to a scale and offsets, with a row for each sample and a column for
    each class; with two classes, only the second's, as log-odds.
    """

    def cross_fit(
        self, X: np.ndarray, codes: np.ndarray, folds: Folds, rng: np.random.Generator
    ) -> np.ndarray:
        """Fit on each fold's training rows, which hold every class. Returns out-of-fold scores."""

    def scores(self, X: np.ndarray) -> np.ndarray:
        """The scores of new rows."""


def indicators(codes: np.ndarray) -> np.ndarray:
    """Which class each row has, in the columns that scores have."""
    last = codes.max()
    return codes[:, None] == np.arange(1 if last == 1 else 0, last + 1)


def thin(rows: np.ndarray, codes: np.ndarray, at_most: int, rng: np.random.Generator) -> np.ndarray:
    """About ``at_most`` of the row numbers, sorted. Only the largest classes lose rows."""
    if len(rows) <= at_most:
        return rows
    counts = np.bincount(codes[rows])
    sizes = np.sort(counts)
    # The cap on a class's rows at which the total is `at_most`.
    cap = max(1, ((at_most - sizes.cumsum() + sizes) // np.arange(len(sizes), 0, -1)).max())
    by_class = np.split(rows[np.argsort(codes[rows], kind="stable")], counts.cumsum()[:-1])
    kept = [rng.choice(own, min(cap, len(own)), replace=False, shuffle=False) for own in by_class]
    return np.sort(np.concatenate(kept))


def draw_seeds(rng: np.random.Generator, count: int) -> list[int]:
    """A seed for each of ``count`` trees."""
    return rng.integers(2**31, size=count).tolist()
