"""Dask, with a real scheduler and workers on loopback."""

import subprocess
import sys
from dataclasses import replace

import pandas as pd
import psutil
import pytest
from rich.console import Console

from imbench.runner.backends.supervisor import Limits
from imbench.runner.config.experiment import load_experiment
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.planning.cells import SplitData
from imbench.runner.planning.plan import Planner

distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")

NOTING = """
    import psutil, time
    from imblearn.over_sampling import SMOTE
    class Mine(SMOTE):
        def fit_resample(self, X, y):
            time.sleep(0.1)
            with open("calls", "a") as file:
                print(psutil.Process().parent().ppid(), file=file)  # above the nursery
            return super().fit_resample(X, y)
    """
GRID = (
    "datasets=[wine,glass] methods=[noting,none] classifiers=[cart,logistic] seeds=[0,1] cache=null"
)
HOST = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(bench):
    """A scheduler and two workers, in a folder that holds neither the data nor the user's code."""
    remote = bench.folder / "remote"
    remote.mkdir()
    processes = []

    def start(role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *HOST, *arguments]
        command += ["--scheduler-file", "scheduler.json"]
        processes.append(psutil.Popen(command, cwd=remote, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        start("worker", "--nthreads", "1", "--no-nanny")
        start("worker", "--nthreads", "1")
        with distributed.Client(
            scheduler_file=str(remote / "scheduler.json"), timeout=60
        ) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes[1], remote / "calls"
    finally:
        for process in processes:
            if process.poll() is None:
                for each in [*process.children(recursive=True), process]:
                    each.kill()
            process.wait()


def evaluating(worker):
    return [process for nursery in worker.children() for process in nursery.children()]


def test_a_cluster_gives_joblibs_scores_even_when_a_worker_is_killed(bench, cluster):
    address, victim, calls = cluster
    bench.add("methods", "noting", NOTING)
    assert bench.run(f"{GRID} out=joblib") == 0
    expected = bench.scores("joblib")

    assert bench.run(f"{GRID} cluster={address}") == 0
    pd.testing.assert_frame_equal(bench.scores(), expected, check_exact=True)
    assert len(set(calls.read_text().split())) == 2
    bench.wait_until_gone(evaluating(victim))

    calls.write_text("")
    run = bench.start(f"{GRID} cluster={address} out=stopped")
    bench.wait_for(lambda: str(victim.pid) in calls.read_text())
    children = evaluating(victim)
    run.terminate()
    assert children and run.communicate(timeout=60) and run.returncode == 130
    bench.wait_until_gone(children)

    calls.write_text("")
    run = bench.start(f"{GRID} cluster={address} out=killed")
    bench.wait_for(lambda: str(victim.pid) in calls.read_text())
    victim.kill()
    assert run.poll() is None
    run.communicate(timeout=120)
    assert run.returncode == 0
    pd.testing.assert_frame_equal(bench.scores("killed"), expected, check_exact=True)


def test_a_local_cluster_listens_on_loopback_and_isolates_a_crash(bench):
    bench.add("methods", "noting", NOTING)
    bench.add(
        "methods", "dies", "import os\nclass Mine:\n    fit_resample = lambda *_: os._exit(1)"
    )
    grid = "datasets=[wine] methods=[noting,dies] classifiers=[cart] protocol=holdout"
    run = bench.start(f"{grid} cluster=local")
    bench.wait_for(lambda: (bench.folder / "calls").exists() or run.poll() is not None)
    listening = [c for c in psutil.Process(run.pid).net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    run.communicate()
    assert run.returncode == 1
    assert bench.scores()["status"].tolist() == ["ok", "failed"]


def test_a_worker_with_other_code_computes_nothing():
    from imbench.runner.backends.cluster import run_on_cluster

    grid = ["datasets=[wine]", "methods=[smote]", "classifiers=[knn]", "seeds=[0]"]
    experiment, _ = load_experiment(grid, UserFolder())
    plan = Planner().plan(experiment)
    task, sample = plan.tasks[0], plan.samples["wine", 0]
    code = replace(task.method.sampler.code, installed_digest="another")
    other = replace(task.method, sampler=replace(task.method.sampler, code=code))
    data = {task.data_key: SplitData(sample.dataset, {task.rows_key: sample.folds[0]})}
    _, [(_, result)] = run_on_cluster(
        "local", [replace(task, method=other)], data, Limits(), Console()
    )
    assert result.status == "failed"
    assert "another version" in result.message
