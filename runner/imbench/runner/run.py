"""One experiment from start to end: check, plan, evaluate, write, draw.

The command line, ``benchmark`` and ``compare`` all come through ``run_experiment``.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
from rich.console import Console

import imbench.reports
from imbench.datasets.spelling import listing
from imbench.results import curves
from imbench.results.claiming import check_files, claimed, set_aside, what_is_lost
from imbench.results.errors import ResultError
from imbench.results.folder import Results, read_results, write_results
from imbench.results.manifest import Manifest
from imbench.runner import reuse
from imbench.runner.backends import launching, processor
from imbench.runner.collection import prediction_table, reported_results, score_rows, score_table
from imbench.runner.config.experiment import Experiment
from imbench.runner.config.settings import Settings
from imbench.runner.execution import execute
from imbench.runner.exhibits import make_exhibits
from imbench.runner.planning.cells import Cell, Result
from imbench.runner.planning.plan import Plan, Planner
from imbench.runner.provenance import make_manifest


@dataclass(frozen=True)
class Collected:
    """What one run or part computed, before it is written. ``extras`` are further files."""

    plan: Plan
    manifest: Manifest
    cells: dict[Cell, Result]
    scores: pd.DataFrame
    exhibits: dict[str, pd.DataFrame]
    extras: dict[str, bytes] = field(default_factory=dict)


def run_experiment(
    experiment: Experiment,
    settings: Settings,
    console: Console,
    conclude: Callable[[Collected], Collected] | None = None,
    extras: Sequence[str] = (),
) -> Results:
    """Run it, and write and draw the result folder if the settings name one.

    ``conclude`` may add to the manifest, and add the files that ``extras`` names.
    """
    runs, out = dict(_parts_first(experiment, Path())), settings.out
    arithmetic = processor.named(settings.processor)
    if settings.cluster in (None, "local"):
        launching.get_ready(arithmetic.environment)
    for run in runs.values():
        imbench.reports.check_outputs(run.config)
    with claimed(out) if out else contextlib.nullcontext():
        for place in runs if out else ():
            check_files(
                (out or Path()) / place, extras if place == Path() else (), settings.overwrite
            )
        collected = _compute(runs, settings, arithmetic, console)
        if conclude:
            collected[Path()] = conclude(collected[Path()])
        if out is None:
            return _in_memory(collected, Path(), settings)
        for place, part in collected.items():
            predictions = _predictions(part, settings)
            tables = part.scores, predictions, part.exhibits
            write_results(
                out / place,
                part.manifest,
                *tables,
                part.extras,
                settings.overwrite,
                settings.compress,
            )
        imbench.reports.draw(out, overwrite=settings.overwrite)
        return read_results(out)


def _compute(
    runs: Mapping[Path, Experiment],
    settings: Settings,
    arithmetic: processor.Processor,
    console: Console,
) -> dict[Path, Collected]:
    sources = reuse.open_sources(settings.reuse)
    planner = Planner(repr(arithmetic), settings.shortcuts)
    plans = {place: planner.plan(run) for place, run in runs.items()}
    checks = max(reuse.SAMPLE_CELLS // len(plans), 2)
    reused = {place: reuse.take_cells(plan, sources, checks) for place, plan in plans.items()}
    wanted: set[str] = set()
    for place, plan in plans.items():
        if plan.experiment.skip_missing or reused[place].rows:
            _leave_out_uninstalled(plan, reused[place])
        wanted |= plan.keys_for(
            {*plan.cells()} - reused[place].rows.keys() | {*reused[place].sample}
        )
    if settings.out and not settings.overwrite:
        _protect_earlier_results(settings.out, settings, plans[Path()], console)
    exhibits = {place: make_exhibits(plan) for place, plan in plans.items()}
    for note in _data_notes(plans[Path()]):
        console.print(note, markup=False)

    if taken := sum(len(each.rows) for each in reused.values()):
        checked = sum(len(each.sample) for each in reused.values())
        console.print(f"Reusing {taken:,} cells, of which {checked} are computed again as a check.")

    by_key = execute(list(plans.values()), wanted, settings, arithmetic, console)

    if sources and not any(each.rows for each in reused.values()):
        plans[Path()].notes.append(
            f"No cell of {listing(settings.reuse)} matches this run in its data, folds, protocol "
            f"and parameters. The first was made by: {sources[0][1].manifest.command}"
        )
    return {
        place: _collect(plan, reused[place], by_key, arithmetic, exhibits[place])
        for place, plan in plans.items()
    }


def _collect(
    plan: Plan,
    reused: reuse.Reused,
    by_key: Mapping[str, Result],
    arithmetic: processor.Processor,
    exhibits: dict[str, pd.DataFrame],
) -> Collected:
    cells = reported_results(plan, by_key, (c for c in plan.cells() if c not in reused.rows))
    rows = score_rows(plan, cells) | reused.rows
    if reused.rows:
        plan.notes.append(reuse.agreement(plan, reused, by_key))
        plan.config = plan.config.but(focus=plan.config.focus or reuse.newcomer(plan, reused))
    manifest = make_manifest(plan, arithmetic).but(origins=reused.origins)
    scores = score_table(plan.config, (rows[cell] for cell in plan.cells()))
    return Collected(plan, manifest, cells, scores, exhibits)


def _leave_out_uninstalled(plan: Plan, reused: reuse.Reused) -> None:
    """An entry whose extra is missing keeps its reused cells. Without any, it leaves the run."""
    lacking = {each: extra for each in plan.blueprints if (extra := plan.extra_missing_for(each))}
    if not lacking:
        return
    for cell in plan.keys.keys() - reused.rows.keys():
        if extra := plan.lacks(cell):
            plan.skipped[cell] = Result("skipped", f"It needs the extra `{extra}`.")
    gone = lacking.keys() - {each for cell in reused.rows for each in cell.estimators}
    for axis, name in sorted(gone):
        entries = dict(getattr(plan.config, axis))
        label, extra = entries.pop(name).label, lacking[axis, name]
        plan.config = plan.config.but(**{axis: entries})
        plan.notes.append(f"{label} is left out, as the extra `{extra}` is not installed.")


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


def _predictions(part: Collected, settings: Settings) -> pd.DataFrame:
    return prediction_table(part.plan, part.cells) if settings.predictions else pd.DataFrame()


def _in_memory(collected: Mapping[Path, Collected], place: Path, settings: Settings) -> Results:
    own = collected[place]
    parts = {name: _in_memory(collected, place / name, settings) for name in own.plan.config.parts}
    curve_table = curves.summarise(_predictions(own, settings))
    return Results(None, own.manifest, own.scores, parts, own.exhibits, curve_table)


def _parts_first(experiment: Experiment, place: Path) -> Iterator[tuple[Path, Experiment]]:
    for name, part in experiment.parts.items():
        shared = replace(part, sources=experiment.sources, objects=experiment.objects)
        yield from _parts_first(shared, place / name)
    yield place, experiment
