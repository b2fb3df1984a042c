"""One experiment from start to end: check, plan, evaluate, write, draw."""

from collections.abc import Iterator
from pathlib import Path

from rich.console import Console

import imbench.reports
from imbench.runner.cells import FAILURES
from imbench.runner.collection import prediction_table, reported_results, score_table
from imbench.runner.execution import execute
from imbench.runner.exhibits import make_exhibits
from imbench.runner.experiment import Experiment
from imbench.runner.manifest import make_manifest
from imbench.runner.plan import load_data, make_plan
from imbench.runner.settings import Settings


def run_experiment(experiment: Experiment, settings: Settings, console: Console) -> int:
    """Write the result folder, and return how many cells failed or timed out."""
    runs = dict(_parts_first(experiment, settings.out))
    for folder, run in runs.items():
        imbench.reports.check_outputs(run.config)
        imbench.reports.check_folder(folder)
    plans = {folder: make_plan(run, load_data(run)) for folder, run in runs.items()}
    exhibits = {folder: make_exhibits(plan) for folder, plan in plans.items()}

    by_key = execute(list(plans.values()), settings, console)

    for folder, plan in plans.items():
        results = reported_results(plan, by_key)
        scores, predictions = score_table(results), prediction_table(results)
        manifest = make_manifest(plan)
        imbench.reports.write_results(folder, manifest, scores, predictions, exhibits[folder])
    imbench.reports.draw(settings.out)
    return sum(result.status in FAILURES for result in by_key.values())


def _parts_first(experiment: Experiment, folder: Path) -> Iterator[tuple[Path, Experiment]]:
    for name, part in experiment.parts.items():
        yield from _parts_first(part, folder / name)
    yield folder, experiment
