"""Training sets: encoded, scaled and resampled, each once, and never fitted on held-out rows."""

import random
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from imbench.datasets.dataset import Dataset
from imbench.datasets.prepare.encoder import make_encoder
from imbench.methods.notices import FallbackWarning
from imbench.runner.estimators.blueprint import Blueprint
from imbench.runner.evaluation.damage import damaged
from imbench.runner.evaluation.shortcuts.lookup import Templates, resample_quickly
from imbench.runner.evaluation.shortcuts.problem import Problem
from imbench.runner.planning.cells import Damage, Procedure

KEPT_BYTES = 256 * 2**20


@dataclass
class Step:
    """What was observed while other people's code ran."""

    seconds: float = 0.0
    messages: list[str] = field(default_factory=list)
    fell_back: bool = False


def seed_globally(seed: int) -> None:
    """Code that draws from the global generators must not depend on what ran before it."""
    np.random.seed(seed)
    random.seed(seed)


@contextmanager
def observed(seed: int) -> Iterator[Step]:
    """Seed the global generators, then record the time and the warnings of the block."""
    seed_globally(seed)
    step, start = Step(), time.perf_counter()
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield step
    step.seconds = time.perf_counter() - start
    step.messages = [" ".join(str(warning.message).split()) for warning in caught]
    step.fell_back = any(issubclass(warning.category, FallbackWarning) for warning in caught)


@dataclass(frozen=True)
class TrainingSet:
    """``X_test`` are the held-out rows, in the same columns as ``X``."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    groups: np.ndarray | None = None
    resampling: Step = field(default_factory=Step)
    original: "TrainingSet | None" = None

    @cached_property
    def problem(self) -> Problem:
        """The same rows, as shortcuts take them."""
        original = self.original.problem if self.original else None
        return Problem(self.X, self.y, self.X_test, self.groups, original=original)

    @cached_property
    def is_finite(self) -> bool:
        """A user's scaler or transformer may leave values that only some classifiers take."""
        return bool(np.isfinite(self.X).all() and np.isfinite(self.X_test).all())

    @cached_property
    def unchanged(self) -> bool:
        """Whether a sampler returned its input, in any order."""
        if (before := self.original) is None or before.X.shape != self.X.shape:
            return False
        if not np.array_equal(np.bincount(before.y), np.bincount(self.y)):
            return False
        old, new = np.column_stack([before.X, before.y]), np.column_stack([self.X, self.y])
        return np.array_equal(old, new) or np.array_equal(_sorted_rows(old), _sorted_rows(new))


