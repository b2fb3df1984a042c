"""Giving a new data set its groups, and notes on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from imbench.datasets.dataset import Dataset
from imbench.datasets.errors import DataError
from imbench.datasets.prepare.duplicates import copy_groups, merge_groups, row_patterns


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
