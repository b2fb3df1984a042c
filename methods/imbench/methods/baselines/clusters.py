"""What K-means SMOTE and SOMO both do with clusters of minority rows."""

import numpy as np
from scipy.spatial.distance import pdist

from imbench.methods.neighbors import Tree

# The mean distance in a larger cluster is estimated from a sample of this many rows.
MEAN_DISTANCE_ROWS = 1000


def class_counts(
    labels: np.ndarray, is_minority: np.ndarray, n_clusters: int
) -> tuple[np.ndarray, np.ndarray]:
    """The minority and the majority count of each cluster."""
    return (
        np.bincount(labels[is_minority], minlength=n_clusters),
        np.bincount(labels[~is_minority], minlength=n_clusters),
    )


def split_by_cluster(rows: np.ndarray, labels: np.ndarray, kept: np.ndarray) -> list[np.ndarray]:
    """The rows of each of the kept clusters."""
    return [rows[labels == cluster] for cluster in kept]


def mean_distance(rows: np.ndarray, rng: np.random.RandomState) -> float:
    """The mean distance between two of the rows; 0 for a single row."""
    if len(rows) > MEAN_DISTANCE_ROWS:
        rows = rows[rng.choice(len(rows), MEAN_DISTANCE_ROWS, replace=False)]
    return float(pdist(rows).mean()) if len(rows) > 1 else 0.0


def smote_inside(
    rows: np.ndarray, count: int, k_neighbors: int, rng: np.random.RandomState
) -> np.ndarray:
    """SMOTE within one cluster, with the neighbours that it has. A lone row is copied."""
    if count == 0 or len(rows) == 1:
        return rows[:1].repeat(count, axis=0)
    neighbors = Tree(rows).nearest_others(min(k_neighbors, len(rows) - 1))[1]
    sources = rng.randint(len(rows), size=count)
    partners = neighbors[sources, rng.randint(neighbors.shape[1], size=count)]
    return interpolate(rows[sources], rows[partners], rng)


def interpolate(starts: np.ndarray, ends: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """One point on each segment, uniformly at random."""
    return starts + rng.uniform(size=(len(starts), 1)) * (ends - starts)
