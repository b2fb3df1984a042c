"""Boosting, forests and bagging: with one seed, a larger ensemble starts with the smaller ones."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn import clone, config_context
from sklearn.utils.extmath import softmax

from imbench.methods.metrics import Need
from imbench.runner.evaluation.pipeline import Answer, ask
from imbench.runner.evaluation.shortcuts.problem import (
    Answers,
    Problem,
    by_group,
    global_random_state,
    identity,
    is_whole,
    kind_of,
    seeded,
)

# From the largest ensemble, unfitted, and rising sizes: the answer of the ensemble of each size.
Stages = Callable[[Any, list[int], Problem, Need], Iterator[Answer | None]]

LARGEST_SEED = np.iinfo(np.int32).max


class Family(NamedTuple):
    """``size`` names the parameter. ``is_nested`` says whether these settings keep the rule."""

    size: str
    stages: Stages
    is_nested: Callable[[Any], bool] = lambda model: True


def answer(models: Sequence[Any], problem: Problem, need: Need) -> Answers:
    """The shortcut for the classes in ``FAMILIES``. See ``lookup.answer_together``."""
    family = FAMILIES[kind_of(models[0])]

    def all_but_size(model: Any) -> bytes | None:
        if is_whole(model.random_state, 0) and is_whole(getattr(model, family.size), 1):
            return identity(model, [family.size]) if family.is_nested(model) else None
        return None

    def from_the_largest(alike: list[Any]) -> Answers:
        sizes = [int(getattr(model, family.size)) for model in alike]
        largest, before = deepcopy(alike[int(np.argmax(sizes))]), global_random_state()
        rising = sorted(set(sizes))
        found = dict(zip(rising, family.stages(largest, rising, problem, need), strict=True))
        is_repeatable = global_random_state() == before
        return [found[size] if is_repeatable else None for size in sizes]

    return by_group(models, all_but_size, from_the_largest)


def _fit(model: Any, problem: Problem) -> None:
    weights = {} if problem.sample_weight is None else {"sample_weight": problem.sample_weight}
    model.fit(problem.X.copy(), problem.y.copy(), **deepcopy(weights))


def _running_mean(forest: Any, sizes: list[int], problem: Problem, need: Need) -> Iterator[Answer]:
    total = np.zeros((len(problem.X_test), len(problem.classes)))
    for size, votes in enumerate(_votes_of_trees(forest, problem), start=1):
        total += votes
        if size in sizes:
            yield _from_probabilities(problem.classes, total / size)


def _staged(model: Any, sizes: list[int], problem: Problem, need: Need) -> Iterator[Answer]:
    _fit(model, problem)
    waiting = list(sizes)
    for size, decisions in enumerate(model.staged_decision_function(problem.X_test), start=1):
        if size == waiting[0]:
            yield _from_decisions(model, decisions.copy())
            waiting.pop(0)
    # Early stopping ends all the larger ensembles at one place.
    yield from (_from_decisions(model, decisions.copy()) for _ in waiting)


def _truncated(
    model: Any, sizes: list[int], problem: Problem, need: Need
) -> Iterator[Answer | None]:
    _fit(model, problem)
    # Our RUSBoost leaves out bad members, and does not record in which rounds.
    has_gaps = kind_of(model) == "imbench.RUSBoost" and len(model.estimators_) < sizes[-1]
    for size in sizes:
        smaller = copy(model)
        smaller.n_estimators = size
        for name in ("estimators_", "estimator_weights_", "estimators_features_"):
            if hasattr(model, name):
                setattr(smaller, name, getattr(model, name)[:size])
        yield None if has_gaps and size < sizes[-1] else ask(smaller, problem.X_test, need)


def _xgboost(model: Any, sizes: list[int], problem: Problem, need: Need) -> Iterator[Answer]:
    _fit(model, problem)
    for size in sizes:
        shares = model.predict_proba(problem.X_test, iteration_range=(0, size))
        yield _from_probabilities(problem.classes, shares)


def _lightgbm(model: Any, sizes: list[int], problem: Problem, need: Need) -> Iterator[Answer]:
    _fit(model, problem)
    for size in sizes:
        shares = model.predict_proba(problem.X_test, num_iteration=size)
        found = _from_probabilities(problem.classes, shares)
        if need is not Need.LABELS and hasattr(model, "decision_function"):
            decisions = model.decision_function(problem.X_test, num_iteration=size)
            found = replace(found, decisions=decisions)
        yield found


def _from_probabilities(classes: np.ndarray, probabilities: np.ndarray) -> Answer:
    return Answer(classes[probabilities.argmax(axis=1)], probabilities.astype(np.float64))


def _from_decisions(model: Any, decisions: np.ndarray) -> Answer:
    """What scikit-learn's gradient boosting makes of its decision function."""
    if len(model.classes_) > 2:
        return Answer(model.classes_[decisions.argmax(axis=1)], softmax(decisions), decisions)
    decisions = decisions.ravel()
    is_second = decisions > 0 if "Hist" in kind_of(model) else decisions >= 0
    second = expit(2 * decisions if model.loss == "exponential" else decisions)
    probabilities = np.column_stack([1 - second, second])
    return Answer(model.classes_[is_second.astype(np.intp)], probabilities, decisions)


