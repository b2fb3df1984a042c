"""What a manifest may make us run and read without being asked. A manifest can come from anyone.

Only what is listed here as safe is allowed: estimators and splitters of the known libraries, with
plain values as arguments; the shipped data loaders; and data files below the data folder.
"""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from sklearn.base import BaseEstimator

from imbench.datasets.catalogue import index
from imbench.datasets.description import DatasetEntry
from imbench.methods.metrics import MetricOfLabels
from imbench.results.config import Config, MethodEntry
from imbench.runner.blueprints.specs import TARGET, TUPLE, Spec, adapted, targets_in

ESTIMATOR_PACKAGES = ("imbench.methods.", "sklearn.", "imblearn.")
# These pass any keyword on to native code, which takes some of them for files and hosts.
BOOSTERS = ("xgboost.XGBClassifier", "xgboost.XGBRFClassifier", "lightgbm.LGBMClassifier")
BOOSTER_WORDS = {"objective", "booster", "boosting_type", "tree_method", "class_weight"}
BOOSTER_WORDS |= {"eval_metric", "grow_policy", "importance_type"}
_WORD = re.compile(r"[\w+:|-][\w +:|-]*")


def untrusted_code(config: Config) -> list[str]:
    """The classes, functions and arguments that are not known to be safe."""
    found = [each for entry in config.datasets.values() for each in _in_loader(entry)]
    for entry in (*config.methods.values(), *config.classifiers.values()):
        spec, varied = entry.estimator, [*entry.grid.items()]
        if isinstance(entry, MethodEntry):
            spec, varied = spec or entry.wrapper, [*varied, *entry.pick.items()]
        for change in [{}, *({key: value} for key, values in varied for value in values)]:
            found += _in_value(spec | change) if spec else ()
    protocol = config.protocol
    found += _in_value(protocol.scaler)
    for split in filter(None, (protocol.split, protocol.tuning)):
        found += _in_value(split.splitter)
    for metric in config.metrics.values():
        if isinstance(metric.scorer, dict):
            found.append(str(metric.scorer.get(TARGET)))
        if metric.function and not _is_known_metric(metric.function):
            found.append(str(metric.function.get(TARGET)))
    return sorted(set(found))


def untrusted_files(entry: DatasetEntry) -> list[str]:
    """Those that lie outside the folder in which data are looked for."""
    paths = filter(None, (entry.file, entry.test_file))
    return [path for path in paths if not _stays_inside(path)]


def _stays_inside(path: str) -> bool:
    readings = PurePosixPath(path), PureWindowsPath(path)
    return not path.startswith("~") and not any(p.anchor or ".." in p.parts for p in readings)


def _in_value(value: Any, key: str = "") -> Iterator[str]:
    name = key.rpartition("__")[2]
    if value is None or isinstance(value, bool | int | float):
        return
    if isinstance(value, str):
        # A pipeline's `memory` loads pickles from a folder that the manifest would choose.
        if name == "memory" or not _WORD.fullmatch(value):
            yield f"{key}: {value}"
    elif isinstance(value, list):
        # smote-variants takes [module, function, arguments] for a call.
        texts = [item for item in value if isinstance(item, str)]
        if len(texts) > (name == "steps" and len(value) == 2):
            yield f"{key}: {'.'.join(texts)}"
        for item in value:
            yield from _in_value(item, key)
    elif TARGET in value:
        yield from _in_spec(value)
    else:
        for inner, item in value.items():
            # A mapping by position would pass for such a list, so labels map only to numbers.
            if not str(inner).isidentifier() and not isinstance(item, int | float):
                yield f"{key}: {item}"
            yield from _in_value(item, key if inner == TUPLE else str(inner))


def _in_spec(given: Spec) -> Iterator[str]:
    spec = adapted(given | {TARGET: str(given[TARGET])})
    arguments = {key: value for key, value in spec.items() if key != TARGET}
    if spec[TARGET] not in BOOSTERS and not _is_known_class(spec[TARGET]):
        yield spec[TARGET]
    is_booster = any(name in spec[TARGET].lower() for name in ("xgb", "lgbm", "lightgbm"))
    holds_booster = any(target in BOOSTERS for target in targets_in(arguments))
    for key, value in arguments.items():
        reaches_booster = is_booster or (holds_booster and "__" in key)
        is_text = isinstance(value, str) and key.rpartition("__")[2] not in BOOSTER_WORDS
        if reaches_booster and (is_text or "machine" in key):
            yield f"{key}: {value}"
    yield from _in_value(arguments)


def _is_known_class(target: str) -> bool:
    found = _resolve(target, ESTIMATOR_PACKAGES)
    is_splitter = target.startswith("sklearn.model_selection.") and hasattr(found, "get_n_splits")
    is_estimator = inspect.isclass(found) and issubclass(found, BaseEstimator | MetricOfLabels)
    return is_estimator or (inspect.isclass(found) and is_splitter)


def _is_known_metric(spec: Spec) -> bool:
    target = str(spec.get(TARGET))
    is_score = target.endswith(("_score", "_loss", "_corrcoef"))
    found = _resolve(target, ("sklearn.metrics.", "imblearn.metrics."))
    arguments = {key: value for key, value in spec.items() if key != TARGET}
    return is_score and inspect.isfunction(found) and not any(_in_value(arguments))


def _in_loader(entry: DatasetEntry) -> Iterator[str]:
    """A shipped loader, on the files and packages that some shipped entry gives it."""
    if entry.loader is None:
        return
    target = str(entry.loader.get(TARGET))
    shipped = [each for each in _shipped_loaders() if each[TARGET] == target]
    if not shipped:
        yield target
    elif entry.loader.get("package") not in [each.get("package") for each in shipped]:
        yield f"package: {entry.loader.get('package')}"
    for value in entry.loader.values():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str) and not _stays_inside(item):
                yield item


def _resolve(target: str, packages: tuple[str, ...]) -> Any:
    public = all(part.isidentifier() and part[0] != "_" for part in target.split("."))
    try:
        found = pkgutil.resolve_name(target) if public and target.startswith(packages) else None
    except (ImportError, AttributeError):
        return None
    # A module of these libraries also has the names that it imported from elsewhere.
    return found if getattr(found, "__module__", "").startswith(ESTIMATOR_PACKAGES) else None


@cache
def _shipped_loaders() -> list[Spec]:
    return [entry["loader"] for entry in index.entries().values() if "loader" in entry]
