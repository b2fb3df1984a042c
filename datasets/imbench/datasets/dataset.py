"""A data set, the fingerprint of its content, and its columns as plain arrays.

Those are for wide tables: a call into pandas for each of thousands of columns is slow.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

Kind = Literal["number", "date", "text"]
Rows = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and labels, as yet neither imputed, encoded nor scaled.

    Attributes
    ----------
    X : DataFrame
        Number, boolean, text and date columns. Values may be missing.
    y : ndarray of int
        With two classes, 1 for the positive class and 0 for the rest. With more, each label's
        place among the sorted labels.
    groups : ndarray of int or None
        Rows with the same number must stay on one side of a split.
    notes : tuple of str
        What was found in the data and what was done about it, in plain words.
    classes : tuple
        The label behind each value of ``y``. Where several labels make one class, their names
        joined into one string.
    folds : tuple of (train, test) or None
        The row numbers of the splits that came with the data, such as KEEL's partitions.
    time : ndarray of float or None
        When each row was recorded. Such data are validated forward in time.
    source_rows : ndarray of int or None
        Each row's position in the table that it came from, if some rows were left out.
    grouped_by : str or None
        The column that gave the groups. None where they only join duplicate rows.
    target : str or None
        The column that gave the labels.
    identifiers : tuple of str
        The columns that were left out because they name rows instead of describing them.
    ordered_by : str or None
        The column that gave the time.
    """

    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    classes: tuple[Any, ...] = (0, 1)
    folds: tuple[Rows, ...] | None = None
    time: np.ndarray | None = None
    source_rows: np.ndarray | None = None
    grouped_by: str | None = None
    target: str | None = None
    identifiers: tuple[str, ...] = ()
    ordered_by: str | None = None

    @cached_property
    def content_hash(self) -> str:
        """A digest of the values in X, y, groups, folds and time, whatever the columns' names."""
        digest = hashlib.sha256(repr(self.X.shape).encode())
        for _, column in self.X.items():
            digest.update(kind_of(column.dtype).encode())
            digest.update(_canonical_bytes(column))
        for integers in (self.y, self.groups):
            if integers is not None:
                digest.update(np.asarray(integers, dtype="<i8").tobytes())
        for train, test in self.folds or ():
            digest.update(np.concatenate([train, [-1], test, [-1]]).astype("<i8").tobytes())
        if self.time is not None:
            digest.update(np.asarray(self.time, dtype="<f8").tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def complete_numbers(self) -> np.ndarray | None:
        """X as an array if it holds only numbers and has no gap, and so needs no encoding."""
        if any(kind_of(dtype) != "number" for dtype in self.X.dtypes):
            return None
        numbers = self.X.to_numpy(dtype=np.float64, na_value=np.nan)
        return None if np.isnan(numbers).any() else numbers


def kind_of(dtype: object) -> Kind:
    """How a column of this type is encoded. Booleans count as numbers."""
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":  # quick, for very wide tables
        return "number"
    if pd.api.types.is_numeric_dtype(dtype):
        return "number"
    return "date" if pd.api.types.is_datetime64_any_dtype(dtype) else "text"


def as_floats(column: pd.Series) -> np.ndarray:
    """A number or date column as floats, with NaN where missing. Dates are days since 1970."""
    if kind_of(column.dtype) == "date":
        column = (column - pd.Timestamp(0, unit="s", tz=column.dt.tz)) / pd.Timedelta(days=1)
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def _canonical_bytes(column: pd.Series) -> bytes:
    if kind_of(column.dtype) == "text":
        codes, values = pd.factorize(column)
        names = [str(value) for value in values]
        if isinstance(column.dtype, pd.CategoricalDtype):
            # As for the encoder, a category's case matters only where it tells two apart.
            lower = pd.Series(names, dtype="str").str.lower()
            names = lower.tolist() if lower.is_unique else names
        return json.dumps(names).encode() + codes.astype("<i8").tobytes()
    # Adding zero turns -0.0 into 0.0, and NaN has many bit patterns.
    floats = as_floats(column) + 0.0
    return np.where(np.isnan(floats), np.nan, floats).astype("<f8").tobytes()


def number_columns(X: pd.DataFrame) -> tuple[pd.Index, np.ndarray]:
    """The names of the number columns, and their values of shape (n_rows, n_numbers)."""
    is_number = _is_number(X)
    numbers = X if is_number.all() else X.loc[:, is_number]
    return numbers.columns, numbers.to_numpy(dtype=np.float64, na_value=np.nan)


def other_columns(X: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    """For each text or date column, its kind and integers that are equal where its values are."""
    for _, column in X.loc[:, ~_is_number(X)].items():
        is_coded = isinstance(column.dtype, pd.CategoricalDtype)
        yield kind_of(column.dtype), column.array.codes if is_coded else pd.factorize(column)[0]


def value_codes(values: np.ndarray) -> np.ndarray:
    """A number per value, from 0 up. Missing is a value like any other."""
    codes, distinct = pd.factorize(values)
    codes[codes < 0] = len(distinct)
    return codes


def _is_number(X: pd.DataFrame) -> np.ndarray:
    dtypes = X.dtypes.tolist()
    verdicts = {dtype: kind_of(dtype) == "number" for dtype in set(dtypes)}
    return np.array([verdicts[dtype] for dtype in dtypes], dtype=bool)
