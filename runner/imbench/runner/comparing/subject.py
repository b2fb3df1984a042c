"""The data of a comparison, with the time column and the number codes found in them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbench.datasets.dataset import Dataset, as_floats, kind_of
from imbench.datasets.entries import build
from imbench.datasets.errors import DataError
from imbench.datasets.io.files import read_table, tidy_frame
from imbench.datasets.io.names import is_named_as_id
from imbench.datasets.prepare.choices import Choices, as_list, find_column, find_columns
from imbench.datasets.prepare.features import read_features, text_columns, tidy
from imbench.datasets.prepare.labels import guess_target, make_classes
from imbench.datasets.prepare.preparing import from_arrays
from imbench.datasets.prepare.roles import find_number_codes, find_time_column
from imbench.datasets.spelling import listing
from imbench.runner.comparing.model import fingerprint
from imbench.runner.config.overrides import portable_path
from imbench.runner.errors import UsageError

LABEL_CHOICES = ("positive", "drop_classes", "merge_classes")
# With fewer rows of a class, periods could not each hold enough of it to be scored.
FEWEST_FOR_PERIODS = 12


@dataclass(frozen=True)
class TestRows:
    """Labelled rows that play no part in picking or fitting."""

    X: pd.DataFrame
    y: np.ndarray
    baseline: np.ndarray | None


@dataclass(frozen=True)
class Subject:
    """``entry`` rebuilds the data set, and ``flags`` are the choices that the user made.

    ``roles``, ``identifiers`` and ``known`` are as for DecisionModel.
    """

    dataset: Dataset
    entry: dict[str, Any]
    labels: dict[str, Any]
    roles: dict[str, str]
    identifiers: tuple[str, ...]
    baseline_name: str | None = None
    baseline: np.ndarray | None = None
    test: TestRows | None = None
    file: Path | None = None
    flags: dict[str, Any] = field(default_factory=dict)
    known: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def reading(self) -> dict[str, Any]:
        return _reading(self.flags)


def _reading(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords of ``read_table`` for the training file."""
    text = [*given.get("drop", ()), *given.get("categorical", ())]
    keywords = {"sheet": given.get("sheet"), "encoding": given.get("encoding"), "text": text}
    return {key: value for key, value in keywords.items() if value}


def subject_of_file(file: Path, test: Path | None, given: dict[str, Any]) -> Subject:
    """``given`` has the keys of a data set's entry, and ``numeric`` and ``baseline``."""
    table = read_table(file, **_reading(given))
    named = given.get("target") or table.attrs.get("target")
    source = {"label": file.name, "file": str(file.resolve())}

    def find_target(free: pd.DataFrame) -> str | None:
        return find_column(named, table.columns) if named else guess_target(free)

    def make(choices: dict[str, Any]) -> Dataset:
        return build(source | choices, folder=Path(), seed=0)

    subject = _subject(table, given, make, find_target, named)
    entry = subject.entry | source | {"file": portable_path(str(file))}
    subject = replace(subject, entry=entry, file=file, flags=given)
    if test is None:
        return subject
    if test.is_file() and test.samefile(file):
        raise UsageError("--test names the training file. Give rows that the model has not seen.")
    target, text = str(subject.dataset.target), text_columns(subject.dataset.X)
    rows = read_table(test, encoding=given.get("encoding"), text=[*text, *given.get("drop", ())])
    if target.lower() not in map(str.lower, rows.columns):
        raise DataError(f"{test} lacks the target {target!r}; to score it, use `imbench predict`")
    labels = rows[find_column(target, rows.columns)]
    subject = _with_test(subject, table[target], rows, labels)
    return replace(subject, flags=given | {"test": portable_path(str(test))})


