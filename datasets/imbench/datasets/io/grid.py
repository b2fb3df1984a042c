"""Rows of text, gathered into columns without keeping a Python string per cell."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.errors import DataError
from imbench.datasets.limits import MAX_CELLS, MAX_ENCODED_COLUMNS

_BATCH_ROWS = 256
# Spaces, with the no-break, zero-width and ideographic ones, and the marks and padding of exports.
BLANKS = " \0\t\r\n\u00a0\u202f\u200b\u3000\ufeff\x1a"


def to_grid(rows: Iterable[tuple[int, list[str]]]) -> pd.DataFrame:
    """A frame of trimmed text, indexed by the rows' numbers. Short rows are padded with ''."""
    numbers: list[int] = []
    batches = []
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        numbers += [number for number, _ in batch]
        batches.append(pa.array([cells for _, cells in batch], pa.list_(pa.large_string())))
        check_size(len(numbers), max(len(cells) for _, cells in batch))
    if not batches:
        return pd.DataFrame()
    lists = pa.concat_arrays(batches)
    del batches
    return lists_to_grid(lists, numbers)


def lists_to_grid(lists: pa.ListArray, numbers: Sequence[int]) -> pd.DataFrame:
    """As `to_grid`, for rows that are already in Arrow's form."""
    offsets = lists.offsets.to_numpy()
    starts, lengths = offsets[:-1], np.diff(offsets)
    check_size(len(numbers), lengths.max())
    columns = {}
    for position in range(lengths.max()):
        cells = lists.values.take(pa.array(starts + position, mask=lengths <= position))
        columns[position] = pd.array(pc.utf8_trim(cells.fill_null(""), BLANKS), dtype="str")
    return pd.DataFrame(columns, index=numbers)


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table that is past the limits."""
    if n_columns > MAX_ENCODED_COLUMNS:
        raise DataError(
            f"the data take {n_columns:,} columns and the limit is {MAX_ENCODED_COLUMNS:,}; "
            "keep fewer columns"
        )
    if int(n_rows) * int(n_columns) > MAX_CELLS:
        raise DataError(
            f"the data take at least {n_rows:,} rows by {n_columns:,} columns and the limit is "
            f"{MAX_CELLS:,} cells; use a sample of the rows, or fewer columns"
        )
