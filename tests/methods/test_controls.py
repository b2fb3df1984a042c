import itertools

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from imbench.methods import (
    AdjustedWarning,
    ClassWeighted,
    FallbackWarning,
    NotApplicableError,
    TunedThreshold,
)

X, y = make_classification(200, 5, weights=[0.85], class_sep=0.6, random_state=0)
X3, y3 = make_classification(
    600, 6, n_informative=4, n_classes=3, weights=[0.8, 0.14], class_sep=0.7, random_state=0
)


def gmean(y, predicted):
    return np.sqrt(predicted[y == 1].mean() * (1 - predicted[y == 0].mean()))


def f1(y, predicted):
    return 2 * (y * predicted).sum() / (y.sum() + predicted.sum())


def test_class_weight_parameter_is_used_on_a_copy():
    inner = SVC()
    model = ClassWeighted(inner).fit(X, y)
    expected = SVC(class_weight="balanced").fit(X, y)
    assert_array_equal(model.decision_function(X), expected.decision_function(X))
    assert inner.class_weight is None
    assert not hasattr(model, "predict_proba")


def test_row_weights_serve_where_there_is_no_class_weight():
    model = ClassWeighted(GaussianNB()).fit(X, y)
    assert_allclose(
        model.predict_proba(X), GaussianNB(priors=[0.5, 0.5]).fit(X, y).predict_proba(X)
    )


@pytest.mark.parametrize(
    "model",
    [ClassWeighted(KNeighborsClassifier()), TunedThreshold(OutputCodeClassifier(GaussianNB()))],
)
def test_a_classifier_without_weights_or_scores_is_not_applicable(model):
    with pytest.raises(NotApplicableError, match=type(model.estimator).__name__):
        model.fit(X, y)


@pytest.mark.parametrize("metric", [None, f1])
@pytest.mark.parametrize(
    ("inner", "method"),
    [
        (LogisticRegression(), "predict_proba"),
        (KNeighborsClassifier(), "predict_proba"),
        (SVC(), "decision_function"),
    ],
)
def test_no_threshold_is_better_out_of_fold_and_scores_are_kept(inner, method, metric):
    model = TunedThreshold(inner, metric, random_state=4).fit(X, y)
    folds = StratifiedKFold(3, shuffle=True, random_state=4)
    scores = cross_val_predict(inner, X, y, cv=folds, method=method).reshape(len(X), -1)[:, -1]
    metric = metric or gmean
    assert metric(y, scores > model.threshold_) == max(metric(y, scores >= cut) for cut in scores)

    own = getattr(inner.fit(X, y), method)(X)
    assert_array_equal(getattr(model, method)(X), own)
    assert_array_equal(model.predict(X), own.reshape(len(X), -1)[:, -1] > model.threshold_)


def test_the_usual_threshold_stays_when_none_is_better():
    assert TunedThreshold(GaussianNB()).fit(X + 50 * y[:, None], y).threshold_ == 0.5


def test_two_in_a_thousand_positives():
    rng = np.random.default_rng(0)
    rare = (np.arange(60_000) % 500 < 1).astype(int)
    rows = rng.normal(size=(len(rare), 2)) + 1.5 * rare[:, None]
    model = TunedThreshold(LogisticRegression(), random_state=0).fit(rows[:30_000], rare[:30_000])
    assert model.threshold_ < 0.02
    # The best that any rule can expect on these two Gaussians is 0.856.
    assert geometric_mean_score(rare[30_000:], model.predict(rows[30_000:])) > 0.8


def test_few_minority_rows():
    with pytest.warns(AdjustedWarning, match="only 3 rows"):
        assert TunedThreshold(GaussianNB(), cv=5).fit(X, y * (y.cumsum() <= 3)).threshold_ != 0.5
    with pytest.warns(FallbackWarning, match="only 2 rows"):
        assert TunedThreshold(GaussianNB()).fit(X, y * (y.cumsum() <= 2)).threshold_ == 0.5


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_together_and_every_fold_has_both_classes(seed):
    trained_on = []

    class Spy(GaussianNB):
        def fit(self, X, y):
            trained_on.append(X[:, 0].astype(int))
            return super().fit(X, y)

    groups = np.random.default_rng(seed).integers(30, size=200)
    labels = (groups == 4) | (np.isin(groups, [7, 20]) & (np.arange(200) % 2 == 0))
    rows = np.column_stack([np.arange(200), X])
    TunedThreshold(Spy(), random_state=seed).fit(rows, labels, groups=groups)
    *folds, final = trained_on
    assert (len(folds), len(final)) == (3, 200)
    for train in folds:
        test = np.setdiff1d(final, train)
        assert not set(groups[train]) & set(groups[test])
        assert set(labels[train]) == set(labels[test]) == {False, True}


def test_a_minority_in_one_group_keeps_the_usual_threshold():
    with pytest.warns(FallbackWarning, match="usual threshold"):
        model = TunedThreshold(SVC()).fit(X, y, groups=np.where(y == 1, -1, np.arange(200)))
    assert model.threshold_ == 0


