"""A leaderboard's tables: the leading pipelines, and the methods with each classifier."""

import math
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.board import (
    Board,
)
from imbench.reports.analysis.run import MARKS
from imbench.reports.board_prose import RULES, units
from imbench.reports.items import Cell, Table
from imbench.reports.wording import NO_VALUE, count, number


def pipeline_table(board: Board, metrics: list[str], shown: list[int]) -> Table:
    run, table = board.run, board.standings(metrics[0])
    names = [_name_cell(board, run.contender_labels[i], [i]) for i in shown]
    rows: list[list[Cell | str]] = [
        [
            name,
            number(row["place"], 0),
            _rank(row),
            f"{row['win_rate']:.0%}" if math.isfinite(row["win_rate"]) else NO_VALUE,
            *(number(board.standings(metric)["place"][i], 0) for metric in metrics[1:]),
            f"{row['datasets']:.0f}",
        ]
        for name, (i, row) in zip(names, table.loc[shown].iterrows(), strict=True)
    ]
    further = [f"Place by {run.metric_label(metric)}" for metric in metrics[1:]]
    return Table(
        title=f"The leading pipelines by {run.metric_label(metrics[0])}",
        header=["Pipeline", "Place", "Mean rank (95% interval)", "Win rate", *further, "Data sets"],
        rows=rows,
        layout="l" + "r" * (len(further) + 4),
        data=_data(board, metrics, [None]),
        notes=[
            f"{len(shown)} of {count(len(table), 'pipeline')}, on {units(run)}.",
            *RULES,
            *_mark_notes(names),
        ],
    )


def method_table(board: Board, metrics: list[str]) -> Table:
    run = board.run
    tables = [board.standings(metrics[0], classifier) for classifier in board.classifiers]
    # Win rates can be averaged over fields of different sizes, and ranks cannot.
    rates = pd.concat([table["win_rate"] for table in tables])
    methods = np.array(board.method_labels)[rates.index]
    rows: list[list[Any]] = []
    for label in rates.groupby(methods).mean().sort_values(ascending=False, kind="stable").index:
        own = rates.index[methods == label].tolist()
        cells = [
            next((_rank_cell(table, i) for i in own if i in table.index), "") for table in tables
        ]
        rows.append([_name_cell(board, label, own), *cells])
    return Table(
        name="methods",
        title=f"Mean rank of the methods by {run.metric_label(metrics[0])}, for each classifier",
        header=["Method", *(run.label("classifier", name) for name in board.classifiers)],
        rows=rows,
        layout="l" + "r" * len(tables),
        data=_data(board, metrics, board.classifiers),
        notes=[
            f"With 95% intervals, on {units(run)}. Each column is ranked alone; bold is its best.",
            *RULES,
            *_mark_notes([row[0] for row in rows]),
        ],
    )


def _data(board: Board, metrics: list[str], classifiers: list[Any]) -> pd.DataFrame:
    """Every pipeline's standing, by each metric."""
    names = pd.DataFrame([(p.method, p.classifier) for p in board.pipelines])
    names.columns = pd.Index(["method", "classifier"])
    return pd.concat(
        [
            names.loc[table.index].assign(metric=metric).join(table)
            for metric in metrics
            for table in (board.standings(metric, classifier) for classifier in classifiers)
        ],
        ignore_index=True,
    )


def _name_cell(board: Board, label: str, pipelines: list[int]) -> Cell:
    """Marked with what befell the pipelines on any data set."""
    run, is_own = board.run, set(pipelines) <= set(board.run.own)
    marks = "".join(dict.fromkeys("".join(run.marks(slice(None), i) for i in pipelines)))
    marks += "*" * bool(board.events["reused"][:, pipelines].any())
    return Cell(label, is_own, marks, "focus" if is_own else "")


def _mark_notes(cells: list[Cell]) -> list[str]:
    used = "".join(cell.marks for cell in cells)
    notes = [
        f"{mark.symbol} {mark.meaning}, in some folds." for mark in MARKS if mark.symbol in used
    ]
    return notes + ["* Scores reused from another run."] * ("*" in used)


def _rank_cell(table: pd.DataFrame, pipeline: int) -> Cell:
    row = table.loc[pipeline]
    return Cell(_rank(row), bold=bool(row["place"] == 1))


def _rank(row: Any) -> str:
    interval = f" ({number(row['rank_low'], 1)} to {number(row['rank_high'], 1)})"
    return number(row["mean_rank"], 1) + interval * math.isfinite(row["rank_low"])
