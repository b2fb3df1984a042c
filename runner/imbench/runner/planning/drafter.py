"""From an experiment's entries to the blueprints and procedures that workers run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from imbench.datasets.dataset import Dataset
from imbench.datasets.description import DatasetEntry
from imbench.methods.metrics import METRICS, Metric
from imbench.results.canonical import canonical
from imbench.results.config import ClassifierEntry, MethodEntry, Split
from imbench.runner.blueprints.blueprint import Blueprint
from imbench.runner.blueprints.code import digest_of
from imbench.runner.blueprints.finder import ALWAYS_USED, CodeFinder
from imbench.runner.blueprints.scorers import Scorer, function_for_cuts
from imbench.runner.blueprints.specs import OBJECT, Spec, specs_in, targets_in
from imbench.runner.config.experiment import Experiment
from imbench.runner.errors import UsageError, describe
from imbench.runner.planning.cells import Classifier, Method, Procedure, Splitter


@dataclass
class Drafter:
    """Makes one experiment's blueprints, and notes the libraries that they use."""

    experiment: Experiment
    finder: CodeFinder
    shortcuts: bool = True
    libraries: dict[str, str] = field(default_factory=dict)
    _drafts: dict[object, Any] = field(default_factory=dict)

    def blueprint(
        self,
        groups: str | tuple[str, ...],
        spec: Spec,
        grid: dict[str, Any] | None = None,
        also_runs: Sequence[str] = (),
    ) -> Blueprint:
        """``groups`` are the subfolders of the user's folder in which its files are looked for.

        ``also_runs`` names code that its cells depend on, beside what the spec names.
        """
        groups = (groups,) if isinstance(groups, str) else groups
        grid = grid if grid and self.experiment.config.protocol.tuning else {}
        if (key := (groups, canonical([spec, grid]))) not in self._drafts:
            table = self.experiment.objects
            keys = [found[OBJECT] for found in specs_in([spec, grid], OBJECT)]
            if keys and table is None:
                raise UsageError("_object_ stands for a Python object, and has no use in a config.")
            names = [name for key in keys if table for name in table.names[key]]
            code = self.finder.find(
                [*ALWAYS_USED, *targets_in([spec, grid]), *names, *also_runs],
                self.experiment.user.code_folders(*groups),
                is_foreign=bool(keys),
            )
            self.libraries |= code.libraries
            pickles = {key: table.pickles[key] for key in keys if table}
            self._drafts[key] = Blueprint(spec, grid, code, pickles)
        return self._drafts[key]

    def method(self, name: str, entry: MethodEntry) -> Method:
        sampler, wrapper = (
            self.blueprint("methods", spec, entry.grid) if spec else None
            for spec in (entry.estimator, entry.wrapper)
        )
        return Method(name, sampler, wrapper)

    def classifier(self, name: str, entry: ClassifierEntry) -> Classifier:
        return Classifier(name, self.blueprint("classifiers", entry.estimator or {}, entry.grid))

    def splitter(self, split: Split, rows: int) -> Splitter:
        repeats = split.repeats if rows <= (split.repeat_up_to or rows) else 1
        blueprint = self.blueprint("protocol", split.splitter) if split.splitter else None
        return Splitter(split.folds, split.test_size, split.stratified, repeats, blueprint)

    def metric(self, name: str, classes: tuple[Any, ...]) -> Metric:
        if (entry := self.experiment.config.metrics.get(name)) is None:
            return METRICS[name]
        if (key := (name, classes)) not in self._drafts:
            spec = entry.scorer if isinstance(entry.scorer, dict) else entry.function
            scorer = Scorer(entry, self.blueprint("metrics", spec) if spec else None)
            try:
                self._drafts[key] = scorer.as_metric(classes)
            except Exception as error:
                raise UsageError(
                    f"The metric {name} cannot score the labels {list(classes)}: {describe(error)}"
                ) from error
        return self._drafts[key]

    def procedure(self, entry: DatasetEntry, dataset: Dataset) -> Procedure:
        config = self.experiment.config
        protocol = config.protocol
        classes = dataset.classes
        metric = self.metric(protocol.metric, classes)
        scaler = self.blueprint("protocol", protocol.scaler) if protocol.scaler else None
        tuning = self.splitter(protocol.tuning, len(dataset.y)) if protocol.tuning else None
        scorer = getattr(metric.of_predictions, "blueprint", None)
        blueprints = scaler, tuning and tuning.blueprint, scorer
        own_metric = config.metrics.get(protocol.metric)
        digest = digest_of(
            (own_metric.but(label=""), classes) if own_metric else protocol.metric,
            [blueprint and blueprint.digest for blueprint in blueprints],
            tuning and (tuning.folds, tuning.test_size, tuning.stratified, tuning.repeats),
            protocol.many_categories,
            entry.damage,
            self.shortcuts,
        )
        aim = function_for_cuts(metric, classes) if own_metric else protocol.metric
        return Procedure(
            digest,
            metric,
            classes,
            protocol.many_categories,
            scaler,
            tuning,
            entry.damage,
            self.shortcuts,
            {"metric": aim, "pos_label": 1},
        )
