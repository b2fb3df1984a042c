"""Label noise, missing values and stronger imbalance, put into training rows only."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:  # configs are read without pandas
    import pandas as pd

# What tuning on three inner folds needs of every class.
FEWEST_KEPT = 3


class Damage(NamedTuple):
    """Shares of the training rows' labels to change, values to blank, and minority rows to drop."""

    label_noise: float = 0.0
    missing_values: float = 0.0
    minority_removed: float = 0.0


def damaged(
    X: "pd.DataFrame", y: np.ndarray, rows: np.ndarray, damage: Damage, seed: int
) -> tuple["pd.DataFrame", np.ndarray, np.ndarray]:
    """The data and the training rows that are left. No row outside ``rows`` is touched.

    Each kind has a generator of its own, so that a higher share damages a superset of the rows.
    """
    removing, relabelling, blanking = np.random.default_rng([seed, *rows[:8]]).spawn(3)
    largest = np.bincount(y[rows]).argmax()
    members = {label: rows[y[rows] == label] for label in np.unique(y[rows])}
    if damage.minority_removed:
        for label in sorted(members.keys() - {largest}):
            kept = max(round(len(members[label]) * (1 - damage.minority_removed)), FEWEST_KEPT)
            members[label] = removing.permutation(members[label])[:kept]
        rows = rows[np.isin(rows, np.concatenate(list(members.values())))]
    if damage.label_noise:
        y = _with_swapped_labels(y, members, int(largest), damage.label_noise, relabelling)
    if damage.missing_values:
        is_blank = np.zeros(X.shape, dtype=bool)
        is_blank[rows] = blanking.random((len(rows), X.shape[1])) < damage.missing_values
        X = X.mask(is_blank)
    return X, y, rows


def _with_swapped_labels(
    y: np.ndarray,
    members: dict[int, np.ndarray],
    largest: int,
    share: float,
    generator: np.random.Generator,
) -> np.ndarray:
    """That share of each smaller class trades labels with rows of the largest.

    The class sizes stay as they were, so the effect of noise is not confused with less imbalance.
    """
    noisy, partners = y.copy(), generator.permutation(members[largest])
    for label in sorted(members.keys() - {largest}):
        count = min(round(share * len(members[label])), len(partners))
        noisy[generator.permutation(members[label])[:count]] = largest
        noisy[partners[:count]], partners = label, partners[count:]
    return noisy
