"""Recognising, without the labels, a column of times and categories written as numbers."""

import re

import numpy as np
import pandas as pd

from imbench.datasets.dataset import as_floats, kind_of, number_columns
from imbench.datasets.errors import DataError
from imbench.datasets.io.names import is_named_as_id
from imbench.datasets.limits import MAX_CATEGORIES
from imbench.datasets.prepare.features import tidy

_BIRTH_WORDS = {
    *("birth", "birthday", "birthdate", "dateofbirth", "born", "dob", "bday", "geburtsdatum"),
    *("naissance", "nacimiento", "nascimento", "geboortedatum", "nascita"),
}
# Words in the name of a date that describes a person or a thing, and not the row's own event.
_ATTRIBUTE_WORDS = {
    *("expiry", "expiration", "expires", "due", "built", "founded", "manufactured", "since"),
    *("last", "previous", "prev", "first", "earliest", "death", "hire", "hired"),
}
_STAMP_WORDS = {"timestamp", "datetime", "date", "epoch", "unix", "unixtime", "ts", "dt", "at"}
_STEP_WORDS = {"time", "step", "timestep", "tick", "t", "period", "day", "week", "month", "year"}
_UNIT_WORDS = {"index", "idx", "id", "no", "number", "s", "sec", "seconds", "ms", "stamp"}
_EVENT_WORDS = {"event", "transaction", "trans", "order", "created", "recorded", "timestamp"}
_CODE_WORDS = {"code", "zip", "zipcode", "postcode", "postal", "plz", "mcc", "sku", "cd"}
_CATEGORY_WORDS = {
    *("type", "category", "cat", "region", "state", "country", "county", "district", "branch"),
    *("department", "dept", "store", "channel", "occupation", "industry", "merchant", "port"),
}
_QUANTITY_WORDS = {
    *("age", "count", "counts", "n", "total", "amount", "amt", "price", "cost", "fee", "salary"),
    *("income", "gain", "loss", "balance", "limit", "value", "size", "bytes", "length", "weight"),
    *("duration", "days", "hours", "minutes", "seconds", "year", "time", "date", "timestamp"),
    *("population", "pop", "area", "score", "rate", "per", "of", "in", "by", "loc", "lines"),
    *("revenue", "sales", "pay", "payment", "qty", "quantity", "distance", "altitude", "elevation"),
}
# A column of times needs enough of them for training on the earlier and testing on the later.
_FEWEST_TIMES = 10
_MOST_UNDATED = 0.05
_SAMPLE_ROWS = 20_000
_LONG = 1000


def find_time_column(table: pd.DataFrame) -> str | None:
    """Find the column that orders the rows in time.

    That is a column of dates, unless it describes a person or thing as a date of birth does, or a
    column of numbers that is named as a time and holds Unix times, dates such as 20240131, or
    a count of steps.

    Parameters
    ----------
    table : DataFrame of shape (n_rows, n_columns)
        The table, in any row order.

    Returns
    -------
    str or None
        The column's name. Of several, one by which the rows are sorted goes first, then one that
        is named as an event, then the leftmost.
    """
    return time_column_of(tidy(table))


def time_column_of(table: pd.DataFrame) -> str | None:
    """As `find_time_column`, for a table that is already tidy."""
    ranks = {}
    for name, dtype in table.dtypes.items():
        words = _words(name)
        is_named = bool(words & (_STAMP_WORDS | _STEP_WORDS))
        if words & _BIRTH_WORDS or "出生" in name or not (is_named or kind_of(dtype) == "date"):
            continue
        times = _recognised_times(table[name], words)
        if times is None or np.isnan(times).mean() > _MOST_UNDATED:
            continue
        if len(np.unique(times[~np.isnan(times)])) >= _FEWEST_TIMES:
            ranks[name] = (_is_sorted(times), bool(words & _EVENT_WORDS), kind_of(dtype) == "date")
    return max(ranks, key=ranks.__getitem__, default=None)


def as_times(column: pd.Series) -> np.ndarray:
    """The column that a user names as the time, as floats that are NaN where it is missing."""
    if kind_of(column.dtype) != "text":
        return as_floats(column)
    text = column.astype("str")
    times = pd.to_numeric(text, errors="coerce")
    if times.count() < text.count():
        times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    if len(unread := text[times.isna() & text.notna()]):
        raise DataError(
            f"the time column {column.name!r} holds {unread.iloc[0]!r}, which is neither a date "
            "nor a number; write dates as 2024-01-31, or name another column"
        )
    return as_floats(times)


def other_clocks(X: pd.DataFrame, time: np.ndarray) -> list[str]:
    """The dates, and numbers named as times, that put the rows in nearly the same order."""
    order = pd.Series(time).rank()
    found = []
    for name, dtype in X.dtypes.items():
        is_named = kind_of(dtype) == "number" and _words(name) & _STAMP_WORDS
        if is_named or kind_of(dtype) == "date":
            ranks = pd.Series(as_floats(X[name])).rank()
            if ranks.nunique() > 1 and order[ranks.notna()].nunique() > 1:
                found += [name] if ranks.corr(order) > 0.95 else []
    return found


