"""One experiment from start to end: hold the folder, compute, publish.

``run_experiment`` takes these three steps. ``compare`` takes the same, and finishes its model
before the last.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd
from rich.console import Console

import imbench.reports
from imbench.datasets.wording import listing
from imbench.results import curves
from imbench.results.errors import ResultError
from imbench.results.folder import Results, read_results, write_results
from imbench.results.manifest import Manifest
from imbench.results.overwriting import check_files, locked, set_aside, what_is_lost
from imbench.runner import reuse
from imbench.runner.backends import launching, processor
from imbench.runner.collection import prediction_table, reported_results, score_rows, score_table
from imbench.runner.config.experiment import Experiment
from imbench.runner.config.settings import Settings
from imbench.runner.execution import execute_plans
from imbench.runner.exhibits import make_exhibits
from imbench.runner.planning.cells import Cell, Result
from imbench.runner.planning.plan import Plan, Planner
from imbench.runner.provenance import make_manifest


@dataclass(frozen=True)
class Computed:
    """What a run or a part computed, before it is written."""

    plan: Plan
    manifest: Manifest
    cells: dict[Cell, Result]
    scores: pd.DataFrame
    exhibits: dict[str, pd.DataFrame]
    parts: dict[str, "Computed"]


Nested = TypeVar("Nested", Experiment, Plan, Computed)


def run_experiment(experiment: Experiment, settings: Settings, console: Console) -> Results:
    """Run it, and write and draw the result folder if the settings name one."""
    with holding_folder(experiment, settings):
        return publish(compute(experiment, settings, console), settings)


@contextlib.contextmanager
def holding_folder(
    experiment: Experiment, settings: Settings, extras: Sequence[str] = ()
) -> Iterator[None]:
    """Refuse now what could not be drawn or written later. ``extras`` name further files."""
    if settings.cluster in (None, "local"):
        launching.get_ready(processor.named(settings.processor).environment)
    runs = dict(_with_parts(experiment))
    for run in runs.values():
        imbench.reports.check_outputs(run.config)
    if (out := settings.out) is None:
        yield
        return
    with locked(out):
        for place in runs:
            check_files(out / place, extras if place == Path() else (), settings.overwrite)
        yield


def compute(experiment: Experiment, settings: Settings, console: Console) -> Computed:
    arithmetic = processor.named(settings.processor)
    sources = reuse.open_sources(settings.reuse)
    drafted = dict(_with_parts(Planner(repr(arithmetic), settings.shortcuts).plan(experiment)))
    checks = max(reuse.SAMPLE_CELLS // len(drafted), 2)
    reused = {place: reuse.take_cells(plan, sources, checks) for place, plan in drafted.items()}
    plans = {place: reuse.settled(plan, reused[place]) for place, plan in drafted.items()}
    if settings.out and not settings.overwrite:
        _protect_earlier_results(settings.out, settings, plans[Path()], console)
    exhibits = {place: make_exhibits(plan) for place, plan in plans.items()}
    for note in _data_notes(plans[Path()]):
        console.print(note, markup=False)
    if taken := sum(len(each.rows) for each in reused.values()):
        checked = sum(len(each.sample) for each in reused.values())
        console.print(f"Reusing {taken:,} cells, of which {checked} are computed again as a check.")

    wanted: set[str] = set()
    for place, plan in plans.items():
        own = reused[place]
        wanted |= plan.keys_for({*plan.cells()} - own.rows.keys() | {*own.sample})
    by_key = execute_plans(list(plans.values()), wanted, settings, arithmetic, console)

    def collect(place: Path) -> Computed:
        plan, own = plans[place], reused[place]
        cells = reported_results(plan, by_key, (c for c in plan.cells() if c not in own.rows))
        rows = score_rows(plan, cells) | own.rows
        notes = [*plan.notes, *([reuse.agreement(plan, own, by_key)] if own.rows else ())]
        if sources and not taken and place == Path():
            notes.append(
                f"No cell of {listing(settings.reuse)} matches this run in its data, folds, "
                f"protocol and parameters. The first was made by: {sources[0][1].manifest.command}"
            )
        manifest = make_manifest(plan, arithmetic).but(notes=notes, origins=own.origins)
        scores = score_table(plan.config, (rows[cell] for cell in plan.cells()))
        parts = {name: collect(place / name) for name in plan.parts}
        return Computed(plan, manifest, cells, scores, exhibits[place], parts)

    return collect(Path())


def publish(
    run: Computed, settings: Settings, extras: Mapping[str, bytes] | None = None
) -> Results:
    """Write and draw the folder or, if there is none, give the same results from memory."""
    if (out := settings.out) is None:
        parts = {name: publish(part, settings) for name, part in run.parts.items()}
        curve_table = curves.summarise(_predictions(run, settings))
        return Results(None, run.manifest, run.scores, parts, run.exhibits, curve_table)
    for place, part in _with_parts(run):
        tables = part.scores, _predictions(part, settings), part.exhibits
        files = extras if part is run else None
        write_results(
            out / place, part.manifest, *tables, files, settings.overwrite, settings.compress
        )
    imbench.reports.draw(out, overwrite=settings.overwrite)
    return read_results(out)


def _protect_earlier_results(out: Path, settings: Settings, plan: Plan, console: Console) -> None:
    if not (lost := what_is_lost(out, plan.config, plan.experiment.replaced)):
        return
    if not settings.keep_earlier:
        raise ResultError(
            f"{out} holds {lost}, which this run would replace. Choose another folder with "
            "out=DIR, or add overwrite=true."
        )
    console.print(f"The earlier results in {out} are now in {set_aside(out)}.")


def _data_notes(plan: Plan) -> Iterator[str]:
    """What was taken from users' own tables, and what was left out."""
    seed, shown = plan.config.seeds[0], set()
    for name, entry in plan.config.datasets.items():
        dataset = plan.samples[name, seed].dataset
        if entry.loader is None and dataset not in shown:
            shown.add(dataset)
            prefix = f"{entry.base or name}: " if len(plan.config.datasets) > 1 else ""
            yield from (prefix + note for note in dataset.notes)


def _predictions(part: Computed, settings: Settings) -> pd.DataFrame:
    return prediction_table(part.plan, part.cells) if settings.predictions else pd.DataFrame()


def _with_parts(run: Nested, place: Path = Path()) -> Iterator[tuple[Path, Nested]]:
    """Each part, and then the run itself, with its place in the result folder."""
    for name, part in run.parts.items():
        yield from _with_parts(part, place / name)
    yield place, run