class SplitsOnlyFolds(GaussianNB):
    """Like a tree that is pruned to its root when it has all the rows."""

    def predict_proba(self, X):
        is_final = self.class_count_.sum() == len(y)
        return np.tile(self.class_prior_, (len(X), 1)) if is_final else super().predict_proba(X)


class SplitsOnlyAllRows(GaussianNB):
    """Like a tree for whose leaves a fold has too few rows."""

    def predict_proba(self, X):
        is_final = self.class_count_.sum() == len(y)
        return super().predict_proba(X) if is_final else np.tile(self.class_prior_, (len(X), 1))


@pytest.mark.parametrize(
    ("inner", "data"),
    [
        (DummyClassifier(), (X, y)),
        (DummyClassifier(), (X3, y3)),
        (SplitsOnlyFolds(), (X, y)),
        (SplitsOnlyAllRows(), (X, y)),
    ],
)
def test_constant_scores_are_a_marked_fallback_to_the_classifiers_rule(inner, data):
    with pytest.warns(FallbackWarning, match="same score"):
        model = TunedThreshold(inner, f1, random_state=0).fit(*data)
    assert_array_equal(model.predict(data[0]), inner.fit(*data).predict(data[0]))


@pytest.mark.parametrize(
    ("inner", "method"),
    [
        (LogisticRegression(), "predict_proba"),
        (KNeighborsClassifier(9), "predict_proba"),
        (SVC(), "decision_function"),
    ],
)
def test_class_weights_are_about_as_good_as_a_full_search(inner, method):
    labels = np.array(["c", "a", "b"])[y3]
    model = TunedThreshold(inner, random_state=1).fit(X3, labels)
    folds = StratifiedKFold(3, shuffle=True, random_state=1)
    scores = cross_val_predict(inner, X3, labels, cv=folds, method=method)
    final = getattr(inner.fit(X3, labels), method)(X3)
    assert_array_equal(getattr(model, method)(X3), final)
    if method == "decision_function":
        scores, final = np.exp(scores), np.exp(final)

    def merit(weights):
        called = model.classes_[(scores * weights).argmax(axis=1)]
        return np.prod([np.mean(called[labels == c] == c) for c in "abc"]) ** (1 / 3)

    weights = np.exp(model.rule_.log_weights)
    grid = itertools.product(np.geomspace(0.5, 60, 25), repeat=2)
    assert merit(weights) >= max(merit([a, b, 1]) for a, b in grid) - 0.02
    assert merit(weights) > merit([1, 1, 1]) + 0.1
    assert_array_equal(model.predict(X3), model.classes_[(final * weights).argmax(axis=1)])


def test_class_weights_follow_the_metric():
    by_accuracy = TunedThreshold(GaussianNB(), accuracy_score, random_state=0).fit(X3, y3)
    by_gmean = TunedThreshold(GaussianNB(), random_state=0).fit(X3, y3)
    assert by_accuracy.score(X3, y3) > by_gmean.score(X3, y3) + 0.05


def test_no_weight_moves_probabilities_of_zero_and_one():
    tree = DecisionTreeClassifier(random_state=0)
    model = TunedThreshold(tree, random_state=0).fit(X3, y3)
    assert_array_equal(model.predict(X3 + 0.5), tree.fit(X3, y3).predict(X3 + 0.5))


def test_a_tiny_third_class_is_a_marked_fallback():
    labels = np.where(np.arange(len(y)) < 2, 2, y)
    with pytest.warns(FallbackWarning, match="only 2 rows"):
        model = TunedThreshold(SVC()).fit(X, labels)
    assert_array_equal(model.predict(X), SVC().fit(X, labels).predict(X))


def test_the_last_step_of_a_pipeline_weighs_the_rows_that_reach_it():
    sampler = RandomUnderSampler(sampling_strategy={0: 200}, random_state=0)
    model = ClassWeighted(make_pipeline(StandardScaler(), sampler, GaussianNB())).fit(X3, y3)
    expected = make_pipeline(StandardScaler(), sampler, GaussianNB(priors=[1 / 3] * 3)).fit(X3, y3)
    assert_allclose(model.predict_proba(X3), expected.predict_proba(X3))
    with pytest.raises(NotApplicableError, match="KNeighborsClassifier"):
        ClassWeighted(make_pipeline(StandardScaler(), KNeighborsClassifier())).fit(X3, y3)


@pytest.mark.parametrize(
    ("library", "name", "quiet"),
    [("xgboost", "XGBClassifier", {}), ("lightgbm", "LGBMClassifier", {"verbose": -1})],
)
def test_boosting_libraries_get_balanced_weights(library, name, quiet):
    inner = getattr(pytest.importorskip(library), name)(n_estimators=5, n_jobs=1, **quiet)
    found = ClassWeighted(inner).fit(X3, y3).predict_proba(X3)
    inner.fit(X3, y3, sample_weight=len(y3) / 3 / np.bincount(y3)[y3])
    assert_allclose(found, inner.predict_proba(X3), atol=1e-6)
