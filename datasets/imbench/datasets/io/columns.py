"""From columns of text to numbers, dates, booleans and words."""

import enum
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import BLANKS, characters, is_filled, is_in, matches, trimmed
from imbench.datasets.io.names import is_named_as_code
from imbench.datasets.io.values import (
    DASHES,
    LONG_INTEGER,
    MISSING,
    NO_QUANTITY,
    PlainColumn,
    fitting_marks,
    iso_dates,
    looks_like_date,
    plain_column,
    plain_numbers,
    possible_orders,
    to_dates,
    to_numbers,
)
from imbench.datasets.wording import listing

_BOOLEANS = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0}
# A column with this share of numbers or dates is meant to hold nothing else.
_NEARLY_ALL = 0.9
_FEW_VALUES = 10
# Such as V45, E878.1 or 12B. Other letters after a number are more likely to be units.
_CODE = r"[A-Z]{1,3}-?\d[\d.]*|\d+[A-Fa-c]"

# Values of one or two letters are usually codes in which case matters. These are not.
_SHORT_WORDS = {"y", "n", "no", "m", "f", "t", "w", "ok", "ja", "si", "on"}
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1 ?)+")


class Source(enum.Enum):
    """How much is known about a column of text, and so how much is left to infer."""

    UNTYPED = enum.auto()  # a file's cells, or Python objects: everything is inferred
    LEFT_AS_TEXT = enum.auto()  # pandas' `str` and JSON's strings, which may hold dates or amounts
    DECLARED_TEXT = enum.auto()  # text, by the file's or the frame's own word
    REQUESTED_TEXT = enum.auto()  # a file's cells, which the caller wants as they are spelt


class _Finding(enum.Enum):
    MERGED = "Spellings merged, as they differ only in letter case or spacing"
    CASE_KEPT = "Values that differ only in letter case are kept apart in"
    MISSING = "Words read as missing values"
    CODES = "Columns read as text, because not all of their values are numbers or dates"
    STAYS_TEXT = "Columns that stay text, as they are stored, but look like numbers or dates"
    CONVERTED = "Columns stored as text that were read as numbers or dates"


_Findings = dict[_Finding, list[str]]


@dataclass
class Column:
    """A column of text, as its distinct values and each row's position among them.

    `lines` and `codes` have an element for each row, and the other arrays one for each value.
    """

    name: str
    lines: np.ndarray
    codes: np.ndarray
    written: pa.Array
    values: pa.Array  # with spaces and Unicode forms normalised
    counts: np.ndarray
    folded_ids: np.ndarray  # equal for values that differ only in case
    is_empty: np.ndarray
    is_dash: np.ndarray
    is_missing: np.ndarray
    is_gap: np.ndarray  # missing, if it stands among numbers or dates
    is_date: np.ndarray
    fits: dict[str, np.ndarray]  # by decimal mark, the values that are numbers with it
    # The ways in which the whole column can be read, once that has been found.
    decimal_marks: set[str] = field(default_factory=set)
    holds_dates: bool = False
    date_orders: set[str] = field(default_factory=set)

    def spread(self, given: np.ndarray, is_given: np.ndarray) -> np.ndarray:
        """From a number or date for each given value to one for each row, or NaN or NaT."""
        if is_given.all():
            return given[self.codes]
        values = np.full(len(is_given), None, given.dtype if given.dtype.kind == "M" else float)
        values[is_given] = given
        return values[self.codes]

    def first(self, is_chosen: np.ndarray) -> str:
        """The first of the chosen values, cut short if it is long."""
        return str(self.values[int(is_chosen.argmax())].as_py())[:60]

    def refuse(self, is_at_fault: np.ndarray, problem: str) -> DataError:
        """An error that names the first row at fault. `problem` follows its value."""
        line = self.lines[is_at_fault[self.codes].argmax()]
        return DataError(f"column {self.name!r}, row {line}: {self.first(is_at_fault)!r} {problem}")


