import math

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from imbench.methods import DPEC, DPCUnderSampler
from imbench.methods.density_peaks.pairs import add_tile


def quantile(X, fraction):
    d = pdist(X)
    positive = np.sort(d[d > 0])
    return positive[max(1, math.ceil(fraction * len(positive))) - 1]


def dense_density(d, cutoff, kernel="gaussian"):
    terms = np.exp(-((d / cutoff) ** 2)) if kernel == "gaussian" else (d < cutoff) * 1.0
    np.fill_diagonal(terms, 0)
    return np.sort(terms, axis=1).sum(axis=1)


def dense_delta_and_gamma(d, density):
    order = np.argsort(-density, kind="stable")
    delta = np.empty(len(d))
    for position, i in enumerate(order):
        delta[i] = d[i, order[:position]].min() if position else d[i].max()
    scaled = [(v - v.min()) / np.ptp(v) if np.ptp(v) else np.ones(len(d)) for v in (density, delta)]
    return delta, scaled[0] * scaled[1]


def entropy(weights):
    p = weights[weights > 0] / weights.sum()
    return -(p * np.log(p)).sum()


def dense_kept(d, density, m):
    gamma = dense_delta_and_gamma(d, density)[1]
    return sorted(sorted(range(len(d)), key=lambda i: (-gamma[i], -density[i], i))[:m])


def with_minority(majority, m):
    """The majority comes first, so that its positions are the same in both."""
    minority = np.random.default_rng(0).normal(size=(m, majority.shape[1]))
    return np.vstack([majority, minority]), np.repeat([0, 1], [len(majority), m])


