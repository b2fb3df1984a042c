"""Finding columns that give the label away."""

from itertools import combinations

import numpy as np
import pandas as pd

from imbench.datasets.dataset import as_floats, kind_of, number_columns

_GIVEAWAY = 0.99
_SAMPLE_PER_CLASS = 48
_MOST_FLAGS = 12


def giveaways(X: pd.DataFrame, y: np.ndarray) -> list[str]:
    """The columns that alone tell every two classes apart almost without error."""
    members = sorted((np.flatnonzero(y == label) for label in np.unique(y)), key=len, reverse=True)
    if len(members) < 2:
        return []
    cleared = _plainly_mixed(X, members[0], members[1])
    return [
        name
        for name in X.columns
        if name not in cleared
        and all(_separates(X[name], first, second) for first, second in combinations(members, 2))
    ]


def restates_label(column: pd.Series, y: np.ndarray) -> bool:
    """Whether a column is the label in other words, or is filled for just one of two classes."""
    is_missing = column.isna().to_numpy()
    labels = np.unique(y)
    if len(labels) == 2 and len(set(is_missing == (y == labels[0]))) == 1:
        return True
    codes, values = pd.factorize(column)
    n_pairs = len(pd.unique(y * len(values) + codes))
    return not is_missing.any() and len(values) == n_pairs == len(labels)


def joint_flags(X: pd.DataFrame, y: np.ndarray) -> list[str]:
    """Yes/no columns that each mark only rare-class rows, and together mark nearly all of them."""
    is_rare = y != np.bincount(y).argmax()
    common = np.flatnonzero(~is_rare)
    cleared = _plainly_no_flags(X, common[:: max(1, len(common) // 500)], np.flatnonzero(is_rare))
    flags = []
    is_marked = np.zeros(len(y), dtype=bool)
    for name in X.columns.difference(list(cleared), sort=False):
        codes, values = pd.factorize(X[name], use_na_sentinel=False)
        marks = codes != np.bincount(codes[common]).argmax()
        n_hits = int(is_rare[marks].sum())
        is_chance = is_rare.mean() ** n_hits * X.shape[1] > 0.05
        if len(values) == 2 and n_hits >= 0.95 * marks.sum() and not is_chance:
            flags.append(name)
            is_marked |= marks
    return flags if 2 <= len(flags) <= _MOST_FLAGS and is_marked[is_rare].mean() >= 0.9 else []


def _plainly_no_flags(X: pd.DataFrame, common: np.ndarray, rare: np.ndarray) -> set[str]:
    """The columns that some rows of the common class already show to mark too many of them."""
    sample = X.iloc[common]
    cleared = {
        name
        for name, dtype in X.dtypes.items()
        if kind_of(dtype) != "number" and sample[name].nunique() > 2
    }
    names, values = number_columns(sample)
    usual = np.sort(values, axis=0)[len(values) // 2]
    rare_values = number_columns(X.iloc[rare])[1]
    false_marks, hits = (
        ((part != usual) & ~(np.isnan(part) & np.isnan(usual))).sum(axis=0)
        for part in (values, rare_values)
    )
    are_varied = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) > 1
    return cleared | set(names[are_varied | (hits == 0) | (false_marks > 0.06 * hits)])


def _plainly_mixed(X: pd.DataFrame, first: np.ndarray, second: np.ndarray) -> set[str]:
    """The number columns in which a few rows already show two classes to overlap widely."""
    rng = np.random.default_rng(0)
    rows = [rng.permutation(members)[:_SAMPLE_PER_CLASS] for members in (first, second)]
    names, values = number_columns(X.iloc[np.concatenate(rows)])
    ones, others = values[: len(rows[0]), None], values[None, len(rows[0]) :]
    above, below = (ones > others).mean(axis=(0, 1)), (ones < others).mean(axis=(0, 1))
    tied = ((ones == others) | (np.isnan(ones) & np.isnan(others))).mean(axis=(0, 1))
    return set(names[np.minimum(above, below) + tied / 2 > 0.2])


def _separates(column: pd.Series, first: np.ndarray, second: np.ndarray) -> bool:
    rows = np.concatenate([first, second])
    y = np.arange(len(rows)) >= len(first)
    if kind_of(column.dtype) == "text":
        codes = pd.factorize(column, use_na_sentinel=False)[0][rows]
        return _area_under_curve(_rate_among_other_rows(codes, y), y) >= _GIVEAWAY
    values = as_floats(column)[rows]
    is_missing = np.isnan(values)
    ends = (-np.inf, np.inf) if is_missing.any() else (0.0,)
    areas = [_area_under_curve(np.where(is_missing, end, values), y) for end in ends]
    return any(max(area, 1 - area) >= _GIVEAWAY for area in areas)


def _rate_among_other_rows(codes: np.ndarray, y: np.ndarray) -> np.ndarray:
    others = np.bincount(codes)[codes] - 1
    return (np.bincount(codes, weights=y)[codes] - y + y.mean()) / (others + 1)


def _area_under_curve(scores: np.ndarray, y: np.ndarray) -> float:
    negatives, positives = np.sort(scores[~y]), np.sort(scores[y])
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean() / (2 * len(negatives)))
