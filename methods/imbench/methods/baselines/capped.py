"""imbalanced-learn's SMOTE and Borderline-SMOTE, made to run on a small minority."""

import warnings
from typing import Any

import numpy as np
from imblearn.over_sampling import BorderlineSMOTE

from imbench.methods.base import COUNT, one_of
from imbench.methods.baselines.base import AppendingOverSampler, rows_made_by, smote_rows
from imbench.methods.notices import cap_neighbors


class CappedSMOTE(AppendingOverSampler):
    """SMOTE with no more neighbours than the minority has.

    Where no cap applies, the result is that of ``imblearn.over_sampling.SMOTE``, bit for bit.

    Parameters
    ----------
    k_neighbors : int, default=5
        A new row lies between a minority row and one of this many nearest minority rows.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to grow and their sizes, as in imbalanced-learn. "auto" grows every class to the
        size of the largest. A float is the ratio of minority to majority, for two classes only.
    random_state : int, RandomState or None, default=None
        Seeds every random choice. An integer gives the same rows on each call.

    Attributes
    ----------
    sampling_strategy_ : dict
        The number of rows that ``sampling_strategy`` asks to add, by label.

    References
    ----------
    Chawla, Bowyer, Hall and Kegelmeyer, "SMOTE: Synthetic Minority Over-sampling Technique", 2002.

    Examples
    --------
    >>> X, y = [[0], [1], [5], [6], [7]], [1, 1, 0, 0, 0]
    >>> CappedSMOTE(k_neighbors=1).fit_resample(X, y)[1]
    [1, 1, 0, 0, 0, 1]
    """

    _working_dtypes = (np.float64, np.float32)
    _rules = {"k_neighbors": COUNT}

    def __init__(
        self, k_neighbors: int = 5, sampling_strategy: Any = "auto", random_state: Any = None
    ) -> None:
        self.k_neighbors = k_neighbors
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _make_rows(self, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
        return smote_rows(X, is_minority, count, self.k_neighbors, self.random_state)


class CappedBorderlineSMOTE(AppendingOverSampler):
    """Borderline-SMOTE with no more neighbours than there are rows.

    Where no cap applies, the result is that of ``imblearn.over_sampling.BorderlineSMOTE``, bit for
    bit. Where no row is borderline, nothing is added and a warning says so.

    Parameters
    ----------
    k_neighbors : int, default=5
        A new row lies between a borderline row and one of this many nearest rows.
    m_neighbors : int, default=10
        A minority row is borderline if at least half, but not all, of this many nearest rows are
        of the majority.
    kind : {"borderline-1", "borderline-2"}, default="borderline-1"
        Whether the other end is a minority row, or a row of either class.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to grow and their sizes, as in imbalanced-learn. "auto" grows every class to the
        size of the largest. A float is the ratio of minority to majority, for two classes only.
    random_state : int, RandomState or None, default=None
        Seeds every random choice. An integer gives the same rows on each call.

    Attributes
    ----------
    sampling_strategy_ : dict
        The number of rows that ``sampling_strategy`` asks to add, by label.

    References
    ----------
    Han, Wang and Mao, "Borderline-SMOTE: A New Over-Sampling Method in Imbalanced Data Sets
    Learning", 2005.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [6], [7]], [1, 1, 0, 0, 0]
    >>> CappedBorderlineSMOTE(k_neighbors=1, m_neighbors=2).fit_resample(X, y)[1]
    [1, 1, 0, 0, 0, 1]
    """

    _working_dtypes = (np.float64, np.float32)
    _rules = {
        "k_neighbors": COUNT,
        "m_neighbors": COUNT,
        "kind": one_of("borderline-1", "borderline-2"),
    }

    def __init__(
        self,
        k_neighbors: int = 5,
        m_neighbors: int = 10,
        kind: str = "borderline-1",
        sampling_strategy: Any = "auto",
        random_state: Any = None,
    ) -> None:
        self.k_neighbors = k_neighbors
        self.m_neighbors = m_neighbors
        self.kind = kind
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _make_rows(self, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
        partners = int(is_minority.sum()) if self.kind == "borderline-1" else len(X)
        sampler = BorderlineSMOTE(
            k_neighbors=cap_neighbors("k_neighbors", self.k_neighbors, partners - 1),
            m_neighbors=cap_neighbors("m_neighbors", self.m_neighbors, len(X) - 1),
            kind=self.kind,
            random_state=self.random_state,
        )
        made = rows_made_by(sampler, X, is_minority, count)
        if len(made) == 0:
            warnings.warn("No minority row is borderline, so none was made.", stacklevel=4)
        return made
