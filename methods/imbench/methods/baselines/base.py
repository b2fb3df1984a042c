"""What the oversamplers share: keeping every row, and SMOTE's way of making new ones."""

import warnings
from abc import abstractmethod
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn import config_context

from imbench.methods.notices import FallbackWarning, cap_neighbors
from imbench.methods.sampler import Changes, OverSampler


class AppendingOverSampler(OverSampler):
    """An oversampler that deletes nothing.

    A subclass implements ``_make_rows``. It is called once for each class that needs new rows,
    with that class as the minority, and only if the class has at least two rows.
    """

    @abstractmethod
    def _make_rows(self, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
        """The new minority rows."""

    def _oversample(self, X: np.ndarray, is_minority: np.ndarray, size: int) -> Changes:
        n_minority = int(np.count_nonzero(is_minority))
        count = max(0, size - n_minority)
        if count == 0:
            made = X[:0]
        elif n_minority == 1:
            warnings.warn("The only minority row was copied.", FallbackWarning, stacklevel=3)
            made = X[is_minority].repeat(count, axis=0)
        else:
            made = self._make_rows(X, is_minority, count)
        return Changes(np.empty(0, dtype=np.intp), made)


def smote_rows(
    X: np.ndarray, is_minority: np.ndarray, count: int, k_neighbors: int, random_state: Any
) -> np.ndarray:
    """New rows by imbalanced-learn's SMOTE, with no more neighbours than the minority has."""
    k_neighbors = cap_neighbors("k_neighbors", k_neighbors, int(is_minority.sum()) - 1)
    sampler = SMOTE(k_neighbors=k_neighbors, random_state=random_state)
    return rows_made_by(sampler, X, is_minority, count)


def rows_made_by(sampler: Any, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
    """The rows that an oversampler of imbalanced-learn appends when asked for ``count``."""
    sampler.sampling_strategy = {1: int(is_minority.sum()) + count}
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return sampler.fit_resample(X, is_minority.astype(np.intp))[0][len(X) :]


def towards_neighbors(
    rows: np.ndarray, sources: np.ndarray, neighbors: np.ndarray, rng: np.random.RandomState
) -> np.ndarray:
    """SMOTE's step: a point between each source and one of its ``neighbors``, by [row, rank]."""
    partners = neighbors[sources, rng.randint(neighbors.shape[1], size=len(sources))]
    return interpolate(rows[sources], rows[partners], rng)


def interpolate(starts: np.ndarray, ends: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """One point on each segment, uniformly at random."""
    return starts + rng.uniform(size=(len(starts), 1)) * (ends - starts)
