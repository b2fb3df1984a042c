"""From an experiment to its cells, their keys, and the tasks that compute them."""

import dataclasses
import hashlib
import itertools
import json
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import imbench.datasets
from imbench.datasets.dataset import Dataset
from imbench.runner import user_code
from imbench.runner.cells import Cell, Result, Task
from imbench.runner.code_version import find_code
from imbench.runner.components import (
    Component,
    combinations,
    targets_in,
    variant_name,
    with_parameters,
)
from imbench.runner.experiment import Experiment
from imbench.runner.protocol import Protocol

Data = dict[tuple[str, int], Dataset]


@dataclass
class Plan:
    experiment: Experiment
    protocol: Protocol
    data: Data
    keys: dict[Cell, str] = field(default_factory=dict)
    skipped: dict[Cell, Result] = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)
    libraries: dict[str, str] = field(default_factory=dict)

    def cells(self) -> Iterator[Cell]:
        """The cells that the run reports, in the order of scores.csv."""
        config = self.experiment.config
        axes = (config[axis] for axis in ("datasets", "methods", "classifiers", "seeds"))
        return itertools.starmap(Cell, itertools.product(*axes, range(self.protocol.split.count)))

    def tasks_for(self, wanted: Container[str]) -> Iterator[Task]:
        for task in self.tasks:
            if classifiers := {key: c for key, c in task.classifiers.items() if key in wanted}:
                yield dataclasses.replace(task, classifiers=classifiers)


def load_data(experiment: Experiment) -> Data:
    config, data = experiment.config, {}
    for name, entry in config["datasets"].items():
        folder = experiment.user.data_folder(entry.get("base", name))
        loader_code = find_code(targets_in(entry), experiment.user.code_folders("datasets"))
        user_code.install(loader_code.user_modules)
        seeded = imbench.datasets.depends_on_seed(entry)
        for position, seed in enumerate(config["seeds"]):
            if seeded or position == 0:
                try:
                    dataset = imbench.datasets.build(entry, folder=folder, seed=seed)
                except imbench.datasets.DataError as error:
                    raise imbench.datasets.DataError(f"datasets.{name}: {error}") from error
                if config["protocol"]["group_duplicates"]:
                    groups = imbench.datasets.duplicate_groups(dataset)
                    dataset = dataclasses.replace(dataset, groups=groups)
            data[name, seed] = dataset
    return data


def picked_variants(name: str, entry: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The methods that run for one entry: itself, or one per combination of its ``pick``."""
    if not entry.get("pick"):
        return {name: {}}
    return {variant_name(name, values): values for values in combinations(entry["pick"])}


def make_plan(experiment: Experiment, data: Data) -> Plan:
    config = experiment.config
    plan = Plan(experiment, Protocol.from_config(config["protocol"]), data)
    methods = [
        _component(plan, "methods", variant, with_parameters(entry, values) if values else entry)
        for name, entry in config["methods"].items()
        for variant, values in picked_variants(name, entry).items()
    ]
    classifiers = [
        _component(plan, "classifiers", name, entry)
        for name, entry in config["classifiers"].items()
    ]
    protocol_digest = _digest(dataclasses.asdict(plan.protocol))
    for (name, seed), dataset in data.items():
        rows, content = len(dataset.y), dataset.content_hash
        for fold, method in itertools.product(range(plan.protocol.split.count), methods):
            task = Task(name, content, method.component, {}, seed, fold, plan.protocol)
            for classifier in classifiers:
                cell = Cell(name, method.component.name, classifier.component.name, seed, fold)
                if reason := _why_skipped(method, classifier, rows):
                    plan.skipped[cell] = Result("skipped", reason)
                    continue
                parts = content, method.digest, classifier.digest, protocol_digest, seed, fold
                plan.keys[cell] = key = hashlib.sha256(repr(parts).encode()).hexdigest()
                task.classifiers[key] = classifier.component
            plan.tasks.append(task)
    return plan


@dataclass(frozen=True)
class _Planned:
    component: Component
    digest: str
    entry: dict[str, Any]


def _why_skipped(method: _Planned, classifier: _Planned, rows: int) -> str:
    for entry in (classifier.entry, method.entry):
        if (limit := entry.get("max_rows")) and rows > limit:
            return f"{entry['label']} is left out above {limit:,} rows: it would take too long."
    label = classifier.entry["label"]
    if classifier.entry.get("resamples") and method.component.spec:
        return f"{label} balances the classes itself."
    if method.component.name.partition("[")[0] in (classifier.entry.get("not_with") or ()):
        return f"The experiment does not pair {label} with this method."
    return ""


def _component(plan: Plan, axis: str, name: str, entry: dict[str, Any]) -> _Planned:
    spec = entry.get("estimator") or entry.get("wrapper")
    grid = (entry.get("grid") or {}) if plan.protocol.tuning else {}
    targets = targets_in([spec, grid, plan.protocol.scaler])
    code = find_code(targets, plan.experiment.user.code_folders(axis))
    plan.libraries |= code.libraries
    wraps = bool(entry.get("wrapper"))
    component = Component(name, spec, wraps, grid, code)
    digest = _digest([spec, wraps, grid, code.digest])
    return _Planned(component, digest, entry)


def _digest(config: Any) -> str:
    return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()
