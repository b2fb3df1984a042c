"""The options of outputs and claims.

Besides the keys that all of them share, a kind takes its function's keyword-only parameters.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ValidationInfo, create_model, field_validator

from imbench.datasets.validation import Model
from imbench.datasets.wording import unknown
from imbench.results.config import Config


def require_choice(what: str, name: object, choices: Iterable[str]) -> None:
    choices = list(choices)
    if name not in choices:
        raise ValueError(unknown(what, str(name), choices))


OneOrMany = Annotated[list[Any], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]


class Options(Model):
    """In any output or claim, ``metric`` and ``metrics`` name metrics of the run."""

    @field_validator("*")
    @classmethod
    def _is_not_empty(cls, value: Any) -> Any:
        if isinstance(value, list | dict) and not value:
            raise ValueError("must not be empty")
        return value

    @field_validator("metric", "metrics", check_fields=False)
    @classmethod
    def _are_metrics(cls, given: Any, info: ValidationInfo) -> Any:
        if given and isinstance(info.context, Config):
            for name in given if isinstance(given, list) else [given]:
                require_choice("metric", name, info.context.metric_names)
        return given


class PipelineChoice(Model):
    """One item of an output's ``pipelines``. A swept entry's name stands for all its points."""

    method: str
    classifier: str
    label: str = ""


class Subset(Options):
    """A part of a run's grid, and what is compared in it."""

    part: str | None = None
    datasets: list[str] | None = None
    methods: list[str] | None = None
    classifiers: list[str] | None = None
    pipelines: list[PipelineChoice] | None = None
    where: dict[str, OneOrMany] | None = None
    across: Literal["method", "classifier", "pipeline"] | None = None

    def admits(self, swept: Mapping[str, Any]) -> bool:
        """Whether a point of a sweep passes ``where``."""
        return all(value in (self.where or {}).get(key, [value]) for key, value in swept.items())


class OutputSpec(Subset):
    kind: str
    title: str | None = None
    note: str | None = None
    folded: bool = False


class ClaimSpec(Subset):
    kind: str
    text: str
    published: str | None = None


Shared = TypeVar("Shared", OutputSpec, ClaimSpec)


def parse_spec(
    shared: type[Shared],
    function: Callable[..., Any],
    given: Mapping[str, Any],
    config: Config | None = None,
) -> tuple[Shared, dict[str, Any]]:
    """The shared keys, and the keyword arguments for a kind's function.

    Raises pydantic's ValidationError. With a ``config``, the metrics must be among its own.
    """
    spec = _model(shared, function).model_validate(given, context=config)
    return spec, {name: getattr(spec, name) for name in _options(function)}


@functools.cache
def _model(shared: type[Shared], function: Callable[..., Any]) -> Any:
    fields: dict[str, Any] = {
        name: (option.annotation, ... if option.default is option.empty else option.default)
        for name, option in _options(function).items()
    }
    return create_model(function.__name__, __base__=shared, **fields)


@functools.cache
def _options(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters.items()
    return {name: option for name, option in parameters if option.kind is option.KEYWORD_ONLY}
