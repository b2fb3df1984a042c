"""Scores along a swept parameter of a data set, method or classifier."""

from typing import Any

import numpy as np
import pandas as pd

from imbench.datasets.description import Entry
from imbench.reports.analysis.run import Run, sd_over_seeds
from imbench.reports.errors import Unavailable

ALL_DATASETS = "Mean over the data sets"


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
            {"datasets": len(group), "marks": all_marks(group["marks"])}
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


def all_marks(marks: pd.Series) -> str:
    return "".join(dict.fromkeys("".join(marks)))


def _base_label(entry: Entry) -> str:
    return entry.label.rpartition(" [")[0] or str(entry.base)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and np.isfinite(value)


def _in_order(values: list[Any]) -> list[int]:
    """For each value its place: numbers ascend, and other values follow as they were given."""
    numbers = sorted({value for value in values if is_number(value)})
    others = list(dict.fromkeys(map(str, values)))
    return [
        numbers.index(value) if is_number(value) else len(numbers) + others.index(str(value))
        for value in values
    ]


def _summary(by_seed: np.ndarray) -> dict[str, object]:
    return {"mean": by_seed.mean(), "sd": float(sd_over_seeds(by_seed)), "by_seed": by_seed}
