"""A cell is one data set, method, classifier, seed and fold. These are the records about one."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from imbench.datasets.damage import Damage
from imbench.datasets.dataset import Dataset, Rows
from imbench.methods.folds import forward_folds, protocol_folds
from imbench.methods.metrics import Metric, Predictions
from imbench.runner.blueprints.blueprint import Blueprint
from imbench.runner.blueprints.specs import UNIDENTIFIED, Spec


class Cell(NamedTuple):
    dataset: str
    method: str
    classifier: str
    seed: int
    fold: int

    @property
    def estimators(self) -> tuple[tuple[str, str], ...]:
        """Its method and its classifier, each as (axis, name)."""
        return ("methods", self.method), ("classifiers", self.classifier)

    def __str__(self) -> str:
        names = f"{self.dataset} / {self.method} / {self.classifier}"
        rows = "all rows" if self.fold < 0 else f"fold {self.fold}"
        return f"{names}, seed {self.seed}, {rows}"


@dataclass(frozen=True)
class Method:
    """A sampler, a wrapper around the classifier, or neither."""

    name: str
    sampler: Blueprint | None = None
    wrapper: Blueprint | None = None

    @property
    def blueprint(self) -> Blueprint | None:
        return self.sampler or self.wrapper

    @property
    def candidates(self) -> list[dict[str, Any]]:
        return self.blueprint.candidates if self.blueprint else [{}]


@dataclass(frozen=True)
class Classifier:
    name: str
    blueprint: Blueprint


@dataclass(frozen=True)
class Splitter:
    """Cross-validation in ``folds`` folds, a hold-out of ``test_size``, or the user's splitter."""

    folds: int | None = None
    test_size: float | None = None
    stratified: bool = True
    repeats: int = 1
    blueprint: Blueprint | None = None

    def split(self, dataset: Dataset, rows: np.ndarray, seed: int) -> list[Rows]:
        """Split these rows. The folds are positions among them."""
        y = np.asarray(dataset.y[rows], dtype=np.int64)
        groups = None if dataset.groups is None else dataset.groups[rows]
        if self.blueprint:
            with self.blueprint.running(), warnings.catch_warnings(action="ignore"):
                return list(self.blueprint.build(seed).split(dataset.X.iloc[rows], y, groups))
        if dataset.time is not None:
            return forward_folds(dataset.time[rows], y, groups, self.folds, self.test_size)
        sizes = self.folds, self.test_size
        return protocol_folds(y, groups, seed, *sizes, self.stratified, self.repeats)


@dataclass(frozen=True)
class Procedure:
    """All that is done with a fold's rows, apart from the method and the classifier.

    ``classes`` are the labels that metrics see. ``aim`` are the arguments that point a classifier's
    cut at the metric. ``digest`` identifies the whole.
    """

    digest: str
    metric: Metric
    classes: tuple[Any, ...] = (0, 1)
    many_categories: Literal["target", "pool"] = "target"
    scaler: Blueprint | None = None
    tuning: Splitter | None = None
    damage: Damage = field(default_factory=Damage)
    shortcuts: bool = True
    aim: Spec = field(default_factory=dict)


@dataclass(frozen=True)
class SplitData:
    """A data set with the rows of all its folds, each under its digest. A worker gets it once."""

    dataset: Dataset
    folds: dict[str, Rows]


@dataclass(frozen=True)
class Task:
    """The cells that share one resampled training set: one per classifier, under its key.

    ``data_key`` names a SplitData, and ``rows_key`` one of its folds. A ``trial`` is for a
    classifier that is a whole model: given that, the data and the fold, it evaluates the cell.
    """

    dataset: str
    data_key: str
    rows_key: str
    method: Method
    classifiers: dict[str, Classifier]
    seed: int
    fold: int
    procedure: Procedure
    trial: Callable[[Any, Dataset, Rows], "Result"] | None = None

    def cell(self, key: str) -> Cell:
        classifier = self.classifiers[key].name
        return Cell(self.dataset, self.method.name, classifier, self.seed, self.fold)

    def shared_blueprints(self) -> Iterator[Blueprint]:
        """Those that every cell of the task runs."""
        tuning = self.procedure.tuning and self.procedure.tuning.blueprint
        scorer = getattr(self.procedure.metric.of_predictions, "blueprint", None)
        yield from filter(None, (self.method.blueprint, self.procedure.scaler, tuning, scorer))

    def is_identified(self, key: str) -> bool:
        """Whether the key says all about the cell, so that it may be cached."""
        blueprints = *self.shared_blueprints(), self.classifiers[key].blueprint
        return not any(
            name.startswith(UNIDENTIFIED) for each in blueprints for name in each.objects
        )

    def blueprints(self) -> Iterator[Blueprint]:
        yield from self.shared_blueprints()
        yield from (classifier.blueprint for classifier in self.classifiers.values())


@dataclass(frozen=True)
class Result:
    """``details`` are the chosen parameters, class counts and timings.

    ``used`` has the files and libraries that the cell turned out to need beyond those in its key.
    ``model`` is the pickle of the fitted model, if a trial hands that back. It is never cached.
    """

    status: str
    message: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    predictions: Predictions | None = None
    used: dict[str, str] = field(default_factory=dict)
    model: bytes | None = None


Finished = list[tuple[str, Result]]
