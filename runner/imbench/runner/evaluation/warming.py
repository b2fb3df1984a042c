"""Import and compile before the clock starts, so that neither counts as a method's time."""

import contextlib
import pkgutil

import numpy as np

from imbench.runner.estimators.blueprint import Blueprint
from imbench.runner.estimators.specs import targets_in
from imbench.runner.evaluation.shortcuts.lookup import predict_grid
from imbench.runner.evaluation.training import observed
from imbench.runner.planning.cells import Task

_warmed: set[str] = set()


def warm_up(task: Task) -> None:
    for blueprint in task.blueprints():
        if blueprint.digest not in _warmed:
            _warmed.add(blueprint.digest)
            # What goes wrong here goes wrong again in the cell, which reports it.
            with contextlib.suppress(Exception), blueprint.running():
                _warm_up(blueprint)


def _warm_up(blueprint: Blueprint) -> None:
    for target in targets_in([blueprint.spec, blueprint.grid]):
        pkgutil.resolve_name(target)
    if blueprint.code.is_foreign:
        return
    X, y = np.random.default_rng(0).random((90, 3)), (np.arange(90) % 3 == 0).astype(np.int64)
    X[:, 0] += y / 2
    estimator = blueprint.build(0, blueprint.candidates[0])
    with observed(seed=0):
        if blueprint.grid:
            predict_grid(estimator, blueprint.candidates, X, y, X)
        if "numba" not in blueprint.code.libraries:
            return
        if hasattr(estimator, "fit_resample"):
            estimator.fit_resample(X, y)
        else:
            estimator.fit(X, y).predict(X)