def type_columns(
    columns: Mapping[str, pa.Array],
    sources: Mapping[str, Source],
    lines: np.ndarray,
    delimiter: str = ",",
) -> tuple[dict[str, Any], list[str]]:
    """Give each column of text the type of its values, with notes on what was merged or assumed.

    A column that `sources` omits is untyped, and `lines` numbers the rows in messages. Where a
    column can be read in two ways (1,234 or 01/02/2024), the other columns decide, and for numbers
    after them the file's delimiter.
    """
    typed: dict[str, Any] = dict.fromkeys(columns)
    plain: dict[str, PlainColumn] = {}
    for name in columns.keys() - sources.keys():
        cells = trimmed(columns[name])
        if numbers := plain_column(cells):
            plain[name], typed[name] = numbers, numbers.numbers
        else:
            typed[name] = iso_dates(cells)

    findings: _Findings = defaultdict(list)

    def inspect(names: list[str]) -> list[Column]:
        found = _distinct_values({name: columns[name] for name in names}, lines)
        for column in found:
            _find_quantities(column, sources.get(column.name, Source.UNTYPED), findings)
        return found

    pending = inspect([name for name, values in typed.items() if values is None])
    marks = {numbers.mark for numbers in plain.values() if numbers.mark and numbers.is_certain}
    marks.update(*(c.decimal_marks for c in pending if len(c.decimal_marks) == 1))
    usual = marks or ({"."} if delimiter == "," else set())
    doubtful = {name for name, c in plain.items() if not c.is_certain and usual != {c.mark}}
    pending += inspect([name for name in columns if name in doubtful])
    marks.update(*(c.decimal_marks for c in pending if len(c.decimal_marks) == 1))
    orders = set().union(*(c.date_orders for c in pending if len(c.date_orders) == 1))
    for column in pending:
        source = sources.get(column.name, Source.UNTYPED)
        values = None
        if column.decimal_marks:
            values = _as_numbers(column, marks, delimiter)
        elif column.holds_dates:
            values = _as_dates(column, orders, source)
        if values is not None and source is not Source.UNTYPED:
            findings[_Finding.CONVERTED].append(column.name)
        typed[column.name] = _as_words(column, source, findings) if values is None else values
    return typed, [f"{kind.value}: {listing(items)}." for kind, items in findings.items()]


def spell(column: pd.Series) -> pd.Series:
    """Write any column as text. Whole numbers have no decimal point."""
    text = column.astype("str")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(column.dtype) else text


def _find_quantities(column: Column, source: Source, findings: _Findings) -> None:
    """Record on the column whether it holds numbers or dates, and the ways to read them."""
    is_given = ~column.is_gap
    is_number = column.fits["."] | column.fits[","]
    n_numbers, n_dates = column.counts[is_number].sum(), column.counts[column.is_date].sum()
    share = max(n_numbers, n_dates) / max(column.counts[is_given].sum(), 1)
    if source is Source.REQUESTED_TEXT or share <= 0.5:
        return
    given = column.values.filter(is_given)
    if matches(given, rf"{LONG_INTEGER}|\D*").all():
        return
    holds_dates = n_dates > n_numbers
    is_stray = is_given & ~(column.is_date if holds_dates else is_number)
    marks = set() if holds_dates else {m for m in ".," if column.fits[m][is_given].all()}
    is_readable = not is_stray.any() and (holds_dates or marks)
    if source is not Source.UNTYPED and not (is_readable and _was_left_unread(column, source)):
        findings[_Finding.STAYS_TEXT].append(column.name)
    elif is_readable:
        column.holds_dates, column.decimal_marks = bool(holds_dates), marks
        if holds_dates:
            column.date_orders = possible_orders(pd.Series(given, dtype="str"))
    elif not is_stray.any():
        raise column.refuse(
            is_given & ~max(column.fits.values(), key=np.sum),
            "has another decimal mark than the rest of the column; use one mark throughout",
        )
    elif share < _NEARLY_ALL or _holds_codes(column, is_given & ~is_stray, is_stray):
        findings[_Finding.CODES].append(f"{column.name} ({column.first(is_stray)!r})")
    else:
        raise column.refuse(
            is_stray,
            f"stands among {'dates' if holds_dates else 'numbers'}; correct or empty "
            "such cells or, if the values are codes, end the column's name with _code",
        )


