"""What a run found, in words, for the top of its page and the end of the terminal's output."""

import contextlib
from collections.abc import Iterator

import numpy as np

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking
from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import OPTIMISTIC, Text
from imbench.reports.kinds.claims import claim_tally
from imbench.reports.kinds.overview import losses
from imbench.reports.kinds.verdict import tallies, verdict
from imbench.reports.options import Subset
from imbench.reports.outputs import planned_outputs
from imbench.reports.wording import capital, count, listing, number


def cautions(run: Run) -> list[str]:
    """What a reader must know before any number."""
    found = [OPTIMISTIC] * run.optimistic
    if run.results.edited:
        found.append(
            f"Changed since the run, or from another run: {listing(run.results.edited, 4)}. "
            "The manifest may not describe these numbers."
        )
    return found


def findings(run: Run) -> list[str]:
    """The verdict if the run has one, and else who leads in each comparison; then the tallies."""
    if verdicts := list(_verdicts(run)):
        return [*verdicts, *tallies(run)]
    found = list(claim_tally(run))
    for path, part in reported_runs(run):
        prefix = f"{part.title}. " if path else ""
        suffix = " (Optimistic protocol.)" if path and part.optimistic else ""
        found += [prefix + _finding(context) + suffix for _, context in part.views()]
    return [*found, *losses(run)]


def _verdicts(run: Run) -> Iterator[str]:
    for _, spec in planned_outputs(run):
        if spec["kind"] == "verdict":
            selection = {key: spec[key] for key in Subset.model_fields if key in spec}
            with contextlib.suppress(Unavailable):
                found = verdict(run.select(selection), spec.get("metric"))
                yield from (found.headline, *found.paragraphs)


def reported_runs(run: Run) -> list[tuple[str, Run]]:
    """The run itself if it has a grid, and else those of its parts that do."""
    scored = [(path, part) for path, part in run.with_parts() if len(part.scores)]
    return scored[:1] if len(run.scores) else scored


def _finding(run: Run) -> str:
    metric = run.main_metric
    opening, label = capital(run.setting), run.metric_label(metric)
    if not run.summary(metric).complete.any():
        return f"{opening}, nothing has a {label} in all its folds, so there is no result."
    ranking = Ranking(run, metric)
    top, leader = ranking.order[0], run.marked_label(ranking.order[0])
    mean = number(run.direction(metric) * ranking.scores[:, 0].mean())
    datasets = count(int(ranking.used_datasets.sum()), "data set")
    if len(ranking.order) == 1:
        mean = number(np.nanmean(run.summary(metric).complete_mean[:, top]))
        done = count(int(run.summary(metric).complete[:, top].sum()), "data set")
        return (
            f"{opening}, {leader} has a mean {label} of {mean} on {done}, with no rival to compare."
        )
    tied = [ranking.labels[i] for i in np.flatnonzero(ranking.mean_ranks == ranking.mean_ranks[0])]
    if len(tied) > 1:
        text = (
            f"{opening}, the first rank by {label} on {datasets} is shared by {listing(tied, 3)}."
        )
    elif len(ranking.scores) == 1:
        text = f"{opening}, {leader} has the best mean {label}, {mean}."
    else:
        text = (
            f"{opening}, {leader} ranks first by {label}: its mean rank among "
            f"{len(ranking.order)} is {ranking.mean_ranks[0]:.2f} over {ranking.units}."
        )
    if ranking.focus is not None and ranking.labels[ranking.focus] not in tied:
        text += (
            f" {ranking.labels[ranking.focus]} is in place {ranking.place} of {len(ranking.order)}."
        )
    certainty = _within_dataset(ranking) if len(ranking.scores) == 1 else _across_datasets(ranking)
    gaps = ranking.gap_notes()
    return " ".join([text.replace(leader, ranking.labels[0], 1), certainty, *gaps])


def _across_datasets(ranking: Ranking) -> str:
    if ranking.too_few(ranking.comparisons):
        return "There are too few data sets to tell such differences from chance."
    subject, duels = ranking.labels[ranking.reference], ranking.duels()
    clear = [
        f"{side} than {listing(rivals, 4)}"
        for side, outcome in (("better", 1), ("worse", -1))
        if (rivals := [duel.label for duel in duels if duel.outcome == outcome])
    ]
    if not clear:
        return f"No difference between {subject} and the others is significant."
    return f"{subject} is significantly {', and '.join(clear)}."


def _within_dataset(ranking: Ranking) -> str:
    run = ranking.run
    if ranking.used_datasets.sum() > 1:
        return "These data sets are related, and count as one: too few for a test."
    if len(run.datasets) > 1:
        return "Only one data set has scores, which is too few for a test."
    folds = run.scores.pivot(
        index=["seed", "fold"], columns=run.contender_axis, values=ranking.metric
    )
    first, second = (folds[run.contenders[index]] for index in ranking.order[:2])
    if len(folds) < 2:
        return "One split is too few for a test."
    lead = statistics.corrected_resampled_t(
        run.direction(ranking.metric) * (first - second), _test_to_train(run)
    )
    certainty = "could be chance" if lead.low <= 0 else "is clear, on this data set"
    return (
        f"The lead of {number(lead.mean)} over {ranking.labels[1]} {certainty} (95% interval "
        f"{number(lead.low)} to {number(lead.high)}, corrected resampled t-test)."
    )


def _test_to_train(run: Run) -> float:
    """From the folds as they were made, since not every split follows from the protocol."""
    test, train = (
        (run.scores[f"{rows}_positives"] + run.scores[f"{rows}_negatives"]).mean()
        for rows in ("test", "train")
    )
    if not run.multiclass_datasets and test > 0 and train > 0:
        return float(test / train)
    split = run.config.protocol.split
    share = 1 / split.folds if split.folds else split.test_size or 0.5
    return share / (1 - share)


def opening(run: Run) -> Text:
    """What opens the report of a run whose outputs have no summary of their own."""
    if advice := run.recommendation:
        return Text(title=advice["headline"], paragraphs=advice["paragraphs"])
    return Text(title="Finding", paragraphs=findings(run))
