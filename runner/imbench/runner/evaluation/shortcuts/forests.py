"""Grow a forest's trees one by one, without the copying that is half of a small forest's time."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from sklearn import clone, config_context

from imbench.runner.evaluation.shortcuts.problem import Problem, kind_of, seeded

LARGEST_SEED = np.iinfo(np.int32).max


def votes_of_trees(forest: Any, problem: Problem) -> Iterator[np.ndarray]:
    """Each tree's probabilities for the held-out rows, in the forest's order. It may be fitted."""
    is_simple = (
        kind_of(forest).startswith("sklearn.")
        and problem.sample_weight is None
        and all(value is None for value in (forest.class_weight, forest.max_samples))
        and forest.n_jobs in (None, 1)
        and isinstance(forest.bootstrap, bool)
    )
    kind: type = type(forest)
    if is_simple and matches_library(kind):
        return _grown_one_by_one(forest, problem)
    return _from_the_fitted_forest(forest, problem)


@cache
def matches_library(kind: type) -> bool:
    """Whether the installed scikit-learn still seeds and samples its trees as this module does."""
    X = np.random.default_rng(0).random((80, 5))
    problem, forest = (
        Problem(X[:60], np.arange(60) % 2, X[60:]),
        kind(3, bootstrap=True, random_state=1),
    )
    ours = list(_grown_one_by_one(forest, problem))
    return np.array_equal(ours, list(_from_the_fitted_forest(forest, problem)))


def _from_the_fitted_forest(forest: Any, problem: Problem) -> Iterator[np.ndarray]:
    forest.fit(problem.X.copy(), problem.y.copy(), sample_weight=problem.sample_weight)
    X_test = _single_precision(problem.X_test)
    return (tree.predict_proba(X_test, check_input=False) for tree in forest.estimators_)


def _grown_one_by_one(forest: Any, problem: Problem) -> Iterator[np.ndarray]:
    X, X_test, size = (
        _single_precision(problem.X),
        _single_precision(problem.X_test),
        len(problem.y),
    )
    tree = clone(forest.estimator)
    tree.set_params(**{name: getattr(forest, name) for name in forest.estimator_params})
    seeds = seeded(forest.random_state).randint(LARGEST_SEED, size=forest.n_estimators)
    for number, seed in enumerate(seeds):
        counts = None
        if forest.bootstrap:
            counts = np.bincount(seeded(seed).randint(0, size, size), minlength=size)
        tree.random_state = seeded(seed)
        with config_context(skip_parameter_validation=number > 0, assume_finite=True):
            tree.fit(X, problem.y, sample_weight=counts, check_input=False)
        yield tree.predict_proba(X_test, check_input=False)


def _single_precision(X: np.ndarray) -> np.ndarray:
    if np.abs(X).max() > np.finfo(np.float32).max:
        raise ValueError("A value is too large for single precision.")
    return X.astype(np.float32)
