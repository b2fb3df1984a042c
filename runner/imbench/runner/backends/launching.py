"""Start worker processes. It imports little, so that one can start while a run is being planned."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from joblib.externals.loky.backend import get_context

from imbench.runner.worker import serve

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
        "LOKY_MAX_CPU_COUNT",
    ),
    "1",
)


class Worker(NamedTuple):
    process: Any
    connection: Connection


_starting = threading.Lock()
_standby: list[Worker] = []


def launch() -> Worker:
    """The worker on standby, or else a new one."""
    with _starting:
        if _standby and (worker := _standby.pop()).process.is_alive():
            return worker
        context = get_context("loky")
        ours, theirs = context.Pipe()
        process = context.Process(target=serve, args=(theirs, os.getpid()), env=ONE_THREAD)
        with _may_have_children(), _interrupts_blocked():
            process.start()
    theirs.close()
    return Worker(process, ours)


@contextlib.contextmanager
def worker_on_standby() -> Iterator[None]:
    """Let the first worker import its libraries on a core that planning leaves idle."""
    _standby.append(launch())
    try:
        yield
    finally:
        with _starting:
            if _standby:
                unused = _standby.pop().process
                unused.terminate()
                unused.join()


@contextlib.contextmanager
def _may_have_children() -> Iterator[None]:
    """Dask's workers are daemons, which multiprocessing forbids to start processes."""
    current = multiprocessing.current_process()
    was_daemon, current.daemon = current.daemon, False
    try:
        yield
    finally:
        current.daemon = was_daemon


@contextlib.contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A child inherits the mask, so Ctrl-C during its imports prints no traceback."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    # Starting either tracker unblocks the signal, so they go first.
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    resource_tracker.ensure_running()
    loky_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
