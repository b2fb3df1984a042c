"""The syntax of Weka's ARFF format and of KEEL's dialect of it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import Grid
from imbench.datasets.io.memory import check_expansion
from imbench.datasets.spelling import listing, unknown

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


@dataclass(frozen=True)
class Attribute:
    """What an `@attribute` line declares.

    Attributes
    ----------
    name : str
        The column's name.
    kind : {"numeric", "nominal", "string", "date"}
        Its type.
    values : list of str
        The values of a nominal attribute.
    date_format : str
        The pattern of a date attribute, or an empty string for ISO 8601.
    """

    name: str
    kind: str
    values: list[str] = field(default_factory=list)
    date_format: str = ""


@dataclass(frozen=True)
class Arff:
    """An ARFF or KEEL file, split into cells.

    Attributes
    ----------
    attributes : list of Attribute
        The inputs, then the outputs.
    columns : list of large_string arrays
        The cells that each attribute has in the file, with nulls for missing values.
    rows : list of ndarray of int, or None
        For sparse data, the row of each of those cells.
    lines : ndarray of int, shape (n_rows,)
        The line of each row.
    output : str or None
        The target that a KEEL file declares.
    notes : list of str
        What was skipped.
    """

    attributes: list[Attribute]
    columns: list[pa.Array]
    rows: list[np.ndarray] | None
    lines: np.ndarray
    output: str | None
    notes: list[str]

    @property
    def nominal(self) -> dict[str, list[str]]:
        """The declared values of each nominal attribute."""
        return {a.name: a.values for a in self.attributes if a.kind == "nominal"}

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The cells as text, indexed by line number."""
        columns = {
            attribute.name: pd.array(self.column(position), dtype="str")
            for position, attribute in enumerate(self.attributes)
        }
        return pd.DataFrame(columns, index=self.lines)

    def column(self, position: int) -> pa.Array:
        """Return one attribute's cell for every row.

        Parameters
        ----------
        position : int
            The attribute's position.

        Returns
        -------
        large_string array, shape (n_rows,)
            A cell that a sparse row omits is zero, or a nominal attribute's first value.
        """
        given, attribute = self.columns[position], self.attributes[position]
        if self.rows is None:
            return given
        zero = "0" if attribute.kind == "numeric" else next(iter(attribute.values), None)
        sources = np.full(len(self.lines), len(given))
        sources[self.rows[position]] = np.arange(len(given))
        return pa.concat_arrays([given, pa.array([zero], given.type)]).take(sources)


def is_arff(text: str) -> bool:
    """Recognise an ARFF or KEEL file.

    Parameters
    ----------
    text : str
        The file.

    Returns
    -------
    bool
        Whether a line near the top declares a relation or an attribute.
    """
    top = text[:1_000_000]
    return "@" in top and _DECLARATION.search(top) is not None


def parse_arff(text: str) -> Arff:
    """Split an ARFF or KEEL file into cells.

    Parameters
    ----------
    text : str
        The file, with lines that end in a line feed.

    Returns
    -------
    Arff
        Only the `@inputs` and `@outputs`, if those are declared.
    """
    lines = _content_lines(text)
    attributes, roles, notes = _read_header(lines)
    rows = _without_weights(list(lines), notes)
    if not rows:
        raise DataError("there are no rows below @data; check that the file was saved whole")
    if any(line.startswith("{") for _, line in rows):
        columns, positions = _sparse_columns(rows, len(attributes))
    else:
        dense = ((number, _dense_row(number, line, len(attributes))) for number, line in rows)
        columns, positions = Grid.from_rows(dense).columns, None
    names = {attribute.name: position for position, attribute in enumerate(attributes)}
    outputs = [_position(name, names) for name in roles.get("output", [])]
    inputs = {_position(name, names) for name in roles.get("input", names)} - set(outputs)
    kept = sorted(inputs) + outputs
    return Arff(
        [attributes[position] for position in kept],
        [columns[position] for position in kept],
        positions and [positions[position] for position in kept],
        np.array([number for number, _ in rows]),
        attributes[outputs[-1]].name if outputs else None,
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
