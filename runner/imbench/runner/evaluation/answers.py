"""What a fitted classifier says about held-out rows, and the checks on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from imbench.methods.metrics import Need as Need
from imbench.methods.metrics import Predictions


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
    """Call the methods of a fitted classifier that are needed."""
    if need is Need.ORDER and (decisions := decisions_of(model, X)) is not None:
        return Answer(None, decisions=decisions)
    if need is Need.ORDER and (probabilities := _call(model, "predict_proba", X)) is not None:
        return Answer(None, probabilities)
    predicted = _call(model, "predict", X)
    if need is not Need.EVERYTHING:
        return Answer(predicted)
    return Answer(predicted, _call(model, "predict_proba", X), decisions_of(model, X))


def decisions_of(model: Any, X: np.ndarray) -> np.ndarray | None:
    """None also for an SVC that scores pairs of classes, and so has no column per class."""
    by_pairs = getattr(model, "decision_function_shape", None) == "ovo" and len(model.classes_) > 2
    return None if by_pairs else _call(model, "decision_function", X)


def _call(model: Any, method: str, X: np.ndarray) -> np.ndarray | None:
    """Each method gets its own copy of the rows."""
    if not hasattr(model, method):
        return None
    rows = X.copy(order="K") if isinstance(X, np.ndarray) else X.copy()
    return np.asarray(getattr(model, method)(rows), dtype=np.float64)


def as_predictions(
    answer: Answer, y: np.ndarray, seen: np.ndarray, classes: tuple[Any, ...]
) -> Predictions:
    """Check an answer, and put it beside the truth. ``seen`` are the labels that were trained on.

    If the answer has no labels, every row gets the first class.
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
