"""Weka's ARFF format and KEEL's dialect of it: first the syntax, then the declared types."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from imbench.datasets.errors import DataError
from imbench.datasets.io.columns import Source, type_columns
from imbench.datasets.io.frames import annotate
from imbench.datasets.io.grid import TextGrid, check_expansion
from imbench.datasets.io.names import column_names
from imbench.datasets.io.values import NO_QUANTITY, plain_numbers
from imbench.datasets.wording import listing, unknown

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = re.compile(rf"(?:^|,)\s*((?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)\s*")
_SPARSE_VALUE = re.compile(rf"\s*(\d+)\s+({_QUOTED}|[^,]*?)\s*(?:,|$)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_NOMINAL = re.compile(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}")
_TYPE = re.compile(r"(numeric|real|integer|string|date|relational)\b\s*(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([\d.]+(?:[eE][-+]?\d+)?)\s*\}$")
_DECLARATION = re.compile(r"^[ \t]*@(?:relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = ("?", "<null>", "")

# Java's SimpleDateFormat, which ARFF uses, in the terms of strptime. The first match counts.
_DATE_FIELDS = {
    **{"yy": "%y", "y+": "%Y", "MM?": "%m", "MMM": "%b", "M+": "%B", "d+": "%d", "D+": "%j"},
    **{"E{1,3}": "%a", "E+": "%A", "H+": "%H", "h+": "%I", "m+": "%M", "s+": "%S", "S+": "%f"},
    **{"a+": "%p", "z+": "%Z", "Z+|X+": "%z"},
}


@dataclass(frozen=True)
class Attribute:
    """What an `@attribute` line declares."""

    name: str
    kind: str  # numeric, nominal, string or date
    values: list[str] = field(default_factory=list)
    date_format: str = ""  # empty for ISO 8601


@dataclass(frozen=True)
class Arff:
    """An ARFF or KEEL file, split into cells."""

    attributes: list[Attribute]  # the inputs, then the outputs
    columns: list[pa.Array]  # the cells that the file gives, with nulls for missing values
    rows: list[np.ndarray] | None  # for sparse data, the row of each of those cells
    lines: np.ndarray
    has_output: bool
    notes: list[str]

    @property
    def cells(self) -> pd.DataFrame:
        """The cells as text, indexed by line number."""
        columns = {
            attribute.name: pd.array(self.column(position), dtype="str")
            for position, attribute in enumerate(self.attributes)
        }
        return pd.DataFrame(columns, index=self.lines)

    def column(self, position: int) -> pa.Array:
        """An attribute's cell in every row. Sparse rows omit zero, or the first nominal value."""
        given, attribute = self.columns[position], self.attributes[position]
        if self.rows is None:
            return given
        zero = "0" if attribute.kind == "numeric" else next(iter(attribute.values), None)
        sources = np.full(len(self.lines), len(given))
        sources[self.rows[position]] = np.arange(len(given))
        return pa.concat_arrays([given, pa.array([zero], given.type)]).take(sources)


def is_arff(text: str) -> bool:
    """Whether a line near the top declares a relation or an attribute."""
    top = text[:1_000_000]
    return "@" in top and _DECLARATION.search(top) is not None


def parse_arff(text: str) -> Arff:
    """Split a file into cells, keeping only the `@inputs` and `@outputs` if it declares those."""
    lines = _content_lines(text)
    attributes, roles, notes = _read_header(lines)
    rows = _without_weights(list(lines), notes)
    if not rows:
        raise DataError("there are no rows below @data; check that the file was saved whole")
    if any(line.startswith("{") for _, line in rows):
        columns, positions = _sparse_columns(rows, len(attributes))
    else:
        dense = ((number, _dense_row(number, line, len(attributes))) for number, line in rows)
        columns, positions = TextGrid.from_rows(dense).columns, None
    names = {attribute.name: position for position, attribute in enumerate(attributes)}
    outputs = [_position(name, names) for name in roles.get("output", [])]
    inputs = {_position(name, names) for name in roles.get("input", names)} - set(outputs)
    kept = sorted(inputs) + outputs
    return Arff(
        [attributes[position] for position in kept],
        [columns[position] for position in kept],
        positions and [positions[position] for position in kept],
        np.array([number for number, _ in rows]),
        bool(outputs),
        notes,
    )


def _content_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), start=1):
        if "%" in line and (uncommented := _BEFORE_COMMENT.match(line)):
            line = uncommented[0]
        if content := line.strip().strip("\x1a"):
            yield number, content


def _read_header(
    lines: Iterator[tuple[int, str]],
) -> tuple[list[Attribute], dict[str, list[str]], list[str]]:
    """The attributes, KEEL's inputs and outputs, and a note on stray lines above them."""
    attributes: list[Attribute] = []
    roles: dict[str, list[str]] = {}
    strays = []
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower()
        if keyword == "@data":
            break
        if keyword == "@attribute":
            attributes.append(_attribute(number, rest))
        elif keyword in ("@input", "@inputs", "@output", "@outputs"):
            roles[keyword.strip("@s")] = [_unquote(name) for name in _split(rest)]
        elif attributes or (keyword.startswith("@") and keyword != "@relation"):
            raise DataError(
                f"line {number} is not an ARFF declaration: {line[:40]!r}; "
                "correct it, or put @data above the first row"
            )
        elif keyword != "@relation":
            strays.append(number)
    for name, count in Counter(attribute.name for attribute in attributes).items():
        if count > 1:
            raise DataError(f"two @attribute lines have the name {name!r}; rename one")
    note = f"Lines skipped as comments above the ARFF declarations: {listing(strays)}."
    return attributes, roles, [note] if strays else []


