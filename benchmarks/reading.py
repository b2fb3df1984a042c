"""Reading and inspecting users' files, and loading the shipped data sets."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Comparison, timed

from imbench.datasets import from_table, load, read_table
from imbench.datasets.catalogue import index as catalogue


def mixed_table(n_rows: int) -> pd.DataFrame:
    """Thirty features (decimals with gaps, counts, text, a date, a flag) and 0.2% positives."""
    rng = np.random.default_rng(0)
    columns = {f"real_{i}": rng.normal(size=n_rows).round(5) for i in range(18)}
    for i in range(4):
        columns[f"real_{i}"][rng.random(n_rows) < 0.05] = np.nan
    columns |= {f"count_{i}": rng.poisson(20, n_rows) for i in range(5)}
    for size in (3, 8, 30, 1_000, 50_000):
        columns[f"text_{size}"] = np.char.add("v", rng.integers(size, size=n_rows).astype(str))
    columns["day"] = np.datetime64("2020-01-01") + rng.integers(1_500, size=n_rows)
    columns["flag"] = rng.random(n_rows) < 0.5
    return pd.DataFrame(columns | {"fraud": np.where(rng.random(n_rows) < 0.002, "yes", "no")})


def _read_csv(work: str, **style: str) -> Comparison:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        mixed_table(300_000).to_csv(path, index=False, **style)
        seconds, data = timed(lambda: from_table(read_table(path)))
        peer_seconds, plain = timed(lambda: pd.read_csv(path, parse_dates=["day"], **style))
    numbers = list(plain.select_dtypes("number"))
    return Comparison(
        work,
        seconds,
        peer="pandas.read_csv, told the format, with no inspection",
        peer_seconds=peer_seconds,
        memory_limit_gb=2,
        check="the same numbers and labels",
        agrees=np.allclose(data.X[numbers], plain[numbers], rtol=1e-14, atol=0, equal_nan=True)
        and np.array_equal(data.y, plain["fraud"] == "yes"),
    )


def large_csv() -> Comparison:
    return _read_csv("read and inspect a CSV of 300,000 x 30")


def large_csv_with_decimal_commas() -> Comparison:
    return _read_csv("the same with semicolons and decimal commas", sep=";", decimal=",")


def whole_catalogue() -> Comparison:
    names = catalogue.suites()["catalogue"]
    seconds, _ = timed(lambda: [load(name) for name in names])
    return Comparison(
        f"load the catalogue's {len(names)} data sets and check their hashes", seconds
    )


CASES = [large_csv, large_csv_with_decimal_commas, whole_catalogue]
