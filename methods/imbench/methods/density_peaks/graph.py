"""The shared-nearest-neighbour graph: equations 1 and 2 of SNN-DPC, on its edges only."""

import numpy as np

from imbench.methods.compiling import kernel
from imbench.methods.neighbors import Floats, Indices, Tree

# Keeps a squared density finite when rows are all but identical.
_SMALLEST_DENOMINATOR = 1e-100


class NeighbourGraph:
    """Each row's `k` nearest rows, itself first. Every array has one row per row and `k` columns.

    Attributes
    ----------
    neighbours, distances
        The neighbours, nearest first, and the distances to them.
    shared
        How many neighbours the row shares with each of them (eq. 1).
    """

    def __init__(self, tree: Tree, k: int) -> None:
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
        """Compute eq. 2 for each edge.

        Among duplicates the denominator is zero, and the smallest positive one stands in.

        Returns
        -------
        ndarray of shape (n_samples, k)
            The similarities: zero unless two different rows are each other's neighbours.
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
