"""The leaderboard: its opening words, the explorer's data, its tables and its figure."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.ranking import DRAWS, FEWEST_FAMILIES, NO_CONTEST, Ranking
from imbench.reports.analysis.run import Run, Unavailable, mark_notes
from imbench.reports.items import Explorer, Item, Plot, Table, TableCell, Text
from imbench.reports.kinds.ranks import imbalance_bands
from imbench.reports.kinds.verdict import MEANING, standing
from imbench.reports.render import canvas
from imbench.reports.render.maths import as_html, as_plain
from imbench.reports.wording import NO_VALUE, and_list, count, number
from imbench.results.columns import FAILURES

METRICS = ("gmean", "f1", "average_precision", "brier")
# What can befall a pipeline on a data set. "too_large" is a skip through max_rows.
EVENTS = ("too_large", "skipped", "timeout", "failed", "fallback", "unchanged", "reused")
DECIMALS = {"place": 0, "mean_rank": 3, "rank_low": 2, "rank_high": 2, "win_rate": 4, "mean": 6}
MOST_RIVALS_NAMED = 25
RULES = [
    "Every two entries meet once on each family of related data sets, and the better mean score "
    "wins; a tie counts half. The win rate is an entry's share of wins, averaged over its rivals. "
    "Its mean rank is 1 if it wins every meeting.",
    f"The interval holds 95% of the mean ranks in {DRAWS:,} bootstrap samples of the families. It "
    f"needs at least {FEWEST_FAMILIES} families.",
    "A data set on which an entry was skipped counts neither for nor against it. A failure or a "
    "timeout counts as a loss. An entry with scores on fewer than half of the sets is not ranked.",
]


class Board:
    """A run's pipelines, and as ``fields`` the methods of each classifier that has several."""

    def __init__(self, run: Run, metrics: list[str]) -> None:
        self.run = run = run.across("pipeline")
        self.metrics = metrics[:1] + [m for m in metrics[1:] if m in run.config.metric_names]
        pairs = frozenset(run.pair(j, 0) for j in range(len(run.contenders)))
        self.methods = replace(run.across("method"), pairs=pairs)
        self.fields = [view for _, view in self.methods.by_context() if len(view.contenders) > 1]
        self.rank, self._events = cache(Ranking), cache(_events)
        self.ranking = self.rank(run, metrics[0])
        families, sets = len(set(run.families)), len(run.datasets)
        self.size = count(sets, "data set") + f" in {count(families, 'family')}" * (families < sets)

    def standings(self, view: Run, metric: str, datasets: Sequence[str] = ()) -> pd.DataFrame:
        """A row for each contender of ``run`` or of a field, best first, under its index there."""
        is_part = 0 < len(datasets) < len(view.datasets)
        ranking = Ranking(view, metric, datasets) if is_part else self.rank(view, metric)
        outcomes = np.full(len(view.contenders), "", dtype=object)
        for rival, duel in ranking.record.items() if ranking.own else ():
            outcomes[ranking.order[rival]] = duel.outcome
        low, high = ranking.intervals
        numbers = {"mean": ranking.means, "place": ranking.places, "mean_rank": ranking.mean_ranks}
        numbers |= {"rank_low": low, "rank_high": high, "win_rate": ranking.win_rates}
        columns = (
            {event: had[ranking.rows].sum(axis=0) for event, had in self._events(view).items()}
            | {"datasets": ranking.completed, "focus": outcomes}
            | {name: ranking.by_contender(values) for name, values in numbers.items()}
        )
        rest = np.argsort(-ranking.completed, kind="stable").tolist()
        order = list(dict.fromkeys([*ranking.order, *rest]))
        return pd.DataFrame({name: values[order] for name, values in columns.items()}, order)


