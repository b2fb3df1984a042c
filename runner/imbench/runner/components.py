"""Methods and classifiers as plain data that can be keyed and sent to a worker."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from imbench.runner.code_version import Code

Spec = dict[str, Any]
VARIANTS_PREFIX = "smote_variants."
VARIANTS_ADAPTER = "imbench.methods.SmoteVariant"


@dataclass(frozen=True)
class Component:
    """A method or a classifier. A method without a spec leaves the data alone."""

    name: str
    spec: Spec | None
    wraps_classifier: bool = False
    grid: dict[str, list[Any]] = field(default_factory=dict)
    code: Code = field(default_factory=Code, repr=False)

    @property
    def resamples(self) -> bool:
        return self.spec is not None and not self.wraps_classifier

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """The grid's points, in the order in which GridSearchCV tries them."""
        return combinations(dict(sorted(self.grid.items())))

    @property
    def targets(self) -> list[str]:
        return list(targets_in([self.spec, self.grid]))


def combinations(values: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(values, point, strict=True)) for point in itertools.product(*values.values())]


def variant_name(name: str, values: Mapping[str, Any]) -> str:
    return f"{name}[{','.join(f'{key}={value}' for key, value in values.items())}]"


def with_parameters(entry: dict[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """A config entry with some parameters fixed, and so no longer tuned."""
    key = next(key for key in ("estimator", "wrapper", "loader") if entry.get(key))
    fixed = entry | {key: {**entry[key], **values}}
    if entry.get("grid"):
        fixed["grid"] = {name: grid for name, grid in entry["grid"].items() if name not in values}
    return fixed


def specs_in(config: Any) -> Iterator[Spec]:
    """Every mapping with a ``_target_``, however deep it lies."""
    if isinstance(config, dict):
        if "_target_" in config:
            yield config
        config = list(config.values())
    if isinstance(config, list):
        for item in config:
            yield from specs_in(item)


def targets_in(config: Any) -> Iterator[str]:
    for spec in specs_in(config):
        yield (target := str(spec["_target_"]))
        if target.startswith(VARIANTS_PREFIX):
            yield VARIANTS_ADAPTER
