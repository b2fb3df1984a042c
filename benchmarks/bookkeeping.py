"""The runner's own work on a large grid: plan, store, read back, score. No model is fitted."""

import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from measure import Comparison, timed

from imbench.results.metrics import Outcome
from imbench.runner.cells import Result
from imbench.runner.collection import prediction_table, reported_results, score_table
from imbench.runner.experiment import load_experiment
from imbench.runner.plan import load_data, make_plan
from imbench.runner.store import Store
from imbench.runner.user_folder import UserFolder

GRID = ["datasets=[wine,glass]", "methods=[none,smote,somo,symprod,dpec]", "classifiers=[knn,c45]"]
CELLS_PER_SEED = 2 * 5 * 2 * 5


def keep_books(cells):
    experiment, _ = load_experiment(
        [*GRID, f"seeds={list(range(cells // CELLS_PER_SEED))}"], UserFolder()
    )
    plan = make_plan(experiment, load_data(experiment))
    score = np.random.default_rng(0).random(100)
    outcome = Outcome(np.arange(100) % 2, (score > 0.5).astype(int), score, score)
    result = Result("ok", "", {}, np.arange(100), outcome)
    keys = list(plan.keys.values())
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        for start in range(0, len(keys), 100):
            store.write((key, result) for key in keys[start : start + 100])
        results = reported_results(plan, store.read(keys))
    return len(score_table(results)), len(prediction_table(results))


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
