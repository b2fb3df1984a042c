"""The output kind ``leaderboard``, and its figure."""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from imbench.reports.analysis.board import (
    Board,
)
from imbench.reports.analysis.run import Run
from imbench.reports.board_prose import RULES, board_titles, finding, focus_against_rivals, units
from imbench.reports.errors import Unavailable
from imbench.reports.figures.explorer import explorer_data
from imbench.reports.items import Explorer, Item, Plot
from imbench.reports.render import canvas
from imbench.reports.tables.leaderboard import method_table, pipeline_table
from imbench.reports.wording import count

METRICS = ("gmean", "f1", "average_precision", "brier")


def leaderboard_items(
    run: Run,
    *,
    metrics: list[str] | None = None,
    edges: list[float] | None = None,
    top: int = 15,
) -> Iterator[Item]:
    """A board for the run and for each of its parts.

    ``edges`` cut the bands of imbalance. The table and the figure show the first ``top`` pipelines
    by the first metric, and the best of the focus.
    """
    metrics = metrics or list(dict.fromkeys([run.main_metric, *METRICS]))
    boards = {path: Board(part) for path, part in run.with_parts() if len(part.scores)}
    boards = {p: b for p, b in boards.items() if b.standings(metrics[0])["place"].notna().any()}
    if not boards:
        raise Unavailable("It needs two pipelines with scores.")
    titles = board_titles(boards)
    yield finding(boards, titles, metrics[0])
    yield Explorer(
        title="The board",
        notes=list(RULES),
        data=partial(explorer_data, {titles[p]: b for p, b in boards.items()}, metrics, edges),
    )
    yield from focus_against_rivals(boards, titles, metrics[0])
    for index, (path, board) in enumerate(boards.items()):
        known = [metric for metric in metrics if metric in board.run.config.metric_names]
        shown = _leaders(board, known[0], top)
        items: list[Item] = [pipeline_table(board, known, shown), _plot(board, known, shown)]
        items += [method_table(board, known)] if board.classifiers else []
        for item in items:
            item.folded = bool(index) or item is not items[0]
            item.name, item.files_only = f"{path}_{item.name}", True
            item.title = f"{titles[path]}. {item.title}" if len(boards) > 1 else item.title
        yield from items


def _leaders(board: Board, metric: str, top: int) -> list[int]:
    order = board.standings(metric).index
    own = order[order.isin(board.run.own)]
    return list(dict.fromkeys([*order[:top], *own[:1]]))


def _plot(board: Board, metrics: list[str], shown: list[int]) -> Plot:
    run = board.run
    return Plot(
        title="Mean ranks of the leading pipelines",
        notes=[
            f"{len(shown)} of {count(len(run.contenders), 'pipeline')}, on {units(run)}, in the "
            f"order of {run.metric_label(metrics[0])}. Lines are 95% intervals.",
            *RULES,
        ],
        paint=partial(_paint, board, metrics, shown),
    )


def _paint(board: Board, metrics: list[str], shown: list[int]) -> Any:
    run, width = board.run, canvas.figure_width()
    height = 0.75 + 0.17 * len(shown)
    figure, axes = canvas.panels(len(metrics), 5, height, narrowest=1.3, sharex=True, sharey=True)
    is_own, rows = np.isin(shown, run.own), np.arange(len(shown))
    colours = np.where(is_own, canvas.VERMILION, canvas.BLUE)
    labels = []
    for i, sets in board.standings(metrics[0])["datasets"][shown].items():
        coverage = f" ({sets} sets)" * (sets < len(run.datasets))
        most = min(48, canvas.characters(0.6 * width)) - len(coverage)
        labels.append(canvas.shorten(run.contender_labels[i], most) + coverage)
    margin = canvas.text_width(labels) / canvas.columns_of(axes)
    for panel, metric in zip(axes, metrics, strict=True):
        table = board.standings(metric).loc[shown]
        panel.hlines(rows, table["rank_low"], table["rank_high"], colours, linewidth=1.3)
        panel.scatter(table["mean_rank"], rows, 9, colours, zorder=3)
        panel.set_yticks(rows, labels)
        for label in itertools.compress(panel.get_yticklabels(), is_own):
            label.set(color=canvas.VERMILION, weight="bold")
        panel.tick_params(axis="y", length=0)
        panel.grid(True)
        canvas.set_title(panel, run.metric_label(metric), margin)
    last = math.ceil(axes[0].get_xlim()[1])
    steps = [step for step in (1, 2, 5, 10, 20, 50, 100) if last / step < 4.5] or [last]
    axes[0].set_xticks(sorted({1, *range(steps[0], last + 1, steps[0])}))
    axes[0].set(xlim=(1 - 0.04 * last, last), ylim=(len(shown) - 0.4, -0.6))
    key = f"Mean rank among {len(run.contenders)} pipelines (1 is best), with 95% interval"
    figure.supxlabel(canvas.wrap(key, width))
    return figure
