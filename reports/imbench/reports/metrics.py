"""Every metric, computed from one test fold's labels and predictions. 1 is the positive class."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Outcome:
    """What a classifier said about test rows, beside the truth.

    ``score`` ranks the rows, higher for positive. It and ``probability`` are None where the
    classifier gives none.
    """

    y: np.ndarray
    predicted: np.ndarray
    score: np.ndarray | None = None
    probability: np.ndarray | None = None

    @cached_property
    def confusion(self) -> tuple[int, int, int, int]:
        """True negatives, false positives, false negatives, true positives."""
        tn, fp, fn, tp = np.bincount(2 * self.y + self.predicted, minlength=4).tolist()
        return tn, fp, fn, tp

    @cached_property
    def hits_by_threshold(self) -> tuple[np.ndarray, np.ndarray]:
        """False and true positives at each distinct score, from the highest down."""
        score = self.predicted if self.score is None else self.score
        order = np.argsort(-score)
        ranked = score[order]
        last_of_tie = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
        true = np.cumsum(self.y[order])[last_of_tie]
        return last_of_tie + 1 - true, true


def recall(outcome: Outcome) -> float:
    _, _, fn, tp = outcome.confusion
    return tp / (tp + fn)


def specificity(outcome: Outcome) -> float:
    tn, fp, _, _ = outcome.confusion
    return tn / (tn + fp)


def precision(outcome: Outcome) -> float:
    """0 where no row is called positive, as in scikit-learn."""
    _, fp, _, tp = outcome.confusion
    return tp / (tp + fp) if tp else 0.0


def accuracy(outcome: Outcome) -> float:
    tn, _, _, tp = outcome.confusion
    return (tn + tp) / len(outcome.y)


def gmean(outcome: Outcome) -> float:
    # Through logarithms, as imbalanced-learn does: its last bit decides near-ties in tuning.
    rates = specificity(outcome), recall(outcome)
    return float(np.exp(np.log(rates).sum() / 2)) if all(rates) else 0.0


def f1(outcome: Outcome) -> float:
    _, fp, fn, tp = outcome.confusion
    return 2 * tp / (2 * tp + fp + fn)


def auc_point(outcome: Outcome) -> float:
    """The area under a ROC curve of one point, from hard labels."""
    return (recall(outcome) + specificity(outcome)) / 2


def mcc(outcome: Outcome) -> float:
    """0 where every row gets the same prediction, as in scikit-learn."""
    tn, fp, fn, tp = outcome.confusion
    margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return (tp * tn - fp * fn) / math.sqrt(margins) if margins else 0.0


def auc(outcome: Outcome) -> float:
    false, true = outcome.hits_by_threshold
    area = np.trapezoid(np.append(0, true), np.append(0, false))
    return float(area / false[-1] / true[-1])


def average_precision(outcome: Outcome) -> float:
    false, true = outcome.hits_by_threshold
    return float(np.diff(true, prepend=0) @ (true / (true + false)) / true[-1])


def brier(outcome: Outcome) -> float:
    """NaN where the classifier gives no probabilities."""
    if outcome.probability is None:
        return math.nan
    return float(np.mean((outcome.probability - outcome.y) ** 2))


@dataclass(frozen=True)
class Metric:
    label: str
    compute: Callable[[Outcome], float]
    needs_scores: bool = False
    higher_is_better: bool = True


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
    "brier": Metric("Brier score", brier, needs_scores=True, higher_is_better=False),
}


@dataclass(frozen=True)
class LabelMetric:
    """A metric as a function of true and predicted labels, for tuning a threshold.

    ``positive`` is the label that sorts ``"last"``, or the ``"rarer"`` or ``"commoner"`` one.
    """

    name: str
    positive: Literal["last", "rarer", "commoner"] = "last"

    def __call__(self, y: np.ndarray, predicted: np.ndarray) -> float:
        labels, counts = np.unique(y, return_counts=True)
        first_wins = {
            "last": False,
            "rarer": counts[0] < counts[1],
            "commoner": counts[0] > counts[1],
        }
        label = labels[0 if first_wins[self.positive] else 1]
        return METRICS[self.name].compute(Outcome(1 * (y == label), 1 * (predicted == label)))
