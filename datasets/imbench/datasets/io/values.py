"""Gaps, numbers and dates as people write them.

Cells and values come trimmed and, unless a function says otherwise, without nulls.
"""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from imbench.datasets.io.grid import characters, is_filled, is_in, matches

# The ways in which people write that a value is missing, in lower case.
DASHES = frozenset({"-", "--", "---", "\u2013", "\u2014"})

MISSING = frozenset(
    {
        *("", "?", ".", *DASHES),
        *("na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "(null)", "\\n"),
        *("<na>", "<null>", "(blank)", "missing", "缺失"),
        *("#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"),
    }
)

# Among words these are answers in their own right; among numbers or dates they are gaps.
NO_QUANTITY = MISSING | {
    *("none", "nil", "unknown", "undefined", "not available", "not applicable", "no data"),
    *("n/d", "nd", "n.d.", "k.a.", "tbd", "/", "*", "..", "...", "无", "未知", "空"),
}

# Floats would round these, and so run different IDs together.
LONG_INTEGER = r"\d{17,}"

_TOP = 100
_WHOLE_OR_NOT = (pa.int64(), pa.float64())
_GAPS = {case(gap) for gap in NO_QUANTITY for case in (str.lower, str.upper, str.title)}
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

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(?:(?:t|,? +)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? *(?:[ap]m)? *(?:z|utc|[+-]\d\d:?\d\d)?)?"
_YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d{4}年\d\d?月\d\d?日",
    _YEAR_LAST,
    rf"\d\d?(?:st|nd|rd|th)?[-. ]+{_MONTH}[-, ]+(?:\d{{4}}|\d\d)",
    rf"{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}",
)
_DATE = rf"(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:{'|'.join(_DAYS)}){_TIME}"


def dashes_as_missing(column: pd.Series) -> pd.Series:
    """Take the dashes in a text feature for missing values, but keep a minus beside a plus.

    The readers leave dashes among words as they are, because in the target a dash is a class.
    """
    is_dash = column.isin(DASHES)
    if not is_dash.any():
        return column
    return column.mask(is_dash & (column != "-") if (column == "+").any() else is_dash)


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    # Digits of other scripts would match, but do not convert.
    return rf"[+-]?(?:(?:{digits})(?:[eE][+-]?\d+)?|(?i:inf|infinity))".replace(r"\d", "[0-9]")


_THOUSANDS = {".": f",'\u2019{_SPACES}", ",": f".'\u2019{_SPACES}"}
_PATTERNS = {mark: _pattern(mark, thousands) for mark, thousands in _THOUSANDS.items()}


class PlainColumn(NamedTuple):
    """A column of numbers without thousands separators or units."""

    numbers: np.ndarray
    mark: str  # the decimal mark that was assumed, or "" if no value has one
    is_certain: bool  # false if the mark could also be a thousands separator, as in 1.234


def plain_numbers(cells: pd.Series | pa.Array) -> np.ndarray | None:
    """The numbers, if every cell is null or as a program would write a number."""
    return _cast(pa.array(cells) if isinstance(cells, pd.Series) else cells, _WHOLE_OR_NOT)


def plain_column(cells: pa.Array) -> PlainColumn | None:
    """The numbers, if all cells are undecorated numbers or gaps, as in most columns."""
    top = cells[:_TOP]
    if len(cells) > 50 * _TOP and not is_in(top, _GAPS).all() and plain_column(top) is None:
        return None
    return _plain_column(cells, is_filled(cells)) or _plain_column(cells, ~is_in(cells, _GAPS))


def _plain_column(cells: pa.Array, is_present: np.ndarray) -> PlainColumn | None:
    present = cells if is_present.all() else cells.filter(is_present)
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
    """For "." and ",", which values are numbers or amounts if that is the decimal mark."""
    could_be = matches(values, _NO_OTHER_LETTERS)
    bare = _bare(values.filter(could_be))
    fitting = {mark: could_be.copy() for mark in ".,"}
    for mark, fits in fitting.items():
        fits[could_be] = matches(bare, _PATTERNS[mark])
    return fitting


def to_numbers(values: pa.Array, decimal_mark: str) -> np.ndarray:
    """Convert values that all fit this decimal mark."""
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


def looks_like_date(values: pa.Array) -> np.ndarray:
    """Which values have the form of a date, possible or not, with or without a time of day."""
    return matches(values, _DATE)


def iso_dates(cells: pa.Array) -> np.ndarray | None:
    """The dates, if all cells are empty or ISO 8601 dates without a zone."""
    is_present = is_filled(cells)
    first = cells[int(is_present.argmax())].as_py()
    if not (first[:4].isdigit() and first[4:5] == "-"):
        return None
    try:
        present = cells.filter(is_present)
        present[:8].cast(pa.timestamp("us"))  # a failing cast is slow on a long column
        parsed = present.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    dates = np.full(len(cells), "NaT", dtype="datetime64[us]")
    dates[is_present] = parsed.to_numpy()
    return dates


def possible_orders(values: pd.Series) -> set[str]:
    """Which of "day" and "month" can be first in dates like 01/02/2024; empty without those."""
    year_last = values[values.str.match(_YEAR_LAST)]
    if year_last.empty:
        return set()
    first, second = (
        year_last.str.replace(f"^{_YEAR_LAST}.*", part, regex=True).astype(int)
        for part in (r"\1", r"\2")
    )
    if second.max() > 12:
        return {"month"}
    # Nobody writes the month first with dots.
    is_dotted = year_last.str.match(r"\d+\.").all()
    return {"day"} if first.max() > 12 or is_dotted or first.equals(second) else {"day", "month"}


def to_dates(values: pd.Series, first: str) -> pd.Series:
    """Parse values that look like dates, to NaT if impossible. Times with a zone become UTC.

    `first`, "day" or "month", says what comes first in the dates that have their year last.
    """
    # Two-digit years turn at 69, as in POSIX, so that no result depends on today's date.
    short_year = r"^(\d\d?[-/. ]+(?:\d\d?|[A-Za-z]+)[-/. ]+)"
    values = values.str.replace(short_year + r"(69|[7-9]\d)\b", r"\1<19>\2", regex=True)
    values = values.str.replace(short_year + r"(\d\d)\b", r"\1<20>\2", regex=True)
    values = values.str.replace(r"[<>日]", "", regex=True).str.replace("[年月]", "-", regex=True)
    to_year_first = r"\3-\2-\1" if first == "day" else r"\3-\1-\2"
    values = values.str.replace(f"^{_YEAR_LAST}", to_year_first, regex=True)
    with warnings.catch_warnings(action="ignore"):
        usual = guess_datetime_format(values.iloc[0]) or "ISO8601"
    dates = pd.Series(pd.NaT, index=values.index, dtype="datetime64[us]")
    # From quick to slow, each taking what the last has left.
    for form in ("ISO8601", usual, "mixed"):
        left = values[dates.isna()]
        if form == "mixed":
            # Its parser would take the 13th month for a day.
            left = left[~left.str.match(r"\d{4}\D(?:1[3-9]|[2-9]\d)")]
        parsed = pd.to_datetime(left, format=form, errors="coerce", utc=True)
        dates[left.index] = parsed.dt.tz_localize(None).dt.as_unit("us")
    return dates
