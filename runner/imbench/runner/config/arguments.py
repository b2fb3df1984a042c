"""From the arguments of ``benchmark`` to config entries, so that both take one path from there."""

import inspect
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import imbench.datasets
from imbench.datasets.dataset import Dataset
from imbench.runner.blueprints.objects import ObjectTable
from imbench.runner.blueprints.specs import TARGET
from imbench.runner.config.overrides import is_path
from imbench.runner.errors import UsageError

Entries = dict[str, str | dict[str, Any]]


@dataclass
class Arguments:
    """Collects what entries cannot hold: the Python objects, and the data in memory."""

    objects: ObjectTable = field(default_factory=ObjectTable)
    sources: dict[str, Any] = field(default_factory=dict)

    def datasets(self, given: Any) -> Entries:
        entries: Entries = {}
        is_one = isinstance(given, tuple) and not isinstance(given[0], str | os.PathLike | tuple)
        for name, item in _named([given] if is_one else given, "data"):
            if isinstance(item, os.PathLike) or (isinstance(item, str) and is_path(item)):
                found = imbench.datasets.entries_for_path(item)
                for stem, entry in found.items():
                    key = name if isinstance(given, Mapping) and len(found) == 1 else stem
                    _add(entries, key, entry.but(label=key).model_dump())
            else:
                _add(
                    entries, name, item if isinstance(item, str | dict) else self._held(name, item)
                )
        return entries

    def estimators(self, axis: str, given: Any) -> Entries:
        entries: Entries = {}
        is_one = isinstance(given, tuple) and isinstance(given[-1], Mapping)
        for name, item in _named([given] if is_one else given, axis):
            item, grid = item if isinstance(item, tuple) and len(item) == 2 else (item, None)
            if isinstance(item, str) and grid is not None:
                raise UsageError(
                    f"{axis}.{name}: a grid goes with an object. For a config, pass "
                    f'overrides=["{axis}.{name}.grid.PARAMETER=[...]"].'
                )
            is_config = isinstance(item, str | dict)
            _add(entries, name, item if is_config else self._entry(axis, name, item, grid))
        return entries

    def metrics(self, given: Any) -> dict[str, dict[str, Any]]:
        if given is None:
            return {}
        if not isinstance(given, Mapping):
            names = [given] if isinstance(given, str) or callable(given) else list(given)
            if not all(isinstance(name, str) for name in names):
                raise UsageError('Give each scorer a name, as in metrics={"profit": scorer}.')
            return {name: {} for name in names}
        return {str(name): self._metric(str(name), item) for name, item in given.items()}

    def split(self, cv: Any) -> dict[str, Any]:
        if isinstance(cv, int | np.integer):
            return {"folds": int(cv), "test_size": None}
        if hasattr(cv, "split") and not isinstance(cv, str):
            splitter = self.objects.describe(cv)
        else:
            splitter = self.objects.store(_listed_folds(cv)) | {"_name_": "a list of folds"}
        return {"folds": None, "test_size": None, "splitter": splitter}

    def _held(self, name: str, item: Any) -> dict[str, Any]:
        is_arrays = isinstance(item, tuple | list) and len(item) in (2, 3)
        if not (is_arrays or isinstance(item, Dataset | pd.DataFrame)):
            raise UsageError(
                f"datasets.{name} is a {type(item).__name__}. Give a name, a path, a DataFrame, "
                "a Dataset, (X, y) or (X, y, groups)."
            )
        self.sources[name] = tuple(item) if is_arrays else item
        return {"in_memory": True}

    def _entry(self, axis: str, name: str, item: Any, grid: Any) -> dict[str, Any]:
        if inspect.isclass(item):
            raise UsageError(f"{axis}.{name} is a class. Pass an instance: {item.__name__}().")
        if not isinstance(grid or {}, Mapping):
            raise UsageError(f"{axis}.{name}: a grid maps each parameter to a list of values.")
        values = {key: _as_list(choices) for key, choices in (grid or {}).items()}
        entry = {"grid": {key: self.objects.describe(each) for key, each in values.items()}}
        if item is None:
            return entry | {"estimator": None}
        if axis == "methods" and inspect.isfunction(item):
            sampler = {TARGET: "imblearn.FunctionSampler", "func": self.objects.describe(item)}
            return entry | {"estimator": sampler}
        wraps = (
            axis == "methods" and not hasattr(item, "fit_resample") and hasattr(item, "estimator")
        )
        return entry | {"wrapper" if wraps else "estimator": self.objects.describe(item)}

    def _metric(self, name: str, item: Any) -> dict[str, Any]:
        if isinstance(item, str):
            return {} if item == name else {"scorer": item}
        if isinstance(item, dict):
            return item
        if inspect.isfunction(item) and len(_required(item)) == 2:
            raise UsageError(f"metrics.{name} is no scorer. Pass make_scorer({item.__name__}).")
        return {"scorer": self.objects.store(item)}


def _named(given: Any, kind: str) -> Iterable[tuple[str, Any]]:
    """A list's items are named by themselves, by their classes, or by their kind."""
    if isinstance(given, Mapping):
        return [(str(name), item) for name, item in given.items()]
    items = given if isinstance(given, list | tuple) else [given]
    return [
        (_name_of(item, kind, place if len(items) > 1 else None), item)
        for place, item in enumerate(items, 1)
    ]


def _name_of(item: Any, kind: str, place: int | None) -> str:
    if isinstance(item, str | os.PathLike):
        return str(item)
    if kind == "data":
        return f"data_{place}" if place else "data"
    item = item[0] if isinstance(item, tuple) else item
    return "none" if item is None else getattr(item, "__name__", type(item).__name__)


def _add(entries: Entries, name: str, entry: str | dict[str, Any]) -> None:
    if name in entries:
        raise UsageError(f"Two entries are named {name!r}. Name them yourself, in a dict.")
    entries[name] = entry


def _as_list(values: Any) -> Any:
    is_sequence = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    return list(values) if is_sequence else values


def _required(function: Any) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [
        each.name
        for each in parameters
        if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
    ]


def _listed_folds(cv: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    problem = "cv must be a splitter, a number of folds, or a list of (train, test) row numbers."
    try:
        folds = [(_row_numbers(train), _row_numbers(test)) for train, test in cv]
    except (TypeError, ValueError):
        raise UsageError(problem) from None
    if not folds:
        raise UsageError(problem)
    return folds


def _row_numbers(given: Any) -> np.ndarray:
    rows = np.asarray(given)
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    if rows.ndim != 1 or rows.dtype.kind not in "iu" or not rows.size or rows.min() < 0:
        raise ValueError
    return rows.astype(np.int64)
