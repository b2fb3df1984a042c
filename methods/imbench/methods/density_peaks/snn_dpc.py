"""Shared-nearest-neighbour density-peak clustering. Equation numbers are Li and Wang's (2024)."""

import math
import warnings
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.base import ClusterMixin
from sklearn.utils.validation import validate_data

from imbench.methods.base import COUNT, JOBS, CheckedEstimator, or_none
from imbench.methods.compiling import kernel
from imbench.methods.density_peaks.peaks import distance_to_denser, highest_peaks
from imbench.methods.neighbors import Floats, Indices, SearchTree, check_resolvable
from imbench.methods.notices import AdjustedWarning, cap_neighbors

# Keeps a squared density finite when rows are all but identical.
_SMALLEST_DENOMINATOR = 1e-100

# The most neighbours held for all unlabelled rows together. To reach a far group of rows with no
# centre, the neighbourhood must grow to the group's size, which costs the square of that size.
WIDENING_LIMIT = 2048**2


class SNNDPC(ClusterMixin, CheckedEstimator):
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

    _rules = {"n_neighbors": COUNT, "n_clusters": or_none(COUNT), "n_jobs": JOBS}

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
        self.check_params()
        rows = validate_data(self, X, dtype=np.float64, order="C")
        if self.n_clusters is not None and self.n_clusters > len(rows):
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

        graph = NeighbourGraph(SearchTree(X, effective_n_jobs(self.n_jobs)), k)  # eq. 1
        self.density_ = local_density(graph.similarity(), squared=self.n_clusters is None)
        self.delta_ = relative_distance(graph, self.density_)
        self.gamma_ = self.density_ * self.delta_
        n_clusters = self.n_clusters or rows_above_knee(self.gamma_)
        self.center_indices_ = highest_peaks(self.gamma_, self.density_, n_clusters)
        self.labels_ = assign(graph, self.center_indices_)
        return self


class NeighbourGraph:
    """Each row's `k` nearest rows, itself first: equations 1 and 2, on the graph's edges only.

    `neighbours`, `distances` and `shared`, the number of neighbours that the row shares with each
    of them, have the shape (n_samples, k).
    """

    def __init__(self, tree: SearchTree, k: int) -> None:
        self.tree = tree
        self.distances, self.neighbours = tree.neighbours(k)
        self.shared = np.zeros_like(self.neighbours)
        self._denominators = np.full_like(self.distances, np.inf)
        _share(
            tree.order,
            self.neighbours,
            self.distances,
            np.zeros(len(tree.order), np.bool_),
            self.shared,
            self._denominators,
        )

    def similarity(self) -> Floats:
        """Eq. 2 for each edge: zero unless two different rows are each other's neighbours.

        Among duplicates the denominator is zero, and the smallest positive one stands in.
        """
        floor = self._denominators.min(where=self._denominators > 0, initial=np.inf)
        floor = max(floor, _SMALLEST_DENOMINATOR) if floor < np.inf else 1.0
        similarity = np.maximum(self._denominators, floor)
        return np.divide(np.square(self.shared), similarity, out=similarity)


@kernel()
def _share(
    visits: Indices,
    neighbours: Indices,
    distances: Floats,
    is_neighbour: np.ndarray,
    shared: Indices,
    denominators: Floats,
) -> None:
    """Each end of a mutual edge adds its own half of the denominator, so both get the same sum."""
    k = neighbours.shape[1]
    for i in visits:
        for a in range(k):
            is_neighbour[neighbours[i, a]] = True
        shared[i, 0] = k
        for a in range(1, k):
            j = neighbours[i, a]
            count, total, back = 0, 0.0, 0
            for b in range(k):
                p = neighbours[j, b]
                count += is_neighbour[p]
                total += is_neighbour[p] * distances[j, b]
                back += (p == i) * b
            shared[i, a] = count
            if back:
                if denominators[i, a] < np.inf:
                    total += denominators[i, a]
                denominators[i, a] = denominators[j, back] = total
        for a in range(k):
            is_neighbour[neighbours[i, a]] = False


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


