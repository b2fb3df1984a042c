"""Try the finished model, with its calibration and operating point, on held-out rows."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from imbench.datasets.dataset import Dataset, Rows, as_floats, kind_of
from imbench.reports.analysis.decision import Baseline, Curve, Decision
from imbench.results.metrics import auc, hits_by_threshold
from imbench.results.predictions import Predictions
from imbench.runner.comparing.model import DecisionModel, as_predictions
from imbench.runner.comparing.subject import Subject

CURVE_POINTS = 120
BOOTSTRAP_SAMPLES = 200
TIME_BLOCKS = 20
# Bounds on the work of shuffling columns, over all folds.
MOST_COLUMNS = 50
MOST_ROWS = 1200
# Above this many values, fits run one at a time, so that the memory stays that of one.
MOST_VALUES_IN_PARALLEL = 4_000_000


@dataclass(frozen=True)
class Trial:
    """One fitted model's answers on held-out rows, and what each column is worth there."""

    predictions: Predictions
    baseline: np.ndarray | None
    importance: pd.Series


def fit_and_try(
    model: DecisionModel, subject: Subject, folds: Sequence[Rows], threads: int
) -> tuple[DecisionModel, list[Trial]]:
    """Fit the model on all rows. Try it on the test rows, or else fit and try it on each fold."""
    data, test = subject.dataset, subject.test
    columns = _promising_columns(data)

    def try_fold(fold: Rows) -> Trial:
        train, rows = fold
        baseline = None if subject.baseline is None else subject.baseline[rows]
        fitted = clone(model).fit_rows(data, train)
        return _trial(fitted, data.X.iloc[rows], data.y[rows], baseline, columns, len(folds))

    # One thread in the libraries, as in the workers, so that the numbers are the same.
    with threadpool_limits(1):
        if test:
            final = clone(model).fit_rows(data)
            return final, [_trial(final, test.X, test.y, test.baseline, columns, 1)]
        if threads == 1 or data.X.size > MOST_VALUES_IN_PARALLEL:
            return clone(model).fit_rows(data), [try_fold(fold) for fold in folds]
        pool = ThreadPoolExecutor(threads, initializer=threadpool_limits, initargs=(1, "openmp"))
        try:
            fitting = pool.submit(clone(model).fit_rows, data)
            trials = list(pool.map(try_fold, folds))
            return fitting.result(), trials
        finally:
            pool.shutdown(cancel_futures=True)


def pooled(trials: Sequence[Trial]) -> Predictions:
    parts = [(p.y, p.predicted, p.score, p.probability) for p in (t.predictions for t in trials)]
    y, predicted, score, probability = map(np.concatenate, zip(*parts, strict=True))
    return Predictions(y, predicted, score, probability, trials[0].predictions.classes)


def summarise(model: DecisionModel, subject: Subject, trials: Sequence[Trial]) -> Decision:
    held_out = pooled(trials)
    importance = pd.concat([trial.importance for trial in trials], axis=1).mean(axis=1)
    baseline = None
    if subject.baseline_name is not None:
        scores = np.concatenate([t.baseline for t in trials if t.baseline is not None])
        baseline = _against_baseline(subject.baseline_name, held_out, scores)
    return Decision(
        classes=[str(label) for label in subject.dataset.classes],
        confusion=held_out.confusion.tolist(),
        importance=importance.sort_values(ascending=False, kind="stable").round(5).to_dict(),
        threshold=model.threshold_,
        miss_cost=model.point.miss_cost if model.point else None,
        curve=_curve(held_out.y, held_out.ranking) if held_out.is_binary else None,
        baseline=baseline,
    )


def bootstrap_interval(y: np.ndarray, measure: Callable[[np.ndarray], float]) -> list[float]:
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
    areas = [auc(of_rows(held_out, np.concatenate([blocks[i] for i in draw]))) for draw in draws]
    # A sample that lacks a class shows nothing.
    return bool(np.percentile(np.nan_to_num(areas, nan=0.5), 2.5) > 0.5)


def of_rows(fold: Predictions, rows: np.ndarray) -> Predictions:
    shares = fold.ranking[rows]
    return Predictions(fold.y[rows], fold.predicted[rows], shares, shares, fold.classes)


def _trial(
    model: DecisionModel,
    X: pd.DataFrame,
    y: np.ndarray,
    baseline: np.ndarray | None,
    columns: list[str],
    n_trials: int,
) -> Trial:
    predictions = as_predictions(y, *model.assess(X), tuple(range(len(model.classes_))))
    return Trial(predictions, baseline, _importance(model, X, y, columns, MOST_ROWS // n_trials))


def _importance(
    model: DecisionModel, X: pd.DataFrame, y: np.ndarray, columns: list[str], most_rows: int
) -> pd.Series:
    """The AUC lost when a column's values are replaced by those of rows drawn at random."""
    rng, classes = np.random.default_rng(0), tuple(range(len(model.classes_)))
    # The AUC does not depend on the classes' sizes, so a sample of each will do.
    per_class = max(most_rows // len(classes), 10)
    rows = np.concatenate([rng.permutation(np.flatnonzero(y == c))[:per_class] for c in classes])
    copies = X.iloc[np.tile(rows, len(columns) + 1)].reset_index(drop=True)
    for place, name in enumerate(columns, start=1):
        sources = np.tile(rows, (len(columns) + 1, 1))
        sources[place] = rng.integers(len(y), size=len(rows))
        copies[name] = X[name].array.take(sources.ravel())
    blocks = np.split(model.assess(copies)[0], len(columns) + 1)
    areas = np.array([auc(as_predictions(y[rows], block, y[rows], classes)) for block in blocks])
    return pd.Series(areas[0] - areas[1:], index=columns).fillna(0.0)


def _promising_columns(data: Dataset) -> list[str]:
    """All the columns, or of a wide table the text columns and those most tied to the labels."""
    if data.X.shape[1] <= MOST_COLUMNS:
        return list(data.X.columns)
    is_rare = data.y != np.bincount(data.y).argmax()

    def strength(column: pd.Series) -> float:
        if kind_of(column.dtype) == "text":
            return np.inf
        values = as_floats(column)
        with np.errstate(all="ignore"):
            gap = np.nanmean(values[is_rare]) - np.nanmean(values[~is_rare])
            return float(np.nan_to_num(abs(gap) / np.nanstd(values)))

    strengths = {str(name): strength(column) for name, column in data.X.items()}
    return sorted(strengths, key=strengths.__getitem__, reverse=True)[:MOST_COLUMNS]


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
        return auc(Predictions(y[rows], y[rows], values[rows]))

    is_reversed = area(scores) < 0.5  # as in a credit score, where low means risky
    scores = -scores if is_reversed else scores
    low, high = bootstrap_interval(y, lambda rows: area(own, rows) - area(scores, rows))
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
