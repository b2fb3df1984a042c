import logging
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_classification

from imbench.methods import SmoteVariant
from imbench.methods.baselines import variants

smote_variants = pytest.importorskip("smote_variants")
X, y = make_classification(80, 4, weights=[0.75], random_state=0)


@pytest.mark.parametrize("name", ["ProWSyn", "polynom_fit_SMOTE_star", "SMOTE_TomekLinks"])
def test_result_is_the_packages_own(name):
    ours = SmoteVariant(name, {"proportion": 0.5}, random_state=3).fit_resample(X, y)
    theirs = getattr(smote_variants, name)(proportion=0.5, random_state=3).sample(X, y)
    assert len(ours[1]) != len(y)
    assert_array_equal(ours[0], theirs[0])
    assert_array_equal(ours[1], theirs[1])


def test_a_sampler_that_uses_the_global_generator_is_seeded_and_leaves_it_alone():
    results = []
    for state in (1, 2):
        np.random.seed(state)
        results.append(SmoteVariant("SVM_balance", random_state=0).fit_resample(X, y))
        assert np.random.rand() == np.random.RandomState(state).rand()
    assert_array_equal(results[0][1], results[1][1])


def test_first_use_neither_logs_nor_seeds_the_global_generator():
    script = """
import numpy as np
from imbench.methods import SmoteVariant
np.random.seed(1)
SmoteVariant("SMOTE", random_state=0).fit_resample(np.arange(20.0)[:, None], np.arange(20) < 7)
print(np.random.rand())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr == ""
    assert float(done.stdout) == np.random.RandomState(1).rand()


def test_doing_nothing_is_explained_in_a_warning_and_not_logged(caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.warns(UserWarning, match="SMOTE did nothing: Too few minority samples"):
        rows, _ = SmoteVariant("SMOTE").fit_resample(X, np.arange(80) < 2)
    assert_array_equal(rows, X)
    assert caplog.records == []


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("prowsin", None, "nearest is 'ProWSyn'"),
        ("ProWSyn", {"n_neighbours": 3}, "nearest is 'n_neighbors'"),
        ("SMOTE", {"ss_params": {"ndim": 3}}, "nearest is 'n_dim'"),
        ("SMOTE", {"n_neighbors": 0}, "n_neighbors"),
        ("SMOTE", {"n_neighbors": "five"}, "five"),
        ("SMOTE", {"random_state": 1}, "not in params"),
        ("SMOTE", [3], "must map"),
        ("E_SMOTE", None, "changes the columns"),
        ("ISOMAP_Hybrid", None, "changes the columns"),
    ],
)
def test_mistakes_are_refused_without_data(name, params, message):
    with pytest.raises(ValueError, match=message):
        SmoteVariant(name, params).check_params()


def test_a_missing_package_gives_the_install_command(monkeypatch):
    variants._samplers.cache_clear()
    monkeypatch.setitem(sys.modules, "smote_variants", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[variants\]"'):
        SmoteVariant("ProWSyn").check_params()


def test_rows_that_are_not_finite_are_an_error(monkeypatch):
    monkeypatch.setattr(smote_variants.SMOTE, "sample", lambda self, X, y: (X * np.nan, y))
    with pytest.raises(ValueError, match="not finite"):
        SmoteVariant("SMOTE").fit_resample(X, y)
