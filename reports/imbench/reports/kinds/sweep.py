"""Scores against a swept parameter of a data set, method or classifier."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from imbench.datasets.description import Entry
from imbench.reports.analysis.run import Run, Unavailable, sd_over_seeds
from imbench.reports.items import Item, Plot, Table, TableCell
from imbench.reports.kinds.scores import metric_notes
from imbench.reports.render import canvas
from imbench.reports.wording import capital, count

ALL_DATASETS = "Mean over the data sets"
MOST_PANELS = 4  # for one metric; beyond it the data sets are averaged
MOST_BANDS = 6
MOST_TICKS = 8
# For the lines of one swept focus, which would otherwise take its rivals' colours.
FOCUS_SHADES = ["#F2A160", canvas.VERMILION, "#9C3A00", "#541D00"]


class Sweep:
    """``points`` has a row for each cell and metric, with the cell's label on each axis.

    On the swept axis a label tells only what else differs. Methods or classifiers that lack the
    parameter are references: they have one score, whose ``x`` is None.
    """

    def __init__(self, run: Run, parameter: str, metrics: list[str]) -> None:
        run.require_cells()
        self.parameter = parameter
        self.axis, values = run.sweep(parameter)
        if run.contender_axis == "pipeline" and self.axis != "dataset":
            run = run.across(self.axis)
        if self.axis == "dataset":
            swept = [name for name, v in zip(run.datasets, values, strict=True) if v is not None]
            run = run.only("dataset", swept)
        self.run = run
        self.axes = ["dataset", run.contender_axis, run.context_axis]
        self.labels = {axis: run.labels(axis) for axis in self.axes}
        entries = run.entries[self.axis].values()
        self.labels[self.axis] = [
            self._label(entry) if parameter in entry.swept else label
            for entry, label in zip(entries, self.labels[self.axis], strict=True)
        ]
        self.points = pd.concat([self._points(metric) for metric in metrics], ignore_index=True)
        if self.points.loc[~self.points["reference"], "mean"].isna().all():
            raise Unavailable("No point of the sweep has complete scores.")

    def mean_over_datasets(self) -> pd.DataFrame:
        """As ``points``. Each mean is over the ``datasets`` that have all of a context's points.

        A contender without any score is left out of that rule, since it would leave none.
        """
        _, contender, context = self.axes
        points = self.points.assign(scored=self.points["mean"].notna())
        entered = points.groupby(["metric", context, contender])["scored"].transform("any")
        whole = (points["scored"] | ~entered).groupby(
            [points[key] for key in ("metric", context, "dataset")]
        )
        used = points[whole.transform("all")]
        used = used if used["scored"].any() else points
        keys = ["metric", context, contender, "position"]
        means = pd.DataFrame(
            {"datasets": len(group), "marks": _all_marks(group["marks"])}
            | _summary(np.mean(group["by_seed"].tolist(), axis=0))
            for _, group in used.groupby(keys, sort=False)
        )
        first = used.drop_duplicates(keys).drop(columns="scored").reset_index(drop=True)
        return first.assign(dataset=ALL_DATASETS, **dict(means.items()))

    @property
    def has_common_points(self) -> bool:
        """Whether every data set has the same values, so that their scores can be averaged."""
        return self.points.groupby("dataset")["position"].agg(frozenset).nunique() == 1

    def _label(self, entry: Entry) -> str:
        """The entry's label, with only those swept values that are not on the axis."""
        bases = {e.base: _base_label(e) for e in self.run.entries[self.axis].values() if e.base}
        label = bases.get(entry.base, "")
        is_ambiguous = list(bases.values()).count(label) > 1
        others = [f"{key} = {v}" for key, v in entry.swept.items() if key != self.parameter]
        return ", ".join([str(entry.base) if is_ambiguous else label, *others])

    def _points(self, metric: str) -> pd.DataFrame:
        run, by_seed = self.run, self.run.by_seed(metric)
        entries = list(run.entries[self.axis].values())
        values = [entry.swept.get(self.parameter) for entry in entries]
        order = _in_order(values)
        rows = []
        for cell in np.ndindex(run.folds.shape):
            place = cell[self.axes.index(self.axis)]
            if run.paired[cell[1:]]:
                rows.append(
                    {axis: self.labels[axis][i] for axis, i in zip(self.axes, cell, strict=True)}
                    | {"x": place, "position": order[place], "metric": metric}
                    | {"reference": self.parameter not in entries[place].swept}
                    | {"marks": run.marks(*cell), **_summary(by_seed[cell])}
                )
        points = pd.DataFrame(rows)
        return points.assign(x=pd.Series([values[place] for place in points["x"]], dtype=object))


def _all_marks(marks: pd.Series) -> str:
    return "".join(dict.fromkeys("".join(marks)))


def _base_label(entry: Entry) -> str:
    return entry.label.rpartition(" [")[0] or str(entry.base)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and np.isfinite(value)


