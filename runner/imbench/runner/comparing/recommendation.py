"""A comparison's outcome in words: first what the model does, then the evidence."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from imbench.datasets.prepare.leaks import giveaways, joint_flags
from imbench.methods.metrics import METRICS, Predictions, auc
from imbench.reports.analysis.decision import Decision
from imbench.reports.analysis.statistics import MeanDifference
from imbench.reports.wording import and_list, capital
from imbench.results.columns import FAILURES
from imbench.runner.comparing.inputs import Inputs
from imbench.runner.comparing.operating import OperatingPoint
from imbench.runner.comparing.picking import (
    FEWEST_FOLDS_FOR_LUCK,
    OPTION,
    Contest,
    Option,
    counterweight_of,
    resamples,
)

# Mean predicted risk over the true rate, beyond which probabilities are called distorted.
DISTORTED = 1.25
SUSPICIOUS_AUC = 0.995
SMALLEST_IMPORTANCE = 0.002


@dataclass(frozen=True)
class Recommendation:
    """What ``compare`` advises. Printing it gives the headline and the paragraphs.

    Attributes
    ----------
    method, classifier : str
        The pick, by the names in scores.csv.
    resamples : bool
        Whether it changes the training rows.
    has_signal : bool
        Whether it ranks held-out rows clearly better than chance.
    metric : str
    score : float
        What to expect of the pick on new rows.
    interval : tuple of float
        The 95% interval of that score.
    headline : str
    paragraphs : tuple of str
    decision : Decision
        The counts, curves and columns' importance behind the report, from held-out rows.
    """

    method: str
    classifier: str
    resamples: bool
    has_signal: bool
    metric: str
    score: float
    interval: tuple[float, float]
    headline: str
    paragraphs: tuple[str, ...]
    decision: Decision

    def __str__(self) -> str:
        return "\n\n".join([self.headline, *self.paragraphs])

    def record(self) -> dict[str, Any]:
        """Give the form in which the manifest holds it.

        Returns
        -------
        dict
            The attributes, as plain values.
        """
        return vars(self) | {"decision": self.decision.model_dump()}


class Expected(NamedTuple):
    """The finished model's score on new rows, and the ends of its interval."""

    score: float
    low: float
    high: float
    is_from_test: bool = False


@dataclass(frozen=True)
class Findings:
    contest: Contest
    inputs: Inputs
    table: pd.DataFrame
    point: OperatingPoint | None
    decision: Decision
    held_out: Predictions
    expected: Expected


def recommend(found: Findings) -> Recommendation:
    contest = found.contest
    plain = [*_counts(found), *_operating_point(found), *_baseline(found), *_columns(found)]
    evidence = [*_evidence(found), *_calibration(found), *_left_out(found)]
    if not contest.pick.has_signal:
        plain.insert(0, _chance(contest))
    return Recommendation(
        *contest.picked,
        resamples(contest.config, contest.picked),
        contest.pick.has_signal,
        contest.config.protocol.metric,
        found.expected.score,
        (found.expected.low, found.expected.high),
        _headline(contest),
        (*plain, *evidence),
        found.decision.but(plain=plain, evidence=evidence),
    )


def _headline(contest: Contest) -> str:
    advice = "" if resamples(contest.config, contest.picked) else "Do not resample. "
    if not contest.pick.has_signal:
        return f"{advice}No option predicts these labels clearly better than chance."
    return f"{advice}Use {contest.name(contest.picked)}."


def _chance(contest: Contest) -> str:
    area = contest.pick.expected_auc
    return (
        f"On held-out rows the AUC is {area.mean:.3f} ({_interval(*np.clip(area[1:3], 0, 1))}), "
        "and guessing gives 0.5. Balancing the classes can raise the G-mean even then, but so does "
        "tossing a coin. More rare cases or better features would help; resampling cannot add "
        f"information. If you need a model anyway, take {contest.name(contest.picked)}."
    )


