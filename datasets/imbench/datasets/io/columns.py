"""From columns of text to numbers, dates, booleans and categories."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from imbench.datasets.dataset import kind_of
from imbench.datasets.errors import DataError
from imbench.datasets.io import dates, numerals
from imbench.datasets.io.grid import BLANKS
from imbench.datasets.io.missing import MISSING, NO_QUANTITY

_BOOLEANS = {"true": True, "false": False, "wahr": True, "falsch": False}
_ID_WORDS = {"id", "uid", "uuid", "guid", "identifier"}
_CODE_WORDS = {"code", "key", "no", "nr", "num", "number", "index", "ref", "zip", "postcode", "row"}
# A column with this share of numbers or dates is meant to hold nothing else.
_NEARLY_ALL = 0.9
_FEW_VALUES = 10


@dataclass
class _Column:
    """A column of text, as its distinct values and each row's position among them (-1: missing)."""

    name: str
    lines: pd.Index
    codes: np.ndarray
    values: pd.Series
    # Which values are numbers or dates, if the column holds those, and how they might be read.
    is_quantity: pd.Series | None = None
    decimal_marks: set[str] = field(default_factory=set)
    date_orders: set[str] = field(default_factory=set)

    def spread(self, values: pd.Series) -> pd.Series:
        """One value per row, from one per distinct value."""
        return values.reindex(self.codes).set_axis(self.lines)

    def refuse(self, is_at_fault: pd.Series, problem: str) -> DataError:
        """An error that names the first row at fault."""
        code = is_at_fault.idxmax()
        line = self.lines[np.argmax(self.codes == code)]
        return DataError(f"column {self.name!r}, row {line}: {self.values[code]!r} {problem}")


def type_columns(
    table: pd.DataFrame, *, text: Collection[str] = (), separator: str = ","
) -> pd.DataFrame:
    """Give each column of text the type of its values. Columns named in `text` stay text.

    Where a column can be read in two ways (1,234 or 01/02/2024), the other columns decide, and for
    numbers after them the file's `separator`. The index gives the row numbers for messages.
    """
    typed: dict[str, pd.Series | np.ndarray] = {}
    pending = []
    marks_seen: set[str] = set()
    for name, cells in table.items():
        if kind_of(cells.dtype) != "text":
            typed[name] = spell(cells) if name in text else cells
            continue
        try:
            cells = cells.astype("str")
        except UnicodeDecodeError:
            raise DataError(f"column {name!r} holds binary values; leave it out") from None
        if name not in text and (quick := numerals.unmistakable_numbers(cells)):
            typed[name], marks = quick
            marks_seen |= marks
            continue
        column = _distinct(name, cells)
        if name not in text:
            _find_quantities(column)
        pending.append(column)

    marks_seen.update(*(c.decimal_marks for c in pending if len(c.decimal_marks) == 1))
    orders_seen = set().union(*(c.date_orders for c in pending if len(c.date_orders) == 1))
    for column in pending:
        if column.is_quantity is None:
            typed[column.name] = _as_words(column, allow_booleans=column.name not in text)
        elif column.decimal_marks:
            typed[column.name] = _as_numbers(column, marks_seen, separator)
        else:
            typed[column.name] = _as_dates(column, orders_seen)
    result = pd.DataFrame({name: typed[name] for name in table.columns}, index=table.index)
    # So that a second cleaning does not turn declared categories such as 1, 2, 3 into numbers.
    result.attrs["text"] = sorted(text)
    return result


def spell(column: pd.Series) -> pd.Series:
    """Any column as text, with whole numbers written without a point."""
    text = column.astype("str")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(column.dtype) else text


def is_named_as_id(name: str) -> bool:
    """Whether a name is like `id`, `patient_id` or `CustomerID`."""
    words = _words(name)
    return bool(_ID_WORDS.intersection(words[:1] + words[-1:])) or name.endswith(("编号", "序号"))


def is_named_as_code(name: str) -> bool:
    """Whether a name is like `zip`, `InvoiceNo` or `diagnosis_code`, or is that of an ID."""
    return is_named_as_id(name) or bool(_CODE_WORDS.intersection(_words(name)[-1:]))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _distinct(name: str, cells: pd.Series) -> _Column:
    codes, distinct = pd.factorize(cells)
    values = pd.Series(distinct, dtype="str").str.strip(BLANKS)
    values = values.str.replace(f"[{BLANKS}]+", " ", regex=True).str.normalize("NFKC")
    # Next to a plus, a minus is an answer and no gap.
    missing = MISSING - {"-"} if (values == "+").any() else MISSING
    return _Column(name, cells.index, codes, values[~values.str.lower().isin(missing)])


