"""Mean rank against cost, and how it changes with imbalance and classifier."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.ranking import NO_CONTEST, Ranking, rankings
from imbench.reports.analysis.run import Run
from imbench.reports.items import Item, Plot, Table, TableCell
from imbench.reports.kinds.overview import seconds
from imbench.reports.render import canvas
from imbench.reports.wording import NO_VALUE, number
from imbench.results.columns import TIMINGS

ROW_HEIGHT = 0.19
RATIO_EDGES = (3.0, 9.0, 20.0)


def rank_cost_items(run: Run, *, metric: str | None = None) -> Iterator[Item]:
    for suffix, ranking in rankings(run.by_context(), metric or run.main_metric):
        title = f"Rank against cost, by {ranking.subject}"
        if not ranking.is_contest:
            yield Item(title=title, notes=[NO_CONTEST, *ranking.notes()])
            continue
        context = ranking.run
        times = context.summary(seconds(context, TIMINGS)).complete_mean[:, ranking.order, 0]
        by_family = pd.DataFrame(np.log(times.clip(min=1e-6))).groupby(context.families).mean()
        cost = np.exp(by_family.mean().to_numpy())
        ranks = ranking.mean_ranks
        beaten = ((ranks[:, None] >= ranks) & (cost[:, None] > cost)).any(axis=1)
        notes = [
            f"Over {ranking.units}. Cost is the geometric mean of a fold's whole time, on the data "
            "sets that were completed. Bold: nothing that ranks as well is cheaper.",
            *ranking.notes(),
            *context.footnotes(),
        ]
        paint = partial(_paint_cost, ranking, cost, beaten)
        yield Plot(name=suffix, title=title, notes=notes, paint=paint)
        yield Table(
            name=suffix,
            title=title,
            header=[run.contender_axis.capitalize(), "Mean rank", "Milliseconds"],
            rows=[
                [
                    TableCell(ranking.labels[i], not beaten[i], context.marks(contender=index)),
                    number(ranks[i], 2),
                    number(1000 * cost[i], 1),
                ]
                for i, index in enumerate(ranking.order)
            ],
            layout="lrr",
            data=pd.DataFrame(
                {run.contender_axis: ranking.names, "mean_rank": ranks, "seconds": cost}
            ),
            notes=list(notes),
        )


def _paint_cost(ranking: Ranking, cost: np.ndarray, beaten: np.ndarray) -> Any:
    """A row per method, since labels in a scatter plot would collide."""
    size, looks = len(ranking.order), canvas.looks(ranking.run)
    height = 0.7 + ROW_HEIGHT * size
    figure, (left, right) = canvas.panels(2, 2, height, narrowest=1, sharey=True)
    for panel, values in ((left, ranking.mean_ranks), (right, 1000 * cost)):
        for row, index in enumerate(ranking.order):
            panel.plot(values[row], row, looks[index].marker, color=looks[index].color, ms=5)
        panel.grid()
    most = min(40, canvas.characters(0.45 * figure.get_figwidth()))
    labels = [canvas.shorten(ranking.run.marked_label(index), most) for index in ranking.order]
    left.set_yticks(range(size), labels)
    for label, is_beaten in zip(left.get_yticklabels(), beaten, strict=True):
        label.set_fontweight("normal" if is_beaten else "bold")
    room = figure.get_figwidth() / 4
    left.set(ylim=(size - 0.4, -0.6), xlabel=canvas.wrap("Mean rank (1 is best)", room))
    right.set_xlabel(canvas.wrap("Milliseconds per fold", room))
    canvas.use_log_x(right)
    return figure


def rank_by_classifier_items(run: Run, *, metric: str | None = None) -> Iterator[Item]:
    metric = metric or run.main_metric
    columns = {
        found.run.context_labels[0]: found for _, found in rankings(run.by_context(), metric)
    }
    title = f"Mean rank by {run.metric_label(metric)}, for each {run.context_axis}"
    yield from _rank_grid(run, columns, "", title)


def rank_by_imbalance_items(
    run: Run, *, metric: str | None = None, edges: list[float] | None = None
) -> Iterator[Item]:
    """``edges`` cut the data sets into bands of negatives per positive."""
    metric = metric or run.main_metric
    for suffix, context in run.by_context():
        columns = {
            band: Ranking(context.only("dataset", names), metric)
            for band, names in imbalance_bands(context, edges).items()
        }
        title = f"Mean rank by {run.metric_label(metric)} {context.setting}, by imbalance ratio"
        if len(context.contenders) > 1:
            yield from _rank_grid(context, columns, suffix, title)


def imbalance_bands(run: Run, edges: Sequence[float] | None) -> dict[str, list[str]]:
    cuts = sorted(edges or RATIO_EDGES)
    labels = [
        f"Ratio under {cuts[0]:g}",
        *(f"Ratio {low:g} to {high:g}" for low, high in itertools.pairwise(cuts)),
        f"Ratio from {cuts[-1]:g}",
    ]
    bands: dict[str, list[str]] = {label: [] for label in labels}
    for name in run.facts:
        bands[labels[np.digitize(run.imbalance_ratio(name), cuts)]].append(name)
    return {label: names for label, names in bands.items() if names}


def _rank_cells(ranking: Ranking) -> dict[str, TableCell]:
    ranks, places = map(ranking.by_contender, (ranking.mean_ranks, ranking.places))
    return {
        name: TableCell(number(ranks[j], 1), bool(places[j] == 1), ranking.run.marks(contender=j))
        for j, name in enumerate(ranking.run.contenders)
    }


def _rank_grid(run: Run, columns: dict[str, Ranking], name: str, title: str) -> Iterator[Item]:
    notes = [
        "Rank 1 is best. Each column is ranked alone, with one vote per family.",
        *(f"{key}: {note}" for key, ranking in columns.items() for note in ranking.gap_notes()),
        *run.footnotes(),
    ]
    if not any(ranking.is_contest for ranking in columns.values()):
        yield Item(title=title, notes=[NO_CONTEST, *notes[1:]])
        return
    by_column = [_rank_cells(ranking) for ranking in columns.values()]
    shown = [name for name in run.contenders if any(name in column for column in by_column)]
    ranks = pd.DataFrame(
        {key: pd.Series(found.mean_ranks, found.names) for key, found in columns.items()}, shown
    )
    ranks = ranks.loc[ranks.mean(axis=1).sort_values(kind="stable").index]
    cells = [[column.get(row, TableCell(NO_VALUE)) for column in by_column] for row in ranks.index]
    labels = [run.contender_labels[run.contenders.index(row)] for row in ranks.index]

    def paint() -> Any:
        width = min(canvas.WIDTH, 2.2 + 1.1 * len(columns))
        figure, (panel,) = canvas.panels(1, 1, 0.7 + ROW_HEIGHT * len(labels), width)
        width = figure.get_figwidth()
        names = [
            canvas.shorten(label, min(40, canvas.characters(0.45 * width))) for label in labels
        ]
        room = (width - canvas.text_width(names) - 0.1) / len(columns)
        # The scale runs on past the best rank, so that black text stays readable on every cell.
        worst, span = ranks.max(axis=None), np.ptp(ranks.stack().dropna()) or 1
        panel.pcolormesh(
            ranks, cmap="Blues_r", vmin=worst - 1.8 * span, vmax=worst, ec="white", lw=0.5
        )
        for (i, j), cell in np.ndenumerate(np.array(cells, dtype=object)):
            weight = "bold" if cell.bold else "normal"
            panel.text(
                j + 0.5, i + 0.53, cell.text + cell.marks, ha="center", va="center", weight=weight
            )
        headings = [
            f"{canvas.wrap(label, room, most_lines=4)}\nn = {ranking.families}"
            for label, ranking in columns.items()
        ]
        panel.set_xticks(np.arange(len(columns)) + 0.5, headings)
        panel.set_yticks(np.arange(len(labels)) + 0.5, names)
        panel.invert_yaxis()
        panel.grid(False)
        panel.tick_params(length=0, labeltop=True, labelbottom=False)
        panel.spines[:].set_visible(False)
        return figure

    yield Plot(name=name, title=title, notes=[*notes, "n is the number of votes."], paint=paint)
    rows: list[list[TableCell | str]] = [
        [label, *row] for label, row in zip(labels, cells, strict=True)
    ]
    rows.append(["Votes", *(str(ranking.families) for ranking in columns.values())])
    yield Table(
        name=name,
        title=title,
        header=[run.contender_axis.capitalize(), *columns],
        rows=rows,
        layout="l" + "r" * len(columns),
        data=ranks.rename_axis(run.contender_axis).reset_index(),
        summary_rows=1,
        notes=notes,
    )
