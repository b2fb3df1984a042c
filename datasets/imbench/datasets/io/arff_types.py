"""Giving the cells of an ARFF file the types that it declares."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from imbench.datasets.errors import DataError
from imbench.datasets.io.arff import Arff, Attribute, parse_arff
from imbench.datasets.io.columns import Source, type_columns
from imbench.datasets.io.frames import annotate
from imbench.datasets.io.missing import NO_QUANTITY
from imbench.datasets.io.names import column_names
from imbench.datasets.io.numerals import plain_numbers
from imbench.datasets.spelling import listing

# Java's SimpleDateFormat, which ARFF uses, in the terms of strptime. The first match counts.
_DATE_FIELDS = {
    **{"yy": "%y", "y+": "%Y", "MM?": "%m", "MMM": "%b", "M+": "%B", "d+": "%d", "D+": "%j"},
    **{"E{1,3}": "%a", "E+": "%A", "H+": "%H", "h+": "%I", "m+": "%M", "s+": "%S", "S+": "%f"},
    **{"a+": "%p", "z+": "%Z", "Z+|X+": "%z"},
}


def read_arff(content: str, text: Collection[str]) -> pd.DataFrame:
    """Read an ARFF or KEEL file.

    Parameters
    ----------
    content : str
        The file.
    text : collection of str
        Numeric or date attributes to keep as text.

    Returns
    -------
    DataFrame, shape (n_rows, n_attributes)
        Nominal attributes are categoricals with the declared values.
    """
    arff = parse_arff(content)
    names = column_names(attribute.name for attribute in arff.attributes)
    columns: dict[str, Any] = dict.fromkeys(names)
    strings: dict[str, pa.Array] = {}
    merged: list[str] = []
    for position, (name, attribute) in enumerate(zip(names, arff.attributes, strict=True)):
        if attribute.kind == "nominal":
            columns[name] = _nominal(attribute, arff.column(position), arff.lines, merged)
        elif attribute.kind == "string" or name in text:
            strings[name] = arff.column(position).fill_null("")
        elif attribute.kind == "date":
            columns[name] = _dates(attribute, arff.column(position), arff.lines)
        else:
            columns[name] = _numbers(arff, position)
    typed, notes = type_columns(strings, dict.fromkeys(strings, Source.DECLARED_TEXT), arff.lines)
    if merged:
        notes.append(f"Spellings merged with the declared values: {listing(merged)}.")
    table = pd.DataFrame(columns | typed)
    return annotate(table, notes=arff.notes + notes, target=names[-1] if arff.output else None)


def _nominal(
    attribute: Attribute, cells: pa.Array, lines: np.ndarray, merged: list[str]
) -> pd.Categorical:
    encoded = cells.dictionary_encode()
    found = encoded.dictionary.to_pylist()
    indices = encoded.indices.fill_null(len(found)).to_numpy()
    declared = {value: code for code, value in enumerate(attribute.values)}
    codes = [declared.get(value, -1) for value in found]
    for position, value in enumerate(found):
        if value in declared:
            continue
        alike = [other for other in declared if _folded(other) == _folded(value)]
        if len(alike) == 1:
            codes[position] = declared[alike[0]]
            merged.append(f"{value!r} = {alike[0]!r} in {attribute.name!r}")
        elif value.lower() not in NO_QUANTITY - {"-"}:
            expected = f"one of its declared values, {listing(map(repr, declared))}"
            raise _mismatch(attribute, lines[np.argmax(indices == position)], value, expected)
        else:
            merged.append(f"{value!r} = missing in {attribute.name!r}")
    categories = pd.Index(attribute.values, dtype="str")
    return pd.Categorical.from_codes(np.array([*codes, -1])[indices], categories)


def _folded(value: str) -> str | float:
    try:
        return float(value)
    except ValueError:
        return " ".join(value.casefold().split())


def _numbers(arff: Arff, position: int) -> np.ndarray:
    rows = slice(None) if arff.rows is None else arff.rows[position]
    cells = arff.columns[position]
    given = plain_numbers(cells)
    if given is None:
        pairs = zip(cells.to_pylist(), arff.lines[rows], strict=True)
        given = np.array([_number(arff.attributes[position], *pair) for pair in pairs])
    numbers = np.zeros(len(arff.lines), given.dtype)
    numbers[rows] = given
    return numbers


def _number(attribute: Attribute, cell: str | None, line: int) -> float:
    if cell is None or cell.lower() in NO_QUANTITY:
        return np.nan
    try:
        return float(cell)
    except ValueError:
        raise _mismatch(attribute, line, cell, "a number") from None


def _dates(attribute: Attribute, cells: pa.Array, lines: np.ndarray) -> np.ndarray:
    text = pd.Series(cells, dtype="str")
    try:
        form = _strptime_format(attribute.date_format) or "ISO8601"
        parsed = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    except (ValueError, re.error):
        raise DataError(
            f"the date format {attribute.date_format!r} of {attribute.name!r} is not supported; "
            "write the dates as yyyy-MM-dd HH:mm:ss"
        ) from None
    if (is_unread := (parsed.isna() & text.notna()).to_numpy()).any():
        row = int(is_unread.argmax())
        expected = f"a date in its declared format, {attribute.date_format or 'ISO 8601'}"
        raise _mismatch(attribute, lines[row], text[row], expected)
    return parsed.dt.tz_localize(None).dt.as_unit("us").to_numpy()


def _strptime_format(pattern: str) -> str:
    def translate(token: re.Match[str]) -> str:
        if token[1] is not None:
            return token[1] or "'"
        for letters, directive in _DATE_FIELDS.items():
            if re.fullmatch(letters, token[0]):
                return directive
        raise ValueError(token[0])

    return re.sub(r"'([^']*)'|([A-Za-z])\2*", translate, pattern.replace("%", "%%"))


def _mismatch(attribute: Attribute, line: int, value: str, expected: str) -> DataError:
    return DataError(
        f"line {line}: {value[:60]!r} in the attribute {attribute.name!r} is not {expected}; "
        "correct the value or the @attribute line, or write ? for a missing value"
    )
