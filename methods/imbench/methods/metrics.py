"""The one table of metrics, for scoring folds, tuning parameters and choosing cuts.

A new built-in metric is one entry in ``METRICS``. A metric of labels is a function of ``Counts``,
so the same few lines score a test fold, and try every cut on real or on expected counts.

With two classes a metric concerns the positive class. With more, it is a macro average.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

# Stored cells are recognised by these words.
CLASS_ABSENT = "A class has no row in this test fold, so some metrics have no value."


class Counts(NamedTuple):
    """Along the last axis, each class's rows that were rightly predicted, predicted, and present.

    Of two classes, the one at ``positive`` is the positive one. Counts may be fractions.
    """

    hits: np.ndarray
    called: np.ndarray
    actual: np.ndarray
    positive: int = 1

    @classmethod
    def of(cls, confusion: np.ndarray, positive: int = 1) -> "Counts":
        return cls(confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1), positive)

    @property
    def recalls(self) -> np.ndarray:
        """NaN for a class without rows."""
        return self.hits / np.where(self.actual, self.actual, np.nan)

    def reported(self, per_class: np.ndarray) -> np.ndarray:
        """The positive class's value, or the mean over the classes that occur or are predicted."""
        if per_class.shape[-1] == 2:
            return per_class[..., self.positive]
        takes_part = self.called + self.actual > 0
        # A missing value stays missing, even for a class that takes no part.
        return (per_class * takes_part).sum(axis=-1) / takes_part.sum(axis=-1)


