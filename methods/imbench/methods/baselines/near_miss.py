"""imbalanced-learn's NearMiss, made to run when a class is very small."""

from functools import partial
from typing import Any

import numpy as np
from imblearn.under_sampling import NearMiss

from imbench.methods.base import COUNT, whole
from imbench.methods.notices import cap_neighbors
from imbench.methods.sampler import Sampler
from imbench.methods.two_classes import count_classes


class CappedNearMiss(Sampler):
    """NearMiss with no more neighbours than the smallest class has rows.

    Where no cap applies, the result is that of ``imblearn.under_sampling.NearMiss``, bit for bit.

    Parameters
    ----------
    version : {1, 2, 3}, default=1
        Version 1 keeps the rows that are closest, on average, to their nearest rows of the smallest
        class. Versions 2 and 3 are as in imbalanced-learn.
    n_neighbors : int, default=3
        The number of rows of the smallest class in that average.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to shrink and their sizes. It is passed on to imbalanced-learn.

    Attributes
    ----------
    sampling_strategy_ : dict
        The number of rows to keep, by label.

    Examples
    --------
    >>> CappedNearMiss(n_neighbors=1).fit_resample([[0], [1], [5], [6]], [0, 0, 0, 1])
    ([[5.0], [6.0]], [0, 1])
    """

    _working_dtypes = (np.float64, np.float32)
    _rules = {"version": partial(whole, min_val=1, max_val=3), "n_neighbors": COUNT}

    def __init__(
        self, version: int = 1, n_neighbors: int = 3, sampling_strategy: Any = "auto"
    ) -> None:
        self.version = version
        self.n_neighbors = n_neighbors
        self.sampling_strategy = sampling_strategy

    def _resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        smallest = int(count_classes(y)[1].min())
        sampler = NearMiss(
            version=self.version,
            n_neighbors=cap_neighbors("n_neighbors", self.n_neighbors, smallest),
            n_neighbors_ver3=min(NearMiss().n_neighbors_ver3, smallest),
            sampling_strategy=self.sampling_strategy,
        )
        rows, labels = sampler.fit_resample(X, y)
        self.sampling_strategy_ = sampler.sampling_strategy_
        return rows, labels
