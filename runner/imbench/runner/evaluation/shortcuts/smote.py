"""SMOTE, Borderline-SMOTE and ADASYN: one neighbour search serves every ratio.

The rows that this makes only choose parameters. The named sampler makes the final training set.
"""

from collections.abc import Callable
from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from numpy.random import RandomState

from imbench.runner.evaluation.shortcuts.library_search import LibrarySearch
from imbench.runner.evaluation.shortcuts.problem import Problem, is_whole, kind_of, seeded

Resampled = tuple[np.ndarray, np.ndarray]
# For each new row of a class, the two rows of that class between which it lies.
Ends = tuple[np.ndarray, np.ndarray]


class _Class:
    """The rows of one class, and the searches from them. The order of ties depends on k."""

    def __init__(self, problem: Problem, label: int) -> None:
        self.is_member = problem.y == label
        self.rows = problem.X[self.is_member]
        self._among_members = LibrarySearch(self.rows)
        self._among_all = problem.remembered("search", lambda: LibrarySearch(problem.X))
        self._found: dict[object, np.ndarray] = {}

    def partners(self, k: int, sources: np.ndarray | None = None) -> np.ndarray:
        """The k nearest other members of each member, or of each of ``sources``."""
        if (key := (k, None if sources is None else sources.tobytes())) not in self._found:
            points = self.rows if sources is None else self.rows[sources]
            self._found[key] = self._among_members.nearest(points, k + 1)[:, 1:]
        return self._found[key]

    def strangers(self, k: int) -> np.ndarray:
        """For each member, how many of its k nearest rows are of other classes."""
        if k not in self._found:
            around = self._among_all.nearest(self.rows, k + 1)[:, 1:]
            self._found[k] = np.count_nonzero(~self.is_member[around], axis=1)
        return self._found[k]


def resample(sampler: Any, problem: Problem) -> Resampled | None:
    """What ``fit_resample`` would return, or None where it may warn or raise."""
    return _resample(sampler, problem) if matches_library(_library_class(sampler)) else None


@cache
def matches_library(kind: type) -> bool:
    """Whether the installed imbalanced-learn still draws its rows as this module does."""
    X, y = np.random.default_rng(0).random((60, 2)), np.repeat([1, 0, 2], [15, 29, 16])
    sampler = kind(random_state=1)
    found = _resample(sampler, Problem(X, y, X))
    return found is not None and all(map(np.array_equal, found, sampler.fit_resample(X, y)))


def _library_class(sampler: Any) -> type:
    name = type(sampler).__name__.removeprefix("Capped")
    return next(kind for kind in _CHOOSE_ENDS if kind.__name__ == name)


def _resample(sampler: Any, problem: Problem) -> Resampled | None:
    kind, wanted = _library_class(sampler), _rows_to_add(sampler, np.bincount(problem.y))
    if not wanted or not is_whole(sampler.random_state, 0):
        return None
    rows, labels, generator = [problem.X], [problem.y], seeded(sampler.random_state)
    for label, count in wanted.items():
        own = problem.remembered(("class", label), partial(_Class, problem, label))
        if kind is not ADASYN:  # which alone draws for all classes from one stream
            generator = seeded(sampler.random_state)
        if count <= 0 or (ends := _CHOOSE_ENDS[kind](sampler, own, count, generator)) is None:
            return None
        starts, steps = own.rows[ends[0]], generator.uniform(size=(len(ends[0]), 1))
        rows.append(starts + steps * (own.rows[ends[1]] - starts))
        labels.append(np.full(len(starts), label))
    return np.concatenate(rows), np.concatenate(labels)


def _rows_to_add(sampler: Any, counts: np.ndarray) -> dict[int, int]:
    strategy, largest = sampler.sampling_strategy, int(counts.max())
    smaller = {label: n for label, n in enumerate(counts.tolist()) if 0 < n < largest}
    if isinstance(strategy, str) and strategy in ("auto", "not majority"):
        return {label: largest - n for label, n in smaller.items()}
    if not (isinstance(strategy, Real) and 0 < float(strategy) <= 1 and len(counts) == 2):
        return {}
    size = largest * float(strategy)
    if kind_of(sampler).startswith("imbench."):
        size = int(size)
    return {label: int(size - n) for label, n in smaller.items()}


def _smote(sampler: Any, own: _Class, count: int, generator: RandomState) -> Ends | None:
    if not is_whole(k := sampler.k_neighbors, 1, len(own.rows) - 1):
        return None
    sources, ranks = np.divmod(generator.randint(len(own.rows) * k, size=count), k)
    return sources, own.partners(k)[sources, ranks]


def _borderline(sampler: Any, own: _Class, count: int, generator: RandomState) -> Ends | None:
    k, m = sampler.k_neighbors, sampler.m_neighbors
    is_valid = is_whole(k, 1, len(own.rows) - 1) and is_whole(m, 1, len(own.is_member) - 1)
    if not is_valid or sampler.kind != "borderline-1":
        return None
    in_danger = np.flatnonzero((2 * own.strangers(m) >= m) & (own.strangers(m) < m))
    if not len(in_danger):
        return None
    places, ranks = np.divmod(generator.randint(len(in_danger) * k, size=count), k)
    return in_danger[places], own.partners(k, in_danger)[places, ranks]


def _adasyn(sampler: Any, own: _Class, count: int, generator: RandomState) -> Ends | None:
    if not is_whole(k := sampler.n_neighbors, 1, len(own.rows) - 1) or not own.strangers(k).any():
        return None
    difficulty = own.strangers(k) / k
    shares = np.rint(difficulty / difficulty.sum() * count).astype(np.int64)
    if not shares.any():
        return None
    sources = np.repeat(np.arange(len(own.rows)), shares)
    return sources, own.partners(k)[sources, generator.choice(k, size=len(sources))]


_CHOOSE_ENDS: dict[type, Callable[[Any, _Class, int, RandomState], Ends | None]] = {
    SMOTE: _smote,
    BorderlineSMOTE: _borderline,
    ADASYN: _adasyn,
}
