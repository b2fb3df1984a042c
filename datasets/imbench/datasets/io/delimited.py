"""Text whose cells are parted by commas, semicolons, tabs, bars or spaces."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import check_size, lists_to_grid, to_grid

# In order of preference: a semicolon file may be full of commas, but seldom the other way round.
_SEPARATORS = ("\t", ";", "|", ",", "\uff0c")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2_000_000


def parse_delimited(text: str) -> tuple[pd.DataFrame, str]:
    """The cells as text, indexed by line number, and the separator that was found."""
    separator = _find_separator(text[:_SAMPLE_CHARACTERS])
    if '"' in text or separator == " ":
        return to_grid(_rows(text, separator)), separator
    # Without quotation marks, plain splitting gives the same cells several times as fast.
    whole = pa.array([text.replace("\r\n", "\n").replace("\r", "\n")], pa.large_string())
    lines = pc.split_pattern(whole, "\n").values
    check_size(len(lines), 1)
    return lists_to_grid(pc.split_pattern(lines, separator), range(1, len(lines) + 1)), separator


def _find_separator(sample: str) -> str:
    """The separator that cuts the most lines into one and the same number of cells."""
    regularity = {separator: _regularity(sample, separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=regularity.__getitem__)
    # Spaces also occur inside values, so they are the last resort.
    return " " if regularity[best] < 0.5 < _regularity(sample, " ") else best


def _regularity(sample: str, separator: str) -> float:
    try:
        widths = Counter(len(row) for row in islice(_reader(sample, separator), _SAMPLE_ROWS))
    except csv.Error:
        return 0.0
    del widths[0]
    most = max((count for width, count in widths.items() if width > 1), default=0)
    return most / max(widths.total(), 1)


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    line = 1
    try:
        for row in _reader(text, separator):
            breaks = "".join(row).count("\n")
            if breaks and _swallows_rows(row, separator):
                raise csv.Error
            if row:
                yield line, row
            line += 1 + breaks
    except csv.Error:
        raise DataError(
            f"line {line} opens a quotation mark that does not close, or has a cell of over "
            f"{csv.field_size_limit():,} characters; correct that line"
        ) from None


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether a stray quotation mark has drawn whole lines of the table into one cell."""
    for cell in row:
        lines = cell.split("\n")
        if len(lines) > 1 and cell is row[-1] and not lines[-1]:
            return True
        inner = lines[1:-1]
        if inner and all(part.count(separator) >= max(len(row) - 1, 2) for part in inner):
            return True
    return False
