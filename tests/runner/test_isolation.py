"""Bad methods beside good ones, in real processes."""

import joblib
import pandas as pd
import pytest

IMPORTS = "import ctypes, os, sys, time, warnings\nimport numpy as np\n"
BAD_SAMPLERS = {
    "raises": ("raise RuntimeError('boom')", "failed", "RuntimeError: boom"),
    "exits": ("sys.exit(3)", "failed", "exited with code 3"),
    "hangs_natively": ("ctypes.PyDLL(None).sleep(999)", "timeout", "No result within 3 s"),
    "segfaults": ("ctypes.string_at(0)", "failed", "Segmentation fault"),
    "vanishes": ("os._exit(7)", "failed", "exited with code 7"),
    "hoards": ("self.x = np.ones(10**8); time.sleep(999)", "failed", "Out of memory"),
    "gives_nan": ("return X * np.nan, y", "failed", "NaN"),
    "gives_wrong_shape": ("return X[:, :1], y", "failed", "wrong shape"),
    "gives_one_class": ("return X[y == 0], y[y == 0]", "failed", "returned the labels"),
}
BAD_CLASSIFIERS = {
    "sleeps": ("time.sleep(999)", "timeout", "No result within 3 s"),
    "aborts": ("os.abort()", "failed", "Aborted"),
    "says_nan": ("return np.full(len(X), np.nan)", "failed", "NaN"),
    "says_too_little": ("return np.zeros(1)", "failed", "shape"),
    "says_two": ("return np.full(len(X), 2)", "failed", "not in the data"),
}
ONE_SPLIT = "datasets=[glass] protocol=holdout timeout=3 memory_gb=0.8"


def sampler(body):
    return f"{IMPORTS}class Mine:\n    def fit_resample(self, X, y):\n        {body}\n"


def classifier(predict, fit="pass"):
    methods = f"    def fit(self, X, y): {fit}\n    def predict(self, X):\n        {predict}\n"
    return f"{IMPORTS}class Mine:\n{methods}"


def assert_only_the_bad_fail(bench, axis, bad, alone):
    scores = bench.scores()
    for name, (_, status, message) in bad.items():
        rows = scores[scores[axis] == name]
        assert set(rows["status"]) == {status}, name
        assert rows["message"].str.contains(message).all(), name
        assert rows["gmean"].isna().all()
        assert message in bench.stdout
    good = scores[scores[axis].isin(alone[axis])].reset_index(drop=True)
    pd.testing.assert_frame_equal(good, alone, check_dtype=False, check_exact=True)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_bad_sampler_costs_only_its_own_cells(bench, n_jobs):
    for name, (body, *_) in BAD_SAMPLERS.items():
        bench.add("methods", name, sampler(body))
    bench.add("methods", "mutates", sampler("X[:] = 0; y[:] = 1 - y; return X, y"))
    common = f"{ONE_SPLIT} classifiers=[knn,cart] n_jobs={n_jobs} cache=null"
    assert bench.run(f"{common} methods=[none,smote]") == 0
    alone = bench.scores()
    assert bench.run(f"{common} methods=[none,{','.join(BAD_SAMPLERS)},mutates,smote]") == 1
    assert_only_the_bad_fail(bench, "method", BAD_SAMPLERS, alone)


def test_a_bad_classifier_costs_only_its_own_cells(bench):
    for name, (body, *_) in BAD_CLASSIFIERS.items():
        bench.add("classifiers", name, classifier(body))
    bench.add("classifiers", "scribbles", classifier("X[:] = 0; return X[:, 0]", fit="X[:] = 0"))
    common = f"{ONE_SPLIT} methods=[smote] cache=null"
    assert bench.run(f"{common} classifiers=[knn,cart]") == 0
    alone = bench.scores()
    assert bench.run(f"{common} classifiers=[knn,{','.join(BAD_CLASSIFIERS)},scribbles,cart]") == 1
    assert_only_the_bad_fail(bench, "classifier", BAD_CLASSIFIERS, alone)


def test_failures_are_retried_and_warnings_are_kept(bench):
    body = "os.stat('ready'); warnings.warn('mind the gap'); return X[::-1], y[::-1]"
    bench.add("methods", "flaky", sampler(body))
    settings = f"{ONE_SPLIT} methods=[none,flaky] classifiers=[knn]"
    assert bench.run(settings) == 1
    (bench.folder / "ready").touch()
    assert bench.run(settings) == 0
    assert "1 cached, 1 to compute" in bench.stdout
    flaky = bench.scores().iloc[1]
    assert (flaky["status"], flaky["message"]) == ("unchanged", "mind the gap")


def test_a_setting_that_fails_in_tuning_is_recorded(bench):
    grid = "classifiers.knn.grid.n_neighbors=[999,3]"
    assert bench.run(f"datasets=[wine] methods=[none] classifiers=[knn] {grid}") == 0
    scores = bench.scores()
    assert set(scores["params"]) == {'{"classifier__n_neighbors": 3}'}
    assert scores["message"].str.contains("1 of 2 settings failed").all()


def test_pairs_that_make_no_sense_are_skipped(bench):
    grid = "datasets=[wine] methods=[class_weight] classifiers=[knn,logistic,svm]"
    assert bench.run(f"{grid} classifiers.svm.max_rows=100") == 0
    scores = bench.scores().groupby("classifier").first()
    assert scores["status"].to_dict() == {"knn": "skipped", "logistic": "ok", "svm": "skipped"}
    assert "100 rows" in scores.loc["svm", "message"]


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_the_command_uses_every_core_by_default(bench):
    meeting = (
        "open(f'worker_{os.getpid()}', 'w').close()\n        "
        "while sum(name.startswith('worker_') for name in os.listdir()) < 2: time.sleep(0.01)"
    )
    bench.add("methods", "meets", sampler(f"{meeting}\n        return X, y"))
    run = bench.start("datasets=[wine] methods=[meets] classifiers=[cart] n_jobs=-1 timeout=20")
    run.communicate()
    assert run.returncode == 0
