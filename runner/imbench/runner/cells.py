"""A cell is one data set, method, classifier, seed and fold. These are the records about one."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from imbench.results.metrics import Outcome
from imbench.runner.components import Component
from imbench.runner.protocol import Protocol

FAILURES = ("failed", "timeout")


class Cell(NamedTuple):
    dataset: str
    method: str
    classifier: str
    seed: int
    fold: int

    def __str__(self) -> str:
        names = f"{self.dataset} / {self.method} / {self.classifier}"
        return f"{names}, seed {self.seed}, fold {self.fold}"


@dataclass(frozen=True)
class Task:
    """The cells that share one resampled training set: one per classifier, under its key."""

    dataset: str
    data_hash: str
    method: Component
    classifiers: dict[str, Component]
    seed: int
    fold: int
    protocol: Protocol

    def cell(self, key: str) -> Cell:
        classifier = self.classifiers[key].name
        return Cell(self.dataset, self.method.name, classifier, self.seed, self.fold)


@dataclass(frozen=True)
class Result:
    """``details`` are the chosen parameters, class counts and timings; ``rows`` the test rows."""

    status: str
    message: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    rows: np.ndarray | None = None
    outcome: Outcome | None = None
