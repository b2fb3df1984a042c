"""Recompute a result folder from its manifest, without the cache, and list what differs."""

import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console

import imbench.reports
from imbench.results.folder import COUNTS
from imbench.results.metrics import METRICS
from imbench.runner.cells import Cell, Result
from imbench.runner.collection import PICKED, reported_results, score_table, with_pick
from imbench.runner.components import variant_name
from imbench.runner.errors import UsageError
from imbench.runner.execution import execute
from imbench.runner.experiment import Experiment
from imbench.runner.manifest import commit, describe_data, versions
from imbench.runner.plan import Plan, load_data, make_plan
from imbench.runner.settings import Settings
from imbench.runner.trust import untrusted_targets
from imbench.runner.user_folder import UserFolder

TOLERANCE = 1e-9
COMPARED = ["status", *METRICS, "params", *COUNTS]


@dataclass(frozen=True)
class Request:
    folder: Path
    sample: int | None = None
    seed: int | None = None
    trust: bool = False
    config_dir: Path | None = None


@dataclass
class _Run:
    """One result folder, beside the plan that its manifest gives."""

    folder: Path
    manifest: dict[str, Any]
    stored: dict[Cell, dict[str, Any]]
    edited: tuple[str, ...]
    plan: Plan


def verify(request: Request, settings: Settings, console: Console) -> int:
    """Print each difference, and return how many there are."""
    folders = sorted(path.parent for path in request.folder.rglob("manifest.json"))
    if not folders:
        raise UsageError(f"{request.folder} holds no manifest.json, so it is no result folder.")
    runs = [_open(folder, request) for folder in folders]
    recomputed = (_recompute_sample if request.sample else _recompute_all)(
        runs, request, settings, console
    )
    count = 0
    for run, results in zip(runs, recomputed, strict=True):
        differences = [*_structural_differences(run), *_cell_differences(run, results)]
        count += len(differences)
        for line in [*differences, *(_version_differences(run) if differences else ())]:
            console.print(f"{run.folder}: {line}", markup=False)
    checked, total = sum(map(len, recomputed)), sum(len(run.stored) for run in runs)
    console.print(f"Recomputed {checked} of {total} cells: {count or 'no'} differences.")
    return count


def _open(folder: Path, request: Request) -> _Run:
    results = imbench.reports.read_results(folder)
    config = results.manifest["config"]
    if not request.trust and (targets := untrusted_targets(config)):
        raise UsageError(
            f"{folder} names code from outside the known libraries: {', '.join(targets)}.\n"
            "To run it, add --trust, and --config-dir DIR if it is in a folder of configs."
        )
    user = UserFolder(request.config_dir, has_code=request.trust)
    experiment = Experiment(config, results.manifest["command"], user)
    plan = make_plan(experiment, load_data(experiment))
    # A part answers for its own files.
    edited = tuple(name for name in results.edited if name.split("/")[0] not in results.parts)
    return _Run(folder, results.manifest, _by_cell(results.scores), edited, plan)


def _by_cell(scores: pd.DataFrame) -> dict[Cell, dict[str, Any]]:
    return {Cell(*(row[key] for key in Cell._fields)): row for row in scores.to_dict("records")}


def _recompute_all(
    runs: list[_Run], request: Request, settings: Settings, console: Console
) -> list[dict[Cell, Result]]:
    by_key = execute([run.plan for run in runs], settings, console)
    return [reported_results(run.plan, by_key) for run in runs]


def _recompute_sample(
    runs: list[_Run], request: Request, settings: Settings, console: Console
) -> list[dict[Cell, Result]]:
    """A picked method is recomputed at its recorded pick; only a full check repeats the picking."""
    population = [
        (index, cell, key, pick)
        for index, run in enumerate(runs)
        for cell, row in run.stored.items()
        for pick in [json.loads(row["params"] or "{}").get(PICKED, {})]
        for method in [variant_name(cell.method, pick) if pick else cell.method]
        if (key := run.plan.keys.get(cell._replace(method=method)))
    ]
    size = min(request.sample or 0, len(population))
    sample = random.Random(request.seed).sample(population, size)
    by_key = execute([run.plan for run in runs], settings, console, {key for *_, key, _ in sample})
    recomputed: list[dict[Cell, Result]] = [{} for _ in runs]
    for index, cell, key, pick in sample:
        recomputed[index][cell] = with_pick(by_key[key], pick)
    return recomputed


def _structural_differences(run: _Run) -> Iterator[str]:
    yield from (f"{name} has changed since the run wrote it." for name in run.edited)
    for name, now in describe_data(run.plan).items():
        if now["hash"] != run.manifest["datasets"].get(name, {}).get("hash"):
            yield f"the content of data set {name} is not what the manifest records."
    expected = set(run.plan.cells())
    yield from (f"{cell}: missing from scores.csv." for cell in sorted(expected - set(run.stored)))
    yield from (f"{cell}: not in the manifest." for cell in sorted(set(run.stored) - expected))


def _cell_differences(run: _Run, results: dict[Cell, Result]) -> Iterator[str]:
    for cell, now in _by_cell(score_table(results)).items():
        stored = run.stored.get(cell, now)
        if stored["status"] != now["status"]:
            change = f"status is {stored['status']}, recomputed {now['status']}"
            yield f"{cell}: {change}. {now['message']}"
        elif changed := [name for name in COMPARED if not _same(stored[name], now[name])]:
            details = (f"{name} is {stored[name]}, recomputed {now[name]}" for name in changed)
            yield f"{cell}: {'; '.join(details)}."


def _same(stored: Any, recomputed: Any) -> bool:
    if pd.isna(stored) or pd.isna(recomputed):
        return bool(pd.isna(stored) and pd.isna(recomputed))
    if isinstance(recomputed, float):
        return math.isclose(stored, recomputed, rel_tol=0, abs_tol=TOLERANCE)
    return bool(stored == recomputed)


def _version_differences(run: _Run) -> list[str]:
    then = run.manifest["versions"] | {"commit": run.manifest["commit"]}
    now = versions(run.plan) | {"commit": commit()}
    return [
        f"{name} was {then.get(name)}, and is now {now.get(name)}."
        for name in then | now
        if then.get(name) != now.get(name)
    ] or ["all versions are those of the manifest."]
