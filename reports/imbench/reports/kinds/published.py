"""A paper's table beside ours."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import Table, TableCell
from imbench.reports.kinds.scores import folds_note, metric_notes, sd_note
from imbench.reports.options import Options
from imbench.reports.wording import NO_VALUE, and_list, number

TOLERANCE = 0.03


class PublishedColumn(Options):
    classifier: str
    metric: str


class Cause(Options):
    """Why our values differ, in the cells that match all the names given."""

    text: str
    method: str | None = None
    classifier: str | None = None
    metric: str | None = None


def published_table(
    run: Run,
    *,
    columns: list[PublishedColumn],
    values: dict[str, list[float]],
    tolerance: float = TOLERANCE,
    causes: list[Cause] | None = None,
) -> Iterator[Table]:
    run = run.across("method")
    run.require_cells()
    if len(run.datasets) != 1:
        raise Unavailable("Published values are compared on exactly one data set.")
    data = _beside_ours(run, columns, values)
    gap = (data["mean"] - data["published"]).abs()
    data["differs"] = gap > np.fmax(tolerance, 2 * data["sd"])
    data["row_rmse"] = (gap**2).groupby(data["method"]).transform(
        lambda g: g.to_numpy().mean()
    ) ** 0.5
    data["cause"] = [
        _cause(cell, causes or []) if cell["differs"] else "" for cell in data.to_dict("records")
    ]

    rows: list[list[TableCell | str]] = []
    for method, row in data.groupby("method", sort=False):
        error = row["row_rmse"].iloc[0]
        verdict = NO_VALUE if np.isnan(error) else "yes" if error <= tolerance else "no"
        ours = [
            TableCell.score(cell.mean, cell.sd, bool(cell.differs), "*" * cell.differs + cell.marks)
            for cell in row.itertuples()
        ]
        label = run.label("method", str(method))
        rows.append([label, "paper", "", "", *map(number, row["published"])])
        rows.append(["", "ours", TableCell(verdict, bold=verdict == "no"), number(error), *ours])
    notes = [
        folds_note(run),
        *metric_notes(*data["metric"]),
        f"A row reproduces if its root mean square error (RMSE) is at most {tolerance}.",
    ]
    if data["differs"].any():
        notes.append(
            f"* Bold: further from the published value than both {tolerance} and twice our sd."
        )
    for cause, cells in data[data["differs"]].groupby("cause", sort=False):
        places = [
            f"{run.label('method', str(method))} with "
            + and_list(run.label("classifier", name) for name in row["classifier"].unique())
            for method, row in cells.groupby("method", sort=False)
        ]
        notes.append(f"{'; '.join(places)}: {cause}")
    headings = [
        f"{run.label('classifier', column.classifier)} {run.metric_label(column.metric)}"
        for column in columns
    ]
    yield Table(
        title=f"Published values beside ours, on {run.labels('dataset')[0]}",
        header=["Method", "Source", "Reproduces", "RMSE", *headings],
        rows=rows,
        layout="ll" + "r" * (len(columns) + 2),
        data=data,
        sd_note=sd_note(run),
        notes=[*notes, *run.footnotes()],
    )


def _beside_ours(
    run: Run, columns: list[PublishedColumn], values: dict[str, list[float]]
) -> pd.DataFrame:
    summaries = {metric: run.summary(metric) for metric in {column.metric for column in columns}}
    cells = []
    for method in dict.fromkeys([*values, *run.contenders]):
        row = values.get(method, [np.nan] * len(columns))
        for column, published in zip(columns, row, strict=True):
            mean, sd, marks = np.nan, np.nan, ""
            if method in run.contenders and column.classifier in run.contexts:
                at = 0, run.contenders.index(method), run.contexts.index(column.classifier)
                summary, marks = summaries[column.metric], run.marks(*at)
                if summary.complete[at]:
                    mean, sd = summary.mean[at], summary.sd[at]
            cells.append(
                {"method": method, **column.model_dump(), "published": published}
                | {"mean": mean, "sd": sd, "marks": marks}
            )
    return pd.DataFrame(cells)


def _cause(cell: dict[str, Any], causes: list[Cause]) -> str:
    for cause in causes:
        names = cause.model_dump(exclude={"text"}, exclude_none=True)
        if all(cell[key] == name for key, name in names.items()):
            return cause.text
    return "The cause is not known."
