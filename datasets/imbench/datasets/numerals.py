"""Numbers as they are written with a decimal point or a decimal comma."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_CURRENCY = "[$€£¥￥₹%]|\\b(?:USD|EUR|GBP|CHF|CNY|RMB)\\b|元"
_SPACES = " \u00a0\u202f\u2009"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"[+-]?(?:(?:{digits})(?:[eE][+-]?\d+)?|(?i:inf|infinity))"


_THOUSANDS = {".": f",'\u2019{_SPACES}", ",": f".'\u2019{_SPACES}"}
_PATTERNS = {mark: _pattern(mark, thousands) for mark, thousands in _THOUSANDS.items()}


def plain_numbers(cells: pd.Series) -> np.ndarray | None:
    """The cells as numbers if a program could have written them all, else None. This is quick."""
    array = pa.array(cells)
    # A failing cast is slow on a long column, so try its top first.
    for dtype in (pa.int64(), pa.float64()):
        try:
            pc.cast(array[:100], dtype)
            return pc.cast(array, dtype).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            continue
    return None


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
