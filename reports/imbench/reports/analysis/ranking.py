"""Rank the contenders of one context across data sets, with one vote per family."""

from functools import cached_property

import numpy as np
import pandas as pd

from imbench.reports.analysis import statistics
from imbench.reports.analysis.run import Run
from imbench.reports.errors import Unavailable
from imbench.reports.wording import count, listing


def oriented_scores(run: Run, metric: str) -> np.ndarray:
    """Means as [data set, contender, context], higher better; -inf if a fold has no score."""
    summary = run.summary(metric)
    return np.where(summary.complete, run.direction(metric) * summary.mean, -np.inf)


def is_best(oriented: np.ndarray) -> np.ndarray:
    """Along the contenders' axis. Exact ties are all best."""
    rounded = oriented.round(statistics.TIE_DECIMALS)
    return np.isfinite(rounded) & (rounded == rounded.max(axis=1, keepdims=True))


def mean_by_family(values: np.ndarray, families: list[str] | np.ndarray) -> np.ndarray:
    names = np.asarray(families)
    return np.array([values[names == name].mean(axis=0) for name in pd.unique(names)])


class Ranking:
    """The ranked contenders, best first. ``order`` gives their places in the run.

    A contender that lacks a fold's score comes last on that unit, so failing never pays. One that
    has no complete data set is left out, as is a data set that no contender completed.
    """

    def __init__(self, run: Run, metric: str) -> None:
        self.run, self.metric = run, metric
        oriented = oriented_scores(run, metric)[..., 0]
        scored = np.isfinite(oriented)
        if not scored.any():
            raise Unavailable(f"No cell has {run.metric_label(metric)} in all its folds.")
        self.used_datasets = scored.any(axis=1)
        entered = np.flatnonzero(scored.any(axis=0))
        families = np.array(run.families)[self.used_datasets]
        scores = mean_by_family(oriented[self.used_datasets][:, entered], families)
        mean_ranks = statistics.mean_ranks(scores)
        best_first = np.argsort(mean_ranks, kind="stable")
        self.order: list[int] = entered[best_first].tolist()
        self.scores = scores[:, best_first]
        self.mean_ranks = mean_ranks[best_first]
        self.names = [run.contenders[index] for index in self.order]
        self.labels = [run.contender_labels[index] for index in self.order]

    def ranks_of(self, contenders: list[str]) -> np.ndarray:
        """The mean ranks of some contenders, by name; NaN for those that are not ranked."""
        ranks = dict(zip(self.names, self.mean_ranks, strict=True))
        return np.array([ranks.get(name, np.nan) for name in contenders])

    @property
    def by_contender(self) -> np.ndarray:
        return self.ranks_of(self.run.contenders)

    @property
    def focus(self) -> int | None:
        return self.order.index(self.run.focus) if self.run.focus in self.order else None

    @property
    def units(self) -> str:
        shared = len(self.scores) < self.used_datasets.sum()
        return count(len(self.scores), "data set family" if shared else "data set")

    @property
    def subject(self) -> str:
        return f"{self.run.metric_label(self.metric)} {self.run.setting}"

    @property
    def pairs(self) -> int:
        return len(self.order) * (len(self.order) - 1) // 2

    @cached_property
    def p_values(self) -> np.ndarray:
        return statistics.pairwise_wilcoxon_holm(self.scores)

    def p_values_against_focus(self, focus: int) -> np.ndarray:
        """Adjusted over the focus's comparisons alone, since it was named before the run."""
        others = np.arange(len(self.order)) != focus
        own = self.scores[:, focus]
        adjusted = np.ones(len(self.order))
        adjusted[others] = statistics.holm(
            [statistics.wilcoxon(own, rival).p_value for rival in self.scores.T[others]]
        )
        return adjusted

    def too_few(self, comparisons: int) -> str:
        """A sentence if no outcome of so many tests could be significant, else nothing."""
        needed = statistics.units_needed(comparisons)
        if len(self.scores) >= needed:
            return ""
        return (
            f"Too few data sets: {count(comparisons, 'Wilcoxon test')} with Holm's correction can "
            f"find nothing on {self.units}; that takes at least {needed}."
        )

    def notes(self) -> list[str]:
        run, notes = self.run, []
        if len(self.scores) < self.used_datasets.sum():
            notes.append("Data sets of one family, or of one sweep, are averaged and ranked once.")
        gaps = np.isinf(self.scores).sum(axis=0)
        last = [
            f"{label} on {n} of {len(self.scores)}"
            for label, n in zip(self.labels, gaps, strict=True)
            if n
        ]
        if last:
            notes.append(f"Ranked last where folds have no score: {listing(last, 6)}.")
        left_out = [label for i, label in enumerate(run.contender_labels) if i not in self.order]
        left_out += np.array(run.labels("dataset"))[~self.used_datasets].tolist()
        if left_out:
            notes.append(f"Not in the ranks, for want of scores: {listing(left_out, 6)}.")
        return notes


def rankings(run: Run, metric: str) -> list[tuple[str, Ranking]]:
    """A ranking, with its file suffix, for each context in which two contenders can be compared."""
    found = [
        (suffix, Ranking(context, metric))
        for suffix, context in run.by_context()
        if context.summary(metric).complete.any(axis=(0, 2)).sum() > 1
    ]
    if not found:
        raise Unavailable(f"It needs two {run.contender_axis}s with complete scores.")
    return found
