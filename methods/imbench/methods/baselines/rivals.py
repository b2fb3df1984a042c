"""ADASYN, SMOTE-ENN and SMOTE-Tomek, made to run on a small minority."""

import warnings
from abc import abstractmethod
from typing import Any

import numpy as np
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state

from imbench.methods.base import COUNT, one_of
from imbench.methods.baselines.base import AppendingOverSampler, smote_rows, towards_neighbors
from imbench.methods.baselines.capped import CappedSMOTE
from imbench.methods.notices import FallbackWarning, cap_neighbors
from imbench.methods.sampler import apportion


class CappedADASYN(AppendingOverSampler):
    """ADASYN, which makes the most rows around the minority rows with the most foreign neighbours.

    It uses no more neighbours than there are rows, and makes exactly the number of rows asked for.
    Where no minority row has a neighbour of another class, SMOTE takes over with a
    ``FallbackWarning``.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of neighbours that measure a row's difficulty, and of minority neighbours towards
        which its new rows lie.
    sampling_strategy : str, float, dict or callable, default="auto"
        Equal classes, the wanted ratio of minority to majority, or {label: rows}.
    random_state : int, RandomState or None, default=None
        Seeds the new rows.

    References
    ----------
    He, Bai, Garcia and Li, "ADASYN: Adaptive Synthetic Sampling Approach for Imbalanced Learning",
    2008.

    Examples
    --------
    >>> X, y = [[0], [4], [5], [7], [8]], [1, 1, 0, 0, 0]
    >>> CappedADASYN(n_neighbors=1).fit_resample(X, y)[1]
    [1, 1, 0, 0, 0, 1]
    """

    _rules = {"n_neighbors": COUNT}

    def __init__(
        self, n_neighbors: int = 5, sampling_strategy: Any = "auto", random_state: Any = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _make_rows(self, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
        minority = X[is_minority]
        around = _neighbors(X, minority, min(self.n_neighbors, len(X) - 1))
        difficulty = np.count_nonzero(~is_minority[around], axis=1)
        if not difficulty.any():
            message = "No minority row has a neighbour of another class; used SMOTE."
            warnings.warn(message, FallbackWarning, stacklevel=4)
            return smote_rows(X, is_minority, count, self.n_neighbors, self.random_state)

        rng = check_random_state(self.random_state)
        # imbalanced-learn rounds each row's share, and so makes too few rows, or none, where the
        # classes are nearly equal. The shuffle keeps the order of the rows from breaking ties.
        order = rng.permutation(len(minority))
        sources = np.repeat(order, apportion(difficulty[order], count))
        k = cap_neighbors("n_neighbors", self.n_neighbors, len(minority) - 1)
        return towards_neighbors(minority, sources, _neighbors(minority, minority, k), rng)


def _neighbors(X: np.ndarray, members: np.ndarray, k: int) -> np.ndarray:
    """The nearest rows of ``X`` to some of its own rows, without those rows themselves."""
    return NearestNeighbors().fit(X).kneighbors(members, k + 1, return_distance=False)[:, 1:]


class _CleanedSMOTE(CappedSMOTE):
    """SMOTE, followed by a rule that deletes rows of any class."""

    @abstractmethod
    def _cleaner(self, n_rows: int) -> Any:
        """The imbalanced-learn sampler that does the deleting."""

    def _resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        X, y = super()._resample(X, y)
        cleaner = self._cleaner(len(X))
        cleaner.fit_resample(X, y)
        kept = np.sort(cleaner.sample_indices_)
        if len(lost := np.setdiff1d(y, y[kept])):
            message = f"Cleaning would delete all of class {lost[0]}; used SMOTE alone."
            warnings.warn(message, FallbackWarning, stacklevel=3)
            return X, y
        return X[kept], y[kept]


class CappedSMOTEENN(_CleanedSMOTE):
    """SMOTE, then edited nearest neighbours, with no more neighbours than there are rows.

    Where no cap applies, the rows are those of ``imblearn.combine.SMOTEENN``. Where editing would
    delete a whole class, SMOTE's rows are kept, with a ``FallbackWarning``.

    Parameters
    ----------
    k_neighbors : int, default=5
        A new row lies between a minority row and one of this many nearest minority rows.
    enn_neighbors : int, default=3
        The number of neighbours that judge each row.
    kind_sel : {"all", "mode"}, default="all"
        A row stays if all of those neighbours, or most of them, are of its class.
    sampling_strategy : str, float, dict or callable, default="auto"
        The class sizes before editing: equal, a ratio of minority to majority, or {label: rows}.
    random_state : int, RandomState or None, default=None
        Seeds the new rows.

    References
    ----------
    Batista, Prati and Monard, "A Study of the Behavior of Several Methods for Balancing Machine
    Learning Training Data", 2004.
    """

    _rules = {"enn_neighbors": COUNT, "kind_sel": one_of("all", "mode")}

    def __init__(
        self,
        k_neighbors: int = 5,
        enn_neighbors: int = 3,
        kind_sel: str = "all",
        sampling_strategy: Any = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k_neighbors, sampling_strategy, random_state)
        self.enn_neighbors = enn_neighbors
        self.kind_sel = kind_sel

    def _cleaner(self, n_rows: int) -> Any:
        k = cap_neighbors("enn_neighbors", self.enn_neighbors, n_rows - 1)
        return EditedNearestNeighbours(
            sampling_strategy="all", n_neighbors=k, kind_sel=self.kind_sel
        )


class CappedSMOTETomek(_CleanedSMOTE):
    """SMOTE, then the removal of both rows of each Tomek link.

    Where no cap on the neighbours applies, the rows are those of ``imblearn.combine.SMOTETomek``.
    Where a whole class lies in links, SMOTE's rows are kept, with a ``FallbackWarning``.

    Parameters
    ----------
    k_neighbors : int, default=5
        A new row lies between a minority row and one of this many nearest minority rows.
    sampling_strategy : str, float, dict or callable, default="auto"
        The class sizes before cleaning: equal, a ratio of minority to majority, or {label: rows}.
    random_state : int, RandomState or None, default=None
        Seeds the new rows.

    References
    ----------
    Batista, Prati and Monard, "A Study of the Behavior of Several Methods for Balancing Machine
    Learning Training Data", 2004.
    """

    def _cleaner(self, n_rows: int) -> Any:
        return TomekLinks(sampling_strategy="all")
