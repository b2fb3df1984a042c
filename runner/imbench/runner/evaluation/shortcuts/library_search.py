"""scikit-learn's default neighbour search, with its order of ties but without its validation."""

import numpy as np
from sklearn.neighbors import KDTree, NearestNeighbors

# The user guide's rule for algorithm="auto": brute force on wider data than this, or for a large k.
WIDEST_FOR_TREE = 15
DEFAULT_LEAF_SIZE = 30


def uses_tree(X: np.ndarray, k: int) -> bool:
    """Whether scikit-learn would search a tree, which answers each point on its own."""
    return X.shape[1] <= WIDEST_FOR_TREE and k < len(X) // 2


class LibrarySearch:
    """Searches the rows of ``X`` for any k, and builds the tree once."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self._tree: KDTree | None = None

    def nearest(self, points: np.ndarray, k: int) -> np.ndarray:
        """The rows that ``NearestNeighbors(n_neighbors=k)`` finds, by [point, rank]."""
        if not uses_tree(self.X, k):
            search = NearestNeighbors(n_neighbors=k).fit(self.X)
            return search.kneighbors(points, return_distance=False)
        if self._tree is None:
            self._tree = KDTree(self.X, DEFAULT_LEAF_SIZE)
        return self._tree.query(points, k, return_distance=False)
