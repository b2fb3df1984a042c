"""Finding the table among a sheet's cells: its header, and the titles and totals around it."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.errors import DataError
from imbench.datasets.io.missing import NO_QUANTITY

_SAMPLE_ROWS = 200
_MOST_TITLES = 20
_QUANTITY = r"[^\pL]*\d[^\pL]*(?:[eET][^\pL]+)?Z?"
_RULE = r"[-=:_+ ]*[-=]{3}[-=:_+ ]*"
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|average|mean|合计|总计", re.I)


def find_table(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows of data under their column names, and notes on what was skipped."""
    filled = _filled(cells)
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if cells.empty:
        raise DataError("it is empty; check that it was saved")
    cells, skipped = _without_margins(cells)
    if n_titles := _count_wide_titles(cells.head(_SAMPLE_ROWS)):
        cells, skipped = cells.iloc[n_titles:], [*skipped, *cells.index[:n_titles]]
    top = cells.head(_SAMPLE_ROWS)
    n_header_rows = _count_header_rows(top)
    notes = []
    if n_header_rows:
        fullest = top.index[_filled(top.head(n_header_rows)).sum(axis=1).argmax()]
        header, rows = cells.loc[fullest], cells.iloc[n_header_rows:]
        repeats = _repeats_of(header, rows)
        skipped += [*top.index[:n_header_rows].drop(fullest), *repeats]
        rows = rows.drop(repeats) if repeats else rows
        header = _aligned(header, rows)
    else:
        header, rows = pd.Series("", index=cells.columns), cells
        notes.append("There is no header, so the columns are named column_1, column_2 and so on.")
    if rows.empty:
        raise DataError("it has a header but no rows; check that it was saved whole")
    used = (header != "") | _filled(rows).any(axis=0)
    rows, header = rows.loc[:, used], header[used]
    _check_no_overflow(rows, header)
    if skipped:
        lines = ", ".join(map(str, sorted(skipped)[:10])) + (", ..." if len(skipped) > 10 else "")
        notes.append(f"Lines skipped as titles, comments or totals: {lines}.")
    return rows.set_axis(column_names(header), axis=1), notes


