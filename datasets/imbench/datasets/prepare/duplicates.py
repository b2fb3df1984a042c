"""Keeping copies of a row on one side of every split."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from imbench.datasets.dataset import Dataset, kind_of

# A table is coarse if no column of numbers or dates has more values than this.
_FEW_VALUES = 20
_FEW_PATTERNS = 64
# A pattern with this many others one step away lies where rows crowd, so it recurs by itself.
_CROWDED = 3


def duplicate_groups(dataset: Dataset) -> np.ndarray | None:
    """A group number per row that joins copied rows and the data set's own groups.

    Rows that agree by chance, as in a table of a few yes/no columns, are not joined. The result is
    None if there are neither copies nor groups.
    """
    return merge_groups(dataset.groups, copy_groups(dataset.X, row_patterns(dataset.X)))


def row_patterns(X: pd.DataFrame) -> np.ndarray:
    """A number per row, from 0 up, that is equal where the rows are equal."""
    patterns = np.zeros(len(X), dtype=np.int64)
    for _, column in X.items():
        codes, values = pd.factorize(column, use_na_sentinel=False)
        patterns, distinct = pd.factorize(patterns * len(values) + codes)
        if len(distinct) == len(X):
            break
    return patterns


def copy_groups(X: pd.DataFrame, patterns: np.ndarray) -> np.ndarray | None:
    """Groups that join equal rows where chance does not explain them, or None if there are none."""
    sizes = np.bincount(patterns)
    if len(sizes) == len(X):
        return None
    _, examples = np.unique(patterns, return_index=True)
    codes = [pd.factorize(column, use_na_sentinel=False)[0][examples] for _, column in X.items()]
    expected = _expected_twins(codes, sizes)
    is_rare = expected < 1
    pairs = zip(X.dtypes, codes, strict=True)
    if all(kind_of(dtype) == "text" or column.max() < _FEW_VALUES for dtype, column in pairs):
        is_rare &= _neighbours(codes) < _CROWDED
        are_few = len(sizes) <= min(_FEW_PATTERNS, len(X) / 3) and len(codes) <= _FEW_VALUES
        if are_few or len(codes) == 1 or (sizes[is_rare] - 1).sum() < (sizes - 1).sum() / 10:
            return None
    # A Poisson count with mean m, given that it is not zero, exceeds one by about m / 2.
    repeats_by_chance = expected[is_rare].sum() / 2
    if (sizes[is_rare] - 1).sum() <= 2 * repeats_by_chance:
        return None
    return pd.factorize(np.where(is_rare[patterns], patterns, len(sizes) + np.arange(len(X))))[0]


def merge_groups(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    """The smallest groups that keep together whatever either grouping does."""
    if first is None or second is None:
        return second if first is None else first
    first, second = pd.factorize(first)[0], pd.factorize(second)[0] + len(first)
    links = coo_array((np.ones(len(first)), (first, second)), shape=(2 * len(first),) * 2)
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _expected_twins(codes: list[np.ndarray], sizes: np.ndarray) -> np.ndarray:
    """How many rows would have each pattern if the columns were independent.

    A pattern's own rows are left out of the frequencies, or its copies would vouch for each other.
    """
    n_rows = sizes.sum()
    expected = np.full(len(sizes), float(n_rows))
    for column in codes:
        others = np.bincount(column, weights=sizes)[column] - sizes
        expected *= others / np.maximum(n_rows - sizes, 1)
    return expected


def _neighbours(codes: list[np.ndarray]) -> np.ndarray:
    """For each pattern, in how many columns a change of that one value gives another pattern."""
    # A pattern's key is the wrapping sum of a random number per value, so one is easily taken out.
    rng = np.random.default_rng(0)
    keys = [rng.integers(2**63, size=column.max() + 1, dtype=np.uint64) for column in codes]
    whole = sum(key[column] for key, column in zip(keys, codes, strict=True))
    counts = np.zeros(len(codes[0]), dtype=np.int64)
    for key, column in zip(keys, codes, strict=True):
        alike = pd.factorize(whole - key[column])[0]
        counts += np.bincount(alike)[alike] > 1
    return counts
