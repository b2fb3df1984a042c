"""Find the shortcut for each model. One is imported only when a grid needs it."""

import contextlib
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from imbench.methods.metrics import Need
from imbench.runner.evaluation.shortcuts import ensembles
from imbench.runner.evaluation.shortcuts.problem import (
    Answers,
    Problem,
    Shortcut,
    by_group,
    kind_of,
)

SAMPLERS = (
    "imblearn.SMOTE",
    "imblearn.BorderlineSMOTE",
    "imblearn.ADASYN",
    "imbench.CappedSMOTE",
    "imbench.CappedBorderlineSMOTE",
)


class Templates:
    """Unfitted estimators for shortcuts to read. Building one costs as much as a small shortcut."""

    def __init__(self) -> None:
        self._built: dict[Hashable, Any] = {}

    def get(self, key: Hashable, build: Callable[[], Any]) -> Any:
        """What ``build`` returns, or None if it raises or no shortcut knows its class."""
        if key not in self._built:
            self._built[key] = None
            with contextlib.suppress(Exception):  # the plain search meets it again, and reports it
                if kind_of(estimator := build()) in SAMPLERS or has_shortcut(estimator):
                    self._built[key] = estimator
        return self._built[key]


def answer_together(models: Sequence[Any], problem: Problem, need: Need) -> Answers:
    """What each unfitted model would say about the held-out rows, with work shared between them.

    The models are not changed. The answer is None for a class, subclass or parameter that no
    shortcut knows, and where a fit would raise.
    """

    def answer(alike: list[Any]) -> Answers:
        shortcut = _shortcut_for(kind_of(alike[0]))
        if shortcut is None or len(problem.classes) < 2 or not problem.X_test.size:
            return [None] * len(alike)
        try:
            return shortcut(alike, problem, need)
        except Exception:
            # Some fit failed. Only plain fits can tell which of the models that is true of.
            return [None] * len(alike)

    return by_group(models, type, answer)


def has_shortcut(model: Any) -> bool:
    """Whether some shortcut knows the model's class."""
    return _shortcut_for(kind_of(model)) is not None


def resample_quickly(sampler: Any, problem: Problem) -> tuple[np.ndarray, np.ndarray] | None:
    """What the sampler's ``fit_resample`` would return, or None if no shortcut knows that."""
    if kind_of(sampler) not in SAMPLERS:
        return None
    from imbench.runner.evaluation.shortcuts import smote

    return smote.resample(sampler, problem)


def _shortcut_for(kind: str) -> Shortcut | None:
    # Import statements, since the cache key covers only the modules that those reach.
    match kind:
        case "imbench.C45Classifier":
            from imbench.runner.evaluation.shortcuts import c45

            return c45.answer
        case "sklearn.KNeighborsClassifier":
            from imbench.runner.evaluation.shortcuts import knn

            return knn.answer
        case "sklearn.SVC":
            from imbench.runner.evaluation.shortcuts import svm

            return svm.answer
        case "sklearn.Pipeline" | "imblearn.Pipeline":
            from imbench.runner.evaluation.shortcuts import pipelines

            return pipelines.answer
        case "imbench.ClassWeighted":
            from imbench.runner.evaluation.shortcuts import wrappers

            return wrappers.answer_weighted
        case "imbench.TunedThreshold":
            from imbench.runner.evaluation.shortcuts import wrappers

            return wrappers.answer_thresholded
    return ensembles.answer if kind in ensembles.FAMILIES else None
