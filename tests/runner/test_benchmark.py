"""`benchmark`, and any metric or split, against cross_validate over GridSearchCV."""

import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_validate,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from imbench.runner import UsageError, benchmark

X, y = make_classification(240, 6, n_informative=4, weights=[0.8], flip_y=0.08, random_state=1)
GMEAN = metrics.make_scorer(geometric_mean_score)
KNN = KNeighborsClassifier(), {"n_neighbors": [1, 3, 9]}
INNER, OUTER = (StratifiedKFold(n, shuffle=True, random_state=0) for n in (3, 5))


def run(datasets=None, methods=None, classifiers=None, overrides=(), **options):
    return benchmark(
        datasets or {"d": (X, y)},
        methods,
        classifiers or {"knn": KNN},
        **{"seeds": [0], "verbose": False} | options,
        overrides=["n_jobs=1", "outputs.t={kind:scores}", *overrides],
    )


def plain(X=X, y=y, steps=(), model=KNN, grid=None, cv=OUTER, tune=GMEAN, scoring=GMEAN, **more):
    grid = {f"model__{name}": values for name, values in model[1].items()} | (grid or {})
    pipeline = Pipeline([("scale", MinMaxScaler()), *steps, ("model", model[0])])
    search = GridSearchCV(pipeline, grid, scoring=tune, cv=INNER)
    return cross_validate(search, X, y, cv=cv, scoring=scoring, error_score="raise", **more)


def assert_equal(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)


def noisy_copies(scale):
    class Copies(BaseEstimator):
        def __init__(self, times=1, random_state=None):
            self.times, self.random_state = times, random_state

        def fit_resample(self, X, y):
            made = np.repeat(X[y == 1], self.times, axis=0)
            made += np.random.default_rng(self.random_state).normal(0, scale, made.shape)
            return np.vstack([X, made]), np.append(y, np.ones(len(made), dtype=int))

    return Copies


def test_a_local_class_gets_the_seed_and_is_cached_by_what_it_does(tmp_path, capsys):
    def scores(scale):
        result = run(
            methods={"m": (noisy_copies(scale)(), {"times": np.array([1, 3])})},
            cache=tmp_path,
            verbose=True,
        )
        return result.scores["gmean"], "5 cached" in capsys.readouterr().out

    for scale, is_cached in ((0.1, False), (0.1, True), (0.3, False)):
        steps = [("m", noisy_copies(scale)(random_state=0))]
        ours, was_cached = scores(scale)
        assert_equal(ours, plain(steps=steps, grid={"m__times": [1, 3]})["test_score"])
        assert was_cached == is_cached


def test_an_object_means_what_its_yaml_means(bench):
    spec = "{_target_: imblearn.over_sampling.SMOTE, k_neighbors: 3}"
    bench.write("methods/own.yaml", f"own: {{estimator: {spec}}}")
    assert bench.run("datasets=[glass] methods=[own] classifiers=[cart]") == 0
    sampler = SMOTE(k_neighbors=3)
    result = run(
        {"glass": "glass"},
        {"own": sampler},
        {"cart": DecisionTreeClassifier()},
        cache="cache",
        out="python",
    )
    pd.testing.assert_frame_equal(bench.scores("python"), bench.scores(), check_exact=True)
    assert result.scores["fit_seconds"].equals(pd.read_csv("out/scores.csv")["fit_seconds"])
    assert vars(sampler) == vars(SMOTE(k_neighbors=3))
    assert bench.cli("verify", "python", "n_jobs=1") == 0


def test_verify_says_when_objects_cannot_be_rebuilt(bench):
    run(methods=[noisy_copies(0.1)()], out="out")
    assert bench.cli("verify", "out", "--trust") == 2
    assert "Copies, the data set d" in bench.stderr
    assert bench.cli("report", "out") == 0