def find_number_codes(table: pd.DataFrame) -> list[str]:
    """Find the columns of whole numbers that stand for categories.

    A column counts if its name says so (`zip`, `store_id`, `product_type`), or if its numbers are
    long, recur, and are common or rare regardless of their neighbours on the number line. A
    quantity is about as common as the values next to it, or heaps on round numbers.

    Parameters
    ----------
    table : DataFrame of shape (n_rows, n_columns)
        The features. Labels play no part.

    Returns
    -------
    list of str
        The columns' names, in the table's order.
    """
    return number_codes_of(tidy(table))


def number_codes_of(table: pd.DataFrame) -> list[str]:
    """As `find_number_codes`, for a table that is already tidy."""
    sample = table.sample(_SAMPLE_ROWS, random_state=0) if len(table) > _SAMPLE_ROWS else table
    codes, possible = set[str](), set[str]()
    names, table_values = number_columns(sample)
    are_whole = ~(np.floor(table_values) < table_values).any(axis=0)
    for name, numbers in zip(names[are_whole], table_values.T[are_whole], strict=True):
        is_named = bool({*_word_list(name)[-1:]} & (_CODE_WORDS | _CATEGORY_WORDS))
        may_be_code = is_named or (numbers >= _LONG).any()
        if not is_named_as_id(name) and (_words(name) & _QUANTITY_WORDS or not may_be_code):
            continue
        values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        if (
            not 2 < len(values) <= counts.sum() / 2
            or not np.isfinite(values).all()
            or values[0] < -1
        ):
            continue
        if is_named_as_id(name):
            # Many values of `patient_id` mark groups of rows, which a feature would leak across.
            (codes if len(values) <= MAX_CATEGORIES else possible).add(name)
        elif is_named:
            codes.add(name)
        elif _are_long_and_not_round(values, counts):
            (codes if _is_jagged(counts) else possible).add(name)
    if len(codes) >= max(3, table.shape[1] / 2):
        codes |= possible
    return [name for name in table.columns if name in codes]


def _recognised_times(column: pd.Series, words: set[str]) -> np.ndarray | None:
    try:
        times = as_times(column)
    except DataError:
        return None
    known = times[~np.isnan(times)]
    if len(known) < _FEWEST_TIMES:
        return None
    is_clock = _is_clock if kind_of(column.dtype) == "number" else _is_event_date
    return times if is_clock(known, words) else None


def _is_event_date(days: np.ndarray, words: set[str]) -> bool:
    if _is_sorted(days):
        return True
    # Dates that spread over a lifetime are likely dates of birth under another name.
    is_lifetime = np.ptp(np.percentile(days, [5, 95])) > 30 * 365
    is_event = bool(words & _EVENT_WORDS) or words <= _STAMP_WORDS
    return not words & _ATTRIBUTE_WORDS and (is_event or not is_lifetime)


def _is_clock(numbers: np.ndarray, words: set[str]) -> bool:
    """Whether numbers that are named as a time are points in time, and not durations."""
    low, middle, high = np.percentile(numbers, [0, 50, 100])
    is_unix = any(3e8 * unit < low and high < 4e9 * unit for unit in (1, 1e3, 1e6, 1e9))
    is_packed_date = any(1900 * unit < low and high < 2100 * unit for unit in (1e2, 1e4, 1e10))
    if is_unix or is_packed_date or words & {"timestamp", "timestep"} or words == {"step"}:
        return _is_sorted(numbers) or not words & _ATTRIBUTE_WORDS
    if not words <= _STAMP_WORDS | _STEP_WORDS | _EVENT_WORDS | _UNIT_WORDS:
        return False
    # A counter starts near zero and fills its range evenly, whereas durations have a long tail.
    is_even = 0 <= low < 0.02 * high and 0.4 * high < middle < 0.6 * high
    is_counter = is_even and bool(words & {"time", "step"}) and len(np.unique(numbers)) > 100
    return is_counter or _is_sorted(numbers)


def _is_sorted(times: np.ndarray) -> bool:
    steps = np.diff(times[~np.isnan(times)])
    return bool(min((steps < 0).sum(), (steps > 0).sum()) <= 0.01 * (steps != 0).sum())


def _are_long_and_not_round(values: np.ndarray, counts: np.ndarray) -> bool:
    commonest = values[np.argsort(-counts, kind="stable")[:20]]
    # Prices and limits end in 0, 5 or 9; three in ten codes do so by chance.
    is_round = np.isin(commonest % 10, (0, 5, 9)).mean() > 0.65
    # Sizes in bytes and rescaled levels lie on an even grid.
    is_on_grid = np.gcd.reduce(np.diff(values).astype(np.int64)) > 1
    is_long = np.average(values >= _LONG, weights=counts) >= 0.75
    return bool(is_long and not is_round and not is_on_grid)


def _is_jagged(counts: np.ndarray) -> bool:
    """Whether neighbouring values differ in frequency far more than sampling explains."""
    if len(counts) < 20:
        return False
    # The root of a Poisson count has a variance of 1/4, so its second differences have 6/4.
    roughness = np.sort(np.diff(np.sqrt(counts), n=2) ** 2) / 1.5
    # Each heap, such as a cap or a default value, disturbs three of them.
    return bool(roughness[:-9].mean() > 2.5)


def _word_list(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _words(name: str) -> set[str]:
    return set(_word_list(name))
