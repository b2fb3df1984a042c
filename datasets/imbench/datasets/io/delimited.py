"""Text whose cells are delimited by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import TextGrid, check_size

# In order of preference: a semicolon file may be full of commas, but seldom the other way round.
_DELIMITERS = ("\t", ";", "|", ",", "\uff0c")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 500_000
_FEWEST_SAMPLE_LINES = 12
# Small blocks stay in the processor's cache, but each costs some time for every column.
_BLOCK_BYTES = 1 << 22
_BLOCK_BYTES_PER_COLUMN = 1 << 11


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quote: str

    def read(self, text: str) -> Iterator[list[str]]:
        lines: Iterator[str] = io.StringIO(text)
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines, delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True
        )


def parse_delimited(text: str) -> tuple[TextGrid, str]:
    """Every row of the text, titles included, and the delimiter. Lines end in a line feed."""
    dialect, width = _find_dialect(_sample(text))
    if dialect.delimiter == " " and dialect.quote not in text:
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    cells = _split_with_arrow(text, dialect, width) or TextGrid.from_rows(_rows(text, dialect))
    return cells, dialect.delimiter


def _sample(text: str) -> str:
    """Whole lines from the top: a few hundred, or a dozen if they are very long."""
    end = 0
    for n_lines in range(5 * _SAMPLE_ROWS):
        if end > _SAMPLE_CHARACTERS and n_lines >= _FEWEST_SAMPLE_LINES:
            break
        end = text.find("\n", end) + 1 or len(text)
    return text[:end]


def _find_dialect(sample: str) -> tuple[_Dialect, int]:
    """The dialect that cuts the most lines into one and the same number of cells; that number."""
    candidates = [_measure(sample, mark) for mark in _DELIMITERS if mark in sample]
    regularity, dialect, width = max(
        candidates, key=lambda candidate: candidate[0], default=(0.0, _Dialect(",", '"'), 1)
    )
    # Spaces also occur inside values, so they are the last resort.
    if regularity < 0.5 and (spaced := _measure(sample, " "))[0] > 0.5:
        return spaced[1:]
    return (dialect, width) if regularity else (_Dialect("\t", '"'), 1)


def _measure(sample: str, delimiter: str) -> tuple[float, _Dialect, int]:
    """The share of rows that have the usual width, the dialect, and that width."""
    dialect = _Dialect(delimiter, _find_quote(sample, delimiter))
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # a very long cell ends the sample
        widths.update(len(row) for row in islice(dialect.read(sample), _SAMPLE_ROWS) if row)
    usual = max((width for width in widths if width > 1), key=widths.__getitem__, default=0)
    return widths[usual] / max(widths.total(), 1), dialect, usual


def _find_quote(sample: str, delimiter: str) -> str:
    """Single quotation marks count only if they enclose whole cells, unlike the one in 't Zand."""
    if "'" not in sample:
        return '"'
    edge = f"[{re.escape(delimiter)}\n]"
    padded = f"\n{sample}\n"
    rest, n_enclosed = re.subn(rf"(?<={edge}) *'(?:[^'\n]|'')*' *(?={edge})", "", padded)
    return "'" if n_enclosed and not re.search(rf"{edge} ?['\"]", rest) else '"'


