"""What K-means SMOTE and SOMO both do with clusters of minority rows."""

import numpy as np
from scipy.spatial.distance import pdist

from imbench.methods.baselines.base import towards_neighbors
from imbench.methods.neighbors import SearchTree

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
    clusters: list[np.ndarray], quotas: np.ndarray, k_neighbors: int, rng: np.random.RandomState
) -> np.ndarray:
    """SMOTE within each cluster, with the neighbours that it has. A lone row is copied."""
    made = []
    for rows, quota in zip(clusters, quotas, strict=True):
        if quota == 0 or len(rows) == 1:
            made.append(rows[:1].repeat(quota, axis=0))
        else:
            neighbors = SearchTree(rows).nearest_others(min(k_neighbors, len(rows) - 1))[1]
            made.append(towards_neighbors(rows, rng.randint(len(rows), size=quota), neighbors, rng))
    return np.vstack(made)
