"""Stage 1 of DP-SVM: find the rows where the classes overlap, and resolve each."""

from dataclasses import dataclass

import numpy as np

from imbench.methods.svm.base import shuffled_neighbors, warn_restored

OUTSIDE, MAJORITY, MINORITY, MOVED = "outside", "majority", "minority", "moved"
DISCARDED, PROTECTED, RESTORED = "discarded", "protected", "restored"


@dataclass(frozen=True)
class Neighborhoods:
    """Each row's nearest rows, and how much the distances to them fluctuate (sigma)."""

    neighbors: np.ndarray
    fluctuation: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, k: int, rng: np.random.RandomState) -> "Neighborhoods":
        distances, neighbors = shuffled_neighbors(X, k, rng)
        return cls(neighbors, distances.std(axis=1))


def overlap_set(scores: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    """AS: the rows between the farthest that each class reaches toward the other."""
    rounding = 1e-10  # copies of the farthest row belong too
    lowest, highest = scores[is_minority].min(), scores[~is_minority].max()
    return (lowest - rounding <= scores) & (scores <= highest + rounding)


def class_limit(rows: np.ndarray, k: int, quantile: float, rng: np.random.RandomState) -> float:
    """Theta: a quantile of the fluctuation within one class."""
    return float(np.quantile(Neighborhoods.of(rows, k, rng).fluctuation, quantile))


def choose_actions(
    around: Neighborhoods, is_minority: np.ndarray, majority_limit: float, minority_limit: float
) -> np.ndarray:
    """The overlap table: what becomes of each row, if it is in the overlap set."""
    k = around.neighbors.shape[1]
    votes = is_minority[around.neighbors].sum(axis=1)
    table = [
        ((votes == 0) & (around.fluctuation <= majority_limit), MAJORITY),
        ((votes == k) & (around.fluctuation <= minority_limit), MINORITY),
        ((votes < k) & (2 * votes >= k), MOVED),
    ]
    conditions, actions = zip(*table, strict=True)
    return np.select(conditions, actions, default=DISCARDED)


def protect(actions: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    """Leave as they are the minority rows that would be lost to their class."""
    return np.where(is_minority & np.isin(actions, [DISCARDED, MAJORITY]), PROTECTED, actions)


def restore_lost_classes(actions: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    # The minority is checked again, as restoring the majority takes back rows that it had gained.
    for minority in (True, False, True):
        remaining = (_new_classes(actions, is_minority) == minority) & (actions != DISCARDED)
        if remaining.sum() < 2:
            actions = np.where((is_minority == minority) & (actions != OUTSIDE), RESTORED, actions)
            warn_restored(minority)
    return actions


def apply_actions(
    actions: np.ndarray, X: np.ndarray, is_minority: np.ndarray, around: Neighborhoods
) -> tuple[np.ndarray, np.ndarray]:
    """TA: the rows and classes after all actions, each taken from the original positions."""
    moved = actions == MOVED
    neighbors = around.neighbors[moved]
    # (1 - w) x + w c, with w = p / k and c the mean of the p minority neighbours.
    pulls = (X[neighbors] - X[moved, None]) * is_minority[neighbors][:, :, None]
    rows = X.copy()
    rows[moved] += pulls.mean(axis=1)
    kept = actions != DISCARDED
    return rows[kept], _new_classes(actions, is_minority)[kept]


def _new_classes(actions: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    return np.isin(actions, [MINORITY, MOVED]) | (is_minority & (actions != MAJORITY))
