"""Cells of text, held as Arrow columns so that no cell needs a Python string."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Grid:
    """A rectangle of text cells, as they stand in the file.

    Attributes
    ----------
    columns : list of large_string arrays, each of shape (n_rows,)
        The cells. Short rows are padded with empty strings.
    lines : ndarray of int, shape (n_rows,)
        The line of the file on which each row starts.
    widths : ndarray of int, shape (n_rows,)
        How many cells each row had before padding.
    """

    columns: list[pa.Array]
    lines: np.ndarray
    widths: np.ndarray

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[int, Sequence[str | None]]]) -> "Grid":
        """Gather rows into columns.

        Parameters
        ----------
        rows : iterable of (int, sequence of str or None)
            Each row's line number and cells. None becomes a null.

        Returns
        -------
        Grid
            As wide as the widest row.
        """
        lines: list[int] = []
        batches = [pa.array([], pa.large_list(pa.large_string()))]
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            lines += [line for line, _ in batch]
            batches.append(pa.array([cells for _, cells in batch], batches[0].type))
            check_size(len(lines), max(len(cells) for _, cells in batch))
        lists = pa.concat_arrays(batches)
        del batches
        offsets = lists.offsets.to_numpy()
        starts, widths = offsets[:-1], np.diff(offsets)
        check_size(len(lines), widths.max(initial=0))
        cells = pa.concat_arrays([lists.values, pa.array([""], pa.large_string())])
        columns = [
            cells.take(np.where(position < widths, starts + position, len(cells) - 1))
            for position in range(widths.max(initial=0))
        ]
        return cls(columns, np.array(lines, dtype=np.int64), widths)

    def row(self, position: int) -> list[str]:
        """Return one row.

        Parameters
        ----------
        position : int
            The row's position in the grid.

        Returns
        -------
        list of str, of length n_columns
            Its cells, without the blanks around them.
        """
        return [column[position].as_py().strip(BLANKS) for column in self.columns]

    def select(self, rows: np.ndarray, columns: Iterable[int]) -> "Grid":
        """Return a part of the grid.

        Parameters
        ----------
        rows : ndarray of int, shape (n_selected,)
            Positions of rows, rising. There must be at least one.
        columns : iterable of int
            Positions of columns.

        Returns
        -------
        Grid
            Adjacent rows share their memory with this grid.
        """
        if rows[-1] - rows[0] + 1 == len(rows):
            cells = [self.columns[column].slice(rows[0], len(rows)) for column in columns]
        else:
            indices = pa.array(rows)
            cells = [self.columns[column].take(indices) for column in columns]
        return Grid(cells, self.lines[rows], self.widths[rows])

    def to_frame(self) -> pd.DataFrame:
        """Return the cells as a frame.

        Returns
        -------
        DataFrame of str, shape (n_rows, n_columns)
            Trimmed text, indexed by line number.
        """
        columns = (pd.array(trimmed(column), dtype="str") for column in self.columns)
        return pd.DataFrame(dict(enumerate(columns)), index=self.lines)


def to_grid(rows: Iterable[tuple[int, list[str]]]) -> pd.DataFrame:
    """Gather rows of text into a frame.

    Parameters
    ----------
    rows : iterable of (int, list of str)
        Each row's line number and cells.

    Returns
    -------
    DataFrame of str, shape (n_rows, n_columns)
        Trimmed text, indexed by line number. Short rows are padded with empty strings.
    """
    return Grid.from_rows(rows).to_frame()


def characters(cells: pa.Array) -> bytes:
    """Join a column's cells, which is the quickest way to search them all for a character.

    Parameters
    ----------
    cells : large_string array, shape (n_rows,)
        A column.

    Returns
    -------
    bytes
        The UTF-8 of all cells, with nothing between them.
    """
    offsets = _offsets(cells)
    return cells.buffers()[2][offsets[0] : offsets[-1]].to_pybytes()


def is_filled(cells: pa.Array) -> np.ndarray:
    """Find the cells that are not empty.

    Parameters
    ----------
    cells : large_string array, shape (n_rows,)
        A column without nulls.

    Returns
    -------
    ndarray of bool, shape (n_rows,)
        Whether each cell has at least one character.
    """
    offsets = _offsets(cells)
    return offsets[1:] > offsets[:-1]


def trimmed(cells: pa.Array) -> pa.Array:
    """Remove the blanks around each cell.

    Parameters
    ----------
    cells : large_string array, shape (n_rows,)
        A column.

    Returns
    -------
    large_string array, shape (n_rows,)
        The trimmed column.
    """
    # As signed bytes, spaces, control characters and all non-ASCII characters are at most 32.
    may_have_blanks = np.frombuffer(characters(cells), np.int8).min(initial=127) <= ord(" ")
    return pc.utf8_trim(cells, BLANKS) if may_have_blanks else cells


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Find the cells that match a regular expression from start to end.

    Parameters
    ----------
    cells : string array, shape (n_rows,)
        A column without nulls.
    pattern : str
        In the syntax of RE2.

    Returns
    -------
    ndarray of bool, shape (n_rows,)
        Whether each cell matches.
    """
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table that is past the limits.

    Parameters
    ----------
    n_rows, n_columns : int
        The shape of the table, or of the part read so far.

    Raises
    ------
    DataError
        If there are too many columns or cells.
    """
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


def _offsets(cells: pa.Array) -> np.ndarray:
    """Where each cell starts in the data buffer, as Arrow's columnar format lays it out."""
    return np.frombuffer(cells.buffers()[1], np.int64, len(cells) + 1, 8 * cells.offset)