def subject_of_arrays(X: Any, y: Any, groups: Any, test: Any, given: dict[str, Any]) -> Subject:
    table = tidy(X)
    roles = {"groups": groups, "time": given.get("time")}
    apart = {role: v for role, v in roles.items() if v is not None and not np.isscalar(v)}
    given = given | {"group": None if "groups" in apart else groups}
    given |= {"time": False} if "time" in apart else {}

    def make(choices: dict[str, Any]) -> Dataset:
        choices = {"groups": choices.get("group"), **choices, **apart}
        return from_arrays(X, y, **{k: v for k, v in choices.items() if k != "group"})

    subject = _subject(table, given, make, lambda _: None)
    data = subject.dataset
    # Values that equal a column of X can be taken from there when the model is fitted again.
    columns = {role: _column_like(values, table) for role, values in apart.items()}
    known = {}
    if apart:
        known[fingerprint(read_features(table, data), y)] = apart
    if data.classes != (0, 1) or data.groups is not None or data.time is not None:
        coded = dict.fromkeys(LABEL_CHOICES) | {"positive": 1 if len(data.classes) == 2 else None}
        known[fingerprint(data.X, data.y)] = coded | {"groups": data.groups, "time": data.time}
    subject = replace(
        subject,
        entry={"label": "data", "in_memory": True},
        roles=subject.roles | columns,
        known=known,
    )
    if test is None:
        return subject
    if not (isinstance(test, tuple | list) and len(test) == 2):
        raise UsageError("test must be a pair (X, y).")
    rows = tidy(test[0], text_columns(data.X))
    if len(rows) != len(test[1]):
        raise DataError(f"test has {len(rows):,} rows but {len(test[1]):,} labels")
    return _with_test(subject, _as_series(y), rows, _as_series(test[1]))


def _subject(
    table: pd.DataFrame,
    given: dict[str, Any],
    make: Callable[[dict[str, Any]], Dataset],
    find_target: Callable[[pd.DataFrame], str | None],
    named_target: str | None = None,
) -> Subject:
    choices = {key: value for key, value in given.items() if value is not None}
    numeric = find_columns(choices.pop("numeric", None), table.columns)
    baseline = choices.pop("baseline", None)
    if baseline is not None:
        baseline = find_column(baseline, table.columns)
        choices["drop"] = [*as_list(choices.get("drop")), baseline]
    asked = choices.pop("time", None)
    has_no_time = asked is False or (str(asked).lower() == "none" and asked not in table.columns)
    if asked is not None and not has_no_time:
        choices["time"] = asked
    taken = [*as_list(choices.get("drop")), *as_list(choices.get("group"))]
    free = table.drop(columns=find_columns([*taken, *as_list(choices.get("time"))], table.columns))

    found = None
    if asked is None:
        # Leaving the date out of the features does not make shuffled folds honest.
        others = [*as_list(named_target), *as_list(baseline), *as_list(choices.get("group"))]
        candidates = table.drop(columns=find_columns(others, table.columns))
        found = None if candidates.empty else find_time_column(candidates)
    if found:
        choices["time"], free = found, free.drop(columns=found, errors="ignore")
    target = None if free.empty else find_target(free)
    stated = [name for name in free.columns if name in (target, *numeric)]
    free = free.drop(columns=stated)
    declared = as_list(choices.get("categorical"))
    with np.errstate(invalid="ignore"):  # infinite values get their own message below
        codes = [] if free.empty else [n for n in find_number_codes(free) if n not in declared]
    if codes:
        choices["categorical"] = [*declared, *codes]

    dataset = make(choices)
    if found and np.bincount(dataset.y).min() < FEWEST_FOR_PERIODS:
        del choices["time"]
        if found not in find_columns(choices.get("keep"), table.columns):
            choices["drop"] = [*as_list(choices.get("drop")), found]
        dataset = make(choices)
    notes = list(_notes(table, dataset, found, codes))
    dataset = replace(dataset, notes=(*dataset.notes, *notes))
    roles = _roles(table, dataset, choices)
    dropped = find_columns(choices.get("drop"), table.columns)
    naming = {*dataset.identifiers, *roles.values(), *filter(is_named_as_id, dropped)}
    subject = Subject(
        dataset,
        choices | ({"note": " ".join(notes)} if notes else {}),
        _label_choices(dataset, choices),
        roles,
        tuple(name for name in table.columns if name in naming),
    )
    if baseline is None:
        return subject
    scores = _baseline_scores(table, baseline, dataset)
    rows = slice(None) if dataset.source_rows is None else dataset.source_rows
    return replace(subject, baseline_name=baseline, baseline=scores[rows])


