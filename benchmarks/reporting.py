"""Storing and drawing results, on made-up scores."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Comparison, timed

from imbench.methods.metrics import METRICS
from imbench.reports import draw, read_results
from imbench.results.folder import CELL, COUNTS, TIMINGS, write_results
from imbench.results.manifest import Manifest

SEEDS = FOLDS = range(5)


def made_up_run(
    datasets: int, methods: int, classifiers: int, test_rows: int, output: str | None = None
) -> tuple[Manifest, pd.DataFrame, pd.DataFrame]:
    random = np.random.default_rng(0)
    sizes = {"dataset": datasets, "method": methods, "classifier": classifiers}
    entries = {"dataset": {"in_memory": True}, "method": {}, "classifier": {}}
    axes = {
        f"{axis}s": {f"{axis}_{i}": entries[axis] for i in range(size)}
        for axis, size in sizes.items()
    }
    protocol = {"name": "default", "metric": "gmean", "split": {"folds": len(FOLDS)}}
    facts = {
        "rows": 5 * test_rows,
        "features": 8,
        "positives": test_rows,
        "negatives": 4 * test_rows,
        "hash": "0",
    }
    outputs = {output: {"kind": output}} if output else {}
    config = {"focus": "method_0", "seeds": list(SEEDS), "protocol": protocol, "outputs": outputs}
    manifest = {
        "command": "imbench",
        "datasets": dict.fromkeys(axes["datasets"], facts),
        "config": axes | config,
    }
    scores = pd.DataFrame(itertools.product(*axes.values(), SEEDS, FOLDS), columns=CELL)
    cells = scores.astype(dict.fromkeys(sizes, "category"))
    scores = scores.assign(status="ok", message="", params="{}", **dict.fromkeys(COUNTS, 100))
    for column in (*METRICS, *TIMINGS):
        scores[column] = random.uniform(size=len(scores))
    predictions = cells.loc[cells.index.repeat(test_rows)].reset_index(drop=True)
    row = np.tile(np.arange(test_rows), len(cells))
    chance = random.uniform(size=len(row))
    predictions = predictions.assign(
        row=row,
        y=(row % 5 == 0) * 1,
        predicted=(chance > 0.5) * 1,
        score=chance,
        probability=chance,
    )
    return Manifest.model_validate(manifest), scores, predictions


def _time_folder(*shape: int, output: str | None = None) -> tuple[float, float, float, bool]:
    """Seconds to write, to draw and to do both again, and whether the scores came back exactly."""
    run = made_up_run(*shape, output=output)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        writing, _ = timed(lambda: write_results(out, *run, {}))
        drawing, _ = timed(lambda: draw(out))
        again, _ = timed(lambda: (write_results(out, *run, {}), draw(out)))
        return writing, drawing, again, read_results(out).scores["gmean"].equals(run[1]["gmean"])


def draw_a_small_report() -> Comparison:
    _, seconds, _, exact = _time_folder(8, 6, 1, 150)
    work = "Draw 8 data sets x 6 methods, with imports"
    return Comparison(work, seconds, at_most=8, check="scores read back exactly", agrees=exact)


def repeat_a_small_report() -> Comparison:
    *_, seconds, exact = _time_folder(8, 6, 1, 150)
    work = "Store and draw 8 data sets x 6 methods again, unchanged"
    return Comparison(work, seconds, at_most=1, check="scores read back exactly", agrees=exact)


def store_and_draw_a_large_report() -> Comparison:
    small = sum(_time_folder(6, 24, 3, 40)[:2])
    writing, drawing, _, exact = _time_folder(60, 24, 3, 40)
    return Comparison(
        "Store and draw 108,000 cells",
        writing + drawing,
        peer="itself at a tenth of the data sets",
        peer_seconds=small,
        at_most=10,
        check="scores read back exactly",
        agrees=exact,
    )


def draw_a_leaderboard() -> Comparison:
    _, seconds, _, exact = _time_folder(60, 24, 3, 5, output="leaderboard")
    work = "Draw a leaderboard of 72 pipelines on 60 data sets"
    return Comparison(work, seconds, at_most=8, check="scores read back exactly", agrees=exact)


CASES = [
    draw_a_small_report,
    repeat_a_small_report,
    store_and_draw_a_large_report,
    draw_a_leaderboard,
]
