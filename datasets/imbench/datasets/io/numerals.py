"""Numbers as they are written with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.io.grid import characters, is_filled, matches
from imbench.datasets.io.missing import NO_QUANTITY

# Floats would round these, and so run different IDs together.
LONG_INTEGER = r"\d{17,}"

_TOP = 100
_WHOLE_OR_NOT = (pa.int64(), pa.float64())
_GAPS = pa.array(
    {case(gap) for gap in NO_QUANTITY for case in (str.lower, str.upper, str.title)},
    pa.large_string(),
)
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_CURRENCY = "[$€£¥￥₹%]|\\b(?:USD|EUR|GBP|CHF|CNY|RMB)\\b|元"
_NO_OTHER_LETTERS = r"(?i:[^\pL]|e|inf|inity|USD|EUR|GBP|CHF|CNY|RMB|元)+"
_SPACES = " \u00a0\u202f\u2009"
# A character without which the pattern cannot match, the pattern, and its replacement.
_REWRITINGS = (
    ("\u2212", "\u2212", "-"),
    ("∞", "∞", "inf"),
    ("(", r"^\((.*)\)$", r"-\1"),
    ("-", r"^(.*\d)-$", r"-\1"),
    ("", f"^([+-])[{_SPACES}]+", r"\1"),
)


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    # Digits of other scripts would match, but do not convert.
    return rf"[+-]?(?:(?:{digits})(?:[eE][+-]?\d+)?|(?i:inf|infinity))".replace(r"\d", "[0-9]")


_THOUSANDS = {".": f",'\u2019{_SPACES}", ",": f".'\u2019{_SPACES}"}
_PATTERNS = {mark: _pattern(mark, thousands) for mark, thousands in _THOUSANDS.items()}


class PlainColumn(NamedTuple):
    """A column of numbers without thousands separators or units.

    Attributes
    ----------
    numbers : ndarray of int or float, shape (n_rows,)
        NaN where a value is missing.
    mark : str
        The decimal mark that was assumed, or an empty string if no value has one.
    is_certain : bool
        False if the mark could also be a thousands separator, as in 1.234.
    """

    numbers: np.ndarray
    mark: str
    is_certain: bool


def plain_numbers(cells: pd.Series | pa.Array) -> np.ndarray | None:
    """Convert text that a program could have written from numbers.

    Parameters
    ----------
    cells : Series or Arrow array of str, shape (n_rows,)
        Trimmed text, with nulls for missing values.

    Returns
    -------
    ndarray of int or float, shape (n_rows,), or None
        None if any cell is not such a number.
    """
    return _cast(pa.array(cells) if isinstance(cells, pd.Series) else cells, _WHOLE_OR_NOT)


def plain_column(cells: pa.Array) -> PlainColumn | None:
    """Convert a column of undecorated numbers and missing values, which most columns are.

    Parameters
    ----------
    cells : large_string array, shape (n_rows,)
        Trimmed text, without nulls.

    Returns
    -------
    PlainColumn or None
        None if the column needs a closer look.
    """
    top = cells[:_TOP]
    if len(cells) > 50 * _TOP and not _is_gap(top).all() and plain_column(top) is None:
        return None
    return _plain_column(cells, is_filled(cells)) or _plain_column(cells, ~_is_gap(cells))


def _is_gap(cells: pa.Array) -> np.ndarray:
    return pc.is_in(cells, _GAPS).to_numpy(zero_copy_only=False)


def _plain_column(cells: pa.Array, is_present: np.ndarray) -> PlainColumn | None:
    present = cells if is_present.all() else cells.filter(pa.array(is_present))
    text = characters(present)
    mark = "." * (b"." in text) + "," * (b"," in text)
    # Arrow would take a code such as 0x1F for a number.
    if not text or len(mark) > 1 or b"x" in text or b"X" in text:
        return None
    with_points = pc.replace_substring(present, ",", ".") if mark == "," else present
    numbers = _cast(with_points, _WHOLE_OR_NOT[bool(mark) :])
    if numbers is None:
        return None
    if not mark and numbers.dtype.kind == "f" and matches(present[:_TOP], LONG_INTEGER).all():
        return None
    if present is not cells:
        numbers, given = np.full(len(cells), np.nan), numbers
        numbers[is_present] = given
    top = (cell.as_py() for cell in present[:_TOP])
    is_certain = not mark or any(mark in v and not _COULD_BE_THOUSANDS.fullmatch(v) for v in top)
    return PlainColumn(numbers, mark, is_certain)


def _cast(cells: pa.Array, dtypes: Sequence[pa.DataType]) -> np.ndarray | None:
    for dtype in dtypes:
        try:
            # A failing cast is slow on a long column, so try its top first.
            cells[:8].cast(dtype)
            return cells.cast(dtype).to_numpy(zero_copy_only=False, writable=True)
        except pa.ArrowInvalid:
            continue
    return None


def fitting_marks(values: pa.Array) -> dict[str, np.ndarray]:
    """Find the values that are numbers, perhaps with thousands separators or a currency.

    Parameters
    ----------
    values : large_string array, shape (n_values,)
        Trimmed text, without nulls.

    Returns
    -------
    dict of ndarray of bool, each of shape (n_values,)
        For the point and for the comma, which values are numbers if that is the decimal mark.
    """
    could_be = matches(values, _NO_OTHER_LETTERS)
    bare = _bare(values.filter(pa.array(could_be)))
    fitting = {mark: could_be.copy() for mark in ".,"}
    for mark, fits in fitting.items():
        fits[could_be] = matches(bare, _PATTERNS[mark])
    return fitting


def to_numbers(values: pa.Array, decimal_mark: str) -> np.ndarray:
    """Convert values that `fitting_marks` has found to be numbers.

    Parameters
    ----------
    values : large_string array, shape (n_values,)
        The text.
    decimal_mark : {".", ","}
        A mark that fits every value.

    Returns
    -------
    ndarray of int or float, shape (n_values,)
        The numbers.
    """
    digits = pc.replace_substring_regex(_bare(values), f"[+{_THOUSANDS[decimal_mark]}]", "")
    numbers = plain_numbers(pc.replace_substring(digits, ",", "."))
    assert numbers is not None
    return numbers


def _bare(values: pa.Array) -> pa.Array:
    """Take off currency and percent signs, and bring every kind of minus to the front."""
    values = pc.utf8_trim(pc.replace_substring_regex(values, _CURRENCY, ""), _SPACES)
    text = characters(values)
    for sign, pattern, replacement in _REWRITINGS:
        if sign.encode() in text:
            values = pc.replace_substring_regex(values, pattern, replacement)
            text = characters(values)
    return values
