"""The frame of an oversampler that keeps every row and appends new minority rows."""

import warnings
from abc import abstractmethod
from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

from imbench.methods.notices import AdjustedWarning, FallbackWarning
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

    def _check_counts(self, *names: str) -> None:
        for name in names:
            check_scalar(getattr(self, name), name, Integral, min_val=1)


def cap_neighbors(name: str, wanted: int, available: int) -> int:
    """Limit a number of neighbours to those available, with an ``AdjustedWarning`` if it drops.

    Parameters
    ----------
    name : str
        The parameter's name, for the warning.
    wanted, available : int
        The number of neighbours asked for, and the number that the data allow.

    Returns
    -------
    int
        The smaller of the two.
    """
    if wanted > available:
        message = f"Too few rows for {name}={wanted}; used {available}."
        warnings.warn(message, AdjustedWarning, stacklevel=5)
    return min(wanted, available)
