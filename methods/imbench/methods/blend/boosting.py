"""The blend's gradient boosting, which stops when the out-of-fold loss no longer falls."""

import math

import numpy as np

from imbench.methods.blend.growing import Growth, Nodes, grow_tree
from imbench.methods.blend.member import draw_seeds, indicators
from imbench.methods.blend.stacking import log_probabilities
from imbench.methods.blend.trees import Trees, add_leaves
from imbench.methods.compiling import kernel
from imbench.methods.folds import Folds

LEARNING_RATE = 0.1
TREES_PER_STAGE = 20
MAX_STAGES = 15
# Boosting ends after this many stages that each lower the loss by less than this share.
PATIENCE = 2
TOLERANCE = 1e-3
SAMPLED_SHARE = 0.6
MAX_SAMPLED_ROWS = 10_000
DEPTH = 6
CUTS = 2
L2 = 2.0


class Boosting:
    """Boosted trees with random cuts, as many in each fold. See ``Member``."""

    def cross_fit(
        self, X: np.ndarray, codes: np.ndarray, folds: Folds, rng: np.random.Generator
    ) -> np.ndarray:
        targets = indicators(codes)
        log_prior = np.log(np.bincount(codes))
        self.start = (log_prior - log_prior[0])[-targets.shape[1] :]
        n_features = math.ceil(min(0.4 * X.shape[1], 3 * math.sqrt(X.shape[1])))
        growth = Growth(DEPTH, 3, n_features, n_cuts=CUTS, between_rows=True, l2=L2)
        margins = [np.tile(self.start, (len(X), 1)) for _ in folds]

        trees: list[Nodes] = []
        best_loss, stale = np.inf, 0
        for _ in range(MAX_STAGES):
            scores = np.empty(targets.shape)
            for (train, validation), margin in zip(folds, margins, strict=True):
                for seed in draw_seeds(rng, TREES_PER_STAGE):
                    trees.append(_add_tree(X, train, targets, margin, growth, seed))
                scores[validation] = margin[validation]
            loss = -log_probabilities(scores.T)[codes, np.arange(len(X))].mean()
            stale = 0 if loss < best_loss * (1 - TOLERANCE) else stale + 1
            if loss < best_loss:
                best_loss, best_scores, n_kept = loss, scores, len(trees)
            if stale == PATIENCE:
                break
        self.trees = Trees.join(trees[:n_kept], 1 / len(folds))
        return best_scores

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.start + self.trees.total(X)


@kernel()
def _add_tree(
    X: np.ndarray,
    train: np.ndarray,
    targets: np.ndarray,
    margin: np.ndarray,
    growth: Growth,
    seed: int,
) -> Nodes:
    """Grow the next tree on a sample of the training rows, and add it to every row's margin."""
    np.random.seed(seed)
    probability = _probabilities(margin, train)
    n_outputs = margin.shape[1]
    # Rows that are still predicted badly are drawn more often, and weighted down to match. So a
    # rare class is nearly always in the sample, and most of an easy majority is left out.
    urgency = np.zeros(len(train))
    for index, row in enumerate(train):
        for output in range(n_outputs):
            urgency[index] += abs(targets[row, output] - probability[index, output])
    urgency = np.sqrt(urgency) + 1e-6
    wanted = min(SAMPLED_SHARE * len(train), max(MAX_SAMPLED_ROWS, len(train) / 20))
    chance = np.minimum(1.0, urgency * (wanted / urgency.sum()))
    drawn = np.flatnonzero(np.random.random(len(train)) < chance)

    gradient, hessian = np.empty((n_outputs, len(drawn))), np.empty((n_outputs, len(drawn)))
    for place, at in enumerate(drawn):
        for output in range(n_outputs):
            p = probability[at, output]
            gradient[output, place] = (targets[train[at], output] - p) / chance[at]
            hessian[output, place] = p * (1 - p) / chance[at]
    tree = grow_tree(X, train[drawn], gradient, hessian, growth, np.random.randint(2**31))
    tree[3][:] *= np.float32(LEARNING_RATE)
    add_leaves(X, np.zeros(1, np.int64), tree, margin)
    return tree


@kernel()
def _probabilities(margin: np.ndarray, rows: np.ndarray) -> np.ndarray:
    n_outputs = margin.shape[1]
    out = np.empty((len(rows), n_outputs))
    for index, row in enumerate(rows):
        total = 1.0 if n_outputs == 1 else 0.0
        for output in range(n_outputs):
            out[index, output] = np.exp(min(max(margin[row, output], -300.0), 300.0))
            total += out[index, output]
        for output in range(n_outputs):
            out[index, output] /= total
    return out
