"""Start worker processes. It imports little, so that it can act before the libraries are loaded.

On Linux, workers are forked by a nursery that lasts as long as this process, so that the libraries
are imported once for all workers and runs. Elsewhere each worker is a new process.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from typing import Any, NamedTuple

from imbench.runner.backends import nursery
from imbench.runner.backends.worker import import_libraries, serve
from imbench.runner.blueprints.finder import ALWAYS_USED, CodeFinder

CAN_FORK = sys.platform == "linux"
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
    ),
    "1",
)
# Only for workers: the main process must still count the cores, for n_jobs=-1.
ONE_CORE = ONE_THREAD | {"LOKY_MAX_CPU_COUNT": "1"}
# Libraries read these when they are imported, so a nursery serves only one setting of them.
READ_AT_IMPORT = ("OPENBLAS_", "NPY_", "NUMBA_", "MKL_", "SKLEARN_", "PYTHON", "HOME")


class Worker(NamedTuple):
    """``reap`` waits for the process to end, and gives its exit code."""

    pid: int
    connection: Connection
    reap: Callable[[], int | None]


class _Nursery:
    def __init__(self, connection: Connection, setting: object, code: str) -> None:
        self.connection, self.setting, self.code = connection, setting, code
        self._asking = threading.Lock()

    def fork(self, environment: Mapping[str, str]) -> Worker:
        ours, theirs = multiprocessing.Pipe()
        with theirs, self._asking:
            self.connection.send(nursery.Fork(os.getcwd(), dict(environment), sys.path))  # noqa: PTH109
            send_handle(self.connection, theirs.fileno(), 0)
            pid = self.connection.recv()
        return Worker(pid, ours, lambda: self._reap(pid))

    def _reap(self, pid: int) -> int | None:
        with self._asking, contextlib.suppress(EOFError, OSError):
            self.connection.send(nursery.Reap(pid))
            return self.connection.recv()
        return None


_starting = threading.RLock()
_nursery: _Nursery | None = None


def launch(processor: Mapping[str, str]) -> Worker:
    """A new worker, whose libraries have read these environment variables."""
    global _nursery
    if not CAN_FORK:
        process, connection = _spawn(serve, processor)
        return Worker(process.pid, connection, lambda: process.join(5) or process.exitcode)
    environment = {**os.environ, **ONE_CORE, **processor}
    try:
        ready = _nursery if _nursery and _nursery.setting == _setting(processor) else None
        return (ready or get_ready(processor)).fork(environment)
    except (EOFError, OSError):  # the nursery was killed
        _nursery = None
        return get_ready(processor).fork(environment)


def get_ready(processor: Mapping[str, str]) -> Any:
    """Let the nursery import its libraries, on a core that planning leaves idle.

    Each run calls this once. A nursery whose code has since been edited or upgraded is replaced.
    """
    global _nursery
    with _starting:
        wanted = _setting(processor), _code()
        if CAN_FORK and (_nursery is None or (_nursery.setting, _nursery.code) != wanted):
            _nursery = _Nursery(_spawn(nursery.tend, processor)[1], *wanted)
        return _nursery


def fork_nursery_from_this_process() -> None:
    """Import the libraries once for this process and its workers, if it has not yet loaded any."""
    global _nursery
    if not CAN_FORK or "numpy" in sys.modules:
        return
    os.environ.update(ONE_THREAD)
    setting, code = _setting({}), _code()
    import_libraries()
    ours, theirs = multiprocessing.Pipe()

    def tend() -> None:
        ours.close()
        nursery.tend(theirs, os.getppid())

    with theirs, _interrupts_blocked():
        nursery.fork(tend)
    _nursery = _Nursery(ours, setting, code)


def _setting(processor: Mapping[str, str]) -> object:
    environment = {**os.environ, **ONE_CORE, **processor}
    read = {name: value for name, value in environment.items() if name.startswith(READ_AT_IMPORT)}
    return os.getpid(), read


def _code() -> str:
    return CodeFinder().find(ALWAYS_USED).installed_digest


def _spawn(target: Callable[..., None], processor: Mapping[str, str]) -> tuple[Any, Connection]:
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import get_context
    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    context = get_context("loky")
    ours, theirs = context.Pipe()
    environment = {**ONE_CORE, **processor}
    process = context.Process(
        target=target, args=(theirs, os.getpid()), env=environment, daemon=True
    )
    with _starting, theirs, _may_have_children():
        if os.name == "posix":  # starting either tracker unblocks interrupts, so they go first
            resource_tracker.ensure_running()
            loky_tracker.ensure_running()
        with _interrupts_blocked():
            process.start()
    return process, ours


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
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
