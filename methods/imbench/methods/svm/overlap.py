"""Stage 1 of DP-SVM: find the rows where the classes overlap, and resolve each."""

from dataclasses import dataclass

import numpy as np

from imbench.methods.neighbors import Tree
from imbench.methods.svm.base import warn_restored

OUTSIDE, MAJORITY, MINORITY, MOVED = "outside", "majority", "minority", "moved"
DISCARDED, PROTECTED, RESTORED = "discarded", "protected", "restored"


@dataclass(frozen=True)
class Neighborhoods:
    """For each overlap row, the distances to its nearest rows and their positions."""

    distances: np.ndarray
    neighbors: np.ndarray

    @property
    def fluctuation(self) -> np.ndarray:
        """Sigma."""
        return self.distances.std(axis=1)


def overlap_set(scores: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    """AS: the rows between the farthest that each class reaches toward the other."""
    rounding = 1e-10  # copies of the farthest row belong too
    lowest, highest = scores[is_minority].min(), scores[~is_minority].max()
    return (lowest - rounding <= scores) & (scores <= highest + rounding)


def survey(
    X: np.ndarray, is_minority: np.ndarray, in_overlap: np.ndarray, k: int, order: np.ndarray
) -> tuple[np.ndarray, Neighborhoods]:
    """Each row's fluctuation within its class, and each overlap row's neighbours among all rows.

    One search within each class serves both. Ties go by ``order``, a random permutation.
    """
    in_class = np.empty(len(X))
    distances, neighbors = np.empty((len(X), k)), np.empty((len(X), k), dtype=np.intp)
    rank = np.argsort(order)
    classes = [
        (rows, Tree(X[rows])) for rows in (order[is_minority[order]], order[~is_minority[order]])
    ]
    for (own, own_tree), (others, other_tree) in (classes, classes[::-1]):
        to_own, found_own = own_tree.nearest_others(min(k, len(own) - 1))
        in_class[own] = to_own.std(axis=1)

        asked = in_overlap[own]
        to_others, found_others = other_tree.nearest(X[own[asked]], min(k, len(others)))
        to_any = np.hstack([to_own[asked], to_others])
        found = np.hstack([own[found_own[asked]], others[found_others]])
        best = np.lexsort([rank[found], to_any])[:, :k]
        distances[own[asked]] = np.take_along_axis(to_any, best, axis=1)
        neighbors[own[asked]] = np.take_along_axis(found, best, axis=1)
    return in_class, Neighborhoods(distances[in_overlap], neighbors[in_overlap])


def choose_actions(
    around: Neighborhoods, is_minority: np.ndarray, majority_limit: float, minority_limit: float
) -> np.ndarray:
    """The overlap table: what becomes of each overlap row."""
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
    neighbors = around.neighbors[moved[actions != OUTSIDE]]
    # (1 - w) x + w c, with w = p / k and c the mean of the p minority neighbours.
    pulls = (X[neighbors] - X[moved, None]) * is_minority[neighbors][:, :, None]
    rows = X.copy()
    rows[moved] += pulls.mean(axis=1)
    kept = actions != DISCARDED
    return rows[kept], _new_classes(actions, is_minority)[kept]


def _new_classes(actions: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    return np.isin(actions, [MINORITY, MOVED]) | (is_minority & (actions != MAJORITY))
