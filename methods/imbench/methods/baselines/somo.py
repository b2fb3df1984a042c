"""SOMO: oversampling guided by a self-organising map."""

import warnings
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from imbench.methods.base import COUNT, POSITIVE, SHARE, or_none
from imbench.methods.baselines.base import AppendingOverSampler, interpolate, smote_rows
from imbench.methods.baselines.clusters import (
    class_counts,
    mean_distance,
    smote_inside,
    split_by_cluster,
)
from imbench.methods.compiling import kernel
from imbench.methods.neighbors import SearchTree
from imbench.methods.notices import FallbackWarning
from imbench.methods.sampler import apportion

LEARNING_RATE = 0.5


class SOMO(AppendingOverSampler):
    """Make rows inside, and between, the map's nodes where the minority is not outnumbered.

    Sparse nodes get more rows than dense ones. With no adjacent pair of such nodes all rows are
    made inside; with no such node plain SMOTE runs, with a ``FallbackWarning``.

    Parameters
    ----------
    map_side : int or None, default=None
        Nodes along each side of the square map. None gives about 5 sqrt(rows) nodes in all.
    sigma : float, default=1.0
        The first width of a node's neighbourhood on the map.
    n_steps : int, default=1000
        Training steps, of one random row each.
    inside_share : float, default=0.8
        The share of new rows that is made inside nodes.
    k_neighbors : int, default=5
        SMOTE's neighbours within a node, or as many as the node has.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to grow and their sizes, as in imbalanced-learn. "auto" grows every class to the
        size of the largest. A float is the ratio of minority to majority, for two classes only.
    random_state : int, RandomState or None, default=None
        Seeds every random choice. An integer gives the same rows on each call.

    Attributes
    ----------
    labels_, kept_nodes_ : ndarray
        Each row's node, and the nodes kept. Nodes are numbered row by row.
    pairs_ : ndarray of shape (n_pairs, 2)
        Adjacent kept nodes, as positions in ``kept_nodes_``.
    inside_quotas_, between_quotas_ : ndarray
        The rows made in each kept node, and between each pair.
    samplers_ : dict
        Only with more than two classes. It maps the label of each resampled class to a copy of
        this sampler, which holds the attributes above for that class.
    sampling_strategy_ : dict
        The number of rows that ``sampling_strategy`` asks to add, by label.

    References
    ----------
    Douzas and Bacao, "Self-Organizing Map Oversampling (SOMO) for imbalanced data set
    learning", 2017.

    Examples
    --------
    >>> X, y = [[0], [1], [20], [21], [22], [23]], [1, 1, 0, 0, 0, 0]
    >>> SOMO(random_state=0).fit_resample(X, y)[1]
    [1, 1, 0, 0, 0, 0, 1, 1]
    """

    _rules = {
        "map_side": or_none(COUNT),
        "sigma": POSITIVE,
        "n_steps": COUNT,
        "inside_share": SHARE,
        "k_neighbors": COUNT,
    }

    def __init__(
        self,
        map_side: int | None = None,
        sigma: float = 1.0,
        n_steps: int = 1000,
        inside_share: float = 0.8,
        k_neighbors: int = 5,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
    ) -> None:
        self.map_side = map_side
        self.sigma = sigma
        self.n_steps = n_steps
        self.inside_share = inside_share
        self.k_neighbors = k_neighbors
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _make_rows(self, X: np.ndarray, is_minority: np.ndarray, count: int) -> np.ndarray:
        rng = check_random_state(self.random_state)
        side = int(self.map_side or round((5 * len(X) ** 0.5) ** 0.5))
        self.labels_ = self._map_rows(X, side, rng)
        minority, majority = class_counts(self.labels_, is_minority, side * side)
        self.kept_nodes_ = np.flatnonzero((minority > 0) & (minority >= majority))
        self.pairs_ = _adjacent_pairs(self.kept_nodes_, side)
        if len(self.kept_nodes_) == 0:
            self.inside_quotas_ = self.between_quotas_ = np.zeros(0, dtype=np.int64)
            message = "The minority is outnumbered in every node of the map; used SMOTE."
            warnings.warn(message, FallbackWarning, stacklevel=4)
            return smote_rows(X, is_minority, count, self.k_neighbors, self.random_state)

        nodes = split_by_cluster(X[is_minority], self.labels_[is_minority], self.kept_nodes_)
        density = _densities(nodes, rng)
        n_inside = round(self.inside_share * count) if len(self.pairs_) else count
        self.inside_quotas_ = apportion(1 / density, n_inside)
        self.between_quotas_ = apportion(1 / density[self.pairs_].sum(axis=1), count - n_inside)
        inside = smote_inside(nodes, self.inside_quotas_, self.k_neighbors, rng)
        between = _rows_between(nodes, self.pairs_.repeat(self.between_quotas_, axis=0), rng)
        return np.vstack([inside, between])

    def _map_rows(self, X: np.ndarray, side: int, rng: np.random.RandomState) -> np.ndarray:
        nodes = X[rng.randint(len(X), size=side * side)]
        shown = X[np.resize(rng.permutation(len(X)), self.n_steps)]
        train_map(nodes, side, shown, float(self.sigma))
        return SearchTree(nodes).nearest(X, 1)[1][:, 0]


def _adjacent_pairs(kept: np.ndarray, side: int) -> np.ndarray:
    """Positions in ``kept`` of the nodes that share an edge on the map."""
    grid = np.full((side, side), -1)
    grid.flat[kept] = np.arange(len(kept))
    across = np.column_stack([grid[:, :-1].ravel(), grid[:, 1:].ravel()])
    down = np.column_stack([grid[:-1].ravel(), grid[1:].ravel()])
    pairs = np.vstack([across, down])
    return pairs[(pairs >= 0).all(axis=1)]


def _densities(nodes: list[np.ndarray], rng: np.random.RandomState) -> np.ndarray:
    """Rows over their squared mean distance. A node with no spread counts as the tightest other."""
    distances = np.array([mean_distance(rows, rng) for rows in nodes])
    has_spread = distances > 0
    distances[~has_spread] = distances[has_spread].min() if has_spread.any() else 1.0
    return np.array([len(rows) for rows in nodes]) / distances**2


def _rows_between(
    nodes: list[np.ndarray], pairs: np.ndarray, rng: np.random.RandomState
) -> np.ndarray:
    """For each pair, a point between a random row of one node and a random row of the other."""
    sizes = np.array([len(rows) for rows in nodes])
    within = (rng.uniform(size=pairs.shape) * sizes[pairs]).astype(int)
    ends = (sizes.cumsum() - sizes)[pairs] + within
    rows = np.vstack(nodes)
    return interpolate(rows[ends[:, 0]], rows[ends[:, 1]], rng)


@kernel()
def train_map(nodes: np.ndarray, side: int, rows: np.ndarray, sigma: float) -> None:
    """Move the nodes of a square map, stored row by row, toward each of ``rows`` in turn.

    The rule is MiniSom's default one, and the tests hold the two together. MiniSom's loop in Python
    would be most of the cost of SOMO.
    """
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
