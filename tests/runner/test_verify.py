import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from imbench.results.config import Config
from imbench.runner.backends import processor
from imbench.runner.blueprints.trust import untrusted_code
from imbench.runner.config.experiment import load_experiment
from imbench.runner.config.user_folder import UserFolder

PUBLISHED = Path(__file__).parents[2] / "results" / "published"


def edit_score(folder, row):
    scores = pd.read_csv(folder / "scores.csv", dtype=str, keep_default_na=False)
    scores.loc[row, "gmean"] = "0.123"
    scores.to_csv(folder / "scores.csv", index=False)


@pytest.mark.parametrize(("folder", "cells"), [("papers", 60), ("leaderboard", 200)])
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


def untrusted(estimator=None, grid=None, loader=None):
    methods = {"m": {"estimator": estimator, "grid": grid or {}}}
    return untrusted_code(
        Config(methods=methods, datasets={"d": {"loader": loader}} if loader else {})
    )


@pytest.mark.parametrize(
    "target", ["os.getcwd", "sklearn.base.platform.system", "sklearn.base.clone"]
)
def test_only_the_libraries_estimators_are_trusted(target):
    known = {"_target_": "sklearn.svm.SVC"}
    assert untrusted(known, {"C": [1], "kernel": ["rbf", "linear"]}) == []
    assert untrusted(known, {"C": [1, {"_target_": target}]}) == [target]
    assert untrusted(loader={"_target_": target}) == [target]


CALL = ["os", "mkdir", {"path": "made"}]
CHAIN = {
    "_target_": "imblearn.pipeline.Pipeline",
    "steps": [["a", {"_target_": "imblearn.over_sampling.SMOTE"}]],
}


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        ({"_target_": "smote_variants.SMOTE_IPF", "classifier": CALL}, None),
        ({"_target_": "smote_variants.SMOTE_IPF"}, {"classifier": [CALL]}),
        ({"_target_": "smote_variants.SMOTE_IPF", "classifier": {"_tuple_": CALL}}, None),
        ({"_target_": "smote_variants.SMOTE_IPF", "classifier": dict(enumerate(CALL))}, None),
        ({"_target_": "imbench.methods.SmoteVariant", "params": {"classifiers": [CALL]}}, None),
        (CHAIN | {"memory": "folder"}, None),
        (CHAIN, {"memory": ["folder"]}),
        ({"_target_": "lightgbm.LGBMClassifier", "forcedsplits_filename": "splits"}, None),
    ],
)
def test_arguments_that_would_call_or_read_something_are_not_trusted(estimator, grid):
    assert untrusted(CHAIN) == untrusted({"_target_": "smote_variants.SMOTE_IPF", "k": 3}) == []
    assert untrusted(estimator, grid)


def test_every_shipped_config_is_trusted():
    groups = ("datasets", "methods", "classifiers")
    names = {group: UserFolder().options(group) for group in groups}
    overrides = [f"{group}=[{','.join(names[group])}]" for group in groups]
    assert untrusted_code(load_experiment(overrides, UserFolder())[0].config) == []


def test_a_file_outside_the_working_folder_is_read_only_when_trusted(bench, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "d.csv"
    pd.DataFrame({"x": [i % 7 for i in range(60)], "y": [0, 0, 1] * 20}).to_csv(
        elsewhere, index=False
    )
    assert bench.run(f"datasets=[{elsewhere}] methods=[none] classifiers=[cart]") == 0
    path = bench.folder / "out" / "manifest.json"
    assert str(elsewhere.parent) not in path.read_text()
    assert bench.cli("verify", "out", "--data", elsewhere.parent, "n_jobs=1") == 0
    honest = path.read_text()
    for named in (elsewhere, f"../{elsewhere.parent.name}/d.csv"):
        path.write_text(honest.replace('"file": "d.csv"', f'"file": "{named}"'))
        assert bench.cli("verify", "out") == 2
        assert "--trust" in bench.stderr
        assert bench.cli("verify", "out", "--trust", "n_jobs=1") == 0


def test_class_weights_by_label_survive_the_manifest(bench):
    weighted = "{_target_: sklearn.svm.SVC, class_weight: {0: 1, 1: 5}}"
    bench.write("classifiers/heavy.yaml", f"heavy: {{estimator: {weighted}}}")
    assert bench.run("datasets=[haberman] methods=[none] classifiers=[heavy,plain_svm]") == 0
    recall = bench.scores().groupby("classifier")["recall"].mean()
    assert recall["heavy"] > recall["plain_svm"] + 0.3
    assert bench.cli("verify", "out", "n_jobs=1") == 0


@pytest.mark.skipif(processor.named("avx2").blas != "Haswell", reason="needs OpenBLAS and AVX2")
def test_the_recorded_blas_kernel_is_the_one_that_runs_and_verifies(bench):
    source = """
        import warnings, threadpoolctl
        class Mine:
            def fit_resample(self, X, y):
                kernels = {each.get("architecture") for each in threadpoolctl.threadpool_info()}
                return (X, y) if kernels <= {"Haswell", None} else (X[::2], y[::2])
        """
    bench.add("methods", "probe", source)
    grid = "datasets=[wine] methods=[probe] classifiers=[cart] protocol=holdout"
    assert bench.run(f"{grid} processor=avx2") == 0
    assert bench.scores()["status"].tolist() == ["unchanged"]
    assert json.loads(Path("out/manifest.json").read_text())["machine"]["blas"] == "Haswell"
    assert bench.cli("verify", "out", "--trust", "-cd", "mine", "n_jobs=1") == 0


def test_a_processor_that_this_machine_cannot_be_is_not_asked_for():
    here = processor.native()
    assert processor.nearest({}) == processor.nearest(here.record) == here
    assert processor.nearest(here.record | {"architecture": "other", "blas": "Nehalem"}) == here
    assert processor.nearest(here.record | {"blas": "Future", "numba": "future"}).environment == {}


def test_classes_merged_under_a_number_survive_the_manifest(bench):
    labels = [10, 2, 3, 9] * 15
    pd.DataFrame({"x": [i % 7 + i / 99 for i in range(60)], "y": labels}).to_csv(
        "d.csv", index=False
    )
    bench.write("datasets/d.yaml", "d: {file: ../../d.csv, merge_classes: {9: [3, 9]}}")
    assert bench.run("datasets=[d,automobile_multi] methods=[none] classifiers=[cart]") == 0
    assert bench.cli("verify", "out", "-cd", "mine", "n_jobs=1") == 0, bench.stdout + bench.stderr
