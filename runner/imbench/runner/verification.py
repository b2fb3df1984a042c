"""Recompute a result folder from its manifest, without the cache, and list what differs."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console

from imbench.datasets.description import DatasetEntry
from imbench.datasets.wording import listing
from imbench.methods.metrics import METRICS
from imbench.results.columns import NOT_RUN
from imbench.results.folder import Results, read_results
from imbench.results.matching import differing_scores
from imbench.results.migration import redefined_metrics
from imbench.runner.backends import launching, processor
from imbench.runner.backends.processor import Processor
from imbench.runner.blueprints.specs import OBJECT, specs_in
from imbench.runner.blueprints.trust import untrusted_code, untrusted_files
from imbench.runner.collection import (
    PICKED,
    Row,
    reported_results,
    result_of,
    score_rows,
    with_pick,
)
from imbench.runner.config.experiment import Experiment
from imbench.runner.config.resolving import variant_name
from imbench.runner.config.settings import Settings
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.errors import UsageError
from imbench.runner.execution import execute_plans
from imbench.runner.planning.cells import Cell
from imbench.runner.planning.plan import Plan, Planner
from imbench.runner.provenance import commit, versions


@dataclass(frozen=True)
class Request:
    folder: Path
    sample: int | None = None
    seed: int | None = None
    trust: bool = False
    user: UserFolder = field(default_factory=UserFolder)


@dataclass(eq=False)
class _Folder:
    """One result folder, beside the plan that its manifest gives."""

    results: Results
    plan: Plan
    stored: dict[Cell, Row]
    recomputed: dict[Cell, Row] = field(default_factory=dict)

    def machine_of(self, cell: Cell) -> dict[str, str]:
        manifest = self.results.manifest
        return manifest.origins.get(self.stored[cell].get("origin", ""), manifest).machine

    def picked(self, cell: Cell) -> tuple[Cell, Row]:
        """The cell of the variant that was reported, and its values."""
        pick = json.loads(self.stored[cell]["params"] or "{}").get(PICKED, {})
        return cell._replace(method=variant_name(cell.method, pick)) if pick else cell, pick


def verify(request: Request, settings: Settings, console: Console) -> int:
    """Print each difference, and return how many there are."""
    paths = sorted(path.parent for path in request.folder.rglob("manifest.json"))
    if not paths:
        raise UsageError(f"{request.folder} holds no manifest.json, so it is no result folder.")
    opened = [read_results(path) for path in paths]
    for results in opened:
        _refuse_what_cannot_run(results, request)
    planner = Planner(shortcuts=settings.shortcuts)
    folders = [_plan(results, planner, request.user) for results in opened]

    for arithmetic, cells in _by_processor(_chosen_cells(folders, request)).items():
        _recompute(cells, bool(request.sample), settings, arithmetic, console)
    count = 0
    for folder in folders:
        differences = [*_structural_differences(folder), *_cell_differences(folder)]
        count += len(differences)
        for line in [*differences, *(_version_differences(folder) if differences else ())]:
            console.print(f"{folder.results.folder}: {line}")
    checked = sum(len(folder.recomputed) for folder in folders)
    total = sum(len(folder.stored) for folder in folders)
    console.print(f"Recomputed {checked} of {total} cells: {count or 'no'} differences.")
    return count


def _refuse_what_cannot_run(results: Results, request: Request) -> None:
    config = results.manifest.config
    objects = [str(spec.get("_name_")) for spec in specs_in(config.model_dump(), OBJECT)]
    objects += [f"the data set {name}" for name, each in config.datasets.items() if _is_held(each)]
    if objects:
        raise UsageError(
            f"{results.folder} cannot be verified, as it was run on Python objects that cannot be "
            f"rebuilt from its manifest: {listing(dict.fromkeys(objects))}.\nTo check it, run the "
            "same call again without a cache. To make a run verifiable, put its classes in a "
            "module and its data in files."
        )
    if unknown := config.built_in_metrics.keys() - METRICS.keys():
        raise UsageError(f"{results.folder} has the metric {min(unknown)}. Upgrade imbench.")
    if request.trust:
        return
    if code := untrusted_code(config):
        raise UsageError(
            f"{results.folder} names code that is not known to be safe: {', '.join(code)}.\n"
            "To run it, add --trust, and --config-dir DIR if it is in a folder of configs."
        )
    outside = (path for entry in config.datasets.values() for path in untrusted_files(entry))
    if files := [path for path in outside if not request.user.names_file(path)]:
        raise UsageError(
            f"{results.folder} names files outside the working folder: {listing(files)}.\n"
            "To read them, add --trust."
        )


def _is_held(entry: DatasetEntry) -> bool:
    return entry.in_memory or not (entry.file or entry.openml or entry.loader)


def _plan(results: Results, planner: Planner, user: UserFolder) -> _Folder:
    plan = planner.plan(Experiment(results.manifest.config, results.manifest.command, user))
    if plan.config.datasets.keys() != results.manifest.config.datasets.keys():
        raise UsageError(f'{results.folder} needs the extra `data`: pip install ".[data]"')
    rows = results.scores.to_dict("records")
    return _Folder(results, plan, {Cell(*map(row.get, Cell._fields)): row for row in rows})


def _chosen_cells(folders: Sequence[_Folder], request: Request) -> list[tuple[_Folder, Cell]]:
    cells = [
        (folder, cell)
        for folder in folders
        for cell in folder.plan.cells()
        if cell in folder.stored and folder.stored[cell]["message"] != NOT_RUN
    ]
    if not request.sample:
        return cells
    computed = [(f, cell) for f, cell in cells if f.picked(cell)[0] in f.plan.keys]
    return random.Random(request.seed).sample(computed, min(request.sample, len(computed)))


def _by_processor(
    cells: list[tuple[_Folder, Cell]],
) -> dict[Processor, dict[_Folder, list[Cell]]]:
    """Each cell is computed as nearly as this machine can in the way that it first was."""
    nearest: dict[str, Processor] = {}
    groups: dict[Processor, dict[_Folder, list[Cell]]] = {}
    for folder, cell in cells:
        if (key := repr(machine := folder.machine_of(cell))) not in nearest:
            nearest[key] = processor.nearest(machine)
        groups.setdefault(nearest[key], {}).setdefault(folder, []).append(cell)
    return groups


def _recompute(
    chosen: dict[_Folder, list[Cell]],
    is_sample: bool,
    settings: Settings,
    arithmetic: Processor,
    console: Console,
) -> None:
    """In a sample, a picked method is run at its recorded pick; a full check picks again."""
    wanted: set[str] = set()
    for folder, cells in chosen.items():
        plan = folder.plan
        wanted |= (
            {plan.keys[folder.picked(c)[0]] for c in cells} if is_sample else plan.keys_for(cells)
        )
    plans = [folder.plan for folder in chosen]
    if settings.cluster is None:
        launching.get_ready(arithmetic.environment)
    by_key = execute_plans(plans, wanted, settings, arithmetic, console)
    for folder, cells in chosen.items():
        if is_sample:
            picks = {cell: folder.picked(cell) for cell in cells}
            results = {
                cell: with_pick(result_of(folder.plan, by_key, variant), values)
                for cell, (variant, values) in picks.items()
            }
        else:
            results = reported_results(folder.plan, by_key, cells)
        folder.recomputed |= score_rows(folder.plan, results)


def _structural_differences(folder: _Folder) -> Iterator[str]:
    results = folder.results
    # A part answers for its own files.
    edited = (name for name in results.edited if name.split("/")[0] not in results.parts)
    yield from (f"{name} has changed since the run wrote it." for name in edited)
    for name, now in folder.plan.facts.items():
        then = results.manifest.datasets.get(name)
        if then is None or then.hash != now.hash:
            yield f"the content of data set {name} is not what the manifest records."
        elif any(now.fold_hashes.get(seed) != each for seed, each in then.fold_hashes.items()):
            yield f"the folds of data set {name} are not those that the manifest records."
    expected, stored = set(folder.plan.cells()), set(folder.stored)
    yield from (f"{cell}: missing from scores.csv." for cell in sorted(expected - stored))
    yield from (f"{cell}: not in the manifest." for cell in sorted(stored - expected))


def _cell_differences(folder: _Folder) -> Iterator[str]:
    for cell, now in folder.recomputed.items():
        stored = folder.stored[cell]
        redefined = redefined_metrics(folder.results.manifest, stored)
        metrics = [name for name in folder.plan.config.metric_names if name not in redefined]
        changed = differing_scores(stored, now, metrics)
        details = (f"{name} is {stored.get(name)}, recomputed {now.get(name)}" for name in changed)
        if changed:
            message = now["message"] if changed == ["status"] else ""
            yield f"{cell}: {'; '.join(details)}. {message}".strip()


def _version_differences(folder: _Folder) -> list[str]:
    manifest = folder.results.manifest
    then = manifest.versions | manifest.machine | {"commit": manifest.commit}
    machine = processor.nearest(manifest.machine).record if manifest.machine else {}
    now = versions(folder.plan) | machine | {"commit": commit()}
    return [
        f"{name} was {then.get(name)}, and is now {now.get(name)}."
        for name in then | now
        if then.get(name) != now.get(name)
    ] or ["all versions are those of the manifest."]
