"""Columns as plain arrays, since a call into pandas for each of thousands of columns is slow."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imbench.datasets.dataset import kind_of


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
