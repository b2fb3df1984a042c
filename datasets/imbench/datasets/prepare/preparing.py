"""From a user's table or arrays to a Dataset, with notes on what was found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from imbench.datasets.dataset import Dataset, Rows, number_columns
from imbench.datasets.errors import DataError
from imbench.datasets.io.files import tidy_frame
from imbench.datasets.io.grid import check_size
from imbench.datasets.limits import MAX_CATEGORIES
from imbench.datasets.prepare.choices import (
    ALL_NUMBERS,
    NO_TIME,
    Choices,
    as_list,
    find_column,
    find_columns,
)
from imbench.datasets.prepare.features import (
    as_categories,
    canonical,
    text_columns,
    tidy,
    without_dashes,
)
from imbench.datasets.prepare.groups import duplicate_groups, with_found_groups, with_given_groups
from imbench.datasets.prepare.labels import guess_target, make_classes
from imbench.datasets.prepare.roles import as_times, number_codes_of, other_clocks, time_column_of
from imbench.datasets.prepare.screening import Origin, screen
from imbench.datasets.prepare.stacking import join_partitions, stack
from imbench.datasets.wording import listing

# With fewer rows of a class, periods could not each hold enough of it to be scored.
FEWEST_FOR_PERIODS = 12


@dataclass(frozen=True)
class _Source:
    """A cleaned table, with its labels set apart and whatever else came with it."""

    X: pd.DataFrame
    labels: pd.Series
    labels_as_given: pd.Series | None = None
    notes: list[str] = field(default_factory=list)
    origin: Origin = "named"
    members: pd.Series | None = None
    time: pd.Series | None = None
    time_was_found: bool = False
    folds: tuple[Rows, ...] | None = None
    row_labels: Sequence[str] = ()
    hint: str = ""

    @property
    def n_train(self) -> int:
        """How many rows at the top may inform a decision: all, unless they end in a test table."""
        return len(self.folds[0][0]) if self.folds and len(self.folds) == 1 else len(self.X)


def from_table(
    table: pd.DataFrame,
    *,
    target: str | None = None,
    positive: object = None,
    group: str | None = None,
    time: str | None = None,
    drop: Iterable[str] = (),
    keep: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    drop_classes: Iterable[Any] = (),
    merge_classes: Mapping[Any, Iterable[Any]] | None = None,
    test: pd.DataFrame | None = None,
) -> Dataset:
    """Make a data set of a table.

    Parameters
    ----------
    table : DataFrame of shape (n_rows, n_columns)
        Features and labels, as `read_table` gives them or from anywhere else.
    target : str, optional
        The column of labels. By default one named like `target` or `label`, else the last.
    positive : label, list of labels or str, optional
        The positive class, or a condition such as ``">0"``; all other labels are negative. By
        default the rarer of two labels. More than two labels then give a multi-class data set.
    group : str, optional
        A column whose equal values mark rows that must stay on one side of a split.
    time : str, optional
        A column of dates or numbers that orders the rows in time. It is not used as a feature.
        By default one is looked for, and "none" turns that off.
    drop : list of str
        Columns to leave out.
    keep : list of str
        Columns to use even if they look like identifiers, constants or the label restated.
    categorical : list of str
        Columns whose numbers are categories. For the target, this says that they are classes.
    numeric : list of str, or "all"
        Columns whose numbers are quantities, although they look like codes.
    drop_classes : list of labels
        Classes whose rows are left out.
    merge_classes : mapping of label to list of labels, optional
        New classes, each with the labels that it replaces.
    test : DataFrame, optional
        Test rows with the same columns. They follow the rows of `table`, and the data set's
        `folds` hold that one split.

    Returns
    -------
    Dataset
        Its `notes` say what was taken and what was left out.
    """
    choices = Choices(
        target, positive, group, time, drop, keep, categorical, numeric, drop_classes, merge_classes
    )
    cleaned = tidy(table)
    if test is None:
        return _prepare(_split_off_labels(cleaned, table, choices), choices)
    unused = find_columns(drop, cleaned.columns)
    test = tidy(test, text_columns(cleaned))
    stacked = stack([cleaned, test], unused)
    test_notes = [f"In the test rows: {note}" for note in test.attrs.get("notes", ())]
    stacked.attrs = cleaned.attrs | {"notes": [*cleaned.attrs.get("notes", ()), *test_notes]}
    folds = ((np.arange(len(cleaned)), np.arange(len(cleaned), len(stacked))),)
    return _prepare(_split_off_labels(stacked, table, choices, folds), choices)


def from_arrays(
    X: Any,
    y: Any,
    *,
    positive: object = None,
    groups: Any = None,
    time: Any = None,
    drop: Iterable[str | int] = (),
    keep: Iterable[str | int] = (),
    categorical: Iterable[str | int] = (),
    numeric: Iterable[str | int] = (),
    drop_classes: Iterable[Any] = (),
    merge_classes: Mapping[Any, Iterable[Any]] | None = None,
) -> Dataset:
    """Make a data set of arrays, lists or frames, whose rows are paired by position.

    Parameters
    ----------
    X : array-like, sparse matrix or DataFrame of shape (n_rows, n_features)
        The features. An array of numbers keeps every column, except one that counts the rows or
        restates the label.
    y : array-like of shape (n_rows,)
        The labels.
    positive : label, list of labels or str, optional
        As for `from_table`.
    groups, time : array-like of shape (n_rows,) or str, optional
        Each row's group or time, or the name of the column of `X` that holds it. By default a
        column of times is looked for, and ``time="none"`` says that there is none.
    drop, keep, categorical, numeric : list of str or int
        As for `from_table`. The columns of an array are given by position, counted from 0.
    drop_classes, merge_classes
        As for `from_table`.

    Returns
    -------
    Dataset
    """
    features = tidy(X)
    notes = list(features.attrs.get("notes", ()))
    origin = _origin(features)
    if origin == "headerless" and not text_columns(features):
        origin = "array"
    row_labels = features.attrs.get("row_labels", ())
    features.attrs = {}
    as_given = _one_per_row(y, "y", len(features))
    source = _Source(
        features, _cleaned(as_given, notes), as_given, notes, origin, row_labels=row_labels
    )
    group = groups if np.isscalar(groups) else None
    if groups is not None and group is None:
        source = replace(source, members=_one_per_row(groups, "groups", len(features)))
    if time is not None and not np.isscalar(time):
        source = replace(source, time=_cleaned(_one_per_row(time, "time", len(features)), notes))
        time = NO_TIME
    choices = Choices(
        None, positive, group, time, drop, keep, categorical, numeric, drop_classes, merge_classes
    )
    return _prepare(_with_time_found(source, choices), choices)


def from_partitions(tables: Sequence[pd.DataFrame], choices: Choices) -> Dataset:
    """One data set of the tables that `read_table` gave for each fold's training and test file."""
    table, folds = join_partitions(tables)
    table.attrs = tables[0].attrs
    return _prepare(_split_off_labels(table, table, choices, folds), choices)