def _counts(found: Findings) -> Iterator[str]:
    decision = found.decision
    source = f"These counts come from {decision.rows:,} {_held_out_rows(found.inputs)}."
    if len(decision.classes) > 2:
        counts = found.held_out.counts
        recalls = zip(counts.recalls, decision.classes, strict=True)
        rates = sorted((rate, label) for rate, label in recalls if not math.isnan(rate))
        shares = and_list((f"{rate:.0%} of {label!r}" for rate, label in rates), 8)
        right = 1000 * counts.hits.sum() / decision.rows
        yield f"Of 1,000 cases it labels {right:,.0f} correctly. It finds {shares}. {source}"
        if absent := [
            repr(c) for c, n in zip(decision.classes, counts.actual, strict=True) if not n
        ]:
            yield f"Those rows have no case of {and_list(absent, 8)}."
        return
    cases = 1000 * 10 ** max(math.ceil(math.log10(decision.rows / decision.positives / 1000)), 0)
    scale = cases / decision.rows
    digits = int(decision.positives * scale < 10)
    caught, alarms, positives = (
        round(scale * n, digits)
        for n in (decision.caught, decision.false_alarms, decision.positives)
    )
    column = found.inputs.dataset.target
    kind = f"{'labelled' if column == 'y' else f'whose {column} is'} {decision.classes[1]!r}"
    yield (
        f"Of {cases:,} cases it flags {caught + alarms:,g}, catches {caught:,g} of the "
        f"{positives:,g} {kind}, and raises {alarms:,g} false alarms. {source}"
    )


def _held_out_rows(inputs: Inputs) -> str:
    if inputs.test:
        return "test rows"
    if inputs.dataset.time is not None:
        return "rows, each scored by a model that was fitted on earlier rows only"
    return "rows, each scored by a model that was fitted without it"


def _operating_point(found: Findings) -> Iterator[str]:
    point, decision = found.point or OperatingPoint(), found.decision
    if len(decision.classes) > 2:
        return
    rule = f"It flags a case whose probability is above {decision.threshold or 0:.3g}"
    precision = decision.caught / max(decision.flagged, 1)
    if cost := point.miss_cost:
        missed = decision.positives - decision.caught
        own, nobody, everybody = (
            1000 * total / decision.rows
            for total in (
                cost * missed + decision.false_alarms,
                cost * decision.positives,
                decision.rows - decision.positives,
            )
        )
        yield (
            f"{rule}. If a miss costs {cost:g} and a false alarm 1, then 1,000 cases cost "
            f"{own:,.1f}, against {nobody:,.1f} for flagging nobody and {everybody:,.1f} for "
            f"flagging everybody.{' The model saves nothing.' * (own >= min(nobody, everybody))}"
        )
    elif point.top:
        yield (
            f"{rule}, which marks the top {100 * point.top:g}% of the training rows. Of the "
            f"held-out rows it flagged {decision.flagged / decision.rows:.1%}, and "
            f"{precision:.0%} of those flags were right."
        )
    elif point.min_precision:
        verdict = "meets" if precision >= point.min_precision else "does not meet"
        yield (
            f"{rule}. On held-out rows {precision:.1%} of its flags were right, which {verdict} "
            f"the precision of {100 * point.min_precision:g}% that you asked for."
        )
    else:
        aim = found.contest.config.metric_label(point.metric) if point.metric else None
        yield (f"{rule}, which aims at the best {aim}. " if aim else "") + (
            "To fit the decision to your costs or your capacity, use --miss-cost, --top or "
            "--min-precision."
        )


def _baseline(found: Findings) -> Iterator[str]:
    if (name := found.inputs.baseline_name) is None:
        return
    if (rival := found.decision.baseline) is None:
        yield f"The baseline {name!r} has no score for a class of the held-out rows."
        return
    _, low, high = rival.lead
    verdict = (
        "better than" if low > 0 else "worse than" if high < 0 else "not clearly different from"
    )
    reading = ", where a low score is read as a high risk" * rival.is_reversed
    yield (
        f"It ranks cases {'no differently from' if low == high == 0 else verdict} the baseline "
        f"{name!r}{reading}. On the {rival.rows:,} held-out rows that have both scores, it catches "
        f"{rival.own_caught:,}, and the baseline would catch {rival.caught:,.0f} with as many "
        f"flags. Their AUCs are {rival.own_auc:.3f} and {rival.auc:.3f} (the difference has a "
        f"{_interval(low, high)})."
    )


def _columns(found: Findings) -> Iterator[str]:
    importance = found.decision.importance
    floor = max(SMALLEST_IMPORTANCE, 0.1 * max(importance.values()))
    names = [repr(name) for name, loss in importance.items() if loss >= floor][:5]
    if names and found.contest.pick.has_signal:
        yield f"It relies most on {and_list(names)}."
    X, y = found.inputs.dataset.X, found.inputs.dataset.y
    alone = giveaways(X, y)
    if suspects := [*alone, *joint_flags(X.drop(columns=alone), y)]:
        yield (
            f"Caution: the label is nearly given away by {and_list(map(repr, suspects), 6)}. If "
            "that is not known at the time of prediction, these numbers are too good, and it must "
            "be left out with --drop."
        )
    elif auc(found.held_out) >= SUSPICIOUS_AUC:
        yield (
            "It separates the classes almost perfectly, which is often the sign of a leak. Check "
            "that every column is known at the time of prediction, and --drop any that is not."
        )


