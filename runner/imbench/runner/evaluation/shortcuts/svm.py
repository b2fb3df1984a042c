"""RBF SVC: one kernel serves every C and, on wide data, one matrix of products every gamma."""

import itertools
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from sklearn.svm import SVC

from imbench.runner.evaluation.answers import Answer, Need
from imbench.runner.evaluation.shortcuts.class_pair import ClassPair, Costs, kernel_error
from imbench.runner.evaluation.shortcuts.problem import (
    Answers,
    Problem,
    by_group,
    is_whole,
    is_within,
)

# The parameters that may differ from their defaults. An RBF kernel ignores the last two.
KNOWN = {"C", "gamma", "class_weight", "tol", "cache_size", "random_state", "degree", "coef0"}
FIXED = {name: value for name, value in SVC().get_params().items() if name not in KNOWN}
LARGEST_ERROR = 1e-3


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
    with np.errstate(over="ignore"):
        largest = max(np.einsum("ij,ij->i", X, X).max() for X in (problem.X, problem.X_test))

    def is_known(model: SVC) -> bool | None:
        if not np.isfinite(largest) or not _is_valid(model, problem):
            return None
        error = kernel_error(_gamma(model, problem), largest, problem.X.shape[1])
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
