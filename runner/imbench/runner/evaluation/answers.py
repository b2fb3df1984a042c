"""What a fitted classifier says about held-out rows, and how much of that a metric needs."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from imbench.results.metrics import Metric, auc, average_precision
from imbench.results.predictions import Predictions

RANKING_SCORERS = ("roc_auc", "average_precision")


class Need(Enum):
    """The predicted labels, only the order of a two-class score, or every output exactly."""

    LABELS = auto()
    ORDER = auto()
    EVERYTHING = auto()

    @classmethod
    def of(cls, metric: Metric, n_classes: int) -> "Need":
        """What it takes to compute this metric."""
        if not metric.needs_scores:
            return cls.LABELS
        scorer = getattr(getattr(metric.compute, "entry", None), "scorer", None)
        ranks = metric.compute in (auc, average_precision) or scorer in RANKING_SCORERS
        return cls.ORDER if ranks and n_classes == 2 else cls.EVERYTHING


@dataclass(frozen=True)
class Answer:
    """The outputs of ``predict``, ``predict_proba`` and ``decision_function``.

    One is None if the classifier lacks it, and may be None if it is not needed. Where only their
    order is needed, ``decisions`` may each be off by its entry in ``errors``.
    """

    predicted: np.ndarray | None
    probabilities: np.ndarray | None = None
    decisions: np.ndarray | None = None
    errors: np.ndarray | None = None

    def __getitem__(self, rows: slice) -> "Answer":
        return Answer(*(None if part is None else part[rows] for part in vars(self).values()))


def ask(model: Any, X: np.ndarray, need: Need) -> Answer:
    """Call the methods of a fitted classifier that are needed, each on its own copy of the rows."""

    def call(method: str) -> np.ndarray | None:
        if not hasattr(model, method):
            return None
        rows = X.copy(order="K") if isinstance(X, np.ndarray) else X.copy()
        return np.asarray(getattr(model, method)(rows), dtype=np.float64)

    if need is Need.ORDER and (decisions := call("decision_function")) is not None:
        return Answer(None, decisions=decisions)
    if need is Need.ORDER and (probabilities := call("predict_proba")) is not None:
        return Answer(None, probabilities)
    predicted = call("predict")
    if need is not Need.EVERYTHING:
        return Answer(predicted)
    # An SVC that scores pairs of classes has no column per class.
    by_pairs = getattr(model, "decision_function_shape", None) == "ovo" and len(model.classes_) > 2
    return Answer(predicted, call("predict_proba"), None if by_pairs else call("decision_function"))


def as_predictions(
    answer: Answer, y: np.ndarray, seen: np.ndarray, classes: tuple[Any, ...]
) -> Predictions:
    """Check an answer, and put it beside the truth.

    Parameters
    ----------
    answer : Answer
        What the classifier said. If it has no labels, every row gets the first class.
    y : ndarray of shape (n_samples,)
        The true labels, as places in ``classes``.
    seen : ndarray of shape (n_seen,)
        The sorted labels of the training rows.
    classes : tuple
        The labels that metrics see.

    Returns
    -------
    Predictions
    """
    small = np.min_scalar_type(-len(classes))
    predicted = np.zeros(len(y), dtype=small)
    if answer.predicted is not None:
        given = _checked("predict", np.ravel(answer.predicted), (len(y),))
        predicted = np.minimum(np.maximum(given, 0), len(classes) - 1).astype(small)
        if (predicted != given).any():
            raise ValueError("The classifier's predict returned labels that are not in the data.")
    score = probability = None
    if answer.probabilities is not None:
        shares = _checked("predict_proba", answer.probabilities, (len(y), len(seen)))
        score = probability = _per_class(shares, seen, len(classes), absent=0.0)
    if answer.decisions is not None:
        shape = (len(y),) if len(seen) == 2 else (len(y), len(seen))
        score = _checked("decision_function", answer.decisions, shape)
        if len(classes) > 2:
            margins = np.column_stack([-score, score]) if len(seen) == 2 else score
            score = _per_class(margins, seen, len(classes), absent=margins.min())
    return Predictions(y.astype(small), predicted, score, probability, classes)


def _per_class(columns: np.ndarray, seen: np.ndarray, classes: int, absent: float) -> np.ndarray:
    """A user's own folds may leave a class out of the training rows."""
    if classes == 2:
        return np.ascontiguousarray(columns[:, 1])
    every = np.full((len(columns), classes), absent)
    every[:, seen] = columns
    return every


def _checked(method: str, returned: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    values = np.asarray(returned, dtype=np.float64)
    if values.shape != shape:
        raise ValueError(f"The classifier's {method} returned shape {values.shape}, not {shape}.")
    if np.isnan(values).any():
        raise ValueError(f"The classifier's {method} returned NaN.")
    return values