def _was_left_unread(column: Column, source: Source) -> bool:
    """Whether a column is text only because pandas could not read its dates, amounts or gaps.

    pandas does read plain numbers, so where those are text, someone has declared them to be.
    """
    if source is not Source.LEFT_AS_TEXT:
        return False
    filled = column.values.filter(pc.not_equal(column.values, ""))
    has_leading_zeros = matches(filled, r"0\d+").any()
    return not has_leading_zeros and plain_numbers(filled) is None


def _holds_codes(column: Column, is_quantity: np.ndarray, is_stray: np.ndarray) -> bool:
    return bool(
        is_quantity.sum() <= _FEW_VALUES
        or is_named_as_code(column.name)
        or matches(column.values, r"0\d+").any()
        or (is_stray.sum() > 1 and matches(column.values, _CODE)[is_stray].all())
    )


def _as_numbers(column: Column, marks_seen: set[str], delimiter: str) -> np.ndarray:
    given = column.values.filter(~column.is_gap)
    marks = column.decimal_marks
    if len(marks) > 1 and len(marks_seen) == 1:
        marks = marks_seen
    has_point, has_comma = (mark in characters(given) for mark in (b".", b","))
    # Semicolons hint at decimal commas without proving them; commas as good as rule them out.
    point_is_safe = delimiter == "," or (delimiter != ";" and not has_comma)
    if len(marks) > 1 and (has_point or has_comma) and not point_is_safe:
        raise column.refuse(
            matches(column.values, ".*[.,].*") & ~column.is_gap,
            "could have a decimal mark or a thousands separator, and no other column tells which; "
            "save the file as .xlsx, or write one value in the column with four decimals",
        )
    return column.spread(to_numbers(given, "." if "." in marks else ","), ~column.is_gap)


def _as_dates(column: Column, orders_seen: set[str], source: Source) -> np.ndarray | None:
    orders = column.date_orders
    if len(orders) > 1 and len(orders_seen) == 1:
        orders = orders_seen
    if len(orders) > 1:
        remedy = "save the file as .xlsx" if source is Source.UNTYPED else "give them a date type"
        raise column.refuse(
            matches(column.values, r"\d\d?\D.*"),
            "could have the day or the month first, and no other date tells which; "
            f"write the dates as 2024-01-31, or {remedy}",
        )
    is_given = ~column.is_gap
    given = pd.Series(column.values.filter(is_given), dtype="str")
    parsed = to_dates(given, first="month" if "month" in orders else "day").to_numpy()
    is_impossible = is_given.copy()
    is_impossible[is_given] = np.isnat(parsed)
    if np.isnat(parsed).all():
        return None
    if is_impossible.any():
        raise column.refuse(
            is_impossible, "is no date, or is in another order than the rest; correct or empty it"
        )
    return column.spread(parsed, is_given)


def _as_words(column: Column, source: Source, findings: _Findings) -> Any:
    is_given = ~column.is_missing
    if source is Source.UNTYPED and is_given.sum() <= 3 * len(_BOOLEANS):
        words = column.values.filter(is_given).to_pylist()
        if all(word.lower() in _BOOLEANS for word in words):
            flags = column.spread(np.array([_BOOLEANS[word.lower()] for word in words]), is_given)
            return flags if np.isnan(flags).any() else flags.astype(bool)
    is_given = ~column.is_empty if source is Source.DECLARED_TEXT else is_given | column.is_dash
    if source is Source.LEFT_AS_TEXT:
        # pandas reads NA as missing, so where it remains, it is meant: Namibia, or North America.
        is_given |= pc.equal(column.values, "NA").to_numpy(zero_copy_only=False)
    if (is_marker := ~is_given & ~column.is_empty).any():
        markers = column.values.filter(is_marker).unique().to_pylist()
        findings[_Finding.MISSING].append(f"{' and '.join(map(repr, markers))} in {column.name}")
    values = column.values
    if len(np.unique(column.folded_ids[is_given])) < is_given.sum():
        values = _merge_spellings(column, is_given, source, findings)
    is_absent = None if is_given.all() else ~is_given[column.codes]
    return pd.array(values.take(pa.array(column.codes, mask=is_absent)), dtype="str")


