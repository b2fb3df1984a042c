"""What released versions wrote still opens, redraws, verifies and runs. See released/README.md."""

import contextlib
import runpy
import shutil
import sqlite3
import sys
from pathlib import Path

import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from imbench.methods import SearchingKMeansSMOTE
from imbench.reports import read_results
from imbench.results import migration
from imbench.runner import load_model

RELEASED = Path(__file__).parent / "released" / "0.1.0"
SECOND = RELEASED.with_name("0.2.0")
COMPARISONS = ["dated", "grouped", "classes", "blended"]
VERIFY = ("--config-dir", "mine", "n_jobs=1")


@pytest.fixture
def old(bench):
    shutil.copytree(RELEASED, bench.folder, dirs_exist_ok=True)
    return bench


@pytest.fixture
def second(bench):
    shutil.copytree(SECOND, bench.folder, dirs_exist_ok=True)
    return bench


def stored_cells(cache):
    with contextlib.closing(sqlite3.connect(cache / "cells.sqlite")) as database:
        return {row[0]: row for row in database.execute("SELECT * FROM cells")}


def test_a_folder_opens_with_its_part():
    results = read_results(RELEASED / "run")
    assert (results.manifest.format, results.edited) == (1, ())
    assert (len(results.scores), len(results.parts["sweep"].scores)) == (18, 12)
    written = pd.read_csv(RELEASED / "run/scores.csv")
    assert results.scores["gmean"].tolist() == pytest.approx(written["gmean"].tolist(), abs=1e-15)


@pytest.mark.parametrize(("folder", "table"), [("run", "scores"), ("compared", "options")])
def test_a_folder_is_redrawn_with_the_same_numbers(old, folder, table):
    assert old.cli("report", folder) == 0, old.stderr
    assert Path(folder, "report.html").is_file()
    then, now = (pd.read_csv(root / folder / f"tables/{table}.csv") for root in (RELEASED, Path()))
    numbers = then.select_dtypes("number").columns
    assert_frame_equal(now[numbers], then[numbers])
    for name in ("manifest.json", "scores.csv"):
        assert Path(folder, name).read_bytes() == (RELEASED / folder / name).read_bytes()


def test_only_a_papers_table_keeps_the_note_on_data_that_it_did_not_name(old):
    assert old.cli("report", "run/sweep") == 0, old.stderr
    note = "not named in the paper: Ecoli."
    assert note in Path("run/sweep/tables/scores.md").read_text(encoding="utf-8")
    assert "paper_of" not in read_results("run").manifest.config.outputs["scores"]


@pytest.mark.parametrize("folder", ["run", "compared"])
def test_a_folder_verifies_without_trust(old, folder):
    assert old.cli("verify", folder, *VERIFY) == 0, old.stdout + old.stderr
    assert "Recomputed 30 of 30 cells: no differences." in old.stdout


def test_todays_k_means_smote_would_not_verify(old, monkeypatch):
    monkeypatch.setattr(
        migration, "KMEANS_SMOTE_IN_FORMAT_1", {"n_clusters": SearchingKMeansSMOTE().n_clusters}
    )
    assert old.cli("verify", "run", *VERIFY) == 1, old.stdout + old.stderr
    assert "kmeans_smote" in old.stdout


def test_the_same_command_runs_on_the_old_cache_and_folder(old):
    cells, then = stored_cells(Path("cache")), old.scores("run")
    command = ("--config-dir", "mine", "+experiment=mine", "out=run", "cache=cache", "n_jobs=1")
    assert old.cli(*command) == 0, old.stderr
    assert cells.items() < stored_cells(Path("cache")).items()
    assert read_results("run").manifest.format == 3
    # K-means SMOTE has new defaults, and the many towns of churn.csv are now target-encoded.
    unchanged = "method != 'kmeans_smote' and dataset != 'churn'"
    assert_array_equal(old.scores("run").query(unchanged)["gmean"], then.query(unchanged)["gmean"])


def test_a_pipeline_script_predicts_what_it_did(old, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["pipeline.py", "churn.csv", "churn.csv"])
    runpy.run_path("compared/pipeline.py", run_name="__main__")
    assert capsys.readouterr().out == Path("pipeline_output.txt").read_text()


@pytest.mark.parametrize("folder", [*COMPARISONS, "run_f1", "run_recall", "run_absent"])
def test_a_folder_of_format_2_verifies_and_is_redrawn(second, folder):
    results = read_results(folder)
    assert (results.manifest.format, results.edited) == (2, ())
    assert second.cli("verify", folder, *VERIFY) == 0, second.stdout + second.stderr
    assert f"{len(results.scores)} of {len(results.scores)} cells: no differences" in second.stdout
    if folder in ("dated", "run_absent"):
        assert second.cli("report", folder) == 0, second.stderr
    if folder == "dated":
        then, now = (pd.read_csv(root / "dated/tables/options.csv") for root in (SECOND, Path()))
        assert_frame_equal(now, then)


@pytest.mark.parametrize("folder", ["dated", "run_f1", "run_recall"])
def test_todays_aims_would_not_verify(second, monkeypatch, folder):
    monkeypatch.setattr(migration, "_keep_aim", lambda *_: None)
    assert second.cli("verify", folder, *VERIFY) == 1, second.stdout + second.stderr


@pytest.mark.parametrize("folder", COMPARISONS)
def test_a_saved_model_predicts_what_it_did(second, folder):
    if sklearn.__version__ != read_results(folder).manifest.versions["scikit-learn"]:
        pytest.skip("a model loads only under the scikit-learn that saved it")
    assert second.cli("predict", folder, "orders.csv", "--out", "now.csv") == 0, second.stderr
    assert_frame_equal(pd.read_csv("now.csv"), pd.read_csv(f"{folder}/predicted.csv"))
    assert repr(load_model(folder).steps_.classifier)


@pytest.mark.parametrize("folder", COMPARISONS)
def test_a_script_that_builds_a_decision_model_predicts_what_it_did(
    second, monkeypatch, capsys, folder
):
    monkeypatch.setattr(sys, "argv", ["pipeline.py", "orders.csv", "orders.csv"])
    runpy.run_path(f"{folder}/pipeline.py", run_name="__main__")
    assert capsys.readouterr().out == Path(folder, "printed.txt").read_text()
