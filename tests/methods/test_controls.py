import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from imbench.methods import (
    AdjustedWarning,
    ClassWeighted,
    FallbackWarning,
    NotApplicableError,
    TunedThreshold,
)

X, y = make_classification(200, 5, weights=[0.85], class_sep=0.6, random_state=0)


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
