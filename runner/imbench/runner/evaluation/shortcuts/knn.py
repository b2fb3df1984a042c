"""KNN: one neighbour search serves every k, both weightings, and every oversampled copy."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from imbench.methods.compiling import kernel
from imbench.methods.metrics import Need
from imbench.methods.neighbors import SearchTree
from imbench.runner.evaluation.pipeline import Answer
from imbench.runner.evaluation.shortcuts.library_search import (
    DEFAULT_LEAF_SIZE,
    LibrarySearch,
    uses_tree,
)
from imbench.runner.evaluation.shortcuts.problem import (
    Answers,
    Problem,
    by_group,
    identity,
    is_whole,
)

# Neighbours past the largest k, to see where a run of tied distances ends.
LOOK_AHEAD = 4
LARGEST_NORM = 1e120
# Measuring every row beats a tree up to about this many rows times features.
SCAN_UP_TO = 40_000
ROUNDING = float(np.finfo(np.float64).eps)
METRICS = ("minkowski", "euclidean", "l2", "manhattan", "cityblock", "l1", "chebyshev", "cosine")

# So many rows are skipped at once if none of them is near.
BLOCK = 64


class Neighbours(NamedTuple):
    """By [held-out row, rank]: a distance and a class. Rounding is within ``slack``."""

    distances: np.ndarray
    codes: np.ndarray
    slack: float


def answer(models: Sequence[KNeighborsClassifier], problem: Problem, need: Need) -> Answers:
    """The shortcut for ``KNeighborsClassifier``. See ``lookup.answer_together``."""
    if not problem.largest_norm < LARGEST_NORM:
        return [None] * len(models)

    def search_of(model: KNeighborsClassifier) -> object:
        is_known = (
            is_whole(model.n_neighbors, 1, len(problem.X))
            and model.weights in ("uniform", "distance")
            and model.metric in METRICS
        )
        if not is_known:
            return None
        return identity(model, ("n_neighbors", "weights")), uses_tree(problem.X, model.n_neighbors)

    return by_group(models, search_of, lambda alike: _answer(alike, problem, need))


def _answer(models: list[KNeighborsClassifier], problem: Problem, need: Need) -> Answers:
    library = _Library(models[0], problem)
    width = min(max(model.n_neighbors for model in models) + LOOK_AHEAD, len(problem.X))
    if all(map(_counts_euclidean_votes, models)):
        found = _search(problem, width)
    else:
        # Weights need the very distances that scikit-learn computes.
        distances, rows = library.fitted.kneighbors(problem.X_test, width)
        found = Neighbours(distances, problem.codes[rows], 1e-12 * distances.max())
    answers: Answers = []
    for model in models:
        k, weighted = int(model.n_neighbors), model.weights == "distance"
        votes, open_votes, open_winner = _count_votes(
            found.distances, found.codes, k, found.slack, weighted, len(problem.classes)
        )
        shares = votes if need is Need.LABELS else votes / votes.sum(axis=1, keepdims=True)
        winners = votes.argmax(axis=1)
        tied = open_winner if need is Need.LABELS else open_votes | open_winner
        if tied.any():
            winners[tied], shares[tied] = library.decide(model, tied)
        answers.append(Answer(problem.classes[winners], None if need is Need.LABELS else shares))
    return answers


class _Library:
    """Lets scikit-learn break the ties of models that differ only in k and in their weights."""

    def __init__(self, model: KNeighborsClassifier, problem: Problem) -> None:
        self.model, self.problem, self.search = model, problem, LibrarySearch(problem.X)
        self.by_tree = (
            uses_tree(problem.X, model.n_neighbors)
            and model.algorithm != "brute"
            and model.metric != "cosine"
            and model.p is not None
            and model.p >= 1
        )

    @cached_property
    def fitted(self) -> KNeighborsClassifier:
        return copy(self.model).fit(self.problem.X, self.problem.codes)

    def decide(self, model: KNeighborsClassifier, tied: np.ndarray) -> tuple[np.ndarray, ...]:
        """The winners and the probabilities of the held-out rows that are marked as tied."""
        X_test, k = self.problem.X_test, model.n_neighbors
        is_default = model.algorithm == "auto" and model.leaf_size == DEFAULT_LEAF_SIZE
        if self.by_tree and is_default and _counts_euclidean_votes(model):
            near = self.problem.codes[self.search.nearest(X_test[tied], k)]
            shares = (near[..., None] == np.arange(len(self.problem.classes))).sum(axis=1) / k
            return shares.argmax(axis=1), shares
        self.fitted.n_neighbors, self.fitted.weights = k, model.weights
        # Brute force rounds a row's distances by its place in the batch, so it needs the whole.
        batch, wanted = (X_test[tied], slice(None)) if self.by_tree else (X_test, tied)
        shares = self.fitted.predict_proba(batch)[wanted]
        if model.weights == "uniform":
            return shares.argmax(axis=1), shares
        return self.fitted.predict(batch)[wanted], shares


def _counts_euclidean_votes(model: KNeighborsClassifier) -> bool:
    return (
        model.weights == "uniform"
        and model.metric in METRICS[:3]
        and model.p == 2
        and model.metric_params is None
        and model.algorithm in ("auto", "kd_tree", "ball_tree", "brute")
        and is_whole(model.leaf_size, 1)
    )


def _search(problem: Problem, width: int) -> Neighbours:
    """Squared Euclidean distances. Rows that an oversampler kept are searched only once."""
    X, original = problem.X, problem.original
    if original and len(original.X) >= width and _extends(problem, original):
        known = original.remembered(("neighbours", width), lambda: _search(original, width))
        squared, codes, start = known.distances.copy(), known.codes.copy(), len(original.X)
    else:
        shape = len(problem.X_test), width
        squared, codes, start = np.full(shape, np.inf), np.zeros(shape, dtype=np.int64), 0
    if X[start:].size <= SCAN_UP_TO:
        columns, points = X[start:].T.copy(), np.require(problem.X_test, None, ["W"])
        _admit_nearer(columns, problem.codes[start:].copy(), points, squared, codes)
    else:
        distances, rows = SearchTree(X[start:]).nearest(problem.X_test, min(width, len(X) - start))
        squared = np.hstack([squared, distances**2])
        codes = np.hstack([codes, problem.codes[start + rows]])
        nearest = np.argsort(squared, axis=1, kind="stable")[:, :width]
        squared, codes = (np.take_along_axis(part, nearest, 1) for part in (squared, codes))
    # The most that rounding moves a squared distance, however it is computed.
    return Neighbours(squared, codes, 8 * (X.shape[1] + 4) * ROUNDING * problem.largest_norm)


def _extends(problem: Problem, original: Problem) -> bool:
    size = len(original.X)
    return (
        problem.X_test is original.X_test
        and np.array_equal(problem.codes[:size], original.codes)
        and np.array_equal(problem.X[:size], original.X)
    )


@kernel(error_model="numpy", fastmath={"contract"})
def _admit_nearer(
    columns: np.ndarray,
    codes: np.ndarray,
    points: np.ndarray,
    squared: np.ndarray,
    near: np.ndarray,
) -> None:
    """Put more rows, given as ``columns``, into each point's sorted list of nearest rows.

    ``squared`` holds the lists' squared distances and ``near`` their classes, by [point, rank].
    """
    last = squared.shape[1] - 1
    measured = np.empty(columns.shape[1])
    for p in range(len(points)):
        _measure(columns, points, p, measured)
        worst = squared[p, last]
        for start in range(0, len(measured), BLOCK):
            size, nearer = min(BLOCK, len(measured) - start), 0
            for i in range(size):
                nearer += measured[np.uint64(start + i)] < worst
            for i in range(start, start + size if nearer else start):
                value = measured[np.uint64(i)]
                if value < worst:
                    rank = last
                    while rank > 0 and squared[p, rank - 1] > value:
                        squared[p, rank], near[p, rank] = squared[p, rank - 1], near[p, rank - 1]
                        rank -= 1
                    squared[p, rank], near[p, rank] = value, codes[i]
                    worst = squared[p, last]


@kernel(error_model="numpy", fastmath={"contract"})
def _measure(columns: np.ndarray, points: np.ndarray, p: int, squared: np.ndarray) -> None:
    """Four features to a sweep, since reading and writing the sums is the slow part."""
    for i in range(len(squared)):
        squared[i] = 0.0
    for f in range(0, len(columns) - 3, 4):
        a, b, c, d = points[p, f], points[p, f + 1], points[p, f + 2], points[p, f + 3]
        for i in range(len(squared)):
            da, db = columns[f, i] - a, columns[f + 1, i] - b
            dc, dd = columns[f + 2, i] - c, columns[f + 3, i] - d
            squared[i] += da * da + db * db + dc * dc + dd * dd
    for f in range(len(columns) - len(columns) % 4, len(columns)):
        a = points[p, f]
        for i in range(len(squared)):
            da = columns[f, i] - a
            squared[i] += da * da


@kernel(error_model="numpy")
def _count_votes(
    distances: np.ndarray, near: np.ndarray, k: int, slack: float, weighted: bool, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The votes of each point's k nearest rows, by [point, class], and two marks for each point.

    Rows as far as the k-th, to within ``slack``, may fill the last places in any way. The first
    mark says that this could change the votes, and the second that it could change the winner.
    """
    n_points, width = distances.shape
    votes = np.zeros((n_points, n_classes))
    open_votes, open_winner = np.zeros(n_points, np.bool_), np.zeros(n_points, np.bool_)
    for p in range(n_points):
        for rank in range(k):
            if not weighted:
                votes[p, near[p, rank]] += 1
            elif distances[p, 0] == 0:
                votes[p, near[p, rank]] += distances[p, rank] == 0
            else:
                votes[p, near[p, rank]] += 1 / distances[p, rank]
        first, stop = k - 1, k
        while first and distances[p, k - 1] - distances[p, first - 1] <= slack:
            first -= 1
        while stop < width and distances[p, stop] - distances[p, k - 1] <= slack:
            stop += 1
        # A tie that reaches the last row found may go on, through rows of any class.
        unsure = stop == width
        if stop > k:
            unsure |= weighted and distances[p, first] != distances[p, stop - 1]
            for rank in range(first + 1, stop):
                unsure |= near[p, rank] != near[p, first]
        best = second = 0.0
        for code in range(n_classes):
            best, second = max(best, votes[p, code]), max(second, min(best, votes[p, code]))
        open_votes[p] = unsure
        if weighted:  # scikit-learn adds the weights in another order to find the winner
            open_winner[p] = unsure or not best - second > 1e-12 * best
        else:
            open_winner[p] = unsure and best - second <= 2 * (k - first)
    return votes, open_votes, open_winner
