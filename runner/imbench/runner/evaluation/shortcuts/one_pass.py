"""Read a known classifier's labels off its own scores, instead of predicting a second time."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.utils.extmath import softmax

from imbench.runner.evaluation.answers import Answer, Need, ask
from imbench.runner.evaluation.shortcuts.problem import kind_of

FORESTS = (
    "sklearn.RandomForestClassifier",
    "sklearn.ExtraTreesClassifier",
    "imblearn.BalancedRandomForestClassifier",
)
HISTOGRAMS = ("sklearn.HistGradientBoostingClassifier",)
BOOSTING = (*HISTOGRAMS, "sklearn.GradientBoostingClassifier")


def ask_once(model: Any, X: np.ndarray) -> Answer:
    """Everything that a fitted classifier says about these rows, in one pass where that will do."""
    kind = kind_of(model)
    if kind == "imbench.ClassWeighted":
        return ask_once(model.estimator_, X)
    if kind in FORESTS or (kind == "sklearn.KNeighborsClassifier" and model.weights == "uniform"):
        return from_probabilities(model.classes_, model.predict_proba(X.copy()))
    is_binary_svc = kind == "sklearn.SVC" and len(model.classes_) == 2 and not model.break_ties
    is_boosting = kind in BOOSTING and isinstance(model.loss, str)
    if is_boosting or (is_binary_svc and not hasattr(model, "predict_proba")):
        return from_decisions(model, model.decision_function(X.copy()))
    return ask(model, X, Need.EVERYTHING)


def from_probabilities(classes: np.ndarray, probabilities: np.ndarray) -> Answer:
    """The answer of a model that predicts its most probable class."""
    return Answer(classes[probabilities.argmax(axis=1)], probabilities.astype(np.float64))


def from_decisions(model: Any, decisions: np.ndarray) -> Answer:
    """The answer of a gradient boosting model, or of a two-class SVC."""
    if len(model.classes_) > 2:
        return Answer(model.classes_[decisions.argmax(axis=1)], softmax(decisions), decisions)
    decisions = decisions.ravel()
    is_second = decisions > 0 if kind_of(model) in HISTOGRAMS else decisions >= 0
    predicted = model.classes_[is_second.astype(np.intp)]
    if kind_of(model) not in BOOSTING:
        return Answer(predicted, None, decisions)
    second = expit(2 * decisions if model.loss == "exponential" else decisions)
    return Answer(predicted, np.column_stack([1 - second, second]), decisions)
