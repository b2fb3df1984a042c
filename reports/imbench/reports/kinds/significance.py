"""Mean ranks, wins and losses, and the tests across data sets."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking, rankings
from imbench.reports.analysis.run import Run
from imbench.reports.items import Item, Plot, Table, TableCell
from imbench.reports.kinds.bayesian import bayesian_items
from imbench.reports.render import canvas
from imbench.reports.wording import NO_VALUE, count, number, p_statement, p_value

# Below this the approximations in Friedman's and Iman and Davenport's tests say little.
FRIEDMAN_UNITS = 5
# Beyond this nobody can read a table of all pairs or a diagram, so they must be asked for.
MOST_SHOWN = 30


def statistics_items(
    run: Run,
    *,
    metric: str | None = None,
    test: Literal["wilcoxon", "nemenyi", "bayesian"] = "wilcoxon",
    rope: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None,
    pairwise: bool | None = None,
    diagram: bool | None = None,
) -> Iterator[Item]:
    for suffix, ranking in rankings(run, metric or run.main_metric, pipelines=True):
        readable = len(ranking.order) <= MOST_SHOWN
        with_pairs = readable if pairwise is None else pairwise
        with_diagram = readable if diagram is None else diagram
        if len(ranking.scores) < 2:
            yield _rank_table(ranking, suffix)
        elif test == "bayesian":
            yield from bayesian_items(ranking, suffix, rope, diagram is not False)
        elif test == "nemenyi":
            yield from _nemenyi_items(ranking, suffix, with_pairs, with_diagram)
        else:
            yield from _wilcoxon_items(ranking, suffix, with_pairs, with_diagram)


def wilcoxon_note(comparisons: int) -> str:
    return (
        "p is from the two-sided Wilcoxon signed-rank test, with Holm's correction for "
        f"{count(comparisons, 'comparison')}."
    )


def _wilcoxon_items(ranking: Ranking, suffix: str, pairwise: bool, diagram: bool) -> Iterator[Item]:
    yield _rank_table(ranking, suffix)
    if pairwise:
        notes = [wilcoxon_note(ranking.pairs), ranking.too_few(ranking.pairs)]
        yield _pairwise_table(ranking, suffix, ranking.p_values, "p_holm", notes)
    if diagram:
        title = f"Critical-difference diagram of {ranking.subject}"
        name = f"{suffix}_critical_difference"
        yield critical_difference_plot(ranking, name, title)


def _nemenyi_items(ranking: Ranking, suffix: str, pairwise: bool, diagram: bool) -> Iterator[Item]:
    p_values = statistics.nemenyi(ranking.scores)
    distance = statistics.critical_difference(*ranking.scores.shape)
    notes = [
        f"p is from Nemenyi's test, whose critical difference at {statistics.ALPHA} is "
        f"{distance:.2f} ranks. Its verdict on a pair depends on which others took part.",
        _iman_davenport_note(ranking),
    ]
    title = f"Ranks by {ranking.subject}, with Nemenyi's test"
    table = _ranks(ranking, suffix, title, p_values[ranking.reference], "p_nemenyi", notes)
    table.data["critical_difference"] = distance
    yield table
    if pairwise:
        yield _pairwise_table(ranking, suffix, p_values, "p_nemenyi", notes)
    if diagram:
        title = f"Nemenyi's critical-difference diagram of {ranking.subject}"
        plot = nemenyi_plot(ranking, distance, f"{suffix}_critical_difference", title)
        plot.notes.append(notes[1])
        yield plot


def _rank_table(ranking: Ranking, name: str) -> Table:
    notes = [
        wilcoxon_note(ranking.comparisons),
        ranking.too_few(ranking.comparisons),
        _friedman_note(ranking),
    ]
    title = f"Ranks by {ranking.subject}"
    return _ranks(ranking, name, title, ranking.reference_p_values, "p_holm", notes)


def _ranks(
    ranking: Ranking, name: str, title: str, p_values: np.ndarray, column: str, notes: list[str]
) -> Table:
    """Each contender's mean rank, and its record and p-value against the reference."""
    run, reference = ranking.run, ranking.reference
    records = [
        statistics.win_tie_loss(own, ranking.scores[:, reference]) for own in ranking.scores.T
    ]
    rows: list[list[TableCell | str]] = [
        [
            _name_cell(ranking, i),
            number(ranking.mean_ranks[i], 2),
            NO_VALUE if i == reference else " / ".join(map(str, record)),
            NO_VALUE if i == reference else _p_cell(p_values[i]),
        ]
        for i, record in enumerate(records)
    ]
    data = pd.DataFrame(records, columns=["wins", "ties", "losses"]).assign(**{column: p_values})
    data.insert(0, run.contender_axis, ranking.names)
    data.insert(1, "mean_rank", ranking.mean_ranks)
    data.insert(2, "against", ranking.names[reference])
    against = f"Wins, ties, losses and p are each row's against {ranking.labels[reference]}."
    return Table(
        name=name,
        title=title,
        header=[run.contender_axis.capitalize(), "Mean rank", "Win / tie / loss", "p"],
        rows=rows,
        layout="lrrr",
        data=data,
        notes=_notes(ranking, [against, *notes]),
    )