def _split_with_arrow(text: str, dialect: _Dialect, width: int) -> TextGrid | None:
    """The same cells as `_rows` gives, several times as fast; None for text that needs `_rows`.

    Arrow does not skip spaces before a quotation mark, or object to one that does not close.
    """
    last_line = text[text.rfind("\n", 0, -1) + 1 :]
    is_left_open = last_line.count(dialect.quote) % 2
    if is_left_open or not dialect.delimiter.isascii() or _has_loose_spaces(text, dialect):
        return None
    try:
        columns, odd_rows = _read_regular_rows(text, dialect, width)
    except pa.ArrowInvalid:
        return None
    n_rows = len(columns[0]) + len(odd_rows)
    regular_rows = np.delete(np.arange(n_rows), list(odd_rows))
    breaks = np.zeros(n_rows, dtype=np.int64)
    if n_breaks := text.count("\n") + (not text.endswith("\n")) - n_rows:
        breaks[regular_rows] = sum(pc.count_substring(c, "\n").to_numpy() for c in columns)
        broken = np.flatnonzero(breaks[regular_rows])
        rows = zip(*(column.take(broken).to_pylist() for column in columns), strict=True)
        if breaks.sum() != n_breaks or any(_swallows_rows(r, dialect.delimiter) for r in rows):
            return None
    lines = 1 + np.arange(n_rows) + breaks.cumsum() - breaks
    regular = TextGrid(columns, lines[regular_rows], np.full(len(regular_rows), width))
    odd = TextGrid.from_rows((lines[i], next(dialect.read(row), [])) for i, row in odd_rows.items())
    return _interleaved(regular, odd) if odd_rows else regular


def _read_regular_rows(
    text: str, dialect: _Dialect, width: int
) -> tuple[list[pa.Array], dict[int, str]]:
    """The columns of the rows that have the usual width, and the few other rows by position."""
    odd_rows: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd_rows[row.number - 1] = row.text
        is_few = len(odd_rows) <= _SAMPLE_ROWS and len(row.text) < csv.field_size_limit()
        return "skip" if is_few else "error"

    check_size(0, width)
    names = [str(position) for position in range(width)]
    block_size = max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * width)
    columns = arrow_csv.read_csv(
        pa.BufferReader(text.encode()),
        arrow_csv.ReadOptions(use_threads=False, block_size=block_size, column_names=names),
        arrow_csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote,
            newlines_in_values=dialect.quote in text,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
        ),
    ).columns
    check_size(len(columns[0]), width)
    for position, blocks in enumerate(columns):  # in place, to free each column's blocks at once
        columns[position] = blocks.combine_chunks()
    return columns, odd_rows


def _has_loose_spaces(text: str, dialect: _Dialect) -> bool:
    if dialect.quote not in text or " " not in text:
        return False
    if dialect.delimiter == " ":
        is_padded = text.startswith(" ") or text.endswith(" ")
        return is_padded or any(loose in text for loose in ("  ", "\t", "\n ", " \n"))
    return any(f"{before} {dialect.quote}" in text for before in (dialect.delimiter, " ", "\n"))


def _interleaved(first: TextGrid, second: TextGrid) -> TextGrid:
    """The rows of both grids, in the order of their lines."""
    lines = np.concatenate([first.lines, second.lines])
    width = max(len(first.columns), len(second.columns))
    check_size(len(lines), width)
    order = np.argsort(lines, kind="stable")
    padded = [
        grid.columns
        + [pa.repeat(pa.scalar("", pa.large_string()), len(grid.lines))]
        * (width - len(grid.columns))
        for grid in (first, second)
    ]
    columns = [pa.concat_arrays(parts).take(order) for parts in zip(*padded, strict=True)]
    return TextGrid(columns, lines[order], np.concatenate([first.widths, second.widths])[order])


def _rows(text: str, dialect: _Dialect) -> Iterator[tuple[int, list[str]]]:
    line = 1
    try:
        for row in dialect.read(text):
            breaks = "".join(row).count("\n")
            if breaks and _swallows_rows(row, dialect.delimiter):
                raise csv.Error
            if row:
                yield line, row
            line += 1 + breaks
    except csv.Error:
        raise DataError(
            f"line {line} opens a quotation mark that does not close, or has a cell of over "
            f"{csv.field_size_limit():,} characters; correct that line"
        ) from None


def _swallows_rows(row: Sequence[str], delimiter: str) -> bool:
    """Whether a stray quotation mark has drawn whole lines of the table into one cell."""
    for cell in row:
        lines = cell.split("\n")
        if len(lines) > 1 and cell is row[-1] and not lines[-1]:
            return True
        inner = lines[1:-1]
        if inner and all(part.count(delimiter) >= max(len(row) - 1, 2) for part in inner):
            return True
    return False
