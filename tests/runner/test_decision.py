"""The model that compare ships: it is the evaluated one, and it serves the user's purpose."""

import runpy

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from imbench.methods.folds import forward_folds
from imbench.methods.metrics import Predictions
from imbench.runner import compare
from imbench.runner.comparing.held_out import beats_chance_over_time
from imbench.runner.comparing.operating import OperatingPoint
from imbench.runner.comparing.saved_model import load_model

# Drawing every figure would be most of a test's time.
PLAIN = ["n_jobs=1", "~outputs.curves", "~outputs.decision"]


def only(method, classifier="logistic"):
    return [*PLAIN, f"methods=[{method}]", f"classifiers=[{classifier}]"]


def payments(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "payment_id": [f"{seed:02}{i:05}" for i in range(rows)],
            "amount": rng.normal(0, 1, rows).round(3),
            "noise": rng.normal(0, 1, rows).round(3),
            "city": rng.choice(["Oslo", "Lyon", "Riga"], rows),
        }
    )
    is_fraud = rng.random(rows) < 1 / (1 + np.exp(3 - 2 * table["amount"]))
    return table.assign(label=np.where(is_fraud, "fraud", "ok"))


def split(table):
    return table.drop(columns="label"), table["label"]


def with_structure(table, kind):
    rng = np.random.default_rng(1)
    if kind == "time":
        days = pd.to_timedelta(rng.integers(0, 200, len(table)), "D")
        return table.assign(paid=pd.Timestamp("2024-01-01") + days), []
    name = {"group": "shop", "identifier": "patient_id"}[kind]
    table = table.assign(**{name: rng.integers(0, 150, len(table))})
    return table, ["--group", name] * (kind == "group")


@pytest.mark.parametrize(
    ("kind", "method", "classifier"),
    [
        ("group", "tuned_threshold", "logistic"),
        ("identifier", "none", "blend"),
        ("time", "smote", "logistic"),
    ],
)
def test_every_form_of_the_model_predicts_what_was_evaluated(bench, kind, method, classifier):
    table, flags = with_structure(payments(400), kind)
    table.loc[::7, "label"] = table["label"].str.upper() + " "
    table.to_csv("all.csv", index=False)
    settings = only(method, classifier)
    assert bench.cli("compare", "all.csv", "--out", "out", *flags, *settings) == 0
    assert ("forward in time" in bench.stdout) == (kind == "time")

    # Fitted on a fold's training rows, the script gives that fold's stored predictions.
    fold = pd.read_parquet("out/predictions.parquet").query("fold == 2")
    tested = table.iloc[fold["row"]]
    is_training = table["paid"] < tested["paid"].min() if kind == "time" else None
    training = table.drop(tested.index) if is_training is None else table[is_training]
    script = runpy.run_path("out/pipeline.py")["pipeline"]
    refitted = clone(script).fit(*split(training))
    assert (refitted.predict(tested) == "fraud").tolist() == (fold["predicted"] == 1).tolist()
    risk = refitted.predict_proba(tested)[:, 0]
    assert np.array_equal(np.argsort(risk), np.argsort(fold["score"].to_numpy()))

    X, y = split(table)
    groups = X["shop"] if kind == "group" else None
    drop = ["shop"] * (kind == "group")
    result = compare(X, y, groups=groups, drop=drop, overrides=settings, verbose=False)
    new = with_structure(payments(200, seed=1), kind)[0].drop(columns="label")
    new.to_csv("new.csv", index=False)
    assert bench.cli("predict", "out", "new.csv", "--out", "scored.csv") == 0
    scored = pd.read_csv("scored.csv", dtype={"payment_id": "str"})
    assert scored["payment_id"].tolist() == new["payment_id"].tolist()
    for model in (result.model, result.pipeline.fit(X, y), script.fit(X, y), load_model("out")):
        assert model.classes_.tolist() == ["fraud", "ok"]
        assert model.predict(new).tolist() == scored["prediction"].tolist()
        np.testing.assert_allclose(model.predict_proba(new)[:, 0], scored["probability"])
    assert bench.cli("verify", "out", "--sample", 1, "n_jobs=1") == 0


def test_groups_that_are_in_no_column_reach_a_later_fit():
    X, y = split(payments(300))
    groups = np.arange(300) // 6
    result = compare(X, y, groups=groups, overrides=only("tuned_threshold"), verbose=False)
    expected = result.model.predict_proba(X)
    np.testing.assert_allclose(clone(result.pipeline).fit(X, y).predict_proba(X), expected)
    coded = clone(result.pipeline).fit(result.data.X, result.data.y)
    np.testing.assert_allclose(coded.predict_proba(X)[:, ::-1], expected)
    with pytest.warns(UserWarning, match="groups="):
        result.pipeline.fit(X[:200], y[:200])


