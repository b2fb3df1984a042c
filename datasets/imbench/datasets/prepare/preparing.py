"""From a user's table or arrays to a Dataset, with notes on what was found."""

import os
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from imbench.datasets.dataset import Dataset, as_floats, kind_of
from imbench.datasets.errors import DataError
from imbench.datasets.io.columns import is_named_as_id, spell
from imbench.datasets.io.files import read_table, tidy_frame
from imbench.datasets.io.grid import check_size
from imbench.datasets.limits import MAX_CATEGORIES
from imbench.datasets.prepare import screening
from imbench.datasets.prepare.duplicates import copy_groups, merge_groups, row_patterns
from imbench.datasets.prepare.labels import choose_positive, find_column, guess_target
from imbench.datasets.spelling import listing


def from_table(
    table: pd.DataFrame,
    *,
    target: str | None = None,
    positive: object = None,
    group: str | None = None,
) -> Dataset:
    """Make a data set of a table. `Dataset.notes` says what was taken and what was left out.

    Parameters
    ----------
    table : DataFrame
        Features, labels and perhaps groups, as `read_table` gives them or from anywhere else.
    target : str, optional
        The column of labels. By default one named like `target` or `label`, else the last.
    positive : label or list of labels, optional
        The positive class; all other labels are negative. By default the rarer of two.
    group : str, optional
        A column whose equal values mark rows that must stay on one side of a split.
    """
    notes = list(table.attrs.get("notes", ()))
    target = table.attrs.get("target") if target is None else target
    X = _tidy(table)
    groups = None if group is None else X.pop(find_column(group, X.columns))
    if X.shape[1] < 2:
        raise DataError(
            f"there is only the column {listing(map(repr, table.columns))[:80]}; a target and at "
            "least one feature are needed, so check the separator and the header"
        )
    if groups is not None and str(target).lower() == str(groups.name).lower():
        raise DataError(f"{group!r} cannot be both the target and the group; name another column")
    labels = X.pop(guess_target(X) if target is None else find_column(target, X.columns))
    hint = ""
    if labels.nunique() != 2 and (two_valued := [n for n in X if X[n].nunique() == 2]):
        hint = f"; columns with two values: {listing(two_valued)}"
    return _prepare(X, labels, positive, groups, notes, hint)


def from_arrays(X: Any, y: Any, *, positive: object = None, groups: Any = None) -> Dataset:
    """Make a data set of arrays, lists or frames, as `from_table` does. Rows pair by position."""
    features = _tidy(X)
    labels = _one_per_row(y, "y", len(features))
    members = None if groups is None else _one_per_row(groups, "groups", len(features))
    return _prepare(features, labels, positive, members, [])


def read_features(source: Any, like: Dataset | pd.DataFrame) -> pd.DataFrame:
    """New rows, cleaned as a data set's were and with just its columns, ready for `predict`.

    `source` is a file, a frame or an array. `like` is the data set or its `X`, which may be empty.
    """
    model = like.X if isinstance(like, Dataset) else like
    kinds = {name: kind_of(dtype) for name, dtype in model.dtypes.items()}
    text = [name for name, kind in kinds.items() if kind == "text"]
    is_file = isinstance(source, str | os.PathLike)
    table = read_table(source, text=text) if is_file else _tidy(source, text)
    columns = {}
    for name, kind in kinds.items():
        try:
            column = table[find_column(name, table.columns)]
        except DataError:
            raise DataError(
                f"the new rows lack the column {name!r}; they have {listing(table.columns)}"
            ) from None
        if column.isna().all():
            column = pd.Series(None, index=table.index, dtype=model[name].dtype)
        elif kind == "text":
            column = spell(column)
        elif kind_of(column.dtype) != kind:
            raise DataError(
                f"column {name!r} held {kind}s in the training data, but the new rows have values "
                f"such as {str(column.dropna().iloc[0])!r}; correct or empty the cells that differ"
            )
        columns[name] = column
    return _canonical(pd.DataFrame(columns))


def _tidy(X: Any, text: list[str] | None = None) -> pd.DataFrame:
    if issparse(X):
        check_size(*X.shape)
        X = X.toarray()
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
    return tidy_frame(frame, text=text or ())


def _one_per_row(values: Any, role: str, n_rows: int) -> pd.Series:
    if not isinstance(values, pd.Series | pd.DataFrame | np.ndarray):
        values = np.array(values, dtype=object)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise DataError(
            f"X has {n_rows:,} rows but {role} has the shape {values.shape}; give one value per row"
        )
    frame = pd.DataFrame(values)
    name = frame.columns[0] if isinstance(frame.columns[0], str) else role
    return tidy_frame(frame.set_axis([name], axis=1)).iloc[:, 0]


def _prepare(
    X: pd.DataFrame,
    labels: pd.Series,
    positive: object,
    members: pd.Series | None,
    notes: list[str],
    hint: str = "",
) -> Dataset:
    labelled = labels.notna().to_numpy()
    y = _binarise(spell(labels[labelled]), positive, notes, hint)
    if not labelled.all():
        notes.append(f"Rows left out for want of a label: {(~labelled).sum():,}.")
    X = _canonical(X[labelled]).reset_index(drop=True)
    X, recurring_id = _screen(X, y, notes)
    members = recurring_id if members is None else members[labelled]
    _check_encoded_size(X, notes)
    groups = None if members is None else _member_groups(members, notes)
    return Dataset(X, y, merge_groups(groups, _duplicates(X, notes)), tuple(notes))


