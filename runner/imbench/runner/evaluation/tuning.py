"""The choice that GridSearchCV would make over the whole pipeline, with no work repeated."""

from dataclasses import dataclass, field

import numpy as np

from imbench.methods.notices import NotApplicableError
from imbench.results.predictions import Predictions
from imbench.runner.errors import describe
from imbench.runner.evaluation.fitting import Choice, fit, predict
from imbench.runner.evaluation.race import race
from imbench.runner.evaluation.shortcuts.lookup import predict_grid
from imbench.runner.evaluation.training import Fold, Resampler, TrainingSet, observed
from imbench.runner.planning.cells import Classifier, Method


@dataclass
class Search:
    method: Method
    classifier: Classifier
    resampler: Resampler
    messages: list[str] = field(default_factory=list)
    errors: list[Exception] = field(default_factory=list)

    def best(self, fold: Fold) -> Choice:
        """The first choice with the best mean over the inner folds. One that fails ranks last."""
        choices = Choice.all(self.method, self.classifier)
        if len(choices) == 1:
            return choices[0]
        metric = fold.procedure.metric
        sign = 1 if metric.higher_is_better else -1

        def score(wanted: np.ndarray, column: int) -> np.ndarray:
            return sign * self._scores(fold.inner_folds[column], [choices[i] for i in wanted])

        bounded = metric.perfect is not None and fold.procedure.shortcuts
        perfect = sign * (metric.perfect or 0.0) if bounded else np.inf
        means = race(score, len(choices), len(fold.inner_folds), perfect)
        if failed := np.isnan(means).sum():
            reason = self.errors[0] if self.errors else ValueError("The metric has no value.")
            if failed == len(choices):
                raise reason
            self.messages.append(f"{failed} of {len(choices)} settings failed: {describe(reason)}")
        return choices[int(np.nanargmax(means))]

    def _scores(self, fold: Fold, choices: list[Choice]) -> np.ndarray:
        scores = np.full(len(choices), np.nan)
        for params in self.method.candidates:
            if places := [i for i, choice in enumerate(choices) if choice.method_params == params]:
                scores[places] = self._scores_on_one_set(fold, [choices[i] for i in places])
        return scores

    def _scores_on_one_set(self, fold: Fold, choices: list[Choice]) -> list[float]:
        """Score choices that differ only in the classifier's parameters."""
        try:
            train = self.resampler.training_set(fold, choices[0].method_params)
        except Exception as error:
            self.errors.append(error)
            return [np.nan] * len(choices)
        with observed(fold.seed) as step:
            answers = self._by_shortcut(fold, train, choices) or [
                self._by_fitting(fold, train, choice) for choice in choices
            ]
            compute = fold.procedure.metric.compute
            scores = [np.nan if answer is None else compute(answer) for answer in answers]
        self.messages += train.resampling.messages + step.messages
        return scores

    def _by_shortcut(
        self, fold: Fold, train: TrainingSet, choices: list[Choice]
    ) -> list[Predictions | None]:
        procedure = fold.procedure
        if self.method.wrapper or procedure.metric.needs_scores or len(procedure.classes) > 2:
            return []
        if not procedure.shortcuts:
            return []
        candidates = self.classifier.blueprint.make(
            [c.classifier_params for c in choices], fold.seed
        )
        rows = predict_grid(choices[0].model(fold), candidates, train.X, train.y, train.X_test)
        if rows is None:
            return []
        return [Predictions(fold.y_test, row, classes=procedure.classes) for row in rows]

    def _by_fitting(self, fold: Fold, train: TrainingSet, choice: Choice) -> Predictions | None:
        try:
            model = choice.model(fold)
            fit(model, train)
            return predict(model, train, fold, fold.procedure.metric.needs_scores)
        except NotApplicableError:
            raise
        except Exception as error:
            self.errors.append(error)
            return None
