"""What every estimator in imbench.methods must do."""

import inspect
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks as imblearn_checks
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, clone, is_classifier, is_clusterer
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import estimator_checks as sklearn_checks
from sklearn.utils import get_tags

from imbench import methods

pytestmark = [
    pytest.mark.filterwarnings("ignore::imbench.methods.AdjustedWarning"),
    pytest.mark.filterwarnings("ignore::imbench.methods.FallbackWarning"),
    pytest.mark.filterwarnings("ignore:No minority row is borderline"),
    pytest.mark.filterwarnings("ignore:SMOTE did nothing"),
]

REQUIRED_ARGUMENTS = {
    "ClassWeighted": [LogisticRegression()],
    "TunedThreshold": [LogisticRegression()],
    "SmoteVariant": ["SMOTE"],
}
NAMES = [
    name
    for name in methods.__all__
    if inspect.isclass(member := getattr(methods, name)) and issubclass(member, BaseEstimator)
]

# Check -> reason, by estimator or kind. An exemption that is no longer needed fails the test.
EXEMPTIONS = {
    "sampler": {
        "check_samplers_pandas_sparse": "sparse input is refused, as the tags say",
    },
    "two-class": {
        "check_classifiers_with_encoded_labels": "its data have three classes",
    },
    "TunedThreshold": {
        "check_classifiers_train": "it expects predict to cut the scores at the usual threshold",
    },
}


def make(name):
    if name == "SmoteVariant":
        pytest.importorskip("smote_variants")
    estimator = getattr(methods, name)(*REQUIRED_ARGUMENTS.get(name, []))
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    return clone(estimator)


def kind_of(estimator):
    if hasattr(estimator, "fit_resample"):
        return "sampler"
    return "classifier" if is_classifier(estimator) else "clusterer"


def of_kind(*kinds):
    def kind(name):
        return kind_of(getattr(methods, name)(*REQUIRED_ARGUMENTS.get(name, [])))

    return [name for name in NAMES if kind(name) in kinds]


def sample(rows=90):
    return make_classification(rows, 4, weights=[0.75], class_sep=0.8, flip_y=0.05, random_state=1)


def outputs(estimator, X, y):
    """Everything that the estimator answers with: numbers first, then labels."""
    if hasattr(estimator, "fit_resample"):
        return estimator.fit_resample(X, y)
    if is_clusterer(estimator):
        return np.zeros(0), estimator.fit_predict(X)
    estimator.fit(X, y)
    score = getattr(estimator, "decision_function", None) or estimator.predict_proba
    return score(X), estimator.predict(X)


def assert_same(first, second):
    for ours, theirs in zip(first, second, strict=True):
        assert_array_equal(ours, theirs)


def check_name(check):
    while isinstance(check, partial):
        check = check.func
    return check.__name__


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("library", [sklearn_checks, imblearn_checks], ids=["sklearn", "imblearn"])
@pytest.mark.parametrize("name", NAMES)
def test_library_checks(name, library):
    estimator = make(name)
    exempt = EXEMPTIONS.get(kind_of(estimator), {}) | EXEMPTIONS.get(name, {})
    if is_classifier(estimator) and not get_tags(estimator).classifier_tags.multi_class:
        exempt |= EXEMPTIONS["two-class"]
    ran, failures = set(), {}
    for instance, check in library.estimator_checks_generator(estimator):
        try:
            check(instance)
        except imblearn_checks.SkipTest:
            continue
        except Exception as error:
            failures[check_name(check)] = repr(error)
        ran.add(check_name(check))
    unexpected = [f"{check}: {error}" for check, error in failures.items() if check not in exempt]
    assert not unexpected, "\n".join(unexpected)
    assert (ran & exempt.keys()) - failures.keys() == set()


@pytest.mark.parametrize("name", NAMES)
def test_every_parameter_is_documented(name):
    undocumented = [
        parameter
        for parameter in make(name).get_params(deep=False)
        if parameter not in inspect.getdoc(getattr(methods, name))
    ]
    assert undocumented == []


