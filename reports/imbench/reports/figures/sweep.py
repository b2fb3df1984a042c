"""Scores against a swept parameter of a data set, method or classifier."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import AXES, Run, metric_notes, sd_over_seeds
from imbench.reports.errors import Unavailable
from imbench.reports.items import Cell, Item, Plot, Table
from imbench.reports.render import canvas
from imbench.reports.wording import capital, count, with_spread
from imbench.results.metrics import METRICS


def sweep_items(
    run: Run, *, x: str, metrics: list[str] | None = None, x_label: str | None = None
) -> Iterator[Item]:
    metrics = metrics or [run.main_metric]
    run.require_cells()
    axis, values = run.sweep(x)
    names = [name for name, v in zip(run.entries[axis], values, strict=True) if v is not None]
    run = run.only(axis, names)
    points = _points(run, axis, x, metrics)
    if points["mean"].isna().all():
        raise Unavailable("No point of the sweep has complete scores.")
    varied = [
        a for a in (run.contender_axis, run.context_axis, "dataset") if points[a].nunique() > 1
    ]
    lines, *others = varied or [run.contender_axis]
    points["line"] = points[lines]
    points["panel"] = points[others].agg(", ".join, axis=1) if others else ""
    if lines == axis:
        looks = [canvas.Look.numbered(index) for index in range(points["line"].nunique())]
    else:
        looks = canvas.looks(run, lines)

    seeds = run.scores["seed"].nunique()
    title = f"Scores against {x_label or x}"
    notes = [
        f"Mean ± sample sd over {count(seeds, 'seed')}, each the mean of its folds."
        if seeds > 1
        else "Means over the folds of one seed.",
        *metric_notes(*metrics),
        *["A point is left out if a fold has no score."] * bool(points["mean"].isna().any()),
        *run.footnotes(),
    ]
    yield Plot(
        title=title,
        notes=notes,
        paint=lambda: _paint(points, looks, capital(x_label) if x_label else x),
    )

    line_labels = list(points["line"].unique())
    rows: list[list[Cell | str]] = []
    for (panel, metric, value), group in points.groupby(["panel", "metric", "x"], sort=False):
        cells = {p.line: Cell(with_spread(p.mean, p.sd), marks=p.marks) for p in group.itertuples()}
        where = ", ".join(filter(None, [str(panel), METRICS[str(metric)].label]))
        rows.append([where, str(value), *(cells.get(label, "") for label in line_labels)])
    yield Table(
        title=title,
        header=["Score", x, *line_labels],
        rows=rows,
        layout="ll" + "r" * len(line_labels),
        data=points.drop(columns=["line", "panel"]).assign(parameter=x),
        notes=list(notes),
    )


def _points(run: Run, axis: str, x: str, metrics: list[str]) -> pd.DataFrame:
    """One row per cell and metric. On the swept axis, labels tell only what else differs."""
    entries = list(run.entries[axis].values())
    several_bases = len({entry["base"] for entry in entries}) > 1
    labels = {name: run.labels(name) for name in AXES}
    labels[axis] = [
        ", ".join(
            [entry["base"]] * several_bases
            + [f"{key} = {value}" for key, value in entry["swept"].items() if key != x]
        )
        or entry["base"]
        for entry in entries
    ]
    order = ("dataset", run.contender_axis, run.context_axis)
    by_seed = {metric: run.by_seed(metric) for metric in metrics}
    return pd.DataFrame(
        {name: labels[name][index] for name, index in zip(order, cell, strict=True)}
        | {"x": entries[cell[order.index(axis)]]["swept"][x], "metric": metric}
        | {"mean": by_seed[metric][cell].mean(), "sd": float(sd_over_seeds(by_seed[metric][cell]))}
        | {"marks": run.marks(*cell)}
        for metric, cell in itertools.product(metrics, np.ndindex(run.folds.shape))
    )


def _paint(points: pd.DataFrame, looks: list[canvas.Look], x_label: str) -> Any:
    views = list(itertools.product(points["panel"].unique(), points["metric"].unique()))
    columns = min(points["metric"].nunique(), 4) if points["metric"].nunique() > 1 else 3
    columns = min(columns, len(views))
    height = 1.75 if len(views) > columns else 2.7
    figure, axes = canvas.panels(
        len(views), columns, height, width=min(canvas.WIDTH, 4.5 * columns)
    )
    numeric = pd.api.types.is_numeric_dtype(points["x"])
    points = points if numeric else points.assign(x=points["x"].map(str))
    styles = dict(zip(points["line"].unique(), looks, strict=True))
    marks = points.groupby("line")["marks"].agg(lambda all_: "".join(dict.fromkeys("".join(all_))))
    handles = {}
    for panel, (title, metric) in zip(axes, views, strict=True):
        view = points[(points["panel"] == title) & (points["metric"] == metric)]
        for label, line in view.groupby("line", sort=False):
            line, look = line.sort_values("x") if numeric else line, styles[label]
            (handles[f"{label} {marks[label]}".strip()],) = panel.plot(
                line["x"], line["mean"], **look._asdict(), ms=3.5
            )
            low, high = line["mean"] - line["sd"], line["mean"] + line["sd"]
            panel.fill_between(line["x"], low, high, color=look.color, alpha=0.11, linewidth=0)
        if numeric and view["x"].nunique() <= 4:
            panel.set_xticks(view["x"].unique())
        panel.set(title=canvas.wrap(title, columns), xlabel=x_label, ylabel=METRICS[metric].label)
        panel.grid(axis="y")
    canvas.add_legend(figure, handles)
    return figure
