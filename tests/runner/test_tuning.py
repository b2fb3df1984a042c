"""A worker's search beside GridSearchCV, with and without shortcuts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from sklearn.datasets import make_classification
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

from imbench.datasets.dataset import Dataset
from imbench.methods.metrics import METRICS, Metric, MetricOfLabels
from imbench.runner.blueprints.blueprint import Blueprint
from imbench.runner.evaluation import fold as folds
from imbench.runner.evaluation import tuning
from imbench.runner.evaluation.evaluator import Evaluator
from imbench.runner.planning.cells import Classifier, Method, Procedure, SplitData, Splitter, Task

SEED = 2
TRAIN, TEST = np.arange(150), np.arange(150, 200)
UNBOUNDED = (-np.inf, np.inf)
SCORERS = {
    "gmean": make_scorer(geometric_mean_score),
    "auc": "roc_auc",
    "average_precision": "average_precision",
    "brier": "neg_brier_score",
}


def blueprint(target, **grid):
    return Blueprint({"_target_": target}, grid)


NONE = Method("none")
RATIOS = Method(
    "smote",
    # The first ratio is below the data's own, and there are not 90 minority rows.
    blueprint(
        "imblearn.over_sampling.SMOTE", sampling_strategy=[0.1, 0.7, 1.0], k_neighbors=[2, 90]
    ),
)
WEIGHTS = Method("weights", wrapper=blueprint("imbench.methods.ClassWeighted"))
THRESHOLD = Method("threshold", wrapper=blueprint("imbench.methods.TunedThreshold", cv=[2, 3]))
SVM = blueprint("sklearn.svm.SVC", C=[0.1, 10, 100], gamma=[0.05, 0.5])
KNN = blueprint("sklearn.neighbors.KNeighborsClassifier", n_neighbors=[500, 1, 7])
BOOSTING = blueprint("sklearn.ensemble.GradientBoostingClassifier", n_estimators=[8, 2, 4])
LOGISTIC = blueprint("sklearn.linear_model.LogisticRegression", C=[1e-4, 1e-3, 1])


def rows(n_classes=2, separation=1.0):
    weights = [0.75] if n_classes == 2 else [0.5, 0.3]
    return make_classification(
        200,
        6,
        n_informative=4,
        n_classes=n_classes,
        weights=weights,
        class_sep=separation,
        random_state=0,
    )


def evaluate(X, y, method, classifier, metric, shortcuts=True):
    classes = tuple(range(y.max() + 1))
    procedure = Procedure("", metric, classes, tuning=Splitter(3), shortcuts=shortcuts)
    task = Task("", "", "", method, {"": Classifier("", classifier)}, SEED, 0, procedure)
    dataset = Dataset(pd.DataFrame(X).add_prefix("x"), y, classes=classes)
    evaluator = Evaluator(SplitData(dataset, {"": (TRAIN, TEST)}))
    evaluator.begin(task)
    return evaluator.evaluate(task, task.classifiers[""])


def grid_search(X, y, method, classifier, scoring):
    model, prefix, steps = classifier.build(SEED), "model__", []
    grid = {}
    if method.sampler:
        steps = [("sampler", method.sampler.build(SEED))]
        grid = {f"sampler__{name}": values for name, values in method.sampler.grid.items()}
    if method.wrapper:
        model, prefix = method.wrapper.build(SEED, {"estimator": model}), "model__estimator__"
        grid = {f"model__{name}": values for name, values in method.wrapper.grid.items()}
    grid |= {prefix + name: values for name, values in classifier.grid.items()}
    folds = StratifiedKFold(3, shuffle=True, random_state=SEED)
    search = GridSearchCV(Pipeline([*steps, ("model", model)]), grid, scoring=scoring, cv=folds)
    return search.fit(X[TRAIN], y[TRAIN])


def short_names(params):
    return {name.rpartition("__")[2]: value for name, value in params.items()}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("method", "classifier", "metric", "data"),
    [
        (NONE, SVM, "auc", {}),
        (NONE, SVM, "auc", {"separation": 6}),  # ties
        (NONE, SVM, "gmean", {"n_classes": 3}),
        (RATIOS, KNN, "gmean", {}),
        (RATIOS, KNN, "average_precision", {}),
        (WEIGHTS, SVM, "gmean", {}),
        (THRESHOLD, replace(SVM, grid={"C": [0.1, 10]}), "gmean", {}),
        (NONE, BOOSTING, "brier", {}),
        (NONE, LOGISTIC, "auc", {}),
    ],
)
def test_the_choice_and_its_predictions_are_those_of_grid_search(method, classifier, metric, data):
    X, y = rows(**data)
    plain = grid_search(X, y, method, classifier, SCORERS[metric])
    for shortcuts in (True, False):
        result = evaluate(X, y, method, classifier, METRICS[metric], shortcuts)
        assert short_names(result.details["params"]) == short_names(plain.best_params_)
        np.testing.assert_array_equal(result.predictions.predicted, plain.predict(X[TEST]))
        if hasattr(plain, "decision_function"):
            np.testing.assert_array_equal(
                result.predictions.score, plain.decision_function(X[TEST])
            )
        assert ("settings failed" in result.message) == (method is RATIOS)


def record_calls(monkeypatch, kind, name):
    sizes, original = [], getattr(kind, name)
    monkeypatch.setattr(kind, name, lambda m, X, *a: sizes.append(len(X)) or original(m, X, *a))
    return sizes


@pytest.mark.parametrize(("shortcuts", "fits", "resamplings"), [(True, 1, 1), (False, 19, 4)])
def test_the_named_classes_make_the_final_fit_and_without_shortcuts_every_fit(
    monkeypatch, shortcuts, fits, resamplings
):
    method = Method("smote", blueprint("imblearn.over_sampling.SMOTE"))
    arguments = *rows(separation=6), method, SVM, METRICS["gmean"], shortcuts
    evaluate(*arguments)  # the shortcuts check themselves against the libraries on first use
    fitted = record_calls(monkeypatch, SVC, "fit")
    resampled = record_calls(monkeypatch, SMOTE, "fit_resample")
    asked = [record_calls(monkeypatch, SVC, name) for name in ("predict", "decision_function")]
    details = evaluate(*arguments).details
    assert [sizes[-1] for sizes in asked] == [len(TEST)] * 2
    assert (len(fitted), len(resampled)) == (fits, resamplings)
    assert fitted[-1] == details["resampled_positives"] + details["resampled_negatives"]
    assert len(TRAIN) in resampled


def test_our_classifiers_aim_at_the_runs_metric_unless_they_name_their_own():
    def built(spec):
        choice = tuning.Choice(NONE, Classifier("", Blueprint(spec)), {}, {})
        return choice.model({"metric": "f1", "pos_label": 1}, SEED)

    blend = {"_target_": "imbench.methods.BlendClassifier"}
    assert (built(blend).metric, built(blend).pos_label) == ("f1", 1)
    assert (built(blend | {"metric": "mcc"}).metric, built(blend).pos_label) == ("mcc", 1)
    inner = built({"_target_": "sklearn.pipeline.Pipeline", "steps": [["last", blend]]})[-1]
    assert (inner.metric, inner.pos_label) == ("f1", 1)
    assert built(KNN.spec).metric == "minkowski"
    misses = Metric("Misses", None, lambda fold: fold.confusion[1, 0], higher_is_better=False)
    assert MetricOfLabels(misses)(np.array([1, 1, 0]), np.array([0, 0, 0])) == -2


def test_an_unbounded_metric_sees_every_fold_but_equal_predictions_once():
    seen = []

    def profit(fold):
        seen.append((fold.y.tobytes(), fold.predicted.tobytes()))
        return 50.0 * fold.confusion[1, 1] - fold.confusion[0, 1]

    metric = Metric("Profit", of_predictions=profit, bounds=UNBOUNDED)
    plain = evaluate(*rows(), NONE, LOGISTIC, metric, shortcuts=False)
    every, seen[:] = list(seen), []
    assert evaluate(*rows(), NONE, LOGISTIC, metric).details["params"] == plain.details["params"]
    assert sorted(seen) == sorted(set(every))
    assert len(seen) < len(every) == 9


def test_a_setting_whose_score_fails_ranks_last():
    def fussy(fold):
        if not fold.predicted.any():
            raise ValueError("Nothing was flagged.")
        return -np.inf

    result = evaluate(*rows(), NONE, LOGISTIC, Metric("Fussy", None, fussy, bounds=UNBOUNDED))
    assert result.details["params"] == {"classifier__C": 1}
    assert "2 of 3 settings failed" in result.message


def test_sets_past_the_memory_limit_are_made_again_with_the_same_result(monkeypatch):
    expected = evaluate(*rows(), RATIOS, KNN, METRICS["auc"])
    monkeypatch.setattr(folds, "KEPT_BYTES", 0)
    searches, best = [], tuning.Search.best
    monkeypatch.setattr(tuning.Search, "best", lambda s: searches.append(s) or best(s))
    found = evaluate(*rows(), RATIOS, KNN, METRICS["auc"])
    np.testing.assert_array_equal(found.predictions.score, expected.predictions.score)
    kept = searches[0].resampler._done.values()
    assert sum(isinstance(each, folds.FoldRows) for each in kept) == 1
