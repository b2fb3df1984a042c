"""Finding the table among a sheet's cells, without the titles and totals around it."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import Grid, is_filled, matches, trimmed
from imbench.datasets.io.header import SAMPLE_ROWS, are_quantities, count_header_rows
from imbench.datasets.io.names import is_named_as_code
from imbench.datasets.spelling import listing

_MOST_TITLES = 20
_RULE = r"[-=:_+ ]*[-=]{3}[-=:_+ ]*"
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|average|mean|合计|总计", re.I)


@dataclass(frozen=True)
class Layout:
    """The table that was found in a sheet.

    Attributes
    ----------
    cells : Grid
        The rows of data.
    header : list of str, of length n_columns
        The name above each column, or an empty string.
    notes : list of str
        What was skipped or assumed.
    """

    cells: Grid
    header: list[str]
    notes: list[str]


def find_table(cells: Grid) -> Layout:
    """Find the header and the rows of data.

    Parameters
    ----------
    cells : Grid
        A whole sheet or text file.

    Returns
    -------
    Layout
        The table, without empty rows and columns.
    """
    filled = np.array([is_filled(trimmed(column)) for column in cells.columns]).T
    if not filled.any():
        raise DataError("it is empty; check that it was saved")
    not_empty, used = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    cells, filled = (
        Grid([cells.columns[i] for i in used], cells.lines, cells.widths),
        filled[:, used],
    )
    rows = _without_margins(cells, not_empty, filled.sum(axis=1))
    rows = rows[_count_wide_titles(cells, rows, filled[rows[:SAMPLE_ROWS]]) :]
    header, header_rows, notes = [""] * len(used), [], []
    if n_header_rows := count_header_rows(cells, rows):
        top, rows = rows[:n_header_rows], rows[n_header_rows:]
        header_rows = [top[filled[top].sum(axis=1).argmax()]]
        header = cells.row(header_rows[0])
        rows = _without_repeats_of(header, cells, rows)
        if are_quantities(header).mean() >= 0.5:
            line = cells.lines[header_rows[0]]
            notes.append(f"Line {line} is taken for the header, although it has many numbers.")
    else:
        notes.append("There is no header, so the columns are named column_1, column_2 and so on.")
    if not len(rows):
        raise DataError("it has a header but no rows; check that it was saved whole")
    is_data = np.zeros(len(filled), dtype=bool)
    is_data[rows] = True
    used = np.flatnonzero(np.array(header, dtype=bool) | filled.any(axis=0, where=is_data[:, None]))
    table, header = cells.select(rows, used), [header[position] for position in used]
    if header_rows and _lacks_first_name(header, cells.widths[header_rows[0]], table):
        header = ["", *header[:-1]]
        notes.append("The header is one name short, so the first column is taken for row labels.")
    _check_no_overflow(table, header)
    is_data[header_rows] = True
    if len(skipped := cells.lines[not_empty[~is_data[not_empty]]]):
        notes.append(f"Lines skipped as titles, comments or totals: {listing(skipped)}.")
    return Layout(table, header, notes)


def _without_margins(cells: Grid, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Drop thin lines above and below the table, comments and rules within, and closing totals."""
    usual = np.median(counts[rows])
    if usual < 2:
        return rows
    first, is_thin = trimmed(cells.columns[0]), counts <= usual / 2
    is_data = ~(pc.starts_with(first, "#").to_numpy(zero_copy_only=False) & is_thin)
    for row in np.flatnonzero(matches(first, _RULE)).tolist():
        is_data[row] = not all(re.fullmatch(_RULE, cell) for cell in cells.row(row) if cell)
    for row in rows:
        # A title has at most one number or date; a row with more is data with many gaps.
        if not is_thin[row] or are_quantities(cells.row(row)).sum() > 1:
            break
        is_data[row] = False
    for row in rows[::-1]:
        if is_data[row] and counts[row] > 1 and not _is_total(cells, row):
            break
        is_data[row] = False
    return rows[is_data[rows]] if is_data[rows].any() else rows


def _is_total(cells: Grid, row: int) -> bool:
    """Whether a row opens with a word like `Total` that is no ordinary value of its column."""
    column = next(column for column in map(trimmed, cells.columns) if column[row].as_py())
    opening = column[row]
    return bool(_SUMMARY.fullmatch(opening.as_py())) and pc.equal(column, opening).true_count == 1


def _count_wide_titles(cells: Grid, rows: np.ndarray, filled: np.ndarray) -> int:
    """How many lines such as `Period, 2024-01-01, 2024-03-31` stand above a fuller header."""
    fullest = int(filled.sum(axis=1).argmax())
    # A header that lacks only its first name is no title, whatever follows it.
    if fullest == 0 or fullest > _MOST_TITLES or filled[0, 1:].all():
        return 0
    if are_quantities(cells.row(rows[fullest])).any():
        return 0
    return fullest if count_header_rows(cells, rows[fullest:]) else 0


def _without_repeats_of(header: list[str], cells: Grid, rows: np.ndarray) -> np.ndarray:
    """Drop the lines that say the header again, as where files were joined."""
    if all(name.isdigit() for name in header if name):
        return rows
    is_repeat = np.ones(len(cells.lines), dtype=bool)
    for name, column in zip(header, cells.columns, strict=True):
        is_repeat &= pc.equal(trimmed(column), name).to_numpy(zero_copy_only=False)
        if not is_repeat[rows].any():
            return rows
    return rows[~is_repeat[rows]]


def _lacks_first_name(header: list[str], header_width: int, table: Grid) -> bool:
    """R writes no name above its row labels, which leaves every other name one place early."""
    if header[-1] or not all(header[:-1]) or is_filled(table.columns[-1]).mean() <= 0.5:
        return False
    first = trimmed(table.columns[0])
    if len(first.unique()) < len(first) or matches(first, r"-?\d*[.,]\d+").mean() > 0.5:
        return False
    if (table.widths > header_width).all():
        return True
    # A spreadsheet pads the header, which leaves only the labels 1, 2, 3... as a sign.
    counter = pa.array(np.arange(1, len(first) + 1)).cast(first.type)
    return first.equals(counter) and not is_named_as_code(header[0])


def _check_no_overflow(table: Grid, header: list[str]) -> None:
    """Refuse rows that run past the table, since their cells may have slipped sideways."""
    if header[-1] or len(header) == 1:
        return
    overflows = is_filled(trimmed(table.columns[-1]))
    if overflows.mean() < (1 if any(header) else 0.1):
        raise DataError(
            f"line {table.lines[overflows.argmax()]} has more cells than the table has columns; "
            "put quotation marks around a value that holds the delimiter, or give the extra "
            "column a name"
        )
