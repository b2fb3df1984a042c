import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from imbench.runner.trust import untrusted_targets

PUBLISHED = Path(__file__).parents[2] / "results" / "published"


def edit_score(folder, row):
    scores = pd.read_csv(folder / "scores.csv", dtype=str, keep_default_na=False)
    scores.loc[row, "gmean"] = "0.123"
    scores.to_csv(folder / "scores.csv", index=False)


# Few from the leaderboard: on its discrete data, BLAS breaks some ties by the processor.
@pytest.mark.parametrize(("folder", "cells"), [("papers", 60), ("leaderboard", 10)])
def test_the_published_results_verify(bench, folder, cells):
    assert bench.cli("verify", PUBLISHED / folder, "--sample", cells, "--seed", 0) == 0, (
        bench.stdout
    )
    assert f"Recomputed {cells} of" in bench.stdout


def test_a_published_result_fails_once_a_score_is_edited(bench):
    copy = shutil.copytree(PUBLISHED / "papers" / "dpec_table2", bench.folder / "copy")
    edit_score(copy, row=7)
    assert bench.cli("verify", copy, "--sample", 1, "n_jobs=1") == 1
    assert "scores.csv has changed" in bench.stdout


def test_each_difference_is_named_with_the_versions_that_differ(bench):
    assert bench.run("datasets=[glass] methods=[smote] classifiers=[knn]") == 0
    assert bench.cli("verify", "out", "n_jobs=1") == 0
    assert "0 cached, 5 to compute" in bench.stdout

    edit_score(bench.folder / "out", row=3)
    path = bench.folder / "out" / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["versions"]["numpy"] = "1.0"
    manifest["config"]["seeds"] = [0, 1]
    path.write_text(json.dumps(manifest))
    assert bench.cli("verify", "out", "n_jobs=1") == 1
    assert "glass / smote / knn, seed 0, fold 3: gmean is 0.123, recomputed 0." in bench.stdout
    assert "seed 1, fold 0: missing from scores.csv" in bench.stdout
    assert "numpy was 1.0" in bench.stdout


def test_a_users_class_runs_only_when_trusted(bench):
    source = "open('imported', 'w').close()\nclass Mine:\n    fit_resample = lambda _, X, y: (X, y)"
    bench.add("methods", "own", source)
    assert bench.run("datasets=[wine] methods=[own] classifiers=[cart]") == 0
    (bench.folder / "imported").unlink()
    assert bench.cli("verify", "out", "--config-dir", "mine") == 2
    assert "own.Mine" in bench.stderr and "--trust" in bench.stderr
    assert not (bench.folder / "imported").exists()
    assert bench.cli("verify", "out", "--config-dir", "mine", "--trust", "n_jobs=1") == 0


@pytest.mark.parametrize(
    "target",
    [
        "os.getcwd",
        "sklearn.base.platform.system",
        "sklearn.base.clone",
        "sklearn.pipeline.Pipeline",
    ],
)
def test_only_the_libraries_estimators_are_trusted(target):
    known = {"_target_": "sklearn.svm.SVC"}
    config = {"datasets": {}, "methods": {"m": {"estimator": known, "grid": {"C": [1]}}}}
    assert untrusted_targets(config) == []
    config["methods"]["m"]["grid"]["C"].append({"_target_": target})
    assert untrusted_targets(config) == [target]
    assert untrusted_targets({"datasets": {"d": {"loader": {"_target_": target}}}}) == [target]