@pytest.mark.parametrize("point", [{"miss_cost": 9}, {"top": 0.05}, {"min_precision": 0.6}])
def test_the_operating_point_holds_on_new_rows_although_the_pick_resamples(point):
    X, y = split(payments(2500))
    result = compare(X, y, **point, overrides=only("random_under"), verbose=False)
    new, labels = split(payments(20_000, seed=1))
    is_fraud, flagged = labels == "fraud", result.model.predict(new) == "fraud"
    risk, true_risk = result.model.predict_proba(new)[:, 0], 1 / (1 + np.exp(3 - 2 * new["amount"]))
    assert np.abs(risk - true_risk).mean() < 0.03
    if "miss_cost" in point:
        assert (flagged == (risk > 0.1)).all()
    elif "top" in point:
        assert flagged.mean() == pytest.approx(0.05, abs=0.012)
    else:
        assert 0.58 < is_fraud[flagged].mean() < 0.72
    quoted = result.recommendation.decision
    assert quoted.rows == 2500
    assert quoted.caught / quoted.positives == pytest.approx(flagged[is_fraud].mean(), abs=0.07)
    assert f"catches {1000 * quoted.caught / 2500:.0f} of the" in str(result)
    assert next(iter(quoted.importance)) == "amount"


def test_the_precise_threshold_is_the_lowest_with_a_margin():
    y = np.repeat([1, 0, 1, 0], [20, 5, 5, 70])
    risk = np.linspace(0.99, 0, 100)
    probabilities = np.column_stack([1 - risk, risk])
    flagged = [
        OperatingPoint(min_precision=wanted).rule(y, probabilities).choose(probabilities).sum()
        for wanted in (0.7, 0.8, 0.99)
    ]
    # 25 of 30 is 0.83, but a standard error below it is 0.75. No threshold is sure of 0.99.
    assert flagged == [30, 20, 20]


@pytest.mark.parametrize("metric", ["average_precision", "recall", "precision", "neg_log_loss"])
def test_no_metric_gives_a_model_that_flags_nobody_or_everybody(metric):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 3))
    y = rng.random(1500) < 1 / (1 + np.exp(3.5 - X[:, 0]))
    settings = only("none,class_weight,tuned_threshold")
    result = compare(X, y, metric=metric, overrides=settings, verbose=False)
    assert 0.02 < result.model.predict(X).mean() < 0.6
    assert result.recommendation.metric == metric


def test_drift_is_not_taken_for_skill():
    rng = np.random.default_rng(0)
    spell = np.arange(900) // 15
    X = pd.DataFrame(rng.normal(size=(60, 3))[spell] + rng.normal(0, 0.01, (900, 3)))
    X["date"] = pd.date_range("2024-01-01", periods=900, freq="h")
    y = (rng.random(60) < 0.3)[spell]
    forward = compare(X, y, overrides=only("none", "cart"), verbose=False)
    assert forward.recommendation.score < 0.6 and "date" not in forward.data.X
    shuffled = compare(X, y, time="none", overrides=only("none", "cart"), verbose=False)
    assert shuffled.recommendation.score > 0.9


def test_blocks_of_time_tell_skill_from_slowly_changing_noise():
    rng = np.random.default_rng(0)
    found = []
    for skill in [0] * 20 + [3]:
        y = np.repeat(rng.random(40) < 0.3, 10).astype(int)
        score = skill * y + np.repeat(rng.normal(size=40), 10)
        found.append(beats_chance_over_time(Predictions(y, y, score, score), np.arange(400)))
    assert sum(found[:-1]) <= 2 and found[-1]


