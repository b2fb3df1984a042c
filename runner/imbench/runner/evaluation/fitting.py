"""Fit one classifier on one training set, and check what it says about the held-out rows."""

import pkgutil
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from imbench.results.metrics import METRICS, Metric
from imbench.results.predictions import Predictions
from imbench.runner.estimators.blueprint import Blueprint
from imbench.runner.estimators.specs import TARGET, parameters_of
from imbench.runner.evaluation.answers import Need, as_predictions, ask
from imbench.runner.evaluation.training import Fold, TrainingSet
from imbench.runner.planning.cells import Classifier, Method, Procedure


@dataclass(frozen=True)
class MetricOfLabels:
    """The run's metric as a function of true and predicted labels, for a model to maximise."""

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

    def model(self, procedure: Procedure, seed: int) -> Any:
        """A new classifier, inside the method if that wraps it. Both aim at the run's metric.

        Parameters
        ----------
        procedure : Procedure
            Gives the metric and the classes.
        seed : int
            For every ``random_state`` that is left open.

        Returns
        -------
        classifier
            Unfitted.
        """
        blueprint, params = self.classifier.blueprint, self.classifier_params
        of_labels = MetricOfLabels(procedure.metric, procedure.classes)
        # Another library's classifier may mean a distance by "metric", as KNN does.
        is_ours = str(blueprint.spec.get(TARGET)).startswith("imbench.methods.")
        if is_ours and _leaves_metric_open(blueprint, params):
            names = (name for name, m in METRICS.items() if m.compute is procedure.metric.compute)
            params = params | {"metric": next(names, of_labels)}
        classifier = blueprint.build(seed, params)
        if (wrapper := self.method.wrapper) is None:
            return classifier
        params = self.method_params | {"estimator": classifier}
        if _leaves_metric_open(wrapper, params):
            params["metric"] = of_labels
        return wrapper.build(seed, params)


def _leaves_metric_open(blueprint: Blueprint, params: dict[str, Any]) -> bool:
    if TARGET not in blueprint.spec or "metric" in blueprint.spec | params:
        return False
    with blueprint.running():
        return "metric" in parameters_of(pkgutil.resolve_name(blueprint.spec[TARGET]))


def fit(model: Any, train: TrainingSet) -> None:
    """Fit on a copy of the rows, and with their groups if the model takes those."""
    takes_groups = train.groups is not None and "groups" in parameters_of(type(model).fit)
    extra = {"groups": np.array(train.groups)} if takes_groups else {}
    model.fit(train.X.copy(), train.y.copy(), **extra)


def predict(model: Any, train: TrainingSet, fold: Fold, need: Need) -> Predictions:
    """What a fitted model says about the fold's held-out rows, checked."""
    answer = ask(model, train.X_test, need)
    return as_predictions(answer, fold.y_test, train.problem.classes, fold.procedure.classes)
