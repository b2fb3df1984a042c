"""Ctrl-C, kill -9, a second run and a failing disk."""

import contextlib
import os
import random
import resource
import signal
import sqlite3
import time

import pandas as pd
import psutil

SLOW = """
    import os, time
    from imblearn.over_sampling import SMOTE
    class Mine(SMOTE):
        def fit_resample(self, X, y):
            time.sleep(float(os.environ.get("PAUSE", 0)))
            return super().fit_resample(X, y)
    """
STUCK = """
    import ctypes, pathlib
    class Mine:
        def fit_resample(self, X, y):
            pathlib.Path("stuck").touch()
            ctypes.PyDLL(None).sleep(999)
    """
GRID = "datasets=[haberman] methods=[slow] classifiers=[cart,logistic] seeds=[0,1,2,3,4,5,6,7,8,9]"


def stored(bench):
    path = bench.folder / "cache" / "cells.sqlite"
    with (
        contextlib.suppress(sqlite3.OperationalError),
        contextlib.closing(sqlite3.connect(path)) as db,
    ):
        return dict(db.execute("SELECT key, checksum FROM cells"))
    return {}


def uninterrupted(bench):
    bench.add("methods", "slow", SLOW)
    assert bench.run(f"{GRID} out=reference cache=null") == 0
    return bench.scores("reference")


def start_stuck(bench):
    bench.add("methods", "stuck", STUCK)
    run = bench.start("datasets=[wine] methods=[none,stuck] classifiers=[knn]", process_group=0)
    bench.wait_for((bench.folder / "stuck").exists)
    return run, psutil.Process(run.pid).children(recursive=True)


def test_ctrl_c_stops_everything_and_says_how_to_go_on(bench):
    run, children = start_stuck(bench)
    bench.wait_for(lambda: stored(bench))
    os.killpg(run.pid, signal.SIGINT)
    _, stderr = run.communicate(timeout=15)
    assert run.returncode == 130
    assert "same command" in stderr and "Traceback" not in stderr
    bench.wait_until_gone(children)


def test_a_stuck_worker_does_not_outlive_a_killed_run(bench):
    run, children = start_stuck(bench)
    run.kill()
    bench.wait_until_gone(children)
    run.communicate()


def test_twenty_kills_lose_double_and_change_nothing(bench):
    expected, rng, before = uninterrupted(bench), random.Random(0), {}
    for kill in range(20):
        run = bench.start(GRID, env=os.environ | {"PAUSE": "0.03"})
        if kill == 14:  # from here on, the kills fall while the folder is written
            bench.wait_for(lambda: len(stored(bench)) == len(expected))
        elif kill > 14:
            run.stdout.readline()
        elif kill % 3:
            bench.wait_for(lambda: len(stored(bench)) > len(before) or run.poll() == 0)  # noqa: B023
        time.sleep(rng.uniform(0, 0.15 if kill % 3 or kill > 14 else 3))
        run.kill()
        run.communicate()
        now = stored(bench)
        assert before.items() <= now.items()
        before = now
    assert bench.run(GRID) == 0
    assert len(stored(bench)) == len(expected)
    pd.testing.assert_frame_equal(bench.scores(), expected, check_exact=True)


def test_two_runs_share_a_cache(bench):
    expected = uninterrupted(bench)
    runs = {out: bench.start(f"{GRID} out={out}") for out in ("a", "b")}
    for out, run in runs.items():
        run.communicate()
        assert run.returncode == 0
        pd.testing.assert_frame_equal(bench.scores(out), expected, check_exact=True)


def test_a_full_disk_gives_a_message_and_harms_nothing(bench):
    expected = uninterrupted(bench)
    assert bench.run(f"{GRID} seeds=[0]") == 0
    earlier, cells = (bench.folder / "out" / "scores.csv").read_bytes(), stored(bench)
    limit = (bench.folder / "cache" / "cells.sqlite").stat().st_size + 10_000

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    run = bench.start(GRID, preexec_fn=fill_disk)
    _, stderr = run.communicate()
    assert run.returncode == 2
    assert "disk may be full" in stderr and "Traceback" not in stderr
    assert (bench.folder / "out" / "scores.csv").read_bytes() == earlier
    assert cells.items() <= stored(bench).items()
    assert bench.run(GRID) == 0
    pd.testing.assert_frame_equal(bench.scores(), expected, check_exact=True)


def test_a_damaged_cache_never_becomes_a_score(bench):
    settings = "datasets=[wine] methods=[none] classifiers=[cart]"
    assert bench.run(settings) == 0
    expected, path = bench.scores(), bench.folder / "cache" / "cells.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE cells SET arrays = zeroblob(length(arrays)) WHERE rowid = 2")
    assert bench.run(settings) == 0
    assert "1 cached cells are damaged" in bench.stdout
    pd.testing.assert_frame_equal(bench.scores(), expected)

    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    assert bench.run(settings) == 2
    assert "format 99" in bench.stderr

    path.write_bytes(b"rubbish" * 1000)
    assert bench.run(settings) == 2
    assert "damaged" in bench.stderr
    pd.testing.assert_frame_equal(bench.scores(), expected)
