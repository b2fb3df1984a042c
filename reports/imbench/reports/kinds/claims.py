"""Check a paper's claims against the scores.

A claim kind is a function of the selected run. It returns our result in words and whether the claim
holds, or raises Unavailable. Spreads are over seeds: each seed repeats the whole experiment.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import Run, Unavailable, mark_notes, sd_over_seeds
from imbench.reports.analysis.statistics import is_best
from imbench.reports.items import OPTIMISTIC, Table, TableCell
from imbench.reports.kinds.published import published_table
from imbench.reports.options import ClaimSpec, OutputSpec, parse_spec
from imbench.reports.wording import NO_VALUE, and_list, count, number, with_spread

HOLDS, FAILS, UNCHECKED = "holds", "does not hold", "cannot be checked"
VERDICT_CELLS = {
    HOLDS: TableCell(HOLDS, bold=True, tone="good"),
    FAILS: TableCell(FAILS, bold=True, tone="bad"),
    UNCHECKED: TableCell(UNCHECKED, tone="neutral"),
}


class ClaimResult(NamedTuple):
    """What we found, in words, and whether the claim holds."""

    ours: str
    holds: bool


def best(
    run: Run, *, metrics: list[str], at_least: int | None = None, subject: str | None = None
) -> ClaimResult:
    """The subject is best in so many cases, or in all. A case is a data set, context and metric."""
    own = run.own if subject is None and len(run.own) > 1 else [_subject(run, subject)]
    cases = np.concatenate([_scores(run, metric) for metric in metrics], axis=2)
    winners = is_best(cases.mean(axis=-1))
    wins, total = int(winners[:, own].any(axis=1).sum()), winners[:, 0].size
    if at_least is not None and at_least > total:
        raise Unavailable(f"The run has only {total} of the cases.")
    ours = f"best in {wins} of {total}"
    by_seed = is_best(cases)[:, own].any(axis=1).sum(axis=(0, 1))
    if len(by_seed) > 1:
        extremes = " to ".join(map(str, sorted({by_seed.min(), by_seed.max()})))
        ours += f" ({extremes} on single seeds)"
    tally = winners.sum(axis=(0, 2))
    if tally.max() > wins:
        ours += f"; {run.contender_labels[tally.argmax()]} in {tally.max()}"
    return ClaimResult(ours, wins >= (total if at_least is None else at_least))


def gain(run: Run, *, metrics: list[str], above: float = 0.0, average: bool = False) -> ClaimResult:
    """The focus's mean gain, summed over the metrics, exceeds a limit against every rival.

    It must do so in each context, or with ``average`` in the mean over them.
    """
    gains, rivals = _gains(run, metrics)
    stacked = gains.sum(axis=0)
    stacked = stacked.mean(axis=1, keepdims=True) if average else stacked
    means = stacked.mean(axis=-1)
    rival, context = np.unravel_index(means.argmin(), means.shape)
    ours = f"{_spread(stacked[rival, context])} against {rivals[rival]}"
    if means.shape[1] > 1:
        ours += f" with {run.context_labels[context]}"
    return ClaimResult(f"least: {ours}" if means.size > 1 else ours, bool(means.min() > above))


def smallest_gain(run: Run, *, metrics: list[str], against: str) -> ClaimResult:
    """In every context the focus gains least, or loses most, against one named rival."""
    gains, rivals = _gains(run, metrics)
    stacked = gains.sum(axis=0)
    closest = stacked.mean(axis=-1).argmin(axis=0)
    named = run.contender_labels[_place(run, against)]
    ours = [
        f"{context}: {rivals[rival]}, {_spread(stacked[rival, k])}"
        for k, (context, rival) in enumerate(zip(run.context_labels, closest, strict=True))
    ]
    return ClaimResult("; ".join(ours), all(rivals[rival] == named for rival in closest))


def largest_gain(run: Run, *, metrics: list[str], metric: str) -> ClaimResult:
    """Over all rivals and contexts, the focus gains in one metric, and more than in the others."""
    compared = list(dict.fromkeys([metric, *metrics]))
    gains = _gains(run, compared)[0].mean(axis=(1, 2))
    ours = [
        f"{run.metric_label(name)} {_spread(g)}" for name, g in zip(compared, gains, strict=True)
    ]
    own, *others = gains.mean(axis=-1)
    return ClaimResult("; ".join(ours), bool(own > max([0, *others])))


def slower(run: Run, *, against: str) -> ClaimResult:
    """The focus takes longer to resample than a rival."""
    own, rival = _subject(run, None), _place(run, against)
    _scores(run, run.main_metric)
    # Medians, because a worker's first call also pays for imports and compilation.
    cells = run.scores.groupby([run.contender_axis, "seed"], observed=False)
    times = cells["resample_seconds"].median().unstack().to_numpy()
    if not (times[rival] > 0).all():
        raise Unavailable(f"{run.contender_labels[rival]} has no resampling time.")
    ratio, by_seed = times[own].mean() / times[rival].mean(), times[own] / times[rival]
    spread = f" ± {number(float(sd_over_seeds(by_seed)), 2)}" if len(by_seed) > 1 else ""
    return ClaimResult(
        f"{number(ratio, 2)}{spread} times as long, in the median fold", bool(ratio > 1)
    )


def trend(run: Run, *, x: str, metrics: list[str], goes: Literal["up", "down"]) -> ClaimResult:
    """Every contender's scores improve (up) or worsen from the lowest x to the highest."""
    changes = _changes(run, x, metrics)
    signed = changes.mean(axis=-1) * (1 if goes == "up" else -1)
    metric, contender = np.unravel_index(signed.argmin(), signed.shape)
    ours = (
        f"weakest: {run.metric_label(metrics[metric])} of {run.contender_labels[contender]}, "
        f"{_spread(changes[metric, contender])}"
    )
    return ClaimResult(ours, bool(signed.min() > 0))


