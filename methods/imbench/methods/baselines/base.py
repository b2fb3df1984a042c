"""The frame of an oversampler that keeps every row and appends new minority rows."""

import warnings
from abc import abstractmethod
from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

from imbench.methods.notices import AdjustedWarning, FallbackWarning
from imbench.methods.sampler import BinaryOverSampler


class AppendingOverSampler(BinaryOverSampler):
    """A subclass implements ``_make_rows``, which is given at least two minority rows."""

    @abstractmethod
    def _make_rows(self, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
        """The new minority rows."""

    def _resample(self, X: np.ndarray, is_minority: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n_minority = int(np.count_nonzero(is_minority))
        count = self._rows_to_make(n_minority, len(X) - n_minority)
        if count == 0:
            made = X[:0]
        elif n_minority == 1:
            warnings.warn("The only minority row was copied.", FallbackWarning, stacklevel=3)
            made = X[is_minority].repeat(count, axis=0)
        else:
            made = self._make_rows(X, is_minority, count)
        return np.vstack([X, made]), np.append(is_minority, np.ones(len(made), dtype=bool))

    def _check_counts(self, *names: str) -> None:
        for name in names:
            check_scalar(getattr(self, name), name, Integral, min_val=1)


def cap_neighbors(name: str, wanted: int, available: int) -> int:
    """``wanted``, or with a warning as many neighbours as there are."""
    if wanted > available:
        message = f"Too few rows for {name}={wanted}; used {available}."
        warnings.warn(message, AdjustedWarning, stacklevel=5)
    return min(wanted, available)
