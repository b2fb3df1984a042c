"""The Bayesian signed-rank test of the focus, or else of the leader, against each rival."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.ranking import Ranking
from imbench.reports.analysis.run import Unavailable
from imbench.reports.analysis.statistics import Posterior, bayesian_signed_rank
from imbench.reports.items import Item, Plot, Table, TableCell
from imbench.reports.render import canvas
from imbench.reports.wording import number

DEFAULT_ROPE = 0.01
DECISIVE = 0.95
MOST_PANELS = 12
DECISIONS = (
    TableCell("better", tone="good"),
    TableCell("equivalent", tone="neutral"),
    TableCell("worse", tone="bad"),
)


def bayesian_items(ranking: Ranking, name: str, rope: float | None, plot: bool) -> Iterator[Item]:
    rope = _default_rope(ranking) if rope is None else rope
    run, own = ranking.run, ranking.reference
    subject = ranking.labels[own]
    posteriors = {
        place: bayesian_signed_rank(ranking.scores[:, own], scores, rope)
        for place, scores in enumerate(ranking.scores.T)
        if place != own
    }
    title = f"Bayesian signed-rank test of {subject} against each rival, by {ranking.subject}"
    notes = [
        f"Over {ranking.units}. Differences of up to {rope:g} count as equivalent (the region of "
        "practical equivalence, or rope).",
        *[f"{subject} was chosen because it ranks best on these scores, which favours it."]
        * (len(ranking.own) != 1),
        *ranking.notes(),
        *run.footnotes(),
    ]
    rows: list[list[TableCell | str]] = [
        [
            TableCell(ranking.labels[place], marks=run.marks(slice(None), ranking.order[place])),
            *(number(chance) for chance in posterior[:3]),
            _decision(posterior),
        ]
        for place, posterior in posteriors.items()
    ]
    data = pd.DataFrame(
        {"first": ranking.names[own], "second": ranking.names[place], "rope": rope}
        | {"p_better": found.better, "p_equivalent": found.equivalent, "p_worse": found.worse}
        for place, found in posteriors.items()
    )
    yield Table(
        name=name,
        title=title,
        header=["Rival", "Better", "Equivalent", "Worse", "Decision"],
        rows=rows,
        layout="lrrrl",
        data=data,
        notes=[
            f"The probabilities that {subject} is better than, equivalent to or worse than the "
            f"rival. A decision takes at least {DECISIVE}.",
            *notes,
        ],
    )
    if plot:
        shown = list(posteriors)[:MOST_PANELS]
        if len(shown) < len(posteriors):
            notes = [f"Only the {MOST_PANELS} best-ranked rivals are drawn.", *notes]
        draws = {ranking.labels[place]: posteriors[place].draws for place in shown}
        yield simplex_plot(subject, draws, name=f"{name}_simplex", title=title, notes=notes)


def _default_rope(ranking: Ranking) -> float:
    """One percentage point, which means nothing for a metric on another scale."""
    if (abs(ranking.scores[np.isfinite(ranking.scores)]) > 1).any():
        raise Unavailable(
            f"{ranking.run.metric_label(ranking.metric)} goes beyond 1, so the default rope does "
            "not apply. Set 'rope' to the largest difference that does not matter."
        )
    return DEFAULT_ROPE


def _decision(posterior: Posterior) -> TableCell:
    chances = posterior[:3]
    return (
        DECISIONS[int(np.argmax(chances))] if max(chances) >= DECISIVE else TableCell("undecided")
    )


TOP = np.sqrt(3) / 2
# The corners for: the first is better, the two are equivalent, the rival is better.
CORNERS = np.array([[0.0, 0.0], [0.5, TOP], [1.0, 0.0]])
MOST_PANELS = 12


def simplex_plot(
    first: str,
    posteriors: Mapping[str, np.ndarray],
    *,
    title: str,
    name: str = "",
    notes: Sequence[str] = (),
) -> Plot:
    """A triangle for each rival, from draws of shape (draws, 3) in the order of ``CORNERS``."""
    legend = [
        f"Each triangle shades the posterior of {first} against one rival. The number at a corner "
        f"is the probability that {first} is better (left), practically equivalent (top) or worse "
        "(right)."
    ]
    if len(posteriors) > MOST_PANELS:
        legend.append(f"The first {MOST_PANELS} of the {len(posteriors)} rivals are shown.")
    shown = dict(list(posteriors.items())[:MOST_PANELS])
    return Plot(
        name=name, title=title, notes=[*legend, *notes], paint=partial(_paint_simplex, first, shown)
    )


def _paint_simplex(first: str, posteriors: Mapping[str, np.ndarray]) -> Any:
    columns = min(len(posteriors), 4)
    width = min(canvas.WIDTH, 2.8 * columns)
    height = max(1.5, min(2.4, canvas.figure_width(width) / columns))
    figure, axes = canvas.panels(len(posteriors), columns, height, width, narrowest=1.1)
    for panel, (rival, draws) in zip(axes, posteriors.items(), strict=True):
        _triangle(panel, draws)
        canvas.set_title(panel, rival, margin=0.1)
    key = f"{first} is better (left), equivalent (top) or worse (right)"
    figure.set_figheight(figure.get_figheight() + 0.3)
    figure.supxlabel(canvas.wrap(key, figure.get_figwidth()))
    return figure


def _triangle(panel: Any, draws: np.ndarray) -> None:
    cloud = panel.hexbin(
        *(draws @ CORNERS).T,
        gridsize=30,
        extent=(0, 1, 0, TOP),
        mincnt=1,
        cmap="Blues",
        linewidths=0.1,
    )
    # The scale starts below zero, so that a thin tail still shows on white.
    cloud.set_clim(-0.3 * cloud.get_array().max(), None)
    panel.fill(*CORNERS.T, fill=False, edgecolor=canvas.BLACK, linewidth=0.7, zorder=3)
    middles, centre = (CORNERS + np.roll(CORNERS, 1, axis=0)) / 2, CORNERS.mean(axis=0)
    spokes = np.array([point for middle in middles for point in (centre, middle)])
    panel.plot(*spokes.T, color=canvas.GREY, linewidth=0.5)
    shares = np.bincount(draws.argmax(axis=1), minlength=3) / len(draws)
    places = [(0, -0.04, "left", "top"), (0.5, TOP, "center", "bottom"), (1, -0.04, "right", "top")]
    for share, (x, y, ha, va) in zip(shares, places, strict=True):
        weight = "bold" if share == shares.max() else "normal"
        panel.text(x, y, f"{share:.2f}", ha=ha, va=va, weight=weight)
    panel.set(xlim=(-0.04, 1.04), ylim=(-0.18, TOP + 0.16), aspect="equal", xticks=[], yticks=[])
    panel.set_axis_off()
