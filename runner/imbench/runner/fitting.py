"""Fit one classifier on one training set, and check what it says about the held-out rows."""

import pkgutil
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from imbench.results.metrics import METRICS, Outcome
from imbench.runner.components import Component, Spec
from imbench.runner.estimators import parameters_of
from imbench.runner.training import TrainingSet

LABEL_METRIC = "imbench.results.metrics.LabelMetric"


@dataclass(frozen=True)
class Choice:
    """A method and a classifier, each at one point of its grid."""

    method: Component
    classifier: Component
    method_params: dict[str, Any]
    classifier_params: dict[str, Any]

    @classmethod
    def all(cls, method: Component, classifier: Component) -> list[Self]:
        """In GridSearchCV's order: the method's parameters change fastest."""
        return [
            cls(method, classifier, method_params, classifier_params)
            for classifier_params in classifier.candidates
            for method_params in method.candidates
        ]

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

    def model(self, metric: str, **metric_options: Any) -> Spec:
        """The classifier, inside the method if that wraps it."""
        classifier = {**(self.classifier.spec or {}), **self.classifier_params}
        if not self.method.wraps_classifier:
            return classifier
        wrapper = {**(self.method.spec or {}), **self.method_params, "estimator": classifier}
        if "metric" in parameters_of(pkgutil.resolve_name(wrapper["_target_"])):
            # A threshold can be tuned only by a metric of hard labels.
            name = "gmean" if METRICS[metric].needs_scores else metric
            wrapper.setdefault("metric", {"_target_": LABEL_METRIC, "name": name, **metric_options})
        return wrapper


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
