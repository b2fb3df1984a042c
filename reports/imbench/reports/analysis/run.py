"""A run's scores as arrays over its grid, with the marks that outputs show."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.analysis.grid import Grid
from imbench.reports.wording import count, listing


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


class Run(Grid):
    """A grid with its scores summarised, as arrays [data set, contender, context]."""

    @cached_property
    def folds(self) -> np.ndarray:
        """How many folds each cell holds, over all seeds, scored or not."""
        return self._array(self._by_cell(self.scores["status"]).size())

    def summary(self, column: str | pd.Series) -> Summary:
        """Summarise a metric, or any series with a value for each row of ``scores``."""
        if not isinstance(column, str):
            return self._summarise(column)
        if column not in self._summaries:
            self._summaries[column] = self._summarise(self._column(column))
        return self._summaries[column]

    @cached_property
    def _summaries(self) -> dict[str, Summary]:
        return {}

    def _column(self, name: str) -> pd.Series:
        """An infinite value has no mean or spread, so it counts as missing."""
        values = self.scores[name if name in self.scores else self._known_metric(name)]
        return values.where(np.isfinite(values))

    def _summarise(self, values: pd.Series) -> Summary:
        cells = self._by_cell(values)
        expected = np.maximum(self.folds.max(axis=(1, 2), keepdims=True), 1)
        complete = self._array(cells.count()) == expected
        return Summary(self._array(cells.mean()), self._array(cells.std()), complete)

    def by_seed(self, column: str) -> np.ndarray:
        """Means over folds as [data set, contender, context, seed]; NaN in incomplete cells."""
        self.require_cells()
        means = self._by_cell(self._column(column), self.scores["seed"]).mean()
        means = means.to_numpy().reshape(*self.folds.shape, -1)
        return np.where(self.summary(column).complete[..., None], means, np.nan)

    @cached_property
    def marked_folds(self) -> dict[Mark, np.ndarray]:
        """How many folds of each cell have each mark. A pair skipped by design has none."""
        status = self.scores["status"]
        return {
            mark: self._array(self._by_cell(status.isin(mark.statuses)).sum()) * self.paired
            for mark in MARKS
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
                (self.folds * self.paired).sum(axis=(0, 2)),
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


def metric_notes(*metrics: str) -> list[str]:
    notes = {
        "auc_point": "AUC from hard labels is (1 + TPR − FPR) / 2, not the area from scores.",
        "brier": "A lower Brier score is better. Classifiers without probabilities have none.",
    }
    return [note for metric, note in notes.items() if metric in metrics]


def sd_over_seeds(values: np.ndarray) -> np.ndarray:
    """The sample standard deviation along the last axis; NaN for a single seed."""
    return values.std(axis=-1, ddof=1) if values.shape[-1] > 1 else values[..., 0] * np.nan
