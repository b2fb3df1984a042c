"""Cells of text, and the limits on how many there may be.

A column of cells is an Arrow array of large strings, so that no cell needs a Python string.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.errors import DataError
from imbench.datasets.limits import MAX_CELLS, MAX_ENCODED_COLUMNS

_BATCH_ROWS = 256
# Spaces, with the no-break, zero-width and ideographic ones, and the marks and padding of exports.
BLANKS = " \0\t\r\n\u00a0\u202f\u200b\u3000\ufeff\x1a"

# Eight bytes for each of the copies that reading, preparing and encoding hold at one time.
_BYTES_PER_CELL = 4 * 8


@dataclass(frozen=True)
class TextGrid:
    """A rectangle of text cells, as they stand in the file. Short rows are padded with ""."""

    columns: list[pa.Array]
    lines: np.ndarray  # the line of the file on which each row starts
    widths: np.ndarray  # how many cells each row had before padding

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[int, Sequence[str | None]]]) -> "TextGrid":
        """Gather each row's line number and cells into columns. None becomes a null."""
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
        """The cells of one row, without the blanks around them."""
        return [column[position].as_py().strip(BLANKS) for column in self.columns]

    def select(self, rows: np.ndarray, columns: Iterable[int]) -> "TextGrid":
        """A part of the grid. `rows` rise and are not empty; adjacent ones are not copied."""
        if rows[-1] - rows[0] + 1 == len(rows):
            cells = [self.columns[column].slice(rows[0], len(rows)) for column in columns]
        else:
            indices = pa.array(rows)
            cells = [self.columns[column].take(indices) for column in columns]
        return TextGrid(cells, self.lines[rows], self.widths[rows])

    def to_frame(self) -> pd.DataFrame:
        """The trimmed cells, indexed by line number."""
        columns = (pd.array(trimmed(column), dtype="str") for column in self.columns)
        return pd.DataFrame(dict(enumerate(columns)), index=self.lines)


def to_grid(rows: Iterable[tuple[int, list[str]]]) -> pd.DataFrame:
    """A frame of trimmed text, from each row's line number and cells."""
    return TextGrid.from_rows(rows).to_frame()


def characters(cells: pa.Array) -> bytes:
    """The UTF-8 of all cells, joined: the quickest way to search them for a character."""
    offsets = _offsets(cells)
    return cells.buffers()[2][offsets[0] : offsets[-1]].to_pybytes()


def is_filled(cells: pa.Array) -> np.ndarray:
    """Which cells have a character."""
    offsets = _offsets(cells)
    return offsets[1:] > offsets[:-1]


def trimmed(cells: pa.Array) -> pa.Array:
    """The cells without the blanks around them."""
    # As signed bytes, spaces, control characters and all non-ASCII characters are at most 32.
    may_have_blanks = np.frombuffer(characters(cells), np.int8).min(initial=127) <= ord(" ")
    return pc.utf8_trim(cells, BLANKS) if may_have_blanks else cells


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells match an RE2 pattern from start to end."""
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def is_in(cells: pa.Array, words: Collection[str]) -> np.ndarray:
    return pc.is_in(cells, pa.array(words, cells.type)).to_numpy(zero_copy_only=False)


def _offsets(cells: pa.Array) -> np.ndarray:
    """Where each cell starts in the data buffer, as Arrow's columnar format lays it out."""
    return np.frombuffer(cells.buffers()[1], np.int64, len(cells) + 1, 8 * cells.offset)


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table, or the part read so far, that is past the limits."""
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


def check_expansion(n_rows: int, n_columns: int) -> None:
    """Refuse sparse or packed data whose dense form is past the limits or the memory."""
    check_size(n_rows, n_columns)
    needed, usable = _BYTES_PER_CELL * int(n_rows) * int(n_columns), _usable_bytes()
    if needed > usable:
        raise DataError(
            f"as a dense table of {n_rows:,} rows by {n_columns:,} columns the data need about "
            f"{needed / 1e9:.1f} GB of memory, and {usable / 1e9:.1f} GB are available; "
            "use a sample of the rows, or fewer columns"
        )


def _usable_bytes() -> int:
    usable = psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS"):  # Linux and FreeBSD
        process = psutil.Process()
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            usable = min(usable, cap - process.memory_info().vms)
    return max(int(usable), 0)
