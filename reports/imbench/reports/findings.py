"""What a run found, in words, for the top of its page and the end of the terminal's output."""

import contextlib
import itertools
from collections.abc import Iterator

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking
from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import OPTIMISTIC, Text
from imbench.reports.kinds.claims import claim_tally
from imbench.reports.kinds.overview import lost_cells
from imbench.reports.kinds.verdict import MEANING, has_tests, place, record, verdict
from imbench.reports.options import Subset
from imbench.reports.outputs import planned_outputs
from imbench.reports.wording import and_list, capital, count, number


def opening(run: Run) -> Text:
    """What opens the report of a run whose outputs have no summary of their own."""
    if advice := run.recommendation:
        return Text(title=advice["headline"], paragraphs=advice["paragraphs"])
    return Text(title="Finding", paragraphs=findings(run))


def cautions(run: Run) -> list[str]:
    """What a reader must know before any number."""
    found = [OPTIMISTIC] * run.optimistic
    if run.results.edited:
        found.append(
            f"Changed since the run, or from another run: {and_list(run.results.edited, 4)}. "
            "The manifest may not describe these numbers."
        )
    return found


def findings(run: Run) -> list[str]:
    """The verdict if the run has one, and else who leads in each comparison; then the tallies."""
    if verdicts := list(_verdicts(run)):
        return [*verdicts, *claim_tally(run), *lost_cells(run)]
    found, is_tested = [], False
    for path, part in reported_runs(run):
        prefix = f"{part.title}. " if path else ""
        suffix = " (Optimistic protocol.)" if path and part.optimistic else ""
        for _, view in part.views():
            ranking = Ranking(view, view.main_metric)
            found.append(prefix + " ".join([*_finding(ranking), *ranking.gap_notes()]) + suffix)
            is_tested |= has_tests(ranking)
    return [*claim_tally(run), *found, *[MEANING] * is_tested, *lost_cells(run)]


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


def _finding(ranking: Ranking) -> Iterator[str]:
    setting, metric = capital(ranking.run.setting), ranking.run.metric_label(ranking.metric)
    if not ranking.order:
        yield f"{setting}, nothing can be ranked by {metric}, so there is no result."
        return
    leaders = list(itertools.compress(ranking.labels, ranking.places == 1))
    mean, datasets = number(ranking.means[0]), count(int(ranking.used.sum()), "data set")
    if not ranking.is_contest:
        yield (
            f"{setting}, {leaders[0]} has a mean {metric} of {mean} on {datasets}, with no rival "
            "to compare."
        )
        return
    if len(leaders) > 1:
        yield (
            f"{setting}, the first rank by {metric} on {datasets} is shared by "
            f"{and_list(leaders, 3)}."
        )
    elif ranking.families == 1 and not ranking.has_gaps:
        yield f"{setting}, {leaders[0]} has the best mean {metric}, {mean}."
    else:
        yield (
            f"{setting}, {leaders[0]} ranks first by {metric}: its mean rank among "
            f"{len(ranking.order)} is {ranking.mean_ranks[0]:.2f} over {ranking.units}."
        )
    subject = ranking.labels[ranking.reference]
    if subject not in leaders:
        yield f"{subject} is in place {place(ranking)}."
    yield _within_dataset(ranking) if ranking.families == 1 else record(ranking, subject)


def _within_dataset(ranking: Ranking) -> str:
    run = ranking.run
    if ranking.used.sum() > 1:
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
