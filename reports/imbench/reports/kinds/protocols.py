"""One grid under several protocols: the scores side by side, and what each step adds to a lead."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import GRID_AXES, Run, Unavailable, mark_notes
from imbench.reports.analysis.statistics import is_best
from imbench.reports.items import OPTIMISTIC, Table, TableCell
from imbench.reports.kinds.scores import metric_notes
from imbench.reports.wording import count


def protocol_tables(
    run: Run, *, steps: dict[str, str], metric: str | None = None
) -> Iterator[Table]:
    """``steps`` maps parts to what each changes, on top of the step before."""
    runs = [run, *(run.part(name).across(run.contender_axis) for name in steps)]
    for axis in dict.fromkeys([*GRID_AXES, run.contender_axis]):
        shared = [name for name in run.entries[axis] if all(name in r.entries[axis] for r in runs)]
        runs = [step.only(axis, shared) for step in runs]
    for step in runs:
        step.require_cells()
    if any(step.config.seeds != run.config.seeds for step in runs):
        raise Unavailable("The protocols were run with different seeds.")
    metric = metric or run.main_metric
    yield _side_by_side([runs[0], runs[-1]], metric)
    yield _lead_by_step(runs, [_protocol(run), *(f"+ {text}" for text in steps.values())], metric)


def _protocol(run: Run) -> str:
    name = run.config.protocol.name.replace("_", " ").capitalize()
    return _flagged(name, run)


def _flagged(text: str, run: Run) -> str:
    return f"{text} (optimistic)" if run.optimistic and "(optimistic)" not in text else text


def _shared_notes(runs: list[Run], metric: str) -> list[str]:
    return [*metric_notes(metric), *[OPTIMISTIC] * any(run.optimistic for run in runs)]


def _side_by_side(runs: list[Run], metric: str) -> Table:
    first = runs[0]
    rows: list[list[TableCell | str]] = []
    records = []
    means = [run.summary(metric).complete_mean.mean(axis=0) for run in runs]
    best = [is_best(run.oriented(metric).mean(axis=0)[None])[0] for run in runs]
    for k, context in enumerate(first.contexts):
        for run, mean, leads in zip(runs, means, best, strict=True):
            cells = [
                TableCell.score(
                    mean[j, k], bold=bool(leads[j, k]), marks=run.marks(contender=j, context=k)
                )
                for j in range(len(first.contenders))
            ]
            rows.append([run.context_labels[k], _protocol(run), *cells])
            records += [
                {first.context_axis: context, "protocol": _protocol(run)}
                | {first.contender_axis: name, metric: mean[j, k], "marks": cells[j].marks}
                for j, name in enumerate(first.contenders)
            ]
    return Table(
        title=f"Mean {first.metric_label(metric)} under both protocols",
        header=[first.context_axis.capitalize(), "Protocol", *first.contender_labels],
        rows=rows,
        layout="ll" + "r" * len(first.contenders),
        data=pd.DataFrame(records),
        notes=[
            f"Means over {count(len(first.datasets), 'data set')}; none where a fold has no score. "
            "Bold: the best of the row.",
            *_shared_notes(runs, metric),
            *(f"{_protocol(run)}: {note}" for run in runs for note in run.footnotes()),
        ],
    )


def _lead_by_step(runs: list[Run], steps: list[str], metric: str) -> Table:
    first, focus = runs[0], runs[0].require_focus()
    scores = np.array([run.oriented(metric) for run in runs])
    leads = scores[:, :, [focus]] - np.delete(scores, focus, axis=2)
    # A step's share means nothing unless every step is judged on the same pairs.
    usable = np.isfinite(leads).all(axis=0)
    rows: list[list[TableCell | str]] = []
    records = []
    for k, context in enumerate(first.contexts):
        pairs = usable[..., k]
        lead = leads[..., k][:, pairs].mean(axis=1) if pairs.any() else np.full(len(runs), np.nan)
        added = np.diff(lead, prepend=np.nan)
        for i, run in enumerate(runs):
            wins = int(is_best(scores[i])[:, focus, k].sum())
            step = _flagged(steps[i], run)
            rows.append(
                [
                    first.context_labels[k] if i == 0 else "",
                    step,
                    TableCell.score(lead[i], signed=True, marks=run.marks(context=k)),
                    TableCell.score(added[i], signed=True),
                    f"{wins} of {len(first.datasets)}",
                    f"{pairs.sum()} of {pairs.size}",
                ]
            )
            records.append(
                {first.context_axis: context, "step": step, "lead": lead[i], "added": added[i]}
                | {"datasets_best": wins, "pairs": pairs.sum()}
            )
    subject = first.contender_labels[focus]
    return Table(
        name="lead",
        title=f"What each difference adds to the lead of {subject} in {first.metric_label(metric)}",
        header=[first.context_axis.capitalize(), "Protocol", "Lead", "Added", "Best on", "Pairs"],
        rows=rows,
        layout="lprrrr",
        data=pd.DataFrame(records),
        notes=[
            f"Lead: {subject} minus a baseline, averaged over the pairs of data set and baseline "
            "that have all their scores under every protocol. Each step includes those above it, "
            "so another order would share out the total differently.",
            *_shared_notes(runs, metric),
            *mark_notes("".join(run.marks() for run in runs)),
        ],
    )
