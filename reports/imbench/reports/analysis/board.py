"""A leaderboard's numbers: win rates, mean ranks and their intervals.

Every two pipelines meet once on each family of data sets, and the better mean score wins. A set on
which either was skipped or timed out is left out of that pair's meeting, so nobody is judged on
data that it never saw, and nobody is compared across different data. A failure loses. Where all
scores are present, the mean rank is the usual one.
"""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from imbench.reports.analysis import statistics
from imbench.reports.analysis.run import Run
from imbench.results.folder import STATUSES

DRAWS = 1000
FEWEST_FAMILIES = 5  # for an interval
LEAST_COVERAGE = 0.5
RATIO_EDGES = (3.0, 9.0, 20.0)
# What can befall a pipeline on a data set. "too_large" is a skip through max_rows.
EVENTS = ("too_large", "skipped", "timeout", "failed", "fallback", "unchanged", "reused")
BEATS, TIES, LOSES = "beats", "ties", "loses"


def imbalance_bands(run: Run, edges: Sequence[float] | None = None) -> dict[str, list[str]]:
    """The data sets in each band of rows of the largest class per row of the smallest."""
    cuts = sorted(edges or RATIO_EDGES)
    labels = [
        f"Ratio under {cuts[0]:g}",
        *(f"Ratio {low:g} to {high:g}" for low, high in itertools.pairwise(cuts)),
        f"Ratio from {cuts[-1]:g}",
    ]
    bands: dict[str, list[str]] = {label: [] for label in labels}
    for name, facts in run.facts.items():
        bands[labels[np.digitize(facts.negatives / max(facts.positives, 1), cuts)]].append(name)
    return {label: names for label, names in bands.items() if names}


