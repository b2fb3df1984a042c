import itertools

import numpy as np
import pytest
from scipy import stats

from imbench.reports import statistics

# Ranks by row: 1 2 3, 1 3 2, 1.5 1.5 3, 1 2 3.
SCORES = [[0.9, 0.8, 0.7], [0.6, 0.4, 0.5], [0.5, 0.5, 0.1], [0.8, 0.7, 0.2]]


def test_mean_ranks_and_record_by_hand():
    np.testing.assert_allclose(statistics.mean_ranks(SCORES), [4.5 / 4, 8.5 / 4, 11 / 4])
    assert statistics.win_tie_loss(*np.transpose(SCORES)[:2]) == (3, 1, 0)


def test_rounding_noise_ties_and_no_score_loses():
    assert statistics.ranks([0.1 + 0.2, 0.3, -np.inf, -np.inf]).tolist() == [1.5, 1.5, 3.5, 3.5]
    assert statistics.win_tie_loss([-np.inf, -np.inf, 0], [0, -np.inf, -np.inf]) == (1, 1, 1)


def test_friedman_by_hand():
    # Rank sums lie -3.5, 0.5 and 3 from 8; the squared centred ranks add up to 7.5.
    statistic = 2 * (3.5**2 + 0.5**2 + 3**2) / 7.5
    assert statistics.friedman(SCORES) == pytest.approx((statistic, np.exp(-statistic / 2)))
    assert statistics.friedman(np.ones((5, 3))) == (0, 1)


def test_wilcoxon_by_hand():
    # The one loss has rank 2, and the subsets {}, {1} and {2} of 1..5 add up to no more.
    assert statistics.wilcoxon([1, -2, 3, 4, 5, 0], np.zeros(6)) == (2, 2 * 3 / 32)
    assert statistics.wilcoxon([1, 2], [1, 2]).p_value == 1


@pytest.mark.parametrize("seed", range(8))
def test_wilcoxon_with_ties_counts_every_sign_pattern(seed):
    lead = np.random.default_rng(seed).choice([-2, -1, 1, 2, 3], size=9)
    ranks = stats.rankdata(np.abs(lead))
    sums = np.array(list(itertools.product([0, 1], repeat=9))) @ ranks
    extreme = np.abs(sums - 22.5) >= abs(ranks[lead > 0].sum() - 22.5)
    assert statistics.wilcoxon(lead, np.zeros(9)).p_value == pytest.approx(extreme.mean())


@pytest.mark.parametrize("seed", range(4))
def test_agreement_with_scipy(seed):
    columns = np.random.default_rng(seed).normal([0, 0.3, 0.5], size=(40, 3)).T
    assert statistics.wilcoxon(*columns[:2]) == pytest.approx(
        tuple(stats.wilcoxon(*columns[:2], method="exact"))
    )
    tied = columns.round()
    np.testing.assert_array_equal(statistics.ranks(tied.T), stats.rankdata(-tied.T, axis=1))
    assert statistics.friedman(tied.T) == pytest.approx(tuple(stats.friedmanchisquare(*tied)))


def test_holm_steps_down():
    np.testing.assert_allclose(statistics.holm([0.04, 0.01, 0.03, 0.005]), [0.06, 0.03, 0.06, 0.02])
    assert statistics.holm([0.7, 0.6]).tolist() == [1, 1]


