"""The runner's numbers, against plain scikit-learn and imbalanced-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.pipeline import Pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from imbench.datasets import Dataset, load
from imbench.datasets.damage import Damage, damaged
from imbench.methods.metrics import METRICS, Predictions
from imbench.runner.blueprints.blueprint import Blueprint
from imbench.runner.evaluation.evaluator import Evaluator
from imbench.runner.evaluation.tuning import race
from imbench.runner.planning.cells import (
    Classifier,
    Method,
    Procedure,
    SplitData,
    Splitter,
    Task,
)

KNN = KNeighborsClassifier(), {"classifier__n_neighbors": [1, 3, 5, 7, 9, 11]}
SVM = SVC(), {"classifier__C": [0.1, 1, 10, 100], "classifier__gamma": [0.1, 1, 10]}
GMEAN = metrics.make_scorer(geometric_mean_score)


def assert_rows_equal_grid_search(rows, dataset, sampler, classifier, grid, seed, scoring=GMEAN):
    X, y = dataset.X.to_numpy(float), dataset.y
    steps = [("impute", SimpleImputer(strategy="median")), ("scale", MinMaxScaler())]
    pipeline = Pipeline([*steps, ("sampler", sampler), ("classifier", classifier)])
    inner = StratifiedKFold(3, shuffle=True, random_state=seed)
    outer = StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y)
    for row, (train, test) in zip(rows.itertuples(), outer, strict=True):
        search = GridSearchCV(pipeline, grid, cv=inner, scoring=scoring).fit(X[train], y[train])
        assert json.loads(row.params) == search.best_params_
        for name, scorer in {"gmean": GMEAN, "f1": "f1", "auc": "roc_auc"}.items():
            expected = metrics.get_scorer(scorer)(search, X[test], y[test])
            assert getattr(row, name) == pytest.approx(expected, abs=1e-12)


def test_smote_rows_equal_a_pipeline_in_grid_search(bench):
    assert (
        bench.run("datasets=[glass,haberman] methods=[smote] classifiers=[knn,svm] seeds=[3]") == 0
    )
    for (name, classifier), rows in bench.scores().groupby(["dataset", "classifier"]):
        model, grid = {"knn": KNN, "svm": SVM}[classifier]
        assert_rows_equal_grid_search(rows, load(name), SMOTE(random_state=3), model, grid, 3)


@pytest.mark.parametrize(("metric", "scoring"), [("gmean", GMEAN), ("brier", "neg_brier_score")])
def test_a_sampler_grid_is_searched_with_the_classifier_grid(bench, metric, scoring):
    bench.write(
        "methods/my_adasyn.yaml",
        """
        my_adasyn:
          estimator: {_target_: imblearn.over_sampling.ADASYN}
          grid: {n_neighbors: [3, 5]}
        """,
    )
    settings = f"datasets=[haberman] methods=[my_adasyn] classifiers=[knn] protocol.metric={metric}"
    assert bench.run(settings) == 0
    grid = KNN[1] | {"sampler__n_neighbors": [3, 5]}
    sampler = ADASYN(random_state=0)
    assert_rows_equal_grid_search(
        bench.scores(), load("haberman"), sampler, KNN[0], grid, 0, scoring
    )


def test_hold_out_equals_train_test_split(bench):
    settings = (
        "datasets=[pima] methods=[random_under] classifiers=[cart] protocol=holdout seeds=[7]"
    )
    assert bench.run(settings) == 0
    pima = load("pima")
    X, X_test, y, y_test = train_test_split(pima.X.to_numpy(), pima.y, random_state=7)
    resampled = RandomUnderSampler(random_state=7).fit_resample(X, y)
    predicted = DecisionTreeClassifier(random_state=7).fit(*resampled).predict(X_test)
    assert bench.scores()["f1"].tolist() == [pytest.approx(metrics.f1_score(y_test, predicted))]


def test_scores_do_not_depend_on_the_number_of_workers(bench):
    bench.add(
        "methods",
        "global_draw",
        """
        import numpy as np
        class Mine:
            def fit_resample(self, X, y):
                return X + np.random.normal(0, 0.2, X.shape), y
        """,
    )
    grid = "datasets=[wine,ecoli] methods=[somo,kmeans_smote,snn_dpc_of,global_draw]"
    for n_jobs in (1, 2):
        assert (
            bench.run(f"{grid} classifiers=[c45,svm] n_jobs={n_jobs} out=o{n_jobs} cache=null") == 0
        )
    pd.testing.assert_frame_equal(bench.scores("o1"), bench.scores("o2"), check_exact=True)


def test_no_test_row_reaches_any_fit(monkeypatch):
    seen = []

    def spy_on(cls, method):
        original = getattr(cls, method)

        def spying(self, X, *args, **kwargs):
            seen.append((cls, np.array(X)))
            return original(self, X, *args, **kwargs)

        monkeypatch.setattr(cls, method, spying)

    spied = {
        SimpleImputer: "fit",
        MinMaxScaler: "fit",
        SMOTE: "fit_resample",
        DecisionTreeClassifier: "fit",
    }
    for cls, method in spied.items():
        spy_on(cls, method)
    rng = np.random.default_rng(0)
    X, y = rng.random((120, 3)), (np.arange(120) % 4 == 0).astype(int)
    X[::7, 1] = np.nan
    scaler = Blueprint({"_target_": "sklearn.preprocessing.MinMaxScaler"})
    procedure = Procedure("", METRICS["gmean"], scaler=scaler, tuning=Splitter(3), shortcuts=False)
    smote = Method("smote", Blueprint({"_target_": "imblearn.over_sampling.SMOTE"}))
    tree = Blueprint({"_target_": "sklearn.tree.DecisionTreeClassifier"}, {"max_depth": [1, 3]})
    trees = {key: Classifier(key, tree) for key in "ab"}

    def inputs_of_every_fit(X, fold):
        seen.clear()
        task = Task("d", "", "rows", smote, trees, 0, 0, procedure)
        evaluator = Evaluator(SplitData(Dataset(pd.DataFrame(X), y), {"rows": fold}))
        evaluator.begin(task)
        assert [evaluator.evaluate(task, each).status for each in trees.values()] == ["ok", "ok"]
        return list(seen)

    for fold in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        train, test = fold
        clean = inputs_of_every_fit(X, fold)
        assert {cls for cls, _ in clean} == set(spied)
        # One resampling per training set, shared by both classifiers and all grid points.
        assert sum(cls is SMOTE for cls, _ in clean) == 1 + 3
        for rows, reaches_a_fit in ((test, False), (train[:1], True)):
            poisoned = X.copy()
            poisoned[rows] = 1e6
            pairs = zip(clean, inputs_of_every_fit(poisoned, fold), strict=True)
            same = all(np.array_equal(a, b, equal_nan=True) for (_, a), (_, b) in pairs)
            assert same != reaches_a_fit


@pytest.mark.parametrize("seed", range(20))
def test_metrics_equal_the_libraries(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(40) < rng.integers(1, 20)).astype(int)
    probability = rng.random(40).round(1)
    predicted = (probability > rng.choice([0.3, 0.7, 1])).astype(int)
    expected = {
        "gmean": geometric_mean_score(y, predicted),
        "f1": metrics.f1_score(y, predicted),
        "auc": metrics.roc_auc_score(y, probability),
        "auc_point": metrics.roc_auc_score(y, predicted),
        "precision": metrics.precision_score(y, predicted, zero_division=0),
        "recall": metrics.recall_score(y, predicted),
        "specificity": metrics.recall_score(y, predicted, pos_label=0),
        "accuracy": metrics.accuracy_score(y, predicted),
        "mcc": metrics.matthews_corrcoef(y, predicted),
        "average_precision": metrics.average_precision_score(y, probability),
        "brier": metrics.brier_score_loss(y, probability),
    }
    outcome = Predictions(y, predicted, probability, probability)
    ours = {name: metric.compute(outcome) for name, metric in METRICS.items()}
    assert ours == pytest.approx(expected)
    assert ours["gmean"] == expected["gmean"]  # to the last bit, which decides ties in tuning


@pytest.mark.parametrize("seed", range(30))
def test_groups_stay_whole_and_every_fold_has_both_classes(seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(30), rng.integers(1, 6, 30)))
    first_of_group = np.isin(np.arange(len(groups)), np.unique(groups, return_index=True)[1])
    y = ((groups < 5) & (first_of_group | (rng.random(len(groups)) < 0.5))).astype(int)
    folds = Splitter(5).split(Dataset(pd.DataFrame(y), y, groups), np.arange(len(y)), seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert set(y[test]) == {0, 1}


def test_a_race_ends_like_the_full_search_with_fewer_fits():
    rng, asked = np.random.default_rng(0), []
    for _ in range(2000):
        table = rng.choice([1, 1, 0.99, 0.97, 0.9, 0.6, np.nan], (rng.integers(2, 9), 3))

        def score(which, fold, table=table):
            asked.append(len(which))
            return table[which, fold]

        means, full = race(score, *table.shape, perfect=1.0), table.mean(axis=1)
        assert np.isnan(means).all() == np.isnan(full).all()
        if not np.isnan(full).all():
            assert np.nanargmax(means) == np.nanargmax(full)
        asked.append(-table.size)
    assert sum(asked) < -2000


@pytest.mark.parametrize("seed", range(10))
def test_groups_of_many_classes_reach_every_fold(seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(50), rng.integers(1, 6, 50)))
    y = np.select([groups < 5, groups < 12, groups < 20], [2, 0, 3], 1)
    for train, test in Splitter(5).split(
        Dataset(pd.DataFrame(y), y, groups), np.arange(len(y)), seed
    ):
        assert not set(groups[train]) & set(groups[test])
        assert set(y[test]) == {0, 1, 2, 3}


def test_damage_reaches_only_training_rows_and_has_its_stated_size():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.random((1000, 4))), (np.arange(1000) % 5 == 0).astype(int)
    X["text"] = pd.Categorical(rng.choice(["a", "b"], 1000))
    train, test = np.arange(500), np.arange(500, 1000)
    for damage in (Damage(0.2, 0, 0), Damage(0, 0.3, 0), Damage(0, 0, 0.75), Damage(0.2, 0.3, 0.5)):
        X_after, y_after, kept = damaged(X, y, train, damage, seed=1)
        pd.testing.assert_frame_equal(X_after.iloc[test], X.iloc[test])
        assert (y_after[test] == y[test]).all() and set(kept) <= set(train)
        positives = round(100 * (1 - damage.minority_removed))
        assert np.bincount(y_after[kept]).tolist() == [400, positives]
        assert (y_after != y).sum() == 2 * round(damage.label_noise * positives)
        blank = X_after.iloc[kept].isna().to_numpy().mean()
        assert blank == pytest.approx(damage.missing_values, abs=0.03)


def test_a_stress_level_of_zero_is_the_plain_run_and_noise_hurts(bench):
    grid = "datasets=[wisconsin] methods=[none] classifiers=[cart]"
    assert bench.run(grid) == 0
    plain = bench.scores()["gmean"].tolist()
    assert bench.run(f"{grid} stress={{label_noise:[0.0,0.4]}}") == 0
    clean, noisy = (rows for _, rows in bench.scores().groupby("dataset"))
    assert clean["gmean"].tolist() == plain
    assert noisy["gmean"].mean() < np.mean(plain) - 0.1
    assert noisy["test_positives"].tolist() == clean["test_positives"].tolist()
    assert bench.cli("verify", "out", "n_jobs=1") == 0


def test_a_chain_is_searched_over_its_steps(bench):
    bench.write(
        "methods/chain.yaml",
        """
        chain:
          steps:
            over: {_target_: imblearn.over_sampling.SMOTE, sampling_strategy: 0.6}
            under: random_under
          grid: {over__k_neighbors: [2, 7], under__sampling_strategy: [0.8, 1.0]}
        """,
    )
    assert bench.run("datasets=[haberman] methods=[chain] classifiers=[cart]") == 0
    haberman = load("haberman")
    steps = [
        ("scale", MinMaxScaler()),
        ("over", SMOTE(sampling_strategy=0.6, random_state=0)),
        ("under", RandomUnderSampler(random_state=0)),
        ("tree", DecisionTreeClassifier(random_state=0)),
    ]
    grid = {"over__k_neighbors": [2, 7], "under__sampling_strategy": [0.8, 1.0]}
    inner, outer = (StratifiedKFold(n, shuffle=True, random_state=0) for n in (3, 5))
    search = GridSearchCV(Pipeline(steps), grid, scoring=GMEAN, cv=inner)
    plain = cross_val_score(search, haberman.X, haberman.y, scoring=GMEAN, cv=outer)
    np.testing.assert_allclose(bench.scores()["gmean"], plain, atol=1e-12)
    assert bench.cli("verify", "out", "--sample", 1, "n_jobs=1") == 0