def _events(run: Run) -> dict[str, np.ndarray]:
    """For each of ``EVENTS``, by [data set, contender], whether it befell any fold."""
    folds = run.folds_with | {"reused": run.count_folds(run.attempted.loc[run.origins.index])}
    events = {event: found[..., 0] > 0 for event, found in folds.items()}
    rows = [run.facts[name].rows if name in run.facts else 0 for name in run.datasets]
    methods, classifiers = run.config.methods, run.config.classifiers
    limits = [
        min(methods[method].max_rows or np.inf, classifiers[classifier].max_rows or np.inf)
        for method, classifier in (run.pair(j, 0) for j in range(len(run.contenders)))
    ]
    events["too_large"] = events["skipped"] & np.greater.outer(rows, limits)
    events["skipped"] &= ~events["too_large"]
    return {event: events[event] for event in EVENTS}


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
    boards = {path: Board(part, metrics) for path, part in run.with_parts() if len(part.attempted)}
    titles = _titles(boards)
    prefixes = {board: f"{titles[path]}: " * (len(boards) > 1) for path, board in boards.items()}
    sentences = [prefix + _finding(board) for board, prefix in prefixes.items()]
    contests = {path: board for path, board in boards.items() if board.ranking.is_contest}
    if not contests:
        causes = [note for board in boards.values() for note in board.ranking.unranked_notes()]
        raise Unavailable(" ".join([NO_CONTEST, *causes]))
    notes = [note for board, prefix in prefixes.items() for note in _notes(board, prefix)]
    yield Text(title=sentences[0], paragraphs=sentences[1:], notes=list(dict.fromkeys(notes)))
    data = partial(_explorer_data, {titles[p]: board for p, board in contests.items()}, edges)
    yield Explorer(title="The board", notes=list(RULES), data=data)
    if paragraphs := [prefix + text for b, prefix in prefixes.items() for text in _records(b)]:
        title = f"Whom the focus beats, ties and loses to, by {run.metric_label(metrics[0])}"
        yield Text(title=title, paragraphs=paragraphs, notes=[MEANING], folded=True)
    for index, (path, board) in enumerate(contests.items()):
        order = board.standings(board.run, metrics[0]).index
        shown = list(dict.fromkeys([*order[:top], *order[order.isin(board.run.own)][:1]]))
        items: list[Item] = [_pipeline_table(board, shown), _plot(board, shown)]
        items += [_method_table(board)] if board.fields else []
        for item in items:
            item.folded = bool(index) or item is not items[0]
            item.name, item.files_only = f"{path}_{item.name}", True
            item.title = f"{titles[path]}. {item.title}" if len(boards) > 1 else item.title
        yield from items


def _titles(boards: dict[str, Board]) -> dict[str, str]:
    """By the kind of data, if that tells the boards apart."""
    kinds = {
        path: "Multi-class" if board.run.multiclass_datasets else "Two-class"
        for path, board in boards.items()
        if board.run.multiclass_datasets in ([], board.run.datasets)
    }
    if len(set(kinds.values())) == len(boards):
        return kinds
    return {path: path or "Main board" for path in boards}


def _finding(board: Board) -> str:
    ranking = board.ranking
    if not ranking.is_contest:
        return "Fewer than two pipelines can be ranked."
    first = list(itertools.compress(ranking.labels, ranking.places == 1))
    leads = f"{and_list(first, 3)} {'leads' if len(first) == 1 else 'share the lead'}"
    metric = board.run.metric_label(ranking.metric)
    field = f"{count(len(ranking.order), 'pipeline')} by {metric}, on {board.size}"
    if not ranking.own:
        return f"{leads} among {field}." + " The focus is not ranked." * bool(board.run.own)
    label, place = ranking.labels[ranking.reference], ranking.places[ranking.reference]
    return f"{label} is in place {place} of {field}" + f"; {leads}" * (first != [label]) + "."


def _records(board: Board) -> Iterator[str]:
    """A method is judged among the methods, and a classifier among all pipelines."""
    for view in [field for field in board.fields if field.own] or [board.run]:
        ranking = board.rank(view, board.metrics[0])
        if view.own:
            yield " ".join([standing(ranking, MOST_RIVALS_NAMED), *ranking.unranked_notes()])


