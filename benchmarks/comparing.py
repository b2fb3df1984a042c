"""`imbench compare` with no options, on files with mixed columns."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Comparison, timed

IMBENCH = [sys.executable, str(Path(__file__).parents[1] / "run.py")]


def fraud_table(n_rows: int, n_features: int, positives: float) -> pd.DataFrame:
    """Numbers, a flag and four text columns. It has no date, as forward folds are less work."""
    rng = np.random.default_rng(1)
    numbers = rng.normal(size=(n_rows, n_features - 5)).round(4)
    table = pd.DataFrame(numbers).add_prefix("real_").assign(flag=rng.random(n_rows) < 0.5)
    for size in (3, 8, 30, 200):
        table[f"text_{size}"] = np.char.add("v", rng.integers(size, size=n_rows).astype(str))
    risk = table["real_0"] + table["real_1"] * table["flag"] + rng.normal(size=n_rows)
    return table.assign(fraud=np.where(risk > risk.quantile(1 - positives), "yes", "no"))


def _compare(n_rows: int, n_features: int, positives: float, **limits: float) -> Comparison:
    with tempfile.TemporaryDirectory() as folder:
        fraud_table(n_rows, n_features, positives).to_csv(f"{folder}/table.csv", index=False)
        command = ["compare", f"{folder}/table.csv", f"--out={folder}/out", f"cache={folder}/cache"]
        seconds, _ = timed(lambda: subprocess.check_output([*IMBENCH, *command, "n_jobs=2"]))
        pick = json.loads(Path(folder, "out/manifest.json").read_text())["recommendation"]
    return Comparison(
        f"`imbench compare`, {n_rows:,} x {n_features}, {100 * positives:g}% positives",
        seconds,
        check="finds the signal",
        agrees=pick["has_signal"],
        **limits,
    )


def small_file() -> Comparison:
    return _compare(5_000, 20, 0.05, at_most=20)


def large_file() -> Comparison:
    return _compare(300_000, 30, 0.002, at_most=600, memory_limit_gb=3)


CASES = [small_file, large_file]
