"""Dates as people write them."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from imbench.datasets.io.grid import is_filled, matches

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


def looks_like_date(values: pa.Array) -> np.ndarray:
    """Find the values that have the form of a date, with or without a time of day.

    Parameters
    ----------
    values : large_string array, shape (n_values,)
        Trimmed text, without nulls.

    Returns
    -------
    ndarray of bool, shape (n_values,)
        Whether each value has such a form. The date itself may be impossible.
    """
    return matches(values, _DATE)


def iso_dates(cells: pa.Array) -> np.ndarray | None:
    """Convert a column that holds only ISO 8601 dates without a zone, and empty cells.

    Parameters
    ----------
    cells : large_string array, shape (n_rows,)
        Trimmed text, without nulls.

    Returns
    -------
    ndarray of datetime64, shape (n_rows,), or None
        None if the column needs a closer look.
    """
    is_present = is_filled(cells)
    first = cells[int(is_present.argmax())].as_py()
    if not (first[:4].isdigit() and first[4:5] == "-"):
        return None
    try:
        present = cells.filter(pa.array(is_present))
        present[:8].cast(pa.timestamp("us"))  # a failing cast is slow on a long column
        parsed = present.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    dates = np.full(len(cells), "NaT", dtype="datetime64[us]")
    dates[is_present] = parsed.to_numpy()
    return dates


def possible_orders(values: pd.Series) -> set[str]:
    """Find what can come first in dates such as 01/02/2024.

    Parameters
    ----------
    values : Series of str, shape (n_values,)
        Values that look like dates.

    Returns
    -------
    set of {"day", "month"}
        Empty if no date has its year last.
    """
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
    """Parse values that look like dates. Times with a zone become UTC.

    Parameters
    ----------
    values : Series of str, shape (n_values,)
        The text.
    first : {"day", "month"}
        What comes first in the dates that have their year last.

    Returns
    -------
    Series of datetime64, shape (n_values,)
        NaT for an impossible date.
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