def revise(dataset: Dataset, choices: Choices) -> Dataset:
    """Apply an entry's choices to a Dataset that its loader has already made.

    With two classes, `positive` only describes what the loader chose. No time and no number codes
    are looked for.
    """
    if (n_classes := int(np.max(dataset.y)) + 1) > len(dataset.classes):
        dataset = replace(dataset, classes=tuple(range(n_classes)))
    if dataset.time is not None and choices.time is not None and choices.time_column is None:
        dataset = replace(dataset, time=None, ordered_by=None)
        dataset = replace(dataset, groups=duplicate_groups(dataset))
    positive = choices.positive if len(dataset.classes) > 2 else None
    choices = replace(choices, target=None, positive=positive, time=choices.time_column, numeric=())
    if not choices.given():
        return dataset
    if len(dataset.classes) == 2:
        choices = replace(choices, positive=[dataset.classes[1]])
    labels = pd.Series(pd.Categorical.from_codes(dataset.y, dataset.classes))
    X = dataset.X.reset_index(drop=True).rename(columns=str)
    source = _Source(X, labels.rename(dataset.target or "y"), folds=dataset.folds)
    if dataset.groups is not None and choices.group is None:
        source = replace(source, members=pd.Series(dataset.groups, name=dataset.grouped_by))
    if dataset.time is not None and choices.time is None:
        source = replace(source, time=pd.Series(dataset.time, name="time"))
    features = X.columns.difference(_used_up(X, choices, source))
    revised = _prepare(source, replace(choices, keep=features, numeric=ALL_NUMBERS))
    rows = slice(None) if revised.source_rows is None else revised.source_rows
    return replace(
        revised,
        notes=tuple(dict.fromkeys(dataset.notes + revised.notes)),
        identifiers=dataset.identifiers,
        source_rows=revised.source_rows
        if dataset.source_rows is None
        else dataset.source_rows[rows],
    )


