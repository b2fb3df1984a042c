"""Fit one classifier on one training set, and check what it says about the held-out rows."""

import pkgutil
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from imbench.results.metrics import METRICS, Metric
from imbench.results.predictions import Predictions
from imbench.runner.estimators.specs import TARGET, parameters_of
from imbench.runner.evaluation.training import Fold, TrainingSet
from imbench.runner.planning.cells import Classifier, Method


@dataclass(frozen=True)
class MetricOfLabels:
    """The run's metric as a function of true and predicted labels, for a wrapper to maximise."""

    metric: Metric
    classes: tuple[Any, ...]

    def __call__(self, y: np.ndarray, predicted: np.ndarray) -> float:
        # A threshold can be tuned only by a metric of hard labels.
        metric = METRICS["gmean"] if self.metric.needs_scores else self.metric
        value = metric.compute(Predictions(y, predicted, classes=self.classes))
        return value if metric.higher_is_better else -value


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

    def model(self, fold: Fold) -> Any:
        """A new classifier, inside the method if that wraps it."""
        classifier = self.classifier.blueprint.build(fold.seed, self.classifier_params)
        if (wrapper := self.method.wrapper) is None:
            return classifier
        params = self.method_params | {"estimator": classifier}
        with wrapper.running():
            kind = pkgutil.resolve_name(wrapper.spec[TARGET]) if TARGET in wrapper.spec else None
        if kind and "metric" in parameters_of(kind) and "metric" not in wrapper.spec | params:
            params["metric"] = MetricOfLabels(fold.procedure.metric, fold.procedure.classes)
        return wrapper.build(fold.seed, params)


def fit(model: Any, train: TrainingSet) -> None:
    takes_groups = train.groups is not None and "groups" in parameters_of(type(model).fit)
    extra = {"groups": np.array(train.groups)} if takes_groups else {}
    model.fit(train.X.copy(), train.y.copy(), **extra)


def predict(model: Any, train: TrainingSet, fold: Fold, with_scores: bool = True) -> Predictions:
    X, classes = train.X_test, fold.procedure.classes
    predicted = _checked("predict", np.ravel(model.predict(X.copy())), (len(X),))
    if not np.isin(predicted, range(len(classes))).all():
        raise ValueError("The classifier's predict returned labels that are not in the data.")
    score = probability = None
    seen = np.unique(train.y) if with_scores else np.empty(0)
    if with_scores and hasattr(model, "predict_proba"):
        shares = _checked("predict_proba", model.predict_proba(X.copy()), (len(X), len(seen)))
        score = probability = _per_class(shares, seen, len(classes), absent=0.0)
    # An SVC that scores pairs of classes has no column per class.
    by_pairs = len(classes) > 2 and getattr(model, "decision_function_shape", None) == "ovo"
    if with_scores and hasattr(model, "decision_function") and not by_pairs:
        shape = (len(X),) if len(seen) == 2 else (len(X), len(seen))
        score = _checked("decision_function", model.decision_function(X.copy()), shape)
        if len(classes) > 2:
            margins = np.column_stack([-score, score]) if len(seen) == 2 else score
            score = _per_class(margins, seen, len(classes), absent=margins.min())
    small = np.min_scalar_type(-len(classes))
    return Predictions(
        fold.y_test.astype(small), predicted.astype(small), score, probability, classes
    )


def _per_class(columns: np.ndarray, seen: np.ndarray, classes: int, absent: float) -> np.ndarray:
    """A user's own folds may leave a class out of the training rows."""
    if classes == 2:
        return np.ascontiguousarray(columns[:, 1])
    every = np.full((len(columns), classes), absent)
    every[:, seen] = columns
    return every


def _checked(method: str, returned: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = np.asarray(returned, dtype=np.float64)
    if values.shape != shape:
        raise ValueError(f"The classifier's {method} returned shape {values.shape}, not {shape}.")
    if np.isnan(values).any():
        raise ValueError(f"The classifier's {method} returned NaN.")
    return values
