"""Evaluate a task's cells: resample, tune, fit, predict. This runs inside a worker."""

import contextlib
import time
from collections.abc import Iterator

import numpy as np

from imbench.datasets.dataset import Dataset
from imbench.methods.notices import NotApplicableError
from imbench.results.metrics import Outcome
from imbench.runner.cells import Result, Task
from imbench.runner.components import Component
from imbench.runner.errors import describe
from imbench.runner.estimators import build
from imbench.runner.fitting import Choice, fit, predict
from imbench.runner.shortcuts.lookup import predict_with_scores
from imbench.runner.splits import split_rows
from imbench.runner.training import Fold, Resampler, observed
from imbench.runner.tuning import Search

LONGEST_MESSAGE = 600


class Evaluator:
    """Keeps the latest fold, since tasks arrive in an order that reuses it across methods."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._latest: tuple[object, Fold] | None = None

    def evaluate(self, task: Task) -> Iterator[Result | None]:
        """Yields None when the work that all cells share is done, then each cell's result."""
        resampler = Resampler()
        # An error here comes up again in each cell, which reports it.
        with contextlib.suppress(Exception):
            if len(candidates := task.method.candidates) == 1:
                shared = Choice(task.method, task.method, candidates[0], {})
                resampler.training_set(self._fold(task), shared.sampler)
        yield None
        for classifier in task.classifiers.values():
            try:
                yield _evaluate_cell(self._fold(task), task.method, classifier, resampler)
            except NotApplicableError as error:
                yield Result("skipped", str(error))
            except Exception as error:
                yield Result("failed", describe(error))

    def _fold(self, task: Task) -> Fold:
        key = task.protocol, task.seed, task.fold
        if self._latest is None or self._latest[0] != key:
            self._latest = None
            y, groups = np.asarray(self.dataset.y), self.dataset.groups
            train, test = split_rows(task.protocol.split, y, groups, task.seed)[task.fold]
            self._latest = key, Fold(self.dataset, train, test, task.protocol, task.seed)
        return self._latest[1]


def _evaluate_cell(
    fold: Fold, method: Component, classifier: Component, resampler: Resampler
) -> Result:
    start = time.perf_counter()
    search = Search(method, classifier, resampler)
    choice = search.best(fold)
    tune_seconds = time.perf_counter() - start

    train = resampler.training_set(fold, choice.sampler)
    with observed(fold.seed) as fitting:
        model = build(choice.model(fold.protocol.metric), fold.seed)
        quick = predict_with_scores(model, train.X, train.y, fold.X_test)
        if quick is None:
            fit(model, train)
    with observed(fold.seed) as predicting:
        outcome = (
            Outcome(fold.y_test, *quick) if quick else predict(model, fold.X_test, fold.y_test)
        )

    fell_back = train.resampling.fell_back or fitting.fell_back
    status = "unchanged" if train.unchanged else "fallback" if fell_back else "ok"
    messages = train.resampling.messages + fitting.messages + predicting.messages
    if train.unchanged and not messages:
        messages = ["The sampler returned its input."]
    messages += [f"While tuning: {text}" for text in search.messages if text not in messages]
    details = {
        "params": choice.params,
        **_class_counts("train", fold.train.y),
        **_class_counts("resampled", train.y),
        **_class_counts("test", fold.y_test),
        "resample_seconds": train.resampling.seconds,
        "tune_seconds": tune_seconds,
        "fit_seconds": fitting.seconds,
        "predict_seconds": predicting.seconds,
    }
    message = " | ".join(dict.fromkeys(messages))[:LONGEST_MESSAGE]
    return Result(status, message, details, fold.test_rows, outcome)


def _class_counts(prefix: str, y: np.ndarray) -> dict[str, int]:
    positives = int(y.sum())
    return {f"{prefix}_positives": positives, f"{prefix}_negatives": len(y) - positives}
