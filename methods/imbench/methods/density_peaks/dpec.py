"""Undersampling that keeps the majority's density peaks: DPEC, and its baseline DPC."""

from abc import abstractmethod
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs
from scipy.optimize import minimize_scalar
from scipy.special import entr
from sklearn.utils import check_random_state

from imbench.methods.base import JOBS, must_be, one_of, whole
from imbench.methods.density_peaks.pairs import Pairs
from imbench.methods.density_peaks.peaks import distance_to_denser, highest_peaks
from imbench.methods.neighbors import Floats, Indices
from imbench.methods.sampler import UnderSampler

N_CANDIDATES = 16
LOWEST_QUANTILE = 0.001
BRENT_TOLERANCE = 0.01  # in the logarithm of the cutoff
# Most rows have a denser row among this many neighbours, at every cutoff.
_NEAR_ROWS = 6


class DecisionGraph(NamedTuple):
    """One value per majority row."""

    density: Floats
    delta: Floats
    gamma: Floats


class _PeakUnderSampler(UnderSampler):
    """Keeps the rows of largest gamma of each class that is to shrink."""

    kernel: str
    max_search_rows: int
    random_state: Any
    n_jobs: int | None
    _rules = {
        "kernel": one_of("gaussian", "cutoff"),
        "max_search_rows": partial(whole, min_val=2),
        "n_jobs": JOBS,
    }

    @abstractmethod
    def _choose_cutoff(self, pairs: Pairs) -> float:
        """The cutoff for rows that are not all identical."""

    def _select(self, X: Floats, majority: Indices, size: int) -> Indices:
        self.majority_indices_ = majority
        self.cutoff_ = np.nan
        self.density_ = self.delta_ = self.gamma_ = np.empty(0)
        if len(majority) <= size:
            return majority

        pairs = Pairs(X[majority], effective_n_jobs(self.n_jobs))
        if len(pairs.first_copies) > 1:
            self.cutoff_ = self._choose_cutoff(self._search_sample(pairs))
        # Identical rows have the same density at any cutoff.
        [density] = pairs.densities(self.kernel, [np.nan_to_num(self.cutoff_, nan=1.0)])
        self.density_, self.delta_, self.gamma_ = decision_graph(pairs, density)
        return majority[highest_peaks(self.gamma_, self.density_, size)]

    def _search_sample(self, pairs: Pairs) -> Pairs:
        """All rows, or rows drawn at random until `max_search_rows` distinct ones are in."""
        if len(pairs.first_copies) <= self.max_search_rows:
            return pairs
        drawn = check_random_state(self.random_state).permutation(pairs.distinct_of)
        first_draws = np.sort(np.unique(drawn, return_index=True)[1])
        return Pairs(pairs.tree.X[drawn[: first_draws[self.max_search_rows]]], pairs.tree.n_threads)


