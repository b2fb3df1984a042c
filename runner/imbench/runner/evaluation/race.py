"""Find the first candidate with the best mean over folds, without finishing hopeless ones."""

from collections.abc import Callable

import numpy as np

# Scoring the leader apart loses shared work, which pays only if this share is likely to drop out.
WORTH_RACING = 0.3


def race(
    score: Callable[[np.ndarray, int], np.ndarray], candidates: int, folds: int, perfect: float
) -> np.ndarray:
    """Means whose first maximum is that of the full search.

    A fold not yet scored counts as perfect, so a candidate's mean only ever falls. It drops out
    once it cannot beat one that is complete, and keeps that upper bound.

    Parameters
    ----------
    score : callable
        ``score(which, fold)`` gives the scores of some candidates on a fold. NaN marks a failure.
    candidates, folds : int
        How many there are of each.
    perfect : float
        The highest possible score.

    Returns
    -------
    ndarray of shape (candidates,)
    """
    scores = np.full((candidates, folds), perfect)
    everyone = np.arange(candidates)
    scores[:, 0] = score(everyone, 0)
    leader = int(np.nan_to_num(scores[:, 0], nan=-np.inf).argmax())

    def can_beat(target: float) -> np.ndarray:
        bounds = scores.mean(axis=1)
        return ~((bounds < target) | ((bounds == target) & (everyone > leader)))

    running, target = everyone, -np.inf
    if 1 - can_beat(scores[leader, 0]).mean() >= WORTH_RACING:
        for fold in range(1, folds):
            scores[[leader], fold] = score(everyone[[leader]], fold)
        running, target = np.delete(everyone, leader), scores.mean(axis=1)[leader]
    for fold in range(1, folds):
        if len(running := running[can_beat(target)[running]]):
            scores[running, fold] = score(running, fold)
    return scores.mean(axis=1)
