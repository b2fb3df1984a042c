"""The choice that GridSearchCV would make over the whole pipeline, with no work repeated."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from imbench.methods.metrics import Need, Predictions
from imbench.methods.notices import NotApplicableError
from imbench.runner.blueprints.specs import Spec
from imbench.runner.errors import describe
from imbench.runner.evaluation import pipeline
from imbench.runner.evaluation.fold import Fold, FoldRows, Resampler, observed
from imbench.runner.evaluation.pipeline import Answer
from imbench.runner.evaluation.shortcuts.lookup import answer_together
from imbench.runner.planning.cells import Classifier, Method

# Scoring the leader apart loses shared work, which pays only if this share is likely to drop out.
WORTH_RACING = 0.3


@dataclass(frozen=True)
class Choice:
    """A method and a classifier, each at one point of its grid."""

    method: Method
    classifier: Classifier
    method_params: dict[str, Any]
    classifier_params: dict[str, Any]

    @classmethod
    def all(cls, method: Method, classifier: Classifier) -> list[Self]:
        """In GridSearchCV's order: the method's parameters change fastest."""
        return [
            cls(method, classifier, method_params, classifier_params)
            for classifier_params in classifier.blueprint.candidates
            for method_params in method.candidates
        ]

    @property
    def params(self) -> dict[str, Any]:
        """Named as in a Pipeline with the steps ``sampler`` and ``classifier``."""
        step = "sampler" if self.method.sampler else "wrapper"
        return {f"classifier__{key}": value for key, value in self.classifier_params.items()} | {
            f"{step}__{key}": value for key, value in self.method_params.items()
        }

    def model(self, aim: Spec, seed: int) -> Any:
        """A new classifier, inside the method if that wraps it."""
        classifier = self.classifier.blueprint.build(seed, self.classifier_params, aim)
        if (wrapper := self.method.wrapper) is None:
            return classifier
        return wrapper.build(seed, self.method_params | {"estimator": classifier}, aim)


class Search:
    """Tunes a method and a classifier together, on the training rows of one fold.

    With ``Procedure.shortcuts`` off, the named classes fit every setting on every inner fold.
    ``messages`` collects the warnings.
    """

    def __init__(
        self, fold: Fold, method: Method, classifier: Classifier, resampler: Resampler
    ) -> None:
        self.fold, self.procedure, self.resampler = fold, fold.procedure, resampler
        self.choices = Choice.all(method, classifier)
        self.messages: list[str] = []
        self._need, is_binary = self.procedure.metric.need, len(self.procedure.classes) == 2
        if self._need is Need.ORDER and not (is_binary and self.procedure.shortcuts):
            self._need = Need.EVERYTHING
        # Choices whose places are equal modulo this number train on the same rows.
        self._n_training_sets = len(method.candidates) if method.sampler else 1
        self._errors: list[Exception] = []
        wrapping = method.wrapper and method.wrapper.digest
        self._models_key = classifier.blueprint.digest, wrapping, self.procedure.digest, fold.seed
        self._known_scores: dict[tuple[Fold, bytes], float] = {}

    def best(self) -> Choice:
        """The first choice with the best mean over the inner folds. One that fails ranks last."""
        if len(self.choices) == 1:
            return self.choices[0]
        means = self._means()
        if failed := np.isnan(means).sum():
            reason = self._errors[0] if self._errors else ValueError("The metric has no value.")
            if failed == len(means):
                raise reason
            self.messages.append(f"{failed} of {len(means)} settings failed: {describe(reason)}")
        return self.choices[int(np.flatnonzero(means == np.nanmax(means))[0])]

    def _means(self) -> np.ndarray:
        metric, folds = self.procedure.metric, self.fold.inner_folds

        def score(places: np.ndarray, column: int) -> np.ndarray:
            return metric.sign * self._scores(folds[column], places.tolist())

        if np.isfinite(metric.perfect) and self.procedure.shortcuts:
            return race(score, len(self.choices), len(folds), metric.sign * metric.perfect)
        everyone = np.arange(len(self.choices))
        return np.column_stack([score(everyone, c) for c in range(len(folds))]).mean(axis=1)

    def _scores(self, fold: Fold, places: list[int]) -> np.ndarray:
        by_training_set = defaultdict(list)
        for place in places:
            by_training_set[place % self._n_training_sets].append(place)
        scores = np.full(len(self.choices), np.nan)
        for alike in by_training_set.values():
            params = self.choices[alike[0]].method_params
            try:
                rows = self.resampler.rows(fold, params, for_tuning=True)
            except Exception as error:
                self._errors.append(error)
            else:
                scores[alike] = self._scores_on(fold, rows, alike)
        return scores[places]

    def _scores_on(self, fold: Fold, rows: FoldRows, places: list[int]) -> list[float]:
        with observed() as seen:
            answers = self._by_shortcut(rows, places)
            scores = [
                self._score(fold, self._predictions(fold, rows, place, answer))
                for place, answer in zip(places, answers, strict=True)
            ]
        self.messages += rows.resampling.messages + seen.messages
        return scores

    def _by_shortcut(self, rows: FoldRows, places: list[int]) -> list[Answer | None]:
        if not self.procedure.shortcuts or not rows.is_finite:
            return [None] * len(places)
        pipeline.seed_globally(self.fold.seed)
        return answer_together(list(map(self._template, places)), rows.problem, self._need)

    def _template(self, place: int) -> Any:
        key = self._models_key, place // self._n_training_sets
        return self.resampler.templates.get(key, self._maker(place))

    def _maker(self, place: int) -> pipeline.Maker:
        return partial(self.choices[place].model, self.procedure.aim, self.fold.seed)

    def _predictions(
        self, fold: Fold, rows: FoldRows, place: int, answer: Answer | None
    ) -> Predictions | None:
        try:
            if answer is not None:
                return fold.checked(answer, rows)
            model = pipeline.fit(rows.train, self._maker(place), fold.seed)
            return fold.predict(model, rows, self._need)
        except NotApplicableError:
            raise
        except Exception as error:
            self._errors.append(error)
            return None

    def _score(self, fold: Fold, predictions: Predictions | None) -> float:
        """A user's scorer can be slow, so equal predictions are scored once."""
        if predictions is None:
            return np.nan
        key = fold, _digest(predictions)
        if key not in self._known_scores or not self.procedure.shortcuts:
            try:
                self._known_scores[key] = self.procedure.metric.compute(predictions)
            except Exception as error:
                self._errors.append(error)
                self._known_scores[key] = np.nan
        return self._known_scores[key]


