"""Mean ranks, wins and losses, and the tests across data sets."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking, rankings
from imbench.reports.analysis.run import Run
from imbench.reports.figures import critical_difference
from imbench.reports.items import Cell, Item, Table
from imbench.reports.tables.bayesian import bayesian_items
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
        yield critical_difference.critical_difference_plot(ranking, name, title)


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
        plot = critical_difference.nemenyi_plot(
            ranking, distance, f"{suffix}_critical_difference", title
        )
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
    rows: list[list[Cell | str]] = [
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
    rows: list[list[Cell | str]] = [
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


def _name_cell(ranking: Ranking, place: int) -> Cell:
    marks = ranking.run.marks(slice(None), ranking.order[place])
    return Cell(ranking.labels[place], marks=marks, tone="focus" if place in ranking.own else "")


def _p_cell(value: float) -> Cell:
    return Cell(p_value(value), bold=bool(value < statistics.ALPHA))