def confusion(y: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Rows counted by [true class, predicted class]. Classes are numbered from 0."""
    pairs = n_classes * y.astype(np.intp) + predicted
    return np.bincount(pairs, minlength=n_classes**2).reshape(n_classes, n_classes)


@dataclass(frozen=True)
class Predictions:
    """What a classifier said about some rows, beside the truth.

    Labels are places in ``classes``. With two classes, 1 is the positive one. ``score`` and
    ``probability`` have a column per class or, with two classes, are just the positive class's
    column. ``score`` is the decision function, or else the probability. Either is None where the
    classifier gives none.
    """

    y: np.ndarray
    predicted: np.ndarray
    score: np.ndarray | None = None
    probability: np.ndarray | None = None
    classes: tuple[Any, ...] = (0, 1)

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @cached_property
    def confusion(self) -> np.ndarray:
        return confusion(self.y, self.predicted, len(self.classes))

    @cached_property
    def counts(self) -> Counts:
        return Counts.of(self.confusion)

    @property
    def ranking(self) -> np.ndarray:
        """The scores or, failing those, the predicted labels in their form."""
        if self.score is not None:
            return self.score
        return self.predicted if self.is_binary else np.eye(len(self.classes))[self.predicted]

    def take(self, rows: np.ndarray) -> "Predictions":
        score, probability = (v if v is None else v[rows] for v in (self.score, self.probability))
        return Predictions(self.y[rows], self.predicted[rows], score, probability, self.classes)


def _recall(counts: Counts) -> np.ndarray:
    return counts.reported(counts.recalls)


def _specificity(counts: Counts) -> np.ndarray:
    others = counts.actual.sum() - counts.actual
    rates = (others - counts.called + counts.hits) / np.where(others, others, np.nan)
    return rates[..., counts.positive] if len(others) == 2 else rates.mean(axis=-1)


def _precision(counts: Counts) -> np.ndarray:
    """0 for a class that is never predicted, as in scikit-learn."""
    return counts.reported(counts.hits / np.maximum(counts.called, 1))


def _f1(counts: Counts) -> np.ndarray:
    return counts.reported(2 * counts.hits / np.maximum(counts.called + counts.actual, 1))


def _accuracy(counts: Counts) -> np.ndarray:
    return counts.hits.sum(axis=-1) / counts.actual.sum()


def _gmean(counts: Counts) -> np.ndarray:
    # Through logarithms, as imbalanced-learn does: its last bit decides near-ties in tuning.
    with np.errstate(divide="ignore"):
        return np.exp(np.log(counts.recalls).sum(axis=-1) / len(counts.actual))


def _auc_point(counts: Counts) -> np.ndarray:
    """The area under a ROC curve of one point."""
    return (_recall(counts) + _specificity(counts)) / 2


def _mcc(counts: Counts) -> np.ndarray:
    """0 where every row gets the same prediction, as in scikit-learn."""
    called, actual = counts.called.astype(float), counts.actual.astype(float)
    rows = actual.sum()
    spread = (rows**2 - (called**2).sum(axis=-1)) * (rows**2 - actual @ actual)
    return (counts.hits.sum(axis=-1) * rows - called @ actual) / np.sqrt(np.maximum(spread, 1))


def auc(fold: Predictions) -> float:
    """With more than two classes, the mean over all pairs of them (Hand and Till)."""
    if fold.is_binary:
        return area_under_roc(fold.y == 1, fold.ranking)
    ranking = fold.ranking if fold.probability is None else fold.probability
    members = [np.flatnonzero(fold.y == label) for label in range(len(fold.classes))]
    areas = [
        area_under_roc(fold.y[rows] == first, ranking[rows, first])
        for first, second in itertools.permutations(range(len(members)), 2)
        for rows in [np.concatenate([members[first], members[second]])]
    ]
    return float(np.mean(areas))


def _average_precision(fold: Predictions) -> float:
    def of_class(label: int, score: np.ndarray) -> float:
        if not (fold.y == label).any():
            return math.nan
        false, true = hits_by_threshold(fold.y == label, score)
        return float(np.diff(true, prepend=0) @ (true / (true + false)) / true[-1])

    if fold.is_binary:
        return of_class(1, fold.ranking)
    return float(np.mean(list(itertools.starmap(of_class, enumerate(fold.ranking.T)))))


def _brier(fold: Predictions) -> float:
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


def area_under_roc(is_positive: np.ndarray, score: np.ndarray) -> float:
    if is_positive.all() or not is_positive.any():
        return math.nan
    false, true = hits_by_threshold(is_positive, score)
    return float(np.trapezoid(np.append(0, true), np.append(0, false)) / false[-1] / true[-1])


class Need(Enum):
    """The predicted labels, only the order of a two-class score, or every output exactly."""

    LABELS = auto()
    ORDER = auto()
    EVERYTHING = auto()


@dataclass(frozen=True)
class Metric:
    """A metric, with all that the rest of imbench must know about it.

    Attributes
    ----------
    label : str
        Its name in reports.
    of_counts, of_predictions : callable or None
        One of them computes it. NaN means that it has no value on these rows.
    need : Need
        What it reads of a classifier's answers.
    bounds : (float, float)
        Its lowest and highest value.
    higher_is_better : bool
    aim : str or None
        The built-in metric at which a cut aims in its place. That is for a metric of scores, which
        no cut changes, and for one that is best when almost no row, or every row, is flagged.
    cut_at_base_rate : bool
        Whether its usual cut on calibrated probabilities is the base rate, and not one half.
    usual_cut_is_best : bool
        Whether no search can improve on that cut.
    """

    label: str
    of_counts: Callable[[Counts], np.ndarray] | None = None
    of_predictions: Callable[[Predictions], float] | None = None
    need: Need = Need.LABELS
    bounds: tuple[float, float] = (0.0, 1.0)
    higher_is_better: bool = True
    aim: str | None = None
    cut_at_base_rate: bool = False
    usual_cut_is_best: bool = False

    def compute(self, fold: Predictions) -> float:
        if self.of_counts:
            return float(self.of_counts(fold.counts))
        assert self.of_predictions
        return self.of_predictions(fold)

    @property
    def sign(self) -> int:
        """The factor that makes higher better."""
        return 1 if self.higher_is_better else -1

    @property
    def perfect(self) -> float:
        """Its best value, which may be infinite."""
        return self.bounds[self.higher_is_better]


METRICS = {
    "gmean": Metric("G-mean", _gmean, cut_at_base_rate=True),
    "f1": Metric("F1", _f1),
    "auc": Metric("AUC", None, auc, Need.ORDER, aim="gmean"),
    "auc_point": Metric(
        "AUC from hard labels", _auc_point, cut_at_base_rate=True, usual_cut_is_best=True
    ),
    "precision": Metric("Precision", _precision, aim="f1"),
    "recall": Metric("Recall", _recall, aim="auc_point"),
    "specificity": Metric("Specificity", _specificity, aim="auc_point"),
    "accuracy": Metric("Accuracy", _accuracy, usual_cut_is_best=True),
    "mcc": Metric("MCC", _mcc, bounds=(-1.0, 1.0)),
    "average_precision": Metric(
        "Average precision", None, _average_precision, Need.ORDER, aim="f1"
    ),
    "brier": Metric(
        "Brier score",
        None,
        _brier,
        Need.EVERYTHING,
        (0.0, 2.0),
        higher_is_better=False,
        aim="gmean",
    ),
}


@dataclass(frozen=True)
class MetricOfLabels:
    """A metric, or a built-in one's name, as a function ``(y, predicted)`` that is to be maximised.

    The labels are places in ``classes``, which by default are as many as the labels show.
    """

    metric: Metric | str
    classes: tuple[Any, ...] | None = None

    def __call__(self, y: np.ndarray, predicted: np.ndarray) -> float:
        metric = METRICS[self.metric] if isinstance(self.metric, str) else self.metric
        classes = self.classes or tuple(range(max(y.max(), predicted.max(), 1) + 1))
        return metric.sign * metric.compute(Predictions(y, predicted, classes=classes))
