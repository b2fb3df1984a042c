"""RBF SVC: one kernel serves every C and, on wide data, one matrix of products every gamma."""

import itertools
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import SVC

from imbench.methods.metrics import Need
from imbench.runner.evaluation.pipeline import Answer
from imbench.runner.evaluation.shortcuts import smo
from imbench.runner.evaluation.shortcuts.problem import (
    Answers,
    Problem,
    by_group,
    is_whole,
    is_within,
    overlapping,
)

# The parameters that may differ from their defaults. An RBF kernel ignores the last two.
KNOWN = {"C", "gamma", "class_weight", "tol", "cache_size", "random_state", "degree", "coef0"}
FIXED = {name: value for name, value in SVC().get_params().items() if name not in KNOWN}
LARGEST_ERROR = 1e-3

MEMORY_BUDGET = 256 * 2**20  # bytes for the products, and again for the kernel rows
WIDE = 24  # with fewer features, a product is quicker to redo than to fetch from memory
BLOCK_ENTRIES = 2**16
# Below this exponent the kernel counts as its bound, since smaller numbers are slow to compute.
LEAST_EXPONENT = -200.0


class Costs(NamedTuple):
    """The cost of a margin violation in each of the two classes, and the solver's tolerance."""

    first: float
    second: float
    tol: float


def answer(models: Sequence[SVC], problem: Problem, need: Need) -> Answers:
    """The shortcut for ``SVC``. See ``lookup.answer_together``."""
    if problem.sample_weight is not None or not solver_matches_svc():
        return [None] * len(models)
    return _answer(models, problem, need)


@cache
def solver_matches_svc() -> bool:
    """Whether the solver gives SVC's very numbers here, which depends on how SVC was compiled."""
    X = np.random.default_rng(0).random((120, 5))
    problem = Problem(X[:100], (X[:100, 0] > 0.6) ^ (np.arange(100) % 7 == 0) * 1, X[100:])
    model = SVC(C=300, gamma=0.7)
    (found,) = _answer([model], problem, Need.EVERYTHING)
    expected = model.fit(problem.X, problem.y).decision_function(problem.X_test)
    return found is not None and np.array_equal(np.asarray(found.decisions), expected)


def _answer(models: Sequence[SVC], problem: Problem, need: Need) -> Answers:
    def is_known(model: SVC) -> bool | None:
        if not np.isfinite(problem.largest_norm) or not _is_valid(model, problem):
            return None
        error = _kernel_error(_gamma(model, problem), problem.largest_norm, problem.X.shape[1])
        return True if error < LARGEST_ERROR else None

    return by_group(models, is_known, lambda known: _one_against_one(known, problem, need))


def _is_valid(model: Any, problem: Problem) -> bool:
    """Whether a fit would succeed, with parameters in the range where our error bounds hold."""
    gamma, weights, seed = model.gamma, model.class_weight, model.random_state
    if weights is None or (isinstance(weights, str) and weights == "balanced"):
        weights = {}
    return (
        all(_is_same(getattr(model, name), value) for name, value in FIXED.items())
        and is_within(model.C, 1e-8, 1e8)
        and is_within(model.tol, 1e-8, 1)
        and is_within(model.cache_size, 1, 1e9)
        and is_whole(model.degree, 0, 1000)
        and is_within(model.coef0, -1e300, 1e300)
        and (seed is None or is_whole(seed, 0))
        and (gamma in ("scale", "auto") if isinstance(gamma, str) else is_within(gamma, 0, 1e300))
        and isinstance(weights, dict)
        and weights.keys() <= set(problem.classes.tolist())
        and all(is_within(weight, 1e-6, 1e6) for weight in weights.values())
    )


def _is_same(value: object, default: object) -> bool:
    return type(value) is type(default) and value == default


def _gamma(model: SVC, problem: Problem) -> float:
    n_features = problem.X.shape[1]
    if model.gamma == "auto":
        return 1 / n_features
    if model.gamma == "scale":
        variance = float(problem.remembered("variance", problem.X.var))
        return 1 / (n_features * variance) if variance else 1.0
    return float(model.gamma)


