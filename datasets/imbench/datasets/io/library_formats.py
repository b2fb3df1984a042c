"""The formats that a library reads: workbooks, Parquet, Stata, JSON Lines and libsvm."""

import io
import json
import re
import struct
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import TextGrid, check_expansion, check_size
from imbench.datasets.io.values import plain_numbers
from imbench.datasets.wording import listing, unknown

_NO_RECORD = re.compile(r"\s*($|#|//|```)")


def parse_workbook(content: bytes, sheet: str | None) -> tuple[TextGrid, list[str]]:
    """One sheet as text, by default the largest visible one, and a note if there were several."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(unknown("sheet", sheet, book.sheet_names))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [sheet] if sheet else visible
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    except CalamineError as error:
        raise DataError(
            f"it is not a workbook that can be read ({error}); "
            "save it again as .xlsx or .csv without a password"
        ) from None
    filled = [candidate for candidate in sheets if candidate.start is not None]
    if not filled:
        return TextGrid.from_rows([]), []
    taken = max(filled, key=lambda candidate: candidate.height * candidate.width)
    check_size(taken.height, taken.width)
    values = taken.to_python(skip_empty_area=False)
    # A cell merged down a column shows its value beside every one of those rows.
    for (top, left), (bottom, right) in taken.merged_cell_ranges or ():
        if left == right < len(values[0]):
            for row in values[top + 1 : bottom + 1]:
                row[left] = values[top][left]
    rows = enumerate(values, start=1)
    cells = TextGrid.from_rows((number, [_as_text(value) for value in row]) for number, row in rows)
    note = f"Read the sheet {taken.name!r}, the largest of {len(filled)}."
    return cells, [note] if len(filled) > 1 else []


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value)
    # A fourth decimal keeps 1.234 from looking like a number with a thousands separator.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text.removesuffix(".0")


def read_parquet(content: bytes) -> pd.DataFrame:
    """Every column, and the index if it has a name."""
    from pyarrow.parquet import ParquetFile

    try:
        parquet = ParquetFile(pa.BufferReader(content))
        check_expansion(parquet.metadata.num_rows, parquet.metadata.num_columns)
        frame = parquet.read().to_pandas(date_as_object=False)
        frame = frame.reset_index(drop=None in frame.index.names)
        stored = (parquet.schema_arrow.pandas_metadata or {}).get("columns", ())
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise DataError(f"it is a damaged Parquet file ({error}); save it again") from None
    frame.attrs = {}
    # Arrow restores the categories of text, but not those of numbers.
    nominal = [column["name"] for column in stored if column["pandas_type"] == "categorical"]
    return frame.astype({name: "category" for name in nominal if name in frame})


def read_stata(content: bytes) -> pd.DataFrame:
    """A column is categorical if all of its values have labels, and otherwise keeps its numbers."""
    try:
        frame = pd.read_stata(io.BytesIO(content), convert_categoricals=False)
    except (ValueError, KeyError, IndexError, OSError, StopIteration, struct.error) as error:
        raise DataError(f"it is a damaged Stata file ({error}); save it again") from None
    try:
        with warnings.catch_warnings(action="ignore"):
            labelled = pd.read_stata(io.BytesIO(content), order_categoricals=False)
    except ValueError:
        frame.attrs["notes"] = ["Stata's value labels are not used, as two values share a label."]
        return frame
    for name, column in labelled.select_dtypes("category").items():
        if all(isinstance(label, str) for label in column.cat.categories):
            frame[name] = column
    return frame


def read_json_lines(text: str) -> pd.DataFrame:
    """One object on each line. A nested one gives columns such as `address.city`."""
    lines = enumerate(text.split("\n"), start=1)
    records = [_record(number, line) for number, line in lines if not _NO_RECORD.match(line)]
    if len(records) == 1:
        raise DataError(
            "it is a JSON file, which imbench does not read; save the table as JSON Lines or CSV"
        )
    check_expansion(len(records), len(set().union(*records)))
    is_nested = any(dict in map(type, record.values()) for record in records)
    frame = pd.json_normalize(records) if is_nested else pd.DataFrame(records)
    for name, dtype in frame.dtypes.items():
        if pd.api.types.is_object_dtype(dtype) and list in map(type, frame[name]):
            raise DataError(f"column {name!r} holds lists; give each item a key, or leave it out")
    return _with_quoted_decimals_as_numbers(frame)


def _with_quoted_decimals_as_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """JSON writers quote decimals to keep their digits. Quoted whole numbers may be codes."""
    converted = []
    for name, column in frame.select_dtypes("str").items():
        numbers = plain_numbers(column.mask(column == ""))
        if numbers is not None and column.str.contains(".", regex=False).any():
            frame[name] = numbers
            converted.append(repr(name))
    if converted:
        frame.attrs["notes"] = [f"Quoted decimals were read as numbers in {listing(converted)}."]
    return frame


def _record(number: int, line: str) -> dict[str, object]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise DataError(
            f"line {number} is not a JSON object; JSON Lines has one whole object on each line"
        )
    return record


def read_libsvm(text: str) -> pd.DataFrame:
    """`feature_1` and so on, numbered as in the file, then `qid` if there is one, and `label`."""
    from sklearn.datasets import load_svmlight_file

    try:
        X, y, queries = load_svmlight_file(
            io.BytesIO(text.encode()), zero_based=True, query_id=True
        )
    except (ValueError, OverflowError) as error:
        raise DataError(
            f"it is a libsvm file that cannot be read ({error}); each line needs one label, "
            "then index:value pairs with rising indices"
        ) from None
    first = int(0 not in X.indices)
    check_expansion(X.shape[0], X.shape[1] - first)
    names = [f"feature_{index}" for index in range(first, X.shape[1])]
    frame = pd.DataFrame(X[:, first:].toarray(order="F"), columns=names, copy=False)
    if len(queries) == len(frame):
        frame["qid"] = queries
    frame["label"] = y.astype(np.int64) if (y % 1 == 0).all() else y
    frame.attrs["target"] = "label"
    return frame
