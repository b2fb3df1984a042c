"""Run tasks on this machine's cores."""

import queue
import threading
from collections import deque
from collections.abc import Generator, Mapping, Sequence

from imbench.datasets.dataset import Dataset
from imbench.runner.cells import Result, Task
from imbench.runner.supervisor import Limits, Supervisor

Finished = list[tuple[str, Result]]


def run_locally(
    tasks: Sequence[Task], datasets: Mapping[str, Dataset], limits: Limits
) -> Generator[Finished]:
    """Yields cells as they finish, in batches of all that arrived since the last one."""
    waiting = deque(tasks)
    arrivals: queue.SimpleQueue[tuple[str, Result] | Exception] = queue.SimpleQueue()
    supervisors = [Supervisor(limits) for _ in range(min(limits.workers, len(tasks)))]

    def drive(supervisor: Supervisor) -> None:
        try:
            while (task := _take(waiting)) is not None:
                for finished in supervisor.run(task, datasets[task.data_hash]):
                    arrivals.put(finished)
        except Exception as error:
            arrivals.put(error)

    try:
        for supervisor in supervisors:
            threading.Thread(target=drive, args=(supervisor,), daemon=True).start()
        remaining = sum(len(task.classifiers) for task in tasks)
        while remaining:
            batch = [arrivals.get(), *(arrivals.get() for _ in range(arrivals.qsize()))]
            remaining -= len(batch)
            yield [item for item in batch if not isinstance(item, Exception)]
            for item in batch:
                if isinstance(item, Exception):
                    raise item
    finally:
        waiting.clear()
        for supervisor in supervisors:
            supervisor.close()


def _take(waiting: deque[Task]) -> Task | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
