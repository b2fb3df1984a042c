"""SyMProD: synthetic minority rows based on a probabilistic distribution."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils import check_random_state, gen_batches

from imbench.methods.base import COUNT, POSITIVE, real
from imbench.methods.baselines.base import AppendingOverSampler
from imbench.methods.neighbors import SearchTree
from imbench.methods.notices import AdjustedWarning, cap_neighbors

# In a larger class, distances are summed over a sample of this many rows.
CLOSENESS_ROWS = 2000


class SyMProD(AppendingOverSampler):
    """Mix minority rows that lie closer to the heart of their own class than of the other.

    Parameters
    ----------
    k_neighbors : int, default=7
        The neighbours in each class from which a row's tau is computed.
    m_neighbors : int, default=7
        The neighbours mixed with a source row.
    cutoff : float, default=1.25
        A row is kept if its minority tau is at least this many times its majority tau. The
        cut-off drops by tenths until a source has ``m_neighbors`` others.
    outlier_z : float, default=3.0
        Rows further than this many standard deviations from their class mean in any feature
        take no part in making rows. They stay in the output.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to grow and their sizes, as in imbalanced-learn. "auto" grows every class to the
        size of the largest. A float is the ratio of minority to majority, for two classes only.
    random_state : int, RandomState or None, default=None
        Seeds every random choice. An integer gives the same rows on each call.

    Attributes
    ----------
    cutoff_ : float
        The cut-off used.
    source_indices_, source_probabilities_ : ndarray
        The positions of the kept minority rows, and each one's chance of being a source.
    samplers_ : dict
        Only with more than two classes. It maps the label of each resampled class to a copy of
        this sampler, which holds the attributes above for that class.
    sampling_strategy_ : dict
        The number of rows that ``sampling_strategy`` asks to add, by label.

    References
    ----------
    Kunakorntum, Hinthong and Phunchongharn, "A Synthetic Minority Based on Probabilistic
    Distribution (SyMProD) Oversampling for Imbalanced Datasets", 2020.

    Examples
    --------
    >>> X, y = [[0], [1], [20], [21], [22], [23]], [1, 1, 0, 0, 0, 0]
    >>> SyMProD(k_neighbors=1, m_neighbors=1).fit_resample(X, y)[1]
    [1, 1, 0, 0, 0, 0, 1, 1]
    """

    _rules = {
        "k_neighbors": COUNT,
        "m_neighbors": COUNT,
        "cutoff": partial(real, min_val=0),
        "outlier_z": POSITIVE,
    }

    def __init__(
        self,
        k_neighbors: int = 7,
        m_neighbors: int = 7,
        cutoff: float = 1.25,
        outlier_z: float = 3.0,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
    ) -> None:
        self.k_neighbors = k_neighbors
        self.m_neighbors = m_neighbors
        self.cutoff = cutoff
        self.outlier_z = outlier_z
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _make_rows(self, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
        rng = check_random_state(self.random_state)
        minority_at = self._without_outliers(X, np.flatnonzero(is_minority))
        majority_at = self._without_outliers(X, np.flatnonzero(~is_minority))
        scaled = _standardise(X[np.append(minority_at, majority_at)])
        minority, majority = np.split(scaled, [len(minority_at)])

        k = cap_neighbors("k_neighbors", self.k_neighbors, min(len(minority) - 1, len(majority)))
        m = cap_neighbors("m_neighbors", self.m_neighbors, len(minority) - 1)
        closeness = _closeness(minority, rng)
        minority_tau = _tau(closeness, *SearchTree(minority).nearest_others(k))
        majority_tau = _tau(_closeness(majority, rng), *SearchTree(majority).nearest(minority, k))

        self.cutoff_, kept = _lower_cutoff(minority_tau, majority_tau, self.cutoff, enough=m + 1)
        self.source_indices_ = minority_at[kept]
        self.source_probabilities_ = _source_probabilities(minority_tau[kept], majority_tau[kept])
        sources = rng.choice(len(kept), size=count, p=self.source_probabilities_)
        members = np.column_stack(
            [sources, SearchTree(minority[kept]).nearest_others(m)[1][sources]]
        )
        return _mix(X[self.source_indices_], members, closeness[kept], rng)

    def _without_outliers(self, X: np.ndarray, positions: np.ndarray) -> np.ndarray:
        typical = positions[np.abs(_standardise(X[positions])).max(axis=1) <= self.outlier_z]
        if len(typical) > min(max(self.k_neighbors, self.m_neighbors), len(positions) - 1):
            return typical
        # Usual with many features, or with rare 0/1 features.
        message = "Too few rows of a class would remain without its outliers; kept them."
        warnings.warn(message, AdjustedWarning, stacklevel=5)
        return positions


def _standardise(rows: np.ndarray) -> np.ndarray:
    # Measured from one row, a constant column is exactly 0 and has no rounding noise to inflate.
    rows = rows - rows[0]
    rows -= rows.mean(axis=0)
    spread = np.sqrt(np.einsum("ij,ij->j", rows, rows) / len(rows))
    rows /= np.where(spread > 0, spread, 1.0)
    return rows


def _closeness(rows: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """1 over each row's summed distance to its class, scaled to [0, 1]; 1 if all are alike."""
    rows = rows - rows[0]
    squares = np.einsum("ij,ij->i", rows, rows)
    sample = np.arange(len(rows))
    if len(rows) > CLOSENESS_ROWS:
        sample = rng.choice(sample, CLOSENESS_ROWS, replace=False)
    # |a - b|^2 = a.a - 2 a.b + b.b, as one matrix product.
    others = np.vstack([-2 * rows[sample].T, np.ones(len(sample)), squares[sample]])
    sums = np.empty(len(rows))
    for batch in gen_batches(len(rows), 128):
        part = rows[batch]
        squared = np.column_stack([part, squares[batch], np.ones(len(part))]) @ others
        sums[batch] = np.sqrt(np.abs(squared, out=squared), out=squared).sum(axis=1)
    if np.ptp(sums) <= 1e-6 * sums.max():
        return np.ones(len(rows))
    closeness = 1 / np.maximum(sums, 1e-12 * sums.max())
    return (closeness - closeness.min()) / np.ptp(closeness)