def most_robust(run: Run, *, x: str, metrics: list[str]) -> ClaimResult:
    """From the lowest x to the highest, the focus loses least in every metric."""
    own, changes = _subject(run, None), _changes(run, x, metrics)
    leaders = changes.mean(axis=-1).argmax(axis=1)
    ours = [
        f"{run.metric_label(metric)} {_spread(change[own])}"
        + ("" if leader == own else f" ({run.contender_labels[leader]} {_spread(change[leader])})")
        for metric, change, leader in zip(metrics, changes, leaders, strict=True)
    ]
    return ClaimResult("; ".join(ours), bool((leaders == own).all()))


def reproduces(run: Run, *, output: str) -> ClaimResult:
    """Each selected method's row of a ``published`` output lies within its tolerance, by RMSE."""
    given = run.config.outputs.get(output, {})
    if given.get("kind") != "published":
        raise Unavailable(f"The run has no published values under the name {output}.")
    spec, table = parse_spec(OutputSpec, published_table, given)
    run = run.select({"across": "method", "datasets": spec.datasets}, whole=True)
    methods = [name for name in run.contenders if name in table["values"]]
    if len(run.datasets) != 1 or not methods:
        raise Unavailable("It needs one data set, and a method with published values.")
    run = run.only("method", methods)
    columns = [
        run.direction(column.metric)
        * _scores(run.select({"classifiers": [column.classifier]}), column.metric)[0, :, 0]
        for column in table["columns"]
    ]
    gaps = np.stack(columns, axis=1) - np.array([table["values"][m] for m in methods])[..., None]
    errors = np.sqrt((gaps.mean(axis=-1) ** 2).mean(axis=1))
    worst = errors.argmax()
    ours = f"RMSE {number(errors[worst])}"
    if len(methods) > 1:
        ours = f"largest {ours}, for {run.contender_labels[worst]}"
    by_seed = np.sqrt((gaps[worst] ** 2).mean(axis=0))
    if len(by_seed) > 1:
        ours += f" ({number(by_seed.min())} to {number(by_seed.max())} on single seeds)"
    return ClaimResult(ours, bool(errors[worst] <= table["tolerance"]))


def untestable(run: Run, *, reason: str) -> ClaimResult:
    """A claim that no score bears on. It stays in the table, so that the list is whole."""
    raise Unavailable(reason)


CLAIM_KINDS: dict[str, Callable[..., ClaimResult]] = {
    kind.__name__: kind
    for kind in (
        best,
        gain,
        smallest_gain,
        largest_gain,
        slower,
        trend,
        most_robust,
        reproduces,
        untestable,
    )
}


def check_claim(run: Run, claim: Mapping[str, Any]) -> tuple[str, str]:
    """Our result in words, and the verdict."""
    kind = CLAIM_KINDS[claim["kind"]]
    spec, options = parse_spec(ClaimSpec, kind, claim)
    try:
        selected = run.select(spec, whole=True)
        ours, holds = kind(selected, **options)
    except Unavailable as reason:
        return str(reason), UNCHECKED
    marks = selected.marks()
    ours += f" {marks}" if marks else ""
    return f"{ours} (optimistic)" if selected.optimistic else ours, HOLDS if holds else FAILS