@pytest.mark.parametrize("groups", ["none", "passing", "recurring"])
def test_forward_folds_test_later_rows_of_every_class_and_of_other_groups(groups):
    rng = np.random.default_rng(0)
    time = rng.integers(0, 100, 1000).astype(float)
    y = ((rng.random(1000) < 0.1) | ((time > 40) & (time < 60))).astype(int)
    member = {"none": None, "passing": time // 7, "recurring": rng.integers(0, 20, 1000)}[groups]
    folds = forward_folds(time, y, member, 5, None)
    assert len(folds) >= 2
    for train, test in folds:
        assert time[train].max() < time[test].min()
        assert set(y[train]) == set(y[test]) == {0, 1}
        assert member is None or not set(member[train]) & set(member[test])
    tested = np.concatenate([test for _, test in folds])
    assert len(set(tested)) == len(tested)


def test_number_codes_are_categories_and_unseen_ones_are_reported(bench):
    rng = np.random.default_rng(0)
    codes = rng.choice(np.arange(10_000, 99_999), 60, replace=False)
    place = rng.integers(0, 60, 1600)
    table = pd.DataFrame({"zip": codes[place], "size": rng.random(1600)})
    table["label"] = (rng.random(1600) < np.where(place < 10, 0.6, 0.03)).astype(int)
    table[:800].to_csv("train.csv", index=False)
    table.loc[800, "zip"] = 7
    table[800:].to_csv("new.csv", index=False)
    assert bench.cli("compare", "train.csv", "--out", "out", *only("class_weight")) == 0
    assert bench.cli("predict", "out", "new.csv", "--out", "scored.csv") == 0
    assert "Unseen categories in 'zip', in 1 of 800 rows: '7'" in bench.stdout
    assert roc_auc_score(table["label"][800:], pd.read_csv("scored.csv")["probability"]) > 0.8
    assert bench.cli("verify", "out", "--sample", 1, "n_jobs=1") == 0


def test_test_rows_and_a_baseline_are_scored_but_not_learnt_from(bench):
    train, test = payments(), payments(500, seed=1)
    for table in (train, test):
        table["old"] = -table["amount"] + 3 * table["noise"]
    settings = {"baseline": "old", "overrides": only("none,class_weight"), "verbose": False}
    result = compare(*split(train), test=split(test), metric="auc", **settings)
    blind = compare(*split(train), metric="auc", **settings)
    risk, is_fraud = result.model.predict_proba(test)[:, 0], test["label"] == "fraud"
    assert np.array_equal(risk, blind.model.predict_proba(test)[:, 0])
    assert result.recommendation.score == pytest.approx(roc_auc_score(is_fraud, risk))
    rival = result.recommendation.decision.baseline
    assert rival.auc == pytest.approx(roc_auc_score(is_fraud, -test["old"]))
    assert "better than the baseline" in str(result) and "old" not in result.data.X


def test_flags_that_together_restate_the_label_are_named_in_the_advice():
    X, y = split(payments())
    for cause, name in enumerate(("stolen", "forged", "disputed")):
        X[name] = (y == "fraud") & (X.index % 3 == cause)
    advice = compare(X, y, overrides=only("none"), verbose=False).recommendation
    assert "given away by 'stolen', 'forged' and 'disputed'" in str(advice)


def test_many_classes_reach_the_page_and_the_predictions(bench):
    table = payments(300)
    table["label"] = pd.cut(table["amount"], [-9, 0.5, 1.3, 9], labels=["a", "=b", "c"]).astype(str)
    table.loc[:1, "label"] = "odd"
    table.to_csv("all.csv", index=False)
    command = ["compare", "all.csv", "--out", "out", "n_jobs=1", "classifiers=[logistic]"]
    assert bench.cli(*command) == 2 and "--drop-classes" in bench.stderr
    flags = ["--drop-classes", "odd", "--metric", "f1_macro", "methods=[tuned_threshold]"]
    assert bench.cli(*command, *flags) == 0
    page = (bench.folder / "out" / "report.html").read_text()
    assert "Of 1,000 cases it labels" in page and "Not made" not in page
    assert bench.cli("predict", "out", "all.csv", "--out", "scored.csv") == 0
    scored = pd.read_csv("scored.csv")
    assert (scored["prediction"] == table["label"].replace("=b", "'=b")).mean() > 0.9
    np.testing.assert_allclose(scored.filter(like="probability_").sum(axis=1), 1)


def test_nothing_of_the_users_is_overwritten(bench):
    payments(200).to_csv("all.csv", index=False)
    command = ["compare", "all.csv", "--out", "out", *only("none")]
    assert bench.cli(*command, "--top", "0.1") == 0
    assert bench.cli(*command) == 0
    before = (bench.folder / "all.csv").read_bytes()
    assert bench.cli("predict", "out", "all.csv", "--out", "./all.csv", "--overwrite") == 2
    (bench.folder / "notes.csv").write_text("mine\n")
    assert bench.cli("predict", "out", "all.csv", "--out", "notes.csv") == 2
    assert (bench.folder / "all.csv").read_bytes() == before
    (bench.folder / "out" / "pipeline.py").write_text("# mine")
    assert bench.cli(*command) == 2
    assert bench.cli(*command, "--overwrite") == 0

    (bench.folder / "out" / "model.skops").write_bytes(b"not a model")
    assert bench.cli("predict", "out", "all.csv") == 2 and "damaged" in bench.stderr
    skops.io.dump(payments, bench.folder / "out" / "model.skops")
    assert bench.cli("predict", "out", "all.csv") == 2 and "--trust" in bench.stderr


def test_a_pick_of_the_users_own_class_needs_trust(bench):
    source = """
        from sklearn.linear_model import LogisticRegression
        class Mine(LogisticRegression):
            pass
    """
    bench.add("classifiers", "own_model", source)
    payments(200).to_csv("all.csv", index=False)
    assert bench.cli("compare", "all.csv", "--out=out", "-cd=mine", *only("none", "own_model")) == 0
    assert bench.cli("predict", "out", "all.csv", "-cd", "mine") == 2
    assert "own_model.Mine" in bench.stderr
    assert bench.cli("predict", "out", "all.csv", "-cd", "mine", "--trust") == 0
    assert len(bench.stdout.splitlines()) == 201
