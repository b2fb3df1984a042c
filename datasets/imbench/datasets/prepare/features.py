"""One form for feature columns, in the training rows and in the rows that come later."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from imbench.datasets.dataset import Dataset, kind_of
from imbench.datasets.errors import DataError
from imbench.datasets.io.columns import spell
from imbench.datasets.io.files import read_table, tidy_frame
from imbench.datasets.io.grid import check_size
from imbench.datasets.io.values import DASHES, dashes_as_missing
from imbench.datasets.prepare.choices import find_column, fold
from imbench.datasets.wording import listing

ColumnTypes = Mapping[str, str | list[str]]


def read_features(
    source: Any,
    like: Dataset | pd.DataFrame | ColumnTypes,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Clean new rows as a data set's rows were, ready for a model's `predict`.

    Parameters
    ----------
    source : path, DataFrame or array-like of shape (n_rows, n_columns)
        The new rows. Columns are matched by name, and those that the data set lacks are ignored.
    like : Dataset, DataFrame or mapping
        The data set, its `X` (which may have no rows), or the result of `column_types`.
    encoding, sheet : str, optional
        As for `read_table`, if `source` is a file.

    Returns
    -------
    DataFrame of shape (n_rows, n_features)
        The data set's columns. A category that differs from a known one only in letter case or
        in how its number is written gets the known spelling.
    """
    model = like.X if isinstance(like, Dataset) else like
    model = model if isinstance(model, pd.DataFrame) else empty_frame(model)
    text = text_columns(model)
    if isinstance(source, str | os.PathLike):
        table = read_table(source, sheet=sheet, text=text, encoding=encoding)
    else:
        table = tidy(source, text)
    X = canonical(conform(table, model, "new rows"), categorical=text)
    for name in text:
        X[name] = _as_text_like(X[name], model[name])
    return X


def column_types(X: pd.DataFrame) -> dict[str, str | list[str]]:
    """Describe the columns of `X` in a form that JSON can hold.

    Parameters
    ----------
    X : DataFrame
        A data set's features.

    Returns
    -------
    dict of str to (str or list of str)
        For each column, the name of its type or the list of its categories.
    """
    return {
        name: [str(value) for value in dtype.categories]
        if isinstance(dtype, pd.CategoricalDtype)
        else str(dtype)
        for name, dtype in X.dtypes.items()
    }


def empty_frame(types: ColumnTypes) -> pd.DataFrame:
    """Make a frame without rows from the result of `column_types`.

    Parameters
    ----------
    types : mapping of str to (str or list of str)
        For each column, the name of its type or the list of its categories.

    Returns
    -------
    DataFrame of shape (0, n_features)
    """
    return pd.DataFrame(
        {
            name: pd.Series(dtype=kind if isinstance(kind, str) else pd.CategoricalDtype(kind))
            for name, kind in types.items()
        }
    )


def text_columns(table: pd.DataFrame) -> list[str]:
    """The names of the columns that hold neither numbers nor dates."""
    return [name for name, dtype in table.dtypes.items() if kind_of(dtype) == "text"]


def tidy(X: Any, text: Collection[str] = ()) -> pd.DataFrame:
    """A frame, array, sparse matrix or list of rows as a table with named and typed columns."""
    if issparse(X):
        check_size(*X.shape)
        X = pd.DataFrame(X.astype(np.float64).toarray(order="F"), copy=False)
    if isinstance(X, np.ndarray) and X.ndim != 2 and X.dtype.names is None:
        raise DataError(f"X has the shape {X.shape}; it needs one row per case and one column each")
    try:
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    except (TypeError, ValueError):
        raise DataError(
            f"X is a {type(X).__name__} that is not a table; pass a DataFrame, an array or rows"
        ) from None
    if frame.empty:
        raise DataError("the table has no rows or no columns; check where it came from")
    return tidy_frame(frame, text=text)


def without_dashes(X: pd.DataFrame) -> pd.DataFrame:
    """Take dashes for missing values, except in columns whose categories are declared."""
    X = X.copy(deep=False)
    for name in text_columns(X):
        if not isinstance(X[name].dtype, pd.CategoricalDtype):
            X[name] = dashes_as_missing(X[name])
    return X


def canonical(X: pd.DataFrame, *, categorical: Collection[str] = ()) -> pd.DataFrame:
    """Floats, categories and zoneless dates: one form, however the values were stored."""
    others = {
        name: as_categories(X[name]) if name in categorical else _canonical_column(X[name])
        for name, dtype in X.dtypes.items()
        if name in categorical or kind_of(dtype) != "number"
    }
    numbers = _as_one_block(X.drop(columns=list(others)) if others else X)
    if not others:
        return numbers
    return pd.concat([numbers, pd.DataFrame(others, index=X.index)], axis=1)[X.columns]


def as_categories(column: pd.Series) -> pd.Series:
    """Any column as categories with text for names. Whole numbers are written without a point."""
    codes, distinct = pd.factorize(column)
    return _with_names(column, codes, spell(pd.Series(np.asarray(distinct)).infer_objects()))


