"""The built-in metrics, computed from one test fold's predictions.

With two classes they concern the positive class. With more, they are macro averages over the
classes. A metric that needs a class of which the fold has no row is NaN.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from imbench.results.predictions import Predictions


def recalls(confusion: np.ndarray) -> np.ndarray:
    """The recall of each class, from counts by [true class, predicted class]."""
    rows = confusion.sum(axis=1)
    return confusion.diagonal() / np.where(rows, rows, np.nan)


def _reported(per_class: np.ndarray) -> float:
    return float(per_class[1] if len(per_class) == 2 else per_class.mean())


def recall(fold: Predictions) -> float:
    return _reported(recalls(fold.confusion))


def specificity(fold: Predictions) -> float:
    others = len(fold.y) - fold.confusion.sum(axis=1)
    false_alarms = fold.confusion.sum(axis=0) - fold.confusion.diagonal()
    return _reported((others - false_alarms) / np.where(others, others, np.nan))


def precision(fold: Predictions) -> float:
    """0 for a class that is never predicted, as in scikit-learn."""
    return _reported(fold.confusion.diagonal() / np.maximum(fold.confusion.sum(axis=0), 1))


def accuracy(fold: Predictions) -> float:
    return float(fold.confusion.trace() / len(fold.y))


def gmean(fold: Predictions) -> float:
    # Through logarithms, as imbalanced-learn does: its last bit decides near-ties in tuning.
    rates = recalls(fold.confusion)
    with np.errstate(divide="ignore"):
        return float(np.exp(np.log(rates).sum() / len(rates)))


def f1(fold: Predictions) -> float:
    both = fold.confusion.sum(axis=0) + fold.confusion.sum(axis=1)
    return _reported(2 * fold.confusion.diagonal() / np.maximum(both, 1))


def auc_point(fold: Predictions) -> float:
    """The area under a ROC curve of one point, from hard labels."""
    return (recall(fold) + specificity(fold)) / 2


def mcc(fold: Predictions) -> float:
    """0 where every row gets the same prediction, as in scikit-learn."""
    true, called = (fold.confusion.sum(axis=axis, dtype=float) for axis in (1, 0))
    rows = float(len(fold.y))
    spread = (rows**2 - called @ called) * (rows**2 - true @ true)
    agreement = fold.confusion.trace() * rows - true @ called
    return float(agreement / math.sqrt(spread)) if spread else 0.0


def auc(fold: Predictions) -> float:
    """With more than two classes, the mean over all pairs of them (Hand and Till)."""
    if fold.is_binary:
        return _area(fold.y == 1, fold.ranking)
    ranking = fold.ranking if fold.probability is None else fold.probability
    members = [np.flatnonzero(fold.y == label) for label in range(len(fold.classes))]
    areas = [
        _area(fold.y[rows] == first, ranking[rows, first])
        for first, second in itertools.permutations(range(len(members)), 2)
        for rows in [np.concatenate([members[first], members[second]])]
    ]
    return float(np.mean(areas))


def average_precision(fold: Predictions) -> float:
    if fold.is_binary:
        return _average_precision(fold.y == 1, fold.ranking)
    columns = enumerate(fold.ranking.T)
    return float(np.mean([_average_precision(fold.y == label, score) for label, score in columns]))


def brier(fold: Predictions) -> float:
    """NaN without probabilities. With more than two classes it runs from 0 to 2."""
    if fold.probability is None:
        return math.nan
    truth = fold.y if fold.is_binary else np.eye(len(fold.classes))[fold.y]
    return float(((fold.probability - truth) ** 2).sum() / len(fold.y))


def hits_by_threshold(is_positive: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positives at each distinct score, from the highest down."""
    order = np.argsort(-score)
    ranked = score[order]
    last_of_tie = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    true = np.cumsum(is_positive[order])[last_of_tie]
    return last_of_tie + 1 - true, true


def _area(is_positive: np.ndarray, score: np.ndarray) -> float:
    if is_positive.all() or not is_positive.any():
        return math.nan
    false, true = hits_by_threshold(is_positive, score)
    return float(np.trapezoid(np.append(0, true), np.append(0, false)) / false[-1] / true[-1])


def _average_precision(is_positive: np.ndarray, score: np.ndarray) -> float:
    if not is_positive.any():
        return math.nan
    false, true = hits_by_threshold(is_positive, score)
    return float(np.diff(true, prepend=0) @ (true / (true + false)) / true[-1])


@dataclass(frozen=True)
class Metric:
    """``perfect`` is the best value that it can take, or None if that is unknown or unbounded."""

    label: str
    compute: Callable[[Predictions], float]
    needs_scores: bool = False
    higher_is_better: bool = True
    perfect: float | None = 1.0


METRICS = {
    "gmean": Metric("G-mean", gmean),
    "f1": Metric("F1", f1),
    "auc": Metric("AUC", auc, needs_scores=True),
    "auc_point": Metric("AUC from hard labels", auc_point),
    "precision": Metric("Precision", precision),
    "recall": Metric("Recall", recall),
    "specificity": Metric("Specificity", specificity),
    "accuracy": Metric("Accuracy", accuracy),
    "mcc": Metric("MCC", mcc),
    "average_precision": Metric("Average precision", average_precision, needs_scores=True),
    "brier": Metric("Brier score", brier, needs_scores=True, higher_is_better=False, perfect=0.0),
}


@dataclass(frozen=True)
class LabelMetric:
    """A metric as a function of true and predicted labels, for tuning a threshold.

    Of two labels, ``positive`` is the one that sorts ``"last"``, the ``"rarer"`` or the
    ``"commoner"``.
    """

    name: str
    positive: Literal["last", "rarer", "commoner"] = "last"

    def __call__(self, y: np.ndarray, predicted: np.ndarray) -> float:
        labels, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        called = np.searchsorted(labels, predicted)
        first_is_positive = (
            len(labels) == 2
            and {
                "last": False,
                "rarer": counts[0] < counts[1],
                "commoner": counts[0] > counts[1],
            }[self.positive]
        )
        if first_is_positive:
            codes, called = 1 - codes, 1 - called
        return METRICS[self.name].compute(Predictions(codes, called, classes=tuple(labels)))