def test_pipelines_work_as_classifiers_and_as_chains():
    model = make_pipeline(StandardScaler(), SVC()), {"svc__C": [0.3, 30]}
    steps = [("pca", PCA(3)), ("smote", SMOTE())]
    result = run(
        methods={"chain": (Pipeline(steps), {"pca__n_components": [2, 4]})},
        classifiers={"svm": model},
    )
    seeded = [("pca", PCA(3, random_state=0)), ("smote", SMOTE(random_state=0))]
    expected = plain(steps=seeded, model=model, grid={"pca__n_components": [2, 4]})
    assert_equal(result.scores["gmean"], expected["test_score"])


@pytest.mark.parametrize(
    "cv",
    [
        TimeSeriesSplit(3),
        KFold(3),
        RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=5),
        [(np.arange(150)[::-1], np.arange(150, 240)), (np.arange(100, 240), np.arange(60))],
    ],
)
def test_any_split_is_kept_exactly(cv):
    assert_equal(run(cv=cv).scores["gmean"], plain(cv=cv)["test_score"])


def test_groups_are_kept_exactly_despite_a_duplicate_row():
    twins, groups = X.copy(), np.arange(240) // 20
    twins[20] = twins[0]
    tree = DecisionTreeClassifier(random_state=0), {}
    ours = run({"d": (twins, y, groups)}, classifiers={"t": tree}, cv=GroupKFold(4)).scores
    expected = plain(twins, model=tree, cv=GroupKFold(4), groups=groups)
    assert_equal(ours["gmean"], expected["test_score"])


def test_listed_folds_count_rows_in_the_users_table():
    gappy, tree = (
        np.where(np.arange(240) < 10, np.nan, y),
        (DecisionTreeClassifier(random_state=0), {}),
    )
    ours = run(
        {"d": (X, gappy)}, classifiers={"t": tree}, cv=[(np.arange(150), np.arange(150, 240))]
    )
    expected = plain(model=tree, cv=[(np.arange(10, 150), np.arange(150, 240))])
    assert_equal(ours.scores["gmean"], expected["test_score"])


def test_keel_partitions_are_one_data_set_with_those_folds(bench):
    header = "@relation r\n" + "".join(f"@attribute a{i} real\n" for i in range(6))
    header += "@attribute Class {positive, negative}\n@data\n"
    rounded, labels = X.round(3), np.where(y, "positive", "negative")
    folds = list(StratifiedKFold(5, shuffle=True, random_state=9).split(X, y))
    for number, fold in enumerate(folds, 1):
        for side, rows in zip(("tra", "tst"), fold, strict=True):
            lines = (", ".join([*map(str, rounded[row]), labels[row]]) for row in rows)
            bench.write(f"keel/toy-5-{number}{side}.dat", header + "\n".join(lines))
    grid = "classifiers=[knn] classifiers.knn.grid.n_neighbors=[1,3,9]"
    assert bench.run(f"datasets=[./mine/keel] methods=[none] {grid}") == 0
    assert set(bench.scores()["dataset"]) == {"toy"}
    assert_equal(bench.scores()["gmean"], plain(rounded, cv=folds)["test_score"])
    assert bench.cli("verify", "out", "n_jobs=1") == 0


def test_a_test_file_is_the_one_fold(bench):
    table = pd.DataFrame(X.round(3)).add_prefix("x").assign(label=y)
    bench.write("datasets/d.yaml", "d: {file: train.csv, test_file: test.csv}")
    table[:170].to_csv("mine/datasets/train.csv", index=False)
    table[170:].to_csv("mine/datasets/test.csv", index=False)
    ours = run(["d"], config_dir="mine").scores
    expected = plain(X.round(3), cv=[(np.arange(170), np.arange(170, 240))])
    assert_equal(ours["gmean"], expected["test_score"])


def test_files_that_share_their_rows_are_one_family(bench):
    table = pd.DataFrame(X.round(3)).add_prefix("x")
    Path("files").mkdir()
    table.assign(label=y).to_csv("files/a.csv", index=False)
    table.assign(label=X[:, 0] + X[:, 1] > 1)[:220].to_csv("files/b.csv", index=False)
    (table + 1).assign(label=y).to_csv("files/c.csv", index=False)
    entries = run([Path("files")], classifiers=["cart"]).results.manifest.config.datasets
    assert entries["a"].family == entries["b"].family != entries["c"].family


