"""Mean ranks, wins and losses, and the tests across data sets."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking, rankings
from imbench.reports.analysis.run import Run
from imbench.reports.figures.critical_difference import critical_difference_plot
from imbench.reports.items import Cell, Item, Table
from imbench.reports.wording import NO_VALUE, count, number, p_value

# Below this the chi-squared approximation in Friedman's test says little.
FRIEDMAN_UNITS = 5


def statistics_items(
    run: Run, *, metric: str | None = None, pairwise: bool = True, diagram: bool = True
) -> Iterator[Item]:
    for suffix, ranking in rankings(run, metric or run.main_metric):
        subject = ranking.subject
        yield _rank_table(ranking, suffix, f"Ranks by {subject}")
        if len(ranking.scores) < 2:
            continue
        if pairwise:
            yield _pairwise_table(ranking, f"{suffix}_pairwise", f"All pairs, by {subject}")
        if diagram:
            title = f"Critical-difference diagram of {subject}"
            yield critical_difference_plot(ranking, f"{suffix}_critical_difference", title)


def _rank_table(ranking: Ranking, name: str, title: str) -> Table:
    run, size = ranking.run, len(ranking.order)
    if ranking.focus is None:
        # The leader was chosen by these scores, so its tests count among all pairs.
        reference, comparisons, p_values = 0, ranking.pairs, ranking.p_values[0]
    else:
        reference, comparisons = ranking.focus, size - 1
        p_values = ranking.p_values_against_focus(reference)
    records = [
        statistics.win_tie_loss(own, ranking.scores[:, reference]) for own in ranking.scores.T
    ]
    rows: list[list[Cell | str]] = [
        [
            Cell(label, marks=run.marks(slice(None), ranking.order[i])),
            number(ranking.mean_ranks[i], 2),
            NO_VALUE if i == reference else " / ".join(map(str, records[i])),
            NO_VALUE if i == reference else _p_cell(p_values[i]),
        ]
        for i, label in enumerate(ranking.labels)
    ]
    data = pd.DataFrame(records, columns=["wins", "ties", "losses"]).assign(p_holm=p_values)
    data.insert(0, run.contender_axis, [run.contenders[i] for i in ranking.order])
    data.insert(1, "mean_rank", ranking.mean_ranks)
    data.insert(2, "against", run.contenders[ranking.order[reference]])
    notes = [
        f"Wins, ties and losses are each row's against {ranking.labels[reference]}, over "
        f"{ranking.units}. p is from the two-sided Wilcoxon signed-rank test, with Holm's "
        f"correction for {count(comparisons, 'comparison')}; bold is below {statistics.ALPHA}.",
        ranking.too_few(comparisons),
        _friedman_note(ranking),
    ]
    return Table(
        name=name,
        title=title,
        header=[run.contender_axis.capitalize(), "Mean rank", "Win / tie / loss", "p"],
        rows=rows,
        layout="lrrr",
        data=data,
        notes=[*filter(None, notes), *ranking.notes(), *run.footnotes()],
    )


def _friedman_note(ranking: Ranking) -> str:
    if len(ranking.order) < 3:
        return ""
    if len(ranking.scores) < FRIEDMAN_UNITS:
        return f"Friedman's test is left out: it needs at least {FRIEDMAN_UNITS} data sets."
    test = statistics.friedman(ranking.scores)
    shown = p_value(test.p_value)
    return (
        f"Friedman's test that all rank alike: chi-squared = {test.statistic:.2f} with "
        f"{len(ranking.order) - 1} degrees of freedom, p {'' if '<' in shown else '= '}{shown}."
    )


def _pairwise_table(ranking: Ranking, name: str, title: str) -> Table:
    run, p_values = ranking.run, ranking.p_values
    rows: list[list[Cell | str]] = [
        [
            Cell(ranking.labels[i], marks=run.marks(slice(None), ranking.order[i])),
            *(_p_cell(p) if j < i else "" for j, p in enumerate(p_values[i, :-1])),
        ]
        for i in range(1, len(p_values))
    ]
    names = np.array(run.contenders)[ranking.order]
    first, second = np.triu_indices(len(names), 1)
    notes = [
        f"p-values of two-sided Wilcoxon signed-rank tests over {ranking.units}, with Holm's "
        f"correction for {count(ranking.pairs, 'pair')}; bold is below {statistics.ALPHA}.",
        ranking.too_few(ranking.pairs),
    ]
    return Table(
        name=name,
        title=title,
        header=[run.contender_axis.capitalize(), *ranking.labels[:-1]],
        rows=rows,
        layout="l" + "r" * (len(names) - 1),
        data=pd.DataFrame(
            {"first": names[first], "second": names[second], "p_holm": p_values[first, second]}
        ),
        notes=[*filter(None, notes), *ranking.notes(), *run.footnotes()],
    )


def _p_cell(value: float) -> Cell:
    return Cell(p_value(value), bold=bool(value < statistics.ALPHA))
