"""Which classes a manifest may make us run. A manifest can come from anyone."""

import inspect
import pkgutil
from typing import Any

from sklearn.base import BaseEstimator

from imbench.runner.components import Spec, specs_in
from imbench.runner.estimators import adapted

ESTIMATOR_PACKAGES = ("imbench.methods.", "sklearn.", "imblearn.")
LOADER_PACKAGE = "imbench.datasets."


def untrusted_targets(config: dict[str, Any]) -> list[str]:
    """Targets other than the known libraries' estimators and imbench's own data loaders."""
    loaders = [entry.get("loader") for entry in config["datasets"].values()]
    rest = {key: value for key, value in config.items() if key != "datasets"}
    refused = [spec for spec in specs_in(loaders) if not _is_own_loader(spec)]
    refused += [spec for spec in specs_in(rest) if not _is_known_estimator(spec)]
    return sorted({str(spec["_target_"]) for spec in refused})


def _is_known_estimator(spec: Spec) -> bool:
    found = _resolve(adapted(spec | {"_target_": str(spec["_target_"])}), ESTIMATOR_PACKAGES)
    # A pipeline's `memory` loads pickles from a folder that the manifest would choose.
    loads_pickles = inspect.isclass(found) and "memory" in inspect.signature(found).parameters
    return inspect.isclass(found) and issubclass(found, BaseEstimator) and not loads_pickles


def _is_own_loader(spec: Spec) -> bool:
    found = _resolve(spec, (LOADER_PACKAGE,))
    return inspect.isfunction(found) and found.__module__.startswith(LOADER_PACKAGE)


def _resolve(spec: Spec, packages: tuple[str, ...]) -> Any:
    target = str(spec["_target_"])
    public = all(part.isidentifier() and part[0] != "_" for part in target.split("."))
    try:
        return pkgutil.resolve_name(target) if public and target.startswith(packages) else None
    except (ImportError, AttributeError):
        return None