class DPEC(_PeakUnderSampler):
    """Keep the majority's density peaks, at the cutoff of least entropy. It does no scaling.

    The output is the minority and as many majority rows, unchanged and in order. With more than
    two classes, each class to shrink gets its own cutoff and keeps its own peaks.

    Parameters
    ----------
    kernel : {"gaussian", "cutoff"}, default="gaussian"
        A row's density sums exp(-(d / cutoff)^2) over the others, or counts those with d < cutoff.
    entropy : {"gamma", "potential"}, default="gamma"
        The entropy of gamma, over 16 cutoffs; or that of 1 + density, by Brent's method.
    max_search_rows : int, default=10_000
        With more distinct majority rows, the cutoff is chosen on a sample of this many.
        Density, delta and gamma always come from all rows.
    random_state : int, RandomState or None, default=0
        Draws that sample, and nothing else.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to shrink and their sizes, as in imbalanced-learn. "auto" shrinks every class
        to the size of the smallest. A float is the wanted ratio of minority to majority, for two
        classes only.
    n_jobs : int or None, default=None
        The number of threads; -1 uses all processors. It does not change the result.

    Attributes
    ----------
    majority_indices_ : ndarray of shape (n_majority,)
        The positions in X of all majority rows.
    cutoff_ : float
        The cutoff distance. NaN if no row has to go, or the majority rows are all identical.
    cutoffs_, entropies_ : ndarray
        The cutoffs tried, in rising order, and the entropy at each. Empty if `cutoff_` is NaN.
    cutoff_index_ : int or None
        The position of `cutoff_` in `cutoffs_`.
    at_range_end_ : bool
        Whether the least entropy lay at an end of the range, so that the range set the cutoff.
    density_, delta_, gamma_ : ndarray of shape (n_majority,)
        Gamma is the product of the other two after min-max scaling. Empty for equal classes.
    samplers_ : dict
        Only with more than two classes. It maps the label of each resampled class to a copy of
        this sampler, which holds the attributes above for that class.
    sample_indices_ : ndarray of shape (n_kept,)
        The positions in X of the kept rows.
    sampling_strategy_ : dict
        The number of rows to keep, by label.

    References
    ----------
    X. Li, "An undersampling algorithm based on improved density-peak clustering" (in Chinese).

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12], [30], [5], [6]], [0] * 7 + [1] * 2
    >>> DPEC().fit_resample(X, y)[0]
    [[1.0], [11.0], [5.0], [6.0]]
    """

    _rules = {"entropy": one_of("gamma", "potential")}

    def __init__(
        self,
        *,
        kernel: str = "gaussian",
        entropy: str = "gamma",
        max_search_rows: int = 10_000,
        random_state: Any = 0,
        sampling_strategy: Any = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.entropy = entropy
        self.max_search_rows = max_search_rows
        self.random_state = random_state
        self.sampling_strategy = sampling_strategy
        self.n_jobs = n_jobs

    def _select(self, X: Floats, majority: Indices, size: int) -> Indices:
        self.cutoffs_ = self.entropies_ = np.empty(0)
        self.cutoff_index_: int | None = None
        self.at_range_end_ = False
        return super()._select(X, majority, size)

    def _choose_cutoff(self, pairs: Pairs) -> float:
        search = gamma_entropy_curve if self.entropy == "gamma" else potential_entropy_curve
        self.cutoffs_, self.entropies_ = search(pairs, self.kernel)
        self.cutoff_index_ = int(self.entropies_.argmin())
        self.at_range_end_ = self.cutoff_index_ in (0, len(self.cutoffs_) - 1)
        return float(self.cutoffs_[self.cutoff_index_])


class DPCUnderSampler(_PeakUnderSampler):
    """`DPEC` with the cutoff fixed at a quantile of the distances between majority rows.

    Parameters
    ----------
    fraction : float in (0, 1], default=0.02
        The share of the positive distances that are at most the cutoff.
    kernel, max_search_rows, random_state, sampling_strategy, n_jobs
        As in `DPEC`.

    Attributes
    ----------
    sample_indices_, majority_indices_, cutoff_, density_, delta_, gamma_, samplers_
        As in `DPEC`.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12], [30], [5], [6]], [0] * 7 + [1] * 2
    >>> DPCUnderSampler(fraction=0.25).fit(X, y).cutoff_
    2.0
    """

    _rules = {
        "fraction": must_be(
            "above 0 and at most 1", lambda v: isinstance(v, Real) and 0 < float(v) <= 1
        )
    }

    def __init__(
        self,
        fraction: float = 0.02,
        *,
        kernel: str = "gaussian",
        max_search_rows: int = 10_000,
        random_state: Any = 0,
        sampling_strategy: Any = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.fraction = fraction
        self.kernel = kernel
        self.max_search_rows = max_search_rows
        self.random_state = random_state
        self.sampling_strategy = sampling_strategy
        self.n_jobs = n_jobs

    def _choose_cutoff(self, pairs: Pairs) -> float:
        return pairs.quantile(self.fraction)


def decision_graph(
    pairs: Pairs, distinct_density: Floats, near: tuple[Floats, Indices] | None = None
) -> DecisionGraph:
    """The densest row's delta is its largest distance to any row; that of a later copy is 0."""
    distinct_delta = distance_to_denser(pairs.tree, distinct_density, near=near)
    densest, X = distinct_density.argmax(), pairs.tree.X
    # Summed in the tree's order, so that it equals the other row's delta where it should.
    distinct_delta[densest] = np.sqrt(np.square(X - X[densest]).cumsum(axis=1)[:, -1].max())
    density = distinct_density[pairs.distinct_of]
    delta = np.zeros(len(density))
    delta[pairs.first_copies] = distinct_delta
    return DecisionGraph(density, delta, _min_max(density) * _min_max(delta))


def gamma_entropy_curve(pairs: Pairs, kernel: str) -> tuple[Floats, Floats]:
    """The entropy of gamma on a geometric grid; it jumps too often for a bracketing search."""
    low, high = pairs.quantile(LOWEST_QUANTILE), pairs.largest_distance()
    cutoffs = np.geomspace(low, high, N_CANDIDATES if low < high else 1)
    densities = pairs.densities(kernel, cutoffs.tolist())
    near = pairs.tree.neighbours(min(_NEAR_ROWS, len(pairs.first_copies)))
    return cutoffs, np.array(
        [_entropy(decision_graph(pairs, rho, near).gamma) for rho in densities]
    )


def potential_entropy_curve(pairs: Pairs, kernel: str) -> tuple[Floats, Floats]:
    """The entropy of 1 + density at both ends of the range and where Brent's method looks."""
    curve: dict[float, float] = {}

    def evaluate(cutoff: float) -> float:
        [density] = pairs.densities(kernel, [cutoff])
        curve[cutoff] = _entropy(1 + density[pairs.distinct_of])
        return curve[cutoff]

    low, high = pairs.quantile(0.0), pairs.largest_distance()
    evaluate(low)
    if low < high:
        evaluate(high)
        minimize_scalar(
            lambda log_cutoff: evaluate(np.exp(log_cutoff)),
            bounds=np.log([low, high]),
            method="bounded",
            options={"xatol": BRENT_TOLERANCE},
        )
    cutoffs, entropies = np.array(sorted(curve.items())).T
    return cutoffs, entropies


def _entropy(weights: Floats) -> float:
    return float(entr(weights / weights.sum()).sum())


def _min_max(values: Floats) -> Floats:
    span = np.ptp(values)
    return (values - values.min()) / span if span else np.ones_like(values)
