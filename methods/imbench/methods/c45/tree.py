"""A binary tree in flat arrays, and how rows find their leaves."""

from typing import NamedTuple

import numpy as np

from imbench.methods.compiling import kernel

# The kernels of growing.py and pruning.py freeze these two when they are compiled.
LEAF = -1
EPSILON = 1e-6  # gains and weights that are closer than this count as equal


class Tree(NamedTuple):
    """Node 0 is the root. Pruning leaves nodes behind that it no longer reaches."""

    feature: np.ndarray  # LEAF at a leaf
    threshold: np.ndarray  # values up to this one go left
    left: np.ndarray  # the right child is the next node
    class_weights: np.ndarray  # (nodes, classes), filled in by pruning

    def leaf_weights(self, X: np.ndarray) -> np.ndarray:
        """Look up each row's leaf.

        Parameters
        ----------
        X : ndarray of shape (n_samples, n_features)
            Finite features.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The training weight of every class in that leaf.
        """
        leaves = np.empty(len(X), dtype=np.int64)
        # Read-only arrays, as from a memory map, would be compiled for separately.
        arrays = (np.asarray(X, dtype=np.float64), self.feature, self.threshold, self.left)
        rows, feature, threshold, left = (np.require(a, None, ["C", "W"]) for a in arrays)
        _descend(rows, feature, threshold, left, leaves)
        return self.class_weights[leaves]

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Predict the class number of each row.

        Parameters
        ----------
        X : ndarray of shape (n_samples, n_features)
            Finite features.

        Returns
        -------
        ndarray of shape (n_samples,)
            The heaviest class of the row's leaf; the first on a tie.
        """
        return self.leaf_weights(X).argmax(axis=1)

    def count_leaves(self) -> int:
        """Count the leaves.

        Returns
        -------
        int
            The number of leaves that the root reaches.
        """
        reached = [0]
        for node in reached:
            if self.feature[node] != LEAF:
                reached += [self.left[node], self.left[node] + 1]
        return (len(reached) + 1) // 2


@kernel()
def _descend(
    X: np.ndarray, feature: np.ndarray, threshold: np.ndarray, left: np.ndarray, leaves: np.ndarray
) -> None:
    for row in range(len(X)):
        node = 0
        while feature[node] != LEAF:
            node = left[node] + (X[row, feature[node]] > threshold[node])
        leaves[row] = node
