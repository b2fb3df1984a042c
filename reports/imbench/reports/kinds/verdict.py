"""Whom the focus beats, ties and loses to: in plain words, and as a table of every rival."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.analysis import statistics
from imbench.reports.analysis.ranking import (
    BEATS,
    LOSES,
    MOST_NAMED,
    TIES,
    UNTESTED,
    Duel,
    Ranking,
    judge,
    rankings,
)
from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import Item, Table, TableCell, Text
from imbench.reports.kinds.claims import claim_tally
from imbench.reports.kinds.overview import lost_cells
from imbench.reports.kinds.significance import name_cell, wilcoxon_notes
from imbench.reports.wording import and_list, capital, count, number, p_statement, p_value
from imbench.results.config import MethodEntry

CLASS_WEIGHTS = "ClassWeighted"
OUTCOME_CELLS = {
    BEATS: TableCell("beats it", tone="good"),
    TIES: TableCell("ties", tone="neutral"),
    LOSES: TableCell("loses to it", tone="bad"),
    UNTESTED: TableCell("untested"),
}
MEANING = (
    f"To beat a rival is to be better by Wilcoxon's signed-rank test at the {statistics.ALPHA} "
    "level, with Holm's correction for the comparisons in that ranking. A tie means that the test "
    "cannot tell the two apart, not that they are equal."
)


class Verdict(NamedTuple):
    """A sentence or two, the paragraphs that explain them, and the rankings that they rest on."""

    headline: str
    paragraphs: list[str]
    rankings: list[tuple[str, Ranking]]


def verdict_items(run: Run, *, metric: str | None = None) -> Iterator[Item]:
    found = verdict(run, metric)
    paragraphs = [*found.paragraphs, *claim_tally(run), *lost_cells(run)]
    yield Text(title=found.headline, paragraphs=paragraphs)
    for suffix, ranking in found.rankings:
        yield _rival_table(ranking, suffix)


def verdict(run: Run, metric: str | None = None) -> Verdict:
    """Judge the focus. Raises Unavailable if it, or every rival, is absent or not ranked."""
    if not run.config.focus:
        raise Unavailable("It needs a focus: add focus=NAME, with a method or a classifier.")
    run = run if run.own else run.across("pipeline")
    if not run.own:
        raise Unavailable(f"The focus, {run.config.focus}, did not run here.")
    views = rankings((view for view in run.views() if view[1].own), metric or run.main_metric)
    standings = [" ".join([standing(r), *r.gap_notes()]) for _, r in views]
    views = [(suffix, ranking) for suffix, ranking in views if ranking.own and ranking.is_contest]
    if not views:
        raise Unavailable(" ".join(standings))
    found = [ranking for _, ranking in views]
    control, evidence = _against_class_weights(found, run.focus_label)
    is_tested = any(map(has_tests, found))
    doubt = "" if is_tested else "There are too few data sets to tell this from chance."
    headline = f"{_places(found, run.focus_label)} {control or doubt}".strip()
    return Verdict(headline, [*standings, *filter(None, [evidence, MEANING * is_tested])], views)


def has_tests(ranking: Ranking) -> bool:
    return any(duel.outcome != UNTESTED for duel in ranking.record.values())


def place(ranking: Ranking) -> str:
    """The reference's place, as in '2 of 8 (shared)'."""
    own = ranking.places[ranking.reference]
    return f"{own} of {len(ranking.order)}" + " (shared)" * bool((ranking.places == own).sum() > 1)


def standing(ranking: Ranking, most: int = MOST_NAMED) -> str:
    """The focus's place and record in words, or that it has none."""
    run = ranking.run
    if not (ranking.own and ranking.is_contest):
        text = f"{run.focus_label} {'has no ranked rival' if ranking.own else 'is not ranked'}."
    else:
        best_of = f", the best of its {len(ranking.own)} entries," * (len(ranking.own) > 1)
        text = (
            f"{ranking.labels[ranking.reference]}{best_of} is in place {place(ranking)}, with a "
            f"mean rank of {ranking.mean_ranks[ranking.reference]:.2f} over {ranking.units}. "
            f"{record(ranking, 'It', most)}"
        )
    return f"{capital(run.setting)}, {text}"


def record(ranking: Ranking, subject: str, most: int = MOST_NAMED) -> str:
    """Whom the reference beats, ties with and loses to, and against whom it is untested."""
    duels, comparisons = ranking.record, len(ranking.reference_duels)

    def rivals(outcome: str) -> str:
        return and_list((ranking.labels[i] for i in duels if duels[i].outcome == outcome), most)

    needed = count(statistics.units_needed(comparisons), ranking.unit)
    why = f"{count(comparisons, 'comparison')} would need at least {needed} with scores for both."
    if has_tests(ranking):
        beaten, tied, lost = (rivals(outcome) or "no rival" for outcome in (BEATS, TIES, LOSES))
        text = f"{subject} beats {beaten}; ties with {tied}; loses to {lost}."
        return (
            f"{text} It is untested against {left}: {why}" if (left := rivals(UNTESTED)) else text
        )
    sides = {i: np.sign(d.wins - d.losses) for i, d in duels.items() if d.wins + d.ties + d.losses}
    phrases = [
        f"{words} {names}"
        for side, words in ((1, "ahead of"), (0, "level with"), (-1, "behind"))
        if (names := and_list((ranking.labels[i] for i in sides if sides[i] == side), most))
    ]
    basis = "By the number of data sets won," if ranking.families > 1 else "Here"
    text = f"{subject} is untested against every rival: {why}"
    return f"{text} {basis} it is {'; '.join(phrases)}." if phrases else text


