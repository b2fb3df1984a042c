"""The runner's own work on a large grid: plan, store, read back, score. No model is fitted."""

import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from measure import Comparison, timed

from imbench.methods.metrics import Predictions
from imbench.runner.collection import prediction_table, reported_results, score_rows, score_table
from imbench.runner.config.experiment import load_experiment
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.planning.cells import Result
from imbench.runner.planning.plan import Planner
from imbench.runner.store import Store

# 500 rows, so that every test fold has 100.
GRID = ["datasets=[led_digit]", "methods=[none,smote,somo,symprod,dpec]", "classifiers=[knn,c45]"]
CELLS_PER_SEED = 5 * 2 * 5


def keep_books(cells):
    experiment, _ = load_experiment(
        [*GRID, f"seeds={list(range(cells // CELLS_PER_SEED))}"], UserFolder()
    )
    plan = Planner().plan(experiment)
    score = np.random.default_rng(0).random(100)
    fold = Predictions(np.arange(100) % 2, (score > 0.5).astype(int), score, score)
    result = Result("ok", "", {}, fold)
    keys = list(plan.keys.values())
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        for start in range(0, len(keys), 100):
            store.write((key, result) for key in keys[start : start + 100])
        results = reported_results(plan, store.read(keys), plan.cells())
    scores = score_table(plan.config, score_rows(plan, results).values())
    return len(scores), len(prediction_table(plan, results))


def hundred_thousand_cells():
    keep_books(100)
    tenth, _ = timed(lambda: keep_books(10_000))
    seconds, sizes = timed(lambda: keep_books(100_000))
    return Comparison(
        "planning, storing and scoring 100,000 cells",
        seconds,
        "a tenth of the cells",
        tenth,
        at_most=15,
        check="every cell comes back",
        agrees=sizes == (100_000, 10_000_000),
    )


CASES = [hundred_thousand_cells]
