"""The posterior of a Bayesian comparison, as a cloud in a triangle."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from imbench.reports.items import Plot
from imbench.reports.render import canvas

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
        name=name, title=title, notes=[*legend, *notes], paint=partial(_paint, first, shown)
    )


def _paint(first: str, posteriors: Mapping[str, np.ndarray]) -> Any:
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
