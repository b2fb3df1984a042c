"""Result folders are not lost, and can be merged and reused."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

from imbench.results.overwriting import locked
from imbench.runner import benchmark

GRID = "datasets=[wine,haberman] methods=[none,smote] classifiers=[cart]"


def test_a_second_run_into_the_same_folder_is_refused(bench):
    with locked(Path("out")):
        assert bench.run(GRID) == 2
    assert "Another imbench is writing" in bench.stderr


def test_earlier_results_and_edits_are_replaced_only_when_asked(bench):
    careful = f"{GRID} overwrite=false"
    assert bench.run(careful) == 0
    before = Path("out/scores.csv").read_bytes()
    for other in (
        "datasets=[wine]",
        "methods=[smote]",
        "seeds=[1]",
        "protocol.metric=f1",
        "name=x",
    ):
        assert bench.run(f"{careful} {other}") == 2, other
        assert "overwrite=true" in bench.stderr
    assert Path("out/scores.csv").read_bytes() == before
    assert bench.run(f"{careful} +methods=[random_over]") == 0

    Path("out/tables/t.md").write_text("polished")
    assert bench.run(f"{careful} +methods=[random_over]") == bench.cli("report", "out") == 2
    assert Path("out/tables/t.md").read_text() == "polished"
    assert bench.cli("report", "out", "--overwrite") == 0
    assert bench.run(f"{GRID} datasets=[wine]") == 0


def test_runs_without_a_name_move_their_predecessor_aside(bench):
    for dataset in ("wine", "haberman"):
        assert bench.run(f"{GRID} datasets=[{dataset}] out=null overwrite=false") == 0
    assert "run_1" in bench.stdout
    assert set(bench.scores("results/run")["dataset"]) == {"haberman"}
    assert bench.cli("report", "results/run_1") == 0 and "Wine" in bench.stdout


@pytest.mark.parametrize(
    "halves",
    [
        ("datasets=[wine]", "datasets=[credit_pool,glass_multi]"),
        ("methods=[none]", "methods=[none,smote]"),
        ("seeds=[0]", "seeds=[1]"),
    ],
)
def test_two_halves_merge_into_the_whole(bench, halves):
    whole = f"{GRID} datasets=[wine,credit_pool,glass_multi] seeds=[0,1] protocol.split.folds=2"
    whole += " outputs.t={kind:scores}"
    for out, half in zip(("whole", "a", "b"), ("", *halves), strict=True):
        assert bench.run(f"{whole} {half} out={out}") == 0
    assert bench.cli("merge", "a", "b", "--out", "both") == 0
    merged = bench.scores("both")
    assert set(merged.pop("origin")) == {"a", "b"}
    pd.testing.assert_frame_equal(merged, bench.scores("whole"), check_exact=True)
    for name in ("tables/t.md", "tables/t.csv", "tables/statistics.csv", "curves.csv"):
        assert Path("both", name).read_bytes() == Path("whole", name).read_bytes(), name
    assert list(json.loads(Path("both/manifest.json").read_text())["origins"]) == ["a", "b"]
    assert bench.cli("verify", "both", "n_jobs=1") == 0


def test_cells_that_no_folder_ran_are_marked(bench):
    assert bench.run(f"{GRID} datasets=[wine] out=a") == 0
    assert bench.run(f"{GRID} methods=[none] datasets=[haberman] out=b") == 0
    assert bench.cli("merge", "a", "b", "--out", "both") == 0
    absent = bench.scores("both").query("status == 'skipped'")
    assert set(absent["dataset"] + absent["method"]) == {"habermansmote"}
    assert bench.cli("verify", "both", "n_jobs=1") == 0
    assert (
        bench.cli("merge", "a", "b", "--out", "both")
        == bench.cli("merge", "a", "b", "--out", "a")
        == 2
    )


def test_merging_refuses_what_does_not_belong_together(bench):
    source = """
        import os
        class Mine:
            def fit_resample(self, X, y):
                first = int(os.environ["SKIP"])
                return X[first:], y[first:]
        """
    bench.add("methods", "own", source)
    grid = f"{GRID} methods=[own,smote] datasets=[wine] cache=null"
    others = {
        "protocol.scaler=null": "protocol.scaler",
        "methods.smote.estimator.k_neighbors=2": "other parameters",
        "datasets.wine.drop=[alcohol] datasets.wine.hash=null": "other data",
        "": "conflict",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKIP", "1")
        assert bench.run(f"{grid} out=a") == 0
        patch.setenv("SKIP", "9")
        for other, advice in others.items():
            assert bench.run(f"{grid} {other} out=b") == 0, bench.stderr
            assert bench.cli("merge", "a", "b", "--out", "both") == 2
            assert advice in bench.stderr and not Path("both").exists()


def test_reuse_takes_matching_cells_and_computes_the_rest(bench):
    wider = f"{GRID} +methods=[random_over] cache=null"
    assert bench.run(f"{GRID} out=earlier seeds=[0,1,2]") == bench.run(f"{wider} out=whole") == 0
    assert bench.run(f"{wider} reuse=earlier") == 0
    assert "20 cells were reused from earlier" in bench.stdout and "all agree" in bench.stdout
    scores = bench.scores()
    assert (scores.pop("origin").isna() == (scores["method"] == "random_over")).all()
    pd.testing.assert_frame_equal(scores, bench.scores("whole"), check_exact=True)
    assert json.loads(Path("out/manifest.json").read_text())["config"]["focus"] == "random_over"
    assert bench.cli("verify", "out", "n_jobs=1") == 0

    for change, reused in {
        "methods.smote.estimator.k_neighbors=2": 10,
        "protocol.scaler=null": 0,
        "protocol.split.folds=4": 0,
        "seeds=[7]": 0,
        "stress={label_noise:[0.1]}": 0,
    }.items():
        assert bench.run(f"{GRID} reuse=earlier {change}") == 0
        assert bench.scores().get("origin", pd.Series()).notna().sum() == reused, change
    renamed = benchmark(
        {"w": "wine"}, {"s": "smote"}, ["cart"], seeds=[1], reuse="earlier", verbose=False
    )
    assert set(renamed.scores["origin"]) == {"earlier"}


def test_reuse_says_when_this_machine_disagrees_and_never_takes_users_code(bench):
    bench.add("methods", "own", "class Mine:\n    fit_resample = lambda _, X, y: (X[1:], y[1:])")
    grid = f"{GRID} +methods=[own]"
    assert bench.run(f"{grid} out=earlier methods.smote.estimator.k_neighbors=1") == 0
    manifest = Path("earlier/manifest.json")
    manifest.write_text(manifest.read_text().replace('"k_neighbors": 1', '"k_neighbors": 9'))
    assert bench.run(f"{grid} reuse=earlier methods.smote.estimator.k_neighbors=9") == 0
    assert "differ" in bench.stdout
    assert bench.scores().query("method == 'own'")["origin"].isna().all()


def test_output_in_a_windows_code_page_and_escape_codes_are_harmless(bench):
    table = pd.DataFrame({"\x1b[31mred": 1, "中": range(60, 0, -1), "y": [0, 0, 1] * 20}).eval(
        "x = y * 0 + 1"
    )
    table["中"] %= 7
    table.drop(columns="x").to_csv("d.csv", index=False)
    bench.add("methods", "idle", "class Mine:\n    fit_resample = lambda _, X, y: (X, y)")
    bench.add(
        "methods", "loud", "class Mine:\n    def fit_resample(*_): raise ValueError('\\x1b[2J中')"
    )
    settings = "datasets=[./d.csv] methods=[idle,loud] classifiers=[cart] outputs.t={kind:scores}"
    run = bench.start(settings, env=os.environ | {"PYTHONIOENCODING": "cp437"}, errors="replace")
    stdout, stderr = run.communicate()
    assert run.returncode == 1 and "Traceback" not in stderr
    assert "\x1b" not in stdout + stderr and "red" in stdout and "Report:" in stdout
