"""Reading and preparing users' files, and loading the shipped data sets."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Comparison, timed

from imbench.datasets import from_table, load, read_table
from imbench.datasets.catalogue import index as catalogue


def numeric_table(n_rows: int, n_columns: int) -> pd.DataFrame:
    """Features of which a quarter are counts and the rest decimals, some with gaps."""
    rng = np.random.default_rng(0)
    columns = {}
    for i in range(n_columns):
        values = rng.poisson(20, n_rows) if i % 4 == 3 else rng.normal(size=n_rows).round(5)
        has_gaps = i % 8 == 0
        columns[f"x{i}"] = (
            np.where(rng.random(n_rows) < 0.05, np.nan, values) if has_gaps else values
        )
    return pd.DataFrame(columns | {"fraud": np.where(rng.random(n_rows) < 0.03, "yes", "no")})


def mixed_table(n_rows: int, n_columns: int) -> pd.DataFrame:
    """The same, but with five text columns, a date and a flag among every thirty features."""
    rng = np.random.default_rng(1)
    columns = {}
    for i in range(n_columns // 30):
        for size in (3, 8, 30, n_rows // 300 + 40, n_rows // 6):
            codes = rng.integers(size, size=n_rows).astype(str)
            columns[f"text{i}_{size}"] = np.char.add("v", codes)
        columns[f"day{i}"] = np.datetime64("2020-01-01") + rng.integers(1_500, size=n_rows)
        columns[f"flag{i}"] = rng.random(n_rows) < 0.5
    return pd.DataFrame(columns).join(numeric_table(n_rows, n_columns - len(columns)))


def _read_csv(kind: str, table: pd.DataFrame, **style: str) -> Comparison:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        table.to_csv(path, index=False, **style)
        seconds, data = timed(lambda: from_table(read_table(path)), repeats=2)
        peer_seconds, plain = timed(lambda: pd.read_csv(path, **style), repeats=2)
    numbers = list(plain.select_dtypes("number"))
    return Comparison(
        f"read and prepare a {kind} CSV of {len(table):,} x {table.shape[1] - 1:,}",
        seconds,
        peer="pandas.read_csv, told the format",
        peer_seconds=peer_seconds,
        at_most=4,
        memory_limit_gb=2,
        check="the same numbers and labels",
        agrees=np.allclose(data.X[numbers], plain[numbers], rtol=1e-14, atol=0, equal_nan=True)
        and np.array_equal(data.y, plain["fraud"] == "yes"),
    )


def long_numeric_csv() -> Comparison:
    return _read_csv("numeric", numeric_table(500_000, 16))


def long_mixed_csv() -> Comparison:
    return _read_csv("mixed", mixed_table(200_000, 45))


def long_csv_with_decimal_commas() -> Comparison:
    return _read_csv("mixed, decimal-comma", mixed_table(200_000, 45), sep=";", decimal=",")


def wide_numeric_csv() -> Comparison:
    return _read_csv("numeric", numeric_table(1_000, 8_000))


def wide_mixed_csv() -> Comparison:
    return _read_csv("mixed", mixed_table(2_500, 3_000))


def whole_catalogue() -> Comparison:
    names = catalogue.suites()["catalogue"]
    seconds, _ = timed(lambda: [load(name) for name in names])
    return Comparison(
        f"load the catalogue's {len(names)} data sets and check their hashes", seconds
    )


CASES = [
    long_numeric_csv,
    long_mixed_csv,
    long_csv_with_decimal_commas,
    wide_numeric_csv,
    wide_mixed_csv,
    whole_catalogue,
]