def _notes(board: Board, prefix: str) -> Iterator[str]:
    run, cells = board.run, count(len(board.run.attempted), "cell")
    yield from run.manifest.notes
    if len(run.origins):
        sources = and_list(run.origins.unique(), 3)
        yield f"{prefix}{len(run.origins):,} of {cells} were reused from {sources}."
    if lost := int(run.attempted["status"].isin(FAILURES).sum()):
        yield f"{prefix}{lost:,} of {cells} failed or timed out."
    yield from (prefix + note for note in board.ranking.unranked_notes())


def _explorer_data(boards: Mapping[str, Board], edges: list[float] | None) -> dict[str, Any]:
    """What explorer.js reads. ``views`` is [metric][classifier][band], with rows of ``columns``."""
    return {
        "columns": ["entry", *DECIMALS, "datasets", "focus", *EVENTS],
        "boards": [_explorer_board(title, board, edges) for title, board in boards.items()],
    }


def _explorer_board(title: str, board: Board, edges: list[float] | None) -> dict[str, Any]:
    run, views = board.run, [board.run, *board.fields]
    bands = imbalance_bands(run, edges)
    bands = {"All data sets": run.datasets} | (bands if len(bands) > 1 else {})
    family_of = dict(zip(run.datasets, run.families, strict=True))
    return {
        "label": as_plain(title),
        "metrics": [
            {"label": as_plain(run.metric_label(metric)), "direction": run.direction(metric)}
            for metric in board.metrics
        ],
        "classifiers": [
            {"label": "All pipelines together" if view is run else as_plain(view.context_labels[0])}
            | {"names": [as_html(label) for label in view.contender_labels], "own": view.own}
            for view in views
        ],
        "bands": [
            {"label": label, "datasets": len(names), "families": len({family_of[n] for n in names})}
            for label, names in bands.items()
        ],
        "views": [
            [[_rows(board.standings(v, metric, names)) for names in bands.values()] for v in views]
            for metric in board.metrics
        ],
    }


def _rows(standings: pd.DataFrame) -> list[list[Any]]:
    rounded = [
        [round(value, digits) if math.isfinite(value) else None for value in standings[name]]
        for name, digits in DECIMALS.items()
    ]
    exact = [standings[name].tolist() for name in ("datasets", "focus", *EVENTS)]
    return [list(row) for row in zip(standings.index.tolist(), *rounded, *exact, strict=True)]


def _pipeline_table(board: Board, shown: list[int]) -> Table:
    run, (metric, *others) = board.run, board.metrics
    names = _name_cells(run)
    places = [board.standings(run, other)["place"] for other in others]
    further = [f"Place by {run.metric_label(other)}" for other in others]
    return Table(
        title=f"The leading pipelines by {run.metric_label(metric)}",
        header=["Pipeline", "Place", "Mean rank (95% interval)", "Win rate", *further, "Data sets"],
        rows=[
            [
                names[j],
                number(row["place"], 0),
                _rank(row),
                f"{row['win_rate']:.0%}" if math.isfinite(row["win_rate"]) else NO_VALUE,
                *(number(column[j], 0) for column in places),
                str(row["datasets"]),
            ]
            for j, row in board.standings(run, metric).loc[shown].iterrows()
        ],
        layout="l" + "r" * (len(further) + 4),
        data=_data(board, [run]),
        notes=[
            f"{len(shown)} of {count(len(names), 'pipeline')}, on {board.size}.",
            *RULES,
            *board.ranking.unranked_notes(),
            *_mark_notes([names[j] for j in shown]),
        ],
    )