def _used_up(X: pd.DataFrame, choices: Choices, source: _Source) -> list[str]:
    """The columns that are dropped, or that give the groups or the time."""
    roles = [name for name in (choices.group, choices.time_column) if name is not None]
    if source.time is not None and source.time_was_found:
        roles.append(source.time.name)
    return find_columns(choices.drop, X.columns) + find_columns(roles, X.columns)


def _with_time_found(source: _Source, choices: Choices, target: Any = None) -> _Source:
    """Look for a column that orders the rows, unless the user has said.

    A dropped column counts too: leaving the date out does not make shuffled folds honest.
    """
    if choices.time is not None:
        return source
    taken = find_columns([*as_list(target), *as_list(choices.group)], source.X.columns)
    found = time_column_of(source.X.iloc[: source.n_train].drop(columns=taken))
    return source if found is None else replace(source, time=source.X[found], time_was_found=True)


def _origin(table: pd.DataFrame) -> Origin:
    is_unnamed = all(name == f"column_{i}" for i, name in enumerate(table.columns, start=1))
    return "headerless" if is_unnamed or table.attrs.get("headerless") else "named"


def _one_per_row(values: Any, role: str, n_rows: int) -> pd.Series:
    if not isinstance(values, pd.Series | pd.DataFrame | np.ndarray | pd.Categorical):
        values = np.array(values, dtype=object)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise DataError(
            f"X has {n_rows:,} rows but {role} has the shape {values.shape}; give one value per row"
        )
    column = pd.DataFrame(values).iloc[:, 0].reset_index(drop=True).infer_objects()
    return column.rename(column.name if isinstance(column.name, str) else role)


def _cleaned(column: pd.Series, notes: list[str]) -> pd.Series:
    frame = tidy_frame(column.to_frame())
    notes += [note for note in frame.attrs.get("notes", ()) if note not in notes]
    return frame.iloc[:, 0]


