"""A run's scores as arrays over its grid, with the labels and marks that outputs show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.errors import Unavailable
from imbench.reports.wording import count, listing
from imbench.results.folder import Results
from imbench.results.metrics import METRICS

AXES = ("dataset", "method", "classifier")


class Mark(NamedTuple):
    symbol: str
    statuses: tuple[str, ...]
    meaning: str


MARKS = (
    Mark("†", ("unchanged",), "The method returned its input unchanged"),
    Mark("‡", ("fallback",), "A simpler method took over"),
    Mark("§", ("skipped",), "Skipped, with no score"),
    Mark("¶", ("failed", "timeout"), "Failed or timed out, with no score"),
)


class Summary(NamedTuple):
    """One column of the scores over all folds, as arrays [data set, contender, context]."""

    mean: np.ndarray
    sd: np.ndarray
    complete: np.ndarray

    @property
    def complete_mean(self) -> np.ndarray:
        return np.where(self.complete, self.mean, np.nan)


@dataclass(frozen=True, eq=False)
class Run:
    """A run, or a selection from its grid.

    The *contenders* are what is compared, methods as a rule, and the *contexts* are what they are
    compared under, classifiers as a rule. With a single method the two swap.
    """

    results: Results
    top: Results
    entries: dict[str, dict[str, dict[str, Any]]]
    contender_axis: str

    @classmethod
    def of(cls, results: Results, top: Results | None = None) -> "Run":
        config = results.manifest["config"]
        entries = {axis: dict(config.get(f"{axis}s") or {}) for axis in AXES}
        methods, classifiers = entries["method"], entries["classifier"]
        swap = len(methods) == 1 and (len(classifiers) > 1 or config.get("focus") in classifiers)
        return cls(results, top or results, entries, "classifier" if swap else "method")

    @property
    def config(self) -> dict[str, Any]:
        return self.results.manifest["config"]

    @property
    def title(self) -> str:
        return str(self.config.get("title") or self.config.get("name") or "Results")

    @property
    def recommendation(self) -> dict[str, Any] | None:
        return self.results.manifest.get("recommendation")

    @property
    def optimistic(self) -> bool:
        return bool(self.config["protocol"].get("optimistic"))

    @property
    def main_metric(self) -> str:
        return self.config["protocol"]["metric"]

    @property
    def context_axis(self) -> str:
        return "classifier" if self.contender_axis == "method" else "method"

    @property
    def datasets(self) -> list[str]:
        return list(self.entries["dataset"])

    @property
    def contenders(self) -> list[str]:
        return list(self.entries[self.contender_axis])

    @property
    def contexts(self) -> list[str]:
        return list(self.entries[self.context_axis])

    @property
    def focus(self) -> int | None:
        """The place of the experiment's own method among the contenders."""
        name = self.config.get("focus")
        return self.contenders.index(name) if name in self.contenders else None

    def label(self, axis: str, name: str) -> str:
        return str(self.entries[axis][name].get("label") or name)

    def labels(self, axis: str) -> list[str]:
        """Entries that share a label are told apart by their names."""
        labels = {name: self.label(axis, name) for name in self.entries[axis]}
        uses = pd.Series(list(labels.values())).value_counts()
        return [
            label if uses[label] == 1 else f"{label} ({name})" for name, label in labels.items()
        ]

    @cached_property
    def contender_labels(self) -> list[str]:
        return self.labels(self.contender_axis)

    @cached_property
    def context_labels(self) -> list[str]:
        return self.labels(self.context_axis)

    @property
    def setting(self) -> str:
        """A run's single context in words, such as 'with KNN'."""
        entry = self.entries[self.context_axis][self.contexts[0]]
        idle = entry.get("estimator", True) is None and not entry.get("wrapper")
        return "without resampling" if idle else f"with {self.context_labels[0]}"

    @cached_property
    def families(self) -> list[str]:
        """For each data set, its unit of evidence. The points of a sweep are one unit."""
        entries = self.entries["dataset"].items()
        return [str(entry.get("family") or entry.get("base") or name) for name, entry in entries]

    def part(self, name: str | None) -> "Run":
        if name is not None and name not in self.results.parts:
            raise Unavailable(f"The run has no part {name}.")
        return self if name is None else Run.of(self.results.parts[name], self.top)

    def with_parts(self, path: str = "") -> Iterator[tuple[str, "Run"]]:
        """This run and every run below it, each with its path."""
        yield path, self
        for name in self.results.parts:
            yield from self.part(name).with_parts(f"{path}/{name}".lstrip("/"))

    def select(self, spec: Mapping[str, Any], whole: bool = False) -> "Run":
        """The part of the grid that a spec names. ``whole`` demands all that it names."""
        run = self.part(spec.get("part"))
        where = {
            key: values if isinstance(values, list) else [values]
            for key, values in (spec.get("where") or {}).items()
        }
        entries = {}
        for axis in AXES:
            wanted = spec.get(f"{axis}s")
            entries[axis] = {
                name: entry
                for name, entry in run.entries[axis].items()
                if (not wanted or name in wanted or entry.get("base") in wanted)
                and all(v in where.get(key, [v]) for key, v in (entry.get("swept") or {}).items())
            }
            found = {*entries[axis], *(entry.get("base") for entry in entries[axis].values())}
            absent = [name for name in wanted or () if name not in found]
            if absent and (whole or not entries[axis]):
                raise Unavailable(f"Not in this run: {listing(absent, 3)}.")
        narrowed = replace(
            run, entries=entries, contender_axis=spec.get("across") or run.contender_axis
        )
        for key, values in where.items() if whole else ():
            absent = [value for value in values if value not in narrowed.sweep(key)[1]]
            if absent:
                raise Unavailable(f"Not in this run: {key} = {listing(absent, 3)}.")
        return narrowed

    def only(self, axis: str, names: list[str]) -> "Run":
        return replace(
            self, entries=self.entries | {axis: {n: self.entries[axis][n] for n in names}}
        )

    def by_context(self) -> Iterator[tuple[str, "Run"]]:
        """A run for each context, with the suffix that tells its files from the others'."""
        self.require_cells()
        for name in self.contexts:
            yield name if len(self.contexts) > 1 else "", self.only(self.context_axis, [name])

    def sweep(self, parameter: str) -> tuple[str, list[Any]]:
        """The axis on which a parameter is swept, and its value in each entry, or None."""
        for axis, entries in self.entries.items():
            values = [(entry.get("swept") or {}).get(parameter) for entry in entries.values()]
            if any(value is not None for value in values):
                return axis, values
        raise Unavailable(f"The run does not sweep {parameter}.")

    def require_cells(self) -> None:
        if self.scores.empty:
            raise Unavailable("The run has no cells for it.")

    def require_focus(self) -> int:
        if self.focus is None or len(self.contenders) < 2:
            raise Unavailable("It needs the experiment's focus and something to compare it with.")
        self.require_cells()
        return self.focus

    @cached_property
    def scores(self) -> pd.DataFrame:
        scores = self.results.scores
        kept = [scores[axis].isin(list(names)) for axis, names in self.entries.items()]
        scores = scores[np.logical_and.reduce(kept)]
        return scores.astype({a: pd.CategoricalDtype(list(e)) for a, e in self.entries.items()})

    @cached_property
    def folds(self) -> np.ndarray:
        """How many folds each cell holds, over all seeds, scored or not."""
        return self._array(self._by_cell(self.scores["status"]).size())

    def summary(self, column: str | pd.Series) -> Summary:
        cells = self._by_cell(self.scores[column] if isinstance(column, str) else column)
        expected = np.maximum(self.folds.max(axis=(1, 2), keepdims=True), 1)
        complete = self._array(cells.count()) == expected
        return Summary(self._array(cells.mean()), self._array(cells.std()), complete)

    def by_seed(self, column: str) -> np.ndarray:
        """Means over folds as [data set, contender, context, seed]; NaN in incomplete cells."""
        self.require_cells()
        means = self._by_cell(self.scores[column], self.scores["seed"]).mean()
        means = means.to_numpy().reshape(*self.folds.shape, -1)
        return np.where(self.summary(column).complete[..., None], means, np.nan)

    @cached_property
    def marked_folds(self) -> dict[Mark, np.ndarray]:
        status = self.scores["status"]
        return {
            mark: self._array(self._by_cell(status.isin(mark.statuses)).sum()) for mark in MARKS
        }

    def marks(self, *index: int | slice) -> str:
        """The marks of a cell, or of a slice of cells, by [data set, contender, context]."""
        return "".join(m.symbol for m, folds in self.marked_folds.items() if folds[index].any())

    def marked_label(self, contender: int, context: int | slice = slice(None)) -> str:
        marks = self.marks(slice(None), contender, context)
        return f"{self.contender_labels[contender]} {marks}".strip()

    def footnotes(self) -> list[str]:
        notes = []
        for mark, folds in self.marked_folds.items():
            totals = zip(
                self.contender_labels,
                folds.sum(axis=(0, 2)),
                self.folds.sum(axis=(0, 2)),
                strict=True,
            )
            places = [f"{label} in {n:,} of {count(of, 'fold')}" for label, n, of in totals if n]
            if places:
                notes.append(f"{mark.symbol} {mark.meaning}: {listing(places, 6)}.")
        return notes

    def _by_cell(self, values: pd.Series, *further: pd.Series) -> Any:
        axes = ("dataset", self.contender_axis, self.context_axis)
        return values.groupby([*(self.scores[axis] for axis in axes), *further], observed=False)

    def _array(self, per_cell: pd.Series) -> np.ndarray:
        shape = len(self.datasets), len(self.contenders), len(self.contexts)
        return per_cell.to_numpy().reshape(shape)


def direction(metric: str) -> int:
    """The factor that makes higher better."""
    return 1 if METRICS[metric].higher_is_better else -1


def metric_notes(*metrics: str) -> list[str]:
    notes = {
        "auc_point": "AUC from hard labels is (1 + TPR − FPR) / 2, not the area from scores.",
        "brier": "A lower Brier score is better. Classifiers without probabilities have none.",
    }
    return [note for metric, note in notes.items() if metric in metrics]


def sd_over_seeds(values: np.ndarray) -> np.ndarray:
    """The sample standard deviation along the last axis; NaN for a single seed."""
    return values.std(axis=-1, ddof=1) if values.shape[-1] > 1 else values[..., 0] * np.nan
