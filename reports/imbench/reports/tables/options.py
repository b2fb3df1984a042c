"""Every pair of method and classifier in one list, best first."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imbench.reports.analysis.ranking import oriented_scores
from imbench.reports.analysis.run import MARKS, Run, metric_notes
from imbench.reports.items import Cell, Table
from imbench.reports.tables.scores import folds_note, sd_note


def option_tables(run: Run, *, metrics: list[str] | None = None) -> Iterator[Table]:
    """A table per data set, by the main metric. Pairs that were skipped throughout are left out."""
    run = run.across("method") if run.contender_axis == "pipeline" else run
    run.require_cells()
    main = run.main_metric
    others = [
        metric for metric in metrics or ("recall", "precision", "auc", "brier") if metric != main
    ]
    summaries = {metric: run.summary(metric) for metric in (main, *others)}
    oriented = oriented_scores(run, main)
    skipped = ~run.paired | (run.marked_folds[MARKS[2]] == run.folds)
    axes = [run.contender_axis, run.context_axis]
    for i, (name, label) in enumerate(zip(run.datasets, run.labels("dataset"), strict=True)):
        cells = [(i, j, k) for j, k in np.argwhere(~skipped[i]).tolist()]
        cells.sort(key=lambda cell: -oriented[cell])
        rows: list[list[Cell | str]] = [
            [
                run.context_labels[cell[2]],
                run.contender_labels[cell[1]],
                Cell.score(
                    summaries[main].mean[cell],
                    summaries[main].sd[cell],
                    marks=run.marks(*cell),
                ),
                *(Cell.score(summaries[metric].mean[cell]) for metric in others),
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
