"""What `compare` is given: a table, prepared as in any run, with any test rows and baseline."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbench.datasets.dataset import Dataset, as_floats, kind_of
from imbench.datasets.description import DatasetEntry
from imbench.datasets.entries import build, read_training_file
from imbench.datasets.errors import DataError
from imbench.datasets.io.files import read_table, tidy_frame
from imbench.datasets.io.names import is_named_as_id
from imbench.datasets.prepare.choices import Choices, as_list, find_column, find_columns
from imbench.datasets.prepare.features import read_features, text_columns, tidy
from imbench.datasets.prepare.labels import make_classes
from imbench.datasets.prepare.preparing import from_arrays
from imbench.datasets.validation import validate
from imbench.runner.comparing.model import fingerprint
from imbench.runner.comparing.trial import TestRows
from imbench.runner.config.overrides import portable_path
from imbench.runner.errors import UsageError

LABEL_CHOICES = ("positive", "drop_classes", "merge_classes")


@dataclass(frozen=True)
class Inputs:
    """``entry`` rebuilds the data set, and ``flags`` are the choices that the user made.

    ``labels``, ``roles``, ``identifiers`` and ``known`` are as for DecisionModel. ``baseline`` has
    the scores of the model in use, for the test rows if there are any, and else for all rows.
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
        """The keywords of ``read_table`` for the training file."""
        keywords = {name: self.flags.get(name) for name in ("sheet", "encoding")}
        keywords["text"] = [*self.flags.get("drop", ()), *self.flags.get("categorical", ())]
        return {key: value for key, value in keywords.items() if value}


def from_file(file: Path, test: Path | None, flags: dict[str, Any]) -> Inputs:
    """``flags`` has the keys of a data set's entry, and ``baseline``."""
    entry = {key: value for key, value in flags.items() if key != "baseline"}
    entry |= {"label": file.name, "file": portable_path(str(file))}
    table = read_training_file(validate(DatasetEntry, entry, UsageError), file)
    entry, baseline = _without_baseline(entry, flags.get("baseline"), table)
    data = build(entry, folder=Path(), seed=0, source=table)
    inputs = replace(_inputs(table, data, entry, baseline), file=file, flags=flags)
    if test is None:
        return inputs
    if test.is_file() and test.samefile(file):
        raise UsageError("--test names the training file. Give rows that the model has not seen.")
    target, text = str(data.target), [*text_columns(data.X), *flags.get("drop", ())]
    rows = read_table(test, encoding=flags.get("encoding"), text=text)
    if target.lower() not in map(str.lower, rows.columns):
        raise DataError(f"{test} lacks the target {target!r}; to score it, use `imbench predict`")
    inputs = _with_test(inputs, table[target], rows, rows[find_column(target, rows.columns)])
    return replace(inputs, flags=flags | {"test": portable_path(str(test))})


def from_memory(X: Any, y: Any, test: Any, baseline: Any, choices: dict[str, Any]) -> Inputs:
    """``choices`` are keywords of ``from_arrays``."""
    table = tidy(X)
    choices, baseline = _without_baseline(choices, baseline, table)
    data = from_arrays(table, y, **choices)
    apart = {role: choices[role] for role in ("groups", "time") if np.ndim(choices[role])}
    group = None if "groups" in apart else choices["groups"]
    inputs = _inputs(table, data, choices | {"group": group}, baseline)
    known = {fingerprint(read_features(table, data), y): apart} if apart else {}
    if data.classes != (0, 1) or data.groups is not None or data.time is not None:
        coded = dict.fromkeys(LABEL_CHOICES) | {"positive": 1 if len(data.classes) == 2 else None}
        known[fingerprint(data.X, data.y)] = coded | {"groups": data.groups, "time": data.time}
    # Values that equal a column of X can be taken from there when the model is fitted again.
    roles = inputs.roles | {role: _column_like(values, table) for role, values in apart.items()}
    inputs = replace(inputs, entry={"label": "data", "in_memory": True}, roles=roles, known=known)
    if test is None:
        return inputs
    if not (isinstance(test, tuple | list) and len(test) == 2):
        raise UsageError("test must be a pair (X, y).")
    rows = tidy(test[0], text_columns(data.X))
    if len(rows) != len(test[1]):
        raise DataError(f"test has {len(rows):,} rows but {len(test[1]):,} labels")
    return _with_test(inputs, _as_series(y), rows, _as_series(test[1]))


def _without_baseline(
    choices: dict[str, Any], baseline: Any, table: pd.DataFrame
) -> tuple[dict[str, Any], str | None]:
    """The choices with the baseline dropped from the features, and its column."""
    if baseline is None:
        return choices, None
    column = find_column(baseline, table.columns)
    return choices | {"drop": [*as_list(choices.get("drop")), column]}, column


def _inputs(
    table: pd.DataFrame, data: Dataset, entry: dict[str, Any], baseline: str | None
) -> Inputs:
    roles = {"time": data.ordered_by} if data.ordered_by else {}
    if entry.get("group") is not None:
        roles["groups"] = find_column(entry["group"], table.columns)
    elif data.grouped_by in data.identifiers:
        roles["identifier"] = str(data.grouped_by)
    dropped = find_columns(entry.get("drop"), table.columns)
    naming = {*data.identifiers, *roles.values(), *filter(is_named_as_id, dropped)}
    identifiers = tuple(name for name in table.columns if name in naming)
    inputs = Inputs(data, entry, _label_choices(data, entry), roles, identifiers)
    if baseline is None:
        return inputs
    rows = slice(None) if data.source_rows is None else data.source_rows
    scores = _baseline_scores(table, baseline, data)[rows]
    return replace(inputs, baseline_name=baseline, baseline=scores)


def _label_choices(dataset: Dataset, choices: dict[str, Any]) -> dict[str, Any]:
    """With the positive class fixed, so that a later fit does not choose it anew."""
    made = {key: _plain(choices[key]) for key in LABEL_CHOICES if choices.get(key) is not None}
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
    inputs: Inputs, training_labels: pd.Series, rows: pd.DataFrame, labels: pd.Series
) -> Inputs:
    """The test labels are cleaned together with the training labels, so that they agree."""
    data, n_train = inputs.dataset, len(training_labels)
    joined = pd.concat([training_labels.astype(object), labels.astype(object)], ignore_index=True)
    joined = joined.infer_objects().rename(data.target)
    cleaned = tidy_frame(joined.to_frame()).iloc[:, 0]
    if len(data.classes) > 2:
        cleaned = cleaned.astype("category")
    y = make_classes(cleaned, Choices(**inputs.labels), as_given=joined, n_train=n_train).y
    y, is_used = y[n_train:], y[n_train:] >= 0
    if len(np.unique(y[is_used])) < 2:
        absent = next(c for code, c in enumerate(data.classes) if code not in y)
        raise DataError(f"the test rows have no row of the class {absent!r}, so no score")
    name = inputs.baseline_name
    baseline = None if name is None else _baseline_scores(rows, name, data)[is_used]
    features = read_features(rows, data)[is_used]
    notes = [f"Test rows: {is_used.sum():,}. They play no part in picking or fitting the model."]
    seen = pd.util.hash_pandas_object(data.X, index=False)
    n_copies = pd.util.hash_pandas_object(features, index=False).isin(seen).sum()
    notes += [f"Of those, {n_copies:,} have the same features as a training row."] * bool(n_copies)
    dataset = replace(data, notes=(*data.notes, " ".join(notes)))
    return replace(inputs, dataset=dataset, test=TestRows(features, y[is_used]), baseline=baseline)
