import platform
from pathlib import Path

import numpy as np
import pytest
import yaml
from hydra.utils import instantiate
from imblearn.over_sampling import SMOTE, RandomOverSampler
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.model_selection import ParameterGrid
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from imbench.methods import C45Classifier
from imbench.runner.evaluation.shortcuts import smo, svm
from imbench.runner.evaluation.shortcuts.lookup import predict_grid, predict_with_scores

CLASSIFIERS = Path(__file__).parents[2] / "conf" / "classifiers"
# Elsewhere a compiler may fuse SVC's multiplications and additions, which moves its last bits.
SCORE_TOLERANCE = 0 if platform.machine() in ("x86_64", "AMD64") else 1e-2


def split(X, y, sampler=None):
    train = np.arange(len(y)) % 3 > 0
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=int)
    return *(sampler.fit_resample(X[train], y[train]) if sampler else (X[train], y[train])), X[
        ~train
    ]


def overlapping(n_rows=300, n_features=5, seed=0):
    X, y = make_classification(n_rows, n_features, weights=[0.8], flip_y=0.15, random_state=seed)
    return minmax_scale(X), y


def lattice(n_features, levels, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(levels, size=(300, n_features)) / (levels - 1)
    return X, rng.random(300) < 0.2 + 0.4 * X[:, 0]


def cancer():
    X, y = load_breast_cancer(return_X_y=True)
    return split(minmax_scale(X), y, SMOTE(random_state=0))


INPUTS = {
    "overlapping": lambda: split(*overlapping()),
    "smote": lambda: split(*overlapping(seed=1), SMOTE(random_state=0)),
    "duplicates": lambda: split(*overlapping(seed=2), RandomOverSampler(random_state=0)),
    "lattice": lambda: split(*lattice(3, 7)),
    "few_points": lambda: split(*lattice(2, 2)),
    "wide_lattice": lambda: split(*lattice(25, 4)),
    "constant": lambda: split(np.ones((36, 2)), np.arange(36) % 2),
    "tiny": lambda: split(*overlapping(n_rows=18)),
    "far_from_origin": lambda: split(overlapping()[0] + 1000, overlapping()[1]),
    "unscaled_wine": lambda: split(load_wine().data, load_wine().target == 1),
    "cancer": cancer,
}


def shipped(name):
    entry = yaml.safe_load((CLASSIFIERS / f"{name}.yaml").read_text())[name]
    return instantiate(entry["estimator"]), list(ParameterGrid(entry["grid"]))


def assert_same_as_plain(estimator, candidates, X_train, y_train, X_test):
    models = (clone(estimator).set_params(**each).fit(X_train, y_train) for each in candidates)
    expected = [model.predict(X_test) for model in models]
    found = predict_grid(estimator, candidates, X_train, y_train, X_test)
    np.testing.assert_array_equal(found, expected, strict=True)


def assert_same_scores(model, X_train, y_train, X_test):
    predicted, scores = predict_with_scores(model, X_train, y_train, X_test)
    model.fit(X_train, y_train)
    np.testing.assert_allclose(scores, model.decision_function(X_test), 0, SCORE_TOLERANCE)
    np.testing.assert_array_equal(predicted, model.predict(X_test))


@pytest.mark.parametrize("data", INPUTS)
@pytest.mark.parametrize("name", ["c45", "knn", "svm"])
def test_shipped_grids_predict_as_the_plain_search(name, data):
    assert_same_as_plain(*shipped(name), *INPUTS[data]())


@pytest.mark.parametrize("seed", range(8))
def test_knn_with_ties_even_k_and_every_row(seed):
    candidates = [{"n_neighbors": k} for k in (4, 1, 2, 15, 120, 200)[: 3 + seed % 4]]
    assert_same_as_plain(KNeighborsClassifier(), candidates, *split(*lattice(1 + seed, 4, seed)))


def test_parameters_outside_the_grid_come_from_the_estimator():
    data = INPUTS["smote"]()
    assert_same_as_plain(C45Classifier(min_samples_leaf=9), [{}, {"confidence": 0.01}], *data)
    assert_same_as_plain(KNeighborsClassifier(8), [{}], *data)
    assert_same_as_plain(SVC(C=30, random_state=3), [{}, {"gamma": "auto"}, {"tol": 0.5}], *data)


@pytest.mark.parametrize("class_weight", ["balanced", {1: 7.5}, {0: 0.3, 1: 2}])
def test_svm_with_class_weights(class_weight):
    estimator, candidates = shipped("svm")
    estimator.set_params(class_weight=class_weight)
    assert_same_as_plain(estimator, candidates, *INPUTS["overlapping"]())
    assert_same_scores(estimator.set_params(C=100), *INPUTS["lattice"]())


@pytest.mark.parametrize("data", INPUTS)
@pytest.mark.parametrize(("C", "gamma"), [(0.1, 0.1), (1, "scale"), (1000, 3)])
def test_svm_scores_are_those_of_svc(data, C, gamma):
    assert_same_scores(SVC(C=C, gamma=gamma), *INPUTS[data]())


@pytest.mark.parametrize("n_features", [5, 30])
def test_svm_with_room_for_few_kernel_rows(monkeypatch, n_features):
    monkeypatch.setattr(svm, "MEMORY_BUDGET", 1)
    monkeypatch.setattr(smo, "PACKED_ENTRIES", 1)
    model = SVC(C=300, gamma=0.3)
    assert_same_scores(model, *split(*overlapping(400, n_features)))
    assert model.n_iter_[0] > 2 * model.shape_fit_[0], "the fit must be long enough to shrink"


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_svm_fits_that_no_cost_held_back_are_shared(monkeypatch, class_weight):
    solved, solve = [], smo.solve
    monkeypatch.setattr(smo, "solve", lambda *args: solved.append(1) or solve(*args))
    X, y, X_test = split(*overlapping(n_features=30))
    costs = [100, 0.3, 1, 1.5, 2, 3, 10, 1000]
    settings = [SVC(C=C, class_weight=class_weight).get_params() for C in costs]
    _, offsets = svm._Problem(X, y, X_test).fit(3.0, settings)
    plain = [SVC(**each | {"gamma": 3.0}).fit(X, y).intercept_[0] for each in settings]
    np.testing.assert_allclose(-offsets, plain, 0, SCORE_TOLERANCE)
    assert (len(solved) < len(costs)) == (class_weight is None)


def test_svm_on_the_boundary_itself():
    X_train, y_train = np.array([[-1.0], [1.0]]), np.array([0, 1])
    X_test = np.array([[0.0], [1e-17], [-1e-15], [1e-15], [1e3]])
    assert_same_as_plain(*shipped("svm"), X_train, y_train, X_test)


class OwnSVC(SVC):
    pass


@pytest.mark.parametrize(
    ("estimator", "candidate"),
    [
        (DecisionTreeClassifier(), {}),
        (OwnSVC(), {}),
        (SVC(kernel="linear"), {}),
        (SVC(), {"kernel": "poly"}),
        (SVC(shrinking=False), {}),
        (SVC(max_iter=5), {}),
        (SVC(), {"class_weight": {0: 0}}),
        (KNeighborsClassifier(weights="distance"), {}),
        (KNeighborsClassifier(), {"p": 1}),
    ],
)
def test_gives_way_to_what_it_does_not_know(estimator, candidate):
    assert predict_grid(estimator, [{}, candidate], *INPUTS["tiny"]()) is None


@pytest.mark.parametrize(
    ("estimator", "candidate"),
    [
        (SVC(), {"C": -1}),
        (SVC(), {"C": "1"}),
        (SVC(), {"gamma": "wide"}),
        (SVC(), {"gamma": -1}),
        (SVC(), {"class_weight": "even"}),
        (SVC(), {"class_weight": {2: 1}}),
        (SVC(), {"random_state": -1}),
        (SVC(), {"cost": 1}),
        (KNeighborsClassifier(), {"n_neighbors": 13}),
        (KNeighborsClassifier(), {"n_neighbors": 0}),
        (KNeighborsClassifier(), {"n_neighbors": 3.0}),
        (C45Classifier(), {"confidence": 0.9}),
    ],
)
def test_gives_way_where_a_fit_would_raise(estimator, candidate):
    X_train, y_train, X_test = INPUTS["tiny"]()
    assert predict_grid(estimator, [{}], X_train, y_train, X_test) is not None
    assert predict_grid(estimator, [{}, candidate], X_train, y_train, X_test) is None
    with pytest.raises(ValueError):
        clone(estimator).set_params(**candidate).fit(X_train, y_train).predict(X_test)


@pytest.mark.parametrize("name", ["c45", "knn", "svm"])
def test_gives_way_on_one_class_or_no_test_rows(name):
    X_train, y_train, X_test = INPUTS["tiny"]()
    assert predict_grid(*shipped(name), X_train, 0 * y_train, X_test) is None
    assert predict_grid(*shipped(name), X_train, y_train, X_test[:0]) is None


@pytest.mark.parametrize("name", ["knn", "svm"])
def test_gives_way_where_distances_overflow(name):
    X_train, y_train, X_test = INPUTS["tiny"]()
    assert predict_grid(*shipped(name), X_train * 1e200, y_train, X_test) is None


@pytest.mark.parametrize("name", INPUTS)
@pytest.mark.parametrize("k", [1, 4, 7])
def test_one_knn_fit_equals_the_plain_one_or_gives_way_to_ties(name, k):
    X_train, y_train, X_test = INPUTS[name]()
    model = KNeighborsClassifier(k).fit(X_train, y_train)
    found = predict_with_scores(model, X_train, y_train, X_test)
    assert found or name not in ("overlapping", "smote", "cancer")
    if found:
        np.testing.assert_array_equal(found[0], model.predict(X_test))
        np.testing.assert_array_equal(found[1:], [model.predict_proba(X_test)[:, 1]] * 2)


def test_one_fit_gives_way_where_there_is_no_shortcut():
    assert predict_with_scores(C45Classifier(), *INPUTS["tiny"]()) is None
    assert predict_with_scores(SVC(kernel="linear"), *INPUTS["tiny"]()) is None
