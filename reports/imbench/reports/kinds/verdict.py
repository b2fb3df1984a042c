"""Whom the focus beats, ties and loses to, in plain words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import Duel, Ranking, rankings
from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import Item, Table, TableCell, Text
from imbench.reports.kinds.claims import claim_tally
from imbench.reports.kinds.overview import losses
from imbench.reports.kinds.significance import wilcoxon_note
from imbench.reports.wording import capital, count, listing, number, p_statement, p_value
from imbench.results.config import MethodEntry

CLASS_WEIGHTS = "ClassWeighted"
MOST_RIVALS_NAMED = 8


class Verdict(NamedTuple):
    """A sentence or two, the paragraphs that explain them, and the rankings that they rest on."""

    headline: str
    paragraphs: list[str]
    rankings: list[tuple[str, Ranking]]


def verdict(run: Run, metric: str | None = None) -> Verdict:
    """Judge the run's focus against its rivals.

    Parameters
    ----------
    run : Run
        Its focus is a method or a classifier. ``run.with_focus(name)`` names another.
    metric : str, optional
        By default the protocol's.

    Returns
    -------
    Verdict
        The focus's place, and whom it beats, ties and loses to.

    Raises
    ------
    Unavailable
        If the run has no focus, or the focus or all its rivals have no complete scores.
    """
    metric = metric or run.main_metric
    views = _rankings_with_focus(run, metric)
    found = [ranking for _, ranking in views]
    subject = run.focus_label
    control, evidence = _against_class_weights(found, subject)
    too_few = all(ranking.too_few(ranking.comparisons) for ranking in found)
    headline = [
        _places(found, subject),
        control or "There are too few data sets to tell this from chance." * too_few,
    ]
    paragraphs = [*map(_record, found), evidence, "" if too_few else _MEANING]
    return Verdict(" ".join(filter(None, headline)), [*filter(None, paragraphs)], views)


_MEANING = (
    f"To beat a rival is to be better by Wilcoxon's signed-rank test at the {statistics.ALPHA} "
    "level, with Holm's correction for the comparisons in that ranking. A tie means that the test "
    "cannot tell the two apart, not that they are equal."
)


def _rankings_with_focus(run: Run, metric: str) -> list[tuple[str, Ranking]]:
    if not run.config.focus:
        raise Unavailable("It needs a focus: add focus=NAME, with a method or a classifier.")
    if not run.own:
        run = run.across("pipeline")
    if not run.own:
        raise Unavailable(f"The focus, {run.config.focus}, did not run here.")
    views = [view for view in rankings(run, metric, pipelines=True) if view[1].focus is not None]
    if not views:
        raise Unavailable(f"{run.focus_label} has no data set with a score in all its folds.")
    return views


def _place(ranking: Ranking) -> str:
    shared = (ranking.mean_ranks == ranking.mean_ranks[ranking.reference]).sum() > 1
    return f"{ranking.place} of {len(ranking.order)}" + " (shared)" * bool(shared)


def _places(found: list[Ranking], subject: str) -> str:
    """A ranking of pipelines covers all the others, so it alone goes in the headline."""
    last = found[-1]
    metric = last.run.metric_label(last.metric)
    if last.run.contender_axis == "pipeline":
        label = last.labels[last.reference]
        label += f", the best pipeline with {subject}," * (len(last.own) > 1)
        return f"By {metric}, {label} is in place {_place(last)} among all pipelines."
    places = [f"{_place(ranking)} {ranking.run.setting}" for ranking in found]
    return f"By {metric}, {subject} is in place {listing(places)}."


def _record(ranking: Ranking) -> str:
    run, label = ranking.run, ranking.labels[ranking.reference]
    best_of = f", the best of its {len(ranking.own)} entries," if len(ranking.own) > 1 else ""
    opening = (
        f"{capital(run.setting)}, {label}{best_of} is in place {_place(ranking)}, with a mean rank "
        f"of {ranking.mean_ranks[ranking.reference]:.2f} over {ranking.units}."
    )
    duels = ranking.duels()
    if ranking.too_few(ranking.comparisons):
        needed = statistics.units_needed(ranking.comparisons)
        sides = [np.sign(duel.wins - duel.losses) for duel in duels]
        basis = "By the number of data sets won," if len(ranking.scores) > 1 else "Here"
        record = (
            f"That is too few to show that it beats or loses to anyone: "
            f"{count(ranking.comparisons, 'comparison')} would need at least {needed}. {basis} "
            f"it is {_by_side(duels, sides, ('ahead of', 'level with', 'behind'))}."
        )
    else:
        sides = [duel.outcome for duel in duels]
        record = f"It {_by_side(duels, sides, ('beats', 'ties with', 'loses to'), 'no rival')}."
    return " ".join([opening, record, *ranking.gap_notes()])


def _by_side(duels: list[Duel], sides: list[int], verbs: tuple[str, ...], nobody: str = "") -> str:
    phrases = []
    for side, verb in zip((1, 0, -1), verbs, strict=True):
        rivals = [duel.label for duel, its in zip(duels, sides, strict=True) if its == side]
        if rivals or nobody:
            phrases.append(f"{verb} {listing(rivals, MOST_RIVALS_NAMED) or nobody}")
    return "; ".join(phrases)


def _is_class_weights(method: MethodEntry) -> bool:
    return str((method.wrapper or {}).get("_target_")).rpartition(".")[2] == CLASS_WEIGHTS


def _class_weight_duels(found: list[Ranking]) -> list[tuple[str, Ranking, int, int]]:
    """Each classifier's label, with a ranking and the places in it of the focus and the weights."""
    duels = {}
    for ranking in found:
        run = ranking.run
        if run.focus_axis != "method":
            break
        pairs = [run.pair(contender, 0) for contender in ranking.order]
        weighted = {
            classifier: place
            for place, (method, classifier) in enumerate(pairs)
            if _is_class_weights(run.entries["method"][method]) and place not in ranking.own
        }
        for own in ranking.own:
            classifier = pairs[own][1]
            if classifier in weighted and pairs[own] not in duels:
                label = run.label("classifier", classifier)
                if len({pairs[place][0] for place in ranking.own}) > 1:
                    label += f" as {run.label('method', pairs[own][0])}"
                duels[pairs[own]] = label, ranking, own, weighted[classifier]
    return list(duels.values())