def claim_table(run: Run, *, beside: str | None = None) -> Iterator[Table]:
    """``beside`` names a part with the same grid, on which the claims are checked again."""
    claims = run.config.claims
    if not claims:
        raise Unavailable("The experiment lists no claims.")
    data = pd.DataFrame(
        [
            [name, claim["text"], str(claim.get("published", NO_VALUE)), *check_claim(run, claim)]
            for name, claim in claims.items()
        ],
        columns=["name", "claim", "published", "ours", "verdict"],
    )
    header = ["Claim", "Published", "Ours", "Verdict"]
    notes = ["± is the sample sd over seeds. Verdicts are on the means, and are not tests."]
    if beside in run.results.parts:
        other = run.part(beside)
        data[[f"ours_{beside}", f"verdict_{beside}"]] = [
            (NO_VALUE, NO_VALUE) if claim.get("part") else check_claim(other, claim)
            for claim in claims.values()
        ]
        protocol = str(beside).replace("_", " ") + " (optimistic)" * other.optimistic
        header += [f"Ours, {protocol}", f"Verdict, {protocol}"]
    shown = "".join(data.to_numpy().ravel())
    notes += [OPTIMISTIC] * ("(optimistic)" in shown and not run.optimistic)
    notes += mark_notes(shown)
    yield Table(
        title="The paper's claims",
        header=header,
        rows=[
            [*row[1:3], *(VERDICT_CELLS.get(text, text) for text in row[3:])]
            for row in data.to_numpy()
        ],
        layout="p" * len(header),
        data=data,
        notes=notes,
    )


def _scores(run: Run, metric: str) -> np.ndarray:
    """[data set, contender, context, seed], higher better. No claim is judged on a subset."""
    scores = run.by_seed(metric)
    lacking = np.isnan(scores).any(axis=(0, 2, 3))
    if lacking.any():
        labels = and_list(np.array(run.contender_labels)[lacking], 3)
        raise Unavailable(f"Some folds of {labels} have no score.")
    return run.direction(metric) * scores


def _place(run: Run, name: str | None) -> int:
    if name not in run.contenders:
        raise Unavailable(f"The run lacks {name or 'a focus'}.")
    return run.contenders.index(name)


def _subject(run: Run, name: str | None) -> int:
    place = run.require_focus() if run.own and not name else _place(run, name or run.config.focus)
    if len(run.contenders) < 2:
        raise Unavailable("The run has nothing to compare it with.")
    return place


def _gains(run: Run, metrics: list[str]) -> tuple[np.ndarray, list[str]]:
    """The focus's mean gains as [metric, rival, context, seed], and the rivals' labels."""
    own = _subject(run, None)
    means = np.array([_scores(run, metric).mean(axis=0) for metric in metrics])
    rivals = [label for index, label in enumerate(run.contender_labels) if index != own]
    return means[:, [own]] - np.delete(means, own, axis=1), rivals


def _changes(run: Run, x: str, metrics: list[str]) -> np.ndarray:
    """Score at the highest x minus score at the lowest, as [metric, contender, seed]."""
    axis, values = run.sweep(x)
    swept = sorted({value for value in values if value is not None})
    if axis == run.contender_axis or len(swept) < 2:
        raise Unavailable(f"It needs two values of {x}, on an axis other than the contenders'.")
    low, high = (
        run.only(
            axis, [name for name, v in zip(run.entries[axis], values, strict=True) if v == end]
        )
        for end in (swept[0], swept[-1])
    )
    return np.array(
        [_scores(high, m).mean(axis=(0, 2)) - _scores(low, m).mean(axis=(0, 2)) for m in metrics]
    )


def _spread(by_seed: np.ndarray) -> str:
    return with_spread(float(by_seed.mean()), float(sd_over_seeds(by_seed)), signed=True)


def claim_tally(run: Run) -> Iterator[str]:
    claims = run.config.claims.values()
    verdicts = Counter(check_claim(run, claim)[1] for claim in claims)
    if verdicts:
        plurals = {HOLDS: "hold", FAILS: "do not hold", UNCHECKED: UNCHECKED}
        tally = [f"{n} {v if n == 1 else plurals[v]}" for v in plurals if (n := verdicts[v])]
        yield f"Of {count(verdicts.total(), 'claim')}, {and_list(tally)}."
