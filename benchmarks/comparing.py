"""`imbench compare` with no options, on files with mixed columns."""

import json
import tempfile
from pathlib import Path

import numpy as np
from grid import imbench
from measure import Comparison, timed
from reading import mixed_table


def _compare(n_rows: int, n_features: int, positives: float, **limits: float) -> Comparison:
    table = mixed_table(n_rows).iloc[:, -n_features - 1 :]
    noise = np.random.default_rng(1).normal(size=n_rows)
    risk = table["real_16"] + table["real_17"] * table["flag"] + noise
    table["fraud"] = np.where(risk > risk.quantile(1 - positives), "yes", "no")
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(f"{folder}/table.csv", index=False)
        command = ["compare", f"{folder}/table.csv", f"--out={folder}/out", f"cache={folder}/cache"]
        seconds, _ = timed(lambda: imbench(*command, "n_jobs=2"))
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
