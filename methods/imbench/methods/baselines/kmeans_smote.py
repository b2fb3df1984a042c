"""K-means SMOTE that searches for a number of clusters at which it can work."""

import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from imbench.methods.baselines.base import AppendingOverSampler
from imbench.methods.baselines.capped import smote_rows
from imbench.methods.baselines.clusters import (
    class_counts,
    mean_distance,
    smote_inside,
    split_by_cluster,
)
from imbench.methods.notices import AdjustedWarning, FallbackWarning
from imbench.methods.sampler import apportion

MINI_BATCH_ABOVE_ROWS = 10_000


class SearchingKMeansSMOTE(AppendingOverSampler):
    """SMOTE inside the k-means clusters that the minority dominates, most in the sparsest.

    A cluster is kept if its minority rows outnumber its majority rows and each has
    ``k_neighbors`` others there. The first cluster count that keeps any is used. If none does,
    two minority rows suffice for a cluster; failing that too, plain SMOTE runs. Both are warned of.

    Parameters
    ----------
    n_clusters : int or sequence of int, default=(2, 20, 50, 100, 250)
        The cluster counts to try, in order.
    k_neighbors : int, default=2
        SMOTE's neighbours within a cluster. The default is imbalanced-learn's.
    sampling_strategy : "auto", float or dict, default="auto"
        Equal classes, the wanted ratio of minority to majority, or {minority label: rows}.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    n_clusters_ : int or None
        The cluster count used; None where SMOTE took over.
    labels_, kept_clusters_, quotas_ : ndarray
        Each row's cluster, the clusters kept, and the rows made in each of those.

    References
    ----------
    Douzas, Bacao and Last, "Improving imbalanced learning through a heuristic oversampling method
    based on k-means and SMOTE", 2018.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [20], [21], [22], [23]], [1, 1, 1, 0, 0, 0, 0]
    >>> SearchingKMeansSMOTE(random_state=0).fit(X, y).n_clusters_
    2
    """

    def __init__(
        self,
        n_clusters: int | Sequence[int] = (2, 20, 50, 100, 250),
        k_neighbors: int = 2,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.k_neighbors = k_neighbors
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        self._check_counts("k_neighbors")
        counts = np.atleast_1d(self.n_clusters)
        if counts.size == 0 or not all(isinstance(n, Integral) and int(n) > 0 for n in counts):
            raise ValueError(
                f"n_clusters must be a positive integer or a list of them, not {self.n_clusters!r}."
            )

    def _make_rows(self, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
        rng = check_random_state(self.random_state)
        found = self._search(X, is_minority, rng)
        if found is None:
            self.n_clusters_ = self.labels_ = self.kept_clusters_ = self.quotas_ = None
            message = "The minority dominates no cluster; used SMOTE."
            warnings.warn(message, FallbackWarning, stacklevel=4)
            return smote_rows(X, is_minority, count, self.k_neighbors, self.random_state)
        self.n_clusters_, self.labels_, self.kept_clusters_ = found
        clusters = split_by_cluster(X[is_minority], self.labels_[is_minority], self.kept_clusters_)
        self.quotas_ = apportion(_sparsities(clusters, rng), count)
        return np.vstack(
            [
                smote_inside(rows, quota, self.k_neighbors, rng)
                for rows, quota in zip(clusters, self.quotas_, strict=True)
            ]
        )

    def _search(self, X: np.ndarray, is_minority: np.ndarray, rng: np.random.RandomState) -> Any:
        """The cluster count, each row's cluster and the kept clusters; or None."""
        second_best = None
        for n_clusters in np.atleast_1d(self.n_clusters).tolist():
            if n_clusters >= len(X):
                continue
            labels = _kmeans_labels(X, n_clusters, rng)
            minority, majority = class_counts(labels, is_minority, n_clusters)
            dominated = (minority > majority) & (minority >= 2)
            roomy = dominated & (minority > self.k_neighbors)
            if roomy.any():
                return n_clusters, labels, np.flatnonzero(roomy)
            if second_best is None and dominated.any():
                second_best = n_clusters, labels, np.flatnonzero(dominated)
        if second_best is not None:
            message = (
                f"No minority cluster has room for k_neighbors={self.k_neighbors}; used fewer."
            )
            warnings.warn(message, AdjustedWarning, stacklevel=5)
        return second_best


def _kmeans_labels(X: np.ndarray, n_clusters: int, rng: np.random.RandomState) -> np.ndarray:
    kmeans = MiniBatchKMeans if len(X) > MINI_BATCH_ABOVE_ROWS else KMeans
    with warnings.catch_warnings():
        # Fewer distinct rows than clusters only leaves some clusters empty.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return kmeans(n_clusters, n_init=1, random_state=rng).fit(X).labels_


def _sparsities(clusters: list[np.ndarray], rng: np.random.RandomState) -> np.ndarray:
    """Mean distance to imbalanced-learn's exponent, over the row count; up to a common factor."""
    sizes = np.array([len(rows) for rows in clusters])
    distances = np.array([mean_distance(rows, rng) for rows in clusters])
    if not distances.any():
        return distances
    exponents = 0.16 * (np.log(sizes) / np.log(1.6)) ** 1.8
    # In logarithms, because the exponent passes 30 in a cluster of 6,000 rows.
    with np.errstate(divide="ignore"):
        logs = exponents * np.log(distances) - np.log(sizes)
    return np.exp(logs - logs.max())