def _split_off_labels(
    table: pd.DataFrame, given: Any, choices: Choices, folds: tuple[Rows, ...] | None = None
) -> _Source:
    """Find the target of a cleaned table. `given` is the table before cleaning."""
    attrs = table.attrs
    notes = list(attrs.get("notes", ()))
    origin = _origin(table)
    table = table.copy(deep=False)
    table.attrs = {}  # pandas would copy them into every column that is taken out
    named = attrs.get("target") if choices.target is None else choices.target
    source = _Source(table, pd.Series(), notes=notes, origin=origin, folds=folds)
    source = _with_time_found(source, choices, named)
    free = table.drop(columns=_used_up(table, choices, source))
    if table.shape[1] < 2 or free.columns.empty:
        raise DataError(
            f"there is only the column {listing(map(repr, table.columns))[:80]}; a target and at "
            "least one feature are needed, so check the delimiter and the header"
        )
    training = free.iloc[: source.n_train]
    target = guess_target(training) if named is None else find_column(named, table.columns)
    if target not in free.columns:
        raise DataError(
            f"{target!r} cannot be both the target and the group, the time or a dropped column; "
            "name another column"
        )
    others = _two_valued(training.drop(columns=target))
    if named is None:
        notes.append(
            f"No target was named, so {target!r} is a guess. "
            + (f"Other columns with two values: {listing(others)}. " if others else "")
            + "If the guess is wrong, name it (--target, or datasets.NAME.target=COLUMN)."
        )
    labels = table[target]
    is_at_hand = isinstance(given, pd.DataFrame) and list(given.columns).count(target) == 1
    return replace(
        source,
        X=table.drop(columns=target),
        row_labels=attrs.get("row_labels", ()),
        labels=labels,
        labels_as_given=given[target] if is_at_hand and len(given) == len(table) else None,
        hint=f"; columns with two values: {listing(others)}" if others else "",
    )


def _two_valued(table: pd.DataFrame) -> list[str]:
    """The columns with two values. Over a hundred of them are features, not possible targets."""
    names, values = number_columns(table.head(100))
    ordered = np.sort(values, axis=0)
    varied = set(names[(ordered[1:] > ordered[:-1]).sum(axis=0) > 1])
    candidates = [name for name in table.columns if name not in varied]
    return (
        [name for name in candidates if table[name].nunique() == 2]
        if len(candidates) <= 100
        else []
    )


def _prepare(source: _Source, choices: Choices) -> Dataset:
    target = str(source.labels.name)
    notes = list(source.notes)
    keep = find_columns(choices.keep, source.X.columns)
    categorical = find_columns(choices.categorical, [*source.X.columns, target])
    numeric = list(source.X.columns)
    if as_list(choices.numeric) != [ALL_NUMBERS]:
        numeric = find_columns(choices.numeric, numeric)
    source = _set_roles_apart(source, choices, keep, notes)
    open_columns = source.X.iloc[: source.n_train].drop(columns=numeric, errors="ignore")
    with np.errstate(invalid="ignore"):  # infinite values get their own message below
        codes = [name for name in number_codes_of(open_columns) if name not in categorical]
    categorical += codes
    labels = as_categories(source.labels) if target in categorical else source.labels
    as_given = source.labels if source.labels_as_given is None else source.labels_as_given
    classes = make_classes(
        labels, choices, as_given=as_given, n_train=source.n_train, hint=source.hint
    )
    notes += classes.notes
    is_used = classes.y >= 0
    time = _times(source, classes.y, keep, notes)
    # Given folds keep their rows, unless the user asked for a time that those lack.
    if time is not None and not (source.folds and source.time_was_found):
        is_used &= _has_time(time, classes.y, notes)
    rows = slice(None) if is_used.all() else np.flatnonzero(is_used)
    y, time = classes.y[rows], None if time is None else time[rows]
    X = canonical(source.X.iloc[rows], categorical=categorical).reset_index(drop=True)
    if time is not None and (clocks := [n for n in other_clocks(X, time) if n not in keep]):
        notes.append(f"Columns left out as they rise with the time: {listing(clocks)}.")
        X = X.drop(columns=clocks)
    screened = screen(
        X,
        y[: is_used[: source.n_train].sum()],
        origin=source.origin,
        keep=set(keep),
        categorical=categorical,
        row_labels=source.row_labels,
        keep_constants=source.origin == "array" or source.folds is not None,
    )
    notes += screened.notes
    if codes := [name for name in codes if name in screened.X]:
        notes.append(
            f"Columns whose numbers are taken as categories: {listing(codes)}. Name any that is a "
            "quantity (--numeric, or datasets.NAME.numeric=[COLUMN])."
        )
    _check_encoded_size(screened.X, notes)
    dataset = Dataset(
        screened.X,
        y,
        notes=tuple(notes),
        classes=classes.labels,
        folds=None if source.folds is None else _renumbered(source.folds, is_used),
        time=time,
        source_rows=None if isinstance(rows, slice) else rows,
        target=target,
        identifiers=tuple(screened.identifiers),
        ordered_by=None if source.time is None or time is None else str(source.time.name),
    )
    if source.members is not None:
        return with_given_groups(dataset, source.members.iloc[rows])
    return with_found_groups(dataset, screened.recurring)


