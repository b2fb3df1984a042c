"""What a rerun computes, and what it does not."""

import json

import numpy as np
import pandas as pd
import pytest

from imbench.runner.blueprints.finder import CodeFinder

JITTER = """
    from noise_level import LEVEL
    class Mine:
        def fit_resample(self, X, y):
            return X + LEVEL * y[:, None], y
    """


def test_a_rerun_computes_only_what_is_missing_or_changed(bench):
    bench.add("methods", "jitter", JITTER)
    bench.write("methods/noise_level.py", "LEVEL = 0.1")
    grid = "datasets=[glass] methods=[smote] classifiers=[knn]"

    def computed(settings):
        assert bench.run(f"{grid} {settings}") == 0
        return int(bench.stdout.split(" to compute")[0].split()[-1])

    assert computed("") == 5
    first = (bench.folder / "out" / "scores.csv").read_bytes()
    assert computed("n_jobs=2 timeout=99") == 0
    assert (bench.folder / "out" / "scores.csv").read_bytes() == first
    assert computed("methods.smote.label=Renamed") == 0
    assert computed("+methods=[jitter]") == 5
    before = bench.scores()

    bench.write("methods/noise_level.py", "LEVEL = 0.9")
    assert computed("+methods=[jitter]") == 5
    changed = bench.scores()["auc"] != before["auc"]
    assert set(before.loc[changed, "method"]) == {"jitter"}
    assert computed("methods.smote.estimator.k_neighbors=2") == 5
    assert computed("protocol.scaler=null") == 5


def test_other_data_under_the_same_file_name_are_recomputed(bench):
    path = bench.folder / "mine" / "datasets" / "d.csv"
    bench.write("datasets/d.yaml", f"d: {{file: {path}, target: y}}")
    y = np.arange(60) % 3 == 0
    noise = np.random.default_rng(0).random(60)
    for signal, at_least, at_most in ((0, 0, 0.8), (5, 1, 1)):
        pd.DataFrame({"x": noise + signal * y, "y": y}).to_csv(path, index=False)
        assert bench.run("datasets=[d] methods=[none] classifiers=[cart]") == 0
        assert at_least <= bench.scores()["gmean"].mean() <= at_most
    manifest = (bench.folder / "out" / "manifest.json").read_text()
    assert str(bench.folder) not in manifest
    assert json.loads(manifest)["datasets"]["d"]["positives"] == 20


def test_the_code_version_follows_imports_through_the_lazy_package():
    find_code = CodeFinder().find
    somo, smote = (find_code([f"imbench.methods.{name}"]) for name in ("SOMO", "CappedSMOTE"))
    assert somo.digest != smote.digest
    assert "smote-variants" in find_code(["smote_variants.Lee"]).libraries
    assert "smote-variants" not in smote.libraries
    assert {"numpy", "scikit-learn", "numba"} <= somo.libraries.keys()


def test_a_pick_reports_the_best_of_the_sweep_and_is_called_optimistic(bench):
    grid = "datasets=[haberman] methods=[smote] classifiers=[cart]"
    assert bench.run(f"{grid} methods.smote.sweep={{k_neighbors:[1,3,9]}}") == 0
    means = bench.scores().groupby("method")["gmean"].mean()
    assert bench.run(f"{grid} methods.smote.pick={{k_neighbors:[1,3,9]}}") == 0
    assert "15 cached, 0 to compute" in bench.stdout
    scores = bench.scores()
    picked = json.loads(scores["params"][0])["picked"]["k_neighbors"]
    assert means.nunique() == 3
    assert f"smote[k_neighbors={picked}]" == means.idxmax()
    assert scores["gmean"].mean() == pytest.approx(means.max())
    assert "optimistic" in bench.stdout.lower()
    assert bench.cli("verify", "out", "--sample", 2, "n_jobs=1") == 0
    assert "Recomputed 2 of 5" in bench.stdout
