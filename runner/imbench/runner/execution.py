"""Get a result for every wanted key: from the store where it is there, else by computing it."""

import itertools
from collections.abc import Generator, Mapping, Sequence, Set
from contextlib import closing
from dataclasses import replace

from rich.console import Console

from imbench.datasets.dataset import Dataset
from imbench.runner.cells import Result, Task
from imbench.runner.local import Finished, run_locally
from imbench.runner.plan import Plan
from imbench.runner.preflight import check_data
from imbench.runner.progress import Progress
from imbench.runner.settings import Settings
from imbench.runner.store import Store
from imbench.runner.supervisor import Limits


def execute(
    plans: Sequence[Plan], settings: Settings, console: Console, only: Set[str] | None = None
) -> dict[str, Result]:
    wanted = {key for plan in plans for key in plan.keys.values()} if only is None else set(only)
    datasets = {data.content_hash: data for plan in plans for data in plan.data.values()}
    with closing(Store(settings.cache)) as store:
        results = store.read(wanted)
        tasks = _schedule(plans, wanted - results.keys(), datasets)
        check_data(tasks, datasets)
        with closing(_dispatch(tasks, datasets, settings, console)) as batches:
            first = next(batches) if tasks else []  # a refusal comes here, before any other output
            if store.damaged:
                console.print(f"{store.damaged} cached cells are damaged, and count as missing.")
            if wanted:
                missing = len(wanted) - len(results)
                console.print(f"{len(wanted)} cells: {len(results)} cached, {missing} to compute.")
            if tasks:
                with Progress(tasks, datasets, console) as progress:
                    for batch in itertools.chain([first], batches):
                        store.write(batch)
                        results.update(batch)
                        progress.advance(batch)
    return results


def _schedule(
    plans: Sequence[Plan], missing: set[str], datasets: Mapping[str, Dataset]
) -> list[Task]:
    """Each missing cell once, large data first, and one fold's tasks side by side."""
    tasks: dict[tuple[object, ...], Task] = {}
    for plan in plans:
        for task in plan.tasks_for(missing):
            missing.difference_update(task.classifiers)
            # Parts that differ only in the classifier still resample once.
            shared = task.data_hash, task.seed, task.fold, repr(task.protocol), repr(task.method)
            earlier = tasks[shared].classifiers if shared in tasks else {}
            tasks[shared] = replace(task, classifiers=earlier | task.classifiers)
    order = sorted(tasks, key=lambda shared: (-len(datasets[str(shared[0])].y), shared[:4]))
    return [tasks[shared] for shared in order]


def _dispatch(
    tasks: list[Task], datasets: Mapping[str, Dataset], settings: Settings, console: Console
) -> Generator[Finished]:
    limits = Limits(settings.timeout, settings.memory_gb, settings.n_jobs)
    if settings.cluster is None:
        return run_locally(tasks, datasets, limits)
    from imbench.runner.cluster import run_on_cluster

    return run_on_cluster(settings.cluster, tasks, datasets, limits, console)