def _evidence(found: Findings) -> Iterator[str]:
    contest, (score, low, high, is_from_test) = found.contest, found.expected
    metric = contest.config.protocol.metric
    label = contest.config.metric_label(metric)
    label = label.lower() if label == capital(metric.replace("_", " ")) != "F1" else label
    if is_from_test:
        validated = contest.config.direction(metric) * contest.pick.expected.mean
        basis = (
            "This is its score on the test rows, which played no part in picking it, with a "
            f"bootstrap interval. Validation on the training rows gave {validated:.3f}."
        )
    elif contest.scores.shape[2] < FEWEST_FOLDS_FOR_LUCK:
        basis = "It rests on too few folds to allow for the luck of picking among the options."
    else:
        basis = (
            "This allows for the luck of picking among the options, so it can be worse than the "
            "table's mean."
        )
    if found.inputs.test and not is_from_test:
        basis += " It comes from validation, as the metric has no value on the test rows."
    if found.inputs.dataset.time is not None:
        basis += (
            f" The options were validated forward in time, on {contest.scores.shape[2]} periods. "
            "Data that change in new ways can give a lower score."
        )
    yield f"Expected {label} on new rows: {score:.3f} ({_interval(low, high)}). {basis}"
    if contest.pick.has_signal:
        yield " ".join(_ranking(contest))


def _ranking(contest: Contest) -> Iterator[str]:
    pick, config = contest.pick, contest.config
    among = f"{len(contest.options)} options"
    if counterweight := counterweight_of(config.protocol.metric):
        yield (
            "Flagging nearly everybody or nobody can give the best "
            f"{config.protocol.metric}, so options with a poor {config.metric_label(counterweight)}"
            " were passed over."
        )
    if counterweight or contest.scores.mean(axis=(1, 2)).argmax() != pick.best:
        among = "the options that qualify"
    if pick.place == pick.best:
        yield f"The pick has the best mean of {among}."
    else:
        best = contest.options[pick.best]
        yield (
            f"{capital(contest.name(best))} has the best mean of {among}, with a lead of "
            f"{_difference(contest.lead(pick.best, pick.place))}. On other data sets, "
            "following such leads did no better on new rows. To take it all the same, add "
            f"methods=[{best.method}] classifiers=[{best.classifier}]."
        )
    if pick.place:
        simplest, gain = contest.name(contest.options[0]), contest.lead(pick.place, 0)
        yield f"The pick's lead over the simplest option, {simplest}, is {_difference(gain)}."
    test = "corrected resampled t-test" if contest.test_to_train else "t-test over the periods"
    yield f"Intervals and p-values are from the {test}."


def _calibration(found: Findings) -> Iterator[str]:
    held_out = found.held_out
    brier = METRICS["brier"].compute(held_out)
    text = f"Calibration: on held-out rows the model's Brier score is {brier:.4f}"
    if not held_out.is_binary:
        yield f"{text}."
        return
    risk, rate = held_out.ranking.mean(), held_out.y.mean()
    text += f", and its mean probability is {risk:.2%}, where {rate:.2%} of the rows are positive."
    if 1 / DISTORTED < risk / rate < DISTORTED:
        yield f"{text} On average its probabilities are about right."
    else:
        yield (
            f"{text} They were calibrated on the training rows, and are too "
            f"{'high' if risk > rate else 'low'} for these."
        )


def _left_out(found: Findings) -> Iterator[str]:
    table = found.table
    failed = table.loc[table["status"].isin(FAILURES), OPTION].drop_duplicates()
    if len(failed):
        names = (found.contest.name(Option(*row)) for row in failed.to_numpy())
        yield f"Not considered, because a fold failed or timed out: {', '.join(names)}."
    for axis in OPTION:
        never_ran = (table["status"] == "skipped").groupby(table[axis]).transform("all")
        yield from table[never_ran].drop_duplicates(axis)["message"]


def _interval(low: float, high: float) -> str:
    return f"95% interval {low:.3f} to {high:.3f}"


def _difference(lead: MeanDifference) -> str:
    return f"{lead.mean:.3f} ({_interval(lead.low, lead.high)}, p = {lead.p_value:.2g})"