def _friedman_note(ranking: Ranking) -> str:
    if len(ranking.order) < 3:
        return ""
    if len(ranking.scores) < FRIEDMAN_UNITS:
        return f"Friedman's test is left out: it needs at least {FRIEDMAN_UNITS} data sets."
    test = statistics.friedman(ranking.scores)
    return (
        f"Friedman's test that all rank alike: chi-squared = {test.statistic:.2f} with "
        f"{len(ranking.order) - 1} degrees of freedom, {p_statement(test.p_value)}."
    )


def _iman_davenport_note(ranking: Ranking) -> str:
    units, methods = ranking.scores.shape
    if units < FRIEDMAN_UNITS:
        return (
            f"Too few data sets: Iman and Davenport's test needs at least {FRIEDMAN_UNITS}, and "
            "Nemenyi's p-values are only rough."
        )
    test = statistics.iman_davenport(ranking.scores)
    value = f"= {test.statistic:.2f}" if np.isfinite(test.statistic) else "is infinite"
    return (
        f"Iman and Davenport's test that all rank alike: F({methods - 1}, "
        f"{(methods - 1) * (units - 1)}) {value}, {p_statement(test.p_value)}."
    ) + " It finds no difference, so no pair should be declared different." * (
        test.p_value >= statistics.ALPHA
    )


def _pairwise_table(
    ranking: Ranking, suffix: str, p_values: np.ndarray, column: str, notes: list[str]
) -> Table:
    rows: list[list[TableCell | str]] = [
        [
            _name_cell(ranking, i),
            *(_p_cell(p) if j < i else "" for j, p in enumerate(p_values[i, :-1])),
        ]
        for i in range(1, len(p_values))
    ]
    names = np.array(ranking.names)
    first, second = np.triu_indices(len(names), 1)
    return Table(
        name=f"{suffix}_pairwise",
        title=f"All pairs, by {ranking.subject}",
        header=[ranking.run.contender_axis.capitalize(), *ranking.labels[:-1]],
        rows=rows,
        layout="l" + "r" * (len(names) - 1),
        data=pd.DataFrame(
            {"first": names[first], "second": names[second], column: p_values[first, second]}
        ),
        notes=_notes(ranking, notes),
        folded=True,
    )


def _notes(ranking: Ranking, notes: list[str]) -> list[str]:
    opening = f"Over {ranking.units}. Bold: p is below {statistics.ALPHA}."
    return [opening, *filter(None, notes), *ranking.notes(), *ranking.run.footnotes()]


def _name_cell(ranking: Ranking, place: int) -> TableCell:
    marks = ranking.run.marks(slice(None), ranking.order[place])
    return TableCell(
        ranking.labels[place], marks=marks, tone="focus" if place in ranking.own else ""
    )


def _p_cell(value: float) -> TableCell:
    return TableCell(p_value(value), bold=bool(value < statistics.ALPHA))


# In inches, which are also the units of the vertical axis.
FAN, BAR_STEP, LABEL_STEP, STEM_GAP = 0.14, 0.075, 0.16, 0.07
SHORTEST_AXIS = 1.6


def critical_difference_plot(ranking: Ranking, name: str, title: str) -> Plot:
    """The diagram for Wilcoxon's tests of all pairs."""
    too_few = ranking.too_few(ranking.pairs)
    test = f"Wilcoxon signed-rank tests with Holm's correction at {statistics.ALPHA}"
    differs = ranking.p_values < statistics.ALPHA
    heading = f"Mean rank over {ranking.units}" + ", too few for the tests" * bool(too_few)
    paint = partial(_paint, ranking, differs, heading, None)
    return Plot(name=name, title=title, notes=_diagram_notes(ranking, test, too_few), paint=paint)


def nemenyi_plot(ranking: Ranking, critical_difference: float, name: str, title: str) -> Plot:
    """Demšar's diagram, in which mean ranks differ if they lie further apart than the ruler."""
    test = (
        f"Nemenyi's test at {statistics.ALPHA}: their mean ranks lie within the critical "
        f"difference (CD) of {critical_difference:.2f}"
    )
    differs = np.abs(ranking.mean_ranks[:, None] - ranking.mean_ranks) > critical_difference
    heading = f"Mean rank over {ranking.units}"
    paint = partial(_paint, ranking, differs, heading, critical_difference)
    return Plot(name=name, title=title, notes=_diagram_notes(ranking, test), paint=paint)