def _class_costs(model: SVC, problem: Problem) -> np.ndarray:
    if model.class_weight == "balanced":
        return model.C * (len(problem.y) / (len(problem.classes) * np.bincount(problem.codes)))
    weights = model.class_weight or {}
    return model.C * np.array([weights.get(label, 1) for label in problem.classes], dtype=float)


def _one_against_one(models: list[SVC], problem: Problem, need: Need) -> Answers:
    n_classes = len(problem.classes)
    gammas = np.array([_gamma(model, problem) for model in models])
    costs = [_class_costs(model, problem) for model in models]
    members = [problem.X[problem.codes == code] for code in range(n_classes)]
    # Copies of a row would tie, and every tie would have to be settled by exact arithmetic.
    tests, copy_of = (
        _distinct(problem.X_test) if need is Need.ORDER else (problem.X_test, slice(None))
    )
    votes, margins = np.zeros((2, n_classes, len(models), len(tests)))
    errors = np.zeros((len(models), len(tests)))
    for first, second in itertools.combinations(range(n_classes), 2):
        pair = ClassPair(members[first], members[second], tests)
        for gamma in set(gammas):
            alike = np.flatnonzero(gammas == gamma)
            settings = [Costs(costs[m][first], costs[m][second], models[m].tol) for m in alike]
            values, errors[alike] = pair.decide(gamma, settings, need)
            votes[first, alike] += values > 0
            votes[second, alike] += values <= 0
            margins[first, alike] += values
            margins[second, alike] -= values
            if n_classes > 2 and need is not Need.LABELS and not values.all():
                return [None] * len(models)  # SVC's scores count this vote unlike its labels
    predicted = problem.classes[votes.argmax(axis=0)][:, copy_of]
    if need is Need.LABELS:
        return [Answer(labels) for labels in predicted]
    if n_classes == 2:
        parts = zip(predicted, margins[1][:, copy_of], errors[:, copy_of], strict=True)
        return [Answer(labels, None, scores, error) for labels, scores, error in parts]
    scores = votes + margins / (3 * (np.abs(margins) + 1))
    return [Answer(labels, None, scores[:, m].T) for m, labels in enumerate(predicted)]


def _distinct(X: np.ndarray) -> tuple[np.ndarray, Any]:
    whole_rows = X.view(np.dtype((np.void, X.itemsize * X.shape[1]))).ravel()
    _, first, copy_of = np.unique(whole_rows, return_index=True, return_inverse=True)
    return X[first], copy_of


def _kernel_error(gamma: float, largest_norm: float, n_features: int) -> float:
    """A bound on the relative error of a kernel entry that is computed from matrix products."""
    return smo.EXP_ERROR + smo.ROUNDING * 2 * gamma * largest_norm * (n_features + 6)