def assign(graph: NeighbourGraph, centres: Indices) -> Indices:
    """The cluster of each row, found in two passes; cluster c is that of `centres[c]`."""
    n_rows, width = graph.neighbours.shape
    labels = np.full(n_rows, -1)
    labels[centres] = np.arange(len(centres))
    queue = np.empty(n_rows, np.int64)
    queue[: len(centres)] = centres
    _spread(graph.neighbours, graph.shared, labels, queue, len(centres))

    rows: Indices = np.flatnonzero(labels < 0)
    neighbours = graph.neighbours[rows]
    while len(rows := _vote(labels, rows, neighbours, width, len(centres))):
        width = neighbours.shape[1]
        wider = min(4 * width, len(rows) + 1, WIDENING_LIMIT // len(rows))
        if wider <= width:
            _join_nearest_cluster(graph, labels, rows)
            break
        _, neighbours = graph.tree.neighbours(wider, rows)
    return labels


@kernel()
def _spread(
    neighbours: Indices, shared: Indices, labels: Indices, queue: Indices, end: int
) -> None:
    """First pass: breadth-first from the centres, to neighbours that share at least k / 2."""
    k = neighbours.shape[1]
    position = 0
    while position < end:
        i = queue[position]
        position += 1
        for a in range(1, k):
            j = neighbours[i, a]
            if labels[j] < 0 and 2 * shared[i, a] >= k:
                labels[j] = labels[i]
                queue[end] = j
                end += 1


def _vote(
    labels: Indices, rows: Indices, neighbours: Indices, width: int, n_clusters: int
) -> Indices:
    """Second pass, from `width` neighbours up to all those given. Returns the rows left."""
    n, most = neighbours.shape
    tallies = np.zeros((n, min(most, n_clusters), 2), np.int32)
    leads = np.zeros((n, 2), np.int64)
    rings = np.repeat(np.arange(n + most + 1), 2).reshape(-1, 2)
    waiting = np.full(len(labels), -1), np.empty(n * most, np.int64)
    _count_votes(
        labels, rows, neighbours, width, tallies, leads, rings, *waiting, np.empty(n, np.int64)
    )
    return rows[labels[rows] < 0]


@kernel()
def _add_vote(i: int, cluster: int, tallies: Indices, leads: Indices, rings: Indices) -> int:
    """Count one more neighbour of row `i` in `cluster`, and return how many that makes."""
    slot = 0
    while tallies[i, slot, 1] and tallies[i, slot, 0] != cluster:
        slot += 1
    votes = tallies[i, slot, 1] + 1
    tallies[i, slot, 0], tallies[i, slot, 1] = cluster, votes
    if votes > leads[i, 1] or (votes == leads[i, 1] and cluster < leads[i, 0]):
        leads[i, 0], leads[i, 1] = cluster, votes
        before, after = rings[i, 0], rings[i, 1]
        rings[before, 1], rings[after, 0] = after, before
        head = len(leads) + votes
        after = rings[head, 1]
        rings[i, 0], rings[i, 1] = head, after
        rings[head, 1] = rings[after, 0] = i
    return votes


@kernel()
def _count_votes(
    labels: Indices,
    rows: Indices,
    neighbours: Indices,
    width: int,
    tallies: Indices,
    leads: Indices,
    rings: Indices,
    first_edge: Indices,
    next_edge: Indices,
    winners: Indices,
) -> None:
    """Each round labels the rows with the most neighbours in one cluster (the lowest on a tie).

    No round recounts. `tallies` holds each row's (cluster, votes) pairs and `leads` the best of
    them. Rows whose lead is v votes form a doubly linked ring through `rings[n + v]`. Edges to an
    unlabelled row wait in a linked list, and vote when that row gets its label.
    """
    n, most = neighbours.shape
    top = 0
    for column in range(1, most):
        for i in range(n):
            if labels[rows[i]] < 0:
                j = neighbours[i, column]
                if labels[j] >= 0:
                    top = max(top, _add_vote(i, labels[j], tallies, leads, rings))
                else:
                    next_edge[column * n + i] = first_edge[j]
                    first_edge[j] = column * n + i
        while top and column + 1 >= width:
            head, n_winners = n + top, 0
            i = rings[head, 1]
            while i != head:
                labels[rows[i]] = leads[i, 0]
                winners[n_winners] = rows[i]
                i, n_winners = rings[i, 1], n_winners + 1
            rings[head, 0] = rings[head, 1] = head
            top -= 1
            for w in range(n_winners):
                j = winners[w]
                edge = first_edge[j]
                while edge >= 0:
                    i = edge % n
                    if labels[rows[i]] < 0:
                        top = max(top, _add_vote(i, labels[j], tallies, leads, rings))
                    edge = next_edge[edge]


def _join_nearest_cluster(graph: NeighbourGraph, labels: Indices, rows: Indices) -> None:
    """Give each connected group of `rows` the cluster of the labelled row closest to it."""
    warnings.warn(
        f"{len(rows)} rows lie in groups too large and too far from any centre to reach by "
        "widening the neighbourhood. Each group joined the cluster nearest to it.",
        AdjustedWarning,
        stacklevel=4,
    )
    # The vote has stalled, so all neighbours of these rows are among these rows.
    edges = (np.cumsum(labels < 0, dtype=np.int32) - 1)[graph.neighbours[rows]]
    starts = np.arange(0, edges.size + 1, edges.shape[1])
    adjacency = csr_array((np.ones(edges.size, bool), edges.ravel(), starts), (len(rows),) * 2)
    _, groups = connected_components(adjacency, directed=False)

    labelled = np.flatnonzero(labels >= 0)
    distances, nearest = SearchTree(graph.tree.X[labelled]).nearest(graph.tree.X[rows], 1)
    distances, nearest = distances.ravel(), nearest.ravel()
    by_distance = np.argsort(distances, kind="stable")
    closest = by_distance[np.unique(groups[by_distance], return_index=True)[1]]
    labels[rows] = labels[labelled[nearest[closest]]][groups]
