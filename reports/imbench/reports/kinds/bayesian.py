"""The Bayesian test of the focus, or else of the leader, against each rival: table and simplex."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.ranking import UNTESTED, Ranking
from imbench.reports.analysis.run import Unavailable
from imbench.reports.analysis.statistics import Posterior, bayesian_signed_rank
from imbench.reports.items import Item, Plot, Table, TableCell
from imbench.reports.render import canvas
from imbench.reports.wording import count, number

DEFAULT_ROPE = 0.01
DECISIVE = 0.95
MOST_PANELS = 12
DECISIONS = (
    TableCell("better", tone="good"),
    TableCell("equivalent", tone="neutral"),
    TableCell("worse", tone="bad"),
)
TOP = np.sqrt(3) / 2
# The corners for: the first is better, the two are equivalent, the rival is better.
CORNERS = np.array([[0.0, 0.0], [0.5, TOP], [1.0, 0.0]])


def bayesian_items(ranking: Ranking, rope: float | None, plot: bool) -> Iterator[Item]:
    rope = _default_rope(ranking) if rope is None else rope
    own, subject = ranking.reference, ranking.labels[ranking.reference]
    tests = {rival: _test(ranking, rival, rope) for rival in ranking.record}
    title = f"Bayesian signed-rank test of {subject} against each rival, by {ranking.subject}"
    notes = [
        f"Over {ranking.units}. Differences of up to {rope:g} count as equivalent (the region of "
        "practical equivalence, or rope)."
    ]
    if len(ranking.own) != 1:
        notes.append(
            f"{subject} was chosen because it ranks best on these scores, which favours it."
        )
    if ranking.has_gaps:
        notes.append(
            "Each pair is compared where both have scores, and is untested on fewer than "
            f"{count(2, ranking.unit)}. A decision must also hold with failures as losses."
        )
    yield Table(
        title=title,
        header=["Rival", "Better", "Equivalent", "Worse", "Decision"],
        rows=[
            [
                TableCell(ranking.labels[i], marks=ranking.run.marks(contender=ranking.order[i])),
                *map(number, posterior[:3]),
                decision,
            ]
            for i, (posterior, decision) in tests.items()
        ],
        layout="lrrrl",
        data=pd.DataFrame(
            {"first": ranking.names[own], "second": ranking.names[i], "rope": rope}
            | dict(zip(["p_better", "p_equivalent", "p_worse"], posterior[:3], strict=True))
            | {"decision": decision.text}
            for i, (posterior, decision) in tests.items()
        ),
        notes=[
            f"The probabilities that {subject} is better than, equivalent to or worse than the "
            f"rival. A decision takes at least {DECISIVE}.",
            *notes,
        ],
    )
    draws = [(ranking.labels[i], p.draws) for i, (p, _) in tests.items() if len(p.draws)]
    if plot and draws:
        legend = (
            f"Each triangle shades the posterior of {subject} against one rival. The number at a "
            f"corner is the probability that {subject} is better (left), practically equivalent "
            "(top) or worse (right)."
        )
        cut = [f"Only the {MOST_PANELS} best-ranked rivals are drawn."] * (len(draws) > MOST_PANELS)
        paint = partial(paint_simplex, subject, dict(draws[:MOST_PANELS]))
        yield Plot(name="simplex", title=title, notes=[legend, *cut, *notes], paint=paint)


def _default_rope(ranking: Ranking) -> float:
    """One percentage point, which means nothing for a metric on another scale."""
    if (abs(ranking.scores[np.isfinite(ranking.scores)]) > 1).any():
        raise Unavailable(
            f"{ranking.run.metric_label(ranking.metric)} goes beyond 1, so the default rope does "
            "not apply. Set 'rope' to the largest difference that does not matter."
        )
    return DEFAULT_ROPE


def _test(ranking: Ranking, rival: int, rope: float) -> tuple[Posterior, TableCell]:
    pair = ranking.reference, rival
    scored, met = (
        lead[~np.isnan(lead)] for lead in (ranking.scored_leads[pair], ranking.leads[pair])
    )
    if len(scored) < 2:
        return Posterior(np.nan, np.nan, np.nan, np.empty((0, 3))), TableCell(UNTESTED)
    posterior = bayesian_signed_rank(scored, 0, rope)
    harsh = posterior if np.array_equal(scored, met) else bayesian_signed_rank(met, 0, rope)
    chances = np.minimum(posterior[:3], harsh[:3])
    is_decided = chances.max() >= DECISIVE
    return posterior, DECISIONS[chances.argmax()] if is_decided else TableCell("undecided")


def paint_simplex(first: str, posteriors: Mapping[str, np.ndarray]) -> Any:
    """A triangle for each rival, from draws of shape (draws, 3) in the order of ``CORNERS``."""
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
