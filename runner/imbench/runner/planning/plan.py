"""From an experiment to its cells, their keys, and the tasks that compute them."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import imbench.datasets
from imbench.datasets.dataset import Dataset
from imbench.datasets.description import DatasetEntry
from imbench.datasets.errors import MissingExtraError
from imbench.datasets.wording import listing
from imbench.results.config import ClassifierEntry, Config, MethodEntry
from imbench.results.manifest import DataFacts
from imbench.runner.blueprints.blueprint import Blueprint, combinations
from imbench.runner.blueprints.checks import EXTRAS
from imbench.runner.blueprints.code import digest_of
from imbench.runner.blueprints.finder import CodeFinder
from imbench.runner.blueprints.scope import forget_scopes
from imbench.runner.config.experiment import Experiment
from imbench.runner.config.resolving import variant_name, with_parameters
from imbench.runner.errors import UsageError
from imbench.runner.planning.cells import Cell, Procedure, Result, SplitData, Task
from imbench.runner.planning.drafter import Drafter
from imbench.runner.planning.preflight import check_class_sizes
from imbench.runner.planning.samples import Loader, Sample, describe_samples, split_sample


@dataclass(frozen=True)
class Plan:
    """``config`` is the experiment's, less what had to be left out, and with families found."""

    experiment: Experiment
    config: Config
    drafter: Drafter
    notes: tuple[str, ...] = ()
    parts: dict[str, "Plan"] = field(default_factory=dict)
    samples: dict[tuple[str, int], Sample] = field(default_factory=dict)
    drawn: frozenset[str] = frozenset()
    procedures: dict[str, Procedure] = field(default_factory=dict)
    blueprints: dict[tuple[str, str], Blueprint] = field(default_factory=dict)
    keys: dict[Cell, str] = field(default_factory=dict)
    skipped: dict[Cell, Result] = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)

    def cells(self) -> Iterator[Cell]:
        """The cells that the run reports, in the order of scores.csv."""
        config = self.config
        for names in itertools.product(config.datasets, config.methods, config.classifiers):
            for seed in config.seeds:
                for fold in range(len(self.samples[names[0], seed].folds)):
                    yield Cell(*names, seed, fold)

    def keys_for(self, cells: Iterable[Cell]) -> set[str]:
        """The keys of all that must be computed to report these cells."""
        variants = {name: list(picked_variants(name, e)) for name, e in self.config.methods.items()}
        runs = (cell._replace(method=name) for cell in cells for name in variants[cell.method])
        return {self.keys[cell] for cell in runs if cell not in self.skipped}

    def lacks(self, cell: Cell) -> str | None:
        """The extra that a cell needs, if it is not installed."""
        return next(filter(None, map(self.extra_missing_for, cell.estimators)), None)

    def extra_missing_for(self, estimator: tuple[str, str]) -> str | None:
        # A user's code may do without a library that it names, and else the checks refuse it.
        blueprint = self.blueprints.get(estimator)
        missing = blueprint.code.missing if blueprint and not blueprint.code.is_foreign else ()
        return next((EXTRAS[name] for name in missing if name in EXTRAS), None)

    @cached_property
    def facts(self) -> dict[str, DataFacts]:
        seeds = self.config.seeds
        return {
            name: describe_samples(
                [self.samples[name, seed] for seed in seeds], seeds, name in self.drawn
            )
            for name in self.config.datasets
        }