class Board:
    """The pipelines of one run, ranked on any of its data sets, together or by classifier."""

    def __init__(self, run: Run) -> None:
        run.require_cells()
        self.run = run.across("pipeline")
        self.pipelines = list(self.run.entries["pipeline"].values())
        self._standings: dict[tuple[object, ...], pd.DataFrame] = {}

    @cached_property
    def classifiers(self) -> list[str]:
        """Those with which there are methods to compare."""
        used = [pipeline.classifier for pipeline in self.pipelines]
        return [name for name in self.run.entries["classifier"] if used.count(name) > 1]

    @cached_property
    def method_labels(self) -> list[str]:
        """For each pipeline, the label of its method."""
        labels = dict(zip(self.run.entries["method"], self.run.labels("method"), strict=True))
        return [labels[pipeline.method] for pipeline in self.pipelines]

    @cached_property
    def events(self) -> dict[str, np.ndarray]:
        """For each of ``EVENTS``, by [data set, pipeline], whether it befell any fold."""
        run, scores = self.run, self.run.scores
        flags = {status: scores["status"] == status for status in STATUSES}
        origin = scores["origin"] if "origin" in scores else pd.Series("", scores.index)
        flags["reused"] = origin.fillna("") != ""
        cells = pd.DataFrame(flags).groupby([scores["dataset"], scores["pipeline"]], observed=False)
        shape = len(run.datasets), len(self.pipelines)
        events = {str(k): n.to_numpy().reshape(shape) > 0 for k, n in cells.sum().items()}
        rows = [run.facts[name].rows if name in run.facts else 0 for name in run.datasets]
        limits = [
            min(
                run.config.methods[pipeline.method].max_rows or np.inf,
                run.config.classifiers[pipeline.classifier].max_rows or np.inf,
            )
            for pipeline in self.pipelines
        ]
        events["too_large"] = events["skipped"] & np.greater.outer(rows, limits)
        events["skipped"] &= ~events["too_large"]
        return {event: events[event] for event in EVENTS}

    def standings(
        self, metric: str, classifier: str | None = None, datasets: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """A row for each pipeline, best first, indexed by its place in ``pipelines``.

        Parameters
        ----------
        metric : str
            What to rank by.
        classifier : str, optional
            Rank only the methods that run with this classifier.
        datasets : sequence of str, optional
            Rank on these alone.

        Returns
        -------
        DataFrame
            ``place``, ``win_rate`` and ``mean_rank`` with ``rank_low`` and ``rank_high``, all NaN
            for a pipeline that ran on too few sets; ``mean``, NaN unless it has every score;
            ``datasets``, the number with scores; a count of sets for each of ``EVENTS``; and
            ``focus``, which says whether the focus's best pipeline beats, ties or loses to it.
        """
        datasets = datasets or self.run.datasets
        key = metric, classifier, tuple(datasets)
        if key not in self._standings:
            rows = np.flatnonzero(np.isin(self.run.datasets, datasets))
            columns = [
                j for j, p in enumerate(self.pipelines) if classifier in (None, p.classifier)
            ]
            self._standings[key] = self._rank(metric, rows, np.array(columns, dtype=int))
        return self._standings[key]

    def _rank(self, metric: str, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        run, cells = self.run, np.ix_(rows, columns)
        means = run.summary(metric).complete_mean[..., 0][cells]
        scores = np.where(self.events["failed"][cells], -np.inf, run.direction(metric) * means)
        table = pd.DataFrame({event: had[cells].sum(axis=0) for event, had in self.events.items()})
        table = table.set_axis(columns).assign(datasets=np.isfinite(scores).sum(axis=0), focus="")

        used = np.isfinite(scores).any(axis=1)
        scores, families = scores[used], np.array(run.families)[rows][used]
        by_family = pd.DataFrame(means[used], columns=columns).groupby(families).mean()
        table["mean"] = by_family.mean().where(table["datasets"] == used.sum())
        ranked = (~np.isnan(scores)).sum(axis=0) >= max(LEAST_COVERAGE * len(scores), 1)
        table[["place", "mean_rank", "rank_low", "rank_high", "win_rate"]] = np.nan
        if ranked.sum() > 1:
            leads = family_leads(scores[:, ranked], families)
            table.update(_rank_columns(leads).set_axis(columns[ranked]))
            own = table["mean_rank"][table.index.isin(run.own)].dropna()
            if len(own):
                place = list(columns[ranked]).index(own.idxmin())
                table.loc[ranked, "focus"] = verdicts(leads[:, place], place)
        return table.sort_values(["mean_rank", "datasets"], ascending=[True, False], kind="stable")


def family_leads(scores: np.ndarray, families: np.ndarray) -> np.ndarray:
    """The mean lead by [family, pipeline, rival], over the sets on which both took part.

    ``scores`` is [data set, pipeline], higher better: NaN for no contest, and -inf for a failure.
    A pair that never met on a family has NaN.
    """
    leads = []
    for family in pd.unique(families):
        own = scores[families == family]
        met = ~np.isnan(own)
        # [pipeline, rival]: the sum and the failures of the first, on the sets of the second.
        sums = np.einsum("dp,dr->pr", np.where(np.isfinite(own), own, 0), met.astype(float))
        failed = np.isneginf(own).T @ met
        meetings = met.T.astype(int) @ met
        lead = (sums - sums.T) / np.where(meetings, meetings, np.nan)
        leads.append(np.select([failed & failed.T, failed, failed.T], [0, -np.inf, np.inf], lead))
    return np.round(leads, statistics.TIE_DECIMALS)


def _rank_columns(leads: np.ndarray) -> pd.DataFrame:
    families, size, _ = leads.shape
    mean_rank = mean_ranks(leads, np.ones((1, families)))[0]
    low = high = np.full(size, np.nan)
    if families >= FEWEST_FAMILIES:
        draws = np.random.default_rng(0).multinomial(families, [1 / families] * families, DRAWS)
        low, high = np.quantile(mean_ranks(leads, draws), [0.025, 0.975], axis=0)
    rounded = pd.Series(mean_rank.round(9))
    return pd.DataFrame(
        {"place": rounded.rank(method="min"), "mean_rank": rounded}
        | {"rank_low": low, "rank_high": high, "win_rate": (size - rounded) / (size - 1)}
    )


def mean_ranks(leads: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of weights on the families: 1, plus the share of losses to each rival.

    A tie is half a loss, and so is a pair that never met.
    """
    size = leads.shape[1]
    first, second = np.triu_indices(size, 1)
    signs = np.sign(leads[:, first, second])
    # Sums of small whole numbers are exact, in single precision and on every processor.
    counts = weights.astype(np.float32)
    net_wins = counts @ np.nan_to_num(signs).astype(np.float32)
    meetings = counts @ (~np.isnan(signs)).astype(np.float32)
    margins = np.divide(net_wins, np.maximum(meetings, 1), dtype=float).T
    totals = np.zeros((size, len(weights)))
    for row, pairs in enumerate(np.split(margins, np.cumsum(np.arange(size - 1, 1, -1)))):
        totals[row] += pairs.sum(axis=0)
        totals[row + 1 :] -= pairs
    return (size + 1 - totals.T) / 2


def verdicts(leads: np.ndarray, own: int) -> list[str]:
    """One pipeline against each rival, by Wilcoxon's test of its leads with Holm's correction."""
    met = [lead[~np.isnan(lead) & (lead != 0)] for lead in np.delete(leads, own, axis=1).T]
    p_values = statistics.holm([statistics.wilcoxon(x, np.zeros_like(x)).p_value for x in met])
    found = [
        TIES if p >= statistics.ALPHA else BEATS if _is_ahead(lead) else LOSES
        for lead, p in zip(met, p_values, strict=True)
    ]
    return [*found[:own], "", *found[own:]]


def _is_ahead(leads: np.ndarray) -> bool:
    return bool(np.sign(leads) @ statistics.ranks(-np.abs(leads)) > 0)
