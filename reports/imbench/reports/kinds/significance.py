"""Mean ranks and the tests across data sets, as tables and critical-difference diagrams."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import (
    BEATS,
    LOSES,
    MOST_NAMED,
    NO_CONTEST,
    UNTESTED,
    Ranking,
    rankings,
    wins_ties_losses,
)
from imbench.reports.analysis.run import Run
from imbench.reports.items import Item, Plot, Table, TableCell
from imbench.reports.kinds.bayesian import bayesian_items
from imbench.reports.render import canvas
from imbench.reports.wording import NO_VALUE, and_list, count, number, p_statement, p_value

# Below this the approximations in Friedman's and Iman and Davenport's tests say little.
FRIEDMAN_UNITS = 5
# Beyond this nobody can read a table of all pairs or a diagram, so they must be asked for.
MOST_SHOWN = 30
# In inches, which are also the units of a diagram's vertical axis.
FAN, BAR_STEP, LABEL_STEP, STEM_GAP = 0.14, 0.075, 0.16, 0.07
SHORTEST_AXIS = 1.6


def statistics_items(
    run: Run,
    *,
    metric: str | None = None,
    test: Literal["wilcoxon", "nemenyi", "bayesian"] = "wilcoxon",
    rope: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None,
    pairwise: bool | None = None,
    diagram: bool | None = None,
) -> Iterator[Item]:
    for suffix, ranking in rankings(run.views(), metric or run.main_metric):
        readable = len(ranking.order) <= MOST_SHOWN
        with_pairs = readable if pairwise is None else pairwise
        with_diagram = readable if diagram is None else diagram
        items: Iterable[Item]
        if not ranking.is_contest:
            items = [Item(title=f"Ranks by {ranking.subject}", notes=[NO_CONTEST])]
        elif ranking.families < 2:
            items = _wilcoxon_items(ranking, pairwise=False, diagram=False)
        elif test == "bayesian":
            items = bayesian_items(ranking, rope, diagram is not False)
        elif test == "nemenyi":
            items = _nemenyi_items(ranking, with_pairs, with_diagram)
        else:
            items = _wilcoxon_items(ranking, with_pairs, with_diagram)
        for item in items:
            item.name = f"{suffix}_{item.name}"
            item.notes += [*ranking.notes(), *ranking.run.footnotes()]
            yield item


def wilcoxon_notes(ranking: Ranking, all_pairs: bool = False) -> list[str]:
    """On the tests of the reference against its rivals, or on those of all pairs."""
    tests = len(ranking.all_duels if all_pairs else ranking.reference_duels)
    note = (
        "p is from the two-sided Wilcoxon signed-rank test, with Holm's correction for "
        f"{count(tests, 'comparison')}."
    )
    if ranking.has_failures:
        note += " It is the larger of the values with failures as losses and without them."
    return [note, *_untested_notes(ranking, all_pairs)]


def _untested_notes(ranking: Ranking, all_pairs: bool) -> list[str]:
    duels = ranking.all_duels if all_pairs else ranking.reference_duels
    needed, labels = statistics.units_needed(len(duels)), ranking.labels
    tests = f"{count(len(duels), 'Wilcoxon test')} with Holm's correction"
    if ranking.families < needed:
        return [
            f"Too few data sets: {tests} can find nothing on {ranking.units}; that takes at least "
            f"{needed}. Every pair is untested."
        ]
    untested = and_list(
        (
            f"{labels[first]} against {labels[second]}"
            for (first, second), duel in duels.items()
            if duel.outcome == UNTESTED and (all_pairs or first == ranking.reference)
        ),
        MOST_NAMED,
    )
    why = f"{tests} need at least {count(needed, ranking.unit)} with scores for both"
    return [f"Untested: {untested}. {why}."] if untested else []


def _wilcoxon_items(ranking: Ranking, pairwise: bool, diagram: bool) -> Iterator[Item]:
    duels, entries = ranking.record, range(len(ranking.order))
    p_values = np.array([duels[i].p_value if i in duels else 1.0 for i in entries])
    notes = [*wilcoxon_notes(ranking), *_friedman_notes(ranking)]
    table = _rank_table(ranking, f"Ranks by {ranking.subject}", p_values, "p_holm", notes)
    # Each row is told from its own side, and the record from the reference's.
    outcomes = [duels[i].outcome if i in duels else "" for i in entries]
    table.data["verdict"] = [{BEATS: LOSES, LOSES: BEATS}.get(each, each) for each in outcomes]
    yield table
    if not (pairwise or diagram):
        return
    p_values = np.ones((len(entries), len(entries)))
    for (first, second), duel in ranking.all_duels.items():
        p_values[first, second] = p_values[second, first] = duel.p_value
    outcomes = [duel.outcome for duel in ranking.all_duels.values()]
    if pairwise:
        table = _pairwise_table(ranking, p_values, "p_holm", wilcoxon_notes(ranking, True))
        table.data["verdict"] = outcomes
        yield table
    if diagram:
        test = f"Wilcoxon signed-rank tests with Holm's correction at {statistics.ALPHA}"
        remark = ", too few for the tests" * (set(outcomes) == {UNTESTED})
        yield Plot(
            name="critical_difference",
            title=f"Critical-difference diagram of {ranking.subject}",
            notes=[_diagram_note(ranking, test), *_untested_notes(ranking, True)],
            paint=partial(_paint, ranking, p_values, remark, None),
        )


def _nemenyi_items(ranking: Ranking, pairwise: bool, diagram: bool) -> Iterator[Item]:
    blocks = ranking.blocks()
    if len(blocks) < 2:
        note = f"Not made. It needs {count(2, ranking.unit)} on which all have scores."
        yield Item(title=f"Nemenyi's test of {ranking.subject}", notes=[note])
        yield from _wilcoxon_items(ranking, pairwise=False, diagram=False)
        return
    p_values, distance = ranking.nemenyi(), statistics.critical_difference(*blocks.shape)
    test, remarks = f"Nemenyi's test at {statistics.ALPHA}", [_iman_davenport_note(blocks)]
    if ranking.has_gaps:
        remarks.append(
            f"Both tests use only the {count(len(blocks), ranking.unit)} on which all have scores, "
            "and a pair must also differ with failures as losses. The mean ranks use every score, "
            "so the critical difference cannot be laid against them."
        )
    else:
        test += f": their mean ranks lie within the critical difference (CD) of {distance:.2f}"
    notes = [
        f"p is from Nemenyi's test, whose critical difference at {statistics.ALPHA} is "
        f"{distance:.2f} ranks. Its verdict on a pair depends on which others took part.",
        *remarks,
    ]
    title = f"Ranks by {ranking.subject}, with Nemenyi's test"
    table = _rank_table(ranking, title, p_values[ranking.reference], "p_nemenyi", notes)
    table.data["critical_difference"] = distance
    yield table
    if pairwise:
        yield _pairwise_table(ranking, p_values, "p_nemenyi", notes)
    if diagram:
        yield Plot(
            name="critical_difference",
            title=f"Nemenyi's critical-difference diagram of {ranking.subject}",
            notes=[_diagram_note(ranking, test), *remarks],
            paint=partial(_paint, ranking, p_values, "", None if ranking.has_gaps else distance),
        )


def _friedman_notes(ranking: Ranking) -> list[str]:
    blocks, whole = ranking.blocks(), " on which all have scores" * ranking.has_gaps
    if len(ranking.order) < 3:
        return []
    if len(blocks) < FRIEDMAN_UNITS:
        return [
            f"Friedman's test is left out: it needs at least {FRIEDMAN_UNITS} data sets{whole}."
        ]
    test = statistics.friedman(blocks)
    over = f", over the {count(len(blocks), ranking.unit)}{whole}" * ranking.has_gaps
    return [
        f"Friedman's test that all rank alike{over}: chi-squared = {test.statistic:.2f} with "
        f"{len(ranking.order) - 1} degrees of freedom, {p_statement(test.p_value)}."
    ]


def _iman_davenport_note(blocks: np.ndarray) -> str:
    units, methods = blocks.shape
    if units < FRIEDMAN_UNITS:
        return (
            f"Too few data sets: Iman and Davenport's test needs at least {FRIEDMAN_UNITS}, and "
            "Nemenyi's p-values are only rough."
        )
    test = statistics.iman_davenport(blocks)
    value = f"= {test.statistic:.2f}" if np.isfinite(test.statistic) else "is infinite"
    return (
        f"Iman and Davenport's test that all rank alike: F({methods - 1}, "
        f"{(methods - 1) * (units - 1)}) {value}, {p_statement(test.p_value)}."
    ) + " It finds no difference, so no pair should be declared different." * (
        test.p_value >= statistics.ALPHA
    )


def _rank_table(
    ranking: Ranking, title: str, p_values: np.ndarray, column: str, notes: list[str]
) -> Table:
    """Each entry's mean rank, and its wins, ties, losses and p-value against the reference."""
    axis, reference = ranking.run.contender_axis, ranking.reference
    tallies = wins_ties_losses(ranking.leads[:, reference])
    against = f"Wins, ties, losses and p are each row's against {ranking.labels[reference]}."
    return Table(
        title=title,
        header=[axis.capitalize(), "Mean rank", "Win / tie / loss", "p"],
        rows=[
            [
                name_cell(ranking, i),
                number(ranking.mean_ranks[i], 2),
                NO_VALUE if i == reference else " / ".join(map(str, tally)),
                NO_VALUE if i == reference else _p_cell(p_values[i]),
            ]
            for i, tally in enumerate(tallies.T)
        ],
        layout="lrrr",
        data=pd.DataFrame(
            {axis: ranking.names, "mean_rank": ranking.mean_ranks}
            | {"against": ranking.names[reference]}
            | dict(zip(["wins", "ties", "losses"], tallies, strict=True))
            | {column: p_values, "place": ranking.places}
        ),
        notes=[_table_note(ranking), against, *notes],
    )


