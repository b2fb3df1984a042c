import pickle
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from imbench.datasets import from_table
from imbench.runner import compare
from imbench.runner.comparing.picking import hold_contest, pick
from imbench.runner.config.experiment import load_experiment
from imbench.runner.config.user_folder import UserFolder

QUICK = ["classifiers=[logistic]", "n_jobs=1"]
ODD_NAME = "city'); import os #\"{0}"


def customers(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "customer_id": np.arange(rows),
            "spend": rng.normal(50, 10, rows).round(2),
            "member": rng.random(rows) < 0.5,
            ODD_NAME: rng.choice(["Oslo", "Köln", "Lyon"], rows),
            "born": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
        }
    )
    risk = (table["spend"] - 50) / 10 + rng.normal(0, 0.8, rows)
    table["churned"] = np.where(risk > 1.6, "yes", "no")
    table.loc[3, "spend"] = np.nan
    return table


def test_a_file_gives_a_recommendation_a_page_and_a_script_that_runs(bench):
    path = bench.folder / "Kunden [2024]=é.csv"
    customers().to_csv(path, index=False)
    settings = ["classifiers=[logistic,blend]", "n_jobs=1"]
    assert bench.cli("compare", path, "--target", "churned", "--out", "out", *settings) == 0
    text = " ".join(bench.stdout.split())
    for fact in ("'yes'", "customer_id", "Do not resample", "95% interval", "Calibration"):
        assert fact in text
    assert "Do not resample" in (bench.folder / "out" / "report.html").read_text()
    assert str(bench.folder) not in (bench.folder / "out" / "manifest.json").read_text()

    new = customers(3000, seed=1)
    new.drop(columns="churned").to_csv("new.csv", index=False)
    command = [sys.executable, "out/pipeline.py", path, "new.csv"]
    predicted = np.array(subprocess.check_output(command, text=True).split(), dtype=int)
    assert (predicted == (new["churned"] == "yes")).mean() > 0.7
    assert predicted[new["churned"] == "yes"].mean() > 0.5
    assert bench.cli("verify", "out", "--sample", 3, "n_jobs=1") == 0


def test_ways_of_saving_a_file_give_the_same_scores(bench):
    table = customers()
    table.to_csv("plain.csv", index=False)
    table.to_excel("book.xlsx", index=False, startrow=2)
    table.to_parquet("table.parquet")
    table.to_csv("wide.txt", index=False, sep="\t", encoding="utf-16")
    german = table.assign(churned=" " + table["churned"].str.upper())
    text = german.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y", na_rep="N/A")
    (bench.folder / "german.csv").write_bytes(f"Kunden\n\n{text}\n\n".encode("cp1252"))
    scores = []
    settings = ["--overwrite", "methods=[smote]", "~outputs.curves", "~outputs.decision", *QUICK]
    for name in ("plain.csv", "book.xlsx", "table.parquet", "wide.txt", "german.csv"):
        assert bench.cli("compare", name, "--out", "out", "cache=null", *settings) == 0
        scores.append(bench.scores())
        pd.testing.assert_frame_equal(scores[-1], scores[0], check_exact=True)


@pytest.mark.parametrize("method", ["smote", "tuned_threshold"])
def test_the_pipeline_fits_the_data_as_given_and_equals_the_script(bench, method):
    table = customers()
    X, y = table.drop(columns="churned"), table["churned"].map({"yes": "gone", "no": "stays"})
    overrides = [*QUICK, f"methods=[{method}]", "classifiers=[knn]"]
    result = compare(X, y, metric="f1", overrides=overrides, verbose=False)
    assert [path.name for path in bench.folder.iterdir()] == ["mine"]
    fitted = pickle.loads(pickle.dumps(clone(result.pipeline).fit(X, y)))
    assert (fitted.predict(X)[y == "gone"] == "gone").mean() > 0.5
    (bench.folder / "script.py").write_text(result.code)
    scripted = runpy.run_path("script.py")["pipeline"].fit(X, y)
    assert (scripted.predict(X) == fitted.predict(X)).all()


def test_noise_gets_chance_performance_and_no_resampling():
    rng = np.random.default_rng(0)
    result = compare(rng.random((500, 8)), rng.random(500) < 0.1, overrides=QUICK, verbose=False)
    found = result.recommendation
    assert (found.resamples, found.has_signal) == (False, False)
    assert found.headline.startswith("Do not resample") and "chance" in found.headline
    assert found.interval[0] < 0.5
    assert result.scores.groupby("method")["gmean"].mean().max() > 0.4  # the trap


@pytest.mark.parametrize("kind", ["duplicates", "named group", "recurring identifier"])
def test_related_rows_do_not_inflate_the_scores(kind):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(120), 4)
    X = pd.DataFrame(rng.random((120, 5))[patient], columns=list("abcde"))
    y = (rng.random(120) < 0.25)[patient]
    if kind != "duplicates":
        X += rng.normal(0, 1e-3, X.shape)
    if kind == "recurring identifier":
        X["patient_id"] = patient
    groups = patient if kind == "named group" else None
    overrides = [*QUICK, "methods=[none]", "classifiers=[cart]"]
    assert (
        compare(X, y, groups=groups, overrides=overrides, verbose=False).scores["auc"].mean() < 0.65
    )


