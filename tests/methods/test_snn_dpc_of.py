import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler

from imbench.methods import SNNDPC, SNNDPCOF, AdjustedWarning, C45Classifier, FallbackWarning
from imbench.methods.density_peaks import snn_dpc_of as steps


def noisy(seed):
    X, y = make_classification(400, 5, weights=[0.8], flip_y=0.1, random_state=seed)
    return X * [1, 10, 100, 0.1, 3] + 7, y


def column(*values):
    return np.array(values, dtype=float)[:, None]


def test_scaling_by_hand():
    X = np.array([[1.0, 5, 7], [3, 5, 7], [9, 1, 7]])
    offset, span = steps.minority_range(X, np.array([True, True, False]))
    assert (offset.tolist(), span.tolist()) == ([1, 5, 7], [2, 4, 1])


def test_eq_14_to_16_by_hand():
    # SDE = 2, 4, 8; weights 1/2, 1/4, 1/8; shares 4/7, 2/7, 1/7.
    densities = [np.array([1.0, 1]), np.array([1.0, 1, 2]), np.array([3.0, 5])]
    assert steps.cluster_quotas(densities, 14).tolist() == [8, 4, 2]
    assert steps.cluster_quotas(densities, 10).tolist() == [6, 3, 1]
    assert steps.cluster_quotas([np.zeros(2), np.ones(2), np.zeros(3)], 6).tolist() == [3, 0, 3]


def test_eq_17_and_18_by_hand():
    # Nearest neighbours lie at 1, 1, 2, 4, which sum to 8.
    assert steps.row_quotas(column(0, 1, 3, 7), 16).tolist() == [2, 2, 4, 8]
    assert steps.row_quotas(column(5, 5, 5), 7).tolist() == [3, 2, 2]


def test_eq_19_by_hand():
    distances = np.tile([1.0, 2, 4, 8], (4, 1))
    is_majority = np.array([[0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 1], [1, 1, 0, 1]], dtype=bool)
    assert_allclose(steps.majority_aggregation(distances, is_majority), [0, 1 / 4, 2 / 5, 3 / 2])
    assert np.isfinite(steps.majority_aggregation(distances * 0, is_majority)).all()