def _tau(closeness: np.ndarray, distances: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
    return (closeness[neighbors] / (distances + 1)).mean(axis=1)


def _lower_cutoff(
    minority_tau: np.ndarray, majority_tau: np.ndarray, cutoff: float, enough: int
) -> tuple[float, np.ndarray]:
    """The highest cut-off that keeps enough rows, and those rows. At 0 it keeps all."""
    for lowered in np.linspace(cutoff, 0, 11):
        kept = np.flatnonzero(minority_tau >= lowered * majority_tau)
        if len(kept) >= enough:
            break
    return float(lowered), kept


def _source_probabilities(minority_tau: np.ndarray, majority_tau: np.ndarray) -> np.ndarray:
    phi = (minority_tau + 1) / (majority_tau + 1)
    weights = phi - phi.min() if np.ptp(phi) > 0 else phi
    return weights / weights.sum()


def _mix(
    rows: np.ndarray, members: np.ndarray, closeness: np.ndarray, rng: np.random.RandomState
) -> np.ndarray:
    """A convex mix of each line of ``members``, by random weights times closeness."""
    count, width = members.shape
    weights = rng.dirichlet(np.full(width, width + 1.0), size=count)
    # The floor serves a mix whose members all have closeness 0.
    weights *= np.maximum(closeness[members], 1e-12)
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(count + 1) * width
    mixing = csr_array((weights.ravel(), members.ravel(), starts), shape=(count, len(rows)))
    # Rounding must not move a constant column, or carry a row out of the minority's range.
    made = mixing @ rows
    return np.clip(made, rows.min(axis=0), rows.max(axis=0), out=made)
