"""What runs inside a worker process: take checks or a task, and send back each result."""

import contextlib
import ctypes
import gc
import importlib
import multiprocessing
import os
import signal
import sys
from multiprocessing.connection import Connection
from pathlib import Path

from imbench.runner.backends.messages import RunChecks, Stage
from imbench.runner.errors import UsageError

_PR_SET_PDEATHSIG = 1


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
