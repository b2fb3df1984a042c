"""Finding the table among a sheet's cells: its header, and the titles and totals around it."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import BLANKS, TextGrid, is_filled, matches, trimmed
from imbench.datasets.io.names import is_named_as_code
from imbench.datasets.io.values import NO_QUANTITY
from imbench.datasets.wording import listing

_MOST_TITLES = 20
_RULE = r"[-=:_+ ]*[-=]{3}[-=:_+ ]*"
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|average|mean|合计|总计", re.I)

_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 100
_QUANTITY = r"[^\pL]*\p{Nd}[^\pL]*(?:[eET][^\pL]+)?[Zz]?|[-+]?(?i:inf|infinity)"
# The chance that a column is named after one of its values, as `spam` is.
_NAMED_AFTER_VALUE = 0.2


def find_table(cells: TextGrid) -> tuple[TextGrid, list[str], list[str]]:
    """Find the table in a whole sheet or text file, without empty rows and columns.

    Returns the rows of data, the name above each column or "", and notes on what was skipped.
    """
    filled = np.array([is_filled(trimmed(column)) for column in cells.columns]).T
    if not filled.any():
        raise DataError("it is empty; check that it was saved")
    not_empty, used = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    cells, filled = cells.select(np.arange(len(filled)), used), filled[:, used]
    rows = _without_margins(cells, not_empty, filled.sum(axis=1))
    rows = rows[_count_wide_titles(cells, rows, filled[rows[:_SAMPLE_ROWS]]) :]
    header, header_rows, notes = [""] * len(used), [], []
    if n_header_rows := _count_header_rows(cells, rows):
        top, rows = rows[:n_header_rows], rows[n_header_rows:]
        header_rows = [top[filled[top].sum(axis=1).argmax()]]
        header = cells.row(header_rows[0])
        rows = _without_repeats_of(header, cells, rows)
        if _are_quantities(header).mean() >= 0.5:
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
    return table, header, notes


def _without_margins(cells: TextGrid, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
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
        if not is_thin[row] or _are_quantities(cells.row(row)).sum() > 1:
            break
        is_data[row] = False
    for row in rows[::-1]:
        if is_data[row] and counts[row] > 1 and not _is_total(cells, row):
            break
        is_data[row] = False
    return rows[is_data[rows]] if is_data[rows].any() else rows


def _is_total(cells: TextGrid, row: int) -> bool:
    """Whether a row opens with a word like `Total` that is no ordinary value of its column."""
    column = next(column for column in map(trimmed, cells.columns) if column[row].as_py())
    opening = column[row]
    return bool(_SUMMARY.fullmatch(opening.as_py())) and pc.equal(column, opening).true_count == 1


def _count_wide_titles(cells: TextGrid, rows: np.ndarray, filled: np.ndarray) -> int:
    """How many lines such as `Period, 2024-01-01, 2024-03-31` stand above a fuller header."""
    fullest = int(filled.sum(axis=1).argmax())
    # A header that lacks only its first name is no title, whatever follows it.
    if fullest == 0 or fullest > _MOST_TITLES or filled[0, 1:].all():
        return 0
    if _are_quantities(cells.row(rows[fullest])).any():
        return 0
    return fullest if _count_header_rows(cells, rows[fullest:]) else 0


def _without_repeats_of(header: list[str], cells: TextGrid, rows: np.ndarray) -> np.ndarray:
    """Drop the lines that say the header again, as where files were joined."""
    if all(name.isdigit() for name in header if name):
        return rows
    is_repeat = np.ones(len(cells.lines), dtype=bool)
    for name, column in zip(header, cells.columns, strict=True):
        is_repeat &= pc.equal(trimmed(column), name).to_numpy(zero_copy_only=False)
        if not is_repeat[rows].any():
            return rows
    return rows[~is_repeat[rows]]


def _lacks_first_name(header: list[str], header_width: int, table: TextGrid) -> bool:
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


def _check_no_overflow(table: TextGrid, header: list[str]) -> None:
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


def _are_quantities(cells: Sequence[str]) -> np.ndarray:
    """Which cells look like numbers or dates: they have digits and no word."""
    return matches(pa.array(cells, pa.string()), _QUANTITY)


def _count_header_rows(cells: TextGrid, rows: np.ndarray) -> int:
    """How many of `rows` at the top are not data: the names, and perhaps units or a wide title."""
    # Both ends of a wide table are enough to tell, and hold its identifiers and its target.
    width, half = len(cells.columns), _SAMPLE_COLUMNS // 2
    ends = [*range(min(half, width)), *range(max(half, width - half), width)]
    sample = cells.select(rows[:_SAMPLE_ROWS], ends).columns
    top = np.array([[v.strip(BLANKS).lower() for v in c.to_pylist()] for c in sample], object).T
    flat = top.ravel().tolist()
    is_quantity = _are_quantities(flat).reshape(top.shape)
    is_word = ~is_quantity & np.reshape([value not in NO_QUANTITY for value in flat], top.shape)
    if len(top) == 1:
        return int(not is_quantity.any())
    numeric = is_quantity[1:].sum(axis=0) > 2 * is_word[3:].sum(axis=0)
    # A data row may have a stray word where a number belongs, but not in most such places.
    is_heading = is_word[:, numeric].sum(axis=1) > is_quantity[:, numeric].sum(axis=1)
    if n_headings := int(np.argmin([*is_heading[:-1], False])):
        return n_headings
    if _is_numbering(top[0].tolist(), ends):
        return 1
    if is_word[0, numeric].any():
        # Names such as `id, 2023, 2024, kind`, unless the row's other words are ordinary values.
        words = top[:, is_word[0] & ~numeric].T
        return int(not (len(words) and all(first in rest for first, *rest in words)))
    return int(_is_unlike_the_rest(top, has_quantities=is_quantity[0].any()))


def _is_numbering(row: list[str], positions: list[int]) -> bool:
    """Whether the row counts the columns, as pandas names them, perhaps after an unnamed index."""
    numberings = [[str(start + position) for position in positions] for start in (0, 1, -1)]
    numberings[-1][0] = ""
    return len(row) > 2 and row in numberings


def _is_unlike_the_rest(top: np.ndarray, *, has_quantities: bool) -> bool:
    """Whether the first row holds names, judged by the columns in which values recur."""
    columns = [(first, Counter(rest)) for first, *rest in top.T if first not in NO_QUANTITY]
    most_values = max(2, (len(top) - 1) // 10)
    recurs = [first in counts for first, counts in columns if len(counts) <= most_values]
    if not recurs:
        return not has_quantities
    if sum(recurs) < len(recurs) / 2:
        return True
    if has_quantities or len(set(top[0])) < len(top[0]):
        return False
    log_odds = sum(recurs) * math.log(_NAMED_AFTER_VALUE)
    for first, counts in columns:
        if len(counts) <= most_values:
            log_odds += _surprise(first, counts)
        else:
            log_odds += _surprise(_shape(first), Counter(map(_shape, counts.elements())))
    return log_odds > 0


def _surprise(value: str, counts: Counter[str]) -> float:
    """Minus the log of the Good-Turing chance that a row has a new value; 0 for a known value."""
    if value in counts:
        return 0.0
    n_singletons = sum(count == 1 for count in counts.values())
    return -math.log((n_singletons + 0.5) / (counts.total() + 1))


def _shape(value: str) -> str:
    """What sets a name apart from codes and sentences, whose own values never recur."""
    return "sentence" if " " in value else "code" if any(map(str.isdigit, value)) else "word"
