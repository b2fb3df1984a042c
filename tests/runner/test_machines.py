"""A run needs to write only its own results, as on a shared cluster or in a container."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from pandas.testing import assert_frame_equal

ROOT = Path(__file__).parents[2]
SOURCES = ("methods", "datasets", "runner", "reports")
CACHE_VARIABLES = ("MPLCONFIGDIR", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")


def unwritable_copy(install):
    """A file in the place of each cache folder stops even a superuser, as permissions do not."""
    for name in (*SOURCES, "conf"):
        shutil.copytree(ROOT / name, install / name, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in {path.parent for path in install.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (install / "home").touch()
    kept = {name: value for name, value in os.environ.items() if name not in CACHE_VARIABLES}
    paths = os.pathsep.join(str(install / name) for name in SOURCES)
    return kept | {"HOME": str(install / "home"), "PYTHONPATH": paths}


def test_a_run_works_where_neither_the_install_nor_home_is_writable(bench, tmp_path_factory):
    environment = unwritable_copy(install := tmp_path_factory.mktemp("install"))
    where = [sys.executable, "-c", "import imbench.runner as r; print(r.__file__)"]
    assert subprocess.check_output(where, env=environment, text=True).startswith(str(install))

    # Tuning KNN runs a compiled kernel, and the curves need matplotlib.
    grid = "datasets=[wine] methods=[smote] classifiers=[knn] outputs.t={kind:curves} cache=null"
    process = bench.start(grid, env=environment)
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert "Traceback" not in errors
    assert list(Path("out/figures").glob("*.png"))
    assert bench.run(f"{grid} out=usual") == 0
    assert set(bench.scores()["status"]) == {"ok"}
    assert_frame_equal(bench.scores(), bench.scores("usual"))
