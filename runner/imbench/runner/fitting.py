"""Fit one classifier on one training set, and check what it says about the held-out rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from imbench.reports.metrics import METRICS, Outcome
from imbench.runner.components import Component, Spec
from imbench.runner.estimators import build, parameters_of
from imbench.runner.training import TrainingSet


@dataclass(frozen=True)
class Choice:
    """A method and a classifier, each at one point of its grid."""

    method: Component
    classifier: Component
    method_params: dict[str, Any]
    classifier_params: dict[str, Any]

    @property
    def sampler(self) -> Spec | None:
        return {**(self.method.spec or {}), **self.method_params} if self.method.resamples else None

    @property
    def params(self) -> dict[str, Any]:
        """Named as in a Pipeline with the steps ``sampler`` and ``classifier``."""
        step = "sampler" if self.method.resamples else "wrapper"
        return {f"classifier__{key}": value for key, value in self.classifier_params.items()} | {
            f"{step}__{key}": value for key, value in self.method_params.items()
        }

    def build_model(self, seed: int, metric: str) -> Any:
        model = build({**(self.classifier.spec or {}), **self.classifier_params}, seed)
        if not self.method.wraps_classifier:
            return model
        # A wrapper that tunes a threshold needs a metric of hard labels.
        of_labels = "gmean" if METRICS[metric].needs_scores else metric
        wrapper = {**(self.method.spec or {}), **self.method_params}
        return build(wrapper, seed, estimator=model, metric=partial(score_labels, of_labels))


def score_labels(metric: str, y: np.ndarray, predicted: np.ndarray) -> float:
    return METRICS[metric].compute(Outcome(np.asarray(y, int), np.asarray(predicted, int)))


def fit(model: Any, train: TrainingSet) -> None:
    takes_groups = train.groups is not None and "groups" in parameters_of(type(model).fit)
    extra = {"groups": np.array(train.groups)} if takes_groups else {}
    model.fit(train.X.copy(), train.y.copy(), **extra)


def predict(model: Any, X: np.ndarray, y: np.ndarray, with_scores: bool = True) -> Outcome:
    predicted = _checked("predict", model.predict(X.copy()), (len(X),))
    if not ((predicted == 0) | (predicted == 1)).all():
        raise ValueError("The classifier's predict returned labels other than 0 and 1.")
    score = probability = None
    if with_scores and hasattr(model, "predict_proba"):
        both = _checked("predict_proba", model.predict_proba(X.copy()), (len(X), 2))
        score = probability = np.ascontiguousarray(both[:, 1])
    if with_scores and hasattr(model, "decision_function"):
        score = _checked("decision_function", model.decision_function(X.copy()), (len(X),))
    return Outcome(y.astype(np.int8), predicted.astype(np.int8), score, probability)


def _checked(method: str, returned: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = np.asarray(returned, dtype=np.float64)
    if values.shape != shape:
        raise ValueError(f"The classifier's {method} returned shape {values.shape}, not {shape}.")
    if np.isnan(values).any():
        raise ValueError(f"The classifier's {method} returned NaN.")
    return values
