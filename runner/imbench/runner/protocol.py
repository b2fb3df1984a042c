"""How a cell is split, scaled and tuned."""

from dataclasses import dataclass
from typing import Any, Self

from imbench.datasets.spelling import unknown
from imbench.results.metrics import METRICS
from imbench.runner.errors import UsageError
from imbench.runner.schema import check_keys, check_number

KEYS = ("name", "optimistic", "metric", "group_duplicates", "split", "scaler", "tuning", "replace")


@dataclass(frozen=True)
class Split:
    """Cross-validation in ``folds`` folds, or one hold-out of ``test_size``."""

    folds: int | None = None
    test_size: float | None = None
    stratified: bool = True

    @property
    def count(self) -> int:
        return self.folds or 1


@dataclass(frozen=True)
class Protocol:
    """All of the protocol that can change a cell's predictions, and nothing else."""

    split: Split
    scaler: dict[str, Any] | None
    tuning: Split | None
    metric: str

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        check_keys("protocol", config, KEYS)
        if config["metric"] not in METRICS:
            raise UsageError(unknown("metric", str(config["metric"]), METRICS))
        tuning = _split("protocol.tuning", config["tuning"]) if config["tuning"] else None
        split = _split("protocol.split", config["split"])
        return cls(split, config["scaler"], tuning, config["metric"])


def _split(where: str, config: dict[str, Any]) -> Split:
    check_keys(where, config, ("folds", "test_size", "stratified"))
    split = Split(**config)
    if (split.folds is None) == (split.test_size is None):
        raise UsageError(f"{where} takes either folds or test_size; set the other to null.")
    if split.folds is None:
        check_number(f"{where}.test_size", split.test_size, above=0, below=1)
    else:
        check_number(f"{where}.folds", split.folds, above=1, whole=True)
    return split
