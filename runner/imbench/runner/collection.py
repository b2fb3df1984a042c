"""From cells' results to the tables of a result folder. Nothing here fits a model."""

import itertools
import json
import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from imbench.methods.metrics import Metric, Predictions
from imbench.results.columns import COUNTS, OPTIONAL, TIMINGS, score_columns
from imbench.results.config import Config
from imbench.runner.errors import describe
from imbench.runner.planning.cells import Cell, Result
from imbench.runner.planning.plan import Plan, picked_variants

PICKED = "picked"
Row = dict[str, Any]


def reported_results(
    plan: Plan, by_key: Mapping[str, Result], cells: Iterable[Cell]
) -> dict[Cell, Result]:
    """Each of these cells' result. A method with ``pick`` shows its best variant."""
    reported = {}
    for (dataset, method, _), group in itertools.groupby(cells, key=lambda cell: cell[:3]):
        own, variants = list(group), picked_variants(method, plan.config.methods[method])
        runs = {
            name: [result_of(plan, by_key, cell._replace(method=name)) for cell in own]
            for name in variants
        }
        best = _best_variant(runs, plan.procedures[dataset].metric)
        for cell, result in zip(own, runs[best], strict=True):
            reported[cell] = with_pick(result, variants[best])
    return reported


def result_of(plan: Plan, by_key: Mapping[str, Result], cell: Cell) -> Result:
    """With this data set's labels, as the cell may have been computed for another's."""
    result = plan.skipped.get(cell) or by_key[plan.keys[cell]]
    classes = plan.procedures[cell.dataset].classes
    if result.predictions is None or result.predictions.classes == classes:
        return result
    return replace(result, predictions=replace(result.predictions, classes=classes))


def _best_variant(runs: dict[str, list[Result]], metric: Metric) -> str:
    if len(runs) == 1:
        return next(iter(runs))
    # A failed variant might have been the best, so the failure is what gets reported.
    for name, results in runs.items():
        if any(result.predictions is None for result in results):
            return name
    totals = {
        name: sum(metric.compute(result.predictions) for result in results if result.predictions)
        for name, results in runs.items()
    }
    return (max if metric.higher_is_better else min)(totals, key=totals.__getitem__)


def with_pick(result: Result, values: dict[str, Any]) -> Result:
    if not values:
        return result
    params = result.details.get("params", {}) | {PICKED: values}
    return replace(result, details=result.details | {"params": params})


def score_rows(plan: Plan, results: Mapping[Cell, Result]) -> dict[Cell, Row]:
    rows, names = {}, plan.config.metric_names
    with warnings.catch_warnings(action="ignore"):  # scikit-learn's, on a class never predicted
        for cell, result in results.items():
            row = cell._asdict() | {"status": result.status, "message": result.message}
            row |= result.details | {"params": json.dumps(result.details.get("params", {}))}
            if fold := result.predictions:
                _add_scores(row, fold, {n: plan.drafter.metric(n, fold.classes) for n in names})
            rows[cell] = row
    return rows


def _add_scores(row: Row, fold: Predictions, metrics: Mapping[str, Metric]) -> None:
    for name, metric in metrics.items():
        try:
            row[name] = metric.compute(fold)
            if math.isinf(row[name]):
                raise ValueError("its value is infinite")
        except Exception as error:
            row[name] = math.nan
            problem = f"The metric {name} has no value: {describe(error)}"
            row["message"] = " | ".join(filter(None, [row["message"], problem]))
    if not fold.is_binary:
        row["confusion"] = json.dumps(fold.confusion.tolist(), separators=(",", ":"))


def score_table(config: Config, rows: Iterable[Row]) -> pd.DataFrame:
    table = pd.DataFrame(list(rows), columns=[*score_columns(config), *OPTIONAL])
    table[OPTIONAL] = table[OPTIONAL].astype("str").fillna("")
    table = table.drop(columns=[name for name in OPTIONAL if not table[name].any()])
    floats = dict.fromkeys([*config.metric_names, *TIMINGS], "float64")
    return table.astype(dict.fromkeys(COUNTS, "Int64") | floats).round(dict.fromkeys(TIMINGS, 5))


def prediction_table(plan: Plan, results: Mapping[Cell, Result]) -> pd.DataFrame:
    """A row for each test row of each scored cell.

    With more than two classes, ``score`` and ``probability`` are empty, and ``scores`` and
    ``probabilities`` hold a value for each class.
    """
    scored = {cell: result.predictions for cell, result in results.items() if result.predictions}
    if not scored:
        return pd.DataFrame()
    folds = list(scored.values())
    lengths = [len(fold.y) for fold in folds]
    cells = pd.DataFrame(list(scored), columns=list(Cell._fields))
    cells = cells.astype(dict.fromkeys(Cell._fields[:3], "category"))
    cells = cells.astype({"seed": np.uint32, "fold": np.int32})
    table = pd.DataFrame({name: cells[name].array.repeat(lengths) for name in cells})
    tests = (plan.samples[cell.dataset, cell.seed].folds[cell.fold][1] for cell in scored)
    table["row"] = np.concatenate(list(tests))
    table["y"] = np.concatenate([fold.y for fold in folds])
    table["predicted"] = np.concatenate([fold.predicted for fold in folds])
    for name, plural in (("score", "scores"), ("probability", "probabilities")):
        pairs = [(getattr(fold, name), len(fold.y)) for fold in folds]
        table[name] = np.concatenate(
            [v if v is not None and v.ndim == 1 else np.full(n, np.nan) for v, n in pairs]
        )
        if not all(fold.is_binary for fold in folds):
            table[plural] = _as_lists(pairs)
    return table


def _as_lists(pairs: list[tuple[np.ndarray | None, int]]) -> Any:
    import pyarrow as pa

    blocks = [v if v is not None and v.ndim == 2 else np.empty((n, 0)) for v, n in pairs]
    widths = np.repeat([block.shape[1] for block in blocks], [len(block) for block in blocks])
    values = np.concatenate([block.ravel() for block in blocks])
    lists = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(widths)), values)
    return pd.arrays.ArrowExtensionArray(lists)
