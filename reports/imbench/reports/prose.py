"""A run in words: what it found, and how it was done."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Ranking
from imbench.reports.analysis.run import Run, direction
from imbench.reports.claims import FAILS, HOLDS, UNCHECKED, check_claim
from imbench.reports.items import OPTIMISTIC
from imbench.reports.tables.scores import choice_notes
from imbench.reports.wording import capital, count, listing, number
from imbench.results.metrics import METRICS

SCALERS = {"MinMaxScaler": "scaled to [0, 1]", "StandardScaler": "standardised"}
CITED_VERSIONS = ("imbench", "python", "scikit-learn", "imbalanced-learn")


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
    found = list(_claim_tally(run))
    for path, part in reported_runs(run):
        prefix = f"{part.title}. " if path else ""
        suffix = " (Optimistic protocol.)" if path and part.optimistic else ""
        found += [prefix + _finding(context) + suffix for _, context in part.by_context()]
    statuses = Counter(
        status for _, p in run.with_parts() for status in p.scores["status"].tolist()
    )
    lost = statuses["failed"] + statuses["timeout"]
    if lost:
        found.append(f"{lost:,} of {count(statuses.total(), 'cell')} failed or timed out.")
    return found


def reported_runs(run: Run) -> list[tuple[str, Run]]:
    """The run itself if it has a grid, and else those of its parts that do."""
    scored = [(path, part) for path, part in run.with_parts() if len(part.scores)]
    return scored[:1] if len(run.scores) else scored


def _claim_tally(run: Run) -> Iterator[str]:
    claims = (run.config.get("claims") or {}).values()
    verdicts = Counter(check_claim(run, claim)[1] for claim in claims)
    if verdicts:
        plurals = {HOLDS: "hold", FAILS: "do not hold", UNCHECKED: UNCHECKED}
        tally = [f"{n} {v if n == 1 else plurals[v]}" for v in plurals if (n := verdicts[v])]
        yield f"Of {count(verdicts.total(), 'claim')}, {listing(tally)}."


def _finding(run: Run) -> str:
    metric = run.main_metric
    opening, label = capital(run.setting), METRICS[metric].label
    if not run.summary(metric).complete.any():
        return f"{opening}, nothing has a {label} in all its folds, so there is no result."
    ranking = Ranking(run, metric)
    top, leader = ranking.order[0], run.marked_label(ranking.order[0])
    mean = number(direction(metric) * ranking.scores[:, 0].mean())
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
        place = 1 + (ranking.mean_ranks < ranking.mean_ranks[ranking.focus]).sum()
        text += f" {ranking.labels[ranking.focus]} is in place {place} of {len(ranking.order)}."
    certainty = _within_dataset(ranking) if len(ranking.scores) == 1 else _across_datasets(ranking)
    gaps = [note for note in ranking.notes() if "score" in note]
    return " ".join([text.replace(leader, ranking.labels[0], 1), certainty, *gaps])


def _across_datasets(ranking: Ranking) -> str:
    focus = ranking.focus
    if focus is None:
        own, comparisons, p_values = 0, ranking.pairs, ranking.p_values[0]
    else:
        own, comparisons = focus, len(ranking.order) - 1
        p_values = ranking.p_values_against_focus(focus)
    if ranking.too_few(comparisons):
        return "There are too few data sets to tell such differences from chance."
    sides: dict[str, list[str]] = {"better": [], "worse": []}
    for rival in np.flatnonzero(p_values < statistics.ALPHA):
        wins, _, losses = statistics.win_tie_loss(ranking.scores[:, own], ranking.scores[:, rival])
        sides["better" if wins > losses else "worse"].append(ranking.labels[rival])
    clear = [f"{side} than {listing(rivals, 4)}" for side, rivals in sides.items() if rivals]
    if not clear:
        return f"No difference between {ranking.labels[own]} and the others is significant."
    return f"{ranking.labels[own]} is significantly {', and '.join(clear)}."


def _within_dataset(ranking: Ranking) -> str:
    run = ranking.run
    if len(run.datasets) > 1:
        return "These data sets are related, and count as one: too few for a test."
    folds = run.scores.pivot(
        index=["seed", "fold"], columns=run.contender_axis, values=ranking.metric
    )
    first, second = (folds[run.contenders[index]] for index in ranking.order[:2])
    if len(folds) < 2:
        return "One split is too few for a test."
    split = run.config["protocol"]["split"]
    share = 1 / split["folds"] if split.get("folds") else split["test_size"]
    lead = statistics.corrected_resampled_t(
        direction(ranking.metric) * (first - second), share / (1 - share)
    )
    verdict = "could be chance" if lead.low <= 0 else "is clear, on this data set"
    return (
        f"The lead of {number(lead.mean)} over {ranking.labels[1]} {verdict} (95% interval "
        f"{number(lead.low)} to {number(lead.high)}, corrected resampled t-test)."
    )


def methods_paragraph(run: Run) -> str:
    """How the scores were made, in the past tense of a paper."""
    protocol, seeds = run.config["protocol"], run.config["seeds"]
    split, metric = protocol["split"], METRICS[run.main_metric].label
    design = (
        f"{split['folds']}-fold cross-validation"
        if split.get("folds")
        else f"hold-out splits with {split['test_size']:.0%} of the rows for testing"
    )
    scaler = str((protocol.get("scaler") or {}).get("_target_", "")).rpartition(".")[2]
    scaling = SCALERS.get(scaler, f"transformed with {scaler}") if scaler else "not scaled"
    settings = run.setting if len(run.contexts) == 1 else f"with {listing(run.context_labels)}"
    sentences = [
        f"We evaluated {listing(run.contender_labels)}, {settings}, on "
        f"{count(len(run.datasets), 'data set')} ({listing(run.labels('dataset'), 12)}).",
        *choice_notes(run),
        f"Scores come from {'stratified' if split.get('stratified') else 'unstratified'} {design}, "
        f"with {count(len(seeds), 'random seed')} ({listing(seeds, 10)}).",
        "Identical rows were kept on one side of each split."
        * bool(protocol.get("group_duplicates")),
        f"Features were {scaling}.",
        "Preprocessing and resampling were fitted on training rows alone.",
    ]
    grids = [
        f"{entry.get('label') or name}: "
        + ", ".join(f"{key} in {{{', '.join(map(str, v))}}}" for key, v in entry["grid"].items())
        for axis in ("method", "classifier")
        for name, entry in run.entries[axis].items()
        if entry.get("grid")
    ]
    if protocol.get("tuning") and grids:
        sentences.append(
            f"Hyperparameters were chosen by mean {metric} in a {protocol['tuning']['folds']}-fold "
            f"grid search inside each training set ({'; '.join(grids)})."
        )
    else:
        sentences.append("No hyperparameter was tuned inside the training sets.")
    if run.optimistic:
        sentences.append(
            "Some settings were picked on the reported scores, which are thus optimistic."
        )
    if len(run.contenders) > 1 and len(set(run.families)) > 1:
        sentences.append(
            f"We compared mean {metric} across data sets, counting related ones once, by mean "
            "ranks and two-sided Wilcoxon signed-rank tests, with Holm's correction, at the "
            f"{statistics.ALPHA} level."
        )
    versions = run.results.manifest.get("versions") or {}
    cited = [f"{name} {versions[name]}" for name in CITED_VERSIONS if name in versions]
    return " ".join(filter(None, [*sentences, f"We used {listing(cited)}." * bool(cited)]))
