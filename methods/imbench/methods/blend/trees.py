"""Many trees in a few flat arrays, and the sum of their leaves."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imbench.methods.blend.growing import LEAF, Nodes
from imbench.methods.compiling import kernel

# So many rows stay in the processor's cache while they pass through all the trees.
BLOCK_ROWS = 2048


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
        add_leaves(X, self.roots, (self.feature, self.threshold, self.child, self.value), out)
        return out


@kernel()
def add_leaves(X: np.ndarray, roots: np.ndarray, nodes: Nodes, out: np.ndarray) -> None:
    """Add to each row of ``out`` the values of the leaves that its row of ``X`` reaches."""
    feature, threshold, child, value = nodes
    for block in range(0, len(X), BLOCK_ROWS):
        for root in roots:
            for row in range(block, min(block + BLOCK_ROWS, len(X))):
                node = root
                while feature[node] != LEAF:
                    node += child[node] + (X[row, feature[node]] > threshold[node])
                for output in range(value.shape[1]):
                    out[row, output] += value[node, output]
