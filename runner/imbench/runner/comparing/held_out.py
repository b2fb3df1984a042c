"""What the finished model did on held-out rows: counts, curves, intervals, and the baseline."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from imbench.methods.metrics import Metric, Predictions, area_under_roc, auc, hits_by_threshold
from imbench.reports.analysis.decision import Baseline, Curve, Decision
from imbench.runner.comparing.inputs import Inputs
from imbench.runner.comparing.model import DecisionModel

CURVE_POINTS = 120
BOOTSTRAP_SAMPLES = 200
TIME_BLOCKS = 20


@dataclass(frozen=True)
class HeldOut:
    """The predictions for the test rows, or else for each fold, and each column's importance.

    ``rows`` are the places of the folds' rows in the data set. Test rows have none.
    """

    folds: list[Predictions]
    rows: np.ndarray | None
    importance: pd.Series

    @cached_property
    def pooled(self) -> Predictions:
        parts = [(p.y, p.predicted, p.score, p.probability) for p in self.folds]
        y, predicted, score, probability = map(np.concatenate, zip(*parts, strict=True))
        return Predictions(y, predicted, score, probability, self.folds[0].classes)


def summarise(model: DecisionModel, inputs: Inputs, held_out: HeldOut) -> Decision:
    pooled, baseline = held_out.pooled, None
    if (scores := inputs.baseline) is not None:
        scores = scores if held_out.rows is None else scores[held_out.rows]
        baseline = _against_baseline(str(inputs.baseline_name), pooled, scores)
    importance = held_out.importance.sort_values(ascending=False, kind="stable")
    return Decision(
        classes=[str(label) for label in inputs.dataset.classes],
        confusion=pooled.confusion.tolist(),
        importance=importance.round(5).to_dict(),
        threshold=model.threshold_,
        miss_cost=model.point.miss_cost if model.point else None,
        curve=_curve(pooled.y, pooled.ranking) if pooled.is_binary else None,
        baseline=baseline,
    )


def score_with_interval(metric: Metric, test: Predictions) -> tuple[float, float, float]:
    low, high = _bootstrap_interval(test.y, lambda rows: metric.compute(test.take(rows)))
    return metric.compute(test), low, high


def _bootstrap_interval(y: np.ndarray, measure: Callable[[np.ndarray], float]) -> list[float]:
    """The 95% interval of a measure of some rows, from resampling the rows within each class."""
    rng = np.random.default_rng(0)
    members = [np.flatnonzero(y == label) for label in np.unique(y)]
    values = [
        measure(np.concatenate([rng.choice(rows, len(rows)) for rows in members]))
        for _ in range(BOOTSTRAP_SAMPLES)
    ]
    return list(np.percentile(values, [2.5, 97.5]).tolist())


def beats_chance_over_time(held_out: Predictions, time: np.ndarray) -> bool:
    """Whether the AUC's 95% interval lies above 0.5, from resampling blocks of consecutive rows."""
    rng = np.random.default_rng(0)
    blocks = np.array_split(np.argsort(time, kind="stable"), TIME_BLOCKS)
    draws = rng.integers(TIME_BLOCKS, size=(BOOTSTRAP_SAMPLES, TIME_BLOCKS))
    areas = [auc(held_out.take(np.concatenate([blocks[i] for i in draw]))) for draw in draws]
    # A sample that lacks a class shows nothing.
    return bool(np.percentile(np.nan_to_num(areas, nan=0.5), 2.5) > 0.5)


def _curve(y: np.ndarray, scores: np.ndarray) -> Curve:
    false, true = hits_by_threshold(y == 1, scores)
    # Points lie closer together where few rows are flagged, as most decisions are made there.
    wanted = np.append(np.geomspace(1, len(y), CURVE_POINTS), np.linspace(1, len(y), 40))
    places = np.unique(np.searchsorted(true + false, wanted.round()))
    return Curve(
        thresholds=[float(f"{value:.6g}") for value in np.unique(scores)[::-1][places]],
        caught=true[places].tolist(),
        false_alarms=false[places].tolist(),
    )


def _against_baseline(name: str, held_out: Predictions, scores: np.ndarray) -> Baseline | None:
    known = np.isfinite(scores)
    y, own, scores = held_out.y[known], held_out.ranking[known], scores[known]
    if len(np.unique(y)) < 2:
        return None

    def area(values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> float:
        return area_under_roc(y[rows] == 1, values[rows])

    is_reversed = area(scores) < 0.5  # as in a credit score, where low means risky
    scores = -scores if is_reversed else scores
    low, high = _bootstrap_interval(y, lambda rows: area(own, rows) - area(scores, rows))
    is_flagged = held_out.predicted[known] == 1
    false, true = hits_by_threshold(y == 1, scores)
    return Baseline(
        name=name,
        rows=len(y),
        is_reversed=is_reversed,
        auc=area(scores),
        own_auc=area(own),
        lead=(area(own) - area(scores), low, high),
        # Among rows with the same score, it would flag at random.
        caught=float(np.interp(is_flagged.sum(), np.append(0, true + false), np.append(0, true))),
        own_caught=int(y[is_flagged].sum()),
        curve=_curve(y, scores),
    )
