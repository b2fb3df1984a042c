"""Build estimators from their specs: mappings in which ``_target_`` names a class."""

import inspect
import pickle
import pkgutil
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from imbench.results.canonical import TARGET as TARGET
from imbench.results.canonical import specs_in as specs_in

Spec = dict[str, Any]
# The pickles of this run's Python objects, by the digest that stands for each in a spec.
Objects = Mapping[str, bytes]

OBJECT, TUPLE = "_object_", "_tuple_"
UNIDENTIFIED = "unidentified-"  # begins the key of an object that has no digest
VARIANTS_PREFIX = "smote_variants."
VARIANTS_ADAPTER = "imbench.methods.SmoteVariant"


def targets_in(config: Any) -> Iterator[str]:
    for spec in specs_in(config):
        yield (target := str(spec[TARGET]))
        if target.startswith(VARIANTS_PREFIX):
            yield VARIANTS_ADAPTER


@lru_cache(maxsize=512)
def parameters_of(factory: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(factory).parameters


def takes_any_keyword(factory: Callable[..., Any]) -> bool:
    return any(each.kind is each.VAR_KEYWORD for each in parameters_of(factory).values())


def adapted(spec: Spec) -> Spec:
    """A smote-variants class runs through the adapter, whichever way the config names it."""
    arguments = {key: value for key, value in spec.items() if key != TARGET}
    if spec[TARGET].startswith(VARIANTS_PREFIX):
        arguments["name"] = spec[TARGET].rpartition(".")[2]
    elif spec[TARGET] != VARIANTS_ADAPTER:
        return spec
    accepted = parameters_of(pkgutil.resolve_name(VARIANTS_ADAPTER))
    params = arguments.pop("params", None) or {}
    own = {key: arguments.pop(key) for key in accepted if key in arguments}
    return {TARGET: VARIANTS_ADAPTER, **own, "params": params | arguments}


def aimed(config: Any, aim: Spec) -> Any:
    """The config, with ``aim`` given to each class that takes ``metric`` and ``pos_label``.

    What a spec sets itself stays. ``metric`` alone is no sign, as KNN means a distance by it.
    """
    if isinstance(config, list):
        return [aimed(item, aim) for item in config]
    if not isinstance(config, dict):
        return config
    inner = {key: aimed(value, aim) for key, value in config.items()}
    if TARGET not in config:
        return inner
    accepted = parameters_of(pkgutil.resolve_name(adapted(config)[TARGET]))
    return aim | inner if {"metric", "pos_label"} <= accepted.keys() else inner


def seeded(spec: Spec, seed: int) -> tuple[str, Spec, Spec]:
    """A spec's target, its constructor's arguments, and keys such as ``estimator__C``.

    A constructor that takes ``random_state`` gets the seed, unless the spec sets its own.
    """
    arguments = dict(adapted(spec))
    target = arguments.pop(TARGET)
    factory = pkgutil.resolve_name(target)
    accepted = parameters_of(factory)
    if _wants_seed(factory, arguments):
        arguments.setdefault("random_state", seed)
    for key, value in arguments.items():
        # YAML has no tuples, and scikit-learn insists on them where its default is one.
        if key in accepted and isinstance(accepted[key].default, tuple) and isinstance(value, list):
            arguments[key] = tuple(value)
    is_pipeline = "steps" in arguments
    later = [key for key in arguments if "__" in key or (is_pipeline and key not in accepted)]
    nested = {key: arguments.pop(key) for key in later}
    return target, arguments, nested


def _wants_seed(factory: Callable[..., Any], arguments: Spec) -> bool:
    accepted = parameters_of(factory)
    if hasattr(factory, "split") and "shuffle" in accepted:  # KFold refuses a seed it cannot use
        return bool(arguments.get("shuffle", accepted["shuffle"].default))
    if takes_any_keyword(factory) and inspect.isclass(factory):  # XGBoost passes it to its base
        inits = (getattr(base, "__init__") for base in factory.__mro__)  # noqa: B009
        return any("random_state" in parameters_of(init) for init in inits)
    return "random_state" in accepted


def build(config: Any, seed: int, objects: Objects | None = None) -> Any:
    """Turn every spec in a config value into a new object."""
    if isinstance(config, list):
        return [build(item, seed, objects) for item in config]
    if not isinstance(config, dict):
        return config
    if TUPLE in config:
        return tuple(build(config[TUPLE], seed, objects))
    if OBJECT in config:
        changes = {key: value for key, value in config.items() if key not in (OBJECT, "_name_")}
        made = pickle.loads((objects or {})[config[OBJECT]])
        return _set(_set(made, _open_seeds(made, seed)), build(changes, seed, objects))
    if TARGET not in config:
        return {_as_key(key): build(value, seed, objects) for key, value in config.items()}
    target, arguments, nested = seeded(config, seed)
    made = pkgutil.resolve_name(target)(**build(arguments, seed, objects))
    return _set(made, build(nested, seed, objects))


def _as_key(key: Any) -> Any:
    """JSON turns the labels in ``class_weight: {0: 1, 1: 5}`` into text."""
    return int(key) if isinstance(key, str) and re.fullmatch(r"-?[0-9]+", key) else key


def _open_seeds(made: Any, seed: int) -> Spec:
    if inspect.isclass(made):
        return {}
    params = made.get_params() if hasattr(made, "get_params") else getattr(made, "__dict__", {})
    names = (name for name in params if name.rpartition("__")[2] == "random_state")
    return {name: seed for name in names if params[name] is None}


def _set(made: Any, params: Spec) -> Any:
    if params and hasattr(made, "set_params"):
        made.set_params(**params)
        return made
    for name, value in params.items():
        if not hasattr(made, name):
            raise ValueError(f"{type(made).__name__} has no parameter {name!r}")
        setattr(made, name, value)
    return made
