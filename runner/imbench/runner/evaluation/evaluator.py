"""Evaluate a task's cells: resample, tune, fit, predict. This runs inside a worker."""

import contextlib
import time
from dataclasses import replace

import numpy as np

from imbench.methods.notices import NotApplicableError
from imbench.runner.errors import describe
from imbench.runner.estimators.scope import used_by
from imbench.runner.evaluation.answers import Need
from imbench.runner.evaluation.fitting import fit, predict
from imbench.runner.evaluation.shortcuts.lookup import Templates
from imbench.runner.evaluation.training import Fold, Resampler, observed
from imbench.runner.evaluation.tuning import Search
from imbench.runner.planning.cells import Classifier, Method, Result, SplitData, Task

LONGEST_MESSAGE = 600


class Evaluator:
    """Keeps the latest fold, since tasks arrive in an order that reuses it across methods.

    Parameters
    ----------
    data : SplitData
        The data set, with the rows of every fold that a task may name.
    """

    def __init__(self, data: SplitData) -> None:
        self.data = data
        self._latest: tuple[object, Fold] | None = None
        self._templates = Templates()
        self._resampler = Resampler(None, self._templates)

    def begin(self, task: Task) -> None:
        """Do the work that all the task's cells share.

        Parameters
        ----------
        task : Task
            The task whose cells ``evaluate`` gets next.
        """
        self._resampler = Resampler(task.method.sampler, self._templates)
        # An error here comes up again in each cell, which reports it.
        with contextlib.suppress(Exception):
            if len(candidates := task.method.candidates) == 1:
                self._resampler.training_set(self._fold(task), candidates[0])

    def evaluate(self, task: Task, classifier: Classifier) -> Result:
        """Tune, fit and predict one cell.

        Parameters
        ----------
        task : Task
            The task that was last given to ``begin``.
        classifier : Classifier
            One of its classifiers.

        Returns
        -------
        Result
            An error is not raised, but becomes its status and message.
        """
        wrapping = (
            task.method.wrapper.running() if task.method.wrapper else contextlib.nullcontext()
        )
        try:
            fold = self._fold(task)
            with wrapping, classifier.blueprint.running():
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

    train = resampler.training_set(fold, choice.method_params)
    with observed(fold.seed) as fitting:
        model = choice.model(fold.procedure, fold.seed)
        fit(model, train)
    with observed(fold.seed) as predicting:
        predictions = predict(model, train, fold, Need.EVERYTHING)

    fell_back = train.resampling.fell_back or fitting.fell_back
    status = "unchanged" if train.unchanged else "fallback" if fell_back else "ok"
    messages = train.resampling.messages + fitting.messages + predicting.messages
    if train.unchanged and not messages:
        messages = ["The sampler returned its input."]
    if not predictions.confusion.any(axis=1).all():
        messages.append("A class has no row in this test fold, so some metrics have no value.")
    messages += [f"While tuning: {text}" for text in search.messages if text not in messages]
    sizes = np.bincount(fold.dataset.y)
    details = {
        "params": choice.params,
        **_class_counts("train", fold.train.y, sizes),
        **_class_counts("resampled", train.y, sizes),
        **_class_counts("test", fold.y_test, sizes),
        "resample_seconds": train.resampling.seconds,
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