class Fold:
    """One split's rows, transformed by an encoder and a scaler fitted on its training rows."""

    def __init__(
        self, dataset: Dataset, train: np.ndarray, test: np.ndarray, procedure: Procedure, seed: int
    ) -> None:
        if any(procedure.damage):
            X, y, train = damaged(dataset.X, dataset.y, train, procedure.damage, seed)
            dataset, procedure = replace(dataset, X=X, y=y), replace(procedure, damage=Damage())
        self.dataset, self.procedure, self.seed = dataset, procedure, seed
        self.train_rows, self.test_rows = train, test
        y = np.asarray(dataset.y, dtype=np.int64)
        if len(np.unique(y[train])) < 2:
            raise ValueError("The split leaves fewer than two classes among the training rows.")
        with observed(seed):
            numbers, test_numbers = self._encoded(y[train])
            if procedure.scaler:
                scaler = procedure.scaler.build(seed)
                with procedure.scaler.running():
                    numbers = scaler.fit_transform(numbers)
                    test_numbers = scaler.transform(test_numbers)
        groups = None if dataset.groups is None else dataset.groups[train]
        self.train = TrainingSet(_dense(numbers), y[train], _dense(test_numbers), groups)
        self.y_test = y[test]

    @cached_property
    def inner_folds(self) -> list["Fold"]:
        assert self.procedure.tuning
        rows = self.train_rows
        splits = self.procedure.tuning.split(self.dataset, rows, self.train.y, self.seed)
        return [Fold(self.dataset, rows[a], rows[b], self.procedure, self.seed) for a, b in splits]

    def _encoded(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if (numbers := self.dataset.complete_numbers) is not None:
            return numbers[self.train_rows], numbers[self.test_rows]
        frame = self.dataset.X.iloc[self.train_rows]
        encoder = make_encoder(frame, self.procedure.many_categories, self.seed)
        train = encoder.fit_transform(frame, y)
        return train, encoder.transform(self.dataset.X.iloc[self.test_rows])


class Resampler:
    """Resamples each fold once per setting of one sampler, and remembers failures too.

    Past ``KEPT_BYTES``, sets for tuning are made again when they are needed, with the same seed.
    """

    def __init__(self, sampler: Blueprint | None, templates: Templates) -> None:
        self.sampler, self.templates = sampler, templates
        self._done: dict[tuple[Fold, str], TrainingSet | Exception] = {}
        self._kept_bytes = 0

    def training_set(
        self, fold: Fold, params: dict[str, Any], for_tuning: bool = False
    ) -> TrainingSet:
        """The fold's training rows, resampled. Only those for tuning may come from a shortcut."""
        if self.sampler is None:
            return fold.train
        key = fold, repr(params)
        if (done := self._done.get(key)) is None:
            try:
                done = self._by_shortcut(fold, self.sampler, params) if for_tuning else None
                done = done or _resample(fold, self.sampler, params)
                self._kept_bytes += done.X.nbytes
            except Exception as error:
                done = error
            if self._kept_bytes <= KEPT_BYTES or not for_tuning:
                self._done[key] = done
        if isinstance(done, Exception):
            raise done
        return done

    def _by_shortcut(
        self, fold: Fold, sampler: Blueprint, params: dict[str, Any]
    ) -> TrainingSet | None:
        before = fold.train
        if not (fold.procedure.shortcuts and before.is_finite):
            return None
        key = sampler.digest, fold.seed, repr(params)
        template = self.templates.get(key, lambda: sampler.build(fold.seed, params))
        found = resample_quickly(template, before.problem)
        return found and TrainingSet(*found, before.X_test, original=before)


def _resample(fold: Fold, blueprint: Blueprint, params: dict[str, Any]) -> TrainingSet:
    before, X_test = fold.train, fold.train.X_test
    with observed(fold.seed) as step, blueprint.running():
        sampler = blueprint.build(fold.seed, params)
        X, y = sampler.fit_resample(before.X.copy(), before.y.copy())
        for transformer in _transformers_in(sampler):
            X_test = _dense(transformer.transform(X_test.copy()))
    X, y = _checked(_dense(X), np.asarray(y), before.problem.classes, X_test.shape[1])
    return TrainingSet(X, y, X_test, None, step, before)


def _transformers_in(sampler: Any) -> list[Any]:
    """The steps of a chain that change the columns, and so apply to the held-out rows too."""
    if not isinstance(sampler, Pipeline):
        return []
    steps = [step for _, step in sampler.steps]
    return [s for s in steps if hasattr(s, "transform") and not hasattr(s, "fit_resample")]


def _dense(X: Any) -> np.ndarray:
    return np.ascontiguousarray(X.toarray() if hasattr(X, "toarray") else X, dtype=np.float64)


def _checked(
    X: np.ndarray, y: np.ndarray, given: np.ndarray, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    if y.ndim != 1 or X.shape != (len(y), columns):
        raise ValueError(
            f"The sampler returned the wrong shape: X {X.shape} and y {y.shape}, "
            f"from rows of {columns} columns."
        )
    if not np.isfinite(X).all():
        raise ValueError("The sampler returned NaN or infinite values.")
    if not np.array_equal(returned := np.unique(y), given):
        raise ValueError(f"The sampler returned the labels {returned[:12]}, and not {given[:12]}.")
    return X, y.astype(np.int64)


def _sorted_rows(rows: np.ndarray) -> np.ndarray:
    return rows[np.lexsort(rows.T)]
