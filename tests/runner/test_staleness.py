"""A cached cell is served only while the code that really ran is the same."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from imbench.runner import store
from imbench.runner.blueprints.finder import ALWAYS_USED, CodeFinder

ROOT = Path(__file__).parents[2]
ONE_CELL = "datasets=[wine] methods=[own] classifiers=[cart] protocol=holdout"
# The number of rows that it keeps shows in scores.csv.
KEEPING = """
    {top}
    class Mine:
        def fit_resample(self, X, y):
            {inside}
            return X[:ROWS], y[:ROWS]
    """
HERE = "import importlib, importlib.util, pathlib, runpy, sys; here = pathlib.Path(__file__).parent"
WAYS_TO_A_HELPER = {
    "import": ("methods/helper.py", "from helper import ROWS", ""),
    "import in a function": ("methods/helper.py", "", "from helper import ROWS"),
    "plain folder": ("methods/lib/helper.py", "from lib.helper import ROWS", ""),
    "sys.path": (
        "lib/helper.py",
        f"{HERE}; sys.path.append(str(here.parent / 'lib'))",
        "from helper import ROWS",
    ),
    "importlib": ("methods/helper.py", HERE, "ROWS = importlib.import_module('helper').ROWS"),
    "runpy": (
        "lib/helper.py",
        HERE,
        "ROWS = runpy.run_path(here.parent / 'lib/helper.py')['ROWS']",
    ),
    "data file": (
        "lib/rows.txt",
        HERE,
        "ROWS = int((here.parent / 'lib/rows.txt').read_text()[6:])",
    ),
}


def rows_and_computed(bench, settings=ONE_CELL):
    assert bench.run(settings) == 0, bench.stdout + bench.stderr
    row = bench.scores().iloc[0]
    computed = int(bench.stdout.split(" to compute")[0].split()[-1])
    return row["resampled_positives"] + row["resampled_negatives"], computed


@pytest.mark.parametrize("way", WAYS_TO_A_HELPER)
def test_an_edit_is_seen_however_the_helper_is_reached(bench, way):
    name, top, inside = WAYS_TO_A_HELPER[way]
    bench.add("methods", "own", KEEPING.format(top=top, inside=inside))
    helper = bench.write(name, "ROWS = 50")
    assert rows_and_computed(bench) == (50, 1)
    bench.write("methods/unrelated.py", "ROWS = 1")
    if helper.suffix == ".py":
        helper.write_text('"""Docs."""\n\nROWS = 50  # and a comment\n')
    assert rows_and_computed(bench) == (50, 0)
    helper.write_text("ROWS = 60")
    assert rows_and_computed(bench) == (60, 1)


def test_a_copy_of_the_folder_does_not_get_the_originals_cells(bench):
    name, top, inside = WAYS_TO_A_HELPER["sys.path"]
    bench.add("methods", "own", KEEPING.format(top=top, inside=inside))
    bench.write(name, "ROWS = 50")
    assert rows_and_computed(bench) == (50, 1)
    shutil.copytree("mine", "copy")
    Path("copy", name).write_text("ROWS = 60")
    assert bench.cli("--config-dir", "copy", *bench.arguments(ONE_CELL)[2:]) == 0
    assert "1 to compute" in bench.stdout


def test_a_checkout_ahead_of_an_installed_package_counts_by_its_source(bench, monkeypatch):
    package = bench.folder / "checkout" / "minisom"
    package.mkdir(parents=True)
    monkeypatch.syspath_prepend(package.parent)
    bench.add("methods", "own", KEEPING.format(top="from minisom import ROWS", inside=""))
    for rows in (50, 60):
        (package / "__init__.py").write_text(f"ROWS = {rows}")
        assert rows_and_computed(bench) == (rows, 1)


@pytest.mark.parametrize("inside", [False, True])
def test_a_sampler_and_a_classifier_each_get_their_own_utils(bench, inside):
    places = {"top": "", "inside": ""} | {"inside" if inside else "top": "from utils import ROWS"}
    bench.add("methods", "own", KEEPING.format(**places))
    bench.write("methods/utils.py", "ROWS = 50")
    bench.write("classifiers/utils.py", "ROWS = 1")
    source = """
        {top}
        class Mine:
            def fit(self, X, y): pass
            def predict(self, X):
                {inside}
                return [ROWS] * len(X)
        """
    bench.add("classifiers", "flags", source.format(**places))
    assert bench.run(f"{ONE_CELL} classifiers=[flags,cart] seeds=[0,1]") == 0
    scores = bench.scores()
    assert set(scores["resampled_positives"] + scores["resampled_negatives"]) == {50}
    assert set(scores.loc[scores["classifier"] == "flags", "recall"]) == {1}


def test_only_code_that_cells_run_is_in_their_keys(tmp_path):
    roots = [
        shutil.copytree(ROOT / root, tmp_path / root, ignore=shutil.ignore_patterns("__pycache__"))
        for root in ("methods", "datasets", "runner", "reports")
    ]
    script = (
        f"import sys; sys.path[:0] = {list(map(str, roots))};"
        "from imbench.runner.blueprints.finder import ALWAYS_USED, CodeFinder;"
        "print(CodeFinder().find([*ALWAYS_USED, 'imbench.methods.CappedSMOTE']).digest)"
    )

    def digest_after(name, addition):
        path = next(tmp_path.glob(f"*/imbench/**/{name}"))
        path.write_text(path.read_text() + addition)
        return subprocess.check_output([sys.executable, "-c", script], text=True).strip()

    before = CodeFinder().find([*ALWAYS_USED, "imbench.methods.CappedSMOTE"]).digest
    assert digest_after("evaluation/pipeline.py", "# a comment\n") == before
    for unrelated in ("datasets/wording.py", "arff.py", "somo.py", "findings.py", "cli.py"):
        assert digest_after(unrelated, "ADDED = 1\n") == before, unrelated
    assert digest_after("evaluation/pipeline.py", "ADDED = 1\n") != before


def test_pruning_keeps_the_cells_in_use(bench, monkeypatch):
    grid = "datasets=[wine] classifiers=[cart] protocol=holdout"
    assert bench.run(f"{grid} methods=[none,random_over]") == 0
    later = store.time.time() + 40 * store.SECONDS_PER_DAY
    monkeypatch.setattr(store, "_today", lambda: int(later // store.SECONDS_PER_DAY))
    assert bench.run(f"{grid} methods=[none]") == 0
    assert bench.cli("prune", "cache") == 0
    assert "Deleted 1 cells" in bench.stdout
    assert bench.run(f"{grid} methods=[none,random_over]") == 0
    assert "1 cached, 1 to compute" in bench.stdout
    assert bench.cli("prune", "cache", "--days", 0) == 0
    assert "0 are left" in bench.stdout
    assert bench.cli("prune", "nowhere") == 2


def test_a_locked_cache_is_called_locked(bench, monkeypatch):
    monkeypatch.setattr(store, "WAIT_FOR_OTHER_RUN_SECONDS", 0.05)
    store.Store(Path("cache")).close()
    with contextlib.closing(sqlite3.connect("cache/cells.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert bench.run("datasets=[wine] methods=[none] classifiers=[cart]") == 2
    assert "Another program holds it" in bench.stderr


def test_a_file_system_without_locks_is_not_called_full(bench, monkeypatch):
    def refuse(*_, **__):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorname = "SQLITE_IOERR_LOCK"
        raise error

    monkeypatch.setattr(sqlite3, "connect", refuse)
    assert bench.run("datasets=[wine] methods=[none] classifiers=[cart]") == 2
    assert "local disk" in bench.stderr and "full" not in bench.stderr
