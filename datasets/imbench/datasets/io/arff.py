"""Weka's ARFF format and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import to_grid
from imbench.datasets.spelling import unknown

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = re.compile(rf"(?:^|,)\s*((?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)\s*")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_OPENING = re.compile(r"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)


@dataclass(frozen=True)
class Arff:
    """The cells as text, the declared values of each nominal attribute, and the declared output."""

    cells: pd.DataFrame
    nominal: dict[str, list[str]]
    output: str | None


def is_arff(text: str) -> bool:
    """Whether the text opens as ARFF and KEEL files do."""
    return _OPENING.match(text) is not None


def parse_arff(text: str) -> Arff:
    """Split ARFF or KEEL text into cells, keeping only the `@inputs` and `@outputs` if declared."""
    lines = _content_lines(text)
    names: list[str] = []
    nominal: dict[str, list[str]] = {}
    roles: dict[str, list[str]] = {}
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower()
        if keyword == "@data":
            break
        if keyword == "@attribute" and (declared := _ATTRIBUTE.match(rest)):
            names.append(_unquote(declared[1]))
            if declared[2].startswith("{"):
                nominal[names[-1]] = _split(declared[2][1:].rpartition("}")[0])
        elif keyword in ("@input", "@inputs", "@output", "@outputs"):
            roles[keyword.strip("@s")] = _split(rest)
        elif keyword != "@relation":
            raise DataError(
                f"line {number} is not an ARFF declaration: {line[:40]!r}; "
                "correct it, or put @data above the first row"
            )
    if len(set(names)) < len(names):
        raise DataError("two @attribute lines have the same name; rename one")

    zeros = [nominal[name][0] if name in nominal else "0" for name in names]
    cells = to_grid((number, _row(number, line, zeros)) for number, line in lines)
    if cells.empty:
        raise DataError("there are no rows below @data; check that the file was saved whole")
    cells.columns = names
    outputs = [_declared(name, names) for name in roles.get("output", [])]
    inputs = {_declared(name, names) for name in roles.get("input", names)} - set(outputs)
    kept = [name for name in names if name in inputs] + outputs
    return Arff(cells[kept], nominal, outputs[-1] if outputs else None)


def _content_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        if (content := line.strip()) and not content.startswith("%"):
            yield number, content


def _declared(name: str, names: list[str]) -> str:
    if name in names:
        return name
    for candidate in names:
        if candidate.casefold() == name.casefold():
            return candidate
    raise DataError(f"@inputs or @outputs names an {unknown('attribute', name, names)}")


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    if line.startswith("{"):
        given = {int(index): _unquote(value) for index, value in _SPARSE_VALUE.findall(line)}
        values = [given.pop(index, zero) for index, zero in enumerate(zeros)] + [*given.values()]
    else:
        values = _split(line)
        if len(values) == 1 < len(zeros):
            values = [_unquote(value) for value in re.findall(rf"{_QUOTED}|\S+", line)]
    if len(values) != len(zeros):
        raise DataError(
            f"line {number} has {len(values)} values for {len(zeros)} attributes; "
            "correct the line, writing ? for a missing value"
        )
    return values


def _split(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return [_unquote(value) for value in _VALUE.findall(line)]
    return [value.strip() for value in line.split(",")]


def _unquote(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value