def test_eq_20_by_hand():
    class Extremes:
        def random_sample(self, size):
            return np.tile([0, 0.5, np.nextafter(1, 0)], size // 3)

    omega = steps.draw_steps(np.repeat([0, 2, 1], 3), np.ones(9), Extremes())
    lower, upper, equal = omega.reshape(3, 3)
    assert_allclose(omega, [0.5, 0.25, 0, 0.5, 0.75, 1, 0, 0.5, 1], atol=1e-15)
    assert ((lower > 0) & (lower <= 0.5)).all()
    assert ((upper > 0.5) & (upper < 1)).all()
    assert ((equal >= 0) & (equal < 1)).all()


def test_partner_probabilities_by_hand():
    # The weights are 1, 1/2 and 1/4.
    sources = np.repeat([0, 1, 2], 20_000)
    partners = steps.draw_partners(np.array([0.0, 1, 3]), sources, np.random.RandomState(0))
    shares = pd.crosstab(sources, partners, normalize="index").to_numpy()
    assert_allclose(shares, [[0, 2 / 3, 1 / 3], [4 / 5, 0, 1 / 5], [2 / 3, 1 / 3, 0]], atol=0.01)
    assert (partners != sources).all()


def test_eq_21_by_hand():
    # The trees put the minority at x <= 2 and at x > 20. Both miss the minority row at 11.5,
    # while the majority rows at 1.5 and 25 each fool only one.
    X = column(0, 1, 2, 21, 22, 23, 11.5, 10, 11, 12, 18, 19, 20, 1.5, 25)
    is_minority = np.arange(15) < 7
    sets = [np.array([0, 1, 2, 7, 8, 9]), np.array([3, 4, 5, 10, 11, 12])]
    present = np.ones(15, dtype=bool)
    errors = [steps.misclassified_by_all(X, is_minority, present, [s]).tolist() for s in sets]
    assert errors == [[3, 4, 5, 6, 13], [0, 1, 2, 6, 14]]
    assert steps.misclassified_by_all(X, is_minority, present, sets).tolist() == [6]


def test_balanced_sets_by_hand():
    X = column(0, 1, 10, 11, 12, 9, 2, 5, 3)
    cluster_of = np.array([1, 1, 0, 0, 0, -1, -1, -1, -1])
    sets = steps.balanced_sets(X, cluster_of >= 0, cluster_of, np.array([3, 0]))
    assert [rows.tolist() for rows in sets] == [[0, 1, 6, 8], [2, 3, 4, 5, 7, 8]]


@pytest.mark.parametrize("seed", range(6))
def test_every_step_agrees_with_a_dense_version(seed):
    X, y = noisy(seed)
    n_clusters = [None, 1, 4][seed % 3]
    sampler = SNNDPCOF(k1=7, k2=4, random_state=seed, n_clusters=n_clusters)
    X_out, y_out = sampler.fit_resample(X, y)

    minority, majority = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
    rows = np.vstack([X, sampler.made_])
    scaled = MinMaxScaler().fit(X[minority]).transform(rows)
    clusterer = SNNDPC(7, n_clusters).fit(scaled[minority])
    assert_array_equal(sampler.labels_, clusterer.labels_)
    assert_array_equal(sampler.center_indices_, minority[clusterer.center_indices_])

    d = cdist(scaled[: len(X)], scaled[: len(X)]) + np.diag(np.full(len(X), np.inf))
    md, isolated = np.zeros(len(X)), []
    for i in minority:
        rivals = [j for j in np.argsort(d[i])[:4] if y[j] == 0]
        md[i] = len(rivals) / np.median(d[i, rivals]) if rivals else 0
        isolated += [i] * (len(rivals) == 4)
    assert_allclose(sampler.aggregation_, md[minority])
    assert sampler.isolated_indices_.tolist() == isolated != []

    cluster_of, density = np.full(len(X), -1), np.zeros(len(X))
    cluster_of[minority], density[minority] = clusterer.labels_, clusterer.density_
    cluster_of[isolated] = -1
    clusters = [np.flatnonzero(cluster_of == c) for c in range(len(sampler.center_indices_))]
    total = len(majority) - len(minority) + len(isolated)
    weights = np.array([1 / density[members].sum() for members in clusters])
    source, partner = sampler.parent_indices_.T
    assert len(source) == total
    assert_allclose(sampler.cluster_quotas_, weights / weights.sum() * total, atol=1)
    made_from = np.bincount(source, minlength=len(X))
    assert_array_equal(made_from[minority], sampler.quotas_)
    for members, quota in zip(clusters, sampler.cluster_quotas_, strict=True):
        dnn = d[np.ix_(members, members)].min(axis=1)
        assert_allclose(made_from[members], dnn / dnn.sum() * quota, atol=1)

    assert (cluster_of[source] == cluster_of[partner]).all()
    omega = (sampler.made_ - X[source]) / (X[partner] - X[source])
    assert_allclose(omega, omega[:, [0]] * np.ones(5), atol=1e-7)
    assert ((omega[:, 0] >= 0) & (omega[:, 0] < 1)).all()
    assert (omega[md[source] < md[partner], 0] <= 0.5).all()
    assert (omega[md[source] > md[partner], 0] > 0.5).all()

    labels, cluster_of = np.append(y, [1] * total), np.append(cluster_of, cluster_of[source])
    wrong = ~np.isin(np.arange(len(rows)), isolated)
    for c, centre in enumerate(sampler.center_indices_):
        members = np.flatnonzero(cluster_of == c)
        train = np.append(members, majority[np.argsort(d[centre, majority])[: len(members)]])
        wrong &= C45Classifier().fit(scaled[train], labels[train]).predict(scaled) != labels
    assert_array_equal(sampler.filtered_indices_, np.flatnonzero(wrong))
    kept = np.setdiff1d(np.flatnonzero(~wrong), isolated)
    assert_array_equal(sampler.kept_indices_, kept)
    assert_array_equal(X_out, rows[kept])
    assert_array_equal(y_out, labels[kept])


@pytest.mark.parametrize(("strategy", "wanted"), [("auto", 300), (0.5, 150), ({1: 222}, 222)])
@pytest.mark.parametrize("delete_isolated", [True, False])
def test_without_the_filter_counts_are_exact(strategy, wanted, delete_isolated):
    X, y = np.random.default_rng(0).normal(size=(360, 3)), np.repeat([0, 1], [300, 60])
    sampler = SNNDPCOF(5, 5, strategy, 0, delete_isolated=delete_isolated, ensemble_filter=False)
    assert np.bincount(sampler.fit_resample(X, y)[1]).tolist() == [300, wanted]
    assert (len(sampler.isolated_indices_) > 0) == delete_isolated


def test_the_seed_fixes_the_result_and_the_input_is_untouched():
    X, y = noisy(0)
    X.flags.writeable = False
    first, again, other = (SNNDPCOF(random_state=s).fit(X, y).made_ for s in (0, 0, 1))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_two_isolated_minority_rows_are_kept():
    X, y = column(*range(20), 3.5, 15.5), np.repeat([0, 1], [20, 2])
    sampler = SNNDPCOF(k1=2, k2=2, random_state=0)
    with pytest.warns(AdjustedWarning, match="none was deleted"):
        assert set(sampler.fit_resample(X, y)[1]) == {0, 1}
    assert len(sampler.made_) == 18
    assert ((sampler.made_ >= 3.5) & (sampler.made_ <= 15.5)).all()


@pytest.mark.filterwarnings("ignore::imbench.methods.AdjustedWarning")
def test_a_single_minority_row_is_copied():
    with pytest.warns(FallbackWarning):
        sampler = SNNDPCOF().fit(column(0, 1, 2, 3, 9), [0, 0, 0, 0, 1])
    assert sampler.made_.tolist() == [[9]] * 3


def test_clusters_of_one_row_are_merged():
    X, y = column(*range(10), 50, 51, 53), np.repeat([0, 1], [10, 3])
    sampler = SNNDPCOF(k1=2, k2=2, n_clusters=3).fit(X, y)
    assert sampler.clusterer_.labels_.tolist() == [0, 1, 2]
    assert (sampler.labels_.tolist(), sampler.cluster_quotas_.tolist()) == ([0, 0, 0], [7])


def test_a_cluster_of_one_row_gets_no_quota():
    X, y = column(*range(10), 50, 51, 53), np.repeat([0, 1], [10, 3])
    sampler = SNNDPCOF(k1=2, k2=2, n_clusters=2).fit(X, y)
    assert (sampler.labels_.tolist(), sampler.cluster_quotas_.tolist()) == ([0, 1, 1], [0, 7])


def test_the_filter_never_empties_a_class():
    X, y = np.ones((26, 2)), np.repeat([1, 0], [6, 20])
    with pytest.warns(AdjustedWarning, match="whole minority"):
        assert np.bincount(SNNDPCOF().fit_resample(X, y)[1]).tolist() == [20, 20]


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")
@pytest.mark.parametrize("seed", range(40))
def test_survives_duplicates_and_constant_columns(seed):
    rng = np.random.default_rng(seed)
    n_minority, k1, k2 = rng.integers(2, 30), rng.integers(1, 9), rng.integers(1, 9)
    y = rng.permutation(np.repeat([0, 1], [40, n_minority]))
    X = np.column_stack([rng.integers(0, 3, (len(y), 2)), np.full(len(y), 0.1)])
    sampler = SNNDPCOF(k1, k2, random_state=seed)
    X_out, y_out = sampler.fit_resample(X, y)
    assert set(y_out) == {0, 1}
    assert ((X_out >= 0) & (X_out <= 2)).all()
    assert (X_out[:, 2] == 0.1).all()
    assert n_minority - len(sampler.isolated_indices_) + len(sampler.made_) == 40


def test_keeps_columns_and_labels_in_a_grid_search():
    rows, y = noisy(1)
    X, y = pd.DataFrame(rows, columns=list("abcde")), pd.Series(np.where(y, "ill", "well"))
    X_out, y_out = SNNDPCOF(random_state=0).fit_resample(X, y)
    assert (list(X_out), set(y_out)) == (list("abcde"), {"ill", "well"})
    pipeline = make_pipeline(MinMaxScaler(), SNNDPCOF(random_state=0), KNeighborsClassifier())
    search = GridSearchCV(pipeline, {"snndpcof__k1": [3, 7]}, cv=3, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.75


@pytest.mark.parametrize(
    "params", [{"k1": 0}, {"k2": 2.5}, {"n_clusters": 0}, {"ensemble_filter": "no"}]
)
def test_bad_parameters_are_refused(params):
    with pytest.raises((ValueError, TypeError), match=next(iter(params))):
        SNNDPCOF(**params).fit(*noisy(0))
