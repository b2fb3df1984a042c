"""Finding columns that carry nothing to learn from, or that give the label away."""

import numpy as np
import pandas as pd

from imbench.datasets.dataset import as_floats, kind_of
from imbench.datasets.io.columns import is_named_as_code, is_named_as_id
from imbench.datasets.limits import MAX_CATEGORIES

# With fewer rows than this, all values of an honest column may differ by chance.
_ENOUGH_ROWS = 20
_GIVEAWAY = 0.99


def is_constant(column: pd.Series) -> bool:
    """Whether all values are the same or missing. A mark that is present or absent does vary."""
    if kind_of(column.dtype) == "text":
        return column.nunique(dropna=False) == 1
    return not column.min() < column.max() and column.isna().nunique() == 1


def is_identifier(column: pd.Series) -> bool:
    """Whether a column names rows instead of describing them. Pass it without duplicate rows."""
    kind = kind_of(column.dtype)
    if kind == "date" or (kind == "number" and (as_floats(column) % 1 > 0).any()):
        return False
    values, name = column.dropna(), str(column.name)
    n_distinct = values.nunique()
    if is_named_as_id(name) and n_distinct > min(MAX_CATEGORIES, max(2, len(values) / 2)):
        return True
    if len(values) < _ENOUGH_ROWS:
        return False
    if kind == "text":
        return n_distinct > 0.9 * len(values)
    is_counter = values.max() - values.min() < 2 * len(values)
    return n_distinct == len(values) and (is_counter or is_named_as_code(name))


def restates_label(column: pd.Series, y: np.ndarray) -> bool:
    """Whether a column is the label in other words, or is filled for just one of the classes."""
    is_missing = column.isna().to_numpy()
    if (is_missing == y).all() or (is_missing != y).all():
        return True
    return all(_is_uniform(column[y == label]) for label in (0, 1)) and column.nunique() == 2


def gives_label_away(column: pd.Series, y: np.ndarray) -> bool:
    """Whether one column alone tells the classes apart almost without error."""
    if kind_of(column.dtype) == "text":
        return _area_under_curve(_rate_among_other_rows(column, y), y) >= _GIVEAWAY
    values = as_floats(column)
    is_missing = np.isnan(values)
    ends = (-np.inf, np.inf) if is_missing.any() else (0.0,)
    areas = [_area_under_curve(np.where(is_missing, end, values), y) for end in ends]
    return any(max(area, 1 - area) >= _GIVEAWAY for area in areas)


def _is_uniform(values: pd.Series) -> bool:
    return bool((values == values.iloc[0]).all())


def _rate_among_other_rows(column: pd.Series, y: np.ndarray) -> np.ndarray:
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    others = np.bincount(codes)[codes] - 1
    return (np.bincount(codes, weights=y)[codes] - y + y.mean()) / (others + 1)


def _area_under_curve(scores: np.ndarray, y: np.ndarray) -> float:
    negatives, positives = np.sort(scores[y == 0]), np.sort(scores[y == 1])
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean() / (2 * len(negatives)))