def _merge_spellings(
    column: Column, is_given: np.ndarray, source: Source, findings: _Findings
) -> pa.Array:
    """The column's distinct values, each in the spelling that stands for it."""
    values = column.values.to_numpy(zero_copy_only=False)
    if source is not Source.REQUESTED_TEXT:
        merged = _merge_case(values[is_given].tolist(), column.counts[is_given].tolist())
        if merged is None:
            findings[_Finding.CASE_KEPT].append(column.name)
        else:
            values[is_given] = merged
    spellings = defaultdict(list)
    for value, written in zip(values[is_given], column.written.filter(is_given), strict=True):
        spellings[value].append(written.as_py())
    if merges := [" = ".join(map(repr, same[:4])) for same in spellings.values() if len(same) > 1]:
        more = f" and {len(merges) - 3:,} more" if len(merges) > 3 else ""
        findings[_Finding.MERGED].append(f"{column.name} ({'; '.join(merges[:3])}{more})")
    return pa.array(values, pa.large_string())


def _distinct_values(columns: Mapping[str, pa.Array], lines: np.ndarray) -> list[Column]:
    """Find and classify the distinct values of each column."""
    if not columns:
        return []
    encoded = [cells.dictionary_encode() for cells in columns.values()]
    # All columns are classified at once, since a wide table would pay for each call many times.
    values = _normalised(pa.concat_arrays([column.dictionary for column in encoded]))
    folded = pc.utf8_lower(values)
    traits = {
        "folded_ids": folded.dictionary_encode().indices.to_numpy(),
        "is_empty": ~is_filled(values),
        "is_dash": is_in(folded, DASHES),
        "is_missing": is_in(folded, MISSING),
        "is_gap": is_in(folded, NO_QUANTITY),
        "is_date": looks_like_date(values),
    }
    fits = fitting_marks(values)
    found, start = [], 0
    for name, column in zip(columns, encoded, strict=True):
        codes, own = column.indices.to_numpy(), slice(start, start + len(column.dictionary))
        found.append(
            Column(
                *(name, lines, codes, column.dictionary, values[own], np.bincount(codes)),
                fits={mark: fitting[own] for mark, fitting in fits.items()},
                **{trait: flags[own] for trait, flags in traits.items()},
            )
        )
        start = own.stop
    return found


def _normalised(values: pa.Array) -> pa.Array:
    values = pc.replace_substring_regex(trimmed(values), f"[{BLANKS}]+", " ")
    if pc.all(pc.string_is_ascii(values)).as_py():
        return values
    return pa.array([unicodedata.normalize("NFKC", v) for v in values.to_pylist()], values.type)


def _merge_case(values: Sequence[str], counts: Sequence[int]) -> list[str] | None:
    """For each value, the most common of the spellings that differ from it only in letter case.

    None if case carries meaning in this column.
    """
    groups: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for value, count in zip(values, counts, strict=True):
        groups[value.lower()][value] += count
    varied = {folded: list(spellings) for folded, spellings in groups.items() if len(spellings) > 1}
    if varied and (len(groups) == 1 or _case_has_meaning(varied)):
        return None
    usual = {folded: max(group, key=group.__getitem__) for folded, group in groups.items()}
    return [usual[value.lower()] for value in values]


def _case_has_meaning(varied: dict[str, list[str]]) -> bool:
    """Whether spellings differ as codes do (Aa and aa, Co and CO), and not as typing does."""
    if all(len(folded) <= 2 for folded in varied):
        return not _SHORT_WORDS.issuperset(varied)
    if all(_GENOTYPE.fullmatch(folded) for folded in varied):
        return True
    n_irregular = sum(sum(map(_is_irregular, spellings)) > 1 for spellings in varied.values())
    return n_irregular > len(varied) / 2


def _is_irregular(spelling: str) -> bool:
    """Whether a capital follows a small letter, as in aB3x. Names like McKay have just one such."""
    return re.search("[a-z][0-9]*[A-Z]", spelling) is not None
