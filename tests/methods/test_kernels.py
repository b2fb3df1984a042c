"""Compiled kernels give the same results on several threads, and without a writable cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_classification

from imbench import methods
from imbench.methods import DPEC, SNNDPCOF, DPCUnderSampler


@pytest.mark.parametrize("n_features", [4, 40], ids=["tree", "matrix products"])
@pytest.mark.parametrize("make", [SNNDPCOF, DPEC, DPCUnderSampler])
def test_threads_change_no_bit(make, n_features):
    X, y = make_classification(2000, n_features, weights=[0.7], random_state=0)
    one, three = make(random_state=0), make(random_state=0, n_jobs=3)
    assert_array_equal(one.fit_resample(X, y)[0], three.fit_resample(X, y)[0])
    assert_array_equal(one.density_, three.density_)


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2"])
@pytest.mark.parametrize("make", [SNNDPCOF, DPEC])
def test_bad_n_jobs_is_refused_without_data(make, n_jobs):
    with pytest.raises(ValueError, match="n_jobs"):
        make(n_jobs=n_jobs).check_params()


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    # A file in the place of each cache folder stops even a superuser.
    package = tmp_path / "imbench" / "methods"
    source = Path(methods.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [path.parent for path in package.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    blocked = str(package / "__pycache__")
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    script = """
import numpy as np
from imbench.methods import neighbors
print(neighbors.__file__, neighbors.squared_distances(np.ones((1, 2)), np.zeros((2, 1))).item())
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | folders | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip() == f"{package / 'neighbors.py'} 2.0", done.stderr
