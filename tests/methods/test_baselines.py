import warnings

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, BorderlineSMOTE, KMeansSMOTE
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.stats import zscore
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.datasets import make_blobs, make_classification

from imbench.methods import (
    SOMO,
    AdjustedWarning,
    CappedBorderlineSMOTE,
    CappedSMOTE,
    FallbackWarning,
    SearchingKMeansSMOTE,
    SyMProD,
)
from imbench.methods.baselines import clusters, symprod
from imbench.methods.baselines.somo import train_map

BASELINES = [CappedSMOTE, CappedBorderlineSMOTE, SearchingKMeansSMOTE, SOMO, SyMProD]


def overlapping(rows=200, seed=0):
    return make_classification(rows, 5, n_redundant=0, weights=[0.8], random_state=seed)


def scattered():
    """Each minority row lies on top of twenty majority rows."""
    spots = np.arange(8.0)[:, None] * [10, 3]
    return np.vstack([spots, spots.repeat(20, axis=0)]), np.repeat([1, 0], [8, 160])


def made_by(sampler, X, y):
    rows, labels = sampler.fit_resample(X, y)
    assert_array_equal(rows[: len(X)], X)
    assert_array_equal(labels, np.append(y, np.ones(len(rows) - len(X))))
    return rows[len(X) :]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ours", "theirs", "params"),
    [
        (CappedSMOTE, SMOTE, {}),
        (CappedSMOTE, SMOTE, {"k_neighbors": 3, "sampling_strategy": 0.7}),
        (CappedBorderlineSMOTE, BorderlineSMOTE, {}),
        (CappedBorderlineSMOTE, BorderlineSMOTE, {"kind": "borderline-2", "m_neighbors": 6}),
    ],
)
def test_uncapped_is_bit_identical_to_imbalanced_learn(ours, theirs, params, seed, dtype):
    X, y = overlapping(seed=seed)
    X, y = X.round(1).astype(dtype), y ^ (seed % 2)
    rows, labels = ours(**params, random_state=seed).fit_resample(X, y)
    expected_rows, expected_labels = theirs(**params, random_state=seed).fit_resample(X, y)
    assert len(rows) > len(X)
    assert rows.tobytes() == expected_rows.tobytes()
    assert_array_equal(labels, expected_labels)


@pytest.mark.parametrize(
    ("ours", "theirs"), [(CappedSMOTE, SMOTE), (CappedBorderlineSMOTE, BorderlineSMOTE)]
)
def test_a_small_minority_uses_fewer_neighbours_and_says_so(ours, theirs):
    X, y = overlapping()
    keep = (y == 0) | (y.cumsum() <= 5)
    with pytest.warns(AdjustedWarning, match="k_neighbors=5; used 4"):
        made = made_by(ours(random_state=0), X[keep], y[keep])
    assert len(made) > 0
    assert_array_equal(made, made_by(theirs(k_neighbors=4, random_state=0), X[keep], y[keep]))


@pytest.mark.parametrize("sampler", [SearchingKMeansSMOTE, SOMO])
def test_a_scattered_minority_falls_back_to_smote(sampler):
    X, y = scattered()
    sampler = sampler(random_state=0)
    with pytest.warns(FallbackWarning, match="used SMOTE"):
        made = made_by(sampler, X, y)
    assert_array_equal(made, made_by(SMOTE(k_neighbors=sampler.k_neighbors, random_state=0), X, y))


def test_without_borderline_rows_nothing_is_made():
    X, y = make_blobs([60, 20], centers=[[0, 0], [50, 50]], random_state=0)
    with pytest.warns(UserWarning, match="No minority row is borderline"):
        assert len(made_by(CappedBorderlineSMOTE(), X, y)) == 0


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("sampler", [CappedSMOTE, SearchingKMeansSMOTE, SOMO, SyMProD])
def test_identical_minority_rows_give_the_exact_count(sampler):
    X, y = overlapping()
    X[y == 1] = 9.1
    assert_array_equal(made_by(sampler(random_state=0), X, y), np.full((200 - 2 * y.sum(), 5), 9.1))