def conform(table: pd.DataFrame, model: pd.DataFrame, role: str) -> pd.DataFrame:
    """The columns of `model`, taken from `table` and given the model's types and spellings."""
    dtypes = table.dtypes.to_dict()
    sources = [name if name in dtypes else _source(name, table, role) for name in model.columns]
    result = table[sources].set_axis(model.columns, axis=1)
    result.attrs = {}
    for (name, dtype), source in zip(model.dtypes.items(), sources, strict=True):
        kind = kind_of(dtype)
        if kind == "text":
            result[name] = _respelt(as_categories(result[name]), _known_values(model[name]))
        elif kind_of(dtypes[source]) != kind:
            result[name] = _as_kind(result[name], model[name], role)
    return result


def _source(name: str, table: pd.DataFrame, role: str) -> str:
    try:
        return find_column(name, table.columns)
    except DataError:
        raise DataError(
            f"the {role} lack the column {name!r}; they have {listing(table.columns)}"
        ) from None


def _as_kind(column: pd.Series, model: pd.Series, role: str) -> pd.Series:
    """A column of another type than the training rows', if it is empty or only declared so."""
    kind = kind_of(model.dtype)
    if column.isna().all():
        empty = pd.Series(np.nan, index=column.index)
        return empty if kind == "number" else empty.astype(model.dtype)
    if kind == "number" and (numbers := _as_numbers(as_categories(column))) is not None:
        return numbers
    values = column.dropna().astype("str")
    example = values[pd.to_numeric(values, errors="coerce").isna().idxmax()]
    raise DataError(
        f"column {column.name!r} held {kind}s in the training data, but the {role} have values "
        f"such as {example!r}; correct or empty the cells that differ"
    )


def _as_one_block(numbers: pd.DataFrame) -> pd.DataFrame:
    values = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    with np.errstate(all="ignore"):
        doubtful = np.flatnonzero(~np.isfinite(values.sum(axis=0)))
    for position in doubtful:
        if not (is_infinite := np.isinf(values[:, position])).any():
            continue
        rows = numbers.index[is_infinite]
        raise DataError(
            f"column {numbers.columns[position]!r} has infinite values ({len(rows):,}), the first "
            f"in data row {rows[0] + 1}; empty or correct those cells"
        )
    if not values.flags.writeable:  # a view, so the frame is one block already
        return numbers
    return pd.DataFrame(values, index=numbers.index, columns=numbers.columns, copy=False)


def _canonical_column(column: pd.Series) -> pd.Series:
    if kind_of(column.dtype) == "date":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
    categories = as_categories(column)
    # Two values encode alike as numbers and as categories, and one column is cheaper than two.
    if isinstance(column.dtype, pd.CategoricalDtype) and 0 < len(column.cat.categories) <= 2:
        numbers = _as_numbers(categories)
        return categories if numbers is None else numbers
    return categories


def _as_numbers(categories: pd.Series) -> pd.Series | None:
    """Categories as floats, if their names are distinct numbers or truth values."""
    names = pd.Series(categories.cat.categories).str.lower().replace({"false": "0", "true": "1"})
    numbers = pd.to_numeric(names, errors="coerce").to_numpy(dtype=np.float64)
    if not np.isfinite(numbers).all() or len(set(numbers)) < len(numbers):
        return None
    return pd.Series(np.append(numbers, np.nan)[categories.cat.codes], index=categories.index)


def _with_names(column: pd.Series, codes: np.ndarray, names: Sequence[str]) -> pd.Series:
    places, categories = pd.factorize(pd.Index(names, dtype="str"), sort=True)
    values = pd.Categorical.from_codes(np.append(places, -1)[codes], categories, validate=False)
    return pd.Series(values, index=column.index, name=column.name)


def _known_values(column: pd.Series) -> list[str]:
    is_declared = isinstance(column.dtype, pd.CategoricalDtype)
    values = column.cat.categories if is_declared else column.dropna().unique()
    return spell(pd.Series(values)).tolist()


def _respelt(categories: pd.Series, known: list[str]) -> pd.Series:
    """Give a value the spelling of the one known value that it resembles."""
    names, exact = categories.cat.categories.tolist(), set(known)
    if exact.issuperset(names):
        return categories
    by_key: dict[str, str | None] = {}
    for value in known:
        key = _loose_key(value)
        by_key[key] = None if key in by_key else value
    names = [name if name in exact else by_key.get(_loose_key(name)) or name for name in names]
    return _with_names(categories, categories.cat.codes.to_numpy(), names)


def _loose_key(value: str) -> str:
    """The same for `Paris` and `PARIS`, and for `7`, `007` and `7.0`."""
    whole, _, fraction = value.partition(".")
    if whole.removeprefix("-").isdecimal() and not fraction.strip("0"):
        return whole.lstrip("0") or "0"
    return fold(value)


def _as_text_like(categories: pd.Series, model: pd.Series) -> pd.Series:
    """New text in the model's type. A dash is a missing value unless the model knows it."""
    known = _known_values(model)
    if known:
        dashes = categories.cat.categories.intersection(list(DASHES)).difference(known)
        categories = categories.cat.remove_categories(dashes)
    else:
        categories = as_categories(dashes_as_missing(categories.astype("str")))
    if isinstance(model.dtype, pd.CategoricalDtype):
        return categories
    # Without a list of spellings, only one letter case lets training and new rows agree.
    return categories.astype("str") if known else categories.astype("str").str.lower()