def _pairwise_table(ranking: Ranking, p_values: np.ndarray, column: str, notes: list[str]) -> Table:
    names = np.array(ranking.names)
    first, second = np.triu_indices(len(names), 1)
    return Table(
        name="pairwise",
        title=f"All pairs, by {ranking.subject}",
        header=[ranking.run.contender_axis.capitalize(), *ranking.labels[:-1]],
        rows=[
            [name_cell(ranking, i), *(_p_cell(p) if j < i else "" for j, p in enumerate(row[:-1]))]
            for i, row in enumerate(p_values[1:], 1)
        ],
        layout="l" + "r" * (len(names) - 1),
        data=pd.DataFrame(
            {"first": names[first], "second": names[second], column: p_values[first, second]}
        ),
        notes=[_table_note(ranking), *notes],
        folded=True,
    )


def name_cell(ranking: Ranking, entry: int) -> TableCell:
    marks = ranking.run.marks(contender=ranking.order[entry])
    return TableCell(
        ranking.labels[entry], marks=marks, tone="focus" if entry in ranking.own else ""
    )


def _p_cell(value: float) -> TableCell:
    return TableCell(p_value(value), bold=bool(value < statistics.ALPHA))


def _table_note(ranking: Ranking) -> str:
    return f"Over {ranking.units}. Bold: p is below {statistics.ALPHA}."


def _diagram_note(ranking: Ranking, test: str) -> str:
    return (
        f"Mean ranks over {ranking.units}; 1 is best. A bar joins those of which no two differ, "
        f"by {test}."
    )


def _paint(ranking: Ranking, p_values: np.ndarray, remark: str, ruler: float | None) -> Any:
    run, ranks, size = ranking.run, ranking.mean_ranks, len(ranking.order)
    bars, width = statistics.indistinct_runs(p_values < statistics.ALPHA), canvas.figure_width()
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
    heading = f"Mean rank over {ranking.units}{remark}"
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