@pytest.mark.parametrize("sampler", BASELINES)
def test_a_lone_minority_row_is_copied(sampler):
    with pytest.warns(FallbackWarning, match="copied"):
        made = made_by(sampler(), np.arange(4.0)[:, None], np.array([0, 0, 1, 0]))
    assert made.tolist() == [[2], [2]]


@pytest.mark.parametrize("sampler", BASELINES)
def test_integer_and_boolean_columns_are_not_truncated(sampler):
    X, y = overlapping()
    frame = pd.DataFrame((X * 10).astype(int)).assign(flag=X[:, 0] > 0).rename(columns=str)
    made = sampler(random_state=0).fit_resample(frame, y)[0].iloc[len(X) :]
    assert (made.to_numpy()[:, :5] % 1 != 0).mean() > 0.5


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("sampler", [CappedSMOTE, SearchingKMeansSMOTE, SOMO, SyMProD])
def test_classes_balance_and_new_rows_stay_in_the_minoritys_range(sampler):
    rng = np.random.default_rng(0)
    for seed in range(25):
        n_minority, width = rng.integers(2, 30), rng.choice([1, 3, 40])
        y = rng.permutation(np.repeat([1, 0], [n_minority, n_minority + rng.integers(1, 90)]))
        X = (rng.normal(size=(len(y), width)) + y[:, None]).round(rng.choice([0, 6]))
        made = made_by(sampler(random_state=seed), X, y)
        assert len(made) == len(y) - 2 * n_minority
        assert (made >= X[y == 1].min(axis=0) - 1e-9).all()
        assert (made <= X[y == 1].max(axis=0) + 1e-9).all()


@pytest.mark.parametrize(
    "sampler",
    [
        CappedSMOTE(k_neighbors=0),
        CappedBorderlineSMOTE(kind="borderline"),
        SearchingKMeansSMOTE(n_clusters=[2, 0]),
        SearchingKMeansSMOTE(imbalance_threshold=0),
        SearchingKMeansSMOTE(density_power="rows"),
        SOMO(inside_share=2),
        SyMProD(outlier_z=0),
    ],
    ids=repr,
)
def test_bad_parameters_are_refused_without_data(sampler):
    name = repr(sampler).split("(")[1].split("=")[0]
    with pytest.raises(ValueError, match=name):
        sampler.check_params()


