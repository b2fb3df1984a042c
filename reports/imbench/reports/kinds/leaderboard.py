"""The output kind ``leaderboard``, and its figure."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis import statistics
from imbench.reports.analysis.board import (
    BEATS,
    DRAWS,
    EVENTS,
    FEWEST_FAMILIES,
    LOSES,
    TIES,
    Board,
    imbalance_bands,
)
from imbench.reports.analysis.run import MARKS, Run, Unavailable
from imbench.reports.items import Explorer, Item, Plot, Table, TableCell, Text
from imbench.reports.render import canvas
from imbench.reports.render.maths import as_html, as_plain
from imbench.reports.wording import NO_VALUE, count, listing, number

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


RULES = [
    "Every two entries meet once on each family of related data sets, and the better mean score "
    "wins; a tie counts half. The win rate is an entry's share of wins, averaged over its rivals. "
    "Its mean rank is 1 if it wins every meeting.",
    f"The interval holds 95% of the mean ranks in {DRAWS:,} bootstrap samples of the families. It "
    f"needs at least {FEWEST_FAMILIES} families.",
    "An entry that was skipped or timed out on a data set meets its rivals only on the other sets, "
    "so that set counts neither for nor against it. One that took part on fewer than half of the "
    "sets is not ranked. A failure counts as a loss.",
]


def board_titles(boards: dict[str, Board]) -> dict[str, str]:
    """By the kind of data, if that tells the boards apart."""
    kinds = {
        path: "Multi-class" if board.run.multiclass_datasets == board.run.datasets else "Two-class"
        for path, board in boards.items()
        if board.run.multiclass_datasets in ([], board.run.datasets)
    }
    if len(set(kinds.values())) == len(boards):
        return kinds
    return {path: path or "Main board" for path in boards}


def units(run: Run) -> str:
    families, sets = len(set(run.families)), count(len(run.datasets), "data set")
    return sets if families == len(run.datasets) else f"{sets} in {count(families, 'family')}"


def finding(boards: dict[str, Board], titles: dict[str, str], metric: str) -> Text:
    sentences, notes = [], []
    for path, board in boards.items():
        run, table = board.run, board.standings(metric)
        first = [run.contender_labels[i] for i in table.index[table["place"] == 1]]
        leads = f"{listing(first, 3)} {'leads' if len(first) == 1 else 'share the lead'}"
        own = table[table.index.isin(run.own)]
        ranked = count(int(table["place"].count()), "pipeline")
        if own["place"].notna().any():
            label, place = run.contender_labels[own.index[0]], int(own["place"].iloc[0])
            text = f"{label} is in place {place} of {ranked} by {run.metric_label(metric)}"
            text += f", on {units(run)}" + f"; {leads}" * (first != [label])
        else:
            text = f"{leads} among {ranked} by {run.metric_label(metric)}, on {units(run)}"
            text += ". The focus ran on too few of them to be ranked" * bool(len(own))
        sentences.append(f"{titles[path]}: {text}." if len(boards) > 1 else f"{text}.")
        notes += [*run.manifest.notes, *_provenance(run, titles[path] * (len(boards) > 1))]
    return Text(title=sentences[0], paragraphs=sentences[1:], notes=list(dict.fromkeys(notes)))


def _provenance(run: Run, board: str) -> Iterator[str]:
    scores, opening = run.scores, f"{board}: " * bool(board)
    origins = scores["origin"].fillna("") if "origin" in scores else pd.Series([], dtype=str)
    reused = origins[origins != ""]
    if len(reused):
        share = f"{len(reused):,} of {count(len(scores), 'cell')}"
        yield f"{opening}{share} were reused from {listing(reused.unique(), 3)}."
    if lost := int(scores["status"].isin(["failed", "timeout"]).sum()):
        yield f"{opening}{count(lost, 'cell')} failed or timed out."


def focus_against_rivals(
    boards: dict[str, Board], titles: dict[str, str], metric: str
) -> Iterator[Text]:
    """A method is judged among the methods, and a standalone classifier among all pipelines."""
    paragraphs = []
    for path, board in boards.items():
        run = board.run
        is_method = len({board.pipelines[i].method for i in run.own}) < len(run.entries["method"])
        own = {board.pipelines[i].classifier for i in run.own if is_method}
        fields: list[str | None] = [name for name in board.classifiers if name in own]
        for classifier in fields or [None]:
            table = board.standings(metric, classifier)
            if (table["focus"] != "").any():
                opening = f"{titles[path]}: " * (len(boards) > 1)
                paragraphs.append(opening + _record(board, table, classifier))
    if paragraphs:
        note = (
            f"By {run.metric_label(metric)}, in Wilcoxon signed-rank tests over the families, with "
            f"Holm's correction at {statistics.ALPHA}. A tie is a difference that is not "
            "significant."
        )
        title = "Whom the focus beats, ties and loses to"
        yield Text(title=title, paragraphs=paragraphs, notes=[note], folded=True)


def _record(board: Board, table: pd.DataFrame, classifier: str | None) -> str:
    run = board.run
    labels = board.method_labels if classifier else run.contender_labels
    own = table.index[table.index.isin(run.own)][0]
    setting = f"With {run.label('classifier', classifier)}, " if classifier else ""
    place = f"{table.at[own, 'place']:.0f} of {table['place'].count()}"
    text = f"{setting}{labels[own]} is in place {place}."
    for verdict, verb in ((BEATS, "beats"), (TIES, "ties with"), (LOSES, "loses to")):
        rivals = [labels[i] for i in table.index[table["focus"] == verdict]]
        text += f" It {verb} {listing(rivals, 25) or 'none'}."
    return text


def pipeline_table(board: Board, metrics: list[str], shown: list[int]) -> Table:
    run, table = board.run, board.standings(metrics[0])
    names = [_name_cell(board, run.contender_labels[i], [i]) for i in shown]
    rows: list[list[TableCell | str]] = [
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


def _name_cell(board: Board, label: str, pipelines: list[int]) -> TableCell:
    """Marked with what befell the pipelines on any data set."""
    run, is_own = board.run, set(pipelines) <= set(board.run.own)
    marks = "".join(dict.fromkeys("".join(run.marks(slice(None), i) for i in pipelines)))
    marks += "*" * bool(board.events["reused"][:, pipelines].any())
    return TableCell(label, is_own, marks, "focus" if is_own else "")


def _mark_notes(cells: list[TableCell]) -> list[str]:
    used = "".join(cell.marks for cell in cells)
    notes = [
        f"{mark.symbol} {mark.meaning}, in some folds." for mark in MARKS if mark.symbol in used
    ]
    return notes + ["* Scores reused from another run."] * ("*" in used)


def _rank_cell(table: pd.DataFrame, pipeline: int) -> TableCell:
    row = table.loc[pipeline]
    return TableCell(_rank(row), bold=bool(row["place"] == 1))


def _rank(row: Any) -> str:
    interval = f" ({number(row['rank_low'], 1)} to {number(row['rank_high'], 1)})"
    return number(row["mean_rank"], 1) + interval * math.isfinite(row["rank_low"])


DECIMALS = {"place": 0, "mean_rank": 3, "rank_low": 2, "rank_high": 2, "win_rate": 4, "mean": 6}


def explorer_data(
    boards: Mapping[str, Board], metrics: list[str], edges: Sequence[float] | None
) -> dict[str, Any]:
    """``views`` is indexed by [metric][classifier][band], and each row follows ``columns``."""
    return {
        "columns": ["pipeline", *DECIMALS, "datasets", "focus", *EVENTS],
        "boards": [_board(title, board, metrics, edges) for title, board in boards.items()],
    }


def _board(
    title: str, board: Board, metrics: list[str], edges: Sequence[float] | None
) -> dict[str, Any]:
    run = board.run
    metrics = [metric for metric in metrics if metric in run.config.metric_names]
    bands = imbalance_bands(run, edges)
    bands = {"All data sets": run.datasets} | (bands if len(bands) > 1 else {})
    family_of = dict(zip(run.datasets, run.families, strict=True))
    classifiers = [as_plain(run.label("classifier", name)) for name in board.classifiers]
    return {
        "label": as_plain(title),
        "metrics": [
            {"label": as_plain(run.metric_label(m)), "direction": run.direction(m)} for m in metrics
        ],
        "classifiers": [{"label": label} for label in ("All pipelines together", *classifiers)],
        "bands": [
            {"label": label, "datasets": len(names), "families": len({family_of[n] for n in names})}
            for label, names in bands.items()
        ],
        "pipelines": [
            {"html": as_html(label), "method": as_html(method), "own": place in run.own}
            for place, (label, method) in enumerate(
                zip(run.contender_labels, board.method_labels, strict=True)
            )
        ],
        "views": [
            [
                [_rows(board.standings(metric, classifier, names)) for names in bands.values()]
                for classifier in (None, *board.classifiers)
            ]
            for metric in metrics
        ],
    }


def _rows(standings: pd.DataFrame) -> list[list[Any]]:
    rounded = [
        [round(value, digits) if math.isfinite(value) else None for value in standings[name]]
        for name, digits in DECIMALS.items()
    ]
    exact = [standings[name].tolist() for name in ("datasets", "focus", *EVENTS)]
    return [list(row) for row in zip(standings.index.tolist(), *rounded, *exact, strict=True)]
