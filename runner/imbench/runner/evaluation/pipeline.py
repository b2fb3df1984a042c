"""The one pipeline: encode, scale, resample, fit, ask. Nothing is fitted on held-out rows.

A cell keeps each stage's result, to share it between settings and classifiers. The model that
``compare`` delivers runs the same stages in a row. A stage gets a function that makes its
estimator, as the global generators are seeded first.
"""

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sklearn.pipeline import Pipeline

from imbench.datasets.dataset import Dataset
from imbench.datasets.prepare.encoder import make_encoder
from imbench.methods.metrics import Need, Predictions
from imbench.runner.blueprints.specs import parameters_of

Maker = Callable[[], Any]


@dataclass(frozen=True)
class TrainingSet:
    """Rows for a classifier, and the fitted ``transformers`` that give others the same columns.

    ``is_encoded`` says that the first of those is the encoder, which takes a DataFrame.
    """

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None = None
    transformers: tuple[Any, ...] = ()
    is_encoded: bool = False

    def held_out(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        """Other rows of the same data set, in these columns."""
        numbers = None if self.is_encoded else data.complete_numbers
        return transformed(
            data.X.iloc[rows] if numbers is None else numbers[rows], self.transformers
        )


def encode_and_scale(
    data: Dataset,
    rows: np.ndarray,
    make_scaler: Maker | None,
    many_categories: Literal["target", "pool"],
    seed: int,
    for_new_rows: bool = False,
) -> TrainingSet:
    """Numbers without gaps need no encoder, unless it is ``for_new_rows``, which may have some."""
    y, numbers, transformers = np.asarray(data.y[rows], dtype=np.int64), data.complete_numbers, []
    if len(np.unique(y)) < 2:
        raise ValueError("The split leaves fewer than two classes among the training rows.")
    seed_globally(seed)
    if is_encoded := numbers is None or for_new_rows:
        frame = data.X.iloc[rows]
        transformers.append(make_encoder(frame, many_categories, seed))
        X = transformers[0].fit_transform(frame, y)
    if numbers is not None:  # in both cases the same array, as its layout decides how sums round
        X = numbers[rows]
    if make_scaler:
        transformers.append(make_scaler())
        X = transformers[-1].fit_transform(X)
    groups = None if data.groups is None else data.groups[rows]
    return TrainingSet(_dense(X), y, groups, tuple(transformers), is_encoded)


def resample(train: TrainingSet, make_sampler: Maker, seed: int) -> TrainingSet:
    """The steps of a chain that change the columns join the transformers. The groups are lost."""
    seed_globally(seed)
    sampler = make_sampler()
    X, y = sampler.fit_resample(train.X.copy(), train.y.copy())
    steps = [step for _, step in sampler.steps] if isinstance(sampler, Pipeline) else []
    added = [s for s in steps if hasattr(s, "transform") and not hasattr(s, "fit_resample")]
    X = _dense(X)
    width = X.shape[-1] if added else train.X.shape[1]
    X, y = _checked_rows(X, np.asarray(y), np.flatnonzero(np.bincount(train.y)), width)
    return TrainingSet(X, y, None, (*train.transformers, *added), train.is_encoded)


def fit(train: TrainingSet, make_classifier: Maker, seed: int) -> Any:
    """A classifier, fitted on a copy of the rows, and with their groups if it takes those."""
    seed_globally(seed)
    model = make_classifier()
    takes_groups = train.groups is not None and "groups" in parameters_of(type(model).fit)
    extra = {"groups": np.array(train.groups)} if takes_groups else {}
    model.fit(train.X.copy(), train.y.copy(), **extra)
    return model


def transformed(X: Any, transformers: Sequence[Any]) -> np.ndarray:
    for transformer in transformers:
        X = transformer.transform(X)
        X = X.toarray() if hasattr(X, "toarray") else X
    return _dense(X)


def seed_globally(seed: int) -> None:
    """Code that draws from the global generators must not depend on what ran before it."""
    np.random.seed(seed)
    random.seed(seed)


@contextlib.contextmanager
def global_generators_restored() -> Iterator[None]:
    """For a fit in the user's own process, whose other random draws must not become seeded."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def _dense(X: Any) -> np.ndarray:
    return np.ascontiguousarray(X.toarray() if hasattr(X, "toarray") else X, dtype=np.float64)


def _checked_rows(
    X: np.ndarray, y: np.ndarray, given: np.ndarray, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    if y.ndim != 1 or X.shape != (len(y), columns):
        raise ValueError(
            f"The sampler returned the wrong shape: X {X.shape} and y {y.shape}, "
            f"from rows of {columns} columns."
        )
    if not np.isfinite(X).all():
        raise ValueError("The sampler returned NaN or infinite values.")
    if not np.array_equal(returned := np.unique(y), given):
        raise ValueError(f"The sampler returned the labels {returned[:12]}, and not {given[:12]}.")
    return X, y.astype(np.int64)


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
        given = _checked_output("predict", np.ravel(answer.predicted), (len(y),))
        predicted = np.minimum(np.maximum(given, 0), len(classes) - 1).astype(small)
        if (predicted != given).any():
            raise ValueError("The classifier's predict returned labels that are not in the data.")
    score = probability = None
    if answer.probabilities is not None:
        shares = _checked_output("predict_proba", answer.probabilities, (len(y), len(seen)))
        score = probability = _per_class(shares, seen, len(classes), absent=0.0)
    if answer.decisions is not None:
        shape = (len(y),) if len(seen) == 2 else (len(y), len(seen))
        score = _checked_output("decision_function", answer.decisions, shape)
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


def _checked_output(method: str, returned: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    values = np.asarray(returned, dtype=np.float64)
    if values.shape != shape:
        raise ValueError(f"The classifier's {method} returned shape {values.shape}, not {shape}.")
    if np.isnan(values).any():
        raise ValueError(f"The classifier's {method} returned NaN.")
    return values
