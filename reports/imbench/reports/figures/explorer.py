"""Every view of the leaderboards, as the data that render/explorer.js reads."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from imbench.reports.analysis.board import EVENTS, Board, imbalance_bands
from imbench.reports.render.maths import as_html, as_plain

DECIMALS = {"place": 0, "mean_rank": 3, "rank_low": 2, "rank_high": 2, "win_rate": 4, "mean": 6}


def explorer_data(
    boards: Mapping[str, Board], metrics: list[str], edges: Sequence[float] | None
) -> dict[str, Any]:
    """``views`` is indexed by [metric][classifier][band], and each row follows ``columns``."""
    return {
        "columns": ["pipeline", *DECIMALS, "datasets", "focus", *EVENTS],
        "boards": [_board(title, board, metrics, edges) for title, board in boards.items()],
    }


def _board(
    title: str, board: Board, metrics: list[str], edges: Sequence[float] | None
) -> dict[str, Any]:
    run = board.run
    metrics = [metric for metric in metrics if metric in run.config.metric_names]
    bands = imbalance_bands(run, edges)
    bands = {"All data sets": run.datasets} | (bands if len(bands) > 1 else {})
    family_of = dict(zip(run.datasets, run.families, strict=True))
    classifiers = [as_plain(run.label("classifier", name)) for name in board.classifiers]
    return {
        "label": as_plain(title),
        "metrics": [
            {"label": as_plain(run.metric_label(m)), "direction": run.direction(m)} for m in metrics
        ],
        "classifiers": [{"label": label} for label in ("All pipelines together", *classifiers)],
        "bands": [
            {"label": label, "datasets": len(names), "families": len({family_of[n] for n in names})}
            for label, names in bands.items()
        ],
        "pipelines": [
            {"html": as_html(label), "method": as_html(method), "own": place in run.own}
            for place, (label, method) in enumerate(
                zip(run.contender_labels, board.method_labels, strict=True)
            )
        ],
        "views": [
            [
                [_rows(board.standings(metric, classifier, names)) for names in bands.values()]
                for classifier in (None, *board.classifiers)
            ]
            for metric in metrics
        ],
    }


def _rows(standings: pd.DataFrame) -> list[list[Any]]:
    rounded = [
        [round(value, digits) if math.isfinite(value) else None for value in standings[name]]
        for name, digits in DECIMALS.items()
    ]
    exact = [standings[name].tolist() for name in ("datasets", "focus", *EVENTS)]
    return [list(row) for row in zip(standings.index.tolist(), *rounded, *exact, strict=True)]
