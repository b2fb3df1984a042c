"""A question has one answer, whether it is put to `compare`, to `benchmark` or to a run."""

import ast
import importlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss, precision_score
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score

from imbench.datasets import from_table, load
from imbench.methods import BlendClassifier, TunedThreshold
from imbench.methods.metrics import METRICS, Metric, Predictions
from imbench.reports import read_results
from imbench.results.columns import CELL, TIMINGS
from imbench.runner import benchmark, compare, load_model

PLAIN = ["n_jobs=1", "~outputs.curves", "~outputs.decision"]
SMALL = [*PLAIN, "protocol.split.folds=3"]
STRUCTURES = ["plain", "groups", "time"]


def orders(seed, structure="plain", rows=240):
    """A table with a gap, a category and number codes, and the labels "late" (30%) and "ok"."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"amount": rng.normal(size=rows), "noise": rng.normal(size=rows)})
    X["city"], X["region_code"] = rng.choice(["Ayr", "Ely"], rows), rng.integers(1, 5, rows)
    y = np.where(rng.random(rows) < expit(2 * X["amount"] - 1.4), "late", "ok")
    X.loc[3, "noise"] = np.nan
    if structure == "groups":
        X["patient_id"] = rng.integers(1000, 1080, rows)
    if structure == "time":
        X["date"] = pd.date_range("2024-01-01", periods=rows)
    return X, y


def only(method, classifier):
    return [f"methods=[{method}]", f"classifiers=[{classifier}]"]


def cells(scores):
    return scores.drop(columns=TIMINGS).set_index(CELL)


@pytest.mark.parametrize(
    ("seed", "metric"), list(enumerate([*METRICS, "kappa", "f1_macro", "neg_log_loss"]))
)
def test_compare_and_benchmark_are_equal_cell_for_cell(seed, metric):
    structure, positive = STRUCTURES[seed % 3], ["late", "ok"][seed % 2]
    X, y = orders(seed, structure)
    overrides = [*SMALL, *only("none,tuned_threshold,smote", "logistic,blend")]
    overrides += ["classifiers.blend.estimator.cv=2"]
    compared = compare(X, y, positive=positive, metric=metric, overrides=overrides, verbose=False)
    overrides += ["+experiment=compare", f"datasets.data.positive={positive}"]
    benchmarked = benchmark((X, y), metric=metric, overrides=overrides, verbose=False)

    assert_frame_equal(cells(compared.scores), cells(benchmarked.scores), check_exact=True)
    assert set(compared.scores["status"]) == {"ok", "skipped"}
    facts = benchmarked.results.manifest.datasets["data"]
    assert facts == compared.results.manifest.datasets["data"]
    assert (facts.split == "time", facts.grouped == "groups", facts.positives) == (
        structure == "time",
        structure == "groups",
        (y == positive).sum(),
    )


@pytest.mark.parametrize(
    ("structure", "positive", "metric", "method", "classifier"),
    [
        ("plain", "ok", "f1", "none", "blend"),
        ("groups", "late", "kappa", "tuned_threshold", "hist_gradient_boosting"),
        ("time", "late", "gmean", "smote", "logistic"),
    ],
)
def test_the_saved_model_equals_a_cell_on_the_same_rows(
    bench, structure, positive, metric, method, classifier
):
    X, y = orders(7, structure, rows=400)
    table = X.assign(label=y)
    table[:300].to_csv("train.csv", index=False)
    table[300:].to_csv("test.csv", index=False)
    entries = [*only(method, classifier), f"classifiers.{classifier}.not_with=[]"]
    flags = ["--positive", positive, "--metric", metric, "--out", "compared"]
    assert bench.cli("compare", "train.csv", *flags, *SMALL, *entries) == 0, bench.stderr
    entry = {"file": "train.csv", "test_file": "test.csv", "positive": positive}
    overrides = ["+experiment=compare", *PLAIN, *entries]
    benchmark({"data": entry}, metric=metric, out="run", overrides=overrides, verbose=False)

    cell, model = pd.read_parquet("run/predictions.parquet"), load_model("compared")
    assert len(cell) == 100 and 0 < cell["predicted"].mean() < 1
    assert ((model.predict("test.csv") == positive) == cell["predicted"]).all()
    numbers = model.steps_.transform(model.read("test.csv"))
    assert np.array_equal(model.steps_.classifier.predict_proba(numbers)[:, 1], cell["probability"])

    script = ast.parse(Path("compared/pipeline.py").read_text())
    for line in (node for node in script.body if isinstance(node, ast.ImportFrom)):
        assert line.module.count(".") == 1
        assert {name.name for name in line.names} <= {*dir(importlib.import_module(line.module))}


def test_the_larger_class_can_be_the_positive_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 3))
    y = (rng.random(900) < expit(0.7 + 0.6 * X[:, 0])).astype(int)
    everyone = f1_score(y, np.ones(900))
    for metric in ("f1", "average_precision"):
        overrides = [*SMALL, *only("none", "blend")]
        result = compare(X, y, positive=1, metric=metric, overrides=overrides, verbose=False)
        assert result.scores["f1"].mean() > everyone - 0.03
        assert f1_score(y, result.model.predict(X)) > everyone - 0.03
    for model in (BlendClassifier("f1"), TunedThreshold(LogisticRegression(), "f1")):
        rarer = model.set_params(random_state=0).fit(X, y).predict(X)
        larger = model.set_params(pos_label=1).fit(X, y).predict(X)
        assert f1_score(y, larger) > everyone - 0.03 > f1_score(y, rarer)
        with pytest.raises(ValueError, match="not one of the labels"):
            model.set_params(pos_label=2).fit(X, y)


@pytest.mark.parametrize("metric", ["gmean", "f1", "auc"])
def test_a_tuned_threshold_is_a_classifier_too(metric):
    forest = RandomForestClassifier(10)
    data, options = load("haberman"), {"seeds": [0], "metric": metric, "verbose": False}
    options["overrides"] = ["n_jobs=1", "protocol.scaler=null"]
    alone = benchmark(data, None, {"model": TunedThreshold(forest)}, **options).scores
    wrapped = benchmark(data, ["tuned_threshold"], {"model": forest}, **options).scores
    assert set(alone["status"]) == {"ok"}
    assert alone["f1"].tolist() == wrapped["f1"].tolist()
    if metric == "f1":
        plain = TunedThreshold(forest.set_params(random_state=0), f1_score, random_state=0)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        expected = cross_val_score(plain, data.X.to_numpy(), data.y, cv=folds, scoring="f1")
        assert alone["f1"].tolist() == pytest.approx(expected)


def episodes(rows=1000):
    """Noise, whose label changes only every 25 days."""
    rng = np.random.default_rng(3)
    table = pd.DataFrame({"day": pd.date_range("2021-03-01", periods=rows), "x": rng.random(rows)})
    return table.assign(y=np.repeat(rng.random(rows // 25) < 0.3, 25).astype(int))


def test_a_dated_table_is_validated_forward_whichever_way_it_enters(bench):
    table = episodes()
    table.to_csv("episodes.csv", index=False)
    assert bench.run("datasets=[./episodes.csv] methods=[none] classifiers=[cart]") == 0
    assert "forward in time" in bench.stdout
    assert bench.scores()["gmean"].mean() < 0.6
    ways = {"frame": table, "pair": (table[["day", "x"]], table["y"]), "set": from_table(table)}
    options = {"seeds": [0], "verbose": False, "overrides": ["n_jobs=1"]}
    scores = benchmark(ways, None, ["cart"], **options).scores
    for _, own in scores.groupby("dataset"):
        assert own["gmean"].tolist() == pytest.approx(bench.scores()["gmean"].tolist())


def test_without_a_time_the_date_is_a_feature():
    overrides = ["n_jobs=1", "datasets.data.time=none"]
    result = benchmark(episodes(), None, ["cart"], seeds=[0], overrides=overrides, verbose=False)
    assert result.results.manifest.datasets["data"].split == "protocol"
    assert result.scores["gmean"].mean() > 0.85
    prepared = from_table(episodes())
    result = benchmark(prepared, None, ["cart"], seeds=[0], overrides=overrides, verbose=False)
    assert result.results.manifest.datasets["data"].split == "protocol"


@pytest.mark.parametrize("as_list", [False, True])
def test_given_folds_win_over_a_time_that_was_found(as_list):
    table, splitter = episodes(), KFold(4, shuffle=True, random_state=0)
    cv = list(splitter.split(table)) if as_list else splitter
    options = {"seeds": [0], "overrides": ["n_jobs=1", "protocol.scaler=null"], "verbose": False}
    scores = benchmark(table, None, [LogisticRegression()], cv=cv, **options).scores
    plain = cross_val_score(
        LogisticRegression(), table[["x"]], table["y"], cv=cv, scoring="roc_auc"
    )
    assert scores["auc"].tolist() == pytest.approx(plain)


def test_a_test_table_keeps_its_undated_rows():
    table = episodes()
    data = from_table(table[:700], test=table[700:].assign(day=pd.NaT))
    assert data.ordered_by == "day" and [len(rows) for rows in data.folds[0]] == [700, 300]


def test_number_codes_are_found_in_any_table_unless_they_are_called_numeric():
    X, y = orders(0)
    table = X.assign(label=y)
    kinds = [
        str(from_table(table, numeric=named).X["region_code"].dtype)
        for named in ((), ["region_code"], "all")
    ]
    assert kinds == ["category", "float64", "float64"]


@pytest.mark.parametrize(
    ("datasets", "part"), [(["haberman"], []), (["haberman", "wine_multi"], [["wine_multi"]])]
)
def test_the_multiclass_board_takes_only_such_data_sets(bench, datasets, part):
    bench.write(
        "experiment/board.yaml",
        """\
        # @package _global_
        defaults: [leaderboard, _self_]
        parts:
          multiclass:
            [+experiment=leaderboard_multiclass, "methods=[none]", "classifiers=[c45,cart]"]
        """,
    )
    settings = ["+experiment=board", "n_jobs=1", *only("none", "c45,cart")]
    assert bench.run(" ".join([*settings, f"datasets=[{','.join(datasets)}]"])) == 0, bench.stderr
    assert (bench.folder / "out/multiclass").exists() == bool(part)
    from_python = benchmark(datasets, overrides=settings, config_dir="mine", verbose=False)
    for results in (read_results("out"), from_python.results):
        assert [list(each.manifest.datasets) for each in results.with_parts()] == [datasets, *part]


def test_a_multiclass_board_of_two_class_data_is_refused(bench):
    assert bench.run("+experiment=leaderboard_multiclass datasets=[haberman]") == 2
    assert "more than two classes" in bench.stderr


def test_an_ensemble_that_resamples_is_not_advised_as_no_resampling():
    overrides = [*SMALL, *only("none", "easy_ensemble")]
    overrides += ["classifiers.easy_ensemble.estimator.n_estimators=2"]
    advice = compare(*orders(0), overrides=overrides, verbose=False).recommendation
    assert advice.resamples and advice.headline.startswith("Use EasyEnsemble")


def three_classes(rows=150):
    y = np.arange(rows) % 3
    return np.random.default_rng(0).normal(10 * y[:, None], 1, (rows, 2)), y


def test_a_class_that_is_absent_from_the_test_rows_counts_only_if_it_is_predicted():
    y, rng = np.repeat([0, 2], 10), np.random.default_rng(0)
    for predicted in (y, rng.choice([0, 2], 20), rng.integers(0, 4, 20)):
        fold = Predictions(y, predicted, classes=(0, 1, 2, 3))
        for name, plain in (("f1", f1_score), ("precision", precision_score)):
            expected = plain(y, predicted, average="macro", zero_division=0)
            assert METRICS[name].compute(fold) == pytest.approx(expected)


def test_test_rows_may_lack_a_class():
    X, y = three_classes()
    train, test = np.arange(90), np.flatnonzero(y[90:] < 2) + 90
    overrides = ["n_jobs=1", "protocol.scaler=null"]
    options = {"cv": [(train, test)], "seeds": [0], "overrides": overrides, "verbose": False}
    [row] = benchmark(
        (X, y), None, [LogisticRegression()], metrics=["neg_log_loss"], **options
    ).scores.to_dict("records")
    shares = LogisticRegression().fit(X[train], y[train]).predict_proba(X[test])
    assert (row["f1"], row["precision"]) == (1, 1)
    assert row["neg_log_loss"] == pytest.approx(-log_loss(y[test], shares, labels=[0, 1, 2]))

    options = {"test": (X[test], y[test]), "overrides": [*PLAIN, *only("none", "logistic")]}
    for metric, basis in (("f1", "its score on the test rows"), ("gmean", "comes from validation")):
        advice = compare(X[train], y[train], metric=metric, **options, verbose=False).recommendation
        assert advice.score == 1 and advice.decision.rows == len(test)
        assert basis in str(advice) and "no case of '2'" in str(advice)


def test_a_new_built_in_metric_is_one_entry_and_spoils_no_folder(bench, monkeypatch):
    settings = "datasets=[haberman] methods=[none] classifiers=[logistic]"
    assert bench.run(settings) == 0

    def jaccard(counts):
        return counts.reported(counts.hits / (counts.called + counts.actual - counts.hits))

    monkeypatch.setitem(METRICS, "overlap", Metric("Overlap", jaccard))
    assert "overlap" not in read_results("out").scores
    assert bench.cli("report", "out") == 0 and bench.cli("verify", "out", "n_jobs=1") == 0
    assert bench.run(f"{settings} out=new metrics=[jaccard]") == 0
    assert bench.scores("new")["overlap"].tolist() == pytest.approx(bench.scores("new")["jaccard"])
    assert bench.run(f"{settings} out=reused reuse=out") == 0
    assert "without overlap" in " ".join(read_results("reused").manifest.notes)
    # The best cut for this metric is that for F1.
    data = load("haberman")
    for model in (BlendClassifier(), TunedThreshold(LogisticRegression())):
        cuts = [
            model.set_params(metric=name, random_state=0).fit(data.X, data.y).threshold_
            for name in ("overlap", "f1")
        ]
        assert cuts[0] == cuts[1]

    monkeypatch.undo()
    manifest = json.loads((bench.folder / "new/manifest.json").read_text())
    assert manifest["config"]["built_in_metrics"]["overlap"]["label"] == "Overlap"
    assert bench.cli("report", bench.folder / "new") == 0


@pytest.mark.parametrize(
    ("fault", "message"), [("time.sleep(600)", "No result within"), ("os._exit(3)", "code 3")]
)
def test_the_finished_model_has_a_cells_isolation_and_time_limit(bench, fault, message):
    source = f"""
        import os, time
        from sklearn.naive_bayes import GaussianNB

        class Mine(GaussianNB):
            def fit(self, X, y):
                if len(X) == 240:
                    {fault}
                return super().fit(X, y)
    """
    bench.add("classifiers", "fragile", source)
    X, y = orders(0)
    X.assign(label=y).to_csv("all.csv", index=False)
    settings = [*SMALL, *only("none", "fragile"), "timeout=4"]
    assert bench.cli("compare", "all.csv", "-cd", "mine", *settings) == 2
    assert "cannot be fitted" in bench.stderr and message in bench.stderr


def test_the_finished_models_folds_are_cached(bench):
    X, y = orders(0)
    X.assign(label=y).to_csv("all.csv", index=False)
    command = ["compare", "all.csv", "--out", "out", *SMALL, *only("smote", "logistic")]
    found = []
    for cost, computed in ((5, 4), (5, 1), (2, 4)):
        assert bench.cli(*command, "--miss-cost", cost) == 0
        assert f"4 cells: {4 - computed} cached, {computed} to compute" in bench.stdout
        found.append(read_results("out").manifest.recommendation)
    assert found[0] == found[1] != found[2]


def test_fitting_the_model_leaves_the_users_random_draws_alone():
    X, y = orders(0)
    overrides = [*SMALL, *only("none", "logistic")]
    pipeline = compare(X, y, overrides=overrides, verbose=False).pipeline
    np.random.seed(5)
    pipeline.fit(X, y)
    assert np.random.random() == np.random.RandomState(5).random()
