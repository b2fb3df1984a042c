"""From cells' results to the tables of a result folder. Nothing here fits a model."""

import itertools
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from imbench.results.folder import COLUMNS, COUNTS, TIMINGS
from imbench.results.metrics import METRICS
from imbench.runner.cells import Cell, Result
from imbench.runner.plan import Plan, picked_variants

PICKED = "picked"


def reported_results(plan: Plan, by_key: Mapping[str, Result]) -> dict[Cell, Result]:
    """Each reported cell's result. A method with ``pick`` shows its best variant."""
    results = plan.skipped | {cell: by_key[key] for cell, key in plan.keys.items()}
    methods, reported = plan.experiment.config["methods"], {}
    for (_, method, _), group in itertools.groupby(plan.cells(), key=lambda cell: cell[:3]):
        cells, variants = list(group), picked_variants(method, methods[method])
        runs = {name: [results[cell._replace(method=name)] for cell in cells] for name in variants}
        best = _best_variant(runs, plan.protocol.metric)
        for cell, result in zip(cells, runs[best], strict=True):
            reported[cell] = with_pick(result, variants[best])
    return reported


def _best_variant(runs: dict[str, list[Result]], metric_name: str) -> str:
    if len(runs) == 1:
        return next(iter(runs))
    # A failed variant might have been the best, so the failure is what gets reported.
    for name, results in runs.items():
        if any(result.outcome is None for result in results):
            return name
    metric = METRICS[metric_name]
    totals = {
        name: sum(metric.compute(result.outcome) for result in results if result.outcome)
        for name, results in runs.items()
    }
    return (max if metric.higher_is_better else min)(totals, key=totals.__getitem__)


def with_pick(result: Result, values: dict[str, Any]) -> Result:
    if not values:
        return result
    params = result.details.get("params", {}) | {PICKED: values}
    return replace(result, details=result.details | {"params": params})


def score_table(results: Mapping[Cell, Result]) -> pd.DataFrame:
    rows = []
    for cell, result in results.items():
        row = cell._asdict() | {"status": result.status, "message": result.message}
        row |= result.details | {"params": json.dumps(result.details.get("params", {}))}
        if result.outcome is not None:
            row |= {name: metric.compute(result.outcome) for name, metric in METRICS.items()}
        rows.append(row)
    types = dict.fromkeys(COUNTS, "Int64") | dict.fromkeys([*METRICS, *TIMINGS], "float64")
    table = pd.DataFrame(rows, columns=COLUMNS).astype(types)
    return table.round(dict.fromkeys(TIMINGS, 5))


def prediction_table(results: Mapping[Cell, Result]) -> pd.DataFrame:
    scored = {cell: result for cell, result in results.items() if result.outcome is not None}
    rows = [np.asarray(result.rows) for result in scored.values()]
    cells = pd.DataFrame(list(scored), columns=list(Cell._fields))
    cells = cells.astype(dict.fromkeys(Cell._fields[:3], "category"))
    cells = cells.astype({"seed": np.uint32, "fold": np.int32})
    table = pd.DataFrame({name: cells[name].array.repeat(list(map(len, rows))) for name in cells})
    table["row"] = _joined(rows, np.int32)
    columns = {"y": np.int8, "predicted": np.int8, "score": float, "probability": float}
    for name, dtype in columns.items():
        given = (getattr(result.outcome, name) for result in scored.values())
        pieces = zip(given, rows, strict=True)
        table[name] = _joined(
            [np.full(len(r), np.nan) if v is None else v for v, r in pieces], dtype
        )
    return table


def _joined(pieces: list[np.ndarray], dtype: type) -> np.ndarray:
    return np.concatenate(pieces, dtype=dtype) if pieces else np.empty(0, dtype)