def _against_class_weights(found: list[Ranking], subject: str) -> tuple[str, str]:
    """A sentence for the headline and its evidence, or nothing if class weights did not run.

    Class weights are the cheapest remedy, so this question is asked of every method, before any
    score is seen. It is thus corrected for the number of classifiers, but not for other rivals.
    """
    duels = _class_weight_duels(found)
    if not duels:
        return "", ""
    columns = [(r.scores[:, own], r.scores[:, rival]) for _, r, own, rival in duels]
    p_values = statistics.holm([statistics.wilcoxon(*pair).p_value for pair in columns])
    leans = np.array([np.sign(statistics.signed_ranks(*pair).sum()) for pair in columns])
    outcomes = leans * (p_values < statistics.ALPHA)
    needed = statistics.units_needed(len(duels))
    too_few = max(len(own) for own, _ in columns) < needed
    labels = np.array([label for label, *_ in duels])

    results = [
        f"with {label} {_lead(*pair)}" + ("" if too_few else f" ({p_statement(p)})")
        for label, pair, p in zip(labels, columns, p_values, strict=True)
    ]
    caveat = (
        f"A test of this alone would need at least {needed} data sets."
        if too_few
        else "This question is fixed before the run, so its Wilcoxon tests are corrected for the "
        "number of classifiers, but not for the other rivals."
    )
    evidence = f"{subject} against class weights: {'; '.join(results)}. {caveat}"
    if not too_few:
        return f"{subject} is {_class_weight_phrase(labels, outcomes)}.", evidence
    if (leans > 0).any():
        doubt = f"The data sets are too few to show whether {subject} beats class weights."
    else:
        doubt = f"{subject} is no better than class weights here, on too few data sets for a test."
    return doubt, evidence


def _class_weight_phrase(labels: np.ndarray, outcomes: np.ndarray) -> str:
    better, worse = listing(labels[outcomes > 0]), listing(labels[outcomes < 0])
    if (outcomes > 0).all():
        return f"better than class weights with {better}"
    phrase = "no better than class weights"
    if better:
        phrase += f" with {listing(labels[outcomes <= 0])}, but better with {better}"
    return f"{phrase}, and worse with {worse}" if worse else phrase


def _lead(own: np.ndarray, rival: np.ndarray) -> str:
    wins, _, losses = statistics.win_tie_loss(own, rival)
    text = f"it is ahead on {wins} and behind on {losses} of {len(own)}"
    mean = statistics.differences(own, rival).mean() if np.isfinite([own, rival]).all() else None
    return text if mean is None else f"{text}, with a mean gain of {number(mean, signed=True)}"


OUTCOMES = {
    1: TableCell("beats it", tone="good"),
    0: TableCell("ties", tone="neutral"),
    -1: TableCell("loses to it", tone="bad"),
}
UNTESTED = TableCell("too few data sets", tone="neutral")


def verdict_items(run: Run, *, metric: str | None = None) -> Iterator[Item]:
    found = verdict(run, metric)
    yield Text(title=found.headline, paragraphs=[*found.paragraphs, *tallies(run)])
    for suffix, ranking in found.rankings:
        yield _rival_table(ranking, suffix)


def _rival_table(ranking: Ranking, name: str) -> Table:
    run, duels, subject = ranking.run, ranking.duels(), ranking.labels[ranking.reference]
    too_few = ranking.too_few(ranking.comparisons)
    outcomes = [UNTESTED if too_few else OUTCOMES[duel.outcome] for duel in duels]
    rows: list[list[TableCell | str]] = [
        [
            TableCell(duel.label, marks=run.marks(slice(None), ranking.order[duel.place])),
            outcome,
            TableCell.score(duel.gain, signed=True),
            f"{duel.wins} / {duel.ties} / {duel.losses}",
            p_value(duel.p_value),
        ]
        for duel, outcome in zip(duels, outcomes, strict=True)
    ]
    data = pd.DataFrame(
        {"focus": ranking.names[ranking.reference], "rival": ranking.names[duel.place]}
        | {"verdict": outcome.text, "gain": duel.gain, "wins": duel.wins, "ties": duel.ties}
        | {"losses": duel.losses, "p_holm": duel.p_value}
        for duel, outcome in zip(duels, outcomes, strict=True)
    )
    notes = [
        f"The verdict, the mean gain and the wins are those of {subject}, over {ranking.units}. "
        "There is no mean gain where either side lacks scores.",
        wilcoxon_note(ranking.comparisons),
        too_few,
    ]
    return Table(
        name=name,
        title=f"{subject} against each rival, by {ranking.subject}",
        header=["Rival", "Verdict", "Gain", "Win / tie / loss", "p"],
        rows=rows,
        layout="llrrr",
        data=data,
        notes=[*filter(None, notes), *ranking.notes(), *run.footnotes()],
        folded=True,
    )


def tallies(run: Run) -> list[str]:
    """How many claims hold, how many cells were lost, and what the run noted."""
    return [*claim_tally(run), *losses(run)]
