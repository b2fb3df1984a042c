"""Samples of pooled credit data with a chosen size and overlap, for the DP-SVM experiments."""

from functools import cache

import numpy as np
import pandas as pd

from imbench.datasets.catalogue.bundled import read_bundled
from imbench.datasets.dataset import Dataset
from imbench.datasets.errors import DataError

_N_FEATURES = 5
_ROWS_PER_POSITIVE = 4
# The columns that say the same of an applicant in the two Australian sources.
_AUSTRALIAN_KEY = ["A2", "A3", "A7", "A10", "A13"]
_CRX_KEY = ["A2", "A3", "A8", "A11", "A14"]


def credit_pool(*, n_rows: int = 600, overlap: float = 0.4, random_state: int = 0) -> Dataset:
    """Draw a shuffled sample, a quarter of it positive, from three pooled credit data sets.

    The labels chose and signed the features, so scores say nothing about real credit scoring.

    Parameters
    ----------
    n_rows : int
        The size of the sample.
    overlap : float
        The share of each class that lies where the classes overlap on Fisher's discriminant.
    random_state : int
        The seed of the draw.
    """
    if not isinstance(n_rows, int) or n_rows < 2 * _ROWS_PER_POSITIVE:
        raise DataError(f"credit_pool needs a whole n_rows of at least 8, not {n_rows!r}")
    if not isinstance(overlap, int | float) or not 0 <= overlap <= 1:
        raise DataError(f"credit_pool needs an overlap from 0 to 1, not {overlap!r}")
    rng = np.random.default_rng(random_state)
    X, y, applicants = _pool()
    is_overlapping = _in_overlap(X, y)
    available = _one_row_each(applicants, rng)

    n_positive = n_rows // _ROWS_PER_POSITIVE
    drawn = []
    for label, size in ((1, n_positive), (0, n_rows - n_positive)):
        n_overlapping = round(overlap * size)
        for overlapping, count in ((True, n_overlapping), (False, size - n_overlapping)):
            rows = available[(y[available] == label) & (is_overlapping[available] == overlapping)]
            if count > len(rows):
                raise DataError(
                    f"credit_pool has {len(rows)} {'overlapping' if overlapping else 'clean'} "
                    f"{'positive' if label else 'negative'} rows, and n_rows={n_rows} with "
                    f"overlap={overlap} takes {count}; ask for fewer rows"
                )
            drawn.append(rng.choice(rows, count, replace=False))
    rows = rng.permutation(np.concatenate(drawn))
    return Dataset(
        pd.DataFrame(X[rows], columns=[f"x{i + 1}" for i in range(_N_FEATURES)]), y[rows]
    )


@cache
def _pool() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The stacked features and labels, and a number per applicant."""
    german = read_bundled("german/german.data-numeric.txt", [2], separator=" ")
    australian = read_bundled("australian/australian.dat", [1])
    crx = read_bundled("crx/crx.dat", ["positive"])
    sources = (german, australian, crx)
    keys = np.vstack([australian.X[_AUSTRALIAN_KEY], crx.X[_CRX_KEY]])
    shared = np.unique(keys, axis=0, return_inverse=True)[1]
    return (
        np.vstack([_strongest_features(source) for source in sources]),
        np.concatenate([source.y for source in sources]),
        np.concatenate([np.arange(len(german.y)), len(german.y) + shared]),
    )


def _strongest_features(source: Dataset) -> np.ndarray:
    """The columns most correlated with the label, standardised, and higher for positives."""
    X = pd.get_dummies(source.X, dtype=float)
    # Of a two-valued column's two indicators, the second says all.
    pairs = [name for name in source.X.select_dtypes("str") if source.X[name].nunique() == 2]
    X = X.drop(columns=[f"{name}_{source.X[name].min()}" for name in pairs]).to_numpy()
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    correlation = standard.T @ (source.y - source.y.mean())
    strongest = np.argsort(-np.abs(correlation), kind="stable")[:_N_FEATURES]
    return standard[:, strongest] * np.sign(correlation[strongest])


def _in_overlap(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether each row's Fisher score falls short of clearing nine tenths of the other class."""
    means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    within = X - means[y]
    score = (X * np.linalg.solve(within.T @ within, means[1] - means[0])).sum(axis=1)
    return np.where(
        y == 1, score <= np.quantile(score[y == 0], 0.9), score >= np.quantile(score[y == 1], 0.1)
    )


def _one_row_each(applicants: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random one of each applicant's rows: twins would leak between folds."""
    order = rng.permutation(len(applicants))
    return order[np.unique(applicants[order], return_index=True)[1]]
