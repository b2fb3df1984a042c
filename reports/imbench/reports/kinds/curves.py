"""ROC, precision-recall and reliability plots."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from imbench.reports.analysis.ranking import Ranking
from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import Plot
from imbench.reports.render import canvas
from imbench.results.curves import ALL_DATASETS, GRID, mean_over_datasets

Curve = Literal["roc", "precision_recall", "reliability"]
TEXTS = {
    "roc": ("ROC", "False positive rate", "Recall"),
    "precision_recall": ("Precision-recall", "Recall", "Precision"),
    "reliability": ("Reliability", "Predicted probability", "Share of positives"),
}
MOST_COLOURED = 8


def curve_plots(run: Run, *, curve: Curve | None = None) -> Iterator[Plot]:
    """All three curves as means over the data sets, or one curve with a panel per data set."""
    run.require_cells()
    two_class = [name for name in run.datasets if name not in run.multiclass_datasets]
    if not two_class:
        raise Unavailable("Curves are drawn for data sets with two classes, and there are none.")
    left_out = ["Data sets with more than two classes have no curves."] * bool(
        run.multiclass_datasets
    )
    whole = len(run.datasets) == len(run.config.datasets)
    run = run.only("dataset", two_class)
    stored = run.results.curves
    if stored is None:
        raise Unavailable("The folder holds no curves.")
    stored = stored[stored.index.isin([*run.datasets, ALL_DATASETS], level="dataset")]
    only_mean = ALL_DATASETS in stored.index.unique("dataset")
    if only_mean and not whole:
        raise Unavailable("With this many data sets, only the mean curve over all is stored.")
    for suffix, context in run.by_context():
        own = _by_contender(context, stored)
        if own.empty:
            continue
        mean = mean_over_datasets(own).droplevel("classifier")
        notes = ["Each fold's curve is computed alone, then averaged.", *left_out]
        views: list[tuple[str, str, pd.DataFrame]]
        if curve and not only_mean:
            views = [
                (run.label("dataset", name), curve, own.loc[name].droplevel("classifier"))
                for name in run.datasets
                if name in own.index.unique("dataset")
            ]
        else:
            views = [(TEXTS[name][0], name, mean) for name in ([curve] if curve else TEXTS)]
            if len(run.datasets) > 1:
                notes.append("Means over the data sets on which all that are shown have scores.")
        views = [view for view in views if view[2][_series(view[1])].notna().any(axis=None)]
        if views:
            what = f"{TEXTS[curve][0]} curves" if curve else "Curves"
            yield Plot(
                name=suffix,
                title=f"{what} {context.setting}",
                notes=[*notes, *context.footnotes()],
                paint=partial(_paint, context, views),
            )


def _by_contender(run: Run, stored: pd.DataFrame) -> pd.DataFrame:
    """The curves of one context, with its contenders in the place of the methods."""
    pairs = run.scores.drop_duplicates(["method", "classifier"])
    names = pairs.set_index(["method", "classifier"], drop=False)[run.contender_axis].to_dict()
    own = stored[stored.index.droplevel("dataset").isin(list(names))]
    keys = [(dataset, names[method, classifier], "") for dataset, method, classifier in own.index]
    return own.set_axis(pd.MultiIndex.from_tuples(keys, names=stored.index.names))


def _series(curve: str) -> str:
    return "bin_share" if curve == "reliability" else curve


def _points(curve: str, row: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    if curve == "roc":
        return np.append(0, GRID), np.append(0, row["roc"])
    if curve == "precision_recall":
        return GRID[1:], row[curve].to_numpy()[1:]
    # Stored shares have four decimals, too few to divide by in a nearly empty bin.
    share = row["bin_share"][row["bin_share"] >= 0.002]
    x, y = (row[name][share.index] / share for name in ("bin_probability", "bin_positive"))
    return x.to_numpy(), y.to_numpy()


def _coloured(run: Run) -> list[int]:
    everyone = list(range(len(run.contenders)))
    if len(everyone) <= MOST_COLOURED:
        return everyone
    leaders = dict.fromkeys([*Ranking(run, run.main_metric).order, *everyone])
    return sorted(sorted(leaders, key=lambda index: index not in run.own)[: MOST_COLOURED - 1])


def _paint(run: Run, views: list[tuple[str, str, pd.DataFrame]]) -> Any:
    columns = min(len(views), 3 if len(views) in (3, 5, 6, 9) else 4)
    width = min(canvas.WIDTH, 1 + 2.6 * columns)
    height = max(canvas.figure_width(width) / columns + 0.1, 1.75)
    figure, axes = canvas.panels(len(views), columns, min(height, 3.2), width)
    looks, coloured = canvas.looks(run), _coloured(run)
    handles, rest = {}, {}
    for panel, (title, curve, rows) in zip(axes, views, strict=True):
        if curve != "precision_recall":
            panel.plot([0, 1], [0, 1], ":", color=canvas.PALE, linewidth=0.8)
        for index, name in enumerate(run.contenders):
            if name not in rows.index:
                continue
            points = _points(curve, rows.loc[name])
            if index in coloured:
                every = 1 if curve == "reliability" else (2 + index % 8, 8)
                (handles[run.marked_label(index)],) = panel.plot(
                    *points, **looks[index]._asdict(), markevery=every, ms=3, lw=1
                )
            else:
                (rest["Lower ranks"],) = panel.plot(*points, color=canvas.PALE, lw=0.6, zorder=1)
        panel.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        room = figure.get_figwidth() / canvas.columns_of(axes) - 0.3
        panel.set(xlabel=canvas.wrap(TEXTS[curve][1], room), ylabel=TEXTS[curve][2])
        panel.xaxis.set_major_formatter("{x:g}")
        panel.yaxis.set_major_formatter("{x:g}")
        canvas.set_title(panel, title, margin=0.3)
    canvas.add_legend(figure, handles | rest)
    return figure