def _binarise(labels: pd.Series, positive: object, notes: list[str], hint: str) -> np.ndarray:
    chosen = choose_positive(labels, positive, hint=hint)
    y = labels.isin(chosen).to_numpy(dtype=np.int64)
    n_positive, n_negative = int(y.sum()), int((y == 0).sum())
    reason = (
        "the rarer label" if n_positive < n_negative else "the last of two equally common labels"
    )
    notes.append(
        f"The target is {labels.name!r}, and the positive class is {listing(map(repr, chosen))}"
        + (f", {reason}." if positive is None else ".")
    )
    notes.append(f"Rows: {n_positive:,} positive ({y.mean():.1%}) and {n_negative:,} negative.")
    if n_positive > n_negative:
        notes.append("The positive class is the larger one; samplers will favour the other.")
    return y


def _canonical(X: pd.DataFrame) -> pd.DataFrame:
    """Floats, lower-case text and zoneless dates: one form, however the values were stored."""
    columns = {}
    for name, column in X.items():
        kind = kind_of(column.dtype)
        if kind == "text":
            columns[name] = column.str.lower()
        elif kind == "date":
            columns[name] = pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
        else:
            columns[name] = as_floats(column)
            if (is_infinite := np.isinf(columns[name])).any():
                raise DataError(
                    f"column {name!r} has infinite values ({is_infinite.sum():,}), the first in "
                    f"data row {X.index[is_infinite][0] + 1}; empty or correct those cells"
                )
    return pd.DataFrame(columns, index=X.index)


def _screen(
    X: pd.DataFrame, y: np.ndarray, notes: list[str]
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Leave out the columns that a model must not see, and point out the suspect ones.

    Also returns the finest identifier whose values recur, such as a patient's over several visits.
    """
    _, distinct_rows = np.unique(row_patterns(X), return_index=True)
    distinct = X if len(distinct_rows) == len(X) else X.iloc[distinct_rows]
    constant, identifying, restating, suspect = (list[str]() for _ in range(4))
    for name, column in X.items():
        if screening.is_constant(column):
            constant.append(name)
        # A lone column always differs from row to row once duplicates are set aside.
        elif screening.is_identifier(distinct[name] if X.shape[1] > 2 else column):
            identifying.append(name)
        elif screening.gives_label_away(column, y):
            (restating if screening.restates_label(column, y) else suspect).append(name)

    left_out = {
        "constant or empty": constant,
        "identifiers or free text": identifying,
        "giving the label away by restating it": restating,
    }
    findings = [f"as {why}: {listing(names)}" for why, names in left_out.items() if names]
    if len(constant + identifying + restating) == X.shape[1]:
        raise DataError(
            f"no feature remains after leaving out columns {'; '.join(findings)}; "
            "add columns that describe each row"
        )
    notes += [f"Columns left out {finding}." for finding in findings]
    if suspect:
        notes.append(
            f"Columns that alone nearly give the label away: {listing(suspect)}. They are kept; "
            "remove any that is not known at the time of prediction."
        )
    recurring = [
        X[name]
        for name in identifying
        if is_named_as_id(name) and not distinct[name].dropna().is_unique
    ]
    finest = max(recurring, key=pd.Series.nunique, default=None)
    return X.drop(columns=constant + identifying + restating), finest


def _check_encoded_size(X: pd.DataFrame, notes: list[str]) -> None:
    text = [name for name, dtype in X.dtypes.items() if kind_of(dtype) == "text"]
    sizes = {name: X[name].nunique(dropna=False) for name in text}
    width = X.shape[1] + sum(min(size, MAX_CATEGORIES) - 1 for size in sizes.values())
    try:
        check_size(len(X), width)
    except DataError as error:
        raise DataError(f"with a column per category, {error}") from None
    if crowded := [name for name, size in sizes.items() if size > MAX_CATEGORIES]:
        notes.append(
            f"Columns whose rarer values are pooled, keeping {MAX_CATEGORIES - 1} apart: "
            f"{listing(crowded)}."
        )


def _member_groups(members: pd.Series, notes: list[str]) -> np.ndarray:
    codes, distinct = pd.factorize(members)
    notes.append(f"Rows with the same {members.name!r} stay together: {len(distinct):,} groups.")
    if (is_alone := codes < 0).any():
        codes[is_alone] = len(distinct) + np.arange(is_alone.sum())
        notes.append(f"Rows without a group, each taken to stand alone: {is_alone.sum():,}.")
    if codes.max() == 0:
        raise DataError(f"all rows have the same {members.name!r}; name another group, or none")
    return codes


def _duplicates(X: pd.DataFrame, notes: list[str]) -> np.ndarray | None:
    patterns = row_patterns(X)
    groups = copy_groups(X, patterns)
    n_repeats = len(X) - patterns.max() - 1
    n_copies = 0 if groups is None else len(X) - groups.max() - 1
    if n_copies:
        notes.append(f"Duplicate rows: {n_copies:,}. Each stays with its original in every split.")
    if n_repeats > n_copies:
        notes.append(
            f"Rows that repeat another, as is natural where columns take few values: "
            f"{n_repeats - n_copies:,}. They count as separate cases."
        )
    return groups
