"""The choice that GridSearchCV would make over the whole pipeline, with no work repeated."""

from dataclasses import dataclass, field

import numpy as np

from imbench.methods.notices import NotApplicableError
from imbench.results.metrics import METRICS, Outcome
from imbench.runner.components import Component
from imbench.runner.errors import describe
from imbench.runner.estimators import build
from imbench.runner.fitting import Choice, fit, predict
from imbench.runner.race import race
from imbench.runner.shortcuts.lookup import predict_grid
from imbench.runner.training import Fold, Resampler, TrainingSet, observed


@dataclass
class Search:
    method: Component
    classifier: Component
    resampler: Resampler
    messages: list[str] = field(default_factory=list)
    errors: list[Exception] = field(default_factory=list)

    def best(self, fold: Fold) -> Choice:
        """The first choice with the best mean over the inner folds. One that fails ranks last."""
        choices = Choice.all(self.method, self.classifier)
        if len(choices) == 1:
            return choices[0]
        metric = METRICS[fold.protocol.metric]
        sign, perfect = (1, 1.0) if metric.higher_is_better else (-1, 0.0)

        def score(wanted: np.ndarray, column: int) -> np.ndarray:
            return sign * self._scores(fold.inner_folds[column], [choices[i] for i in wanted])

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
            train = self.resampler.training_set(fold, choices[0].sampler)
        except Exception as error:
            self.errors.append(error)
            return [np.nan] * len(choices)
        with observed(fold.seed) as step:
            outcomes = self._by_shortcut(fold, train, choices) or [
                self._by_fitting(fold, train, choice) for choice in choices
            ]
        self.messages += train.resampling.messages + step.messages
        compute = METRICS[fold.protocol.metric].compute
        return [np.nan if outcome is None else compute(outcome) for outcome in outcomes]

    def _by_shortcut(
        self, fold: Fold, train: TrainingSet, choices: list[Choice]
    ) -> list[Outcome | None]:
        if self.method.wraps_classifier or METRICS[fold.protocol.metric].needs_scores:
            return []
        candidates = build([choice.classifier_params for choice in choices], fold.seed)
        estimator = build(choices[0].model(fold.protocol.metric), fold.seed)
        predictions = predict_grid(estimator, candidates, train.X, train.y, fold.X_test)
        return [] if predictions is None else [Outcome(fold.y_test, row) for row in predictions]

    def _by_fitting(self, fold: Fold, train: TrainingSet, choice: Choice) -> Outcome | None:
        metric = fold.protocol.metric
        try:
            model = build(choice.model(metric), fold.seed)
            fit(model, train)
            return predict(model, fold.X_test, fold.y_test, METRICS[metric].needs_scores)
        except NotApplicableError:
            raise
        except Exception as error:
            self.errors.append(error)
            return None
