"""Exact Euclidean neighbour search, by whichever means is quickest for the size."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors


def nearest(rows: np.ndarray, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Distances to, and positions of, the ``k`` of ``rows`` nearest each query, nearest first."""
    if len(rows) * len(queries) <= 20_000:
        distances = cdist(queries, rows)
        found = np.argsort(distances, axis=1, kind="stable")[:, :k]
        return np.take_along_axis(distances, found, axis=1), found
    if rows.shape[1] <= (12 if len(rows) > 20_000 else 6):
        useful = _first_copies(rows, k)
        # Queries in tree order visit the same leaves one after another, which suits the cache.
        order = KDTree(queries, leafsize=48).indices
        tree = KDTree(rows[useful], leafsize=48)
        distances, found = tree.query(queries[order], k=range(1, k + 1))
        back = np.argsort(order)
        return distances[back], useful[found[back]]
    # This search expands the square, which loses digits: centre first, and measure again after.
    centre = rows.mean(axis=0)
    search = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(rows - centre)
    found = search.kneighbors(queries - centre, return_distance=False)
    distances = [np.linalg.norm(queries - rows[column], axis=1) for column in found.T]
    return np.column_stack(distances), found


def nearest_others(rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """As ``nearest`` for the rows themselves. A row's copies count; the row itself does not."""
    distances, found = nearest(rows, rows, k + 1)
    is_other = found != np.arange(len(rows))[:, None]
    is_other[is_other.all(axis=1), -1] = False
    return distances[is_other].reshape(-1, k), found[is_other].reshape(-1, k)


def _first_copies(rows: np.ndarray, k: int) -> np.ndarray:
    """Positions of the first ``k`` copies of each row. A tree would scan every further one."""
    order = np.lexsort(rows.T)
    ranked = rows[order]
    is_needed = np.ones(len(rows), dtype=bool)
    is_needed[k:] = (ranked[k:] != ranked[:-k]).any(axis=1)
    return np.sort(order[is_needed])