@pytest.mark.parametrize(("methods", "needed"), [(2, 6), (3, 7), (6, 10)])
def test_a_clean_sweep_is_significant_from_the_stated_number_of_units(methods, needed):
    assert statistics.units_needed(methods * (methods - 1) // 2) == needed
    sweep = np.tile(np.arange(methods), (needed, 1))
    assert statistics.pairwise_wilcoxon_holm(sweep)[1, 0] < 0.05
    assert statistics.pairwise_wilcoxon_holm(sweep[1:]).min() >= 0.05


def test_bars_never_span_a_differing_pair():
    differs = np.zeros((5, 5), dtype=bool)
    differs[0, 2] = differs[:4, 4] = True
    assert statistics.indistinct_runs(differs | differs.T) == [(0, 1), (1, 3)]


def test_corrected_t_by_hand():
    # Mean 3, variance 2.5, so the error is sqrt((1/5 + 1/4) * 2.5); t(0.975, 4) = 2.776445.
    error = 1.125**0.5
    margin = 2.776445 * error
    assert statistics.corrected_resampled_t([1, 2, 3, 4, 5], 1 / 4) == pytest.approx(
        (3, 3 - margin, 3 + margin, 3 / error, 2 * stats.t.sf(3 / error, 4)), abs=1e-5
    )
    assert statistics.corrected_resampled_t([0, 0, 0], 1 / 4).p_value == 1
    assert statistics.corrected_resampled_t([0.3], 1 / 4).p_value == 1


def test_friedman_takes_two_methods():
    # Three wins and no loss: (3 - 0)² / 3.
    assert statistics.friedman(np.array(SCORES)[:, :2]) == pytest.approx((3, stats.chi2.sf(3, 1)))


def test_large_scores_tie_despite_their_rounding_noise():
    large = [1e9 * (0.1 + 0.2) * 1.1, 1e9 * 0.33 * (1 - 2e-16), 4e8]
    assert large[0] != large[1]
    assert statistics.ranks(large).tolist() == [2.5, 2.5, 1]
    assert statistics.win_tie_loss(large[:1], large[1:2]) == (0, 1, 0)


def test_tests_of_some_pairs_are_corrected_for_those_alone():
    scores = np.random.default_rng(0).normal([0, 0.5, 1, 1.5], size=(12, 4))
    raw = [stats.wilcoxon(scores[:, 1], scores[:, j]).pvalue for j in (0, 2, 3)]
    adjusted = statistics.pairwise_wilcoxon_holm(scores, involving=[1])
    np.testing.assert_allclose(adjusted[1, [0, 2, 3]], statistics.holm(raw))
    assert adjusted[0, 3] == 1


def test_iman_davenport_by_hand():
    chi_squared = 2 * (3.5**2 + 0.5**2 + 3**2) / 7.5
    statistic = 3 * chi_squared / (4 * 2 - chi_squared)
    assert statistics.iman_davenport(SCORES) == pytest.approx(
        (statistic, stats.f.sf(statistic, 2, 6))
    )
    assert statistics.iman_davenport(np.tile([3, 2, 1], (6, 1))) == (np.inf, 0)


def test_the_critical_difference_is_where_nemenyi_turns_significant():
    # With two methods the studentised range is the normal quantile times √2.
    assert statistics.critical_difference(25, 2) == pytest.approx(1.959964 / 5)
    scores = np.random.default_rng(1).normal(np.arange(6) / 2, size=(14, 6))
    means = statistics.mean_ranks(scores)
    differs = abs(means[:, None] - means) > statistics.critical_difference(14, 6)
    assert 0 < differs.sum() < 30
    np.testing.assert_array_equal(statistics.nemenyi(scores) < 0.05, differs)


def test_nemenyi_agrees_with_scikit_posthocs():
    posthocs = pytest.importorskip("scikit_posthocs")
    scores = np.random.default_rng(2).normal(np.arange(5) / 3, size=(11, 5)).round(1)
    expected = posthocs.posthoc_nemenyi_friedman(scores)
    np.testing.assert_allclose(statistics.nemenyi(scores), expected, atol=1e-8)


@pytest.mark.parametrize("rope", [0.01, 0.03])
def test_the_bayesian_test_agrees_with_baycomp(rope):
    baycomp = pytest.importorskip("baycomp")
    first, second = np.random.default_rng(3).normal([0.815, 0.8], 0.04, size=(15, 2)).T
    expected = baycomp.SignedRankTest(first, second, rope=rope, nsamples=8000, random_state=0)
    found = statistics.bayesian_signed_rank(first, second, rope)
    np.testing.assert_allclose(found[:3], expected.probs(), atol=0.02)
    np.testing.assert_allclose(found.draws.mean(axis=0), expected.sample.mean(axis=0), atol=0.01)


def test_the_bayesian_test_is_seeded_and_symmetric():
    first, second = [0.9, 0.7, -np.inf, 0.6, 0.5], [0.8, 0.7, 0.4, -np.inf, 0.3]
    ahead, behind = (
        statistics.bayesian_signed_rank(*pair, rope=0.01, n_draws=500)
        for pair in ((first, second), (second, first))
    )
    np.testing.assert_allclose(ahead.draws, behind.draws[:, ::-1], atol=1e-12)
    np.testing.assert_allclose(ahead.draws.sum(axis=1), 1)
    assert ahead.better > ahead.worse
    assert statistics.bayesian_signed_rank(first, first, 0.01, n_draws=50).equivalent == 1