def _method_table(board: Board) -> Table:
    metric, fields = board.metrics[0], board.fields
    methods = board.methods.only("classifier", [field.contexts[0] for field in fields])
    names = dict(zip(methods.contenders, _name_cells(methods), strict=True))
    tables = [board.standings(f, metric).rename(index=f.contenders.__getitem__) for f in fields]
    # Win rates can be averaged over fields of different sizes, and ranks cannot.
    rates = pd.concat(tables)["win_rate"].groupby(level=0).mean().round(9)
    order = rates.sort_values(ascending=False, kind="stable").index

    def cell(row: Any) -> TableCell:
        return TableCell(_rank(row), bold=bool(row["place"] == 1))

    return Table(
        name="methods",
        title=f"Mean rank of the methods by {methods.metric_label(metric)}, for each classifier",
        header=["Method", *methods.context_labels],
        rows=[[names[m], *(cell(t.loc[m]) if m in t.index else "" for t in tables)] for m in order],
        layout="l" + "r" * len(tables),
        data=_data(board, fields),
        notes=[
            f"With 95% intervals, on {board.size}. Each column is ranked alone; bold is its best.",
            *RULES,
            *(
                f"{field.context_labels[0]}: {note}"
                for field in fields
                for note in board.rank(field, metric).unranked_notes()
            ),
            *_mark_notes([names[method] for method in order]),
        ],
    )


def _data(board: Board, views: list[Run]) -> pd.DataFrame:
    tables = []
    for metric, view in itertools.product(board.metrics, views):
        table = board.standings(view, metric)
        pairs = [view.pair(j, 0) for j in table.index]
        names = pd.DataFrame(pairs, table.index, ["method", "classifier"])
        tables.append(names.assign(metric=metric).join(table))
    return pd.concat(tables, ignore_index=True)


def _name_cells(run: Run) -> list[TableCell]:
    reused = set(run.attempted.loc[run.origins.index, run.contender_axis])
    return [
        TableCell(
            run.contender_labels[j],
            bold=j in run.own,
            marks=run.marks(contender=j) + "*" * (name in reused),
            tone="focus" if j in run.own else "",
        )
        for j, name in enumerate(run.contenders)
    ]


def _mark_notes(cells: list[TableCell]) -> list[str]:
    used = "".join(cell.marks for cell in cells)
    return mark_notes(used) + ["* Scores reused from another run."] * ("*" in used)


def _rank(row: Any) -> str:
    interval = f" ({number(row['rank_low'], 1)} to {number(row['rank_high'], 1)})"
    return number(row["mean_rank"], 1) + interval * math.isfinite(row["rank_low"])


def _plot(board: Board, shown: list[int]) -> Plot:
    run = board.run
    return Plot(
        title="Mean ranks of the leading pipelines",
        notes=[
            f"{len(shown)} of {count(len(run.contenders), 'pipeline')}, on {board.size}, in the "
            f"order of {run.metric_label(board.metrics[0])}. Lines are 95% intervals.",
            *RULES,
        ],
        paint=partial(_paint, board, shown),
    )


def _paint(board: Board, shown: list[int]) -> Any:
    run, metrics, width = board.run, board.metrics, canvas.figure_width()
    height = 0.75 + 0.17 * len(shown)
    figure, axes = canvas.panels(len(metrics), 5, height, narrowest=1.3, sharex=True, sharey=True)
    is_own, rows = np.isin(shown, run.own), np.arange(len(shown))
    colours = np.where(is_own, canvas.VERMILION, canvas.BLUE)
    labels = []
    for i, sets in board.standings(run, metrics[0])["datasets"][shown].items():
        coverage = f" ({sets} sets)" * (sets < len(run.datasets))
        most = min(48, canvas.characters(0.6 * width)) - len(coverage)
        labels.append(canvas.shorten(run.contender_labels[i], most) + coverage)
    margin = canvas.text_width(labels) / canvas.columns_of(axes)
    for panel, metric in zip(axes, metrics, strict=True):
        table = board.standings(run, metric).loc[shown]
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
    key = f"Mean rank among {len(board.ranking.order)} pipelines (1 is best), with 95% interval"
    figure.supxlabel(canvas.wrap(key, width))
    return figure
