"""SMOTE: one neighbour search serves every ratio, and the rows are not validated again.

The rows that this makes only choose parameters. The named sampler makes the final training set.
"""

from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.neighbors import NearestNeighbors

from imbench.runner.evaluation.shortcuts.problem import Problem, is_whole, kind_of

_generator = np.random.RandomState()  # seeding one is far quicker than making one


def resample(sampler: Any, problem: Problem) -> tuple[np.ndarray, np.ndarray] | None:
    """What ``fit_resample`` would return, or None where it would warn or raise.

    Parameters
    ----------
    sampler : SMOTE or CappedSMOTE
    problem : Problem
        The rows to resample.

    Returns
    -------
    X : ndarray of shape (n_resampled, n_features)
    y : ndarray of shape (n_resampled,)
    """
    return _resample(sampler, problem) if matches_imbalanced_learn() else None


@cache
def matches_imbalanced_learn() -> bool:
    """Whether the installed version still draws its random numbers as this module does."""
    X, y = np.random.default_rng(0).random((30, 2)), np.repeat([1, 0, 2], [5, 18, 7])
    sampler = SMOTE(k_neighbors=3, random_state=1)
    found = _resample(sampler, Problem(X, y, X))
    return found is not None and all(map(np.array_equal, found, sampler.fit_resample(X, y)))


def _resample(sampler: Any, problem: Problem) -> tuple[np.ndarray, np.ndarray] | None:
    wanted = _rows_to_add(sampler, np.bincount(problem.y))
    if not wanted or not is_whole(sampler.random_state, 0):
        return None
    rows, labels, k = [problem.X], [problem.y], sampler.k_neighbors
    for label, count in wanted.items():
        members = problem.X[problem.y == label]
        if count <= 0 or not is_whole(k, 1, len(members) - 1):
            return None
        neighbours = _neighbours(problem, label, members, int(k))
        _generator.seed(sampler.random_state)
        picks = _generator.randint(neighbours.size, size=count)
        starts, steps = members[picks // k], _generator.uniform(size=(count, 1))
        rows.append(starts + steps * (members[neighbours[picks]] - starts))
        labels.append(np.full(count, label))
    return np.concatenate(rows), np.concatenate(labels)


def _rows_to_add(sampler: Any, counts: np.ndarray) -> dict[int, int]:
    strategy, largest = sampler.sampling_strategy, int(counts.max())
    smaller = {label: n for label, n in enumerate(counts.tolist()) if 0 < n < largest}
    if isinstance(strategy, str) and strategy in ("auto", "not majority"):
        return {label: largest - n for label, n in smaller.items()}
    if not (isinstance(strategy, Real) and 0 < float(strategy) <= 1 and len(counts) == 2):
        return {}
    size = largest * float(strategy)
    if kind_of(sampler) == "imbench.CappedSMOTE":
        size = int(size)
    return {label: int(size - n) for label, n in smaller.items()}


def _neighbours(problem: Problem, label: int, members: np.ndarray, k: int) -> np.ndarray:
    """Each member's k nearest others, flattened. The order of ties depends on k."""

    def search() -> np.ndarray:
        found = NearestNeighbors(n_neighbors=k + 1).fit(members)
        return found.kneighbors(members, return_distance=False)[:, 1:].ravel()

    return problem.remembered(("smote", label, k), search)
