"""Evaluate a task's cells: resample, tune, fit, predict. This runs inside a worker."""

import contextlib
import time
from dataclasses import replace
from functools import partial

import numpy as np

from imbench.methods.metrics import CLASS_ABSENT, Need
from imbench.methods.notices import NotApplicableError
from imbench.runner.blueprints.blueprint import running
from imbench.runner.blueprints.scope import used_by
from imbench.runner.errors import describe
from imbench.runner.evaluation import pipeline
from imbench.runner.evaluation.fold import Fold, Resampler, observed
from imbench.runner.evaluation.shortcuts.lookup import Templates
from imbench.runner.evaluation.tuning import Search
from imbench.runner.planning.cells import Classifier, Method, Result, SplitData, Task

LONGEST_MESSAGE = 600


class Evaluator:
    """Keeps the latest fold, since tasks arrive in an order that reuses it across methods."""

    def __init__(self, data: SplitData) -> None:
        self.data = data
        self._latest: tuple[object, Fold] | None = None
        self._templates = Templates()
        self._resampler = Resampler(None, self._templates)

    def begin(self, task: Task) -> None:
        """Do the work that all the task's cells share."""
        self._resampler = Resampler(task.method.sampler, self._templates)
        # An error here comes up again in each cell, which reports it.
        with contextlib.suppress(Exception):
            if len(candidates := task.method.candidates) == 1 and not task.trial:
                self._resampler.rows(self._fold(task), candidates[0])

    def evaluate(self, task: Task, classifier: Classifier) -> Result:
        """One cell of the task that was last begun. An error becomes its status and message."""
        try:
            with running(task.method.wrapper), classifier.blueprint.running():
                if task.trial:
                    model = classifier.blueprint.build(task.seed)
                    result = task.trial(model, self.data.dataset, self.data.folds[task.rows_key])
                else:
                    fold = self._fold(task)
                    result = _evaluate_cell(fold, task.method, classifier, self._resampler)
        except NotApplicableError as error:
            result = Result("skipped", str(error))
        except Exception as error:
            result = Result("failed", describe(error))
        blueprints = [*task.shared_blueprints(), classifier.blueprint]
        return replace(result, used={k: v for b in blueprints for k, v in used_by(b.code).items()})

    def _fold(self, task: Task) -> Fold:
        key = task.procedure.digest, task.seed, task.rows_key
        if self._latest is None or self._latest[0] != key:
            self._latest = None
            train, test = self.data.folds[task.rows_key]
            self._latest = key, Fold(self.data.dataset, train, test, task.procedure, task.seed)
        return self._latest[1]


def _evaluate_cell(
    fold: Fold, method: Method, classifier: Classifier, resampler: Resampler
) -> Result:
    start = time.perf_counter()
    search = Search(fold, method, classifier, resampler)
    choice = search.best()
    tune_seconds = time.perf_counter() - start

    rows = resampler.rows(fold, choice.method_params)
    with observed() as fitting:
        make_model = partial(choice.model, fold.procedure.aim, fold.seed)
        model = pipeline.fit(rows.train, make_model, fold.seed)
    pipeline.seed_globally(fold.seed)
    with observed() as predicting:
        predictions = fold.predict(model, rows, Need.EVERYTHING)

    fell_back = rows.resampling.fell_back or fitting.fell_back
    status = "unchanged" if rows.unchanged else "fallback" if fell_back else "ok"
    messages = rows.resampling.messages + fitting.messages + predicting.messages
    if rows.unchanged and not messages:
        messages = ["The sampler returned its input."]
    if not predictions.counts.actual.all():
        messages.append(CLASS_ABSENT)
    messages += [f"While tuning: {text}" for text in search.messages if text not in messages]
    sizes = np.bincount(fold.dataset.y)
    details = {
        "params": choice.params,
        **_class_counts("train", fold.rows.train.y, sizes),
        **_class_counts("resampled", rows.train.y, sizes),
        **_class_counts("test", fold.y_test, sizes),
        "resample_seconds": rows.resampling.seconds,
        "tune_seconds": tune_seconds,
        "fit_seconds": fitting.seconds,
        "predict_seconds": predicting.seconds,
    }
    message = " | ".join(dict.fromkeys(messages))[:LONGEST_MESSAGE]
    return Result(status, message, details, predictions)


def _class_counts(prefix: str, y: np.ndarray, sizes: np.ndarray) -> dict[str, int]:
    """Of more than two classes, the data set's largest counts as negative."""
    negatives = int(np.count_nonzero(y == (0 if len(sizes) == 2 else sizes.argmax())))
    return {f"{prefix}_positives": len(y) - negatives, f"{prefix}_negatives": negatives}
