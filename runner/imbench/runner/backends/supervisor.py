"""Run tasks in a process of their own, so that a hang or a crash costs only the cell at fault.

A process pool would not do: it cannot stop one task, and it gives up all of them when one worker
dies.
"""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import psutil

from imbench.runner.backends.launching import Worker, launch
from imbench.runner.backends.worker import RunChecks, RunTask, Stage
from imbench.runner.blueprints.checks import Check
from imbench.runner.planning.cells import Result, SplitData, Task

START_UP_SECONDS = 300
POLL_SECONDS = 0.1
RESERVED_MEMORY_SHARE = 0.05


@dataclass(frozen=True)
class Limits:
    """``processor`` has the environment variables that choose a worker's arithmetic."""

    timeout: float | None = None
    memory_gb: float | None = None
    workers: int = 1
    processor: dict[str, str] = field(default_factory=dict)


class _Lost(Exception):
    def __init__(self, status: str, message: str) -> None:
        self.result = Result(status, message)


class Supervisor:
    """One worker process, replaced whenever it is lost. One thread runs tasks; any may close."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._start_up_seconds = max(START_UP_SECONDS, limits.timeout or math.inf)
        self._worker: Worker | None = None
        self._data_key: str | None = None
        self._closed = False
        self._lock = threading.Lock()

    def check(self, checks: list[Check]) -> None:
        """Raise the first refusal. What crashes a check will crash its cells, which report it."""
        try:
            self._ensure_started()
            self._send(RunChecks(checks))
            if (refusal := self._receive(self._start_up_seconds)) is not Stage.READY:
                raise refusal
        except _Lost:
            self._kill()

    def run(self, task: Task, data: SplitData) -> Iterator[tuple[str, Result]]:
        pending = dict(task.classifiers)
        while pending and not self._closed:
            at_fault = list(pending)  # until the shared work is done, a loss is every cell's
            try:
                self._ensure_started()
                unsent = None if self._data_key == task.data_key else data
                self._send(RunTask(replace(task, classifiers=pending), unsent))
                self._data_key = task.data_key
                self._receive(self._start_up_seconds)
                self._receive(self.limits.timeout)
                for key in list(pending):
                    at_fault = [key]
                    yield key, self._receive(self.limits.timeout)
                    del pending[key]
            except _Lost as lost:
                self._kill()
                for key in at_fault:
                    yield key, lost.result
                    del pending[key]

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _ensure_started(self) -> None:
        with self._lock:
            if self._closed:
                raise _Lost("failed", "The run was stopped.")
            if self._worker is None:
                self._start()

    def _send(self, request: object) -> None:
        try:
            self._connection.send(request)
        except OSError:
            raise self._death() from None

    def _start(self) -> None:
        self._worker = launch(self.limits.processor)
        self._connection, self._watched = self._worker.connection, psutil.Process(self._worker.pid)
        self._data_key = None

    def _receive(self, timeout: float | None) -> Any:
        deadline = time.monotonic() + (timeout or math.inf)
        try:
            while not self._connection.poll(POLL_SECONDS):
                if time.monotonic() > deadline:
                    raise _Lost("timeout", f"No result within {timeout:g} s; see timeout=.")
                if self._watched.status() == psutil.STATUS_ZOMBIE:
                    raise self._death()
                self._check_memory()
            return self._connection.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise self._death() from None

    def _check_memory(self) -> None:
        """Without a stated limit, a worker is stopped only once it starves the machine."""
        used, machine = self._watched.memory_info().rss, psutil.virtual_memory()
        starved = machine.available < RESERVED_MEMORY_SHARE * machine.total
        greedy = used > machine.total / (2 * self.limits.workers)
        if used > (self.limits.memory_gb or math.inf) * 1e9 or (starved and greedy):
            raise _Lost("failed", f"Out of memory: the worker was stopped at {used / 1e9:.1f} GB.")

    def _death(self) -> _Lost:
        with contextlib.suppress(psutil.Error):  # its pipe closes a moment before it has exited
            deadline = time.monotonic() + 5
            while self._watched.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.005)
        code = self._kill()
        if code is None or code >= 0:
            return _Lost("failed", f"The worker process exited with code {code}.")
        hint = " It may have run out of memory." if -code == signal.SIGKILL else ""
        return _Lost("failed", f"The worker process died: {signal.strsignal(-code)}.{hint}")

    def _kill(self) -> int | None:
        """Stop the worker and its children, and give its exit code."""
        with self._lock:
            if self._worker is None:
                return None
            with contextlib.suppress(psutil.Error):
                for process in (*self._watched.children(recursive=True), self._watched):
                    with contextlib.suppress(psutil.Error):
                        process.kill()
            worker, self._worker = self._worker, None
            return worker.reap()
