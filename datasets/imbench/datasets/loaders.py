"""Calling the function that an entry's `loader` names."""

import inspect
import pkgutil
from collections.abc import Callable
from typing import Any

from imbench.datasets.errors import DataError
from imbench.datasets.validation import Spec
from imbench.datasets.wording import unknown


def call(spec: Spec, seed: int) -> object:
    """Run the loader, with `seed` as its `random_state` if that is left open."""
    loader, arguments = _resolve(spec)
    if takes_seed(spec):
        arguments["random_state"] = seed
    try:
        return loader(**arguments)
    except DataError:
        raise
    except Exception as error:
        raise DataError(
            f"the loader {spec['_target_']} raised {type(error).__name__}: {error}; "
            "check it and its arguments"
        ) from error


def takes_seed(spec: Spec) -> bool:
    """Whether the loader has a `random_state` that is left open."""
    loader, arguments = _resolve(spec)
    has_parameter = "random_state" in inspect.signature(loader).parameters
    return has_parameter and arguments.get("random_state") is None


def with_all_classes(spec: Spec) -> Spec:
    """The same loader without its `positive` and `negative` arguments, where they are optional."""
    parameters = inspect.signature(_resolve(spec)[0]).parameters.values()
    optional = {p.name for p in parameters if p.default is not p.empty}
    return {key: v for key, v in spec.items() if key not in optional & {"positive", "negative"}}


def _resolve(spec: Spec) -> tuple[Callable[..., Any], dict[str, Any]]:
    arguments = dict(spec)
    target = arguments.pop("_target_", "")
    try:
        loader = pkgutil.resolve_name(target)
        parameters = inspect.signature(loader).parameters
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise DataError(f"the loader {target!r} cannot be used ({error}); check its name") from None
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for name in arguments:
            if name not in parameters:
                raise DataError(f"{target}: {unknown('parameter', name, parameters)}")
    return loader, arguments