def test_small_inputs_that_break_other_tools(bench):
    rng = np.random.default_rng(0)
    X = np.vstack([rng.random((60, 2)), rng.random((6, 2)) + 5])
    overrides = [*QUICK, "methods=[smote]"]
    six = compare(X, np.arange(66) < 60, overrides=overrides, verbose=False).scores
    assert set(six["status"]) == {"ok"} and six["message"].str.contains("k_neighbors=5").all()

    X = np.vstack([X, rng.random((14, 2)) + 5])
    overrides = [*QUICK, "methods=[borderline_smote]"]
    far_apart = compare(X, np.arange(80) < 60, overrides=overrides, verbose=False).scores
    assert set(far_apart["status"]) == {"unchanged"}

    line = np.arange(400.0)[:, None] + rng.random((400, 1))
    overrides = [*QUICK, "methods=[kmeans_smote]"]
    scattered = compare(line, np.arange(400) % 20 == 0, overrides=overrides, verbose=False)
    assert set(scattered.scores["status"]) == {"fallback"}


@pytest.mark.parametrize(
    ("change", "arguments", "advice"),
    [
        (lambda t: t, ["--target", "churn"], "'churned'"),
        (lambda t: t.assign(churned="no"), [], "one class"),
        (lambda t: t, ["--target", ODD_NAME, "--top", "0.1"], "--positive"),
        (lambda t: t, ["--top", "2"], "between 0 and 1"),
        (lambda t: t, ["--top", "0.1", "--miss-cost", "5"], "only one"),
        (lambda t: t, ["--baseline", ODD_NAME], "must hold numbers"),
        (lambda t: t, ["--test", "data.csv"], "names the training file"),
        (
            lambda t: t.assign(step=t["churned"].rank(method="first")),
            ["--target=churned"],
            "--time",
        ),
        (lambda t: t.assign(churned=t.index < 3), [], "too few positive rows"),
        (lambda t: t.assign(spend=t["spend"] / 0), [], "infinite"),
        (lambda t: t.iloc[:0, :0], [], "empty"),
        (lambda t: t, ["--metric", "f2"], "unknown metric"),
        (lambda t: t, ["protocol=holdout"], "at least 3 folds"),
    ],
)
def test_bad_input_gets_one_message(bench, change, arguments, advice):
    change(customers()).to_csv("data.csv", index=False)
    assert bench.cli("compare", "data.csv", *arguments) == 2
    [line] = bench.stderr.splitlines()
    assert advice in line


def test_what_is_left_out_on_large_data_is_said():
    data = from_table(customers())
    overrides = [
        *QUICK,
        "methods=[none]",
        "classifiers=[logistic,svm]",
        "classifiers.svm.max_rows=99",
    ]
    assert "left out above 99 rows" in str(
        compare(data.X, data.y, overrides=overrides, verbose=False)
    )


def picked(means, aucs=0.9, **masks):
    """From each option's mean score and AUC, which are the same in all five folds."""
    scores = np.array(means)[:, None, None] * np.ones((1, 5))
    aucs = np.reshape(aucs, (-1, 1, 1)) * np.ones_like(scores)
    names = ("useful", "keeps_rows", "preferred")
    return pick(
        scores, aucs, 1 / 4, *(np.array(masks.get(n, [1] * len(means)), dtype=bool) for n in names)
    )


def test_the_best_of_the_preferred_options_that_qualify_is_picked():
    means = [0.7, 0.9, 0.8]
    assert picked(means).place == 1
    assert picked(means, useful=[1, 0, 1]).place == 2
    found = picked(means, preferred=[1, 0, 0])
    assert (found.place, found.best, found.has_signal) == (0, 1, True)
    assert picked(means, preferred=[1, 0, 0], useful=[0, 1, 1]).place == 1


def test_without_a_signal_the_best_option_that_keeps_the_rows_is_picked():
    found = picked([0.01, 0.45, 0.6], aucs=0.5, keeps_rows=[1, 1, 0])
    assert (found.has_signal, found.place) == (False, 1)


def test_an_option_that_cannot_rank_is_not_picked_on_anothers_signal():
    found = picked([0.6, 0.5], aucs=[0.5, 0.8], preferred=[1, 0])
    assert (found.place, found.has_signal) == (1, True)


@pytest.mark.parametrize(
    ("rival", "is_forward", "expected"),
    [("logistic", False, "blend"), ("logistic", True, "logistic"), ("cart", False, "cart")],
)
def test_only_time_or_an_added_option_overrules_the_blend(rival, is_forward, expected):
    lists = ["datasets=[wine]", "methods=[none]", f"classifiers=[{rival},blend]"]
    config = load_experiment(["+experiment=compare", *lists], UserFolder())[0].config
    table = pd.DataFrame({"classifier": np.repeat([rival, "blend"], 5), "method": "none"})
    table = table.assign(gmean=np.repeat([0.8, 0.75], 5), auc=0.9)
    assert hold_contest(config, table, is_forward).picked == ("none", expected)


def test_the_quoted_score_is_not_inflated_by_the_picking():
    rng = np.random.default_rng(0)
    quoted, naive, false_alarms = [], [], 0
    masks = np.ones((3, 20), dtype=bool)
    for _ in range(200):
        scores = rng.normal(0.7, 0.05, (20, 1, 5))  # all options are equally good
        found = pick(scores, scores, 1 / 4, *masks)
        quoted.append(found.expected.mean)
        naive.append(scores[found.place].mean())
        false_alarms += pick(scores, scores - 0.2, 1 / 4, *masks).has_signal
    assert np.mean(naive) > 0.71
    assert np.mean(quoted) == pytest.approx(0.7, abs=0.005)
    assert false_alarms <= 10