def test_an_unbounded_metric_tunes_and_ranks_and_sees_the_users_labels():
    def profit(truth, called):
        return float(
            100 * ((called == "bad") & (truth == "bad")).sum() - 30 * (called == "bad").sum()
        )

    words = np.where(y, "bad", "good")
    scorers = {
        "profit": metrics.make_scorer(profit),
        "loss": "neg_log_loss",
        "sharp": metrics.make_scorer(
            metrics.average_precision_score, response_method="predict_proba", pos_label="bad"
        ),
    }
    model = LogisticRegression(), {"C": [0.01, 0.3, 3, 100]}
    result = run({"d": (X, words)}, classifiers={"lr": model}, metrics=scorers, metric="profit")
    assert result.scores["profit"].max() > 1
    for name, scorer in scorers.items():
        expected = plain(y=words, model=model, tune=scorers["profit"], scoring=scorer)
        assert_equal(result.scores[name], expected["test_score"])


def test_a_scorers_name_and_a_users_function_become_columns(bench):
    bench.write(
        "metrics/costs.py", "def cost(y, p, miss): return miss * (y > p).sum() + (y < p).sum()"
    )
    entry = "{function: {_target_: costs.cost, miss: 4}, higher_is_better: false}"
    bench.write("metrics/cost.yaml", f"cost: {entry}")
    pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv("d.csv", index=False)
    grid = "datasets=[./d.csv] methods=[none] classifiers=[knn]"
    grid += " classifiers.knn.grid.n_neighbors=[1,3,9]"
    assert bench.run(f"{grid} protocol.metric=cost metrics=[balanced_accuracy,kappa]") == 0
    cost = metrics.make_scorer(
        lambda y, p: 4 * (y > p).sum() + (y < p).sum(), greater_is_better=False
    )
    scoring = {"cost": cost, "balanced_accuracy": "balanced_accuracy"}
    expected, ours = plain(tune=cost, scoring=scoring), bench.scores()
    assert_equal(ours["cost"], -expected["test_cost"])
    assert_equal(ours["balanced_accuracy"], expected["test_balanced_accuracy"])
    assert ours["kappa"].notna().all()
    assert bench.cli("report", "out") == 0
    assert bench.cli("verify", "out") == 2
    assert bench.cli("verify", "out", "--trust", "-cd", "mine", "n_jobs=1") == 0


@pytest.mark.parametrize("model", [KNN, (LogisticRegression(), {"C": [0.1, 10]})])
def test_multi_class_rows_equal_cross_validate_in_every_metric(bench, model):
    features, codes = make_classification(
        300,
        6,
        n_informative=4,
        n_classes=4,
        n_clusters_per_class=1,
        weights=[0.5, 0.1, 0.25],
        random_state=2,
    )
    labels = np.array(["pear", "fig", "apple", "kiwi"])[codes]
    scoring = {
        "gmean": GMEAN,
        "f1": "f1_macro",
        "precision": metrics.make_scorer(metrics.precision_score, average="macro", zero_division=0),
        "recall": "recall_macro",
        "accuracy": "accuracy",
        "auc": "roc_auc_ovo",
        "mcc": "matthews_corrcoef",
        "average_precision": "average_precision",
        "brier": "neg_brier_score",
        "roc_auc_ovr": "roc_auc_ovr",
    }
    options = {"metrics": ["roc_auc_ovr"], "cache": "cache", "out": "out"}
    arguments = {"d": (features, labels), "wine": "wine"}, {"s": SMOTE()}, {"m": model}
    ours = run(*arguments, **options).scores
    steps = [("s", SMOTE(random_state=0))]
    expected = plain(
        features, np.unique(labels, return_inverse=True)[1], steps, model, scoring=scoring
    )
    for name in scoring:
        assert_equal(ours[name][:5] * (-1 if name == "brier" else 1), expected[f"test_{name}"])
    pd.testing.assert_frame_equal(run(*arguments, **options).scores, ours, check_exact=True)
    stored = pd.read_parquet("out/predictions.parquet").query("dataset == 'd'")
    assert np.stack(stored["probabilities"]).shape == (300, 4)


