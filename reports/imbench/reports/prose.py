"""A run in words: what it found, and how it was done."""

import contextlib
from collections import Counter
from collections.abc import Iterator

import numpy as np

from imbench.reports import protocol_text
from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking
from imbench.reports.analysis.run import Run
from imbench.reports.analysis.verdict import verdict
from imbench.reports.claims import FAILS, HOLDS, UNCHECKED, check_claim
from imbench.reports.errors import Unavailable
from imbench.reports.items import OPTIMISTIC
from imbench.reports.planning import Spec, planned_outputs
from imbench.reports.schema import Selection
from imbench.reports.tables.scores import choice_notes
from imbench.reports.wording import capital, count, listing, number

TESTS = {
    "wilcoxon": "two-sided Wilcoxon signed-rank tests with Holm's correction at the "
    f"{statistics.ALPHA} level",
    "nemenyi": f"the Iman-Davenport and Nemenyi tests at the {statistics.ALPHA} level",
    "bayesian": "the Bayesian signed-rank test",
}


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
    found = list(_claim_tally(run))
    for path, part in reported_runs(run):
        prefix = f"{part.title}. " if path else ""
        suffix = " (Optimistic protocol.)" if path and part.optimistic else ""
        found += [prefix + _finding(context) + suffix for _, context in part.views()]
    return [*found, *_losses(run)]


def tallies(run: Run) -> list[str]:
    """How many claims hold, how many cells were lost, and what the run noted."""
    return [*_claim_tally(run), *_losses(run)]


def _verdicts(run: Run) -> Iterator[str]:
    for _, spec in planned_outputs(run):
        if spec["kind"] == "verdict":
            selection = {key: spec[key] for key in Selection.model_fields if key in spec}
            with contextlib.suppress(Unavailable):
                found = verdict(run.select(selection), spec.get("metric"))
                yield from (found.headline, *found.paragraphs)


def _losses(run: Run) -> Iterator[str]:
    statuses = Counter(
        status for _, p in run.with_parts() for status in p.scores["status"].tolist()
    )
    if lost := statuses["failed"] + statuses["timeout"]:
        yield f"{lost:,} of {count(statuses.total(), 'cell')} failed or timed out."
    yield from _left_out(run)
    yield from run.manifest.notes


def _left_out(run: Run) -> Iterator[str]:
    """A method or classifier that was skipped throughout is in no table, so it is named here."""
    for place, axis in enumerate(("method", "classifier")):
        ran = {pair[place] for pair in run.pairs}
        skipped = run.scores[~run.scores[axis].isin(ran)].drop_duplicates(axis)
        for name, message in zip(skipped[axis], skipped["message"], strict=True):
            yield f"{run.label(axis, name)} was skipped in every cell. {message}".strip()


def reported_runs(run: Run) -> list[tuple[str, Run]]:
    """The run itself if it has a grid, and else those of its parts that do."""
    scored = [(path, part) for path, part in run.with_parts() if len(part.scores)]
    return scored[:1] if len(run.scores) else scored


def _claim_tally(run: Run) -> Iterator[str]:
    claims = run.config.claims.values()
    verdicts = Counter(check_claim(run, claim)[1] for claim in claims)
    if verdicts:
        plurals = {HOLDS: "hold", FAILS: "do not hold", UNCHECKED: UNCHECKED}
        tally = [f"{n} {v if n == 1 else plurals[v]}" for v in plurals if (n := verdicts[v])]
        yield f"Of {count(verdicts.total(), 'claim')}, {listing(tally)}."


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


def methods_paragraph(run: Run) -> str:
    """How the scores were made, in the past tense of a paper."""
    specs = [spec for _, spec in planned_outputs(run) if not spec.get("part")]
    paper_of = next((spec["paper_of"] for spec in specs if spec.get("paper_of")), None)
    sentences = [
        *protocol_text.grid_sentences(run),
        *choice_notes(run, paper_of),
        *protocol_text.split_sentences(run),
        *protocol_text.training_sentences(run),
        *_test_sentences(run, specs),
        *protocol_text.provenance_sentences(run),
    ]
    return " ".join(sentences)


def _test_sentences(run: Run, specs: list[Spec]) -> Iterator[str]:
    tested = [spec for spec in specs if spec["kind"] in ("statistics", "verdict")]
    units = len(set(run.families))
    if not tested or len(run.pairs) < 2 or units < 2:
        return
    metrics = dict.fromkeys(run.metric_label(s.get("metric") or run.main_metric) for s in tested)
    tests = dict.fromkeys(TESTS[spec.get("test", "wilcoxon")] for spec in tested)
    related = ", counting related ones once," * (units < len(run.datasets))
    yield (
        f"We compared mean {listing(metrics)} across data sets{related} by mean ranks and by "
        f"{', and by '.join(tests)}."
    )
