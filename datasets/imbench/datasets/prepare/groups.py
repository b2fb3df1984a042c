"""The rows that must stay on one side of every split: the user's groups, and copies of a row."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from imbench.datasets.dataset import Dataset, number_columns, other_columns, value_codes
from imbench.datasets.errors import DataError

# A table is coarse if no column of numbers or dates has more values than this.
_FEW_VALUES = 20
_FEW_PATTERNS = 64
# A pattern with this many others one step away lies where rows crowd, so it recurs by itself.
_CROWDED = 3
_BLOCK_WIDTH = 128


def with_given_groups(dataset: Dataset, members: pd.Series) -> Dataset:
    """Use exactly the user's groups, even where a row has a copy in another group."""
    notes = list(dataset.notes)
    groups = _member_groups(members, notes)
    copies = copy_groups(dataset.X, row_patterns(dataset.X))
    if copies is not None:
        n_spread = int((pd.Series(groups).groupby(copies).nunique() > 1).sum())
        if n_spread:
            notes.append(
                f"Rows with a duplicate in another group: {n_spread:,}. The groups are kept as "
                "given, so such a row may be tested after its copy was trained on."
            )
    return replace(dataset, groups=groups, grouped_by=members.name, notes=tuple(notes))


def with_found_groups(dataset: Dataset, identifier: pd.Series | None) -> Dataset:
    """Join duplicate rows, and rows that share a recurring identifier.

    Splits by time, and the splits that came with the data, take no account of duplicates.
    """
    if dataset.time is not None:
        if identifier is None:
            return dataset
        note = (
            f"Values of {identifier.name!r} recur, so the scores hold for later rows of the same "
            "population. For the score on new members only, name that column as the group "
            "(--group, or datasets.NAME.group=COLUMN)."
        )
        return replace(dataset, notes=(*dataset.notes, note))
    notes = list(dataset.notes)
    groups = None if identifier is None else _member_groups(identifier, notes)
    patterns = row_patterns(dataset.X)
    copies = copy_groups(dataset.X, patterns)
    if dataset.folds is None:
        groups = merge_groups(groups, copies)
        notes += _duplicate_notes(patterns, copies)
    elif copies is not None:
        n_seen = sum(np.isin(copies[test], copies[train]).sum() for train, test in dataset.folds)
        if n_seen:
            notes.append(f"Test rows that copy a training row: {n_seen:,}. They stay as given.")
    name = None if identifier is None else identifier.name
    return replace(dataset, groups=groups, grouped_by=name, notes=tuple(notes))


def _member_groups(members: pd.Series, notes: list[str]) -> np.ndarray:
    codes, distinct = pd.factorize(members)
    name = members.name or "group"
    notes.append(f"Rows with the same {name!r} stay together: {len(distinct):,} groups.")
    if (is_alone := codes < 0).any():
        codes[is_alone] = len(distinct) + np.arange(is_alone.sum())
        notes.append(f"Rows without a group, each taken to stand alone: {is_alone.sum():,}.")
    if codes.max() == 0:
        raise DataError(f"all rows have the same {name!r}; name another group, or none")
    return codes


def _duplicate_notes(patterns: np.ndarray, copies: np.ndarray | None) -> list[str]:
    n_repeats = len(patterns) - patterns.max() - 1
    n_copies = 0 if copies is None else len(patterns) - copies.max() - 1
    notes = []
    if n_copies:
        notes.append(f"Duplicate rows: {n_copies:,}. Each stays with its original in every split.")
    if n_repeats > n_copies:
        notes.append(
            f"Rows that repeat another, as is natural where columns take few values: "
            f"{n_repeats - n_copies:,}. They count as separate cases."
        )
    return notes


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