def _find_quantities(column: _Column) -> None:
    """Note on the column whether it holds numbers or dates, and the ways to read them."""
    values = column.values[~column.values.str.lower().isin(NO_QUANTITY)]
    counts = np.bincount(column.codes + 1)[values.index + 1]
    has_digit = values.str.contains(r"\d")
    if counts[has_digit].sum() < _NEARLY_ALL * counts.sum() or not has_digit.any():
        return
    if values.str.fullmatch(numerals.LONG_INTEGER).all():
        return
    bare = numerals.bare(values)
    fitting = {mark: numerals.fits(bare, mark) for mark in ".,"}
    is_number, is_date = fitting["."] | fitting[","], dates.looks_like_date(values)
    is_quantity = is_number if counts[is_number].sum() >= counts[is_date].sum() else is_date
    if not is_quantity.all():
        are_categories = is_quantity.sum() <= _FEW_VALUES or is_named_as_code(column.name)
        if are_categories or counts[is_quantity].sum() < _NEARLY_ALL * counts.sum():
            return
        raise column.refuse(
            ~is_quantity,
            f"stands among {'dates' if is_quantity is is_date else 'numbers'}; correct or empty "
            "such cells or, if the values are codes, end the column's name with _code",
        )
    column.is_quantity = is_quantity
    if is_quantity is is_date:
        column.date_orders = dates.possible_orders(values)
        return
    column.decimal_marks = {mark for mark in ".," if fitting[mark].all()}
    if not column.decimal_marks:
        raise column.refuse(
            ~max(fitting.values(), key=pd.Series.sum),
            "has another decimal mark than the rest of the column; use one mark throughout",
        )


def _quantities(column: _Column) -> pd.Series:
    assert column.is_quantity is not None
    return column.values[column.is_quantity.index]


def _as_numbers(column: _Column, marks_seen: set[str], separator: str) -> pd.Series:
    bare = numerals.bare(_quantities(column))
    has_mark = bare.str.contains("[.,]")
    marks = column.decimal_marks
    if len(marks) > 1 and len(marks_seen) == 1:
        marks = marks_seen
    has_comma = bare.str.contains(",", regex=False).any()
    # Semicolons hint at decimal commas without proving them; commas as good as rule them out.
    point_is_safe = separator == "," or (separator != ";" and not has_comma)
    if len(marks) > 1 and has_mark.any() and not point_is_safe:
        raise column.refuse(
            has_mark,
            "could have a decimal mark or a thousands separator, and no other column tells which; "
            "save the file as .xlsx, or write one value in the column with four decimals",
        )
    numbers = numerals.to_numbers(bare, "." if "." in marks else ",")
    return column.spread(pd.Series(numbers, index=bare.index))


def _as_dates(column: _Column, orders_seen: set[str]) -> pd.Series:
    values = _quantities(column)
    orders = column.date_orders
    if len(orders) > 1 and len(orders_seen) == 1:
        orders = orders_seen
    if len(orders) > 1:
        raise column.refuse(
            values.str.match(r"\d\d?\D"),
            "could have the day or the month first, and no other date tells which; "
            "write the dates as 2024-01-31, or save the file as .xlsx",
        )
    parsed = dates.to_dates(values, first="month" if "month" in orders else "day")
    if parsed.isna().all():
        return _as_words(column, allow_booleans=False)
    if parsed.isna().any():
        raise column.refuse(
            parsed.isna(), "is no date, or is in another order than the rest; correct or empty it"
        )
    return column.spread(parsed)


def _as_words(column: _Column, *, allow_booleans: bool) -> pd.Series:
    folded = column.values.str.lower()
    if allow_booleans and folded.isin(list(_BOOLEANS)).all():
        booleans = folded.map(_BOOLEANS)
        flags = column.spread(booleans.astype(np.float64))
        return flags if flags.isna().any() else flags.astype(bool)
    if folded.is_unique:
        return column.spread(column.values)
    # Of spellings that differ only in case, the most common stands for all.
    counts = np.bincount(column.codes + 1)[folded.index + 1]
    by_frequency = column.values.iloc[np.argsort(-counts, kind="stable")]
    return column.spread(by_frequency.groupby(folded).transform("first"))