def column_names(given: Iterable[object]) -> list[str]:
    """Trimmed, distinct names. A column without one is named after its position."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for position, label in enumerate(given, start=1):
        name = stem = " ".join(str(label).split()) or f"column_{position}"
        while name in names:
            seen[stem] += 1
            name = f"{stem}_{seen[stem] + 1}"
        names[name] = None
    return list(names)


def _filled(cells: pd.DataFrame) -> np.ndarray:
    filled = np.empty(cells.shape, dtype=bool, order="F")
    for position, (_, column) in enumerate(cells.items()):
        filled[:, position] = pc.binary_length(pa.array(column.array)).to_numpy() > 0
    return filled


def _without_margins(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    """Drop thin lines above and below the table, comments and rules within, and closing totals."""
    counts = _filled(cells).sum(axis=1)
    usual = np.median(counts)
    if usual < 2:
        return cells, []
    first = cells.iloc[:, 0]
    is_data = ~(first.str.startswith("#").to_numpy() & (counts <= usual / 2))
    for position in np.flatnonzero(first.str.fullmatch(_RULE)).tolist():
        is_data[position] = not cells.iloc[position].str.fullmatch(f"(?:{_RULE})?").all()
    for position in range(len(cells)):
        if counts[position] > usual / 2 or _has_quantities(cells.iloc[position]):
            break
        is_data[position] = False
    for position in reversed(range(len(cells))):
        row = cells.iloc[position]
        opening = row[row != ""].head(1)
        is_remark = counts[position] == 1 and not _has_quantities(row)
        is_total = _SUMMARY.fullmatch(opening.iloc[0]) and (
            (cells[opening.index[0]] == opening.iloc[0]).sum() == 1
        )
        if is_data[position] and not (is_remark or is_total):
            break
        is_data[position] = False
    if not is_data.any():
        return cells, []
    return cells[is_data], cells.index[~is_data].tolist()


def _has_quantities(row: pd.Series) -> bool:
    """Whether a row is data with many gaps: a title has at most one number or date, after words."""
    is_quantity = row[row != ""].str.fullmatch(_QUANTITY)
    return bool(is_quantity.sum() > 1)


def _count_wide_titles(top: pd.DataFrame) -> int:
    """How many lines such as `Period, 2024-01-01, 2024-03-31` stand above a fuller header."""
    filled = _filled(top)
    fullest = int(filled.sum(axis=1).argmax())
    # A header that lacks only its first name is no title, whatever follows it.
    if fullest == 0 or fullest > _MOST_TITLES or filled[0, 1:].all():
        return 0
    if top.iloc[fullest].str.fullmatch(_QUANTITY).any():
        return 0
    return fullest if _count_header_rows(top.iloc[fullest:]) else 0


def _count_header_rows(top: pd.DataFrame) -> int:
    """How many rows at the top are not data: the names, and perhaps units or a wide title."""
    flat = pd.Series(top.to_numpy().ravel(), dtype="str").str.lower()
    is_quantity = flat.str.fullmatch(_QUANTITY).to_numpy().reshape(top.shape)
    is_word = ~is_quantity & ~flat.isin(NO_QUANTITY).to_numpy().reshape(top.shape)
    numeric = is_quantity[1:].sum(axis=0) > 2 * is_word[3:].sum(axis=0)
    if len(top) == 1:
        return int(not is_quantity.any())
    # A data row may have a stray word where a number belongs, but not in most such places.
    is_heading = is_word[:, numeric].sum(axis=1) > is_quantity[:, numeric].sum(axis=1)
    if n_headings := int(np.argmin([*is_heading[:-1], False])):
        return n_headings
    return int(is_word[0, numeric].any() or _is_unlike_the_rest(flat.to_numpy().reshape(top.shape)))


def _is_unlike_the_rest(top: np.ndarray) -> bool:
    """Whether the first row holds names, judged by the columns in which values recur."""
    first, rest = top[0], top[1:]
    for start in (0, 1):
        if len(first) > 2 and first.tolist() == [str(start + i) for i in range(len(first))]:
            return True
    recurs = [
        value in values
        for value, values in zip(first, map(set, rest.T), strict=True)
        if value not in NO_QUANTITY and len(values) <= max(2, len(rest) // 10)
    ]
    if not recurs:
        return not pd.Series(first, dtype="str").str.fullmatch(_QUANTITY).any()
    return sum(recurs) < len(recurs) / 2


def _repeats_of(header: pd.Series, rows: pd.DataFrame) -> list[int]:
    """Lines that say the header again, as where files were joined."""
    for position, name in header.items():
        rows = rows[rows[position] == name]
        if rows.empty:
            break
    is_numbering = header.str.fullmatch(r"\d*").all()
    return [] if is_numbering else rows.index.tolist()


def _aligned(header: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """R writes no name above its row names, which leaves every other name one place early."""
    is_one_short = header.iloc[-1] == "" and (header.iloc[:-1] != "").all()
    if is_one_short and rows.iloc[:, 0].tolist() == [str(i + 1) for i in range(len(rows))]:
        is_counter_named = re.search(r"id|no|nr|num|index|row|#", header.iloc[0], re.I)
        return header if is_counter_named else header.shift(1, fill_value="")
    return header


def _check_no_overflow(rows: pd.DataFrame, header: pd.Series) -> None:
    """Refuse rows that run past the table, since their cells may have slipped sideways."""
    if header.iloc[-1] != "" or rows.shape[1] == 1:
        return
    overflows = rows.iloc[:, -1] != ""
    has_header = (header != "").any()
    if overflows.mean() < (1 if has_header else 0.1):
        raise DataError(
            f"line {overflows.idxmax()} has more cells than the table has columns; put quotation "
            "marks around a value that holds the separator, or give the extra column a name"
        )
