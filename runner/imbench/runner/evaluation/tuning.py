"""The choice that GridSearchCV would make over the whole pipeline, with no work repeated."""

import hashlib
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from imbench.methods.notices import NotApplicableError
from imbench.results.predictions import Predictions
from imbench.runner.errors import describe
from imbench.runner.evaluation.answers import Answer, Need, as_predictions
from imbench.runner.evaluation.fitting import Choice, fit, predict
from imbench.runner.evaluation.race import race
from imbench.runner.evaluation.shortcuts.lookup import answer_together
from imbench.runner.evaluation.training import (
    Fold,
    Resampler,
    TrainingSet,
    observed,
    seed_globally,
)
from imbench.runner.planning.cells import Classifier, Method


class Search:
    """Tunes a method and a classifier together, on the training rows of one fold.

    With ``Procedure.shortcuts`` off, the named classes fit every setting on every inner fold.
    ``messages`` collects the warnings.

    Parameters
    ----------
    fold : Fold
        The outer fold.
    method : Method
    classifier : Classifier
    resampler : Resampler
        Holds the method's training sets, which all the task's classifiers share.
    """

    def __init__(
        self, fold: Fold, method: Method, classifier: Classifier, resampler: Resampler
    ) -> None:
        self.fold, self.procedure, self.resampler = fold, fold.procedure, resampler
        self.choices = Choice.all(method, classifier)
        self.messages: list[str] = []
        self._need = Need.of(self.procedure.metric, len(self.procedure.classes))
        if self._need is Need.ORDER and not self.procedure.shortcuts:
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
        sign = 1 if metric.higher_is_better else -1

        def score(places: np.ndarray, column: int) -> np.ndarray:
            return sign * self._scores(folds[column], places.tolist())

        if metric.perfect is not None and self.procedure.shortcuts:
            return race(score, len(self.choices), len(folds), sign * metric.perfect)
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
                train = self.resampler.training_set(fold, params, for_tuning=True)
            except Exception as error:
                self._errors.append(error)
            else:
                scores[alike] = self._scores_on(fold, train, alike)
        return scores[places]

    def _scores_on(self, fold: Fold, train: TrainingSet, places: list[int]) -> list[float]:
        with observed(fold.seed) as step:
            answers = self._by_shortcut(train, places)
            scores = [
                self._score(fold, self._predictions(fold, train, place, answer))
                for place, answer in zip(places, answers, strict=True)
            ]
        self.messages += train.resampling.messages + step.messages
        return scores

    def _by_shortcut(self, train: TrainingSet, places: list[int]) -> list[Answer | None]:
        if not self.procedure.shortcuts or not train.is_finite:
            return [None] * len(places)
        return answer_together(list(map(self._template, places)), train.problem, self._need)

    def _template(self, place: int) -> Any:
        key = self._models_key, place // self._n_training_sets
        build = partial(self.choices[place].model, self.procedure, self.fold.seed)
        return self.resampler.templates.get(key, build)

    def _predictions(
        self, fold: Fold, train: TrainingSet, place: int, answer: Answer | None
    ) -> Predictions | None:
        try:
            if answer is not None:
                seen = train.problem.classes
                return as_predictions(answer, fold.y_test, seen, self.procedure.classes)
            seed_globally(fold.seed)
            model = self.choices[place].model(self.procedure, fold.seed)
            fit(model, train)
            return predict(model, train, fold, self._need)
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


def _digest(predictions: Predictions) -> bytes:
    parts = predictions.predicted, predictions.score, predictions.probability
    return hashlib.sha256(b"".join(b"-" if p is None else p.tobytes() for p in parts)).digest()
