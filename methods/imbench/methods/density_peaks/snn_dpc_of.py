"""SNN-DPC-OF: oversampling inside density-peak clusters, then an ensemble filter."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.utils import check_random_state

from imbench.methods.base import COUNT, FLAG, JOBS, or_none
from imbench.methods.c45.classifier import C45Classifier
from imbench.methods.c45.tree import Tree, fit_tree, sort_rows
from imbench.methods.density_peaks.snn_dpc import SNNDPC
from imbench.methods.neighbors import Floats, Indices, SearchTree
from imbench.methods.notices import AdjustedWarning, FallbackWarning, cap_neighbors
from imbench.methods.sampler import Changes, OverSampler, apportion
from imbench.methods.threads import thread_map

Mask = NDArray[np.bool_]

# In scaled units. Keeps eq. 19 finite where majority rows lie on top of a minority row.
_SMALLEST_MEDIAN = 1e-9


class SNNDPCOF(OverSampler):
    """Oversample sparse minority clusters most, away from the majority, and filter out noise.

    The output is the surviving input rows, unchanged and in order, then the surviving new rows.
    With more than two classes, each class to grow is the minority in turn, against all other rows.

    Parameters
    ----------
    k1 : int, default=5
        Neighbours for clustering the minority, the row itself included.
    k2 : int, default=5
        Neighbours for the majority aggregation, the row itself excluded.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to grow and their sizes, as in imbalanced-learn. "auto" grows every class to the
        size of the largest. A float is the ratio of minority to majority, for two classes only.
        The sizes are met exactly before the ensemble filter, which may then remove rows.
    random_state : int, RandomState or None, default=None
        Seeds every random choice. An integer gives the same rows on each call.
    n_clusters : int or None, default=None
        Passed to `SNNDPC`. None is the paper's rule.
    delete_isolated : bool, default=True
        Delete minority rows whose `k2` neighbours are all of the majority.
    ensemble_filter : bool, default=True
        Delete rows that every cluster's C4.5 tree misclassifies.
    n_jobs : int or None, default=None
        The number of threads; -1 uses all processors. It does not change the result.

    Attributes
    ----------
    clusterer_ : SNNDPC
        Fitted on the scaled minority rows.
    minority_indices_ : ndarray of shape (n_minority,)
        The positions of the minority rows in X.
    labels_, density_, aggregation_, quotas_ : ndarray of shape (n_minority,)
        Each minority row's cluster, density, majority aggregation and number of new rows.
    center_indices_, cluster_quotas_ : ndarray of shape (n_clusters,)
        The position in X of each cluster's centre, and its number of new rows.
    made_ : ndarray of shape (n_made, n_features)
        The new rows, before the filter.
    parent_indices_ : ndarray of shape (n_made, 2)
        The positions in X of each new row's source and partner.
    isolated_indices_ : ndarray
        The positions in X of the minority rows deleted as isolated.
    filtered_indices_, kept_indices_ : ndarray
        The rows that the filter deleted, and the rows of the output. Both count through X and
        on through ``made_``.
    samplers_ : dict
        Only with more than two classes. It maps the label of each resampled class to a copy of
        this sampler, which holds the attributes above for that class.
    sampling_strategy_ : dict
        The number of rows that ``sampling_strategy`` asks to add, by label.

    References
    ----------
    H. Li and B. Wang, "Oversampling Method Based on Shared Nearest Neighbors for Density Peak
    Clustering", Computer Systems & Applications 33(10), 245-254, 2024.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [20], [21], [22], [23], [24], [25], [26]], [1]*5 + [0]*7
    >>> SNNDPCOF(random_state=0).fit_resample(X, y)[1].count(1)
    7
    """

    _rules = {
        "k1": COUNT,
        "k2": COUNT,
        "n_clusters": or_none(COUNT),
        "delete_isolated": FLAG,
        "ensemble_filter": FLAG,
        "n_jobs": JOBS,
    }

    def __init__(
        self,
        k1: int = 5,
        k2: int = 5,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        *,
        n_clusters: int | None = None,
        delete_isolated: bool = True,
        ensemble_filter: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.k1 = k1
        self.k2 = k2
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.n_clusters = n_clusters
        self.delete_isolated = delete_isolated
        self.ensemble_filter = ensemble_filter
        self.n_jobs = n_jobs

    def _oversample(self, X: Floats, is_minority: Mask, size: int) -> Changes:
        self.minority_indices_ = minority = np.flatnonzero(is_minority)

        offset, span = minority_range(X, is_minority)
        scaled = _scale([X], offset, span)
        self._cluster(scaled[minority])  # eq. 1-7
        survives = self._delete_isolated(scaled, is_minority)  # eq. 19
        clusters = self._surviving_clusters(survives)
        total = max(0, size - int(survives.sum()))
        self._set_quotas(scaled[minority], clusters, total)  # eq. 14-18
        made_in = self._synthesise(X, clusters)  # eq. 20

        is_minority = np.append(is_minority, np.ones(total, dtype=bool))
        kept = np.ones(len(is_minority), dtype=bool)
        kept[self.isolated_indices_] = False
        self.filtered_indices_: Indices = np.empty(0, dtype=np.intp)
        if self.ensemble_filter:
            scaled = _scale([X, self.made_], offset, span)
            cluster_of = np.concatenate([np.full(len(X), -1), made_in])
            cluster_of[minority[survives]] = self.labels_[survives]
            sets = balanced_sets(scaled, is_minority, cluster_of, self.center_indices_)
            self.filtered_indices_ = misclassified_by_all(
                scaled, is_minority, kept, sets, effective_n_jobs(self.n_jobs)
            )  # eq. 21
            kept[self.filtered_indices_] = False

        self.kept_indices_ = np.flatnonzero(kept)
        return Changes(np.flatnonzero(~kept[: len(X)]), self.made_.compress(kept[len(X) :], axis=0))

    def _cluster(self, minority: Floats) -> None:
        k1 = cap_neighbors("k1", self.k1, len(minority))
        n_clusters = self.n_clusters and cap_neighbors("n_clusters", self.n_clusters, len(minority))
        self.clusterer_ = SNNDPC(k1, n_clusters, n_jobs=self.n_jobs).fit_checked(minority)
        self.labels_ = self.clusterer_.labels_
        self.density_ = self.clusterer_.density_
        self.center_indices_ = self.minority_indices_[self.clusterer_.center_indices_]

    def _delete_isolated(self, scaled: Floats, is_minority: Mask) -> Mask:
        """Which minority rows survive."""
        k2 = cap_neighbors("k2", self.k2, len(scaled) - 1)
        tree = SearchTree(scaled, effective_n_jobs(self.n_jobs))
        distances, neighbours = tree.neighbours(k2 + 1, self.minority_indices_)
        is_majority = ~is_minority[neighbours[:, 1:]]
        self.aggregation_ = majority_aggregation(distances[:, 1:], is_majority)
        isolated = np.logical_and(is_majority.all(axis=1), self.delete_isolated)
        if np.count_nonzero(~isolated) < 2 <= len(isolated):
            message = "Deleting the isolated minority rows would leave under 2; none was deleted."
            warnings.warn(message, AdjustedWarning, stacklevel=4)
        isolated &= np.count_nonzero(~isolated) >= 2
        self.isolated_indices_ = self.minority_indices_[isolated]
        return ~isolated

    def _surviving_clusters(self, survives: Mask) -> dict[int, Indices]:
        """The clusters that can make rows, each with its survivors' positions in the minority."""
        survivors = np.flatnonzero(survives)
        sizes = np.bincount(self.labels_[survivors])
        if sizes.max() < 2:
            densest = survivors[self.density_[survivors].argmax()]
            self.labels_ = np.zeros_like(self.labels_)
            self.center_indices_ = self.minority_indices_[[densest]]
            return {0: survivors}
        return {
            int(cluster): survivors[self.labels_[survivors] == cluster]
            for cluster in np.flatnonzero(sizes >= 2)
        }

    def _set_quotas(self, minority: Floats, clusters: dict[int, Indices], total: int) -> None:
        self.cluster_quotas_ = np.zeros(len(self.center_indices_), dtype=np.int64)
        self.cluster_quotas_[list(clusters)] = cluster_quotas(
            [self.density_[members] for members in clusters.values()], total
        )
        self.quotas_ = np.zeros(len(minority), dtype=np.int64)
        for cluster, members in clusters.items():
            self.quotas_[members] = row_quotas(minority[members], self.cluster_quotas_[cluster])

    def _synthesise(self, X: Floats, clusters: dict[int, Indices]) -> Indices:
        """Make the new rows, and return the cluster of each."""
        rng = check_random_state(self.random_state)
        pairs = []
        for members in clusters.values():
            sources = np.repeat(np.arange(len(members)), self.quotas_[members])
            partners = draw_partners(self.aggregation_[members], sources, rng)
            pairs.append(members[np.stack([sources, partners])])
        source, partner = parents = np.hstack(pairs)
        steps = draw_steps(self.aggregation_[source], self.aggregation_[partner], rng)

        # Scaling is affine, so these are the same points, and constant columns stay exact.
        minority = X[self.minority_indices_]
        start, self.made_ = minority.take(source, axis=0), minority.take(partner, axis=0)
        self.made_ -= start
        self.made_ *= steps[:, None]
        self.made_ += start
        self.parent_indices_ = self.minority_indices_[parents.T]
        return self.labels_[source]


