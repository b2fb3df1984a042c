"""CSV in which floats come back exactly and text stays text, in pandas and in a spreadsheet."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

# Text that a spreadsheet would run gets a leading apostrophe, which reading takes off again.
_FORMULA = r"'*[=+\-@\t]"
_BEFORE_FORMULA = re.compile(f"^(?={_FORMULA})")


def _guard(value: object) -> object:
    if not isinstance(value, str):
        return value
    # Before Python 3.13 the csv module leaves a lone carriage return unquoted.
    return _BEFORE_FORMULA.sub("'", re.sub(r"\r\n?", "\n", value))


def to_csv(frame: pd.DataFrame) -> bytes:
    guarded = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        guarded[name] = frame[name].map({value: _guard(value) for value in frame[name].unique()})
    text = guarded.rename(columns=_guard).to_csv(index=False, lineterminator="\n")
    return text.encode(errors="backslashreplace")


def read_csv(path: Path, text_columns: Collection[str]) -> pd.DataFrame:
    """Only an empty cell is missing, and in a text column it is the empty string."""
    frame = csv.read_csv(
        pa.input_stream(pa.py_buffer(path.read_bytes()), "gzip" if path.suffix == ".gz" else None),
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(column_types=dict.fromkeys(text_columns, pa.string()), null_values=[""]),
    ).to_pandas()
    for name in frame.columns.intersection(list(text_columns)):
        frame[name] = frame[name].str.replace(f"^'({_FORMULA})", r"\1", regex=True)
    return frame
