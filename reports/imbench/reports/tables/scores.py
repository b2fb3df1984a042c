"""Data set by method: mean ± sd, the best in bold, and mean ranks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imbench.reports.analysis.ranking import Ranking, is_best, oriented_scores
from imbench.reports.analysis.run import Run, metric_notes
from imbench.reports.items import Cell, Table
from imbench.reports.wording import count, listing, number, with_spread
from imbench.results.metrics import METRICS


def score_tables(run: Run, *, metric: str | None = None) -> Iterator[Table]:
    for suffix, context in run.by_context():
        yield _score_table(context, metric or run.main_metric, suffix)


def spread_note(run: Run) -> str:
    folds, seeds = int(run.folds.max()), run.scores["seed"].nunique()
    if folds == 1:
        return "Scores of a single test split."
    return f"Mean ± sample sd over {count(folds, 'test fold')}, from {count(seeds, 'seed')}."


def choice_notes(run: Run) -> list[str]:
    """Which data sets stand in for those that a paper does not name."""
    entries = run.entries["dataset"]
    ours = [name for name, entry in entries.items() if entry.get("named_in_paper") is False]
    if not ours or not run.config.get("focus"):
        return []
    if not all("named_in_paper" in entry for entry in entries.values()):
        return []
    labels = listing(run.label("dataset", name) for name in ours)
    return [f"Our choice of data, not named in the paper: {labels}."]


def _score_table(run: Run, metric: str, suffix: str) -> Table:
    mean, sd, complete = (values[..., 0] for values in run.summary(metric))
    compared = len(run.contenders) > 1 and complete.any()
    best = is_best(oriented_scores(run, metric))[..., 0] & compared
    marks = np.array([run.marks(*cell) for cell in np.ndindex(mean.shape)]).reshape(mean.shape)
    rows: list[list[Cell | str]] = [
        [
            label,
            *(
                Cell(with_spread(mean[i, j], sd[i, j]), bool(best[i, j]), str(marks[i, j]))
                for j in range(len(run.contenders))
            ),
        ]
        for i, label in enumerate(run.labels("dataset"))
    ]
    notes = [spread_note(run), *metric_notes(metric)]
    mean_ranks = np.full(len(run.contenders), np.nan)
    if compared:
        ranking = Ranking(run, metric)
        mean_ranks = ranking.by_contender
        ranked = [
            Cell(number(rank, 2), rank == ranking.mean_ranks[0], run.marks(slice(None), j))
            for j, rank in enumerate(mean_ranks.tolist())
        ]
        rows.append(["Mean rank", *ranked])
        notes += ["Bold: the best of the row, before rounding. Rank 1 is best.", *ranking.notes()]
    if (~complete & np.isfinite(mean)).any():
        notes.append(
            "A cell that lacks scores shows the mean of its other folds and is never bold."
        )

    cells = pd.MultiIndex.from_product(
        [run.datasets, run.contenders, run.contexts],
        names=["dataset", run.contender_axis, run.context_axis],
    )
    data = cells.to_frame(index=False).assign(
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
        title=f"{METRICS[metric].label} {run.setting}",
        header=["Data set", *run.contender_labels],
        rows=rows,
        layout="l" + "r" * len(run.contenders),
        data=data,
        summary_rows=int(compared),
        notes=[*notes, *run.footnotes(), *choice_notes(run)],
    )
