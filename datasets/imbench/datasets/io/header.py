"""Telling a header from the rows of data below it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from imbench.datasets.io.grid import BLANKS, Grid, matches
from imbench.datasets.io.missing import NO_QUANTITY

SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 100
_QUANTITY = r"[^\pL]*\p{Nd}[^\pL]*(?:[eET][^\pL]+)?[Zz]?|[-+]?(?i:inf|infinity)"
# The chance that a column is named after one of its values, as `spam` is.
_NAMED_AFTER_VALUE = 0.2


def are_quantities(cells: Sequence[str]) -> np.ndarray:
    """Find the cells that look like numbers or dates.

    Parameters
    ----------
    cells : sequence of str, of length n_cells
        Trimmed text.

    Returns
    -------
    ndarray of bool, shape (n_cells,)
        Whether each cell has digits and no word.
    """
    return matches(pa.array(cells, pa.string()), _QUANTITY)


def count_header_rows(cells: Grid, rows: np.ndarray) -> int:
    """Count the rows at the top that are not data: the names, and perhaps units or a wide title.

    Parameters
    ----------
    cells : Grid
        The whole sheet.
    rows : ndarray of int, shape (n_rows,)
        The positions of the table's rows in it.

    Returns
    -------
    int
        Zero if there is no header.
    """
    # Both ends of a wide table are enough to tell, and hold its identifiers and its target.
    width, half = len(cells.columns), _SAMPLE_COLUMNS // 2
    ends = [*range(min(half, width)), *range(max(half, width - half), width)]
    sample = cells.select(rows[:SAMPLE_ROWS], ends).columns
    top = np.array([[v.strip(BLANKS).lower() for v in c.to_pylist()] for c in sample], object).T
    flat = top.ravel().tolist()
    is_quantity = are_quantities(flat).reshape(top.shape)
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
