"""Mean ranks on a line, with bars over the methods that the tests cannot tell apart."""

from typing import Any

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking
from imbench.reports.items import Plot
from imbench.reports.render import canvas

# In inches, which are also the units of the vertical axis.
BAR_STEP, LABEL_STEP = 0.07, 0.18


def critical_difference_plot(ranking: Ranking, name: str, title: str) -> Plot:
    notes = [
        f"Mean ranks over {ranking.units}; 1 is best. A bar joins those of which no two differ, by "
        f"Wilcoxon signed-rank tests with Holm's correction at {statistics.ALPHA}.",
        ranking.too_few(ranking.pairs),
        *ranking.notes(),
        *ranking.run.footnotes(),
    ]
    return Plot(name=name, title=title, notes=[*filter(None, notes)], paint=lambda: _paint(ranking))


def _paint(ranking: Ranking) -> Any:
    run, ranks, size = ranking.run, ranking.mean_ranks, len(ranking.order)
    bars = statistics.indistinct_runs(ranking.p_values < statistics.ALPHA)
    on_left = (size + 1) // 2
    first_label = BAR_STEP * (len(bars) + 1) + 0.12
    depth = first_label + LABEL_STEP * (on_left - 0.5)
    figure, (panel,) = canvas.panels(1, 1, depth + 0.55)
    looks, margin = canvas.looks(run), 0.03 * (size - 1)
    for place, (index, rank) in enumerate(zip(ranking.order, ranks, strict=True)):
        left = place < on_left
        y = first_label + LABEL_STEP * (place if left else size - 1 - place)
        edge = 1 - margin if left else size + margin
        colour = looks[index].color
        panel.plot([rank, rank, edge], [0, y, y], color=colour, linewidth=0.9, clip_on=False)
        panel.plot(rank, 0, looks[index].marker, color=colour, clip_on=False, zorder=4)
        label = canvas.shorten(run.marked_label(index), 32)
        panel.annotate(
            f"{label}  {rank:.2f}" if left else f"{rank:.2f}  {label}",
            (edge, y),
            (-3 if left else 3, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            annotation_clip=False,
        )
    for row, (first, last) in enumerate(bars):
        ends, y = [ranks[first] - margin / 4, ranks[last] + margin / 4], BAR_STEP * (row + 1.5)
        panel.plot(
            ends, [y, y], color=canvas.BLACK, linewidth=2.2, solid_capstyle="butt", clip_on=False
        )
    panel.set(xlim=(1 - margin, size + margin), ylim=(depth, 0), yticks=[])
    panel.set_xticks(range(1, size + 1, 1 + size // 13))
    panel.xaxis.tick_top()
    panel.spines[["left", "bottom"]].set_visible(False)
    panel.spines["top"].set(visible=True, bounds=(1, size))
    too_few = ", too few for the tests" if ranking.too_few(ranking.pairs) else ""
    panel.set_title(f"Mean rank over {ranking.units}{too_few}")
    return figure