def _in_order(values: list[Any]) -> list[int]:
    """For each value its place: numbers ascend, and other values follow as they were given."""
    numbers = sorted({value for value in values if _is_number(value)})
    others = list(dict.fromkeys(map(str, values)))
    return [
        numbers.index(value) if _is_number(value) else len(numbers) + others.index(str(value))
        for value in values
    ]


def _summary(by_seed: np.ndarray) -> dict[str, object]:
    return {"mean": by_seed.mean(), "sd": float(sd_over_seeds(by_seed)), "by_seed": by_seed}


def sweep_items(
    run: Run,
    *,
    x: str,
    metrics: list[str] | None = None,
    x_label: str | None = None,
    log_x: bool | None = None,
    average: bool | None = None,
) -> Iterator[Item]:
    """``log_x`` and ``average``, over the data sets, are decided from the run unless given."""
    metrics = metrics or [run.main_metric]
    sweep = Sweep(run, x, metrics)
    run, points = sweep.run, _arranged(sweep, sweep.points)
    seeds = run.scores["seed"].nunique()
    notes = [f"Means over the folds of {count(seeds, 'seed')}.", *metric_notes(*metrics)]
    if average is None:
        average = points["panel"].nunique() > MOST_PANELS
    if average and points["dataset"].nunique() > 1 and sweep.has_common_points:
        total, points = points["dataset"].nunique(), _arranged(sweep, sweep.mean_over_datasets())
        used = " to ".join(map(str, sorted({points["datasets"].min(), points["datasets"].max()})))
        notes.append(
            f"Means over {count(total, 'data set')}."
            if points["datasets"].min() == total
            else f"Means over the {used} of {total} data sets on which every point has a score."
        )
    notes += ["A point is left out if a fold has no score."] * bool(points["mean"].isna().any())
    notes += run.footnotes()

    title, shown = f"Scores against {x_label or x}", []
    if points["reference"].any():
        shown.append(f"The thin horizontal lines are those that do not sweep {x}.")
    if seeds > 1 and _has_bands(points):
        shown.append("Bands are ± the sample sd over seeds.")
    paint = partial(_paint, sweep, points, capital(x_label) if x_label else x, log_x)
    yield Plot(title=title, notes=[*shown, *notes], paint=paint)

    data = sweep.points.drop(columns=["position", "by_seed"])
    if "datasets" in points:
        data = pd.concat([data, points[data.columns]], ignore_index=True)
    header, rows = _rows(run, points, x)
    if len({row[0] for row in rows}) == 1:
        title, header, rows = f"{title}: {rows[0][0]}", header[1:], [row[1:] for row in rows]
    values = points["position"].nunique()
    yield Table(
        title=title,
        header=header,
        rows=rows,
        layout="l" * (len(header) - values) + "r" * values,
        data=data.assign(parameter=x),
        notes=notes,
        sd_note="± is the sample sd over seeds." * (seeds > 1),
    )


def _arranged(sweep: Sweep, points: pd.DataFrame) -> pd.DataFrame:
    """Lines are the contenders, if several, and the other axes that vary make the panels."""
    dataset, contender, context = sweep.axes
    varied = [axis for axis in (contender, context, dataset) if points[axis].nunique() > 1]
    lines, *others = varied or [contender]
    if points["reference"].any() and lines != sweep.axis:
        lines, others = sweep.axis, [axis for axis in varied if axis != sweep.axis]
    panel = points[others].agg(", ".join, axis=1) if others else ""
    points = points.assign(line=points[lines], panel=panel, line_axis=lines)
    # A panel without a swept line, such as that of a standalone ensemble, has nothing to show.
    return points[~points.groupby("panel")["reference"].transform("all")]


def _rows(run: Run, points: pd.DataFrame, x: str) -> tuple[list[str], list[list[TableCell | str]]]:
    """A row for each line of each panel, and a column for each value."""
    values = points[~points["reference"]].drop_duplicates("position").sort_values("position")
    header = ["Score", capital(points["line_axis"].iloc[0]), *(f"{x} = {v}" for v in values["x"])]
    columns = list(values["position"])
    if points["reference"].any():
        header.append("Not swept")
        columns.append(points.loc[points["reference"], "position"].iloc[0])
    rows: list[list[TableCell | str]] = []
    for (panel, metric), view in points.groupby(["panel", "metric"], sort=False):
        where = ", ".join(filter(None, [str(panel), run.metric_label(str(metric))]))
        for label, line in view.groupby("line", sort=False):
            cells = {
                point["position"]: TableCell.score(point["mean"], point["sd"], marks=point["marks"])
                for point in line.to_dict("records")
            }
            rows.append([where, str(label), *(cells.get(column, "") for column in columns)])
    return header, rows


def _has_bands(points: pd.DataFrame) -> bool:
    return points.loc[~points["reference"], "line"].nunique() <= MOST_BANDS


