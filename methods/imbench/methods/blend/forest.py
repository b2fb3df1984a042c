"""The blend's extremely randomised trees (Geurts, Ernst and Wehenkel, 2006)."""

import math

import numpy as np

from imbench.methods.blend.member import draw_seeds, indicators, thin
from imbench.methods.blend.trees import UNIT, Growth, Trees, grow_tree
from imbench.methods.folds import Folds

TREES_PER_FOLD = 50
# These two limit the stored forest to about 20 MB, whatever the data.
MAX_ROWS_PER_TREE = 6_000
MAX_VALUES_PER_TREE = 12_000
MAX_DEPTH = 30


class Forest:
    """Deep trees with one random cut in each of sqrt(n_features) features. See ``Member``."""

    def cross_fit(
        self, X: np.ndarray, codes: np.ndarray, folds: Folds, rng: np.random.Generator
    ) -> np.ndarray:
        targets = indicators(codes)
        n_values = min(len(X), MAX_ROWS_PER_TREE) * targets.shape[1]
        growth = Growth(
            max_depth=MAX_DEPTH,
            min_leaf=max(2, math.ceil(n_values / MAX_VALUES_PER_TREE)),
            n_features=math.ceil(math.sqrt(X.shape[1])),
            n_cuts=1,
            between_rows=False,
            l2=0.0,
        )
        columns = np.ascontiguousarray(X.T)
        terms = np.vstack([targets.T, np.ones_like(targets.T)]) * np.int32(UNIT)
        shares, all_trees = np.empty(targets.shape), []
        for train, validation in folds:
            trees = []
            for seed in draw_seeds(rng, TREES_PER_FOLD):
                rows = thin(train, codes, MAX_ROWS_PER_TREE, rng)
                own_terms = terms.take(rows, axis=1)
                trees.append(grow_tree(columns, rows.astype(np.uint32), own_terms, growth, seed))
            shares[validation] = Trees.join(trees, 1 / len(trees)).total(X[validation])
            all_trees += trees
        self.trees = Trees.join(all_trees, 1 / len(all_trees))
        return _as_scores(shares)

    def scores(self, X: np.ndarray) -> np.ndarray:
        return _as_scores(self.trees.total(X))


def _as_scores(shares: np.ndarray) -> np.ndarray:
    half_a_vote = 0.5 / TREES_PER_FOLD
    scores = np.log(shares + half_a_vote)
    return scores - np.log(1 - shares + half_a_vote) if shares.shape[1] == 1 else scores