class ClassPair:
    """What all fits on the rows of two classes share. As inside SVC, the first is positive."""

    def __init__(self, first: np.ndarray, second: np.ndarray, X_test: np.ndarray) -> None:
        self.X, self.X_test = np.vstack([first, second]), np.array(X_test, order="C")
        self.signs = np.repeat([1.0, -1.0], [len(first), len(second)])
        n_rows, n_features = self.X.shape
        self.norms, self.test_norms = np.empty(n_rows), np.empty(len(X_test))
        smo.squared_norms(self.X, self.norms)
        smo.squared_norms(self.X_test, self.test_norms)
        self.largest_norm = float(max(self.norms.max(), self.test_norms.max()))
        self.columns = smo.aligned(n_features, n_rows)
        self.columns[:, :n_rows], self.columns[:, n_rows:] = self.X.T, 0
        keep_products = n_features >= WIDE and 8 * n_rows**2 <= MEMORY_BUDGET
        self.products = self.X[: n_rows if keep_products else 0] @ self.columns
        self.entries, self.stride, self.slots = smo.room_for_rows(n_rows, MEMORY_BUDGET)

    def decide(
        self, gamma: float, settings: list[Costs], need: Need
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each setting's decisions, and how far they can be from SVC's, by [setting, test row].

        A row whose sign or, if that is needed, whose rank is in doubt gets SVC's own arithmetic.
        """
        coefficients, offsets = self.fit(gamma, settings)
        values, errors = np.zeros((2, len(settings), len(self.X_test)))
        unsure = np.ones(len(self.X_test), dtype=bool)
        if need is not Need.EVERYTHING:
            sums, doubts = self._expand_quickly(gamma, coefficients)
            values = sums + offsets
            errors = (sums + doubts + offsets) - (sums - doubts + offsets)
            unsure = (np.abs(values) <= errors).any(axis=0)
        if need is Need.ORDER:
            unsure |= overlapping(values, errors).any(axis=0)
        if unsure.any():
            values[:, unsure] = self._expand(gamma, coefficients, self.X_test[unsure]) + offsets
            errors[:, unsure] = 0
        return values, errors

    def fit(self, gamma: float, settings: list[Costs]) -> tuple[np.ndarray, np.ndarray]:
        """A row of coefficients and a row with the offset for each setting."""
        gram = smo.Gram(
            self.X,
            self.columns,
            self.norms,
            self.products,
            float(gamma),
            float(_kernel_error(gamma, self.largest_norm, self.X.shape[1])),
            self.entries,
            self.stride,
            np.full(len(self.X), smo.NO_ROW),
            np.full(self.slots + 1, smo.NO_ROW),
        )
        fits = []
        unbounded: dict[float, smo.Solution] = {}  # by tolerance: fits that no cost held back
        for first, second, tol in settings:
            # Unequal costs take other branches, which may round differently.
            cost = first if first == second else 0.0
            fit = unbounded.get(tol)
            if fit is None or fit.reach >= cost:
                fit = smo.solve(gram, self.signs, np.where(self.signs > 0, first, second), tol)
                if fit.reach < cost:
                    unbounded[tol] = fit
            fits.append(fit)
        return np.array([f.coefficients for f in fits]), np.array([[f.offset] for f in fits])

    def _expand_quickly(
        self, gamma: float, coefficients: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The kernel expansions of several fits at the test rows, and bounds on their errors."""
        used = coefficients.any(axis=0)
        # With these extra columns, one product gives -gamma times the squared distances.
        vectors = np.column_stack([2 * self.X[used], -self.norms[used], -np.ones(used.sum())])
        tests = np.column_stack([self.X_test, np.ones(len(self.X_test)), self.test_norms])
        vectors, weights = (gamma * vectors).T.copy(), coefficients[:, used].T
        weights = np.hstack([weights, np.abs(weights)])
        sums = np.empty((len(tests), weights.shape[1]))
        size = max(16, BLOCK_ENTRIES // max(len(weights), 1))
        for start in range(0, len(tests), size):
            block = tests[start : start + size] @ vectors
            if 4 * gamma * self.largest_norm > -LEAST_EXPONENT:
                np.maximum(block, LEAST_EXPONENT, out=block)
            sums[start : start + size] = np.exp(block, out=block) @ weights
        signed, absolute = sums.T[: len(coefficients)], sums.T[len(coefficients) :]
        error = _kernel_error(gamma, self.largest_norm, self.X.shape[1])
        clipped = np.exp(LEAST_EXPONENT) * np.abs(coefficients).sum(axis=1, keepdims=True)
        return signed, 2 * (error + len(weights) * smo.ROUNDING) * absolute + 2 * clipped

    def _expand(self, gamma: float, coefficients: np.ndarray, tests: np.ndarray) -> np.ndarray:
        """The same at some test rows, to the last bit."""
        used = coefficients.any(axis=0)
        weights, sums = coefficients[:, used].T.copy(), np.zeros((len(tests), len(coefficients)))
        smo.expand(self.X[used], weights, float(gamma), tests, np.empty(tests.shape[1]), sums)
        return sums.T
