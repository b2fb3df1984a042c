"""Many trees in a few flat arrays, and the sum of their leaves."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imbench.methods.blend.growing import LEAF, Nodes
from imbench.methods.compiling import kernel

# So many rows stay in the processor's cache while they pass through all the trees.
BLOCK_ROWS = 1024


@dataclass
class Trees:
    """The nodes of all the trees, end to end, and the position of each tree's root."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    child: np.ndarray
    value: np.ndarray

    @classmethod
    def join(cls, trees: list[Nodes], weight: float = 1.0) -> Self:
        """Put trees together, with every value multiplied by ``weight``."""
        feature, threshold, child, value = map(np.concatenate, zip(*trees, strict=True))
        roots = np.cumsum([0, *(len(tree[0]) for tree in trees[:-1])])
        return cls(roots, feature, threshold, child, value * np.float32(weight))

    def total(self, X: np.ndarray) -> np.ndarray:
        """The sum of the leaves that each row reaches, of shape (n_samples, n_outputs)."""
        # The kernel checks no index, and the arrays may have come from a file.
        inner = np.flatnonzero(self.feature != LEAF)
        size = min(map(len, (self.feature, self.threshold, self.child, self.value)))
        limits = [
            (self.roots, size),
            (inner + self.child[inner] + 1, size),
            (self.child[inner] - 1, size),
            (self.feature[inner], X.shape[1]),
        ]
        if size != len(self.feature) or any(((at < 0) | (at >= end)).any() for at, end in limits):
            raise ValueError("The model's trees are damaged.")
        out = np.zeros((len(X), self.value.shape[1]))
        nodes = self.feature, self.threshold, self.child, self.value
        add_leaves(np.ascontiguousarray(X.T), self.roots, nodes, out)
        return out


@kernel()
def add_leaves(columns: np.ndarray, roots: np.ndarray, nodes: Nodes, out: np.ndarray) -> None:
    """Add to each row of ``out`` the values of the leaves that the same sample reaches."""
    feature, threshold, child, value = nodes
    # Unsigned indices spare numba the test for a negative one.
    reached, moving = np.empty(BLOCK_ROWS, np.uint32), np.empty(BLOCK_ROWS, np.uint32)
    for first in range(0, len(out), BLOCK_ROWS):
        block, sums = columns[:, first:], out[first : first + BLOCK_ROWS]
        for root in roots:
            for row in range(len(sums)):
                reached[row], moving[row] = root, row
            n_moving = 0 if feature[root] == LEAF else len(sums)
            # All rows go down one level together. That has no branch to mispredict.
            while n_moving:
                n_inner = 0
                for place in range(n_moving):
                    at = moving[place]
                    node = reached[at]
                    goes_right = block[np.uint32(feature[node]), at] > threshold[node]
                    reached[at] = node + child[node] + goes_right
                    moving[np.uint32(n_inner)] = at
                    n_inner += feature[reached[at]] != LEAF
                n_moving = n_inner
            for output in range(value.shape[1]):
                for row in range(len(sums)):
                    sums[row, output] += value[reached[row], output]
