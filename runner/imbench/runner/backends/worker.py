"""What runs inside a worker process: take checks or a task, and send back each result."""

import contextlib
import ctypes
import gc
import importlib
import multiprocessing
import os
import signal
import sys
from dataclasses import dataclass
from enum import Enum, auto
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

from imbench.runner.errors import UsageError

if TYPE_CHECKING:
    from imbench.runner.blueprints.checks import Check
    from imbench.runner.planning.cells import SplitData, Task

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class RunChecks:
    """Answered by the first refusal, a UsageError, or by Stage.READY."""

    checks: list["Check"]


@dataclass(frozen=True)
class RunTask:
    """Answered by Stage.READY, Stage.SHARED_WORK_DONE, and then a Result for each classifier.

    ``data`` is None if the worker has them from the task before.
    """

    task: "Task"
    data: "SplitData | None"


class Stage(Enum):
    READY = auto()
    SHARED_WORK_DONE = auto()


def import_libraries() -> None:
    gc.disable()  # the libraries' objects are many and permanent: never search them for garbage
    importlib.import_module("imbench.runner.evaluation.evaluator")
    gc.freeze()
    gc.enable()


def serve(connection: Connection, parent_pid: int) -> None:
    _tie_life_to(parent_pid)
    multiprocessing.current_process().daemon = False  # an estimator may start processes
    import_libraries()
    from imbench.runner.evaluation.evaluator import Evaluator
    from imbench.runner.evaluation.warming import warm_up

    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            request = connection.recv()
            if isinstance(request, RunChecks):
                connection.send(_first_refusal(request) or Stage.READY)
                continue
            if request.data is not None:
                evaluator = Evaluator(request.data)
            warm_up(request.task)
            connection.send(Stage.READY)
            evaluator.begin(request.task)
            connection.send(Stage.SHARED_WORK_DONE)
            for classifier in request.task.classifiers.values():
                connection.send(evaluator.evaluate(request.task, classifier))


def _first_refusal(request: RunChecks) -> UsageError | None:
    try:
        for check in request.checks:
            check()
    except UsageError as refusal:
        return refusal
    return None


def _tie_life_to(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run stops its workers itself
    if sys.platform == "linux":
        # Only the kernel can stop a worker that is stuck in native code after `kill -9`.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent_pid:
            os._exit(1)
        with contextlib.suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