@pytest.mark.parametrize("name", of_kind("sampler", "classifier"))
def test_in_pipeline_and_grid_search(name):
    estimator = make(name)
    tail = [] if is_classifier(estimator) else [LogisticRegression()]
    search = GridSearchCV(
        make_pipeline(MinMaxScaler(), estimator, *tail),
        {"minmaxscaler__feature_range": [(0, 5), (-5, 5)]},
        scoring="roc_auc",
        cv=2,
        error_score="raise",
    )
    X, y = make_classification(120, 4, weights=[0.7], class_sep=2.5, flip_y=0, random_state=0)
    assert search.fit(X, y).best_score_ > 0.85


@pytest.mark.parametrize("name", NAMES)
def test_data_frame_gives_the_arrays_result(name):
    X, y = sample()
    index = np.arange(len(X))[::-1] * 3
    frame = pd.DataFrame(X, columns=["a", "b b", "é", "4"], index=index)
    estimator = make(name)
    result = outputs(estimator, frame, pd.Series(y, name="target", index=index))
    expected = outputs(make(name), X, y)
    np.testing.assert_allclose(result[0], expected[0], atol=1e-9)
    assert_array_equal(result[1], expected[1])
    assert list(estimator.feature_names_in_) == list(frame.columns)
    if kind_of(estimator) == "sampler":
        assert list(result[0].columns) == list(frame.columns)
        assert result[1].name == "target"
        assert result[0].index.equals(result[1].index)


@pytest.mark.parametrize("labels", [(1, 0), (1, 2), ("yes", "no"), (False, True), (7.0, -1.0)])
@pytest.mark.parametrize("name", of_kind("sampler", "classifier"))
def test_any_two_labels(name, labels):
    X, y = sample()
    labels = np.array(labels)
    numbers, predicted = outputs(make(name), X, labels[y])
    expected_numbers, expected = outputs(make(name), X, y)
    if name == "CappedNearMiss":  # as in imbalanced-learn, its rows are sorted by label
        order = np.argsort(labels[expected], kind="stable")
        expected_numbers, expected = expected_numbers[order], expected[order]
    assert_array_equal(predicted, labels[expected])
    if name in of_kind("sampler"):
        assert_array_equal(numbers, expected_numbers)


def awkward_inputs():
    X, y = sample()
    two = np.zeros_like(y)
    two[:2] = 1
    return {
        "duplicates": (np.tile(X[:15], (6, 1)), y),
        "identical minority": (np.where(y[:, None] == 1, 0.1, X), y),
        "all rows identical": (np.full_like(X, 0.1), y),
        "constant columns": (np.column_stack([np.zeros(len(X)), X, np.full(len(X), 0.1)]), y),
        "one column": (X[:, :1], y),
        "two minority rows": (X, two),
        "five rows": (X[:5], two[:5]),
        "equal classes": (X, np.arange(len(X)) % 2),
    }


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", awkward_inputs())
@pytest.mark.parametrize("name", NAMES)
def test_awkward_input_gives_finite_output(name, case):
    X, y = awkward_inputs()[case]
    numbers, labels = outputs(make(name), X, y)
    assert np.isfinite(numbers).all()
    if name in of_kind("sampler"):
        assert numbers.shape == (len(labels), X.shape[1])
        assert set(labels) == {0, 1}
    else:
        assert len(labels) == len(X)


@pytest.mark.parametrize("name", NAMES)
def test_integer_features_act_as_floats(name):
    X, y = sample()
    X = (X * 5).astype(int)
    assert_same(outputs(make(name), X, y), outputs(make(name), X.astype(float), y))


@pytest.mark.parametrize("name", NAMES)
def test_input_is_neither_changed_nor_handed_back(name):
    X, y = sample()
    result = outputs(make(name), X, y)
    assert_same((X, y), sample())
    assert not np.shares_memory(result[0], X)


@pytest.mark.parametrize("name", NAMES)
def test_same_seed_same_result_and_global_generator_untouched(name):
    X, y = sample()
    estimator = make(name)
    np.random.seed(1)
    first = outputs(estimator, X, y)
    assert np.random.rand() == np.random.RandomState(1).rand()
    assert_same(first, outputs(estimator, X, y))
    assert_same(first, outputs(pickle.loads(pickle.dumps(estimator)), X, y))