class TestKMeansSMOTE:
    def test_quotas_match_imbalanced_learn(self):
        centres = [[0, 0], [40, 0], [0, 40]]
        X, blob = make_blobs([300, 20, 30], centers=centres, cluster_std=[1, 1, 2], random_state=0)
        y = (blob > 0).astype(int)
        sampler = SearchingKMeansSMOTE(3, density_power="size", mini_batch=False, random_state=0)
        ours = made_by(sampler, X, y)
        theirs = made_by(KMeansSMOTE(kmeans_estimator=KMeans(3, random_state=0)), X, y)
        counts = [np.bincount(cdist(made, centres).argmin(axis=1)) for made in (ours, theirs)]
        assert counts[0][0] == 0
        assert counts[0].sum() == 250
        assert_allclose(counts[0], counts[1], atol=1)  # it rounds each cluster up

    @pytest.mark.parametrize("threshold", [1, 3, np.inf])
    @pytest.mark.parametrize(("power", "exponent"), [("features", 5), (0, 0), (2, 2)])
    def test_clusters_and_quotas_follow_the_authors_rule(self, threshold, power, exponent):
        X, y = overlapping(400)
        sampler = SearchingKMeansSMOTE(
            imbalance_threshold=threshold, density_power=power, random_state=0
        )
        made = made_by(sampler, X, y)
        cluster = MiniBatchKMeans(8, init_size=16, random_state=0).fit(X).labels_
        sparsity = {}
        for c in range(8):
            minority, majority = (X[(cluster == c) & (y == label)] for label in (1, 0))
            if len(minority) > 1 and (len(majority) + 1) / (len(minority) + 1) < threshold:
                sparsity[c] = pdist(minority).mean() ** exponent / len(minority)
        assert sampler.kept_clusters_.tolist() == list(sparsity)
        shares = np.array(list(sparsity.values())) / sum(sparsity.values())
        assert_allclose(sampler.quotas_, shares * len(made), atol=1)

    def test_a_power_of_hundreds_does_not_overflow(self):
        X, blob = make_blobs([90, 10, 10], n_features=400, cluster_std=[1, 2, 3], random_state=0)
        sampler = SearchingKMeansSMOTE(3, mini_batch=False, random_state=0).fit(X, blob > 0)
        assert sorted(sampler.quotas_) == [0, 70]

    def test_takes_the_first_cluster_count_that_works(self):
        centres = [[0, 0], [100, 0], [12, 0]]
        X, blob = make_blobs([100, 100, 12], centers=centres, cluster_std=0.5, random_state=0)
        sampler = SearchingKMeansSMOTE([2, 20, 50], k_neighbors=2, mini_batch=False, random_state=0)
        made = made_by(sampler, X, (blob == 2).astype(int))
        assert sampler.n_clusters_ == 20
        assert np.abs(made - centres[2]).max() < 3

    def test_a_cluster_of_two_is_the_last_resort_before_smote(self):
        X, y = scattered()
        X, y = np.vstack([X, [[900, 0], [901, 0]]]), np.append(y, [1, 1])
        with pytest.warns(AdjustedWarning, match="used fewer"):
            made = made_by(SearchingKMeansSMOTE([2, 20], random_state=0), X, y)
        assert made[:, 0].min() >= 900

    def test_mean_distance_of_a_large_cluster_is_estimated_closely(self):
        rows = np.sort(np.random.default_rng(0).normal(size=(2500, 3)), axis=0)
        estimate = clusters.mean_distance(rows, np.random.RandomState(0))
        assert estimate == pytest.approx(pdist(rows).mean(), rel=0.05)


