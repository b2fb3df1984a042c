"""Get a result for every wanted key: from the cache where it is there, else by computing it."""

import itertools
from collections.abc import Generator, Mapping, Sequence, Set
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Self

import rich.progress
from rich.console import Console

from imbench.results.columns import FAILURES
from imbench.runner.backends.local import run_locally
from imbench.runner.backends.processor import Processor
from imbench.runner.backends.supervisor import Limits
from imbench.runner.blueprints.scope import Freshness
from imbench.runner.config.settings import Settings
from imbench.runner.planning.cells import Finished, Result, SplitData, Task
from imbench.runner.planning.plan import Plan, split_data
from imbench.runner.store import Store

# A cell's fixed cost, in rows. Weighing cells by size keeps the time left honest.
OVERHEAD_ROWS = 500


def execute_plans(
    plans: Sequence[Plan],
    wanted: Set[str],
    settings: Settings,
    processor: Processor,
    console: Console,
) -> dict[str, Result]:
    tasks = [task for plan in plans for task in plan.tasks]
    return execute(tasks, split_data(plans), wanted, settings, processor, console)


def execute(
    planned: Sequence[Task],
    data: Mapping[str, SplitData],
    wanted: Set[str],
    settings: Settings,
    processor: Processor,
    console: Console,
) -> dict[str, Result]:
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(settings.cache))) if settings.cache else None
        results = _still_true(store.read(wanted), planned) if store else {}
        tasks = _schedule(planned, set(wanted - results.keys()), data)
        limits = Limits(
            settings.timeout, settings.memory_gb, settings.workers, processor.environment
        )
        batches = stack.enter_context(closing(_dispatch(tasks, data, limits, settings, console)))
        first = next(batches) if tasks else []  # a refusal comes here, before any other output
        if store and store.damaged:
            console.print(f"{store.damaged} cached cells are damaged, and count as missing.")
        if wanted:
            cells = "1 cell" if len(wanted) == 1 else f"{len(wanted)} cells"
            missing = len(wanted) - len(results)
            console.print(f"{cells}: {len(results)} cached, {missing} to compute.")
        if not tasks:
            return results
        nameless = {
            key for task in tasks for key in task.classifiers if not task.is_identified(key)
        }
        with Progress(tasks, data, console) as progress:
            for batch in itertools.chain([first], batches):
                if store:
                    store.write((k, r) for k, r in batch if k not in nameless and not r.model)
                results.update(batch)
                progress.advance(batch)
    return results


def _still_true(stored: dict[str, Result], planned: Sequence[Task]) -> dict[str, Result]:
    """Leave out the cells that used a file or a library which has changed since."""
    if not any(result.used for result in stored.values()):
        return stored
    is_fresh = Freshness({each.code.place for task in planned for each in task.blueprints()})
    return {key: result for key, result in stored.items() if is_fresh(result.used)}


def _schedule(
    planned: Sequence[Task], missing: set[str], data: Mapping[str, SplitData]
) -> list[Task]:
    """Each missing cell once, large data first, and one fold's tasks side by side."""
    tasks: dict[tuple[str, int, int, str, str, str], Task] = {}
    for task in planned:
        if not (wanted := {key: c for key, c in task.classifiers.items() if key in missing}):
            continue
        missing.difference_update(wanted)
        # Parts that differ only in the classifier still resample once.
        method = task.method.blueprint
        fold = task.data_key, task.seed, task.fold, task.rows_key, task.procedure.digest
        shared = *fold, f"{task.method.name} {method and method.digest}"
        earlier = tasks[shared].classifiers if shared in tasks else {}
        tasks[shared] = replace(task, classifiers=earlier | wanted)
    order = sorted(tasks, key=lambda shared: (-len(data[shared[0]].dataset.y), shared[:5]))
    return [tasks[shared] for shared in order]


def _dispatch(
    tasks: list[Task],
    data: Mapping[str, SplitData],
    limits: Limits,
    settings: Settings,
    console: Console,
) -> Generator[Finished]:
    if settings.cluster is None:
        return run_locally(tasks, data, limits)
    from imbench.runner.backends.cluster import run_on_cluster

    return run_on_cluster(settings.cluster, tasks, data, limits, console)


class Progress:
    def __init__(
        self, tasks: Sequence[Task], data: Mapping[str, SplitData], console: Console
    ) -> None:
        self._task_of = {key: task for task in tasks for key in task.classifiers}
        self._weight = {key: len(each.dataset.y) + OVERHEAD_ROWS for key, each in data.items()}
        self._console, self._done = console, 0
        self._shown: set[tuple[str, ...]] = set()
        self._bar = rich.progress.Progress(
            rich.progress.BarColumn(),
            "{task.description}",
            rich.progress.TimeElapsedColumn(),
            "elapsed,",
            rich.progress.TimeRemainingColumn(),
            "left",
            console=console,
            refresh_per_second=2,
            speed_estimate_period=120,
        )
        total = sum(self._weight[task.data_key] for task in self._task_of.values())
        self._id = self._bar.add_task(self._count(), total=total)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def advance(self, finished: Finished) -> None:
        for key, result in finished:
            cell = self._task_of[key].cell(key)
            # The same failure in another fold is not news.
            if (
                result.status in FAILURES
                and (news := (*cell[:3], result.message)) not in self._shown
            ):
                self._shown.add(news)
                self._console.print(
                    f"{result.status}: {cell}: {result.message}", style="red", markup=False
                )
        self._done += len(finished)
        weight = sum(self._weight[self._task_of[key].data_key] for key, _ in finished)
        self._bar.update(self._id, advance=weight, description=self._count())

    def _count(self) -> str:
        return f"{self._done}/{len(self._task_of)} cells,"
