"""Scikit-learn's scorers and users' own metrics, computed from stored predictions."""

import math
import pkgutil
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, make_scorer
from sklearn.utils.metaestimators import available_if

from imbench.methods.metrics import Metric, MetricOfLabels, Need, Predictions
from imbench.results.config import MetricEntry
from imbench.runner.blueprints.blueprint import Blueprint, running
from imbench.runner.blueprints.specs import TARGET

RESPONSES = {
    "labels": "predict",
    "scores": ("decision_function", "predict_proba"),
    "probabilities": "predict_proba",
}
RANKING_SCORERS = ("roc_auc", "average_precision")


class _NoFeatures:
    """Stands in for the test features, so that a scorer which reads them fails loudly."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError("a metric sees labels and predictions, but not the features")


class _Replay(ClassifierMixin, BaseEstimator):
    """Answers a scorer as the fitted classifier did. ``labels`` has the label for each class."""

    def __init__(self, fold: Predictions, labels: np.ndarray) -> None:
        self.fold, self.labels = fold, labels
        self.classes_ = np.sort(labels)

    def predict(self, X: _NoFeatures) -> np.ndarray:
        return self.labels[self.fold.predicted]

    @available_if(lambda self: self.fold.probability is not None)
    def predict_proba(self, X: _NoFeatures) -> np.ndarray:
        given = np.asarray(self.fold.probability)
        columns = np.column_stack([1 - given, given]) if self.fold.is_binary else given
        return columns[:, np.argsort(self.labels)]

    @available_if(lambda self: self.fold.score is not None)
    def decision_function(self, X: _NoFeatures) -> np.ndarray:
        score = np.asarray(self.fold.score)
        if self.fold.is_binary:
            return score if self.labels[0] < self.labels[1] else -score
        return score[:, np.argsort(self.labels)]


@dataclass(frozen=True)
class Scorer:
    """A metric entry as a function of predictions. ``blueprint`` is None for a scorer's name.

    With ``own_labels`` it sees the labels in ``Predictions.classes``, and otherwise their places,
    so that 1 is the positive class.
    """

    entry: MetricEntry
    blueprint: Blueprint | None = None
    own_labels: bool = False

    def __call__(self, fold: Predictions) -> float:
        try:
            return self._score_whole(fold)
        except AttributeError as error:
            if fold.probability is None and any(name in str(error) for name in RESPONSES["scores"]):
                return math.nan  # as the Brier score is, for a classifier without probabilities
            raise

    def _score_whole(self, fold: Predictions) -> float:
        """A scorer that insists on every class, as the log loss does, gets weightless rows."""
        try:
            return self._score(fold)
        except ValueError:
            if not len(absent := np.flatnonzero(fold.counts.actual == 0)):
                raise
        rows = np.append(np.arange(len(fold.y)), np.zeros_like(absent))
        padded = replace(fold.take(rows), y=np.append(fold.y, absent))
        return self._score(padded, sample_weight=1.0 * (np.arange(len(rows)) < len(fold.y)))

    def _score(self, fold: Predictions, **weights: np.ndarray) -> float:
        labels = np.array(fold.classes) if self.own_labels else np.arange(len(fold.classes))
        with running(self.blueprint):
            return float(
                self._scorer(_Replay(fold, labels), _NoFeatures(), labels[fold.y], **weights)
            )

    def __getstate__(self) -> dict[str, Any]:
        return {"entry": self.entry, "blueprint": self.blueprint, "own_labels": self.own_labels}

    @cached_property
    def _scorer(self) -> Callable[..., float]:
        if self.blueprint is None:
            return get_scorer(self.entry.scorer)
        if self.entry.function is None:
            return self.blueprint.build(seed=0)
        arguments = dict(self.entry.function)
        with self.blueprint.running():
            function = pkgutil.resolve_name(arguments.pop(TARGET))
        keywords = self.blueprint.make(arguments, seed=0)
        return make_scorer(function, response_method=RESPONSES[self.entry.needs], **keywords)

    def as_metric(self, classes: tuple[Any, ...]) -> Metric:
        """Tries the scorer on made-up folds, which raises if it cannot work with such classes.

        A scorer given as an object sees the user's own labels, as in cross_validate, unless it
        fails on them or cannot tell right from wrong: then it was written for 0 and 1.
        """
        folds, scorer = _made_up_folds(classes), replace(self, own_labels=True)
        with warnings.catch_warnings(action="ignore"):
            if not (isinstance(self.entry.scorer, dict) and scorer._tells_apart(folds)):
                scorer = self
            scorer(folds[0])
            needs_scores = math.isnan(scorer(replace(folds[0], score=None, probability=None)))
        need = Need.ORDER if self.entry.scorer in RANKING_SCORERS else Need.EVERYTHING
        return Metric(
            self.entry.label,
            of_predictions=scorer,
            need=need if needs_scores else Need.LABELS,
            bounds=(-math.inf, math.inf),
            higher_is_better=self.entry.higher_is_better,
            aim="gmean" if needs_scores else None,
        )

    def _tells_apart(self, folds: list[Predictions]) -> bool:
        try:
            return len({repr(self(fold)) for fold in folds}) > 1
        except Exception:
            return False


def function_for_cuts(metric: Metric, classes: tuple[Any, ...]) -> MetricOfLabels:
    """What a cut maximises for a metric that is not built in, and so has no name to go by."""
    return MetricOfLabels(metric.aim or metric, classes)


def _made_up_folds(classes: tuple[Any, ...]) -> list[Predictions]:
    """One nearly right, one all wrong, and one that always names the first class."""
    y = np.arange(4 * len(classes)) % len(classes)
    folds = []
    for predicted in (np.append(y[:-1], 0), np.roll(y, 1), 0 * y):
        shares = (np.eye(len(classes))[predicted] + 1) / (len(classes) + 1)
        shares = shares[:, 1] if len(classes) == 2 else shares
        folds.append(Predictions(y, predicted, shares, shares, classes))
    return folds
