"""The focus's mean gain over each baseline, stacked over metrics."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import Item, Plot, Table, TableCell
from imbench.reports.kinds.scores import metric_notes
from imbench.reports.render import canvas
from imbench.reports.wording import count

# Colours stand for methods, so metrics get greys and hatches.
FILLS = [("#3B4252", ""), ("#A3ACBD", ""), ("#FFFFFF", "//////"), ("#E3E6EC", "....")]


def gain_items(run: Run, *, metrics: list[str] | None = None) -> Iterator[Item]:
    metrics = metrics or ["gmean", "f1", "auc"]
    focus = run.require_focus()
    rivals = [index for index in range(len(run.contenders)) if index != focus]
    scores = np.array([run.oriented(m) for m in metrics])
    leads = scores[:, :, [focus]] - scores[:, :, rivals]
    usable = np.isfinite(leads).all(axis=0)
    paired = run.paired[rivals] & run.paired[focus]
    contexts = np.flatnonzero(paired.any(axis=0)).tolist()
    labels = [run.metric_label(metric) for metric in metrics]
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
    if not usable[:, paired].all():
        notes.append("A baseline with a count is compared on only that many complete data sets.")

    def rival_label(i: int | np.integer, k: int) -> str:
        partial = (
            f" ({used[i, k]} of {len(run.datasets)})" if used[i, k] < len(run.datasets) else ""
        )
        return canvas.shorten(run.marked_label(rivals[i], k), 32 - len(partial)) + partial

    def paint() -> Any:
        views = {
            run.context_labels[k]: pd.DataFrame(
                gains[:, paired[:, k], k].T,
                [rival_label(i, k) for i in np.flatnonzero(paired[:, k])],
            )
            for k in contexts
        }
        return _paint(views, labels, subject)

    yield Plot(title=title, notes=notes, paint=paint)

    places = [(i, k) for k in contexts for i in np.flatnonzero(paired[:, k])]
    data = pd.DataFrame(
        {run.context_axis: run.contexts[k], "baseline": run.contenders[rivals[i]]}
        | dict(zip(metrics, gains[:, i, k], strict=True))
        | {"sum": gains[:, i, k].sum(), "datasets": used[i, k]}
        for i, k in places
    )
    rows: list[list[TableCell | str]] = [
        [
            run.context_labels[k],
            TableCell(
                run.contender_labels[rivals[i]], marks=run.marks(contender=rivals[i], context=k)
            ),
            *(
                TableCell.score(value, signed=True)
                for value in [*gains[:, i, k], gains[:, i, k].sum()]
            ),
            str(used[i, k]),
        ]
        for i, k in places
    ]
    yield Table(
        title=title,
        header=[run.context_axis.capitalize(), "Baseline", *labels, "Sum", "Data sets"],
        rows=rows,
        layout="ll" + "r" * (len(metrics) + 2),
        data=data,
        notes=list(notes),
    )


def _paint(views: dict[str, pd.DataFrame], metrics: list[str], subject: str) -> Any:
    """``views`` has, for each context, the gains by [baseline, metric]."""
    most = max(map(len, views.values()))
    # Bars lie as rows where their labels would not fit under columns.
    upright = most <= 6 and all(len(label) <= 22 for view in views.values() for label in view.index)
    columns = min(len(views), 3 if upright else 2)
    figure, axes = canvas.panels(
        len(views),
        columns,
        height=2.8 if upright else 0.9 + 0.17 * most,
        width=canvas.WIDTH if columns > 1 else 4.5,
        narrowest=1.0 if upright else 3.0,
        **{"sharey" if upright else "sharex": True},
    )
    columns = canvas.columns_of(axes)
    room = figure.get_figwidth() / columns
    for index, (panel, (context, view)) in enumerate(zip(axes, views.items(), strict=True)):
        handles = _stack(panel, view.to_numpy().T, metrics, upright)
        canvas.set_title(panel, context, margin=0.2 if upright else room / 2)
        if upright:
            slope = 40 if room > 2 else 90
            panel.set_xticks(range(len(view)), view.index, rotation=slope)
            for label in panel.get_xticklabels() if slope < 90 else ():
                label.set(ha="right", rotation_mode="anchor")
            panel.set_ylabel("" if index % columns else f"Gain of {canvas.shorten(subject, 24)}")
        else:
            panel.set_yticks(range(len(view)), view.index)
            panel.tick_params(labelbottom=True)
            panel.set_ylim(len(view) - 0.4, -0.6)
            if index >= len(views) - columns:
                panel.set_xlabel(canvas.wrap(f"Gain of {subject}", room / 2))
    canvas.add_legend(figure, handles)
    return figure


def _stack(panel: Any, gains: np.ndarray, labels: list[str], upright: bool) -> dict[str, Any]:
    """Gains stack up from zero and losses down; a dot marks their sum."""
    places = np.arange(gains.shape[1])
    above, below = np.zeros((2, len(places)))
    handles = {}
    for index, (label, gain) in enumerate(zip(labels, np.nan_to_num(gains), strict=True)):
        colour, hatch = FILLS[index % len(FILLS)]
        handles[label] = (panel.bar if upright else panel.barh)(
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
    if len(labels) > 1:
        points = (places, gains.sum(axis=0)) if upright else (gains.sum(axis=0), places)
        (handles["Sum"],) = panel.plot(
            *points, "D", color=canvas.VERMILION, markeredgecolor="white", ms=5
        )
    (panel.axhline if upright else panel.axvline)(0, color=canvas.BLACK, linewidth=0.7)
    panel.use_sticky_edges = False
    panel.grid(axis="y" if upright else "x")
    return handles
