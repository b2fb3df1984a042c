"""Mean ranks on a line, with bars over the methods that the tests cannot tell apart."""

from functools import partial
from typing import Any

import numpy as np

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking
from imbench.reports.items import Plot
from imbench.reports.render import canvas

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
    return Plot(name=name, title=title, notes=_notes(ranking, test, too_few), paint=paint)


def nemenyi_plot(ranking: Ranking, critical_difference: float, name: str, title: str) -> Plot:
    """Demšar's diagram, in which mean ranks differ if they lie further apart than the ruler."""
    test = (
        f"Nemenyi's test at {statistics.ALPHA}: their mean ranks lie within the critical "
        f"difference (CD) of {critical_difference:.2f}"
    )
    differs = np.abs(ranking.mean_ranks[:, None] - ranking.mean_ranks) > critical_difference
    heading = f"Mean rank over {ranking.units}"
    paint = partial(_paint, ranking, differs, heading, critical_difference)
    return Plot(name=name, title=title, notes=_notes(ranking, test), paint=paint)


def _notes(ranking: Ranking, test: str, *further: str) -> list[str]:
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
