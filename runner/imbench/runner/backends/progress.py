"""The progress bar, and each failure as it happens."""

from collections.abc import Mapping, Sequence
from typing import Self

import rich.progress
from rich.console import Console

from imbench.results.columns import FAILURES
from imbench.runner.planning.cells import Finished, SplitData, Task

# A cell's fixed cost, in rows. Weighing cells by size keeps the time left honest.
OVERHEAD_ROWS = 500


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
