"""Build estimators from their specs."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from imbench.runner.components import VARIANTS_ADAPTER, VARIANTS_PREFIX, Spec


@cache
def parameters_of(factory: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(factory).parameters


def adapted(spec: Spec) -> Spec:
    """A smote-variants class runs through the adapter, whichever way the config names it."""
    arguments = {key: value for key, value in spec.items() if key != "_target_"}
    if spec["_target_"].startswith(VARIANTS_PREFIX):
        arguments["name"] = spec["_target_"].rpartition(".")[2]
    elif spec["_target_"] != VARIANTS_ADAPTER:
        return spec
    own: Spec = {key: arguments.pop(key) for key in ("name", "random_state") if key in arguments}
    params = arguments.pop("params", None) or {}
    return {"_target_": VARIANTS_ADAPTER, **own, "params": params | arguments}


def build(config: Any, seed: int, **offered: Any) -> Any:
    """Turn every spec in a config value into a new object.

    The seed and the ``offered`` arguments go to a constructor that takes them, unless the spec
    sets them itself. Keys such as ``estimator__C`` reach inside, as in ``set_params``.
    """
    if isinstance(config, list):
        return [build(item, seed) for item in config]
    if not isinstance(config, dict):
        return config
    if "_target_" not in config:
        return {key: build(value, seed) for key, value in config.items()}

    spec = adapted(config)
    factory = pkgutil.resolve_name(spec["_target_"])
    accepted = parameters_of(factory)
    offered["random_state"] = seed
    arguments = {key: value for key, value in offered.items() if key in accepted}
    arguments |= {key: build(value, seed) for key, value in spec.items() if key != "_target_"}
    for key, value in arguments.items():
        # YAML has no tuples, and scikit-learn insists on them where its default is one.
        if key in accepted and isinstance(accepted[key].default, tuple) and isinstance(value, list):
            arguments[key] = tuple(value)
    nested = {key: arguments.pop(key) for key in list(arguments) if "__" in key}
    estimator = factory(**arguments)
    return estimator.set_params(**nested) if nested else estimator
