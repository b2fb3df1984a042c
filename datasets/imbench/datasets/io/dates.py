"""Dates as people write them."""

import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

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


def looks_like_date(values: pd.Series) -> pd.Series:
    """Which values have the form of a date, with or without a time of day."""
    return values.str.fullmatch(_DATE)


def possible_orders(values: pd.Series) -> set[str]:
    """Whether dates such as 01/02/2024 can have the `day` first, or the `month`; empty if none."""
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
    """Parse date-like values, giving NaT for impossible ones. Times with a zone become UTC."""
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
