"""Confusion matrices as heat maps."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from imbench.reports.items import Plot
from imbench.reports.render import canvas

CELL = 0.23  # inches, to hold "100"


def confusion_plot(
    matrices: Mapping[str, np.ndarray],
    classes: Sequence[str],
    *,
    title: str,
    name: str = "",
    notes: Sequence[str] = (),
) -> Plot:
    """A panel for each matrix of counts by [true class, predicted class]."""
    legend = (
        "Each row shows, in percent, what the test rows of one class were predicted to be, so the "
        "diagonal holds the recalls. Darker is more; an empty cell is zero."
    )
    return Plot(
        name=name, title=title, notes=[legend, *notes], paint=partial(_paint, matrices, classes)
    )


def _paint(matrices: Mapping[str, np.ndarray], classes: Sequence[str]) -> Any:
    labels = [canvas.shorten(str(label), 18) for label in classes]
    margin = canvas.text_width(labels) + 0.3
    side = max(CELL * len(classes), 1.1)
    width = canvas.figure_width(min(canvas.WIDTH, margin + 0.5 + (side + 0.4) * len(matrices)))
    columns = max(1, min(len(matrices), int((width - margin) / (side + 0.1))))
    cell = min((width - margin) / columns / len(classes), 0.45)
    height = min(cell, 1.2 * CELL) * len(classes) + 0.6
    figure, axes = canvas.panels(
        len(matrices), columns, height, width, narrowest=1.0, sharex=True, sharey=True
    )
    for panel, (label, counts) in zip(axes, matrices.items(), strict=True):
        _heat_map(panel, counts, numbered=cell >= 0.85 * CELL)
        canvas.set_title(panel, label, margin=margin / columns)
    step = int(np.ceil(0.12 / cell))
    ticks = np.arange(len(classes))[::step] + 0.5
    upright = max(map(len, labels)) <= int(cell / 0.07)
    axes[0].set_xticks(ticks, labels[::step])
    axes[0].set_yticks(ticks, labels[::step])
    axes[0].set_ylim(len(classes), 0)
    for panel in axes:
        panel.tick_params(axis="x", labelrotation=0 if upright else 90)
    figure.set_figheight(figure.get_figheight() + (0.2 if upright else margin - 0.1))
    figure.supxlabel("Predicted class")
    figure.supylabel("True class")
    return figure


def _heat_map(panel: Any, counts: np.ndarray, numbered: bool) -> None:
    percent = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    panel.pcolormesh(percent, cmap="Blues", vmin=0, vmax=100, ec="white", lw=0.5)
    for i, j in np.argwhere(counts) if numbered else ():
        panel.text(
            j + 0.5,
            i + 0.53,
            "<1" if percent[i, j] < 0.5 else f"{percent[i, j]:.0f}",
            color="white" if percent[i, j] > 60 else canvas.BLACK,
            ha="center",
            va="center",
            in_layout=False,
        )
    panel.tick_params(length=0)
    panel.grid(False)
    panel.spines[:].set_visible(False)