class TestSOMO:
    def test_the_map_trains_as_minisom_does(self):
        minisom = pytest.importorskip("minisom")
        X = np.random.default_rng(0).random((300, 4))
        reference = minisom.MiniSom(7, 7, 4, sigma=1.0, random_seed=0)
        reference.random_weights_init(X)
        nodes = reference.get_weights().reshape(49, 4).copy()
        reference.train(X, len(X))
        train_map(nodes, 7, X, 1.0)
        assert_allclose(nodes, reference.get_weights().reshape(49, 4), atol=1e-12)

    def test_nodes_and_quotas_follow_the_definitions(self):
        X, y = overlapping(400)
        sampler = SOMO(random_state=0)
        made = made_by(sampler, X, y)
        side, node = 10, sampler.labels_
        kept = [n for n in np.unique(node) if y[node == n].mean() >= 0.5]
        assert sampler.kept_nodes_.tolist() == kept
        pairs = {
            (i, j)
            for i, a in enumerate(kept)
            for j, b in enumerate(kept)
            if a < b and abs(a // side - b // side) + abs(a % side - b % side) == 1
        }
        assert set(map(tuple, sampler.pairs_.tolist())) == pairs != set()

        members = [X[(node == n) & (y == 1)] for n in kept]
        tightest = min(pdist(rows).mean() for rows in members if len(rows) > 1)
        density = np.array(
            [len(m) / (pdist(m).mean() if len(m) > 1 else tightest) ** 2 for m in members]
        )
        inside, between = 1 / density, 1 / density[sampler.pairs_].sum(axis=1)
        n_inside = round(0.8 * len(made))
        assert_allclose(sampler.inside_quotas_, n_inside * inside / inside.sum(), atol=1)
        n_between = len(made) - n_inside
        assert_allclose(sampler.between_quotas_, n_between * between / between.sum(), atol=1)

        ends = [(i, i) for i in np.repeat(range(len(kept)), sampler.inside_quotas_)]
        ends += sampler.pairs_.repeat(sampler.between_quotas_, axis=0).tolist()
        for row, (i, j) in zip(made, ends, strict=True):
            detour = cdist(members[i], [row]) + cdist([row], members[j])
            assert np.isclose(detour, cdist(members[i], members[j])).any()

    def test_without_adjacent_nodes_all_rows_are_made_inside(self):
        X, y = make_blobs(
            [100, 10], centers=[[0, 0], [9, 9]], cluster_std=[1, 1e-3], random_state=0
        )
        sampler = SOMO(map_side=2, random_state=0).fit(X, y)
        assert (len(sampler.pairs_), sampler.inside_quotas_.tolist()) == (0, [90])

    def test_the_seed_changes_the_map(self):
        maps = [SOMO(random_state=seed).fit(*overlapping()).labels_ for seed in (0, 1)]
        assert (maps[0] != maps[1]).any()


class TestSyMProD:
    def test_sources_follow_the_definitions(self):
        X, y = overlapping(300)
        X[np.flatnonzero(y)[0], 2] = 40
        typical = np.ones(len(X), dtype=bool)
        for label in (0, 1):
            typical[y == label] = np.abs(zscore(X[y == label])).max(axis=1) <= 3
        scaled = zscore(X[typical])
        minority, majority = scaled[y[typical] == 1], scaled[y[typical] == 0]

        def tau(rows, first):
            closeness = 1 / cdist(rows, rows).sum(axis=1)
            closeness = (closeness - closeness.min()) / np.ptp(closeness)
            lines = cdist(minority, rows)
            return np.array(
                [(closeness / (d + 1))[np.argsort(d)[first : first + 7]].mean() for d in lines]
            )

        own, other = tau(minority, 1), tau(majority, 0)
        kept = own >= 1.25 * other
        phi = ((own + 1) / (other + 1))[kept]
        sampler = SyMProD(random_state=0).fit(X, y)
        assert 7 < kept.sum() < len(minority) < y.sum()
        assert_array_equal(sampler.source_indices_, np.flatnonzero(typical & (y == 1))[kept])
        expected = (phi - phi.min()) / (phi - phi.min()).sum()
        assert_allclose(sampler.source_probabilities_, expected, atol=1e-6)

    def test_each_source_mixes_with_its_own_neighbours(self):
        centres = [[0, 0], [-30, 0], [30, 0]]
        X, blob = make_blobs([400, 30, 30], centers=centres, random_state=0)
        made = made_by(SyMProD(random_state=0), X, (blob > 0).astype(int))
        assert np.abs(made[:, 0]).min() > 25
        assert 0.2 < (made[:, 0] > 0).mean() < 0.8

    def test_the_cutoff_drops_until_enough_rows_remain(self):
        sampler = SyMProD(cutoff=1000, random_state=0).fit(*overlapping())
        assert sampler.cutoff_ < 1000
        assert len(sampler.source_indices_) >= 8

    def test_outliers_stay_where_every_row_is_one(self):
        X, y = np.eye(60), np.repeat([1, 0], [20, 40])
        with pytest.warns(AdjustedWarning, match="outliers"):
            assert len(made_by(SyMProD(random_state=0), X, y)) == 20

    def test_sampled_closeness_keeps_nearly_the_same_sources(self, monkeypatch):
        X, y = overlapping(4000)
        with warnings.catch_warnings(action="error"):
            sampled = set(SyMProD(random_state=0).fit(X, y).source_indices_)
        monkeypatch.setattr(symprod, "CLOSENESS_ROWS", len(X))
        exact = set(SyMProD(random_state=0).fit(X, y).source_indices_)
        assert len(sampled & exact) > 0.95 * len(sampled | exact)