def draw_majority(kind, n):
    rng = np.random.default_rng(n)
    return {
        "normal": rng.normal(size=(n, 7)),
        "blobs": make_blobs(n, 4, centers=5, cluster_std=0.3, random_state=n)[0],
        "ties": rng.integers(0, 12, size=(n, 4)).astype(float),
        "duplicates": rng.normal(size=(n // 2, 5))[rng.integers(0, n // 2, n)],
    }[kind]


@pytest.mark.parametrize("kind", ["normal", "blobs", "ties", "duplicates"])
@pytest.mark.parametrize("kernel", ["gaussian", "cutoff"])
@pytest.mark.parametrize("n", [60, 700])
def test_dpec_agrees_with_the_dense_algorithm(kind, kernel, n):
    majority = draw_majority(kind, n)
    d, m = cdist(majority, majority), n // 4
    sampler = DPEC(kernel=kernel).fit(*with_minority(majority, m))

    cutoffs = np.geomspace(quantile(majority, 0.001), quantile(majority, 1), 16)
    densities = [dense_density(d, cutoff, kernel) for cutoff in cutoffs]
    entropies = [entropy(dense_delta_and_gamma(d, density)[1]) for density in densities]
    best = np.argmin(entropies)
    assert_allclose(sampler.cutoffs_, cutoffs)
    assert_allclose(sampler.entropies_, entropies, rtol=1e-9)
    assert (sampler.cutoff_index_, sampler.cutoff_) == (best, sampler.cutoffs_[best])
    assert sampler.at_range_end_ == (best in (0, 15))
    assert_allclose(sampler.density_, densities[best], rtol=1e-11, atol=1e-280)
    # From the sampler's densities, since rounding decides between two rows that are all but alone.
    delta, gamma = dense_delta_and_gamma(d, sampler.density_)
    assert_allclose(sampler.delta_, delta)
    assert_allclose(sampler.gamma_, gamma)
    kept = dense_kept(d, sampler.density_, m)
    assert_array_equal(sampler.sample_indices_, [*kept, *range(n, n + m)])


@pytest.mark.parametrize("kind", ["normal", "blobs", "ties", "duplicates"])
@pytest.mark.parametrize("fraction", [1e-9, 0.02, 0.98, 1])
def test_dpc_cutoff_is_the_exact_quantile(kind, fraction):
    majority = draw_majority(kind, 900)
    sampler = DPCUnderSampler(fraction).fit(*with_minority(majority, 50))
    assert sampler.cutoff_ == pytest.approx(quantile(majority, fraction), rel=1e-14)


@pytest.mark.parametrize("fraction", [0.02, 0.5, 0.98])
def test_the_quantile_is_exact_among_many_equal_distances(fraction):
    majority = np.random.default_rng(0).integers(0, 3, size=(2500, 2)) * 0.1
    sampler = DPCUnderSampler(fraction).fit(*with_minority(majority, 50))
    assert sampler.cutoff_ == quantile(majority, fraction)


@pytest.mark.parametrize("kernel", ["gaussian", "cutoff"])
def test_dpc_keeps_the_rows_of_the_dense_algorithm(kernel):
    majority = np.random.default_rng(0).random((1500, 2)) * [30, 1]
    d = cdist(majority, majority)
    density = dense_density(d, quantile(majority, 0.02), kernel)
    sampler = DPCUnderSampler(kernel=kernel).fit(*with_minority(majority, 300))
    assert_allclose(sampler.density_, density, rtol=1e-13)
    assert_array_equal(sampler.sample_indices_[:300], dense_kept(d, density, 300))


def test_the_gaussian_kernel_is_the_exponential_to_rounding():
    squares = np.linspace(0, 1000, 4001)
    sums = np.zeros((1, len(squares) + 1))
    one, everywhere = np.ones(1), np.full(1, np.inf)
    add_tile(squares[None], one, len(squares), 0, True, one, everywhere, np.ones(sums.size), sums)
    assert_allclose(sums[0, :5], np.exp(-squares[:5]), rtol=1e-15)
    assert_allclose(sums[0, :-1], np.exp(-squares), rtol=2e-13, atol=1e-307)


def test_hand_worked_line():
    # The distances are 1, 1, 2, 8, 9, 10; the third is the cutoff.
    X, y = [[0], [1], [2], [10], [5], [6]], [0, 0, 0, 0, 1, 1]
    sampler = DPCUnderSampler(0.5, kernel="cutoff").fit(X, y)
    assert sampler.cutoff_ == 2
    assert sampler.density_.tolist() == [1, 2, 1, 0]
    assert sampler.delta_.tolist() == [1, 9, 1, 8]
    assert sampler.gamma_.tolist() == [0, 1, 0, 0]
    assert sampler.sample_indices_.tolist() == [0, 1, 4, 5]


def test_potential_entropy_finds_its_interior_minimum():
    majority = draw_majority("normal", 200)
    d = cdist(majority, majority)
    sampler = DPEC(entropy="potential").fit(*with_minority(majority, 40))
    assert_allclose(
        sampler.entropies_, [entropy(1 + dense_density(d, c)) for c in sampler.cutoffs_]
    )
    grid = np.geomspace(quantile(majority, 0), d.max(), 300)
    best = grid[np.argmin([entropy(1 + dense_density(d, cutoff)) for cutoff in grid])]
    assert sampler.cutoff_ == pytest.approx(best, rel=0.02)
    assert not sampler.at_range_end_


@pytest.mark.parametrize("sampler", [DPEC, DPCUnderSampler])
def test_searching_on_a_sample_changes_few_rows(sampler):
    X, y = with_minority(draw_majority("normal", 3000), 600)
    full, sampled = sampler().fit(X, y), sampler(max_search_rows=1000).fit(X, y)
    assert sampled.cutoff_ != full.cutoff_
    assert len(np.intersect1d(full.sample_indices_[:600], sampled.sample_indices_)) >= 0.97 * 600
    assert sampler(max_search_rows=1000).fit(X, y).cutoff_ == sampled.cutoff_


def test_equal_classes_are_returned_unchanged():
    X, y = with_minority(draw_majority("normal", 10), 10)
    sampler = DPEC()
    assert_array_equal(sampler.fit_resample(X, y)[0], X)
    assert np.isnan(sampler.cutoff_)


@pytest.mark.parametrize("sampler", [DPEC(), DPEC(entropy="potential"), DPCUnderSampler()])
def test_of_identical_rows_the_first_are_kept(sampler):
    sampler.fit(*with_minority(np.array([[0.0], [-0.0]] * 4), 2))
    assert sampler.sample_indices_.tolist() == [0, 1, 8, 9]
    assert np.isnan(sampler.cutoff_)


@pytest.mark.parametrize("kind", ["gamma", "potential"])
def test_a_single_distance_is_the_only_candidate(kind):
    sampler = DPEC(entropy=kind).fit(*with_minority(np.array([[0.0], [0], [0], [3], [3]]), 2))
    assert sampler.cutoffs_.tolist() == [3]
    assert sampler.delta_.tolist() == [3, 0, 0, 3, 0]


@pytest.mark.parametrize("sampler", [DPEC(), DPCUnderSampler()])
def test_keeps_columns_and_labels_in_a_grid_search(sampler):
    rows, y = with_minority(draw_majority("blobs", 60), 15)
    X = pd.DataFrame(rows, columns=list("abcd")).assign(constant=1)
    y = pd.Series(np.where(y, "a", "b"))
    kept, labels = sampler.fit_resample(X, y)
    pd.testing.assert_frame_equal(kept, X.iloc[sampler.sample_indices_])
    assert labels.value_counts().to_dict() == {"a": 15, "b": 15}
    grid = {f"{type(sampler).__name__.lower()}__kernel": ["gaussian", "cutoff"]}
    pipeline = make_pipeline(sampler, KNeighborsClassifier(1))
    assert GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y).best_score_ > 0.8


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        (DPEC(kernel="rbf"), "'gaussian' or 'cutoff'"),
        (DPEC(entropy="shannon"), "'gamma' or 'potential'"),
        (DPEC(max_search_rows=1), "max_search_rows"),
        (DPCUnderSampler(0), "fraction"),
        (DPCUnderSampler(2), "fraction"),
    ],
)
def test_bad_parameters_are_refused(sampler, message):
    with pytest.raises(ValueError, match=message):
        sampler.fit(*with_minority(np.eye(5), 2))