def _has_no_out_of_bag_score(model: Any) -> bool:
    return not model.oob_score  # it warns, or fails, by the number of members


def _is_plain_xgboost(model: Any) -> bool:
    # Dropout rescales earlier trees, and a callback may look at the number of rounds.
    return (
        model.booster in (None, "gbtree")
        and model.objective in ("binary:logistic", "multi:softprob")
        and not (model.callbacks or model.early_stopping_rounds)
        and not any("drop" in name for name in getattr(model, "kwargs", None) or ())
    )


def _is_plain_lightgbm(model: Any) -> bool:
    # Most parameters have aliases, so only these further keywords are known to be harmless.
    harmless = {"verbose", "verbosity", "deterministic", "force_row_wise", "force_col_wise"}
    harmless |= {"is_unbalance", "scale_pos_weight", "max_bin", "num_threads", "min_data_in_leaf"}
    further = model.get_params().keys() - type(model)().get_params().keys()
    return model.boosting_type == "gbdt" and not callable(model.objective) and further <= harmless


def _votes_of_trees(forest: Any, problem: Problem) -> Iterator[np.ndarray]:
    """Each tree's probabilities for the held-out rows, in the forest's order. It may be fitted."""
    is_simple = (
        kind_of(forest).startswith("sklearn.")
        and problem.sample_weight is None
        and all(value is None for value in (forest.class_weight, forest.max_samples))
        and forest.n_jobs in (None, 1)
        and isinstance(forest.bootstrap, bool)
    )
    kind: type = type(forest)
    if is_simple and forest_matches_library(kind):
        return _grown_one_by_one(forest, problem)
    return _from_the_fitted_forest(forest, problem)


@cache
def forest_matches_library(kind: type) -> bool:
    """Whether the installed scikit-learn still seeds and samples its trees as this module does."""
    X = np.random.default_rng(0).random((80, 5))
    problem = Problem(X[:60], np.arange(60) % 2, X[60:])
    forest = kind(3, bootstrap=True, random_state=1)
    ours = list(_grown_one_by_one(forest, problem))
    return np.array_equal(ours, list(_from_the_fitted_forest(forest, problem)))


def _from_the_fitted_forest(forest: Any, problem: Problem) -> Iterator[np.ndarray]:
    _fit(forest, problem)
    X_test = _single_precision(problem.X_test)
    return (tree.predict_proba(X_test, check_input=False) for tree in forest.estimators_)


def _grown_one_by_one(forest: Any, problem: Problem) -> Iterator[np.ndarray]:
    """Without the forest's copying, which is half of a small forest's time."""
    X, X_test = _single_precision(problem.X), _single_precision(problem.X_test)
    size = len(problem.y)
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


_FOREST = Family("n_estimators", _running_mean, _has_no_out_of_bag_score)
_BAGGING = Family("n_estimators", _truncated, _has_no_out_of_bag_score)
_ADAPTIVE = Family("n_estimators", _truncated)
_HISTOGRAMS = Family("max_iter", _staged, lambda model: model.loss == "log_loss")
FAMILIES = {
    "sklearn.RandomForestClassifier": _FOREST,
    "sklearn.ExtraTreesClassifier": _FOREST,
    "imblearn.BalancedRandomForestClassifier": _FOREST,
    "sklearn.BaggingClassifier": _BAGGING,
    "imblearn.BalancedBaggingClassifier": _BAGGING,
    "imblearn.EasyEnsembleClassifier": _BAGGING,
    "sklearn.AdaBoostClassifier": _ADAPTIVE,
    "imblearn.RUSBoostClassifier": _ADAPTIVE,
    "imbench.RUSBoost": _ADAPTIVE,
    "sklearn.GradientBoostingClassifier": Family("n_estimators", _staged),
    "sklearn.HistGradientBoostingClassifier": _HISTOGRAMS,
    "xgboost.XGBClassifier": Family("n_estimators", _xgboost, _is_plain_xgboost),
    "lightgbm.LGBMClassifier": Family("n_estimators", _lightgbm, _is_plain_lightgbm),
}
