"""Tables of scores: data set by method with mean ranks, and every option in one list."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from imbench.reports.analysis.ranking import Ranking
from imbench.reports.analysis.run import Run
from imbench.reports.analysis.statistics import is_best
from imbench.reports.items import Table, TableCell
from imbench.reports.kinds.classes import zero_gmean_notes
from imbench.reports.wording import and_list, count, number

MULTICLASS_MEANINGS = {
    "gmean": "the geometric mean of all their recalls",
    "auc": "the mean over all pairs of classes",
    "brier": "summed over the classes, and runs from 0 to 2",
} | dict.fromkeys(
    ["f1", "precision", "recall", "specificity", "auc_point", "average_precision"],
    "the unweighted mean over the classes",
)


def score_tables(
    run: Run, *, metric: str | None = None, paper_of: str | None = None
) -> Iterator[Table]:
    for suffix, context in run.views():
        table = _score_table(context, metric or run.main_metric, suffix)
        table.notes += choice_notes(context, paper_of)
        yield table


def folds_note(run: Run) -> str:
    """What a mean is taken over. Data sets may have different numbers of folds."""
    per_dataset = run.folds.max(axis=(1, 2))
    fewest, most = int(per_dataset[per_dataset > 0].min()), int(per_dataset.max())
    if most == 1:
        return "Scores of a single test split."
    folds = f"{fewest:,} to " * (fewest < most) + count(most, "test fold")
    return f"Means over {folds}, from {count(run.scores['seed'].nunique(), 'seed')}."


def sd_note(run: Run) -> str:
    return "± is the sample sd over those folds." if run.folds.max() > 1 else ""


def metric_notes(*metrics: str) -> list[str]:
    notes = {
        "auc_point": "AUC from hard labels is (1 + TPR − FPR) / 2, not the area from scores.",
        "brier": "A lower Brier score is better. Classifiers without probabilities have none.",
    }
    return [note for metric, note in notes.items() if metric in metrics]


def choice_notes(run: Run, paper_of: str | None) -> list[str]:
    """Which data sets stand in for those that the paper on a method does not name.

    With another focus, the table is no longer that paper's.
    """
    entries = run.entries["dataset"].items()
    ours = [run.label("dataset", name) for name, entry in entries if entry.named_in_paper is False]
    if not ours or not paper_of or paper_of != run.config.focus:
        return []
    return [f"Our choice of data, not named in the paper: {and_list(ours)}."]


def _metric_notes(run: Run, metric: str) -> list[str]:
    notes = metric_notes(metric)
    if not notes and run.direction(metric) < 0:
        notes.append("Lower is better.")
    if run.multiclass_datasets and metric in MULTICLASS_MEANINGS:
        notes.append(f"With more than two classes, this is {MULTICLASS_MEANINGS[metric]}.")
    return notes + (zero_gmean_notes(run) if metric == "gmean" else [])


def _score_table(run: Run, metric: str, suffix: str) -> Table:
    mean, sd, complete = (values[..., 0] for values in run.summary(metric))
    compared = len(run.contenders) > 1 and complete.any()
    best = is_best(run.oriented(metric))[..., 0] & compared
    marks = np.array([run.marks(*cell) for cell in np.ndindex(mean.shape)]).reshape(mean.shape)
    rows: list[list[TableCell | str]] = [
        [
            label,
            *(
                TableCell.score(mean[i, j], sd[i, j], bool(best[i, j]), str(marks[i, j]))
                for j in range(len(run.contenders))
            ),
        ]
        for i, label in enumerate(run.labels("dataset"))
    ]
    notes = [folds_note(run), *_metric_notes(run, metric)]
    mean_ranks = np.full(len(run.contenders), np.nan)
    if compared:
        ranking = Ranking(run, metric)
        mean_ranks, places = map(ranking.by_contender, (ranking.mean_ranks, ranking.places))
        ranked = [
            TableCell(number(rank, 2), bool(places[j] == 1), run.marks(contender=j))
            for j, rank in enumerate(mean_ranks.tolist())
        ]
        rows.append(["Mean rank", *ranked])
        notes += ["Bold: the best of the row, before rounding. Rank 1 is best.", *ranking.notes()]
    if (~complete & np.isfinite(mean)).any():
        notes.append(
            "A cell that lacks scores shows the mean of its other folds and is never bold."
        )

    cells = itertools.product(run.datasets, range(len(run.contenders)))
    data = pd.DataFrame(run.cell_names(dataset, j, 0) for dataset, j in cells).assign(
        metric=metric,
        mean=mean.ravel(),
        sd=sd.ravel(),
        best=best.ravel(),
        mean_rank=np.tile(mean_ranks, len(run.datasets)),
        folds=run.folds.ravel(),
        **{mark.statuses[0]: folds.ravel() for mark, folds in run.marked_folds.items()},
    )
    return Table(
        name=suffix,
        title=f"{run.metric_label(metric)} {run.setting}",
        header=["Data set", *run.contender_labels],
        rows=rows,
        layout="l" + "r" * len(run.contenders),
        data=data,
        summary_rows=int(compared),
        notes=[*notes, *run.footnotes()],
        sd_note=sd_note(run),
    )


def option_tables(run: Run, *, metrics: list[str] | None = None) -> Iterator[Table]:
    """A table per data set, by the main metric. Pairs that were skipped throughout are left out."""
    run = run.across("method") if run.contender_axis == "pipeline" else run
    run.require_cells()
    main = run.main_metric
    others = [
        metric for metric in metrics or ("recall", "precision", "auc", "brier") if metric != main
    ]
    summaries = {metric: run.summary(metric) for metric in (main, *others)}
    oriented = np.nan_to_num(run.oriented(main), nan=-np.inf)
    skipped = ~run.paired | (run.folds_with["skipped"] == run.folds)
    axes = [run.contender_axis, run.context_axis]
    for i, (name, label) in enumerate(zip(run.datasets, run.labels("dataset"), strict=True)):
        cells = [(i, j, k) for j, k in np.argwhere(~skipped[i]).tolist()]
        cells.sort(key=lambda cell: -oriented[cell])
        rows: list[list[TableCell | str]] = [
            [
                run.context_labels[cell[2]],
                run.contender_labels[cell[1]],
                TableCell.score(
                    summaries[main].mean[cell],
                    summaries[main].sd[cell],
                    marks=run.marks(*cell),
                ),
                *(TableCell.score(summaries[metric].mean[cell]) for metric in others),
            ]
            for cell in cells
        ]
        data = pd.DataFrame(
            [(run.contenders[j], run.contexts[k]) for _, j, k in cells], columns=axes
        )
        for metric, summary in summaries.items():
            data[metric] = [summary.mean[cell] for cell in cells]
        data["complete"] = [summaries[main].complete[cell] for cell in cells]
        shown = "".join(run.marks(*cell) for cell in cells)
        yield Table(
            name=name if len(run.datasets) > 1 else "",
            title=f"Every option on {label}",
            header=[
                *(axis.capitalize() for axis in axes[::-1]),
                *(run.metric_label(m) for m in summaries),
            ],
            rows=rows,
            layout="ll" + "r" * len(summaries),
            data=data,
            sd_note=sd_note(run),
            notes=[
                folds_note(run),
                *metric_notes(*summaries),
                *(note for note in run.footnotes() if note[0] in shown),
            ],
        )
