"""Run tasks on this machine's cores."""

import contextlib
import queue
import threading
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence

from imbench.runner.backends.supervisor import Limits, Supervisor
from imbench.runner.planning.cells import Finished, SplitData, Task
from imbench.runner.planning.preflight import estimator_checks

# Writing a batch to disk costs as much as a small cell, so quick cells wait for company.
BATCH_SECONDS = 0.2


def run_locally(
    tasks: Sequence[Task], data: Mapping[str, SplitData], limits: Limits
) -> Generator[Finished]:
    """Yields the cells in batches as they finish, and first, maybe empty, once the checks pass."""
    checks = estimator_checks(tasks)
    waiting = deque(tasks)
    arrivals: queue.SimpleQueue[Finished | Exception] = queue.SimpleQueue()
    supervisors = [Supervisor(limits) for _ in range(min(limits.workers, len(tasks)))]

    def drive(supervisor: Supervisor) -> None:
        try:
            supervisor.check(checks)
            arrivals.put([])
            while (task := _take(waiting)) is not None:
                for finished in supervisor.run(task, data[task.data_key]):
                    arrivals.put([finished])
        except Exception as error:
            arrivals.put(error)

    try:
        for supervisor in supervisors:
            threading.Thread(target=drive, args=(supervisor,), daemon=True).start()
        remaining = sum(len(task.classifiers) for task in tasks)
        while remaining:
            batch = _next_batch(arrivals, remaining)
            remaining -= len(batch)
            yield batch
    finally:
        waiting.clear()
        for supervisor in supervisors:
            supervisor.close()


def _next_batch(arrivals: queue.SimpleQueue[Finished | Exception], remaining: int) -> Finished:
    batch: Finished = []
    arrival = arrivals.get()
    deadline = time.monotonic() + BATCH_SECONDS
    with contextlib.suppress(queue.Empty):
        while not isinstance(arrival, Exception):
            batch += arrival
            if len(batch) == remaining:
                return batch
            arrival = arrivals.get(timeout=max(deadline - time.monotonic(), 0))
        raise arrival
    return batch


def _take(waiting: deque[Task]) -> Task | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
