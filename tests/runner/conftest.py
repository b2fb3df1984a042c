import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from imbench.runner.cli import main

ROOT = Path(__file__).parents[2]


class Bench:
    """A throwaway working folder, with a folder of the user's configs in it."""

    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys
        (folder / "mine").mkdir()

    def write(self, name, text):
        path = self.folder / "mine" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def add(self, group, name, source):
        """A user's class called Mine, in a file beside its YAML."""
        self.write(f"{group}/{name}.py", source)
        self.write(f"{group}/{name}.yaml", f"{name}: {{estimator: {{_target_: {name}.Mine}}}}")

    def cli(self, *arguments):
        self.capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        self.stdout, self.stderr = self.capsys.readouterr()
        return code

    def arguments(self, settings):
        # A page with one table: drawing every figure would be most of a test's time.
        defaults = "seeds=[0] n_jobs=1 out=out overwrite=true cache=cache outputs.t={kind:datasets}"
        merged = {item.partition("=")[0]: item for item in f"{defaults} {settings}".split()}
        return ["--config-dir", "mine", *merged.values()]

    def run(self, settings):
        return self.cli(*self.arguments(settings))

    def start(self, settings, **options):
        command = [sys.executable, ROOT / "run.py", *self.arguments(settings)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, text=True, **pipes, **options)

    def scores(self, out="out"):
        """scores.csv without its timings."""
        table = pd.read_csv(self.folder / out / "scores.csv", dtype={"message": "str"})
        return table.loc[:, ~table.columns.str.endswith("_seconds")].fillna({"message": ""})

    @staticmethod
    def wait_for(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.01)

    def wait_until_gone(self, processes):
        def gone(process):
            try:
                return process.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        self.wait_for(lambda: all(map(gone, processes)), seconds=15)


@pytest.fixture
def bench(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Bench(tmp_path, capsys)
