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


def seeded(spec: Spec, seed: int) -> tuple[str, Spec, Spec]:
    """A spec's target, its constructor's arguments, and keys such as ``estimator__C``.

    A constructor that takes ``random_state`` gets the seed, unless the spec sets its own.
    """
    arguments = dict(adapted(spec))
    target = arguments.pop("_target_")
    accepted = parameters_of(pkgutil.resolve_name(target))
    if "random_state" in accepted:
        arguments.setdefault("random_state", seed)
    for key, value in arguments.items():
        # YAML has no tuples, and scikit-learn insists on them where its default is one.
        if key in accepted and isinstance(accepted[key].default, tuple) and isinstance(value, list):
            arguments[key] = tuple(value)
    nested = {key: arguments.pop(key) for key in list(arguments) if "__" in key}
    return target, arguments, nested


def build(config: Any, seed: int) -> Any:
    """Turn every spec in a config value into a new object."""
    if isinstance(config, list):
        return [build(item, seed) for item in config]
    if not isinstance(config, dict):
        return config
    if "_target_" not in config:
        return {key: build(value, seed) for key, value in config.items()}
    target, arguments, nested = seeded(config, seed)
    estimator = pkgutil.resolve_name(target)(**build(arguments, seed))
    return estimator.set_params(**build(nested, seed)) if nested else estimator
