"""The options of an output or claim kind are its function's keyword parameters."""

import inspect
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Union, get_args, get_origin

from imbench.datasets.spelling import unknown
from imbench.results.errors import ResultError
from imbench.results.metrics import METRICS

SELECTORS = {
    "kind": str,
    "part": str | None,
    "datasets": list[str] | None,
    "methods": list[str] | None,
    "classifiers": list[str] | None,
    "where": dict[str, Any] | None,
    "across": Literal["method", "classifier"],
}


def options_for(function: Callable[..., Any], spec: Mapping[str, Any]) -> dict[str, Any]:
    return {name: spec[name] for name in _options(function) if name in spec}


def require_choice(what: str, name: object, choices: Iterable[str]) -> None:
    choices = list(choices)
    if name not in choices:
        raise ResultError(unknown(what, str(name), choices))


def check_spec(
    spec: Mapping[str, Any], function: Callable[..., Any], common: Mapping[str, Any]
) -> None:
    options = _options(function)
    hints = {**SELECTORS, **common, **{name: option.annotation for name, option in options.items()}}
    for key, value in spec.items():
        require_choice("key", key, hints)
        if not _fits(value, hints[key]):
            wanted = inspect.formatannotation(hints[key])
            raise ResultError(f"{key} must be {wanted}, and not empty; got {value!r}.")
    for name, option in options.items():
        if option.default is option.empty and name not in spec:
            raise ResultError(f"It needs the key {name!r}.")
    for metric in filter(None, [spec.get("metric"), *(spec.get("metrics") or ())]):
        require_choice("metric", metric, METRICS)


def _options(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters.items()
    return {name: option for name, option in parameters if option.kind is option.KEYWORD_ONLY}


def _fits(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, types.UnionType):
        return any(_fits(value, argument) for argument in arguments)
    if origin is Literal:
        return value in arguments
    if origin in (list, dict):
        if not isinstance(value, origin) or not value:
            return False
        return all(
            _fits(item, arguments[-1]) for item in (value.values() if origin is dict else value)
        )
    return hint is Any or isinstance(value, (int, float) if hint is float else hint)
