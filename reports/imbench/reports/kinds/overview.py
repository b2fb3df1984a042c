"""The run itself: its data, its trouble and its cost."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import Item, Table, TableCell
from imbench.reports.kinds.scores import choice_notes
from imbench.reports.wording import and_list, count, number
from imbench.results.columns import FAILURES, STATUSES, TIMINGS

LONGEST_MESSAGE = 300


def dataset_table(run: Run, *, paper_of: str | None = None) -> Iterator[Table]:
    run = run.only("dataset", list(run.facts))
    if not run.datasets:
        raise Unavailable("The run has no data sets.")
    data = pd.DataFrame(_dataset_record(run, name) for name in run.datasets)
    sizes, ratio_note = ["rows", "features", "positives", "negatives"], "negatives per positive"
    if run.multiclass_datasets:
        sizes = ["rows", "features", "classes", "smallest_class", "largest_class"]
        ratio_note = "rows of the largest class per row of the smallest"
        data = data.astype({"positives": "Int64", "negatives": "Int64"})
    else:
        data = data.drop(columns=["classes", "smallest_class", "largest_class"])
    named = ["positive"] * bool(data["positive"].ne("").any())
    rows = [
        [
            label,
            *(f"{row[size]:,}" for size in sizes),
            number(row["imbalance_ratio"], 2),
            *(row[column] for column in named),
        ]
        for label, row in zip(run.labels("dataset"), data.to_dict("records"), strict=True)
    ]
    remarks: dict[str, list[str]] = {}
    for name, facts in run.facts.items():
        for note in facts.notes:
            remarks.setdefault(note, []).append(run.label("dataset", name))
    headings = [size.replace("_", " ").capitalize() for size in sizes]
    yield Table(
        title="The data sets",
        header=["Data set", *headings, "Ratio", *["Positive class"] * len(named)],
        rows=rows,
        layout="l" + "r" * (len(sizes) + 1) + "p" * len(named),
        data=data,
        notes=[
            f"Ratio: {ratio_note}.",
            *choice_notes(run, paper_of),
            *(f"{and_list(labels, 2)}: {note}" for note, labels in remarks.items()),
        ],
    )


def _dataset_record(run: Run, name: str) -> dict[str, Any]:
    facts, entry = run.facts[name], run.entries["dataset"][name]
    counts = list((facts.classes or {}).values()) or [facts.positives, facts.negatives]
    is_binary = len(counts) == 2
    positive = entry.positive if isinstance(entry.positive, list) else [entry.positive]
    return {
        "dataset": name,
        "rows": facts.rows,
        "features": facts.features,
        "classes": len(counts),
        "smallest_class": min(counts),
        "largest_class": max(counts),
        "positives": facts.positives if is_binary else None,
        "negatives": facts.negatives if is_binary else None,
        "imbalance_ratio": run.imbalance_ratio(name),
        "positive": and_list(label for label in positive if label is not None and is_binary),
        "family": entry.family or "",
        "source": entry.source or "",
        "credit": entry.credit or "",
    }


def health_table(run: Run) -> Iterator[Item]:
    """What did nothing, fell back, was skipped, failed or warned, in the run and its parts."""
    rows, reasons = [], []
    run = run.across("method") if run.contender_axis == "pipeline" else run
    for path, part in run.with_parts():
        scores = part.scores
        trouble = scores[(scores["status"] != "ok") | (scores["message"] != "")]
        keys = ["method", "classifier", "dataset", "status", "message"]
        reasons.append(trouble.groupby(keys, observed=True).size().reset_index(name="folds"))
        reasons[-1].insert(0, "part", path)
        rows += [[path or "main", *row] for row in _health_rows(part, reasons[-1])]
    if not rows:
        total = sum(len(part.scores) for _, part in run.with_parts())
        note = (
            f"All {count(total, 'cell')} ran as configured: none did nothing, fell back or failed."
        )
        yield Item(title="No trouble", notes=[note])
        return
    first = 0 if run.results.parts else 1
    yield Table(
        title="Cells that did not run as configured",
        header=["Part", "What", "Status", "Cells", "Data sets", "Commonest reason"][first:],
        rows=[row[first:] for row in rows],
        layout="lllrpp"[first:],
        data=pd.concat(reasons),
        notes=[
            "A cell is one fold of one data set, method and classifier. The CSV has every reason.",
            f"A total counts all the cells that the {run.contender_axis} ran, and in a row of "
            "skipped cells those as well. Pairs that are skipped by design are in no total.",
        ],
    )


def _health_rows(run: Run, reasons: pd.DataFrame) -> Iterator[list[str]]:
    pairs = zip(reasons["method"], reasons["classifier"], strict=True)
    ran = np.array([pair in run.pairs for pair in pairs], dtype=bool)
    yield from _trouble_rows(run, reasons[ran])
    if not ran.all():
        unpaired = reasons[~ran]
        names = unpaired[["method", "classifier"]].drop_duplicates().to_numpy()
        what = [f"{run.label('method', m)} with {run.label('classifier', c)}" for m, c in names]
        cells = f"{unpaired['folds'].sum():,}"
        yield [and_list(what, 1), "skipped", cells, "All", _reason(unpaired)]


def _reason(group: pd.DataFrame) -> str:
    messages = group.groupby("message")["folds"].sum()
    reason = str(messages.idxmax()) or "None given."
    if len(reason) > LONGEST_MESSAGE:
        reason = f"{reason[:LONGEST_MESSAGE]}..."
    if len(messages) > 1:
        reason += f" (and {count(len(messages) - 1, 'other message')})"
    return reason


def _trouble_rows(run: Run, reasons: pd.DataFrame) -> Iterator[list[str]]:
    axis = run.contender_axis
    planned, attempted = run.folds * run.paired, run.count_folds(run.attempted)
    for status in reversed(STATUSES):
        totals = (planned if status == "skipped" else attempted).sum(axis=(0, 2))
        for name, group in reasons[reasons["status"] == status].groupby(axis, observed=True):
            contender = run.contenders.index(str(name))
            what, contexts = run.contender_labels[contender], group[run.context_axis].unique()
            if len(contexts) < run.paired[contender].sum():
                what += f" with {and_list((run.label(run.context_axis, c) for c in contexts), 1)}"
            yield [
                what,
                "ok, with a warning" if status == "ok" else status,
                f"{group['folds'].sum():,} of {totals[contender]:,}",
                and_list(
                    (run.label("dataset", dataset) for dataset in group["dataset"].unique()), 3
                ),
                _reason(group),
            ]


def lost_cells(run: Run) -> Iterator[str]:
    """How many cells failed, what was skipped throughout and is thus in no table, and the notes."""
    statuses = pd.concat(part.attempted["status"] for _, part in run.with_parts())
    if lost := int(statuses.isin(FAILURES).sum()):
        yield f"{lost:,} of {count(len(statuses), 'cell')} failed or timed out."
    for place, axis in enumerate(("method", "classifier")):
        ran = {pair[place] for pair in run.pairs}
        skipped = run.scores[~run.scores[axis].isin(ran)].drop_duplicates(axis)
        for name, message in zip(skipped[axis], skipped["message"], strict=True):
            yield f"{run.label(axis, name)} was skipped in every cell. {message}".strip()
    yield from run.manifest.notes


def seconds(run: Run, columns: list[str]) -> pd.Series:
    """Each cell's time in some steps. A cell without scores stopped early, and has none."""
    scored = run.scores[run.config.metric_names].notna().any(axis=1)
    return run.scores[columns].sum(axis=1).where(scored)


