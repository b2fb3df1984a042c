"""Each shortcut beside plain fits of the class that it stands in for."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import yaml
from hydra.utils import instantiate
from imblearn import ensemble as imbalanced
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from scipy.stats import rankdata
from sklearn import ensemble
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer, StandardScaler, minmax_scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from imbench.methods import (
    C45Classifier,
    CappedBorderlineSMOTE,
    CappedSMOTE,
    ClassWeighted,
    RUSBoost,
    TunedThreshold,
)
from imbench.methods.boosted.hist import GradientBoosting
from imbench.methods.metrics import Need
from imbench.runner.evaluation.pipeline import Answer
from imbench.runner.evaluation.shortcuts import ensembles, knn, smo, svm, wrappers
from imbench.runner.evaluation.shortcuts.lookup import answer_together, resample_quickly
from imbench.runner.evaluation.shortcuts.problem import Problem, overlapping

CLASSIFIERS = Path(__file__).parents[2] / "conf" / "classifiers"
pytestmark = pytest.mark.filterwarnings("ignore::imbench.methods.notices.FallbackWarning")


def split(X, y, sampler=None):
    train = np.arange(len(y)) % 3 > 0
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=np.int64)
    problem = Problem(X[train], y[train], X[~train])
    if sampler is None:
        return problem
    return Problem(*sampler.fit_resample(problem.X, problem.y), problem.X_test, original=problem)


def mixed(n_rows=300, n_features=5, seed=0, weights=(0.8, 0.2)):
    X, y = make_classification(
        n_rows,
        n_features,
        n_informative=3,
        n_classes=len(weights),
        weights=list(weights),
        flip_y=0.15,
        random_state=seed,
    )
    return minmax_scale(X), y


def lattice(n_features, levels, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(levels, size=(300, n_features)) / (levels - 1)
    return X, rng.random(300) < 0.2 + 0.4 * X[:, 0]


def cancer():
    X, y = load_breast_cancer(return_X_y=True)
    return split(minmax_scale(X), y, SMOTE(random_state=0))


def four_classes():
    return mixed(200, weights=(0.2, 0.5, 0.15, 0.15))


INPUTS = {
    "mixed": lambda: split(*mixed()),
    "smote": lambda: split(*mixed(seed=1), SMOTE(random_state=0)),
    "duplicates": lambda: split(*mixed(seed=2), RandomOverSampler(random_state=0)),
    "lattice": lambda: split(*lattice(3, 7)),
    "few_points": lambda: split(*lattice(2, 2)),
    "wide_lattice": lambda: split(*lattice(25, 4)),
    "constant": lambda: split(np.ones((36, 2)), np.arange(36) % 2),
    "tiny": lambda: split(*mixed(n_rows=18)),
    "far_from_origin": lambda: split(mixed()[0] + 1000, mixed()[1]),
    "unscaled_wine": lambda: split(load_wine().data, load_wine().target == 1),
    "cancer": cancer,
    "four_classes": lambda: split(*four_classes()),
    "absent_class": lambda: split(four_classes()[0], np.array([0, 2, 3, 3])[four_classes()[1]]),
}


def over(estimator, **grid):
    return [clone(estimator).set_params(**point) for point in ParameterGrid(grid)]


def shipped(name):
    entry = yaml.safe_load((CLASSIFIERS / f"{name}.yaml").read_text())[name]
    return over(instantiate(entry["estimator"]), **entry["grid"])


def outputs_of(model, X):
    methods = "predict", "predict_proba", "decision_function"
    return Answer(*(getattr(model, m)(X) if hasattr(model, m) else None for m in methods))


def assert_equal_answers(found, expected):
    for part in ("predicted", "probabilities", "decisions"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part), part)


def assert_same_as_plain(models, problem, needs=Need, may_give_way=False):
    fitted = (clone(model).fit(problem.X, problem.y) for model in models)
    plain = [outputs_of(model, problem.X_test) for model in fitted]
    for need in needs:
        if need is Need.ORDER and len(problem.classes) > 2:
            continue
        for found, expected in zip(answer_together(models, problem, need), plain, strict=True):
            if found is None:
                assert may_give_way
            elif need is Need.LABELS:
                np.testing.assert_array_equal(found.predicted, expected.predicted)
            elif need is Need.EVERYTHING:
                assert_equal_answers(found, expected)
            else:
                part = "probabilities" if expected.decisions is None else "decisions"
                ours, theirs = getattr(found, part), getattr(expected, part)
                np.testing.assert_array_equal(rankdata(ours, axis=0), rankdata(theirs, axis=0))
                assert (abs(ours - theirs) <= (0 if found.errors is None else found.errors)).all()
    assert not any(hasattr(model, "n_features_in_") for model in models)


@pytest.mark.parametrize("data", INPUTS)
@pytest.mark.parametrize("name", ["c45", "knn", "svm"])
def test_shipped_grids_answer_as_plain_fits(name, data):
    assert_same_as_plain(shipped(name), INPUTS[data]())


@pytest.mark.parametrize("seed", range(8))
def test_knn_with_ties_even_k_and_every_row(seed):
    models = over(KNeighborsClassifier(), n_neighbors=(4, 1, 2, 15, 120, 200)[: 3 + seed % 4])
    assert_same_as_plain(models, split(*lattice(1 + seed, 4, seed)))


@pytest.mark.parametrize(
    "data", ["duplicates", "lattice", "wide_lattice", "cancer", "four_classes"]
)
def test_knn_with_weights_and_other_distances(data):
    grid = {"n_neighbors": [1, 4, 9], "weights": ["uniform", "distance"], "p": [1, 2]}
    assert_same_as_plain(over(KNeighborsClassifier(), **grid), INPUTS[data]())


@pytest.mark.parametrize("data", ["smote", "duplicates", "lattice"])
def test_knn_on_more_rows_than_it_scans(monkeypatch, data):
    monkeypatch.setattr(knn, "SCAN_UP_TO", 0)
    assert_same_as_plain(shipped("knn"), INPUTS[data]())


def test_knn_does_not_reuse_the_search_of_rows_that_changed():
    original = INPUTS["mixed"]()
    for X, y in [(original.X[::-1].copy(), original.y), (original.X, 1 - original.y)]:
        assert_same_as_plain(shipped("knn"), Problem(X, y, original.X_test, original=original))


@pytest.mark.parametrize("data", ["mixed", "lattice", "four_classes"])
@pytest.mark.parametrize("class_weight", ["balanced", {1: 7.5}, {0: 0.3, 1: 2}])
def test_svm_with_other_parameters(class_weight, data):
    grid = {"C": [1, 300], "gamma": ["scale", "auto"], "tol": [1e-3, 0.5]}
    assert_same_as_plain(over(SVC(class_weight=class_weight), **grid), INPUTS[data]())


@pytest.mark.parametrize("n_features", [5, 30])
def test_svm_with_room_for_few_kernel_rows(monkeypatch, n_features):
    monkeypatch.setattr(svm, "MEMORY_BUDGET", 1)
    monkeypatch.setattr(smo, "PACKED_ENTRIES", 1)
    model, problem = SVC(C=300, gamma=0.3), split(*mixed(400, n_features))
    assert_same_as_plain([model], problem)
    steps = model.fit(problem.X, problem.y).n_iter_[0]
    assert steps > 2 * len(problem.y), "the fit must be long enough to shrink"


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_svm_fits_that_no_cost_held_back_are_shared(monkeypatch, class_weight):
    assert svm.solver_matches_svc()
    solved, solve = [], smo.solve
    monkeypatch.setattr(smo, "solve", lambda *args: solved.append(1) or solve(*args))
    models = over(SVC(gamma=3.0, class_weight=class_weight), C=[100, 0.3, 1, 1.5, 2, 3, 10, 1000])
    assert_same_as_plain(models, split(*mixed(n_features=30)), [Need.EVERYTHING])
    assert (len(solved) < len(models)) == (class_weight is None)


def test_svm_on_the_boundary_itself():
    X_test = np.array([[0.0], [1e-17], [-1e-15], [1e-15], [1e3]])
    assert_same_as_plain(shipped("svm"), Problem(np.array([[-1.0], [1.0]]), np.arange(2), X_test))


def test_a_solver_that_rounds_unlike_svc_is_not_used(monkeypatch):
    solve = smo.solve

    def one_bit_off(*args):
        found = solve(*args)
        return found._replace(offset=np.nextafter(found.offset, np.inf))

    monkeypatch.setattr(smo, "solve", one_bit_off)
    monkeypatch.setattr(svm, "solver_matches_svc", svm.solver_matches_svc.__wrapped__)
    assert answer_together([SVC()], INPUTS["mixed"](), Need.LABELS) == [None]


def test_overlapping_values_are_those_that_could_change_places():
    rng = np.random.default_rng(0)
    values, errors = rng.integers(60, size=(50, 12)), rng.choice([0, 0, 1, 9], (50, 12))
    touch = abs(values[:, None] - values[..., None]) <= errors[:, None] + errors[..., None]
    np.testing.assert_array_equal(overlapping(values, errors), (touch.sum(2) > 1) & (errors > 0))


def from_library(module, name, **params):
    return lambda: getattr(pytest.importorskip(f"imbench.methods.boosted.{module}"), name)(**params)


ENSEMBLES = {
    "forest": lambda: ensemble.RandomForestClassifier(class_weight="balanced_subsample"),
    "simple_forest": lambda: ensemble.RandomForestClassifier(criterion="entropy", max_depth=5),
    "extra_trees": lambda: ensemble.ExtraTreesClassifier(min_samples_leaf=3),
    "balanced_forest": imbalanced.BalancedRandomForestClassifier,
    "bagging": lambda: ensemble.BaggingClassifier(max_features=0.7),
    "balanced_bagging": imbalanced.BalancedBaggingClassifier,
    "easy": lambda: imbalanced.EasyEnsembleClassifier(
        estimator=ensemble.AdaBoostClassifier(n_estimators=2)
    ),
    "adaboost": ensemble.AdaBoostClassifier,
    "adaboost_ending_early": lambda: ensemble.AdaBoostClassifier(DecisionTreeClassifier()),
    "rusboost": lambda: imbalanced.RUSBoostClassifier(DecisionTreeClassifier(max_depth=3)),
    "our_rusboost": RUSBoost,
    "boosting": lambda: ensemble.GradientBoostingClassifier(subsample=0.7),
    "boosting_ending_early": lambda: ensemble.GradientBoostingClassifier(n_iter_no_change=1, tol=9),
    "histograms": lambda: GradientBoosting(max_features=0.5),
    "histograms_ending_early": lambda: ensemble.HistGradientBoostingClassifier(
        early_stopping=True, n_iter_no_change=2, tol=9
    ),
    "xgboost": from_library("xgb", "XGBoost", subsample=0.7, colsample_bytree=0.7, n_jobs=1),
    "lightgbm": from_library(
        "light", "LightGBM", subsample=0.7, subsample_freq=1, n_jobs=1, verbose=-1
    ),
}


@pytest.mark.parametrize("name", ["boosting", "histograms", "simple_forest"])
def test_an_ensemble_that_cannot_decide_picks_the_class_that_it_would_itself(name):
    size = "max_iter" if name == "histograms" else "n_estimators"
    model = ENSEMBLES[name]().set_params(random_state=0, **{size: 2})
    model.set_params(
        **{"boosting": {"subsample": 1.0}, "simple_forest": {"bootstrap": False}}.get(name, {})
    )
    assert_same_as_plain([model], INPUTS["constant"](), [Need.EVERYTHING])


@pytest.mark.parametrize("data", ["mixed", "four_classes"])
@pytest.mark.parametrize("name", ENSEMBLES)
def test_the_largest_ensemble_answers_for_the_smaller(name, data):
    size = "max_iter" if "histograms" in name else "n_estimators"
    models = over(ENSEMBLES[name]().set_params(random_state=3), **{size: [4, 9, 1]})
    assert_same_as_plain(models, INPUTS[data](), [Need.EVERYTHING])


def test_an_ensemble_is_fitted_once_for_each_setting_of_its_other_parameters(monkeypatch):
    kind, sizes = ensemble.GradientBoostingClassifier, []
    models = over(kind(random_state=0), n_estimators=[2, 5, 3], loss=["log_loss", "exponential"])
    assert_same_as_plain(models, INPUTS["mixed"](), [Need.EVERYTHING])
    fit = kind.fit
    monkeypatch.setattr(kind, "fit", lambda m, *args: sizes.append(m.n_estimators) or fit(m, *args))
    answer_together(models, INPUTS["mixed"](), Need.LABELS)
    assert sizes == [5, 5]


@pytest.mark.parametrize("kind", [ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier])
def test_a_simple_forest_is_grown_tree_by_tree(monkeypatch, kind):
    assert ensembles.forest_matches_library(kind)
    monkeypatch.setattr(kind, "fit", None)
    assert all(answer_together([kind(2, random_state=0)], INPUTS["tiny"](), Need.LABELS))


def few_trees():
    return over(ensemble.GradientBoostingClassifier(random_state=0), n_estimators=[2, 4])


@pytest.mark.parametrize("data", ["mixed", "lattice", "constant", "tiny", "four_classes"])
@pytest.mark.parametrize("name", ["c45", "svm", "boosting"])
def test_class_weights_pass_through(name, data):
    inner = few_trees() if name == "boosting" else shipped(name)[::2]
    assert_same_as_plain([ClassWeighted(model) for model in inner], INPUTS[data]())


@pytest.mark.parametrize("data", ["mixed", "few_points", "constant", "cancer", "four_classes"])
@pytest.mark.parametrize("name", ["c45", "knn", "svm", "boosting"])
def test_tuned_thresholds_pass_through(name, data):
    inner = few_trees() if name == "boosting" else shipped(name)[::4]
    models = [TunedThreshold(model, random_state=1) for model in inner]
    assert_same_as_plain(models, INPUTS[data](), may_give_way=name == "c45")


def test_a_threshold_that_rounding_could_move_is_not_trusted():
    def inexact(*scores):
        return Answer(None, None, np.array(scores), np.full(len(scores), 1e-9))

    folds = [inexact(-1.0, 0.2, 0.2), inexact(0.4, 3.0)]
    assert not wrappers._rounding_counts(0.3, inexact(0.29), folds)
    assert wrappers._rounding_counts(0.3, inexact(0.3 + 1e-10), folds)
    assert wrappers._rounding_counts(0.3, inexact(0.29), [*folds, inexact(3.0)])
    assert wrappers._rounding_counts(0.3, inexact(0.29), [*folds, inexact(-0.8)])


@pytest.mark.parametrize("last", [SVC(), LogisticRegression(), ClassWeighted(SVC())])
def test_pipelines_pass_through(last):
    pipeline = make_pipeline(StandardScaler(), SMOTE(random_state=0), PCA(), last)
    cost = next(name for name in pipeline.get_params() if name.endswith("__C"))
    models = over(pipeline, pca__n_components=[2, 3], **{cost: [0.1, 10]})
    assert_same_as_plain(models, INPUTS["mixed"]())


class OwnSVC(SVC):
    pass


def jitter(X):
    return X + np.random.random(X.shape)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        OwnSVC(),
        SVC(kernel="linear"),
        SVC(shrinking=False),
        SVC(max_iter=5),
        SVC(class_weight={0: 0}),
        KNeighborsClassifier(weights=np.exp),
        KNeighborsClassifier(metric="hamming"),
        ensemble.RandomForestClassifier(2),
        ensemble.RandomForestClassifier(2, oob_score=True, random_state=0),
        ClassWeighted(LogisticRegression()),
        TunedThreshold(SVC()),
        make_pipeline(FunctionTransformer(jitter), SVC()),
    ],
)
def test_gives_way_to_what_it_does_not_know(model):
    found = answer_together([SVC(), model], INPUTS["tiny"](), Need.LABELS)
    assert [answer is None for answer in found] == [False, True]


@pytest.mark.parametrize(
    ("estimator", "change"),
    [
        (SVC(), {"C": -1}),
        (SVC(), {"C": "1"}),
        (SVC(), {"gamma": "wide"}),
        (SVC(), {"gamma": -1}),
        (SVC(), {"class_weight": "even"}),
        (SVC(), {"class_weight": {2: 1}}),
        (SVC(), {"random_state": -1}),
        (KNeighborsClassifier(), {"n_neighbors": 13}),
        (KNeighborsClassifier(), {"n_neighbors": 0}),
        (KNeighborsClassifier(), {"n_neighbors": 3.0}),
        (C45Classifier(), {"confidence": 0.9}),
        (ensemble.RandomForestClassifier(2, random_state=0), {"n_estimators": 0}),
    ],
)
def test_gives_way_where_a_fit_would_raise(estimator, change):
    problem, broken = INPUTS["tiny"](), clone(estimator).set_params(**change)
    found = answer_together([estimator, broken], problem, Need.LABELS)
    assert [answer is None for answer in found] == [False, True]
    with pytest.raises(ValueError):
        broken.fit(problem.X, problem.y).predict(problem.X_test)


@pytest.mark.parametrize("name", ["c45", "knn", "svm"])
def test_gives_way_on_one_class_or_no_test_rows(name):
    tiny = INPUTS["tiny"]()
    for problem in Problem(tiny.X, 0 * tiny.y, tiny.X), Problem(tiny.X, tiny.y, tiny.X[:0]):
        assert not any(answer_together(shipped(name), problem, Need.LABELS))


@pytest.mark.parametrize("name", ["knn", "svm"])
def test_gives_way_where_distances_overflow(name):
    tiny = INPUTS["tiny"]()
    problem = Problem(tiny.X * 1e200, tiny.y, tiny.X_test)
    assert not any(answer_together(shipped(name), problem, Need.LABELS))


@pytest.mark.parametrize(
    "kind", [SMOTE, BorderlineSMOTE, ADASYN, CappedSMOTE, CappedBorderlineSMOTE]
)
@pytest.mark.parametrize("data", ["mixed", "lattice", "wide_lattice", "tiny", "four_classes"])
def test_smote_makes_the_same_rows_or_gives_way_where_it_would_object(kind, data):
    problem = INPUTS[data]()
    grid = {
        "n_neighbors" if kind is ADASYN else "k_neighbors": [1, 3, 8],
        "sampling_strategy": ["auto", 0.1, 0.83, 1.0],
    }
    for sampler in over(kind(random_state=4), **grid):
        found = resample_quickly(sampler, problem)
        try:
            with warnings.catch_warnings(action="error"):
                expected = sampler.fit_resample(problem.X, problem.y)
        except (ValueError, RuntimeError, Warning):
            assert found is None
        else:
            assert found or len(expected[1]) == len(problem.y)
            assert found is None or all(map(np.array_equal, found, expected))
