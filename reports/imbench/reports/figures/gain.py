"""The focus's mean gain over each baseline, stacked over metrics."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import Run, direction, metric_notes
from imbench.reports.errors import Unavailable
from imbench.reports.items import Cell, Item, Plot, Table
from imbench.reports.render import canvas
from imbench.reports.wording import count, number
from imbench.results.metrics import METRICS

# Colours stand for methods, so metrics get greys and hatches.
FILLS = [("#3B4252", ""), ("#A3ACBD", ""), ("#FFFFFF", "//////"), ("#E3E6EC", "....")]


def gain_items(run: Run, *, metrics: list[str] | None = None) -> Iterator[Item]:
    metrics = metrics or ["gmean", "f1", "auc"]
    focus = run.require_focus()
    rivals = [index for index in range(len(run.contenders)) if index != focus]
    scores = np.array([direction(m) * run.summary(m).complete_mean for m in metrics])
    leads = scores[:, :, [focus]] - scores[:, :, rivals]
    usable = np.isfinite(leads).all(axis=0)
    if not usable.any():
        raise Unavailable("No data set has complete scores for the focus and a baseline.")
    used = usable.sum(axis=0)
    gains = np.where(usable, leads, 0).sum(axis=1) / np.where(used, used, np.nan)

    subject = run.contender_labels[focus]
    title = f"Mean gain of {subject} over each baseline"
    notes = [
        f"Means over {count(len(run.datasets), 'data set')}. A loss is a negative gain.",
        *metric_notes(*metrics),
        *run.footnotes(),
    ]
    if not usable.all():
        notes.append("A baseline with a count is compared on only that many complete data sets.")

    def rival_label(i: int, k: int) -> str:
        partial = (
            f" ({used[i, k]} of {len(run.datasets)})" if used[i, k] < len(run.datasets) else ""
        )
        return canvas.shorten(run.marked_label(rivals[i], k), 30) + partial

    def paint() -> Any:
        # Bars lie as rows where their labels would not fit under columns.
        upright = len(rivals) <= 6 and all(len(run.contender_labels[i]) <= 20 for i in rivals)
        columns = min(len(run.contexts), 3 if upright else 2)
        figure, axes = canvas.panels(
            len(run.contexts),
            columns,
            height=3.1 if upright else 1.3 + 0.18 * len(rivals),
            width=canvas.WIDTH if columns > 1 else 4.5,
            **{"sharey" if upright else "sharex": True},
        )
        for k, panel in enumerate(axes):
            handles = _stack(panel, gains[:, :, k], metrics, upright)
            labels = [rival_label(i, k) for i in range(len(rivals))]
            panel.set_title(canvas.wrap(run.context_labels[k], columns + (1 if upright else 2)))
            if upright:
                panel.set_xticks(range(len(rivals)), labels, rotation=40, ha="right")
                panel.set_ylabel("" if k % columns else f"Gain of {canvas.shorten(subject, 24)}")
            else:
                panel.set_yticks(range(len(rivals)), labels)
                panel.tick_params(labelbottom=True)
                panel.set(
                    ylim=(len(rivals) - 0.4, -0.6),
                    xlabel=canvas.wrap(f"Gain of {subject}", 2 * columns),
                )
        canvas.add_legend(figure, handles)
        return figure

    yield Plot(title=title, notes=notes, paint=paint)

    places = [(i, k) for k in range(len(run.contexts)) for i in range(len(rivals))]
    data = pd.DataFrame(
        {run.context_axis: run.contexts[k], "baseline": run.contenders[rivals[i]]}
        | dict(zip(metrics, gains[:, i, k], strict=True))
        | {"sum": gains[:, i, k].sum(), "datasets": used[i, k]}
        for i, k in places
    )
    rows: list[list[Cell | str]] = [
        [
            run.context_labels[k],
            Cell(run.contender_labels[rivals[i]], marks=run.marks(slice(None), rivals[i], k)),
            *(number(value, signed=True) for value in [*gains[:, i, k], gains[:, i, k].sum()]),
            str(used[i, k]),
        ]
        for i, k in places
    ]
    labels = [METRICS[metric].label for metric in metrics]
    yield Table(
        title=title,
        header=[run.context_axis.capitalize(), "Baseline", *labels, "Sum", "Data sets"],
        rows=rows,
        layout="ll" + "r" * (len(metrics) + 2),
        data=data,
        notes=list(notes),
    )


def _stack(panel: Any, gains: np.ndarray, metrics: list[str], upright: bool) -> dict[str, Any]:
    """Gains stack up from zero and losses down; a dot marks their sum."""
    places = np.arange(gains.shape[1])
    above, below = np.zeros((2, len(places)))
    handles = {}
    for index, (metric, gain) in enumerate(zip(metrics, np.nan_to_num(gains), strict=True)):
        colour, hatch = FILLS[index % len(FILLS)]
        handles[METRICS[metric].label] = (panel.bar if upright else panel.barh)(
            places,
            gain,
            0.65,
            np.where(gain >= 0, above, below),
            color=colour,
            hatch=hatch,
            edgecolor=FILLS[0][0],
            linewidth=0.5,
        )
        above, below = above + gain.clip(min=0), below + gain.clip(max=0)
    if len(metrics) > 1:
        points = (places, gains.sum(axis=0)) if upright else (gains.sum(axis=0), places)
        (handles["Sum"],) = panel.plot(
            *points, "D", color=canvas.VERMILION, markeredgecolor="white", ms=5
        )
    (panel.axhline if upright else panel.axvline)(0, color=canvas.BLACK, linewidth=0.7)
    panel.use_sticky_edges = False
    panel.grid(axis="y" if upright else "x")
    return handles
