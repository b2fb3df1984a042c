"""A pipeline's first steps are fitted once for all the settings of its last step."""

import pickle
from collections.abc import Sequence
from copy import copy, deepcopy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from imbench.methods.metrics import Need
from imbench.runner.evaluation.pipeline import Answer, ask
from imbench.runner.evaluation.shortcuts.lookup import answer_together
from imbench.runner.evaluation.shortcuts.problem import (
    Answers,
    Problem,
    by_group,
    global_random_state,
    identity,
)


class _Recorder(ClassifierMixin, BaseEstimator):
    """Stands in for the last step, to see the rows that reach it."""

    def fit(self, X: Any, y: Any) -> Self:
        self.X_, self.y_ = X, y
        return self

    def predict(self, X: Any) -> Any:
        return X


def answer(models: Sequence[Any], problem: Problem, need: Need) -> Answers:
    """The shortcut for pipelines. See ``lookup.answer_together``."""

    def first_steps(model: Any) -> object:
        return identity(model, ["steps"]), pickle.dumps(model.steps[:-1])

    return by_group(models, first_steps, lambda alike: _answer(alike, problem, need))


def _answer(models: list[Any], problem: Problem, need: Need) -> Answers:
    recorder, pipeline, before = _Recorder(), copy(models[0]), global_random_state()
    pipeline.steps = [*deepcopy(pipeline.steps[:-1]), (pipeline.steps[-1][0], recorder)]
    X_test = pipeline.fit(problem.X.copy(), problem.y.copy()).predict(problem.X_test.copy())
    X, y = recorder.X_, recorder.y_
    is_ordinary = all(map(_is_ordinary, (X, X_test))) and getattr(y, "dtype", None) == np.int64
    # Steps that draw from a global generator leave it changed for the last step.
    if not is_ordinary or global_random_state() != before:
        return [None] * len(models)
    last_steps = [model.steps[-1][1] for model in models]
    answers: Answers = [None] * len(models)
    # Sums over rows that are stored by column round differently.
    if X.flags.c_contiguous and X_test.flags.c_contiguous:
        answers = answer_together(last_steps, Problem(X, y, X_test), need)

    def plainly(last_step: Any) -> Answer | None:
        model = deepcopy(last_step)
        try:
            model.fit(X.copy(order="K"), y.copy())
            return ask(model, X_test, need)
        except Exception:
            return None  # the plain search meets the same error, and reports it

    answers = [found or plainly(step) for found, step in zip(answers, last_steps, strict=True)]
    return answers if global_random_state() == before else [None] * len(models)


def _is_ordinary(X: Any) -> bool:
    is_array = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2
    return is_array and bool(np.isfinite(X).all())