def test_a_class_too_small_for_the_folds_gets_the_ways_out(bench):
    labels = np.where(np.arange(240) < 3, "rare", np.where(y, "a", "b"))
    pd.DataFrame(X).add_prefix("x").assign(label=labels).to_csv("d.csv", index=False)
    grid = "datasets=[./d.csv] methods=[none] classifiers=[cart]"
    assert bench.run(grid) == 2
    drop, merge = bench.stderr.split('"')[1::2]
    assert "'rare' (3)" in bench.stderr
    assert bench.run(f"{grid} {drop}") == 0
    assert bench.run(f"{grid} {merge.replace('other', 'a').replace('[', '[a,')}") == 0


def test_a_crashing_object_costs_only_its_own_cells_and_the_result_shows_itself():
    def crash(X, y):
        import os

        os._exit(3)

    result = benchmark(
        [(X, y)], {"raw": "none", "crash": crash}, ["cart"], seeds=[0], cv=2, verbose=False
    )
    assert result.scores["status"].tolist() == ["ok", "ok", "failed", "failed"]
    assert result.scores["method"][0] == "raw" and result.failures == 2 and result.out is None
    assert isinstance(result.tables["gmean"], pd.DataFrame)
    assert isinstance(next(iter(result.figures.values())), Figure)
    assert "<table" in result._repr_html_() and "G-mean" in repr(result)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"methods": [SMOTE]}, "instance"),
        ({"methods": [(SMOTE(), {"k_neighbours": [3]})]}, "k_neighbors"),
        ({"methods": [SMOTE(k_neighbors=-1)]}, "k_neighbors"),
        ({"methods": [SMOTE(), SMOTE()]}, "dict"),
        ({"methods": [noisy_copies(threading.Lock())()]}, "cannot be sent"),
        ({"classifiers": [SMOTE()]}, "no predict"),
        ({"metrics": {"k": metrics.cohen_kappa_score}}, "make_scorer"),
        ({"metrics": {"f1": GMEAN}}, "already has a column"),
        ({"metrics": {"x": lambda model, X, y: X[:, 0].sum()}}, "cannot score"),
        ({"cv": [(np.arange(100), np.arange(90, 120))]}, "same row"),
        ({"cv": [(np.arange(100), np.arange(100, 999))]}, "240 rows"),
        ({"cv": "five"}, "splitter"),
        ({"datasets": {"d": 3}}, r"\(X, y\)"),
    ],
)
def test_a_mistake_is_named(arguments, advice):
    with pytest.raises(UsageError, match=advice):
        run(**arguments)


def test_a_scorer_written_for_either_kind_of_label_counts_the_positives(bench):
    words = np.where(y, "bad", "good")
    pd.DataFrame(X).add_prefix("x").assign(label=words).to_csv("d.csv", index=False)
    scorers = {
        f"caught_{label}": metrics.make_scorer(
            lambda truth, called, label=label: ((truth == label) & (called == label)).sum()
        )
        for label in ("bad", 1)
    }
    scores = run({"file": "./d.csv", "arrays": (X, words)}, metrics=scorers).scores
    assert scores["recall"].min() > 0
    for name in scorers:
        assert_equal(scores[name], scores["recall"] * scores["test_positives"])


def test_overrides_reach_data_in_memory():
    labels = np.where(np.arange(240) < 3, 7, y)
    overrides = ["datasets.d.drop_classes=[7]", "datasets.d.positive=0"]
    scores = run({"d": (X, labels), "other": (X, y)}, overrides=overrides).scores
    positives = scores.groupby("dataset")["test_positives"].sum()
    assert positives.to_dict() == {"d": (labels == 0).sum(), "other": y.sum()}
