"""Numbers as they are written with a decimal point or a decimal comma."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.io.missing import NO_QUANTITY

# Floats would round these, and so run different IDs together.
LONG_INTEGER = r"\d{17,}"

_GAPS = pa.array({case(gap) for gap in NO_QUANTITY for case in (str.lower, str.upper, str.title)})
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_CURRENCY = "[$€£¥￥₹%]|\\b(?:USD|EUR|GBP|CHF|CNY|RMB)\\b|元"
_SPACES = " \u00a0\u202f\u2009"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    # Digits of other scripts would match, but do not convert.
    return rf"[+-]?(?:(?:{digits})(?:[eE][+-]?\d+)?|(?i:inf|infinity))".replace(r"\d", "[0-9]")


_THOUSANDS = {".": f",'\u2019{_SPACES}", ",": f".'\u2019{_SPACES}"}
_PATTERNS = {mark: _pattern(mark, thousands) for mark, thousands in _THOUSANDS.items()}


def plain_numbers(cells: pd.Series | pa.Array) -> np.ndarray | None:
    """The cells as numbers if a program could have written them all, else None."""
    array = pa.array(cells) if isinstance(cells, pd.Series) else cells
    for dtype in (pa.int64(), pa.float64()):
        try:
            # A failing cast is slow on a long column, so try its top first.
            pc.cast(array[:100], dtype)
            return pc.cast(array, dtype).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            continue
    return None


def unmistakable_numbers(cells: pd.Series) -> tuple[np.ndarray, set[str]] | None:
    """The quick way for most columns: undecorated numbers, and the decimal mark that they prove.

    None means that the column needs a closer look.
    """
    array = pa.array(cells)
    array = pc.if_else(pc.is_in(array, _GAPS), pa.scalar(None, array.type), array)
    top = array.drop_null()[:100].to_pylist()
    marks = {mark for mark in ".," if pc.any(pc.match_substring(array, mark)).as_py()}
    for mark in marks:
        if len(marks) > 1 or all(mark not in v or _COULD_BE_THOUSANDS.fullmatch(v) for v in top):
            return None
    numbers = plain_numbers(pc.replace_substring(array, ",", ".") if "," in marks else array)
    if numbers is None or not top:
        return None
    is_rounded = numbers.dtype.kind == "f" and all(re.fullmatch(LONG_INTEGER, v) for v in top)
    return None if is_rounded else (numbers, marks)


def bare(values: pd.Series) -> pd.Series:
    """Take off currency and percent signs, and bring every kind of minus to the front."""
    values = values.str.replace(_CURRENCY, "", regex=True).str.replace("\u2212", "-")
    values = values.str.strip(_SPACES).str.replace("∞", "inf")
    values = values.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    values = values.str.replace(r"^(.*\d)-$", r"-\1", regex=True)
    return values.str.replace(f"^([+-])[{_SPACES}]+", r"\1", regex=True)


def fits(values: pd.Series, decimal_mark: str) -> pd.Series:
    """Which bare values are numbers if this is the decimal mark."""
    return values.str.fullmatch(_PATTERNS[decimal_mark])


def to_numbers(values: pd.Series, decimal_mark: str) -> np.ndarray:
    """Bare values that fit the decimal mark, as numbers."""
    digits = values.str.replace(f"[+{_THOUSANDS[decimal_mark]}]", "", regex=True)
    numbers = plain_numbers(digits.str.replace(",", "."))
    assert numbers is not None
    return numbers