def cost_table(run: Run) -> Iterator[Table]:
    run.require_cells()
    # A standalone classifier's time would otherwise count as that of doing nothing.
    run = run.across("pipeline") if run.mixes_standalone and not run.axis_is_chosen else run
    steps = {name.removesuffix("_seconds"): seconds(run, [name]) for name in TIMINGS}
    steps["total"] = seconds(run, TIMINGS)
    data = pd.DataFrame(steps).groupby(run.scores[run.contender_axis], observed=False).mean()
    if data["total"].isna().all():
        raise Unavailable("No cell finished.")
    rows: list[list[TableCell | str]] = [
        [
            TableCell(label, marks=run.marks(contender=i)),
            *(number(1000 * s, 1) for s in data.iloc[i]),
        ]
        for i, label in enumerate(run.contender_labels)
    ]
    yield Table(
        title=f"Milliseconds per fold, by {run.contender_axis}",
        header=[run.contender_axis.capitalize(), *map(str.capitalize, steps)],
        rows=rows,
        layout="l" + "r" * len(steps),
        data=data.add_suffix("_seconds").reset_index(),
        notes=[
            "Means over the cells that finished, as timed when each was first computed.",
            *["Some cells come from other runs, perhaps on other machines."]
            * bool(run.manifest.origins),
            *run.footnotes(),
        ],
    )