def minority_range(X: Floats, is_minority: Mask) -> tuple[Floats, Floats]:
    """The offset and span of min-max scaling on the minority.

    A feature that is constant there takes its span over all rows, or 1.
    """
    minority = X[is_minority]
    offset = minority.min(axis=0)
    span = minority.max(axis=0) - offset
    span[span == 0] = np.ptp(X[:, span == 0], axis=0)
    span[span == 0] = 1.0
    return offset, span


def _scale(parts: list[Floats], offset: Floats, span: Floats) -> Floats:
    rows = np.vstack(parts)
    rows -= offset
    rows /= span
    return rows


def cluster_quotas(densities: list[Floats], total: int) -> Indices:  # eq. 14-16
    """Share `total` among clusters, inversely to their summed densities."""
    sde = np.array([density.sum() for density in densities])
    return apportion(1 / sde if sde.all() else sde == 0, total)


def row_quotas(cluster: Floats, quota: int) -> Indices:  # eq. 17 and 18
    """Share a cluster's quota by each row's distance to its nearest neighbour in the cluster."""
    distances, _ = SearchTree(cluster).neighbours(min(2, len(cluster)))
    return apportion(distances[:, -1], quota)


def majority_aggregation(distances: Floats, is_majority: Mask) -> Floats:  # eq. 19
    """Each row's number of majority neighbours over their median distance; 0 with none."""
    m = is_majority.sum(axis=1)
    ordered = np.sort(np.where(is_majority, distances, np.inf), axis=1)
    rows = np.arange(len(m))
    median = (ordered[rows, (m - 1) // 2] + ordered[rows, m // 2]) / 2
    return m / np.maximum(median, _SMALLEST_MEDIAN)


def draw_partners(aggregation: Floats, sources: Indices, rng: np.random.RandomState) -> Indices:
    """For each source, another row of the cluster, with probability as 1 / (1 + aggregation)."""
    if len(aggregation) == 1:
        warnings.warn("The only minority row was copied.", FallbackWarning, stacklevel=5)
        return sources
    # Each row owns a stretch of a line. Draw a point on the line with the source's cut out.
    edges = np.append(0.0, np.cumsum(1 / (1 + aggregation)))
    before, after = edges[sources], edges[-1] - edges[sources + 1]
    points = rng.random_sample(len(sources)) * (before + after)
    points = np.where(points < before, points, points - before + edges[sources + 1])
    return np.searchsorted(edges[:-1], points, side="right") - 1


def draw_steps(source: Floats, partner: Floats, rng: np.random.RandomState) -> Floats:  # eq. 20
    """Omega, from the two ends' aggregations: the new row lies nearer the lower one."""
    u = rng.random_sample(len(source))
    upper_half = np.clip((1 + u) / 2, np.nextafter(0.5, 1), np.nextafter(1, 0))
    return np.where(source < partner, (1 - u) / 2, np.where(source > partner, upper_half, u))


def balanced_sets(
    X: Floats, is_minority: Mask, cluster_of: Indices, centres: Indices
) -> Iterator[Indices]:
    """Each cluster's rows with as many majority rows, those nearest its centre; smallest first."""
    majority = np.flatnonzero(~is_minority)
    sizes = np.bincount(cluster_of[cluster_of >= 0])
    majority_rows = X[majority]
    for cluster in np.argsort(sizes, kind="stable"):
        if sizes[cluster]:
            [distances] = cdist(X[centres[[cluster]]], majority_rows, "sqeuclidean")
            nearest = np.argsort(distances, kind="stable")
            rivals = np.sort(majority[nearest[: sizes[cluster]]])
            yield np.append(np.flatnonzero(cluster_of == cluster), rivals)


def misclassified_by_all(
    X: Floats,
    is_minority: Mask,
    present: Mask,
    training_sets: Iterable[Indices],
    n_threads: int = 1,
) -> Indices:  # eq. 21
    """The present rows that each set's C4.5 tree gets wrong, unless they are a whole class."""
    c45 = C45Classifier()

    def tree_of(rows: Indices) -> Tree:
        # C45Classifier.fit, less the input checks, which cost more than a small tree does.
        training = sort_rows(X.take(rows, axis=0), is_minority[rows], None, 2)
        return fit_tree(training, c45.min_samples_leaf, c45.confidence)

    suspects = np.flatnonzero(present)
    with thread_map(n_threads) as run:
        for tree in run(tree_of, training_sets):
            suspects = suspects[tree.predict(X.take(suspects, axis=0)) != is_minority[suspects]]
            if len(suspects) == 0:
                break
    for label, name in ((True, "minority"), (False, "majority")):
        of_class = is_minority[suspects] == label
        if np.count_nonzero(of_class) == np.count_nonzero(is_minority[present] == label):
            message = f"The ensemble filter would delete the whole {name}; it was kept."
            warnings.warn(message, AdjustedWarning, stacklevel=4)
            suspects = suspects[~of_class]
    return suspects