def _set_roles_apart(
    source: _Source, choices: Choices, keep: list[str], notes: list[str]
) -> _Source:
    """Take the group, the time and the dropped columns out of the features."""
    X = without_dashes(source.X)
    dropped = find_columns(choices.drop, X.columns)
    if both := [name for name in dropped if name in keep]:
        raise DataError(f"{both[0]!r} is named in both drop and keep; name it in one")
    if dropped:
        notes.append(f"Columns left out on request: {listing(dropped)}.")
    if choices.group is not None:
        source = replace(source, members=X[find_column(choices.group, X.columns)])
    if choices.time_column is not None:
        source = replace(source, time=X[find_column(choices.time, X.columns)])
    gone = [name for name in _used_up(X, choices, source) if name not in keep]
    return replace(source, X=X.drop(columns=gone))


def _times(source: _Source, y: np.ndarray, keep: list[str], notes: list[str]) -> np.ndarray | None:
    """Each row's time, or None if the rows are not to be validated forward."""
    if source.time is None:
        return None
    time, name = as_times(source.time), source.time.name
    use = "also a feature" if name in keep else "not a feature"
    ordered = f"The rows are ordered in time by {name!r}, which is {use}."
    is_dated = ((y >= 0) & np.isfinite(time))[: source.n_train]
    dated = np.bincount(y[: source.n_train][is_dated], minlength=y.max() + 1)
    if not source.time_was_found:
        notes.append(ordered)
    elif dated.min() >= FEWEST_FOR_PERIODS:
        notes.append(
            f"{ordered} Models are validated forward in time, except on folds that you give. If "
            "that is wrong, name another column or none (--time none, or datasets.NAME.time=none)."
        )
    else:
        notes.append(
            f"{ordered} A class has too few rows to validate forward in time, so the order is "
            "not used, and the scores may not hold for later rows."
        )
        return None
    return time


def _has_time(time: np.ndarray, y: np.ndarray, notes: list[str]) -> np.ndarray:
    has_time = np.isfinite(time)
    if len(np.unique(time[has_time])) < 2 or not np.isin(y[y >= 0], y[has_time]).all():
        raise DataError(
            "the time column has only one value, or is empty for a whole class; "
            "name another column, or none"
        )
    if n_undated := int((~has_time & (y >= 0)).sum()):
        notes.append(f"Of those rows, left out for want of a time: {n_undated:,}.")
    return has_time


def _renumbered(folds: tuple[Rows, ...], is_used: np.ndarray) -> tuple[Rows, ...]:
    place = is_used.cumsum() - 1
    folds = tuple((place[a[is_used[a]]], place[b[is_used[b]]]) for a, b in folds)
    if not all(len(train) and len(test) for train, test in folds):
        raise DataError("a training or test table has no labelled row; check its target column")
    return folds


def _check_encoded_size(X: pd.DataFrame, notes: list[str]) -> None:
    sizes = {name: X[name].nunique(dropna=False) for name in text_columns(X)}
    width = X.shape[1] + sum(min(size, MAX_CATEGORIES) - 1 for size in sizes.values())
    try:
        check_size(len(X), width)
    except DataError as error:
        raise DataError(f"with a column per category, {error}") from None
    if crowded := [name for name, size in sizes.items() if size > MAX_CATEGORIES]:
        notes.append(
            f"Columns with over {MAX_CATEGORIES} categories, whose rarer values are pooled "
            f"unless target encoding is used: {listing(crowded)}."
        )
