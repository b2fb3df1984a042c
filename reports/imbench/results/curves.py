"""Reduce test predictions to the few numbers that ROC, precision-recall and reliability plots need.

A curve table is indexed by data set, method and classifier. Its columns are (series, position).
"""

import numpy as np
import pandas as pd

KEYS = ["dataset", "method", "classifier"]
GRID = np.linspace(0, 1, 41)
BINS = 10
SERIES = ["roc", "precision_recall", "bin_share", "bin_probability", "bin_positive"]
# With more data sets only their mean is kept, under the name ALL_DATASETS.
MOST_DATASETS = 12
ALL_DATASETS = ""


def summarise(predictions: pd.DataFrame) -> pd.DataFrame | None:
    """The curve table of a run's two-class data sets, if it has any.

    Each fold has its own curve, as folds' scores share no scale.
    """
    by_dataset = () if predictions.empty else predictions.groupby("dataset", observed=True)
    blocks = [_curves(rows) for _, rows in by_dataset if rows["y"].max() == 1]
    if not blocks:
        return None
    curves = pd.concat(blocks).sort_index()
    if len(blocks) <= MOST_DATASETS:
        return curves
    return pd.concat({ALL_DATASETS: mean_over_datasets(curves)}, names=["dataset"])


def mean_over_datasets(curves: pd.DataFrame) -> pd.DataFrame:
    """Means over the data sets on which all that are compared have a curve."""
    keys = curves.index.to_frame(index=False)
    compared, context = KEYS[1:] if keys["method"].nunique() > 1 else reversed(KEYS[1:])
    present = keys.groupby([context, "dataset"])[compared].transform("size")
    wanted = keys.groupby(context)[compared].transform("nunique")
    return curves[(present == wanted).to_numpy()].groupby(level=KEYS[1:]).mean()


def pack(curves: pd.DataFrame) -> pd.DataFrame:
    """One text column per series, its numbers joined by spaces: a third of the long form's size."""
    packed = {
        name: [" ".join(f"{value:.4g}" for value in row) for row in curves[name].round(4).values]
        for name in SERIES
    }
    return pd.DataFrame(packed, index=curves.index).reset_index()


def unpack(packed: pd.DataFrame) -> pd.DataFrame:
    indexed = packed.set_index(KEYS)
    series = {name: indexed[name].str.split(expand=True).astype(float) for name in SERIES}
    return pd.concat(series, axis=1)


def _curves(rows: pd.DataFrame) -> pd.DataFrame:
    folds = rows.groupby([*KEYS, "seed", "fold"], observed=True)
    fold = folds.ngroup().to_numpy()
    y = rows["y"].to_numpy(np.int64)
    score = rows["score"].astype(float).fillna(rows["predicted"]).to_numpy()
    values = (
        *_ranking_curves(fold, y, score),
        *_reliability_bins(fold, y, rows["probability"].to_numpy(float)),
    )
    keys = pd.MultiIndex.from_frame(folds.size().index.to_frame()[KEYS].astype(str))
    series = {
        name: pd.DataFrame(part, index=keys) for name, part in zip(SERIES, values, strict=True)
    }
    return pd.concat(series, axis=1).groupby(level=KEYS).mean()


def _ranking_curves(
    fold: np.ndarray, y: np.ndarray, score: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For all folds at once: recall at each false positive rate, and precision at each recall."""
    rows, positives = np.bincount(fold), np.bincount(fold, y)
    order = np.lexsort((-score, fold))
    fold, score = fold[order], score[order]
    ends = np.flatnonzero(np.append((score[1:] != score[:-1]) | (fold[1:] != fold[:-1]), True))
    fold = fold[ends]
    true = np.cumsum(y[order])[ends] - (np.cumsum(positives) - positives)[fold]
    called = ends + 1 - (np.cumsum(rows) - rows)[fold]
    recall = true / np.maximum(positives, 1)[fold]
    false_rate = (called - true) / np.maximum(rows - positives, 1)[fold]

    # Fold f is laid along [2f, 2f + 1] of one axis, so that one search serves every fold.
    starts = 2.0 * np.arange(len(rows))
    grid = starts[:, None] + GRID
    rounding = 1e-9
    first = np.searchsorted(fold, np.arange(len(rows)))
    roc = np.interp(
        grid + rounding,
        np.insert(starts[fold] + false_rate, first, starts),
        np.insert(recall, first, 0.0),
    )
    reached = np.searchsorted(starts[fold] + recall, grid - rounding)
    return roc, (true / called).take(reached, mode="clip")


def _reliability_bins(fold: np.ndarray, y: np.ndarray, probability: np.ndarray) -> list[np.ndarray]:
    """Per fold and bin: rows, summed probability and positives, each over the fold's rows."""
    rows = np.bincount(fold)
    cell = fold * BINS + np.clip(np.nan_to_num(probability) * BINS, 0, BINS - 1).astype(int)
    known = np.where(np.isnan(probability), np.nan, 1.0)
    sums = [
        np.bincount(cell, known * weight, len(rows) * BINS).reshape(-1, BINS) / rows[:, None]
        for weight in (1.0, probability, y)
    ]
    return [np.where(np.isnan(total).any(axis=1, keepdims=True), np.nan, total) for total in sums]
