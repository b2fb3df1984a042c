"""Shared-nearest-neighbour density-peak clustering. Equation numbers are Li and Wang's (2024)."""

import math
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import validate_data

from imbench.methods.baselines.base import cap_neighbors
from imbench.methods.density_peaks.assignment import assign
from imbench.methods.density_peaks.graph import NeighbourGraph
from imbench.methods.density_peaks.peaks import distance_to_denser, highest_peaks
from imbench.methods.neighbors import Floats, Tree, check_resolvable
from imbench.methods.threads import count_threads


class SNNDPC(ClusterMixin, BaseEstimator):
    """Density-peak clustering on the graph of shared nearest neighbours. It does no scaling.

    Parameters
    ----------
    n_neighbors : int, default=5
        The size of a row's neighbourhood, the row itself included.
    n_clusters : int or None, default=None
        None squares the density and finds the number of clusters at the knee of gamma, a rule
        that nearly always gives 2. A number gives the original algorithm of Liu, Wang and Yu.
    n_jobs : int or None, default=None
        The number of threads; -1 uses all processors. It does not change the result.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Cluster c is that of the row ``center_indices_[c]``.
    center_indices_ : ndarray of shape (n_clusters,)
        In rising order.
    density_, delta_, gamma_ : ndarray of shape (n_samples,)
        The decision graph. Gamma is density times delta.

    References
    ----------
    R. Liu, H. Wang and X. Yu, "Shared-nearest-neighbor-based clustering by fast search and find
    of density peaks", 2018.

    H. Li and B. Wang, "Oversampling Method Based on Shared Nearest Neighbors for Density Peak
    Clustering", Computer Systems & Applications 33(10), 245-254, 2024.

    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> SNNDPC(n_neighbors=3, n_clusters=2).fit_predict(X).tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self, n_neighbors: int = 5, n_clusters: int | None = None, *, n_jobs: int | None = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_clusters = n_clusters
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Cluster the rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite, numeric features.
        y : ignored
            Accepted for compatibility with pipelines.

        Returns
        -------
        self
            The fitted clusterer.
        """
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        rows = validate_data(self, X, dtype=np.float64, order="C")
        if self.n_clusters is not None:
            check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
            if self.n_clusters > len(rows):
                raise ValueError(f"n_clusters={self.n_clusters} exceeds n_samples={len(rows)}.")
        check_resolvable(rows)
        return self.fit_checked(rows)

    def fit_checked(self, X: Floats) -> Self:
        """Cluster the rows, for a caller that has validated them and the parameters.

        Parameters
        ----------
        X : ndarray of shape (n_samples, n_features)
            Finite features.

        Returns
        -------
        self
            The fitted clusterer.
        """
        self.n_features_in_ = X.shape[1]
        k = cap_neighbors("n_neighbors", self.n_neighbors, len(X))

        graph = NeighbourGraph(Tree(X, count_threads(self.n_jobs)), k)  # eq. 1
        self.density_ = local_density(graph.similarity(), squared=self.n_clusters is None)
        self.delta_ = relative_distance(graph, self.density_)
        self.gamma_ = self.density_ * self.delta_
        n_clusters = self.n_clusters or rows_above_knee(self.gamma_)
        self.center_indices_ = highest_peaks(self.gamma_, self.density_, n_clusters)
        self.labels_ = assign(graph, self.center_indices_)
        return self


def local_density(similarity: Floats, *, squared: bool) -> Floats:  # eq. 3 and 5
    """The sum of a row's similarities, which this sorts in place."""
    # Rows with the same similarities must get the same density to the last bit.
    similarity.sort(axis=1)
    density = similarity.sum(axis=1)
    return density**2 if squared else density


def relative_distance(graph: NeighbourGraph, density: Floats) -> Floats:  # eq. 4
    """Delta. The densest row takes the largest value of the others."""
    delta = distance_to_denser(graph.tree, density, weights=graph.distances.sum(axis=1))
    densest = density.argmax()
    delta[densest] = 0.0
    delta[densest] = delta.max()
    return delta


def rows_above_knee(gamma: Floats) -> int:  # eq. 6 and 7
    """n - kp, where kp is the last sharp bend among the sqrt(n) largest gammas, in rising order."""
    dn = math.isqrt(len(gamma))
    if dn < 3:
        return 1
    bends = np.abs(np.diff(np.sort(gamma)[-dn:], n=2))
    theta = min(bends.mean(), bends.max())  # rounding can lift the mean above equal values
    return dn - 1 - int(np.flatnonzero(bends >= theta)[-1])
