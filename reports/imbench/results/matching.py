"""Whether two runs mean the same by a name, and whether they found the same."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from imbench.results.canonical import canonical
from imbench.results.columns import COUNTS
from imbench.results.config import Config, EstimatorEntry

TOLERANCE = 1e-9


def protocol_key(config: Config) -> str:
    """All of the protocol that acts within a fold. The folds themselves have hashes."""
    protocol = config.protocol
    within = protocol.model_dump(include={"many_categories", "scaler", "tuning"})
    return canonical([within, metric_key(config, protocol.metric)])


def metric_key(config: Config, name: str) -> str:
    entry = config.metrics.get(name)
    return canonical(entry.model_dump(exclude={"label"})) if entry else name


def entry_key(config: Config, entry: EstimatorEntry) -> str:
    """A method's or classifier's parameters, whatever its name, label and limits."""
    used = {"estimator", "wrapper", "pick", *(["grid"] if config.protocol.tuning else [])}
    return canonical({key: value for key, value in entry.model_dump().items() if key in used})


def differing_scores(
    first: Mapping[str, Any], second: Mapping[str, Any], metrics: Iterable[str]
) -> list[str]:
    """The columns in which two rows of scores.csv disagree.

    Timings never count, and nor does a metric that the first row's run did not have.
    """
    if first["status"] != second["status"]:
        return ["status"]
    names = [*(name for name in metrics if name in first), "params", *COUNTS, "confusion"]
    return [name for name in names if not _same(first.get(name), second.get(name))]


def _same(first: Any, second: Any) -> bool:
    is_absent = [pd.isna(value) or value == "" for value in (first, second)]
    if any(is_absent):
        return all(is_absent)
    if isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-12, abs_tol=TOLERANCE)
    return bool(first == second)
