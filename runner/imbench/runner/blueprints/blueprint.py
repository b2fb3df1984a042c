"""A way to build an estimator, with what identifies it. It can be sent to a worker."""

import contextlib
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from imbench.results.canonical import canonical
from imbench.runner.blueprints import scope, specs
from imbench.runner.blueprints.code import Code, digest_of
from imbench.runner.blueprints.specs import Spec


@dataclass(frozen=True)
class Blueprint:
    """``grid`` has the values to tune. ``objects`` has the pickles that it and the spec name."""

    spec: Spec
    grid: dict[str, list[Any]] = field(default_factory=dict)
    code: Code = field(default_factory=Code, repr=False)
    objects: dict[str, bytes] = field(default_factory=dict, repr=False)

    @cached_property
    def digest(self) -> str:
        """Equal for two blueprints only if they build estimators that behave alike."""
        return digest_of(canonical([self.spec, self.grid]), self.code.digest)

    @cached_property
    def candidates(self) -> list[dict[str, Any]]:
        """The grid's points, in the order in which GridSearchCV tries them."""
        return combinations(dict(sorted(self.grid.items())))

    def build(
        self, seed: int, params: Mapping[str, Any] | None = None, aim: Spec | None = None
    ) -> Any:
        """A new estimator. ``params`` are config values or finished objects."""
        spec = {**self.spec, **(params or {})}
        with self.running():
            return self.make(specs.aimed(spec, aim) if aim else spec, seed)

    def make(self, value: Any, seed: int) -> Any:
        """The object that some part of the spec or the grid stands for."""
        with self.running():
            return specs.build(value, seed, self.objects)

    def running(self) -> contextlib.AbstractContextManager[None]:
        """The context in which to call the estimator's methods."""
        return scope.running(self.code)


def combinations(values: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(values, point, strict=True)) for point in itertools.product(*values.values())]


def running(blueprint: Blueprint | None) -> contextlib.AbstractContextManager[None]:
    """The context of a blueprint that may be absent."""
    return blueprint.running() if blueprint else contextlib.nullcontext()