def _notes(
    table: pd.DataFrame, data: Dataset, found: str | None, codes: list[str]
) -> Iterator[str]:
    if codes := [name for name in codes if name in data.X]:
        yield (
            f"Columns whose numbers are taken as categories: {listing(codes)}. Name any that is a "
            "quantity with --numeric."
        )
    if found and data.time is None:
        yield (
            f"{found!r} orders the rows in time, but a class has too few rows to validate forward "
            "in time. The folds are shuffled, so the scores may not hold for later rows."
        )
    elif found:
        yield (
            f"As {found!r} orders the rows, models are validated forward in time. If that is "
            "wrong, add --time none or --time COLUMN."
        )
    recurring = [n for n in data.identifiers if is_named_as_id(n) and not table[n].is_unique]
    if data.time is not None and data.groups is None and recurring:
        yield (
            f"Values of {recurring[0]!r} recur, so the scores hold for later rows of the same "
            "population. For the score on new members only, name that column with --group."
        )


def _roles(table: pd.DataFrame, dataset: Dataset, choices: dict[str, Any]) -> dict[str, str]:
    named = {"groups": choices.get("group"), "time": choices.get("time")}
    roles = {role: find_column(n, table.columns) for role, n in named.items() if n is not None}
    if "groups" not in roles and dataset.grouped_by in dataset.identifiers:
        roles["identifier"] = str(dataset.grouped_by)
    return roles


def _label_choices(dataset: Dataset, choices: dict[str, Any]) -> dict[str, Any]:
    """With the positive class fixed, so that a later fit does not choose it anew."""
    made = {key: _plain(choices[key]) for key in LABEL_CHOICES if key in choices}
    made = {key: value for key, value in made.items() if value not in ([], {})}
    return ({"positive": dataset.classes[1]} if len(dataset.classes) == 2 else {}) | made


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if np.isscalar(value):
        return value.item() if isinstance(value, np.generic) else value
    return [_plain(item) for item in value]


def _as_series(labels: Any) -> pd.Series:
    return pd.Series(np.ravel(np.asarray(labels, dtype=object)), name="y").infer_objects()


def _column_like(values: Any, table: pd.DataFrame) -> str:
    """The name of the column that holds these values, or an empty one."""
    name = getattr(values, "name", None)
    is_same = name in table.columns and np.array_equal(
        pd.factorize(table[name])[0], pd.factorize(values)[0]
    )
    return str(name) if is_same else ""


def _baseline_scores(table: pd.DataFrame, name: str, dataset: Dataset) -> np.ndarray:
    if len(dataset.classes) > 2:
        raise UsageError("--baseline needs two classes. Name the positive one with --positive.")
    column = table[find_column(name, table.columns)]
    if kind_of(column.dtype) == "text":  # it was read as text if it is also dropped
        column = tidy_frame(column.astype("str").to_frame()).iloc[:, 0]
    if kind_of(column.dtype) != "number" or column.isna().all():
        raise DataError(f"the baseline {name!r} must hold numbers: the scores of the model in use")
    return as_floats(column)


def _with_test(
    subject: Subject, training_labels: pd.Series, rows: pd.DataFrame, labels: pd.Series
) -> Subject:
    """The test labels are cleaned together with the training labels, so that they agree."""
    data, n_train = subject.dataset, len(training_labels)
    joined = pd.concat([training_labels.astype(object), labels.astype(object)], ignore_index=True)
    joined = joined.infer_objects().rename(data.target)
    cleaned = tidy_frame(joined.to_frame()).iloc[:, 0]
    if len(data.classes) > 2:
        cleaned = cleaned.astype("category")
    y = make_classes(cleaned, Choices(**subject.labels), as_given=joined, n_train=n_train).y
    y, is_used = y[n_train:], y[n_train:] >= 0
    if absent := [c for code, c in enumerate(data.classes) if not (y == code).any()]:
        raise DataError(f"the test rows have no row of the class {absent[0]!r}, so no score")
    name = subject.baseline_name
    baseline = None if name is None else _baseline_scores(rows, name, data)[is_used]
    features = read_features(rows, data)[is_used]
    notes = [f"Test rows: {is_used.sum():,}. They play no part in picking or fitting the model."]
    seen = pd.util.hash_pandas_object(data.X, index=False)
    n_copies = pd.util.hash_pandas_object(features, index=False).isin(seen).sum()
    notes += [f"Of those, {n_copies:,} have the same features as a training row."] * bool(n_copies)
    dataset = replace(data, notes=(*data.notes, " ".join(notes)))
    return replace(subject, dataset=dataset, test=TestRows(features, y[is_used], baseline))
