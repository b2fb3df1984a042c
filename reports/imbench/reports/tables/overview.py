"""Tables about the run itself: its data, its trouble and its cost."""

from collections.abc import Iterator

import pandas as pd

from imbench.reports.analysis.run import Run
from imbench.reports.errors import Unavailable
from imbench.reports.items import Cell, Item, Table
from imbench.reports.tables.scores import choice_notes
from imbench.reports.wording import count, listing, number
from imbench.results.folder import STATUSES, TIMINGS
from imbench.results.metrics import METRICS

LONGEST_MESSAGE = 300


def dataset_table(run: Run) -> Iterator[Table]:
    facts = run.results.manifest["datasets"]
    run = run.only("dataset", [name for name in run.datasets if name in facts])
    if not run.datasets:
        raise Unavailable("The run has no data sets.")
    sizes = ["rows", "features", "positives", "negatives"]
    data = pd.DataFrame(
        {"dataset": name, **{size: facts[name][size] for size in sizes}}
        | {"imbalance_ratio": imbalance_ratio(run, name)}
        | {key: str(entry.get(key) or "") for key in ("positive", "family", "source", "credit")}
        for name, entry in run.entries["dataset"].items()
    )
    rows = [
        [
            label,
            *(f"{row[size]:,}" for size in sizes),
            number(row["imbalance_ratio"], 2),
            row["positive"],
        ]
        for label, row in zip(run.labels("dataset"), data.to_dict("records"), strict=True)
    ]
    remarks: dict[str, list[str]] = {}
    for name in run.datasets:
        for note in facts[name].get("notes") or ():
            remarks.setdefault(note, []).append(run.label("dataset", name))
    yield Table(
        title="The data sets",
        header=["Data set", *map(str.capitalize, sizes), "Ratio", "Positive class"],
        rows=rows,
        layout="lrrrrrp",
        data=data,
        notes=[
            "Ratio: negatives per positive.",
            *choice_notes(run),
            *(f"{listing(labels, 2)}: {note}" for note, labels in remarks.items()),
        ],
    )


def imbalance_ratio(run: Run, dataset: str) -> float:
    facts = run.results.manifest["datasets"][dataset]
    return facts["negatives"] / facts["positives"]


def health_table(run: Run) -> Iterator[Item]:
    """What did nothing, fell back, was skipped, failed or warned, in the run and its parts."""
    rows, reasons = [], []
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
            "A cell is one fold of one data set, method and classifier. The CSV has every reason."
        ],
    )


def _health_rows(run: Run, reasons: pd.DataFrame) -> Iterator[list[str]]:
    axis = run.contender_axis
    totals = run.scores[axis].value_counts()
    for status in reversed(STATUSES):
        for name, group in reasons[reasons["status"] == status].groupby(axis, observed=True):
            messages = group.groupby("message")["folds"].sum()
            reason = str(messages.idxmax()) or "None given."
            if len(reason) > LONGEST_MESSAGE:
                reason = f"{reason[:LONGEST_MESSAGE]}..."
            if len(messages) > 1:
                reason += f" (and {count(len(messages) - 1, 'other message')})"
            what = run.contender_labels[run.contenders.index(str(name))]
            contexts = group[run.context_axis].unique()
            if len(contexts) < len(run.contexts):
                what += f" with {listing((run.label(run.context_axis, c) for c in contexts), 1)}"
            yield [
                what,
                "ok, with a warning" if status == "ok" else status,
                f"{group['folds'].sum():,} of {totals[name]:,}",
                listing(
                    (run.label("dataset", dataset) for dataset in group["dataset"].unique()), 3
                ),
                reason,
            ]


def seconds(run: Run, columns: list[str]) -> pd.Series:
    """Each cell's time in some steps. A cell without scores stopped early, and has none."""
    scored = run.scores[list(METRICS)].notna().any(axis=1)
    return run.scores[columns].sum(axis=1).where(scored)


def cost_table(run: Run) -> Iterator[Table]:
    run.require_cells()
    steps = {name.removesuffix("_seconds"): seconds(run, [name]) for name in TIMINGS}
    steps["total"] = seconds(run, TIMINGS)
    data = pd.DataFrame(steps).groupby(run.scores[run.contender_axis], observed=False).mean()
    if data["total"].isna().all():
        raise Unavailable("No cell finished.")
    rows: list[list[Cell | str]] = [
        [Cell(label, marks=run.marks(slice(None), i)), *(number(1000 * s, 1) for s in data.iloc[i])]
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
            *run.footnotes(),
        ],
    )
