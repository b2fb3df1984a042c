"""Run tasks on a Dask cluster. Nothing is read from, or written to, the workers' disks."""

import contextlib
import logging
import threading
import uuid
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rich.console import Console

from imbench.runner.backends.launching import get_ready
from imbench.runner.backends.supervisor import Limits, Supervisor
from imbench.runner.blueprints.finder import CodeFinder
from imbench.runner.errors import UsageError, describe
from imbench.runner.planning.cells import Finished, Result, SplitData, Task
from imbench.runner.planning.preflight import estimator_checks

try:
    import distributed
except ImportError as error:
    raise UsageError('cluster= needs Dask. In a clone, run: pip install ".[cluster]"') from error

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 10
IDLE_SECONDS = 5

# On a Dask worker, by run and thread.
_posts: dict[tuple[str, int], "_Post"] = {}
_opening = threading.Lock()


def run_on_cluster(
    address: str,
    tasks: Sequence[Task],
    data: Mapping[str, SplitData],
    limits: Limits,
    console: Console,
) -> Generator[Finished]:
    for check in estimator_checks(tasks):
        check()
    run = uuid.uuid4().hex
    with _connect(address, limits.workers) as client:
        yield []
        if not client.nthreads():
            console.print(f"Waiting for a worker to join {address}.", markup=False)
        # A task, not a scatter: the scheduler keeps it, and can resend it when a worker dies.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "large graph"
            sent = {
                content: client.submit(_hold, data[content], key=f"data-{content}-{run}")
                for content in dict.fromkeys(task.data_key for task in tasks)
            }
        futures = {
            client.submit(
                _run_task,
                _Sealed(task),
                sent[task.data_key],
                limits,
                run,
                priority=-at,
                pure=False,
            ): task
            for at, task in enumerate(tasks)
        }
        try:
            for batch in distributed.as_completed(futures, loop=client.loop).batches():
                yield [cell for future in batch for cell in _finished(future, futures.pop(future))]
        finally:
            with contextlib.suppress(Exception):  # the scheduler may be gone
                client.cancel(list(futures))
                client.run(_close_posts, run, on_error="ignore")


@contextlib.contextmanager
def _connect(address: str, workers: int) -> Iterator[Any]:
    with contextlib.ExitStack() as stack:
        target = stack.enter_context(_local_cluster(workers)) if address == "local" else address
        try:
            client = distributed.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            if address.startswith("tls://"):
                raise UsageError(
                    f"Cannot connect to {address}: {describe(error, 200)}\nTLS needs the "
                    "certificates in Dask's settings distributed.comm.tls.ca-file, "
                    "distributed.comm.tls.client.cert and distributed.comm.tls.client.key."
                ) from error
            raise UsageError(
                f"No Dask scheduler answers at {address}. "
                "Give its address, as in cluster=tcp://host:8786, or use cluster=local."
            ) from error
        yield stack.enter_context(client)


def _local_cluster(workers: int) -> Any:
    # Threads are enough, as each one evaluates in a process of its own.
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        worker_dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


def _finished(future: Any, task: Task) -> Finished:
    if future.status == "cancelled":
        raise UsageError(
            "The Dask scheduler was lost. Finished cells are kept: run again to go on."
        )
    try:
        return future.result()
    except Exception as error:
        return [(key, Result("failed", describe(error))) for key in task.classifiers]


class _Sealed:
    """Keeps Dask from searching a task's config for keys and futures."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _hold(data: SplitData) -> SplitData:
    return data


class _Post:
    """Where one thread of a Dask worker evaluates one run's tasks.

    A client that is killed cannot say that it has finished, so an idle post closes by itself.
    """

    def __init__(self, limits: Limits) -> None:
        get_ready(limits.processor)
        self.supervisor, self.finder = Supervisor(limits), CodeFinder()
        self.checked: set[str] = set()
        self.timer: threading.Timer | None = None


def _run_task(sealed: _Sealed, data: SplitData, limits: Limits, run: str) -> Finished:
    task, key = sealed.task, (run, threading.get_ident())
    threads = distributed.get_worker().state.nthreads
    with _opening:
        post = _posts.setdefault(key, _Post(replace(limits, workers=max(threads, limits.workers))))
        if post.timer:
            post.timer.cancel()
            post.timer = None
    try:
        for code in (blueprint.code for blueprint in task.blueprints()):
            if code.installed_digest not in post.checked and not post.finder.is_installed(code):
                raise RuntimeError(
                    "This Dask worker has another version of imbench, or of a library that the "
                    "cell uses. Install the same versions everywhere."
                )
            post.checked.add(code.installed_digest)
        return list(post.supervisor.run(task, data))
    finally:
        post.timer = threading.Timer(IDLE_SECONDS, _close_if_idle, [key])
        post.timer.daemon = True
        post.timer.start()


def _close_if_idle(key: tuple[str, int]) -> None:
    with _opening:
        if key in _posts and _posts[key].timer is threading.current_thread():
            _posts.pop(key).supervisor.close()


def _close_posts(run: str) -> None:
    with _opening:
        for key in [key for key in _posts if key[0] == run]:
            _posts.pop(key).supervisor.close()