def _diagram_notes(ranking: Ranking, test: str, *further: str) -> list[str]:
    return [
        f"Mean ranks over {ranking.units}; 1 is best. A bar joins those of which no two differ, "
        f"by {test}.",
        *filter(None, further),
        *ranking.notes(),
        *ranking.run.footnotes(),
    ]


def _paint(ranking: Ranking, differs: np.ndarray, heading: str, ruler: float | None) -> Any:
    run, ranks, size = ranking.run, ranking.mean_ranks, len(ranking.order)
    bars, width = statistics.indistinct_runs(differs), canvas.figure_width()
    most = min(56, canvas.characters(width - SHORTEST_AXIS + 0.6) - 6)
    labels = [canvas.shorten(run.marked_label(index), most) for index in ranking.order]
    label_width = canvas.text_width(f"{label} 00.00" for label in labels)
    # In a narrow column all labels go on the left, to leave room for the axis.
    sides = 2 if width - 2 * label_width >= max(SHORTEST_AXIS, STEM_GAP * size) else 1
    on_left = -(-size // sides)
    first_label = FAN + BAR_STEP * len(bars) + 0.12
    depth = first_label + LABEL_STEP * (on_left - 0.5)
    figure, (panel,) = canvas.panels(1, 1, depth + 0.6 + 0.25 * bool(ruler))

    ranks_per_inch = (size - 1) / (width - sides * label_width)
    stems = _spread(ranks, min(STEM_GAP * ranks_per_inch, 0.8))
    edges = min(1, stems[0]) - 0.06 * ranks_per_inch, max(size, stems[-1]) + 0.06 * ranks_per_inch
    looks = canvas.looks(run)
    for place, (index, rank, stem) in enumerate(zip(ranking.order, ranks, stems, strict=True)):
        left, look, label = place < on_left, looks[index], labels[place]
        end = edges[not left], first_label + LABEL_STEP * (place if left else size - 1 - place)
        x, y = [rank, stem, stem, end[0]], [0, FAN - 0.03, end[1], end[1]]
        panel.plot(x, y, color=look.color, marker=look.marker, markevery=[0], lw=0.8, clip_on=False)
        panel.annotate(
            f"{label}  {rank:.2f}" if left else f"{rank:.2f}  {label}",
            end,
            (-3 if left else 3, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            weight="bold" if index in run.own else "normal",
            annotation_clip=False,
        )
    for row, (first, last) in enumerate(bars):
        y = [FAN + BAR_STEP * (row + 0.5)] * 2
        ends = {"marker": "o", "ms": 2, "solid_capstyle": "butt", "clip_on": False}
        panel.plot(stems[[first, last]], y, color=canvas.BLACK, lw=2, gid="bar", **ends)
    panel.set(xlim=edges, ylim=(depth, 0))
    _rank_axis(panel, size, step=int(np.ceil(0.25 * ranks_per_inch)))
    panel.set_xlabel(canvas.wrap(heading, width), loc="right" if sides == 1 else "center")
    if ruler:
        _ruler(panel, ruler, size)
    return figure


def _spread(ranks: np.ndarray, gap: float) -> np.ndarray:
    """Places at least ``gap`` apart, so that a bar ends clear of the next stem even in a tie."""
    steps = gap * np.arange(len(ranks))
    packed = ranks - steps
    return steps + (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2


def _rank_axis(panel: Any, size: int, step: int) -> None:
    panel.set(xticks=range(1, size + 1, max(step, 1)), yticks=[], facecolor="none")
    panel.grid(False)
    panel.xaxis.tick_top()
    panel.xaxis.set_label_position("top")
    panel.spines[["left", "bottom", "right"]].set_visible(False)
    panel.spines["top"].set(visible=True, bounds=(1, size), edgecolor=canvas.BLACK, linewidth=0.6)


def _ruler(panel: Any, length: float, size: int) -> None:
    """Between the axis's numbers and its title. It stops at the axis's end, with an arrow."""
    y, end = -0.3, min(1 + length, size)
    line = {"color": canvas.BLACK, "lw": 1, "clip_on": False, "in_layout": False}
    panel.plot([1, end], [y, y], marker="|", markevery=[0], gid="ruler", **line)
    panel.plot(end, y, marker="|" if end == 1 + length else ">", **line)
    panel.text(1, y - 0.04, f"CD = {length:.2f}", va="bottom", in_layout=False)
    panel.xaxis.labelpad = 22
