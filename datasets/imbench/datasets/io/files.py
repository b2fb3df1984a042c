"""Reading a user's file, whatever its name: the content tells the format."""

import os
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from imbench.datasets.errors import DataError
from imbench.datasets.io import formats
from imbench.datasets.io.arff import is_arff, read_arff
from imbench.datasets.io.columns import Source, type_columns
from imbench.datasets.io.delimited import parse_delimited
from imbench.datasets.io.frames import annotate, tidy_frame
from imbench.datasets.io.grid import TextGrid
from imbench.datasets.io.layout import find_table
from imbench.datasets.io.library_formats import (
    parse_workbook,
    read_json_lines,
    read_libsvm,
    read_parquet,
    read_stata,
)
from imbench.datasets.io.names import column_names
from imbench.datasets.limits import MAX_FILE_BYTES
from imbench.datasets.wording import printable, unknown

_FEW_COLUMNS = 64


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    text: Collection[str] = (),
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table into typed columns.

    Parameters
    ----------
    path : path
        A CSV, TSV, Excel, OpenDocument, Parquet, ARFF, KEEL, JSON Lines, libsvm or Stata file,
        which may be compressed with gzip or zip. Its extension is ignored.
    sheet : str, optional
        The sheet of a workbook, if not the largest.
    text : collection of str
        Columns to keep as text, whatever they look like.
    encoding : str, optional
        The encoding of a text file, such as "cp1250". By default it is detected.

    Returns
    -------
    DataFrame, shape (n_rows, n_columns)
        Columns that the file declares as nominal are categoricals. `attrs["notes"]` lists what was
        skipped, merged or assumed, `attrs["target"]` is the target that the file declares or None,
        `attrs["headerless"]` says whether the names were made up, and `attrs["row_labels"]` lists
        the columns that hold pandas' or R's row labels.

    Raises
    ------
    DataError
        If the file cannot be read, or could be read in two ways.
    """
    path = Path(path).expanduser()
    try:
        _check_file(path)
    except DataError as error:
        raise DataError(printable(str(error))) from None
    try:
        return _read(path.read_bytes(), sheet, text, encoding)
    except DataError as error:
        problem = str(error)
    except MemoryError:
        problem = "it does not fit in memory; use a sample of the rows, or fewer columns"
    except OSError as error:
        problem = (
            f"it cannot be read ({error.strerror or error}); "
            "check its permissions, and that it was saved whole"
        )
    raise DataError(printable(f"{path.name}: {problem}"))


def _check_file(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (Path's tests raise on a name that is too long)
        raise DataError(f"{path} is a folder; name one file in it")
    if not os.path.exists(path):  # noqa: PTH110
        if not os.path.isdir(path.parent):  # noqa: PTH112
            raise DataError(f"there is no file {path}, nor its folder; check the path")
        beside = sorted(other.name for other in path.parent.glob("[!.]*") if other.is_file())
        raise DataError(f"there is no file {path}: {unknown('name', path.name, beside)}")
    if not path.is_file():
        raise DataError(f"{path} is not an ordinary file; save the data to one first")
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise DataError(
            f"{path.name} has {size / 1e9:.1f} GB and the limit is {MAX_FILE_BYTES / 1e9:g} GB; "
            "use a sample of the rows"
        )


def _read(
    content: bytes, sheet: str | None, text: Collection[str], encoding: str | None
) -> pd.DataFrame:
    content, binary_format = formats.unpack(content)
    match binary_format:
        case "Parquet":
            return tidy_frame(read_parquet(content), text=text, strings_are_declared=True)
        case "Stata":
            return tidy_frame(read_stata(content), text=text, strings_are_declared=True)
        case "a workbook":
            cells, notes = parse_workbook(content, sheet)
            table = _read_cells(cells, ",", text)
        case None:
            decoded, notes = formats.decode(content, encoding)
            del content
            table = _read_text(decoded, text)
        case _:
            raise formats.unreadable(binary_format)
    table.attrs["notes"][:0] = notes
    return table


def _read_text(content: str, text: Collection[str]) -> pd.DataFrame:
    match formats.text_format(content):
        case None if is_arff(content):
            return read_arff(content, text)
        case None:
            return _read_cells(*parse_delimited(content), text)
        case "JSON Lines":
            return tidy_frame(read_json_lines(content), text=text)
        case "libsvm":
            return tidy_frame(read_libsvm(content), text=text)
        case other:
            raise formats.unreadable(other)


def _read_cells(cells: TextGrid, delimiter: str, text: Collection[str]) -> pd.DataFrame:
    table, header, skipped = find_table(cells)
    names, has_header = column_names(header), any(header)
    columns = dict(zip(names, table.columns, strict=True))
    sources = dict.fromkeys(text, Source.REQUESTED_TEXT)
    typed, notes = type_columns(columns, sources, table.lines, delimiter)
    return annotate(
        # Copying joins the columns into blocks, which only pays if there are many.
        pd.DataFrame(typed, copy=len(typed) > _FEW_COLUMNS),
        notes=skipped + notes,
        headerless=not has_header,
        maybe_row_labels=names[:1] if has_header and not header[0] else (),
    )
