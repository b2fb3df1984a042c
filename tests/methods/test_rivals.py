"""ADASYN, SMOTE-ENN, SMOTE-Tomek, RUSBoost, the self-paced ensemble and the boosting libraries."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from hydra.utils import instantiate
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import GaussianNB

from imbench.methods import (
    AdjustedWarning,
    CappedADASYN,
    CappedSMOTE,
    CappedSMOTEENN,
    CappedSMOTETomek,
    FallbackWarning,
    RUSBoost,
    SelfPacedEnsemble,
)
from imbench.methods.boosted.hist import GradientBoosting
from imbench.methods.ensembles.self_paced import draw_by_hardness

CLASSIFIERS = Path(__file__).parents[2] / "conf" / "classifiers"
TWO = make_classification(300, 5, weights=[0.85], class_sep=0.7, random_state=0)
THREE = make_classification(
    400, 6, n_informative=4, n_classes=3, weights=[0.75, 0.17], class_sep=1.2, random_state=0
)


def shipped(name):
    for library in ("xgboost", "lightgbm"):
        if library in name:
            pytest.importorskip(library)
    return instantiate(
        yaml.safe_load((CLASSIFIERS / f"{name}.yaml").read_text())[name]["estimator"]
    )


def sorted_rows(X, y):
    table = np.column_stack([X, y])
    return table[np.lexsort(table.T)]


@pytest.mark.parametrize("data", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize(
    ("ours", "theirs"), [(CappedSMOTEENN, SMOTEENN), (CappedSMOTETomek, SMOTETomek)]
)
def test_cleaned_smote_gives_imbalanced_learns_rows(ours, theirs, data):
    found = ours(random_state=3).fit_resample(*data)
    assert_array_equal(
        sorted_rows(*found), sorted_rows(*theirs(random_state=3).fit_resample(*data))
    )
    assert len(found[1]) < len(CappedSMOTE().fit_resample(*data)[1])


@pytest.mark.parametrize("sampler", [CappedSMOTEENN, CappedSMOTETomek])
def test_cleaning_that_would_delete_a_class_is_a_marked_fallback(sampler):
    X, y = np.array([[0.0], [0.1], [5.0], [5.1], [9.0], [9.1]]), np.arange(6) % 2
    with pytest.warns(FallbackWarning, match="delete all of class"):
        assert_array_equal(sampler().fit_resample(X, y)[0], X)


def test_adasyn_shares_out_rows_by_foreign_neighbours():
    # With one neighbour, only the minority row at 10 has one of the majority. Its partner is at 8.
    X = np.array([0, 1, 7.5, 8, 10, 10.5, *range(20, 30)])[:, None]
    y = np.array([1] * 5 + [0] * 11)
    made = CappedADASYN(n_neighbors=1, random_state=0).fit_resample(X, y)[0][len(X) :]
    assert len(made) == 6
    assert ((made > 8) & (made < 10)).all()


def test_adasyn_makes_rows_where_imbalanced_learn_does():
    X, y = TWO
    # So many rows that chance, and imbalanced-learn's rounding, hardly matter.
    wanted = {"sampling_strategy": {1: 20_000}, "random_state": 0}
    ours, theirs = (s(**wanted).fit_resample(X, y)[0][len(X) :] for s in (CappedADASYN, ADASYN))
    assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), atol=0.02)
    assert_allclose(np.cov(ours.T), np.cov(theirs.T), atol=0.03)
    plain = CappedSMOTE(**wanted).fit_resample(X, y)[0][len(X) :]
    assert np.abs(plain.mean(axis=0) - theirs.mean(axis=0)).max() > 0.1


def test_adasyn_runs_where_imbalanced_learn_raises():
    X, y = TWO
    with pytest.warns(FallbackWarning, match="used SMOTE"):
        assert CappedADASYN().fit_resample(X + 50 * y[:, None], y)[1].mean() == 0.5
    with pytest.warns(AdjustedWarning, match="n_neighbors=5; used 2"):
        assert CappedADASYN().fit_resample(X, y * (y.cumsum() <= 3))[1].mean() == 0.5
    assert CappedADASYN().fit_resample(X, np.arange(300) < 148)[1].mean() == 0.5


@pytest.mark.parametrize(("alpha", "expected"), [(0, [90, 10]), (1.1, [62, 38]), (1e16, [50, 50])])
def test_a_hardness_bin_supplies_rows_by_one_over_hardness_plus_alpha(alpha, expected):
    hardness = np.repeat([0.1, 0.9], [1000, 3])
    drawn = draw_by_hardness(hardness, 100, alpha + 1e-9, 5, np.random.RandomState(0))
    assert_allclose(np.bincount(drawn >= 1000), expected, atol=1)


class Recording(GaussianNB):
    """Remembers its rows, which it knows by their first feature, and their weights."""

    def fit(self, X, y, sample_weight=None):
        self.rows_, self.weights_ = X[:, 0].astype(int), sample_weight
        return super().fit(X[:, 1:], y, sample_weight)

    def predict_proba(self, X):
        return super().predict_proba(X[:, 1:])


def numbered(X):
    return np.column_stack([np.arange(len(X)), X])


def test_self_paced_samples_are_balanced_and_grow_harder():
    X, y = numbered(THREE[0]), THREE[1]
    model = SelfPacedEnsemble(Recording(), n_estimators=20, random_state=0).fit(X, y)
    for member in model.estimators_:
        assert_array_equal(np.bincount(y[member.rows_]), np.bincount(y).min())
    mean = np.mean([member.predict_proba(X) for member in model.estimators_], axis=0)
    assert_allclose(model.predict_proba(X), mean)
    hardness = 1 - mean[np.arange(len(y)), y]
    first, last = (hardness[model.estimators_[index].rows_].mean() for index in (0, -1))
    assert last > first + 0.05


def test_rusboost_follows_adaboost_m2():
    X, y = numbered(TWO[0]), TWO[1]
    model = RUSBoost(Recording(), n_estimators=3, random_state=0).fit(X, y)
    weights, votes = np.full(len(y), 1 / len(y)), 0
    assert len(model.estimators_) == 3
    for member in model.estimators_:
        assert_array_equal(np.bincount(y[member.rows_]), y.sum())
        assert_allclose(member.weights_, weights[member.rows_] / weights[member.rows_].mean())
        h = member.predict_proba(X)
        right, wrong = h[np.arange(len(y)), y], h[np.arange(len(y)), 1 - y]
        loss = np.sum(weights * (1 - right + wrong)) / 2
        beta = loss / (1 - loss)
        weights = weights * beta ** ((1 + right - wrong) / 2)
        weights /= weights.sum()
        votes = votes + np.log(1 / beta) * h
    assert_allclose(model.predict_proba(X), votes / votes.sum(axis=1, keepdims=True))


def test_rusboost_without_a_useful_round_is_a_marked_fallback():
    with pytest.warns(FallbackWarning, match="better than chance"):
        RUSBoost(n_estimators=3).fit(np.zeros((300, 1)), TWO[1])


@pytest.mark.parametrize("name", ["rusboost", "self_paced", "weighted_xgboost"])
def test_standalone_rivals_find_three_classes(name):
    X, y = THREE
    model = shipped(name)
    model.set_params(**{key: 0 for key in model.get_params() if key.endswith("random_state")})
    assert balanced_accuracy_score(y[1::2], model.fit(X[::2], y[::2]).predict(X[1::2])) > 0.55


@pytest.mark.parametrize("n_rows", [4, 6, 38])
@pytest.mark.parametrize("name", ["hist_gradient_boosting", "xgboost", "lightgbm"])
def test_boosting_splits_a_small_undersampled_set(name, n_rows):
    y = np.arange(n_rows) % 2
    X = y[:, None] + 1.0
    model = clone(shipped(name))
    before = model.get_params()
    assert_array_equal(model.fit(X, y).predict(X), y)
    assert clone(model).get_params() == before


@pytest.mark.parametrize("name", ["hist_gradient_boosting", "xgboost", "lightgbm"])
def test_from_200_rows_boosting_is_the_librarys_default(name):
    X, y = (part[:200] for part in TWO)
    model = shipped(name)
    [library] = type(model).__bases__
    plain = library(**({"verbose": -1, "n_jobs": 1} if name == "lightgbm" else {}))
    assert_array_equal(model.fit(X, y).predict_proba(X), plain.fit(X, y).predict_proba(X))


def test_gradient_boosting_keeps_a_given_leaf_size_and_starts_warm():
    X, y = (part[:60] for part in TWO)
    given = GradientBoosting(min_samples_leaf=15, max_iter=9).fit(X, y)
    plain = HistGradientBoostingClassifier(min_samples_leaf=15, max_iter=9).fit(X, y)
    assert_array_equal(given.predict_proba(X), plain.predict_proba(X))
    warm = GradientBoosting(max_iter=4, warm_start=True).fit(X, y).set_params(max_iter=9).fit(X, y)
    *_, last = GradientBoosting(max_iter=9).fit(X, y).staged_predict_proba(X)
    assert_allclose(warm.predict_proba(X), last)
