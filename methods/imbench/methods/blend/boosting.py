"""The blend's gradient boosting, which stops when the out-of-fold loss no longer falls."""

import math

import numpy as np

from imbench.methods.blend.member import draw_seeds, indicators
from imbench.methods.blend.trees import UNIT, Growth, Nodes, Trees, add_leaves, grow_tree
from imbench.methods.compiling import kernel
from imbench.methods.decisions import log_probabilities
from imbench.methods.folds import Folds

TREES_PER_STAGE = 20
MAX_STAGES = 15
# Boosting ends after this many stages in a row that lower the loss by less than this share.
PATIENCE = 2
TOLERANCE = 1e-3
SAMPLED_SHARE = 0.5
MAX_SAMPLED_ROWS = 10_000
ONE_ROOT = np.zeros(1, np.int64)


class Boosting:
    """Boosted trees with random cuts, as many in each fold. See ``Member``."""

    def cross_fit(
        self, X: np.ndarray, codes: np.ndarray, folds: Folds, rng: np.random.Generator
    ) -> np.ndarray:
        targets = indicators(codes)
        log_prior = np.log(np.bincount(codes))
        self.start = (log_prior - log_prior[0])[-targets.shape[1] :]
        columns = np.ascontiguousarray(X.T)
        margins = [np.tile(self.start, (len(X), 1)) for _ in folds]

        trees: list[Nodes] = []
        best_loss, n_stale = np.inf, 0
        for _ in range(MAX_STAGES):
            scores = np.empty(targets.shape)
            for (train, validation), margin in zip(folds, margins, strict=True):
                trees += _boost_one_stage(columns, train, targets, margin, rng)
                scores[validation] = margin[validation]
            loss = -log_probabilities(scores.T)[codes, np.arange(len(X))].mean()
            n_stale = 0 if loss < best_loss * (1 - TOLERANCE) else n_stale + 1
            if loss < best_loss:
                best_loss, best_scores, n_kept = loss, scores, len(trees)
            if n_stale == PATIENCE:
                break
        self.trees = Trees.join(trees[:n_kept], 1 / len(folds))
        return best_scores

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.start + self.trees.total(X)


def _boost_one_stage(
    columns: np.ndarray,
    train: np.ndarray,
    targets: np.ndarray,
    margin: np.ndarray,
    rng: np.random.Generator,
) -> list[Nodes]:
    """Grow more trees on the training rows, and add them to every row's ``margin``."""
    n_features = math.ceil(min(0.4 * len(columns), 2.5 * math.sqrt(len(columns))))
    # More rows support longer steps, and from tens of thousands on, deeper trees.
    rate = np.float32(np.clip(0.1 * (len(train) / 1500) ** 0.25, 0.1, 0.2))
    depth = 6 if len(train) < 20_000 else 8
    growth = Growth(depth, min_leaf=3, n_features=n_features, n_cuts=2, between_rows=True, l2=2.0)
    n_sampled = min(SAMPLED_SHARE * len(train), max(MAX_SAMPLED_ROWS, len(train) / 20))
    trees = []
    for seed in draw_seeds(rng, TREES_PER_STAGE):
        rows, terms = _sample_terms(train, targets, margin, float(n_sampled), seed)
        feature, threshold, child, value = grow_tree(columns, rows, terms, growth, seed + 1)
        trees.append((feature, threshold, child, value * rate))
        add_leaves(columns, ONE_ROOT, trees[-1], margin)
    return trees


@kernel()
def _sample_terms(
    train: np.ndarray, targets: np.ndarray, margin: np.ndarray, wanted: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """About ``wanted`` of the training rows, and their terms for ``grow_tree``.

    Rows that are still predicted badly are drawn more often, and weighted down to match. So a rare
    class is nearly always in the sample, and most of an easy majority is left out.
    """
    np.random.seed(seed)
    n_outputs = margin.shape[1]
    probability, urgency = np.empty((len(train), n_outputs)), np.empty(len(train))
    for index, row in enumerate(train):
        total, error = 1.0 if n_outputs == 1 else 0.0, 0.0
        for output in range(n_outputs):
            probability[index, output] = math.exp(min(max(margin[row, output], -300.0), 300.0))
            total += probability[index, output]
        for output in range(n_outputs):
            probability[index, output] /= total
            error += abs(targets[row, output] - probability[index, output])
        urgency[index] = math.sqrt(error) + 1e-6

    scale, n_drawn = wanted / urgency.sum(), 0
    drawn = np.empty(len(train), np.uint32)
    for index in range(len(train)):
        drawn[n_drawn] = index
        n_drawn += np.random.random() < urgency[index] * scale

    rows, terms = np.empty(n_drawn, np.uint32), np.empty((2 * n_outputs, n_drawn), np.int32)
    for place in range(n_drawn):
        at = drawn[place]
        rows[place], weight = train[at], UNIT / min(1.0, urgency[at] * scale)
        for output in range(n_outputs):
            p = probability[at, output]
            terms[output, place] = (targets[train[at], output] - p) * weight
            terms[n_outputs + output, place] = p * (1 - p) * weight
    return rows, terms
