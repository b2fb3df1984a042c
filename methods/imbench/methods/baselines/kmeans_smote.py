"""K-means SMOTE, with its authors' defaults and an optional search for the cluster count."""

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from imbench.methods.base import COUNT, FLAG, must_be
from imbench.methods.baselines.base import AppendingOverSampler, smote_rows
from imbench.methods.baselines.clusters import (
    class_counts,
    mean_distance,
    smote_inside,
    split_by_cluster,
)
from imbench.methods.notices import AdjustedWarning, FallbackWarning
from imbench.methods.sampler import apportion

MINI_BATCH_ABOVE_ROWS = 10_000


class _Clustering(NamedTuple):
    n_clusters: int
    labels: np.ndarray
    kept: np.ndarray


def _are_counts(value: Any) -> bool:
    counts = np.atleast_1d(value)
    return counts.size > 0 and all(isinstance(n, Integral) and int(n) > 0 for n in counts)


def _is_power(value: Any) -> bool:
    return 0 <= float(value) < np.inf if isinstance(value, Real) else value in ("features", "size")


class SearchingKMeansSMOTE(AppendingOverSampler):
    """SMOTE inside the k-means clusters that the minority dominates, most in the sparsest.

    The defaults are those of the authors' own code. A cluster is kept if it has at least two
    minority rows and is below ``imbalance_threshold``. If no cluster is kept, plain SMOTE runs,
    with a ``FallbackWarning``.

    Parameters
    ----------
    n_clusters : int or sequence of int, default=8
        The number of clusters. A sequence is searched in order for the first count that keeps a
        cluster with more than ``k_neighbors`` minority rows, and only such clusters are used. If no
        count does, the first that keeps any cluster is used, with an ``AdjustedWarning``.
    k_neighbors : int, default=5
        SMOTE's neighbours within a cluster, or as many as the cluster has.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to grow and their sizes, as in imbalanced-learn. "auto" grows every class to the
        size of the largest. A float is the ratio of minority to majority, for two classes only.
    random_state : int, RandomState or None, default=None
        Seeds every random choice. An integer gives the same rows on each call.
    imbalance_threshold : float, default=1.0
        A kept cluster has (majority rows + 1) / (minority rows + 1) below this. Infinity keeps
        every cluster with two minority rows.
    density_power : float, "features" or "size", default="features"
        A cluster's share of the new rows is the mean distance between its minority rows to this
        power, over their number. "features" is the number of features. "size" is
        imbalanced-learn's exponent, which grows with the cluster's minority rows.
    mini_batch : bool, default=True
        Cluster by mini-batch k-means, as the authors do. False uses full k-means on up to 10,000
        rows.

    Attributes
    ----------
    n_clusters_ : int or None
        The cluster count used; None where SMOTE took over.
    labels_, kept_clusters_, quotas_ : ndarray
        Each row's cluster, the clusters kept, and the rows made in each of those.
    samplers_ : dict
        Only with more than two classes. It maps the label of each resampled class to a copy of
        this sampler, which holds the attributes above for that class.
    sampling_strategy_ : dict
        The number of rows that ``sampling_strategy`` asks to add, by label.

    References
    ----------
    Douzas, Bacao and Last, "Improving imbalanced learning through a heuristic oversampling method
    based on k-means and SMOTE", 2018.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [20], [21], [22], [23]], [1, 1, 1, 0, 0, 0, 0]
    >>> SearchingKMeansSMOTE(n_clusters=2, random_state=0).fit(X, y).quotas_.tolist()
    [1]
    """

    _rules = {
        "n_clusters": must_be("a positive integer or a list of them", _are_counts),
        "k_neighbors": COUNT,
        "imbalance_threshold": must_be("above 0", lambda v: isinstance(v, Real) and float(v) > 0),
        "density_power": must_be("'features', 'size' or a number from 0 up", _is_power),
        "mini_batch": FLAG,
    }

    def __init__(
        self,
        n_clusters: int | Sequence[int] = 8,
        k_neighbors: int = 5,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        *,
        imbalance_threshold: float = 1.0,
        density_power: float | str = "features",
        mini_batch: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.k_neighbors = k_neighbors
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.imbalance_threshold = imbalance_threshold
        self.density_power = density_power
        self.mini_batch = mini_batch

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
        self.quotas_ = apportion(_sparsities(clusters, self.density_power, rng), count)
        return smote_inside(clusters, self.quotas_, self.k_neighbors, rng)

    def _search(
        self, X: np.ndarray, is_minority: np.ndarray, rng: np.random.RandomState
    ) -> _Clustering | None:
        """The first clustering that keeps a cluster, if any does."""
        is_search = np.ndim(self.n_clusters) > 0
        second_best = None
        for n_clusters in np.atleast_1d(self.n_clusters).tolist():
            if n_clusters >= len(X):
                continue
            labels = self._cluster(X, n_clusters, rng)
            minority, majority = class_counts(labels, is_minority, n_clusters)
            imbalance = (majority + 1) / (minority + 1)
            dominated = (imbalance < self.imbalance_threshold) & (minority >= 2)
            roomy = dominated & (minority > self.k_neighbors) if is_search else dominated
            if roomy.any():
                return _Clustering(n_clusters, labels, np.flatnonzero(roomy))
            if second_best is None and dominated.any():
                second_best = _Clustering(n_clusters, labels, np.flatnonzero(dominated))
        if second_best is not None:
            message = (
                f"No minority cluster has room for k_neighbors={self.k_neighbors}; used fewer."
            )
            warnings.warn(message, AdjustedWarning, stacklevel=5)
        return second_best

    def _cluster(self, X: np.ndarray, n_clusters: int, rng: np.random.RandomState) -> np.ndarray:
        if self.mini_batch:
            # The authors start from a sample of this size.
            kmeans = MiniBatchKMeans(n_clusters, init_size=min(2 * n_clusters, len(X)))
        else:
            kmeans = (MiniBatchKMeans if len(X) > MINI_BATCH_ABOVE_ROWS else KMeans)(n_clusters)
        with warnings.catch_warnings():
            # Fewer distinct rows than clusters only leaves some clusters empty.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return kmeans.set_params(n_init=1, random_state=rng).fit(X).labels_


def _sparsities(
    clusters: list[np.ndarray], power: float | str, rng: np.random.RandomState
) -> np.ndarray:
    """Each cluster's mean distance to the power, over its row count; up to a common factor."""
    sizes = np.array([len(rows) for rows in clusters])
    distances = np.array([mean_distance(rows, rng) for rows in clusters])
    if power != 0 and not distances.any():
        return distances
    exponents: Any = clusters[0].shape[1] if power == "features" else power
    if power == "size":
        exponents = 0.16 * (np.log(sizes) / np.log(1.6)) ** 1.8
    # In logarithms, because the exponent can be in the hundreds.
    logs = xlogy(exponents, distances) - np.log(sizes)
    return np.exp(logs - logs.max())
