"""Training sets: encoded, scaled and resampled, each once, and never fitted on held-out rows."""

import random
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from imbench.datasets.dataset import Dataset
from imbench.datasets.prepare.encoder import make_encoder
from imbench.methods.notices import FallbackWarning
from imbench.runner.components import Spec
from imbench.runner.estimators import build
from imbench.runner.protocol import Protocol
from imbench.runner.splits import split_rows


@dataclass
class Step:
    """What was observed while other people's code ran."""

    seconds: float = 0.0
    messages: list[str] = field(default_factory=list)
    fell_back: bool = False


@contextmanager
def observed(seed: int) -> Iterator[Step]:
    # Code that draws from the global generators must not depend on what ran before it.
    np.random.seed(seed)
    random.seed(seed)
    step, start = Step(), time.perf_counter()
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield step
    step.seconds = time.perf_counter() - start
    step.messages = [" ".join(str(warning.message).split()) for warning in caught]
    step.fell_back = any(issubclass(warning.category, FallbackWarning) for warning in caught)


@dataclass(frozen=True)
class TrainingSet:
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None = None
    resampling: Step = field(default_factory=Step)
    unchanged: bool = False


class Fold:
    """One split's rows, transformed by an encoder and a scaler fitted on its training rows."""

    def __init__(
        self, dataset: Dataset, train: np.ndarray, test: np.ndarray, protocol: Protocol, seed: int
    ) -> None:
        self.dataset, self.protocol, self.seed = dataset, protocol, seed
        self.train_rows, self.test_rows = train, test
        y = np.asarray(dataset.y, dtype=np.int64)
        if min(len(np.unique(y[rows])) for rows in (train, test)) < 2:
            raise ValueError("The split leaves one side with a single class; use fewer folds.")
        with observed(seed):
            X, X_test = _encoded(dataset, train, test)
            if protocol.scaler:
                scaler = build(protocol.scaler, seed)
                X, X_test = scaler.fit_transform(X), scaler.transform(X_test)
        groups = None if dataset.groups is None else dataset.groups[train]
        self.train = TrainingSet(np.ascontiguousarray(X), y[train], groups)
        self.X_test, self.y_test = np.ascontiguousarray(X_test), y[test]

    @cached_property
    def inner_folds(self) -> list["Fold"]:
        assert self.protocol.tuning
        rows = self.train_rows
        splits = split_rows(self.protocol.tuning, self.train.y, self.train.groups, self.seed)
        return [Fold(self.dataset, rows[a], rows[b], self.protocol, self.seed) for a, b in splits]


def _encoded(dataset: Dataset, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, ...]:
    if (numbers := dataset.complete_numbers) is not None:
        return numbers[train], numbers[test]
    frame = dataset.X.iloc[train]
    encoder = make_encoder(frame)
    return encoder.fit_transform(frame), encoder.transform(dataset.X.iloc[test])


class Resampler:
    """Resamples each fold once per sampler setting, and remembers failures too."""

    def __init__(self) -> None:
        self._done: dict[tuple[Fold, str], TrainingSet | Exception] = {}

    def training_set(self, fold: Fold, sampler: Spec | None) -> TrainingSet:
        if sampler is None:
            return fold.train
        key = fold, repr(sampler)
        if key not in self._done:
            try:
                self._done[key] = _resample(fold, sampler)
            except Exception as error:
                self._done[key] = error
        if isinstance(done := self._done[key], Exception):
            raise done
        return done


def _resample(fold: Fold, sampler: Spec) -> TrainingSet:
    before = fold.train
    with observed(fold.seed) as step:
        X, y = build(sampler, fold.seed).fit_resample(before.X.copy(), before.y.copy())
    X, y = _checked(X, y, columns=before.X.shape[1])
    return TrainingSet(X, y, None, step, unchanged=_same_rows(before, X, y))


def _checked(X: Any, y: Any, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = np.ascontiguousarray(X, dtype=np.float64), np.asarray(y)
    if y.ndim != 1 or X.shape != (len(y), columns):
        raise ValueError(
            f"The sampler returned the wrong shape: X {X.shape} and y {y.shape}, "
            f"from rows of {columns} columns."
        )
    if not np.isfinite(X).all():
        raise ValueError("The sampler returned NaN or infinite values.")
    if set(np.unique(y).tolist()) != {0, 1}:
        raise ValueError(f"The sampler returned the labels {np.unique(y)[:5]}, not both 0 and 1.")
    return X, y.astype(np.int64)


def _same_rows(before: TrainingSet, X: np.ndarray, y: np.ndarray) -> bool:
    """Whether the sampler returned its input, in any order."""
    if len(y) != len(before.y):
        return False
    old, new = np.column_stack([before.X, before.y]), np.column_stack([X, y])
    return np.array_equal(old[np.lexsort(old.T)], new[np.lexsort(new.T)])
