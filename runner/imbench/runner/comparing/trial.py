"""One cell of the finished model: fit it, and try it on held-out rows. This runs in a worker."""

from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from imbench.datasets.dataset import Dataset, Rows, as_floats, kind_of
from imbench.methods.metrics import Predictions, auc
from imbench.runner.comparing.model import DecisionModel
from imbench.runner.evaluation.fold import observed
from imbench.runner.planning.cells import Result

# Bounds on the work of shuffling columns, over all folds.
MOST_COLUMNS = 50
MOST_ROWS = 1200


@dataclass(frozen=True)
class TestRows:
    """Labelled rows that play no part in picking or fitting."""

    X: pd.DataFrame
    y: np.ndarray


@dataclass(frozen=True)
class Trial:
    """``params`` are those of the model that are plain values, and so no part of its blueprint.

    ``columns`` are shuffled to find their importance, in the share of ``MOST_ROWS`` that falls to
    one of ``n_trials``. A fold without held-out rows gives the model that is delivered: it is
    handed back, and tried on the ``test`` rows if there are any.
    """

    params: dict[str, Any]
    columns: list[str]
    n_trials: int
    test: TestRows | None = None

    def __call__(self, model: DecisionModel, data: Dataset, fold: Rows) -> Result:
        train, rows = fold
        with observed():  # the options' cells have reported these warnings
            model.set_params(**self.params).fit_rows(data, train)
            delivered = None if len(rows) else cloudpickle.dumps(model)
            held_out = TestRows(data.X.iloc[rows], data.y[rows]) if len(rows) else self.test
            if held_out is None:
                return Result("ok", model=delivered)
            X, y = held_out.X, held_out.y
            importance = _importance(model, X, y, self.columns, MOST_ROWS // self.n_trials)
            predictions = _as_predictions(y, *model.assess(X))
        return Result("ok", "", {"importance": importance}, predictions, model=delivered)


def _as_predictions(y: np.ndarray, probabilities: np.ndarray, predicted: np.ndarray) -> Predictions:
    classes = tuple(range(probabilities.shape[1]))
    shares = probabilities[:, 1] if len(classes) == 2 else probabilities
    return Predictions(y, predicted, shares, shares, classes)


def _importance(
    model: DecisionModel, X: pd.DataFrame, y: np.ndarray, columns: list[str], most_rows: int
) -> list[float]:
    """The AUC lost when a column's values are replaced by those of rows drawn at random."""
    rng, (classes, y) = np.random.default_rng(0), np.unique(y, return_inverse=True)
    # The AUC does not depend on the classes' sizes, so a sample of each will do.
    per_class = max(most_rows // len(classes), 10)
    members = (np.flatnonzero(y == place) for place in range(len(classes)))
    rows = np.concatenate([rng.permutation(own)[:per_class] for own in members])
    copies = X.iloc[np.tile(rows, len(columns) + 1)].reset_index(drop=True)
    for place, name in enumerate(columns, start=1):
        sources = np.tile(rows, (len(columns) + 1, 1))
        sources[place] = rng.integers(len(y), size=len(rows))
        copies[name] = X[name].array.take(sources.ravel())
    blocks = np.split(model.assess(copies)[0][:, classes], len(columns) + 1)
    areas = np.array([auc(_as_predictions(y[rows], block, y[rows])) for block in blocks])
    return list(np.nan_to_num(areas[0] - areas[1:]).tolist())


def promising_columns(data: Dataset) -> list[str]:
    """All the columns, or of a wide table the text columns and those most tied to the labels."""
    if data.X.shape[1] <= MOST_COLUMNS:
        return list(data.X.columns)
    is_rare = data.y != np.bincount(data.y).argmax()

    def strength(column: pd.Series) -> float:
        if kind_of(column.dtype) == "text":
            return np.inf
        values = as_floats(column)
        with np.errstate(all="ignore"):
            gap = np.nanmean(values[is_rare]) - np.nanmean(values[~is_rare])
            return float(np.nan_to_num(abs(gap) / np.nanstd(values)))

    strengths = {str(name): strength(column) for name, column in data.X.items()}
    return sorted(strengths, key=strengths.__getitem__, reverse=True)[:MOST_COLUMNS]