class Planner:
    """Plans a run and its parts, which share data and code. ``processor`` goes into every key."""

    def __init__(self, processor: str = "", shortcuts: bool = True) -> None:
        forget_scopes()
        self._processor, self._shortcuts = processor, shortcuts
        self._finder = CodeFinder()
        self._loader = Loader(self._finder)

    def plan(self, experiment: Experiment) -> Plan:
        plan = self._plan(experiment)
        if experiment.multiclass_only and not plan.samples:
            raise UsageError(f"{plan.config.name} needs a data set with more than two classes.")
        return plan

    def _plan(self, experiment: Experiment) -> Plan:
        shared: dict[str, Any] = {"sources": experiment.sources, "objects": experiment.objects}
        parts = {n: self._plan(replace(part, **shared)) for n, part in experiment.parts.items()}
        parts = {n: p for n, p in parts.items() if p.samples or not p.experiment.multiclass_only}
        data, notes = self._load(experiment)
        if experiment.multiclass_only:
            data = {name: by_seed for name, by_seed in data.items() if len(by_seed[0].classes) > 2}
        config = experiment.config.but(
            datasets=_with_families(experiment.config, data),
            parts={name: experiment.config.parts[name] for name in parts},
        )
        plan = Plan(
            experiment,
            config,
            Drafter(experiment, self._finder, self._shortcuts),
            (*experiment.notes, *notes),
            parts,
            drawn=frozenset(name for name in data if data[name][0] in self._loader.drawn),
        )
        for name, by_seed in data.items():
            _add_samples(plan, name, by_seed)
        self._add_tasks(plan)
        return plan

    def _load(self, experiment: Experiment) -> tuple[dict[str, list[Dataset]], list[str]]:
        """Each data set as each seed sees it, and a note on those that need an extra."""
        config, data, missing = experiment.config, {}, {}
        for name in config.datasets:
            try:
                data[name] = [self._loader.load(experiment, name, seed) for seed in config.seeds]
            except MissingExtraError as error:
                missing[name] = error
        if missing and not data:
            raise next(iter(missing.values()))
        note = (
            f"Data sets left out, as the extra `data` is not installed: {listing(missing)}. "
            f"Everything is compared on the remaining {len(data)}."
        )
        return data, [note] * bool(missing)

    def _add_tasks(self, plan: Plan) -> None:
        config, drafter = plan.config, plan.drafter
        methods = [
            (
                name,
                entry,
                drafter.method(variant, with_parameters(entry, values) if values else entry),
            )
            for name, entry in config.methods.items()
            for variant, values in picked_variants(name, entry).items()
        ]
        classifiers = [(e, drafter.classifier(name, e)) for name, e in config.classifiers.items()]
        plan.blueprints.update((("methods", n), m.blueprint) for n, _, m in methods if m.blueprint)
        plan.blueprints.update((("classifiers", c.name), c.blueprint) for _, c in classifiers)
        for (name, seed), sample in plan.samples.items():
            rows, content = len(sample.dataset.y), sample.dataset.content_hash
            procedure = plan.procedures[name]
            for (fold, rows_key), (method_name, entry, method) in itertools.product(
                enumerate(sample.fold_keys), methods
            ):
                task = Task(name, content, rows_key, method, {}, seed, fold, procedure)
                own = method.blueprint and method.blueprint.digest, method.wrapper is None
                shared = content, rows_key, seed, own, procedure.digest, self._processor
                for classifier_entry, classifier in classifiers:
                    cell = Cell(name, method.name, classifier.name, seed, fold)
                    if reason := _why_skipped(method_name, entry, classifier_entry, rows):
                        plan.skipped[cell] = Result("skipped", reason)
                        continue
                    plan.keys[cell] = key = digest_of(shared, classifier.blueprint.digest)
                    task.classifiers[key] = classifier
                plan.tasks.append(task)


def split_data(plans: Iterable[Plan]) -> dict[str, SplitData]:
    """What the plans' tasks name by their ``data_key``."""
    data: dict[str, SplitData] = {}
    for sample in (sample for plan in plans for sample in plan.samples.values()):
        shared = data.setdefault(sample.dataset.content_hash, SplitData(sample.dataset, {}))
        shared.folds.update(zip(sample.fold_keys, sample.folds, strict=True))
    return data


def picked_variants(name: str, entry: MethodEntry) -> dict[str, dict[str, Any]]:
    """The methods that run for one entry: itself, or one per combination of its ``pick``."""
    if not entry.pick:
        return {name: {}}
    return {variant_name(name, values): values for values in combinations(entry.pick)}


def _why_skipped(name: str, method: MethodEntry, classifier: ClassifierEntry, rows: int) -> str:
    if classifier.stands_alone and not method.is_idle:
        return f"{classifier.label} balances the classes itself."
    if (method.base or name) in classifier.not_with:
        return f"The experiment does not pair {classifier.label} with this method."
    for entry in (classifier, method):
        if entry.max_rows and rows > entry.max_rows:
            return (
                f"{entry.label} is left out above {entry.max_rows:,} rows: it would take too long."
            )
    return ""


def _add_samples(plan: Plan, name: str, by_seed: list[Dataset]) -> None:
    config, drafter = plan.config, plan.drafter
    procedure = plan.procedures[name] = drafter.procedure(config.datasets[name], by_seed[0])
    for metric in config.metrics:
        drafter.metric(metric, procedure.classes)
    for seed, dataset in zip(config.seeds, by_seed, strict=True):
        splitter = drafter.splitter(config.protocol.split, len(dataset.y))
        check_class_sizes(name, dataset, splitter, config)
        plan.samples[name, seed] = split_sample(name, dataset, splitter, seed)


def _with_families(config: Config, data: Mapping[str, list[Dataset]]) -> dict[str, DatasetEntry]:
    """These data sets' entries. Users' that share most of their rows are one unit of evidence."""
    entries = {name: config.datasets[name] for name in data}
    unrelated = {e.base or name: data[name][0] for name, e in entries.items() if e.family is None}
    families = imbench.datasets.find_families(unrelated) if len(unrelated) > 1 else {}
    return {
        name: entry.but(family=entry.family or families.get(entry.base or name))
        for name, entry in entries.items()
    }
