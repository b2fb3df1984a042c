"""One table from training and test tables, with the folds that they make."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from imbench.datasets.dataset import Rows
from imbench.datasets.prepare.features import as_categories, conform, text_columns
from imbench.datasets.prepare.groups import row_patterns


def stack(tables: Sequence[pd.DataFrame], unused: Collection[str] = ()) -> pd.DataFrame:
    """All tables' rows, with the first one's columns and types. The rest may lack `unused` ones."""
    first = tables[0]
    model = first.drop(columns=list(unused))
    text = text_columns(model)
    parts = [first.assign(**{name: as_categories(first[name]) for name in text})]
    for table in tables[1:]:
        if table.attrs.get("headerless") and table.shape[1] == first.shape[1]:
            table = table.set_axis(first.columns, axis=1)
        parts.append(conform(table, model, "test rows"))
    stacked = pd.concat(parts, ignore_index=True)
    for name in text:
        if isinstance(first[name].dtype, pd.CategoricalDtype):
            declared = as_categories(pd.Series(first[name].cat.categories)).cat.categories
            found = as_categories(stacked[name])
            stacked[name] = found.cat.set_categories(declared.union(found.cat.categories))
        else:
            stacked[name] = stacked[name].astype("str")
    return stacked


def join_partitions(tables: Sequence[pd.DataFrame]) -> tuple[pd.DataFrame, tuple[Rows, ...]]:
    """Find the one table whose rows the files of a cross-validation repeat.

    Parameters
    ----------
    tables : sequence of DataFrame
        The first fold's training and test rows, then the second fold's, and so on.

    Returns
    -------
    table : DataFrame
        Each row once, in the order of the test files. Copies within a fold stay separate rows.
    folds : tuple of (train, test)
        Row numbers that give back each file, in its own order.
    """
    stacked = stack(tables)
    patterns = row_patterns(stacked)
    files = np.split(patterns, np.cumsum([len(table) for table in tables])[:-1])
    pairs = list(zip(files[::2], files[1::2], strict=True))
    n_patterns = patterns.max() + 1
    copies = np.max([np.bincount(np.r_[pair], minlength=n_patterns) for pair in pairs], axis=0)
    first_slot = copies.cumsum() - copies
    n_tested = np.zeros(n_patterns, dtype=np.int64)
    slots = []
    for train, test in pairs:
        # Equal rows take turns in the test fold, so that each is tested once per round.
        rows = np.r_[test, train]
        turn = n_tested[rows] + pd.Series(rows).groupby(rows).cumcount().to_numpy()
        slots.append(np.split(first_slot[rows] + turn % copies[rows], [len(test)])[::-1])
        n_tested += np.bincount(test, minlength=n_patterns)
    order = pd.unique(np.concatenate([fold[side] for side in (1, 0) for fold in slots]))
    row_of = np.empty(copies.sum(), dtype=np.int64)
    row_of[order] = np.arange(len(order))
    examples = np.repeat(np.unique(patterns, return_index=True)[1], copies)
    table = stacked.iloc[examples[order]].reset_index(drop=True)
    return table, tuple((row_of[train], row_of[test]) for train, test in slots)
