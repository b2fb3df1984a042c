"""Cleaning a DataFrame, and recording in its `attrs` what the reader has found."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from imbench.datasets.dataset import kind_of
from imbench.datasets.errors import DataError
from imbench.datasets.io.columns import Source, spell, type_columns
from imbench.datasets.io.grid import check_size
from imbench.datasets.io.names import column_names, is_named_as_row_labels
from imbench.datasets.limits import MAX_CATEGORIES


def tidy_frame(
    frame: pd.DataFrame, *, text: Collection[str] = (), strings_are_declared: bool = False
) -> pd.DataFrame:
    """A clean copy of a table, with the types that it declares and the `attrs` of `read_table`.

    The columns in `text` become text, whatever they hold. Those of pandas' default `str` type are
    searched for dates and amounts, unless `strings_are_declared`, as in a Parquet file.
    """
    check_size(*frame.shape)
    given, is_unnamed = frame.attrs, frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    frame = pd.DataFrame(frame).reset_index(drop=True)
    frame.attrs = {}
    frame.columns = pd.Index(column_names([""] * frame.shape[1] if is_unnamed else frame.columns))
    # An array of strings declares nothing: NumPy writes the numbers in mixed rows as text too.
    default = Source.UNTYPED if is_unnamed else Source.LEFT_AS_TEXT
    settled = set(given.get("tidy_text", "").split("\n"))
    changed, cells, sources = {}, {}, {}
    for name, dtype in frame.dtypes.items():
        is_plain = isinstance(dtype, np.dtype) and dtype.kind in "biufM" and name not in text
        is_settled = name in settled and isinstance(dtype, pd.StringDtype)
        if is_plain or is_settled or isinstance(dtype, pd.CategoricalDtype):
            continue
        column = _without_odd_types(frame[name])
        if kind_of(column.dtype) != "text":
            changed[name] = spell(column) if name in text else column
            continue
        cells[name] = _as_cells(column)
        if dtype == "str" and not strings_are_declared:
            source = default
        else:
            source = Source.DECLARED_TEXT if _is_string_type(dtype) else Source.UNTYPED
        if name in text and source is not Source.DECLARED_TEXT:
            source = Source.REQUESTED_TEXT
        if source is not Source.UNTYPED:
            sources[name] = source
    typed, notes = type_columns(cells, sources, np.arange(1, len(frame) + 1))
    if changed := changed | typed:
        unchanged = frame.drop(columns=list(changed))
        frame = pd.concat([unchanged, pd.DataFrame(changed)], axis=1)[frame.columns]
    return annotate(
        frame,
        notes=[*given.get("notes", ()), *notes],
        target=given.get("target"),
        headerless=is_unnamed or given.get("headerless", False),
        maybe_row_labels=given.get("row_labels", ()),
    )


def annotate(
    table: pd.DataFrame,
    *,
    notes: Iterable[str] = (),
    target: str | None = None,
    headerless: bool = False,
    maybe_row_labels: Collection[str] = (),
) -> pd.DataFrame:
    """Record in a typed table's `attrs` what `read_table` promises, and return the table.

    `maybe_row_labels` are the columns that stand where pandas and R write row labels.
    """
    table.attrs = {}
    named = (name for name in table if name in maybe_row_labels or is_named_as_row_labels(name))
    text = (name for name, dtype in table.dtypes.items() if isinstance(dtype, pd.StringDtype))
    table.attrs = {
        "notes": list(notes),
        "target": target,
        "headerless": headerless,
        "row_labels": [name for name in named if _could_label_rows(table[name])],
        # So that no column is inferred twice. One string, as pandas copies attrs at every step.
        "tidy_text": "\n".join(text),
    }
    return table


def _could_label_rows(column: pd.Series) -> bool:
    """Dates, measurements and a few categories say something about a row, so they are features."""
    kind = kind_of(column.dtype)
    if kind == "date" or (kind == "number" and (column.astype(float) % 1 > 0).any()):
        return False
    return column.nunique() > min(len(column) / 2, MAX_CATEGORIES)


def _without_odd_types(column: pd.Series) -> pd.Series:
    if pd.api.types.is_object_dtype(column.dtype):
        column = column.infer_objects()
    if pd.api.types.is_timedelta64_dtype(column.dtype):
        return column / pd.Timedelta(days=1)
    if pd.api.types.is_complex_dtype(column.dtype):
        raise DataError(
            f"column {column.name!r} holds complex numbers; split it into two real ones"
        )
    return column


def _is_string_type(dtype: object) -> bool:
    return pd.api.types.is_string_dtype(dtype) and not pd.api.types.is_object_dtype(dtype)


def _as_cells(column: pd.Series) -> pa.Array:
    try:
        cells = pa.array(column.astype("str"), pa.large_string())
    except UnicodeError:
        raise DataError(f"column {column.name!r} holds binary values; leave it out") from None
    return (cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells).fill_null("")
