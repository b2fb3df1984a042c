"""Reading a user's file, whatever its name: the content tells the format."""

import os
from collections.abc import Collection
from pathlib import Path

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from imbench.datasets.errors import DataError
from imbench.datasets.io.arff import is_arff, parse_arff
from imbench.datasets.io.columns import type_columns
from imbench.datasets.io.delimited import parse_delimited
from imbench.datasets.io.grid import check_size
from imbench.datasets.io.layout import column_names, find_table
from imbench.datasets.io.workbook import parse_workbook
from imbench.datasets.limits import MAX_FILE_BYTES
from imbench.datasets.spelling import unknown

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ENCODINGS += ["cp1252", "cp1251", "gb18030", "big5"]


def read_table(
    path: str | os.PathLike[str], *, sheet: str | None = None, text: Collection[str] = ()
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet, ARFF or KEEL file into typed columns.

    Parameters
    ----------
    path : path
        The file. Its extension is ignored.
    sheet : str, optional
        The sheet of a workbook, if not the largest.
    text : collection of str
        Columns to keep as text, whatever they look like.

    Returns
    -------
    DataFrame
        `attrs["notes"]` says what was skipped, and `attrs["target"]` is a KEEL file's `@outputs`.
    """
    path = Path(path).expanduser()
    _check_file(path)
    try:
        return _read(path, sheet, text).reset_index(drop=True)
    except DataError as error:
        raise DataError(f"{path.name}: {error}") from None
    except OSError as error:
        raise DataError(
            f"{path.name}: it cannot be read ({error.strerror or error}); "
            "check its permissions, and that it was saved whole"
        ) from None


def tidy_frame(frame: pd.DataFrame, *, text: Collection[str] = ()) -> pd.DataFrame:
    """Clean a table that is already in memory as a file's would be, keeping declared categories."""
    check_size(*frame.shape)
    declared = {*text, *frame.attrs.get("text", ())}
    is_unnamed = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    names = column_names([""] * frame.shape[1] if is_unnamed else frame.columns)
    frame = frame.set_axis(names, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            declared |= {name} if len(dtype.categories) > 2 else set()
            frame[name] = frame[name].astype(object).infer_objects()
        elif pd.api.types.is_object_dtype(dtype):
            frame[name] = frame[name].infer_objects()
        elif pd.api.types.is_timedelta64_dtype(dtype):
            frame[name] = frame[name] / pd.Timedelta(days=1)
        elif pd.api.types.is_complex_dtype(dtype):
            raise DataError(f"column {name!r} holds complex numbers; split it into two real ones")
    return type_columns(frame, text=declared).reset_index(drop=True)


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


def _read(path: Path, sheet: str | None, text: Collection[str]) -> pd.DataFrame:
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == b"PAR1":
        return tidy_frame(_read_parquet(path), text=text)
    separator, notes = ",", list[str]()
    if signature in _WORKBOOK_SIGNATURES:
        cells, notes = parse_workbook(path, sheet)
    elif is_arff(content := _decode(path)):
        arff = parse_arff(content)
        # Two values encode alike as numbers and as categories, so only more need the declaration.
        declared = [name for name, values in arff.nominal.items() if len(values) > 2]
        table = type_columns(arff.cells, text={*text, *declared})
        table.attrs["target"] = arff.output
        return table
    else:
        cells, separator = parse_delimited(content)
    cells, layout_notes = find_table(cells)
    table = type_columns(cells, text=text, separator=separator)
    table.attrs["notes"] = notes + layout_notes
    return table


def _decode(path: Path) -> str:
    match = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS).best()
    if match is None or str(match).count("\0") > len(str(match)) / 50:
        raise DataError(
            "it is a binary or compressed file, or text in an unknown encoding; "
            "save the table as UTF-8 CSV, Excel or Parquet"
        )
    return str(match)


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        with path.open("rb") as file:
            parquet = pq.ParquetFile(file)
            check_size(parquet.metadata.num_rows, parquet.metadata.num_columns)
            frame = parquet.read().to_pandas(date_as_object=False)
    except DataError:
        raise
    except (pa.ArrowException, ValueError, KeyError) as error:
        raise DataError(f"it is a damaged Parquet file ({error}); save it again") from None
    return frame.reset_index(drop=None in frame.index.names)
