"""Keeping copies of a row on one side of every split."""

from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from imbench.datasets.dataset import Dataset
from imbench.datasets.prepare.arrays import number_columns, other_columns, value_codes

# A table is coarse if no column of numbers or dates has more values than this.
_FEW_VALUES = 20
_FEW_PATTERNS = 64
# A pattern with this many others one step away lies where rows crowd, so it recurs by itself.
_CROWDED = 3
_BLOCK_WIDTH = 128


def duplicate_groups(dataset: Dataset) -> np.ndarray | None:
    """Find the rows that must stay on one side of every split.

    Parameters
    ----------
    dataset : Dataset
        Any data set. Its own groups are returned as they are.

    Returns
    -------
    ndarray of shape (n_rows,) or None
        A group number per row that joins copied rows, or None if there are none. Rows that agree
        by chance, as in a table of a few yes/no columns, are not joined. Nor are any rows of a
        data set that has its own folds or is ordered in time.
    """
    if dataset.groups is not None or dataset.folds is not None or dataset.time is not None:
        return dataset.groups
    return copy_groups(dataset.X, row_patterns(dataset.X))


def row_patterns(X: pd.DataFrame) -> np.ndarray:
    """A number per row, from 0 up, that is equal where the rows are equal."""
    # Only the rows that still have a twin need to be compared in the next column.
    tied = np.arange(len(X))
    shared = np.zeros(len(X), dtype=np.int64)
    numbers = number_columns(X)[1]
    # Most tables are told apart by their first columns. The rest of a wide one is taken in blocks.
    starts = range(_BLOCK_WIDTH // 2, numbers.shape[1], _BLOCK_WIDTH)
    for values in chain(
        numbers.T[: starts.start],
        (column for _, column in other_columns(X)),
        (numbers[:, start : start + _BLOCK_WIDTH] for start in starts),
    ):
        codes = value_codes(values[tied] if values.ndim == 1 else _as_bytes(values[tied]))
        shared = pd.factorize(shared * (codes.max() + 1) + codes)[0]
        has_twin = np.bincount(shared)[shared] > 1
        tied, shared = tied[has_twin], shared[has_twin]
        if not len(tied):
            return np.arange(len(X))
    patterns = np.arange(len(X))
    patterns[tied] = len(X) + shared
    return pd.factorize(patterns)[0]


def _as_bytes(rows: np.ndarray) -> np.ndarray:
    # Adding zero turns -0.0 into 0.0, and NaN has many bit patterns.
    rows = np.ascontiguousarray(np.where(np.isnan(rows), np.nan, rows + 0.0))
    return np.array([row.tobytes() for row in rows], dtype=object)


def copy_groups(X: pd.DataFrame, patterns: np.ndarray) -> np.ndarray | None:
    """Groups that join equal rows where chance does not explain them, or None if there are none."""
    sizes = np.bincount(patterns)
    if len(sizes) == len(X):
        return None
    examples = np.empty(len(sizes), dtype=np.int64)
    examples[patterns] = np.arange(len(X))
    expected = np.full(len(sizes), float(len(X)))
    codes, is_coarse = [], True
    numbers = (("number", values) for values in number_columns(X)[1].T)
    for kind, values in chain(numbers, other_columns(X)):
        column = value_codes(values[examples])
        expected *= _share_among_other_rows(column, sizes)
        is_coarse &= kind == "text" or column.max() < _FEW_VALUES
        if is_coarse:
            codes.append(column.astype(np.min_scalar_type(column.max() + 1)))
        elif expected.sum() < 1e-6:  # further columns can only lower it
            break
    is_rare = expected < 1
    if is_coarse:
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


def _share_among_other_rows(column: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """How common each pattern's value is, in one column.

    A pattern's own rows are left out of the frequencies, or its copies would vouch for each other.
    """
    others = np.bincount(column, weights=sizes)[column] - sizes
    return others / np.maximum(sizes.sum() - sizes, 1)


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