def _attribute(number: int, declaration: str) -> Attribute:
    name, declared = parts.groups() if (parts := _ATTRIBUTE.match(declaration)) else ("", "")
    name = _unquote(name)
    if nominal := _NOMINAL.match(declared):
        values = _split(nominal[1])
        values = _split_at_spaces(nominal[1]) if len(values) == 1 else values
        return Attribute(name, "nominal", list(dict.fromkeys(_unquote(v) for v in values if v)))
    if not (typed := _TYPE.match(declared)):
        raise DataError(
            f"line {number} gives the attribute {name!r} no ARFF type: {declared[:40]!r}; write "
            "numeric, string, date or {a,b}, and put quotation marks around spaces and % signs"
        )
    kind = typed[1].lower()
    if kind == "relational":
        raise DataError(
            f"line {number} declares a relational attribute, whose values are tables; "
            "flatten the data to one row per case"
        )
    if kind == "date":
        return Attribute(name, kind, date_format=_unquote(_WEIGHT.sub("", f" {typed[2]}").strip()))
    return Attribute(name, "string" if kind == "string" else "numeric")


def _position(name: str, names: dict[str, int]) -> int:
    if name in names:
        return names[name]
    for candidate, position in names.items():
        if candidate.casefold() == name.casefold():
            return position
    raise DataError(f"@inputs or @outputs names an {unknown('attribute', name, names)}")


def _without_weights(rows: list[tuple[int, str]], notes: list[str]) -> list[tuple[int, str]]:
    n_weighted = 0
    for position, (number, line) in enumerate(rows):
        if line.endswith("}") and (weight := _WEIGHT.search(line, max(line.rfind("{"), 0))):
            rows[position] = number, line[: weight.start()].rstrip().removesuffix(",").rstrip()
            n_weighted += not re.fullmatch(r"1(\.0*)?", weight[1])
    if n_weighted:
        notes.append(
            f"Rows with a weight other than 1: {n_weighted:,}. Weights are not used: "
            "every row counts once, in training and in the scores."
        )
    return rows


def _dense_row(number: int, line: str, width: int) -> list[str | None]:
    values = _split(line)
    if len(values) > width and not any(values[width:]):
        values = values[:width]
    if len(values) != width and len(spaced := _split_at_spaces(line)) == width:
        values = spaced
    if len(values) != width:
        raise DataError(
            f"line {number} has {len(values)} values for {width} attributes; "
            "correct the line, writing ? for a missing value"
        )
    if "'" in line or '"' in line:
        return [_cell(value) for value in values]
    return [None if value in _MISSING else value for value in values]


def _sparse_columns(
    rows: list[tuple[int, str]], width: int
) -> tuple[list[pa.Array], list[np.ndarray]]:
    """For each attribute, the cells that the file gives and their rows."""
    check_expansion(len(rows), width)
    cells: list[dict[int, str | None]] = [{} for _ in range(width)]
    for row, (number, line) in enumerate(rows):
        if line.startswith("{"):
            given = _sparse_row(number, line, width)
        else:
            given = dict(enumerate(_dense_row(number, line, width)))
        for position, cell in given.items():
            cells[position][row] = cell
    columns = [pa.array(column.values(), pa.large_string()) for column in cells]
    return columns, [np.fromiter(column, np.int64) for column in cells]


def _sparse_row(number: int, line: str, width: int) -> dict[int, str | None]:
    inner, _, after = line[1:].rpartition("}")
    inner, given, start = inner.strip(), {}, 0
    while (pair := _SPARSE_VALUE.match(inner, start)) and int(pair[1]) not in given:
        given[int(pair[1])], start = _cell(pair[2]), pair.end()
    if start < len(inner) or after.strip(" ,") or max(given, default=0) >= width:
        raise DataError(
            f"line {number} is not a sparse row of {width} attributes; write it as "
            f"{{index value, index value}}, with each index once and below {width}"
        )
    return given


def _split(line: str) -> list[str]:
    values = _VALUE.findall(line) if "'" in line or '"' in line else line.split(",")
    return [value.strip() for value in values] if " " in line or "\t" in line else values


def _split_at_spaces(line: str) -> list[str]:
    """Split as Weka does. Commas are tried first, because KEEL leaves spaces in its values."""
    return re.findall(rf"{_QUOTED}|[^\s,]+", line)


def _cell(value: str) -> str | None:
    """A question mark is a missing value, unless it is quoted."""
    return None if value in _MISSING else _unquote(value)


def _unquote(value: str) -> str:
    if not value.startswith(("'", '"')) or not re.fullmatch(_QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])


def read_arff(content: str, text: Collection[str]) -> pd.DataFrame:
    """Read a file into the types that it declares. Numbers and dates in `text` stay text."""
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
    return annotate(table, notes=arff.notes + notes, target=names[-1] if arff.has_output else None)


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
