import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from imbench.methods import CappedSMOTE
from imbench.methods.neighbors import SearchTree
from imbench.methods.sampler import UnderSampler, apportion

X = np.arange(60.0).reshape(30, 2)
y = np.repeat(["rare", "usual"], [10, 20])


class EveryOther(UnderSampler):
    def _select(self, X, majority, size):
        return majority[::2]


@pytest.mark.parametrize(
    ("weights", "total", "expected"),
    [
        ([5, 3, 2], 7, [4, 2, 1]),
        ([1, 1, 1], 4, [2, 1, 1]),
        ([0, 0], 3, [2, 1]),
        ([0, 2], 3, [0, 3]),
    ],
)
def test_apportion_by_hand(weights, total, expected):
    assert apportion(weights, total).tolist() == expected


def test_apportion_is_exact_and_within_one_of_each_share():
    rng = np.random.default_rng(0)
    for _ in range(200):
        weights, total = rng.random(rng.integers(1, 30)) ** 8, rng.integers(1000)
        counts = apportion(weights, total)
        assert counts.sum() == total
        assert np.abs(counts - weights / weights.sum() * total).max() < 1


@pytest.mark.parametrize(
    ("strategy", "rare_rows"), [("auto", 20), (0.75, 15), (0.3, 10), ({"rare": 33}, 33)]
)
def test_sampling_strategy(strategy, rare_rows):
    sampler = CappedSMOTE(sampling_strategy=strategy)
    labels = sampler.fit_resample(X, y)[1]
    assert ((labels == "rare").sum(), (labels == "usual").sum()) == (rare_rows, 20)
    assert sampler.sampling_strategy_ == {"rare": rare_rows - 10}


@pytest.mark.parametrize("strategy", ["majority", 0, 1.5, None, ["rare"]])
def test_bad_sampling_strategy(strategy):
    with pytest.raises(ValueError, match="sampling_strategy"):
        CappedSMOTE(sampling_strategy=strategy).fit_resample(X, y)


def test_on_equal_counts_the_last_label_is_the_minority():
    assert list(CappedSMOTE().fit(X[:20], y[:20]).sampling_strategy_) == ["usual"]


def test_a_ratio_is_refused_for_three_classes():
    with pytest.raises(ValueError, match="only for two classes, and y has 3"):
        CappedSMOTE(sampling_strategy=0.5).fit_resample(X, np.repeat(["a", "b", "c"], [5, 10, 15]))


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_values_that_are_not_finite_are_refused(value, word):
    with pytest.raises(ValueError, match=word):
        CappedSMOTE().fit_resample(np.where(X == 7, value, X), (y == "rare").astype(int))


def test_undersampler_returns_the_rows_as_given():
    frame = pd.DataFrame({"id": 2**60 + np.arange(30), "flag": y == "rare"}, index=range(5, 35))
    target = pd.Series(y, index=frame.index, dtype="category")
    rows, labels = EveryOther().fit_resample(frame, target)
    kept = [*range(10), *range(10, 30, 2)]
    pd.testing.assert_frame_equal(rows, frame.iloc[kept])
    pd.testing.assert_series_equal(labels, target.iloc[kept])


@pytest.mark.parametrize("shape", [(40, 3), (400, 3), (400, 30)], ids=["dense", "tree", "brute"])
@pytest.mark.parametrize("copies", [1, 10])
def test_neighbour_search_is_exact(shape, copies):
    rng = np.random.default_rng(0)
    rows = 1e6 + rng.normal(size=(shape[0] // copies, shape[1])).repeat(copies, axis=0)
    all_pairs = cdist(rows, rows)
    assert_allclose(SearchTree(rows).nearest(rows[::2], 4)[0], np.sort(all_pairs[::2])[:, :4])

    np.fill_diagonal(all_pairs, np.inf)
    distances, found = SearchTree(rows).nearest_others(4)
    assert_allclose(distances, np.sort(all_pairs)[:, :4])
    assert_allclose(np.take_along_axis(all_pairs, found, axis=1), distances)
    assert_array_equal([len(set(line)) for line in found], 4)
