"""A process that has imported the libraries, and forks a worker whenever it is asked.

It runs no estimator itself, so it has no threads and is safe to fork, and every worker starts
from the same clean state.
"""

import contextlib
import importlib
import os
import signal
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

from imbench.runner.backends.worker import import_libraries, serve


@dataclass(frozen=True)
class Fork:
    """Followed by the worker's end of a pipe, and answered by its process id."""

    folder: str
    environment: dict[str, str]
    path: list[str]


@dataclass(frozen=True)
class Reap:
    """Answered by the exit code of a worker that has ended or been killed."""

    pid: int


def tend(connection: Connection, parent_pid: int) -> None:
    """Serve until the parent closes the connection, or dies. The workers end with this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    import_libraries()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            request = connection.recv()
            if isinstance(request, Reap):
                connection.send(os.waitstatus_to_exitcode(os.waitpid(request.pid, 0)[1]))
            else:
                connection.send(_fork_worker(connection, request))


def fork(child: Callable[[], None]) -> int:
    """Run this in a copy of the process, which never returns to the caller."""
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    if pid := os.fork():
        return pid
    code = 1
    try:
        child()
        code = 0
    except SystemExit as request:
        code = request.code if isinstance(request.code, int) else 1
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def _fork_worker(connection: Connection, request: Fork) -> int:
    nursery_pid = os.getpid()

    def work() -> None:
        connection.close()
        os.chdir(request.folder)
        os.environ.clear()
        os.environ.update(request.environment)
        sys.path[:] = request.path
        importlib.invalidate_caches()
        serve(theirs, nursery_pid)

    with Connection(recv_handle(connection)) as theirs:
        return fork(work)
