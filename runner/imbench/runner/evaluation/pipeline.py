"""The one pipeline: encode, scale, resample, fit. Nothing in it is fitted on held-out rows.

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
from imbench.runner.estimators.specs import parameters_of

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
    X, y = _checked(X, np.asarray(y), np.flatnonzero(np.bincount(train.y)), width)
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


def _checked(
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