def _places(found: list[Ranking], subject: str) -> str:
    """A ranking of pipelines covers all the others, so it alone goes in the headline."""
    last = found[-1]
    metric = last.run.metric_label(last.metric)
    if last.run.contender_axis == "pipeline":
        label = last.labels[last.reference]
        label += f", the best pipeline with {subject}," * (len(last.own) > 1)
        return f"By {metric}, {label} is in place {place(last)} among all pipelines."
    places = [f"{place(ranking)} {ranking.run.setting}" for ranking in found]
    return f"By {metric}, {subject} is in place {and_list(places)}."


def _is_class_weights(method: MethodEntry) -> bool:
    return str((method.wrapper or {}).get("_target_")).rpartition(".")[2] == CLASS_WEIGHTS


def _class_weight_duels(found: list[Ranking]) -> list[tuple[str, Duel]]:
    """For each classifier its label, and the focus against class weights.

    Class weights are the cheapest remedy, so this question is asked of every method, before any
    score is seen. It is thus corrected for the number of classifiers, but not for other rivals.
    """
    meetings = {}
    for ranking in found if found[0].run.focus_axis == "method" else ():
        run = ranking.run
        pairs = [run.pair(contender, 0) for contender in ranking.order]
        weighted = {
            classifier: entry
            for entry, (method, classifier) in enumerate(pairs)
            if _is_class_weights(run.entries["method"][method]) and entry not in ranking.own
        }
        for own in ranking.own:
            method, classifier = pairs[own]
            if classifier in weighted and pairs[own] not in meetings:
                label = run.label("classifier", classifier)
                if len({pairs[entry][0] for entry in ranking.own}) > 1:
                    label += f" as {run.label('method', method)}"
                pair = own, weighted[classifier]
                meetings[pairs[own]] = label, ranking.leads[pair], ranking.scored_leads[pair]
    if not meetings:
        return []
    labels, leads, scored_leads = zip(*meetings.values(), strict=True)
    return list(zip(labels, judge(np.array(leads), np.array(scored_leads)), strict=True))


def _against_class_weights(found: list[Ranking], subject: str) -> tuple[str, str]:
    """A sentence for the headline and its evidence, or nothing if class weights are not ranked."""
    duels = _class_weight_duels(found)
    if not duels:
        return "", ""

    def classifiers(*outcomes: str) -> str:
        return and_list(label for label, duel in duels if duel.outcome in outcomes)

    results = "; ".join(f"with {label} {_lead(duel)}" for label, duel in duels)
    evidence = f"{subject} against class weights: {results}."
    better, rest, worse = classifiers(BEATS), classifiers(TIES, LOSES), classifiers(LOSES)
    if not (better or rest):
        needed = count(statistics.units_needed(len(duels)), found[0].unit)
        if any(duel.lean > 0 for _, duel in duels):
            doubt = f"The data sets are too few to show whether {subject} beats class weights."
        else:
            doubt = (
                f"{subject} is no better than class weights here, on too few data sets for a test."
            )
        return doubt, f"{evidence} A test of this alone would need at least {needed}."
    untested = classifiers(UNTESTED)
    phrase = "no better than class weights" + f" with {rest}" * bool(better or untested)
    phrase += f", but better with {better}" * bool(better) + f", and worse with {worse}" * bool(
        worse
    )
    headline = f"{subject} is {phrase if rest else f'better than class weights with {better}'}."
    return headline + f" With {untested} the two are untested." * bool(untested), (
        f"{evidence} This question is fixed before the run, so its Wilcoxon tests are corrected "
        "for the number of classifiers, but not for the other rivals."
    )


def _lead(duel: Duel) -> str:
    met = duel.wins + duel.ties + duel.losses
    text = f"it is ahead on {duel.wins} and behind on {duel.losses} of {met}"
    if np.isfinite(duel.gain):
        text += f", with a mean gain of {number(duel.gain, signed=True)}"
    return text if duel.outcome == UNTESTED else f"{text} ({p_statement(duel.p_value)})"


def _rival_table(ranking: Ranking, name: str) -> Table:
    duels, subject = ranking.record, ranking.labels[ranking.reference]
    return Table(
        name=name,
        title=f"{subject} against each rival, by {ranking.subject}",
        header=["Rival", "Verdict", "Gain", "Win / tie / loss", "p"],
        rows=[
            [
                name_cell(ranking, rival),
                OUTCOME_CELLS[duel.outcome],
                TableCell.score(duel.gain, signed=True),
                f"{duel.wins} / {duel.ties} / {duel.losses}",
                p_value(duel.p_value),
            ]
            for rival, duel in duels.items()
        ],
        layout="llrrr",
        data=pd.DataFrame(
            {"focus": ranking.names[ranking.reference], "rival": ranking.names[rival]}
            | {"verdict": duel.outcome, "gain": duel.gain, "wins": duel.wins, "ties": duel.ties}
            | {"losses": duel.losses, "p_holm": duel.p_value, "rival_place": ranking.places[rival]}
            for rival, duel in duels.items()
        ),
        notes=[
            f"The verdict, the mean gain and the wins are those of {subject}, over "
            f"{ranking.units}. There is no mean gain where either side failed.",
            *wilcoxon_notes(ranking),
            *ranking.notes(),
            *ranking.run.footnotes(),
        ],
        folded=True,
    )
