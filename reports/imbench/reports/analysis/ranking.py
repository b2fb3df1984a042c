"""Rank the contenders of one context across data sets, with one vote per family."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.analysis import statistics
from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.wording import count, listing


def oriented_scores(run: Run, metric: str) -> np.ndarray:
    """Means as [data set, contender, context], higher better; -inf if a fold has no score."""
    summary = run.summary(metric)
    return np.where(summary.complete, run.direction(metric) * summary.mean, -np.inf)


def is_best(oriented: np.ndarray) -> np.ndarray:
    """Along the contenders' axis. Exact ties are all best."""
    rounded = statistics.without_noise(oriented.swapaxes(1, -1)).swapaxes(1, -1)
    return np.isfinite(rounded) & (rounded == rounded.max(axis=1, keepdims=True))


def mean_by_family(values: np.ndarray, families: list[str] | np.ndarray) -> np.ndarray:
    names = np.asarray(families)
    return np.array([values[names == name].mean(axis=0) for name in pd.unique(names)])


class Duel(NamedTuple):
    """How a ranking's reference fares against the rival at ``place``.

    ``outcome`` is 1 if it is significantly better, -1 if significantly worse, and else 0.
    ``gain`` is the mean lead, and NaN if either side lacks a score.
    """

    place: int
    label: str
    outcome: int
    gain: float
    wins: int
    ties: int
    losses: int
    p_value: float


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

    @cached_property
    def own(self) -> list[int]:
        """The places in this ranking of the focus's entries, best first."""
        return [place for place, index in enumerate(self.order) if index in self.run.own]

    @property
    def focus(self) -> int | None:
        return self.own[0] if self.own else None

    @property
    def reference(self) -> int:
        """Whom the others are compared with: the focus's best entry, or else the leader."""
        return self.focus or 0

    @property
    def place(self) -> int:
        """The reference's place, from 1. Equal mean ranks share the better place."""
        return 1 + int((self.mean_ranks < self.mean_ranks[self.reference]).sum())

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

    @property
    def comparisons(self) -> int:
        """How many tests those of the reference are corrected for.

        The focus was named before the run, so only pairs with one of its entries count. A leader
        was chosen by these scores, so all pairs do.
        """
        others = len(self.order) - len(self.own) if self.own else 0
        return self.pairs - others * (others - 1) // 2

    @cached_property
    def reference_p_values(self) -> np.ndarray:
        if not self.own:
            return self.p_values[0]
        return statistics.pairwise_wilcoxon_holm(self.scores, self.own)[self.reference]

    def duels(self) -> list[Duel]:
        """The reference against each of the others, in the order of their ranks."""
        own, p_values = self.scores[:, self.reference], self.reference_p_values
        leads = statistics.differences(own, self.scores.T)
        gains = np.where(np.isfinite(self.scores.T) & np.isfinite(own), leads, np.nan).mean(axis=1)
        # The test weighs the size of each difference, so a count of wins may point the other way.
        leans = np.sign(statistics.signed_ranks(own, self.scores.T).sum(axis=1))
        outcomes = leans * (p_values < statistics.ALPHA)
        return [
            Duel(
                place,
                self.labels[place],
                int(outcomes[place]),
                float(gains[place]),
                *statistics.win_tie_loss(own, rival),
                float(p_values[place]),
            )
            for place, rival in enumerate(self.scores.T)
            if place != self.reference
        ]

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
        shared = len(self.scores) < self.used_datasets.sum()
        note = "Data sets of one family, or of one sweep, are averaged and ranked once."
        return [note] * bool(shared) + self.gap_notes()

    def gap_notes(self) -> list[str]:
        """What the lack of scores did to the ranks."""
        run, notes = self.run, []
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


def rankings(run: Run, metric: str, pipelines: bool = False) -> list[tuple[str, Ranking]]:
    """A ranking, with its file suffix, for each context in which two contenders can be compared.

    With ``pipelines``, a run that has standalone classifiers also gets one of all its pipelines.
    """
    found = [
        (suffix, Ranking(context, metric))
        for suffix, context in (run.views() if pipelines else run.by_context())
        if context.summary(metric).complete.any(axis=(0, 2)).sum() > 1
    ]
    if not found:
        raise Unavailable(f"It needs two {run.contender_axis}s with complete scores.")
    return found
