"""Who ranks where, and who beats whom. Every report and board takes both from here.

Every two entries meet once on each family of data sets, and the better mean score wins. Where all
scores are present, this gives the usual mean ranks. Where they are not:

- A set on which an entry was skipped, or on which the metric has no value, is no contest. It is
  left out of that entry's meetings, so no two entries are compared on different data.
- A failure or a timeout loses the family, so failing never pays.
- An entry with scores on fewer than half of the data sets is not ranked.
- A difference is significant only if it also is without the failures.

In arrays of scores, higher is better, NaN is no contest, and minus infinity is a failure.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from imbench.reports.analysis import statistics
from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.wording import and_list, capital, count

BEATS, TIES, LOSES, UNTESTED = "beats", "ties", "loses", "untested"
DRAWS = 1000
FEWEST_FAMILIES = 5  # for an interval
MOST_NAMED = 8
NO_CONTEST = "It needs two entries that can be ranked."
_thread_pools = cache(ThreadpoolController)


class Duel(NamedTuple):
    """How one entry fares against another, over the families on which they met.

    ``lean`` is the side that the test favours, as 1, 0 or -1, whether or not it is significant.
    ``gain`` is the mean lead, and is not finite if either side failed.
    """

    outcome: str
    p_value: float
    lean: int
    gain: float
    wins: int
    ties: int
    losses: int


def judge(leads: np.ndarray, scored_leads: np.ndarray) -> list[Duel]:
    """Test pairs by Wilcoxon's test, with Holm's correction for all of them.

    Both arrays are [pair, family]. The first has failures as losses, and the second omits them.
    """
    leans, p_values = statistics.wilcoxon_holm(leads)
    if not np.array_equal(leads, scored_leads, equal_nan=True):
        p_values = _both_agree((leans, p_values), statistics.wilcoxon_holm(scored_leads))
    too_few = np.isfinite(scored_leads).sum(axis=1) < statistics.units_needed(len(leads))
    significant = p_values < statistics.ALPHA
    outcomes = np.select(
        [significant & (leans > 0), significant, too_few], [BEATS, LOSES, UNTESTED], TIES
    )
    gains = _mean(np.where(np.isinf(leads), np.nan, leads), ~np.isnan(leads))
    columns = outcomes, p_values, leans, gains, *wins_ties_losses(leads)
    return [Duel(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def wins_ties_losses(leads: np.ndarray) -> np.ndarray:
    return np.array([(np.sign(leads) == side).sum(axis=-1) for side in (1, 0, -1)])


def _both_agree(first: Sequence[np.ndarray], second: Sequence[np.ndarray]) -> np.ndarray:
    """Of two tests, each given as leans and p-values: the larger p, or 1 if they lean apart."""
    return np.where(first[0] == second[0], np.maximum(first[1], second[1]), 1)


class Ranking:
    """The contenders of a run's single context, ranked on all its data sets or on some.

    ``order`` lists the ranked contenders, best first, and an *entry* is an index into it.
    ``scores`` is [entry, data set] and ``leads`` is [entry, rival, family]. ``rows`` are the data
    sets' indices in the run, ``used`` tells on which of them some entry has a score, and
    ``families`` counts the families of those. ``completed`` counts each contender's scored sets.
    """

    def __init__(self, run: Run, metric: str, datasets: Sequence[str] | None = None) -> None:
        self.run, self.metric = run, metric
        rows = np.flatnonzero(np.isin(run.datasets, datasets or run.datasets))
        family_of = pd.factorize(np.array(run.families)[rows])[0]
        # The sets of a family stand side by side, so that one call sums every family.
        self.rows = rows[np.argsort(family_of, kind="stable")]
        self._starts = np.unique(np.sort(family_of), return_index=True)[1]

        failed = (run.folds_with["failed"] + run.folds_with["timeout"]) > 0
        scores = np.where(failed, -np.inf, run.oriented(metric))[self.rows, :, 0].T
        self.completed = np.isfinite(scores).sum(axis=1)
        entered = np.flatnonzero(2 * self.completed >= len(rows))
        # A set on which all fail would turn every meeting on its family into a tie.
        self.used = np.isfinite(scores[entered]).sum(axis=0) > 0
        scores = np.where(self.used, scores[entered], np.nan)
        self._used_families = np.logical_or.reduceat(self.used, self._starts)
        self.families = int(self._used_families.sum())

        leads = self._leads(scores)
        mean_ranks = _mean_ranks(leads, self._used_families[None])[0]
        # Equal sums of different fractions can differ in their last digit.
        rounded = mean_ranks.round(9)
        best = np.argsort(rounded, kind="stable")
        self.order: list[int] = entered[best].tolist()
        self.scores, self.leads = scores[best], leads[best][:, best]
        self.mean_ranks = mean_ranks[best]
        self.places = 1 + np.searchsorted(rounded[best], rounded[best])
        self.names = [run.contenders[contender] for contender in self.order]
        self.labels = [run.contender_labels[contender] for contender in self.order]
        self.own = [entry for entry, contender in enumerate(self.order) if contender in run.own]
        self.is_contest = len(self.order) > 1
        self.has_failures = bool(np.isinf(scores).any())
        self.has_gaps = not np.isfinite(scores[:, self.used]).all()
        self.unit = "data set family" if self.families < self.used.sum() else "data set"
        self.units = count(self.families, self.unit)
        self.subject = f"{run.metric_label(metric)} {run.setting}"

    def _by_family(self, scores: np.ndarray, counted: np.ndarray) -> np.ndarray:
        sums = np.add.reduceat(np.where(counted, scores, 0), self._starts, axis=-1)
        sets = np.add.reduceat(counted, self._starts, axis=-1, dtype=float)
        return sums / np.where(sets, sets, np.nan)

    def _leads(self, scores: np.ndarray) -> np.ndarray:
        took_part = ~np.isnan(scores)
        means = self._by_family(scores[:, None], took_part[:, None] & took_part)
        return statistics.differences(means, means.swapaxes(0, 1))

    @cached_property
    def scored_leads(self) -> np.ndarray:
        """As ``leads``, but over the sets on which both sides have scores."""
        if not self.has_failures:
            return self.leads
        return self._leads(np.where(np.isinf(self.scores), np.nan, self.scores))

    def by_contender(self, values: Iterable[float]) -> np.ndarray:
        """The entries' values in the order of the run's contenders, with NaN for the unranked."""
        found = np.full(len(self.run.contenders), np.nan)
        found[self.order] = list(values)
        return found

    @property
    def means(self) -> np.ndarray:
        """The metric's mean over the families; NaN unless the entry has every score."""
        scores = np.where(np.isinf(self.scores), np.nan, self.scores)
        means = _mean(self._by_family(scores, self.used), self._used_families)
        return self.run.direction(self.metric) * means

    @property
    def win_rates(self) -> np.ndarray:
        size = len(self.order)
        return (size - self.mean_ranks) / (size - 1 or np.nan)

    @cached_property
    def intervals(self) -> np.ndarray:
        """The two ends of each mean rank's 95% interval, from a bootstrap over the families."""
        size = self.families
        if size < FEWEST_FAMILIES:
            return np.full((2, len(self.order)), np.nan)
        draws = np.random.default_rng(0).multinomial(size, [1 / size] * size, DRAWS)
        # On a busy machine, threads make these many small products several times slower.
        with _thread_pools().limit(limits=1):
            ranks = _mean_ranks(self.leads[..., self._used_families], draws)
        return np.quantile(ranks, [0.025, 0.975], axis=0)

    @property
    def reference(self) -> int:
        """Whom the others are compared with: the focus's best entry, or else the leader."""
        return self.own[0] if self.own else 0

    def _duels(self, pairs: list[tuple[int, int]]) -> dict[tuple[int, int], Duel]:
        if not pairs:
            return {}
        index = tuple(np.transpose(pairs))
        return dict(zip(pairs, judge(self.leads[index], self.scored_leads[index]), strict=True))

    @cached_property
    def all_duels(self) -> dict[tuple[int, int], Duel]:
        """Each entry against each one after it, corrected for all these pairs."""
        return self._duels(list(itertools.combinations(range(len(self.order)), 2)))

    @cached_property
    def reference_duels(self) -> dict[tuple[int, int], Duel]:
        """Every pair that could have held the reference, and that its tests are corrected for.

        Any entry of the focus could have come out best, and without a focus any entry at all.
        """
        if not self.own:
            return self.all_duels
        entries = dict.fromkeys([*self.own, *range(len(self.order))])
        return self._duels([p for p in itertools.combinations(entries, 2) if p[0] in self.own])

    @property
    def record(self) -> dict[int, Duel]:
        """The reference against each rival, in the order of their ranks."""
        rivals = (entry for entry in range(len(self.order)) if entry != self.reference)
        return {rival: self.reference_duels[self.reference, rival] for rival in rivals}

    def blocks(self, with_failures: bool = False) -> np.ndarray:
        """Means by [family, entry] over the sets on which no entry lacks a score.

        The tests that rank all entries at once need these complete blocks.
        """
        usable = ~np.isnan(self.scores) if with_failures else np.isfinite(self.scores)
        whole = np.logical_and.reduce(usable)
        return self._by_family(self.scores, whole).T[np.logical_or.reduceat(whole, self._starts)]

    def nemenyi(self) -> np.ndarray:
        """The p-values of all pairs, on ``blocks`` both with and without the failures."""

        def test(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            ranks = statistics.mean_ranks(blocks)
            return np.sign(ranks[:, None] - ranks), statistics.nemenyi(blocks)

        found = test(self.blocks())
        if not self.has_failures:
            return found[1]
        return _both_agree(found, test(self.blocks(with_failures=True)))

    def notes(self) -> list[str]:
        note = "Data sets of one family, or of one sweep, are averaged and ranked once."
        return [note] * bool(self.families < self.used.sum()) + self.gap_notes()

    def gap_notes(self) -> list[str]:
        """What the lack of scores did to the ranks."""
        notes, scores = self.unranked_notes(), self.scores[:, self.used]
        gaps = {
            "Counted as a loss, for a failure or a timeout": np.isinf(scores),
            "Not counted, for want of a score": np.isnan(scores),
        }
        for opening, gap in gaps.items():
            sets = zip(self.labels, gap.sum(axis=1), strict=True)
            of = count(scores.shape[1], "data set")
            if found := _by_cause({label: f"on {n} of {of}" for label, n in sets if n}):
                notes.append(f"{opening}: {found}.")
        if self.order and not self.used.all():
            unused = np.array(self.run.labels("dataset"))[self.rows[~self.used]]
            notes.append(f"Nothing that is ranked has scores on {and_list(unused, MOST_NAMED)}.")
        return notes

    def unranked_notes(self) -> list[str]:
        labels = enumerate(self.run.contender_labels)
        found = _by_cause({label: self._cause(j) for j, label in labels if j not in self.order})
        note = f"Not ranked, with scores on fewer than half of the data sets: {found}."
        return [note] if found else []

    def _cause(self, contender: int) -> str:
        lacking = np.isnan(self.run.oriented(self.metric)[self.rows, contender, 0])
        statuses = {"failed": "failed", "timeout": "timed out", "skipped": "skipped"}
        had = [self.run.folds_with[status][self.rows, contender, 0] > 0 for status in statuses]
        causes = np.select(had, list(statuses.values()), "no value")[lacking].tolist()
        sets = (f"{cause} on {causes.count(cause)}" for cause in dict.fromkeys(causes))
        return f"{and_list(sets)} of {len(self.rows)}"


def _by_cause(causes: dict[str, str]) -> str:
    labels = defaultdict(list)
    for label, cause in causes.items():
        labels[cause].append(label)
    return "; ".join(f"{and_list(same, MOST_NAMED)} ({cause})" for cause, same in labels.items())


def _mean(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    sizes = counted.sum(axis=-1)
    return np.where(counted, values, 0).sum(axis=-1) / np.where(sizes, sizes, np.nan)


def _mean_ranks(leads: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of weights on the families: 1, plus the share of losses to each rival.

    A tie is half a loss, and so is a pair that never met.
    """
    # Sums of small whole numbers are exact, in single precision and on every processor.
    signs = np.sign(np.nan_to_num(leads)).astype(np.float32)
    met, votes = (~np.isnan(leads)).astype(np.float32), weights.T.astype(np.float32)
    size, total = len(leads), weights.sum(axis=1)
    net_wins = np.zeros((size, len(weights)))
    for entry in range(size):
        later = slice(entry + 1, None)
        # As if the pair had met on every family.
        margins = (signs[entry, later] @ votes) * (total / np.maximum(met[entry, later] @ votes, 1))
        net_wins[entry] += margins.sum(axis=0)
        net_wins[later] -= margins
    return (((size + 1) * total - net_wins) / (2 * total)).T


def rankings(views: Iterable[tuple[str, Run]], metric: str) -> list[tuple[str, Ranking]]:
    """A ranking for each view that has rivals, with its file suffix. Not all need be contests."""
    found = [(suffix, Ranking(view, metric)) for suffix, view in views if len(view.contenders) > 1]
    if not any(ranking.is_contest for _, ranking in found):
        causes = [f"{capital(r.run.setting)}: {r.unranked_notes()[0]}" for _, r in found]
        raise Unavailable(" ".join([NO_CONTEST, *causes]))
    return found
