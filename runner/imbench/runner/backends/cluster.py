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

from imbench.datasets.dataset import Dataset
from imbench.runner.cells import Result, Task
from imbench.runner.errors import UsageError, describe
from imbench.runner.local import Finished
from imbench.runner.preflight import estimator_checks
from imbench.runner.supervisor import Limits, Supervisor

try:
    import distributed
except ImportError as error:
    raise UsageError('cluster= needs Dask. In a clone, run: pip install ".[cluster]"') from error

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 10

# On a Dask worker: the process in which each of its threads evaluates, per run.
_supervisors: dict[tuple[str, int], Supervisor] = {}


def run_on_cluster(
    address: str,
    tasks: Sequence[Task],
    datasets: Mapping[str, Dataset],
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
                content: client.submit(_hold, datasets[content], key=f"data-{content}-{run}")
                for content in dict.fromkeys(task.data_hash for task in tasks)
            }
        futures = {
            client.submit(
                _run_task,
                _Sealed(task),
                sent[task.data_hash],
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
                client.run(_stop_supervisors, run, on_error="ignore")


@contextlib.contextmanager
def _connect(address: str, workers: int) -> Iterator[Any]:
    with contextlib.ExitStack() as stack:
        target = stack.enter_context(_local_cluster(workers)) if address == "local" else address
        try:
            client = distributed.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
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


def _hold(dataset: Dataset) -> Dataset:
    return dataset


def _run_task(sealed: _Sealed, dataset: Dataset, limits: Limits, run: str) -> Finished:
    task = sealed.task
    for component in (task.method, *task.classifiers.values()):
        if not component.code.is_installed_here():
            raise RuntimeError(
                f"This Dask worker has another version of imbench, or of a library that "
                f"{component.name} uses. Install the same versions everywhere."
            )
    threads = distributed.get_worker().state.nthreads
    supervisor = _supervisors.setdefault(
        (run, threading.get_ident()),
        Supervisor(replace(limits, workers=max(threads, limits.workers))),
    )
    return list(supervisor.run(task, dataset))


def _stop_supervisors(run: str) -> None:
    for key in [key for key in list(_supervisors) if key[0] == run]:
        if supervisor := _supervisors.pop(key, None):
            supervisor.close()
