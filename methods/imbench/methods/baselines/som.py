"""Training of a self-organising map.

The rule is MiniSom's default one, and the tests hold the two together. MiniSom's loop in Python
would be most of the cost of SOMO.
"""

import numpy as np

from imbench.methods.compiling import kernel

LEARNING_RATE = 0.5


@kernel()
def train_map(nodes: np.ndarray, side: int, rows: np.ndarray, sigma: float) -> None:
    """Move the nodes of a square map, stored row by row, toward each of ``rows`` in turn."""
    n_steps, n_features = rows.shape
    falloff = np.empty(side)
    for step in range(n_steps):
        winner, least = 0, np.inf
        for node in range(side * side):
            distance = 0.0
            for feature in range(n_features):
                gap = rows[step, feature] - nodes[node, feature]
                distance += gap * gap
            if distance < least:
                winner, least = node, distance

        decay = 1.0 / (1.0 + 2.0 * step / n_steps)
        width = sigma * decay
        for offset in range(side):
            falloff[offset] = np.exp(-offset * offset / (2.0 * width * width))
        for i in range(side):
            for j in range(side):
                pull = falloff[abs(i - winner // side)] * falloff[abs(j - winner % side)]
                if pull < 1e-17:  # lost in rounding
                    continue
                pull *= LEARNING_RATE * decay
                node = i * side + j
                for feature in range(n_features):
                    nodes[node, feature] += pull * (rows[step, feature] - nodes[node, feature])
