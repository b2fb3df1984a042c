"""What runs inside a worker process: take checks or a task, and send back each result."""

import contextlib
import ctypes
import gc
import os
import pkgutil
import signal
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from imbench.runner import user_code
from imbench.runner.errors import UsageError

if TYPE_CHECKING:
    from imbench.runner.cells import Task
    from imbench.runner.components import Component
    from imbench.runner.preflight import Check

_PR_SET_PDEATHSIG = 1


def serve(connection: Connection, parent_pid: int) -> None:
    _tie_life_to(parent_pid)
    # Imported only now, so that the parent, which imports this module, stays free of it.
    gc.disable()  # the libraries' objects are many and permanent: never search them for garbage
    from imbench.runner.evaluation import Evaluator

    gc.freeze()
    gc.enable()
    warmed: set[str] = set()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            request = connection.recv()
            if isinstance(request, list):
                connection.send(_first_refusal(request))
                continue
            task, dataset = request
            if dataset is not None:
                evaluator = Evaluator(dataset)
            _prepare(task, warmed)
            connection.send(None)
            for message in evaluator.evaluate(task):
                connection.send(message)


def _first_refusal(checks: list["Check"]) -> UsageError | None:
    try:
        for check in checks:
            check()
    except UsageError as refusal:
        return refusal
    return None


def _tie_life_to(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers itself
    if sys.platform == "linux":
        # Only the kernel can stop a worker that is stuck in native code after `kill -9`.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent_pid:
            os._exit(1)
        with contextlib.suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")


def _prepare(task: "Task", warmed: set[str]) -> None:
    """Import and compile before the clock starts, so that neither counts as a method's time."""
    for component in (task.method, *task.classifiers.values()):
        user_code.install(component.code.user_modules)
        if component.spec and (identity := repr((component.targets, component.grid))) not in warmed:
            warmed.add(identity)
            # What goes wrong here goes wrong again in the cell, which reports it.
            with contextlib.suppress(Exception):
                _warm_up(component)


def _warm_up(component: "Component") -> None:
    from imbench.runner.estimators import build
    from imbench.runner.shortcuts.lookup import predict_grid, predict_with_scores
    from imbench.runner.training import observed

    for target in component.targets:
        pkgutil.resolve_name(target)
    if component.code.user_modules or component.wraps_classifier:
        return
    X, y = np.random.default_rng(0).random((90, 3)), (np.arange(90) % 3 == 0).astype(np.int64)
    X[:, 0] += y / 2
    estimator = build((component.spec or {}) | component.candidates[0], seed=0)
    is_ours = type(estimator).__module__.startswith("imbench.")
    with observed(seed=0):
        if not hasattr(estimator, "predict"):
            if is_ours:
                estimator.fit_resample(X, y)
            return
        predict_with_scores(estimator, X, y, X)
        if component.grid:
            predict_grid(estimator, component.candidates, X, y, X)
        if is_ours:
            estimator.fit(X, y).predict(X)
