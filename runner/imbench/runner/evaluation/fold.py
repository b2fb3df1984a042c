"""One fold's rows at each stage of the pipeline, made once and shared between cells."""

import contextlib
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from imbench.datasets.damage import Damage, damaged
from imbench.datasets.dataset import Dataset
from imbench.methods.metrics import Need, Predictions
from imbench.methods.notices import FallbackWarning
from imbench.runner.blueprints.blueprint import Blueprint, running
from imbench.runner.evaluation import pipeline
from imbench.runner.evaluation.pipeline import Answer, TrainingSet, as_predictions, ask
from imbench.runner.evaluation.shortcuts.lookup import Templates, resample_quickly
from imbench.runner.evaluation.shortcuts.problem import Problem
from imbench.runner.planning.cells import Procedure

KEPT_BYTES = 256 * 2**20


@dataclass
class Observation:
    """What was observed while other people's code ran."""

    seconds: float = 0.0
    messages: list[str] = field(default_factory=list)
    fell_back: bool = False


@contextlib.contextmanager
def observed() -> Iterator[Observation]:
    """Record the time and the warnings of the block."""
    seen, start = Observation(), time.perf_counter()
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield seen
    seen.seconds = time.perf_counter() - start
    seen.messages = [" ".join(str(warning.message).split()) for warning in caught]
    seen.fell_back = any(issubclass(warning.category, FallbackWarning) for warning in caught)


@dataclass(frozen=True)
class FoldRows:
    """Training and held-out rows in the same columns. ``original`` is what a sampler got."""

    train: TrainingSet
    X_test: np.ndarray
    original: "FoldRows | None" = None
    resampling: Observation = field(default_factory=Observation)

    @cached_property
    def problem(self) -> Problem:
        """The same rows, as shortcuts take them."""
        train, original = self.train, self.original.problem if self.original else None
        return Problem(train.X, train.y, self.X_test, train.groups, original=original)

    @cached_property
    def is_finite(self) -> bool:
        """A user's scaler or transformer may leave values that only some classifiers take."""
        return bool(np.isfinite(self.train.X).all() and np.isfinite(self.X_test).all())

    @cached_property
    def unchanged(self) -> bool:
        """Whether a sampler returned its input, in any order."""
        if self.original is None or (before := self.original.train).X.shape != self.train.X.shape:
            return False
        if not np.array_equal(np.bincount(before.y), np.bincount(self.train.y)):
            return False
        old, new = (np.column_stack([each.X, each.y]) for each in (before, self.train))
        return np.array_equal(old, new) or np.array_equal(_sorted_rows(old), _sorted_rows(new))


class Fold:
    """One split of a data set. Its ``rows`` are encoded and scaled."""

    def __init__(
        self, dataset: Dataset, train: np.ndarray, test: np.ndarray, procedure: Procedure, seed: int
    ) -> None:
        if any(procedure.damage):
            X, y, train = damaged(dataset.X, dataset.y, train, procedure.damage, seed)
            dataset, procedure = replace(dataset, X=X, y=y), replace(procedure, damage=Damage())
        self.dataset, self.procedure, self.seed = dataset, procedure, seed
        self._train_rows, self.y_test = train, np.asarray(dataset.y[test], dtype=np.int64)
        make_scaler = partial(procedure.scaler.build, seed) if procedure.scaler else None
        with observed(), running(procedure.scaler):
            scaled = pipeline.encode_and_scale(
                dataset, train, make_scaler, procedure.many_categories, seed
            )
            self.rows = FoldRows(scaled, scaled.held_out(dataset, test))

    @cached_property
    def inner_folds(self) -> list["Fold"]:
        assert self.procedure.tuning
        rows = self._train_rows
        splits = self.procedure.tuning.split(self.dataset, rows, self.seed)
        return [Fold(self.dataset, rows[a], rows[b], self.procedure, self.seed) for a, b in splits]

    def predict(self, model: Any, rows: FoldRows, need: Need) -> Predictions:
        return self.checked(ask(model, rows.X_test, need), rows)

    def checked(self, answer: Answer, rows: FoldRows) -> Predictions:
        return as_predictions(answer, self.y_test, rows.problem.classes, self.procedure.classes)


class Resampler:
    """Resamples each fold once per setting of one sampler, and remembers failures too.

    Past ``KEPT_BYTES``, rows for tuning are made again when they are needed, with the same seed.
    """

    def __init__(self, sampler: Blueprint | None, templates: Templates) -> None:
        self.sampler, self.templates = sampler, templates
        self._done: dict[tuple[Fold, str], FoldRows | Exception] = {}
        self._kept_bytes = 0

    def rows(self, fold: Fold, params: dict[str, Any], for_tuning: bool = False) -> FoldRows:
        """The fold's rows, resampled. Only those for tuning may come from a shortcut."""
        if self.sampler is None:
            return fold.rows
        key = fold, repr(params)
        if (done := self._done.get(key)) is None:
            try:
                done = self._by_shortcut(fold, self.sampler, params) if for_tuning else None
                done = done or _resampled(fold, self.sampler, params)
                self._kept_bytes += done.train.X.nbytes
            except Exception as error:
                done = error
            if self._kept_bytes <= KEPT_BYTES or not for_tuning:
                self._done[key] = done
        if isinstance(done, Exception):
            raise done
        return done

    def _by_shortcut(
        self, fold: Fold, sampler: Blueprint, params: dict[str, Any]
    ) -> FoldRows | None:
        before = fold.rows
        if not (fold.procedure.shortcuts and before.is_finite):
            return None
        key = sampler.digest, fold.seed, repr(params)
        template = self.templates.get(key, lambda: sampler.build(fold.seed, params))
        found = resample_quickly(template, before.problem)
        return found and FoldRows(TrainingSet(*found), before.X_test, before)


def _resampled(fold: Fold, sampler: Blueprint, params: dict[str, Any]) -> FoldRows:
    before, X_test = fold.rows, fold.rows.X_test
    with observed() as resampling, sampler.running():
        train = pipeline.resample(
            before.train, partial(sampler.build, fold.seed, params), fold.seed
        )
        if added := train.transformers[len(before.train.transformers) :]:
            X_test = pipeline.transformed(X_test.copy(), added)
    return FoldRows(train, X_test, before, resampling)


def _sorted_rows(rows: np.ndarray) -> np.ndarray:
    return rows[np.lexsort(rows.T)]