def race(
    score: Callable[[np.ndarray, int], np.ndarray], candidates: int, folds: int, perfect: float
) -> np.ndarray:
    """Means whose first maximum is that of the full search.

    A fold not yet scored counts as perfect, so a candidate's mean only ever falls. It drops out
    once it cannot beat one that is complete, and keeps that upper bound.
    ``score(which, fold)`` gives some candidates' scores on a fold, with NaN for a failure.
    """
    scores = np.full((candidates, folds), perfect)
    everyone = np.arange(candidates)
    scores[:, 0] = score(everyone, 0)
    leader = int(np.nan_to_num(scores[:, 0], nan=-np.inf).argmax())

    def can_beat(target: float) -> np.ndarray:
        bounds = scores.mean(axis=1)
        return ~((bounds < target) | ((bounds == target) & (everyone > leader)))

    running, target = everyone, -np.inf
    if 1 - can_beat(scores[leader, 0]).mean() >= WORTH_RACING:
        for fold in range(1, folds):
            scores[[leader], fold] = score(everyone[[leader]], fold)
        running, target = np.delete(everyone, leader), scores.mean(axis=1)[leader]
    for fold in range(1, folds):
        if len(running := running[can_beat(target)[running]]):
            scores[running, fold] = score(running, fold)
    return scores.mean(axis=1)


def _digest(predictions: Predictions) -> bytes:
    parts = predictions.predicted, predictions.score, predictions.probability
    return hashlib.sha256(b"".join(b"-" if p is None else p.tobytes() for p in parts)).digest()
