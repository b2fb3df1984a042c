"""Import and compile before the clock starts, so that neither counts as a method's time."""

import contextlib
import pkgutil
from collections.abc import Callable
from functools import partial

import numpy as np

from imbench.methods.metrics import Need
from imbench.runner.blueprints.blueprint import Blueprint
from imbench.runner.blueprints.specs import targets_in
from imbench.runner.evaluation.fold import observed
from imbench.runner.evaluation.shortcuts.ensembles import FAMILIES
from imbench.runner.evaluation.shortcuts.lookup import answer_together
from imbench.runner.evaluation.shortcuts.problem import Problem, kind_of
from imbench.runner.evaluation.tuning import Choice
from imbench.runner.planning.cells import Task

_warmed: set[object] = set()


def warm_up(task: Task) -> None:
    """Import the task's classes, and load the kernels that they and their shortcuts run."""
    for blueprint in task.blueprints():
        _once(blueprint.digest, blueprint, partial(_warm_up, blueprint))
    for classifier in task.classifiers.values():
        choices = Choice.all(task.method, classifier)
        if task.procedure.shortcuts and len(choices) > 1:
            key = "shortcut", classifier.blueprint.digest
            _once(key, classifier.blueprint, partial(_warm_up_shortcut, choices[0], task))


def _once(key: object, blueprint: Blueprint, work: Callable[[], None]) -> None:
    if key not in _warmed:
        _warmed.add(key)
        # What goes wrong here goes wrong again in the cell, which reports it.
        with contextlib.suppress(Exception), blueprint.running(), observed():
            work()


def _warm_up(blueprint: Blueprint) -> None:
    for target in targets_in([blueprint.spec, blueprint.grid]):
        pkgutil.resolve_name(target)
    if blueprint.code.is_foreign or "numba" not in blueprint.code.libraries:
        return
    X, y = _toy_rows()
    estimator = blueprint.build(0, blueprint.candidates[0])
    if hasattr(estimator, "fit_resample"):
        estimator.fit_resample(X, y)
    else:
        estimator.fit(X, y).predict(X)


def _warm_up_shortcut(choice: Choice, task: Task) -> None:
    blueprint = choice.classifier.blueprint
    if not blueprint.code.is_foreign:
        model = blueprint.build(task.seed, choice.classifier_params)
        if kind_of(model) not in FAMILIES:  # these have no kernels, and are slow to fit
            X, y = _toy_rows()
            answer_together([model], Problem(X, y, X), Need.EVERYTHING)


def _toy_rows() -> tuple[np.ndarray, np.ndarray]:
    X, y = np.random.default_rng(0).random((90, 3)), (np.arange(90) % 3 == 0).astype(np.int64)
    X[:, 0] += y / 2
    return X, y