def _looks(sweep: Sweep, points: pd.DataFrame) -> dict[str, canvas.Look]:
    run, axis = sweep.run, points["line_axis"].iloc[0]
    looks = dict(zip(sweep.labels[axis], canvas.looks(run, axis), strict=True))
    if axis != sweep.axis:
        return looks
    swept = points.loc[~points["reference"], "line"].unique()
    if len(swept) == 1:
        return looks | {swept[0]: canvas.FOCUS_LOOK}
    if not points["reference"].any():
        return {label: canvas.Look.numbered(index) for index, label in enumerate(swept)}
    return looks | {
        label: canvas.Look.numbered(index)._replace(color=FOCUS_SHADES[index % len(FOCUS_SHADES)])
        for index, label in enumerate(swept)
    }


def _paint(sweep: Sweep, points: pd.DataFrame, x_label: str, log_x: bool | None) -> Any:
    values = points[~points["reference"]].drop_duplicates("position").sort_values("position")
    numeric = all(map(_is_number, values["x"]))
    places = values["x"].to_numpy(float) if numeric else np.arange(len(values))
    points = points.assign(
        place=points["position"].map(dict(zip(values["position"], places, strict=True)))
    )
    views = list(points.groupby(["panel", "metric"], sort=False))
    views.sort(key=lambda view: list(points["panel"].unique()).index(view[0][0]))
    metrics = points["metric"].nunique()
    columns = min(len(views), metrics if metrics > 1 else 2 + (len(views) not in (2, 4)), 4)
    width = min(canvas.WIDTH, 4.5 * columns)
    height = 1.75 if len(views) > columns else min(2.7, 0.65 * canvas.figure_width(width))
    figure, axes = canvas.panels(len(views), columns, height, width, narrowest=1.1)
    room = figure.get_figwidth() / canvas.columns_of(axes) - 0.5
    looks, marks = _looks(sweep, points), points.groupby("line")["marks"].agg(_all_marks)
    handles = {}
    for index, (panel, ((title, metric), view)) in enumerate(zip(axes, views, strict=True)):
        for label, line in view.sort_values("reference", kind="stable").groupby("line", sort=False):
            drawn = _line(
                panel, line.sort_values("position"), looks[str(label)], _has_bands(points)
            )
            handles[f"{label} {marks[label]}".strip()] = drawn
        if numeric:
            _number_axis(panel, places, log_x, room)
        else:
            names = [canvas.wrap(str(value), room / len(places)) for value in values["x"]]
            panel.set_xticks(places, names)
        if metrics > 1 or not index % canvas.columns_of(axes):
            panel.set_ylabel(canvas.wrap(sweep.run.metric_label(str(metric)), height - 0.5))
        if index + canvas.columns_of(axes) >= len(axes):
            panel.set_xlabel(canvas.wrap(x_label, room + 0.2))
        canvas.set_title(panel, str(title))
        panel.grid(not points["reference"].any(), axis="y")
    canvas.add_legend(figure, handles)
    return figure


def _line(panel: Any, line: pd.DataFrame, look: canvas.Look, band: bool) -> Any:
    if line["reference"].iloc[0]:
        score = line["mean"].iloc[0]
        return panel.axhline(score, **look._asdict(), lw=0.7, ms=3, zorder=1.5, clip_on=False)
    (drawn,) = panel.plot(line["place"], line["mean"], **look._asdict(), ms=3.5)
    if look is canvas.FOCUS_LOOK:
        drawn.set(linewidth=1.8, zorder=3)
    if band:
        low, high = line["mean"] - line["sd"], line["mean"] + line["sd"]
        panel.fill_between(line["place"], low, high, color=look.color, alpha=0.11, linewidth=0)
    return drawn


def _calls_for_log(values: np.ndarray) -> bool:
    """Whether ascending values span a factor of ten, and lie more evenly on a log scale."""
    positive = values[values > 0]
    if values[0] < 0 or len(positive) < 3 or positive[-1] < 10 * positive[0]:
        return False
    gaps, log_gaps = np.diff(positive), np.diff(np.log(positive))
    return bool(log_gaps.max() / log_gaps.min() < gaps.max() / gaps.min())


def _number_axis(panel: Any, values: np.ndarray, log_x: bool | None, room: float) -> None:
    """Ticks stand at the swept values, as many as fit."""
    is_log = _calls_for_log(values) if log_x is None else log_x and values.max() > 0
    if is_log and values[0] > 0:
        panel.set_xscale("log")
    elif is_log:
        # Zero has no logarithm, so the axis is linear up to the first positive value.
        panel.set_xscale("symlog", linthresh=values[values > 0][0], linscale=0.7)
    elif len(values) > MOST_TICKS:
        return
    transform = panel.xaxis.get_transform()
    scaled = transform.transform(values)
    span = np.ptp(scaled) or 1
    panel.set_xlim(transform.inverted().transform([scaled[0] - span / 16, scaled[-1] + span / 16]))
    starts = (scaled - scaled[0]) / span * canvas.characters(0.85 * room)
    ticks, free = {}, -np.inf
    for value, start in zip(values, starts, strict=True):
        label = f"{value:g}".replace("-", "−")
        if start - len(label) / 2 >= free:
            ticks[value], free = label, start + len(label) / 2 + 0.8
    panel.set_xticks(list(ticks), ticks.values())
    panel.set_xticks([], minor=True)
