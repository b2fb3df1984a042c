"""Refuse an estimator that could only fail. Checking imports it, so it is best done in a worker."""

import importlib
import inspect
import pkgutil
import warnings
from dataclasses import dataclass
from typing import Any

from imbench.datasets.wording import unknown
from imbench.runner.blueprints.blueprint import Blueprint
from imbench.runner.blueprints.specs import (
    TARGET,
    Spec,
    adapted,
    parameters_of,
    specs_in,
    takes_any_keyword,
)
from imbench.runner.errors import UsageError, describe

VALIDATING_LIBRARIES = ("sklearn", "imblearn")
EXTRAS = {"xgboost": "boosting", "lightgbm": "boosting", "smote_variants": "variants"}
_ANY_CLASSIFIER = {TARGET: "sklearn.dummy.DummyClassifier"}


@dataclass(frozen=True)
class Check:
    """Raises a UsageError unless every point of the grid can be built, with these methods."""

    where: str
    blueprint: Blueprint
    needs: tuple[str, ...]
    wraps_classifier: bool = False

    def __call__(self) -> None:
        inner = {"estimator": _ANY_CLASSIFIER} if self.wraps_classifier else {}
        for candidate in self.blueprint.candidates:
            try:
                with self.blueprint.running():
                    self._check(self.blueprint.spec | inner | candidate)
            except (ValueError, ImportError) as error:
                raise UsageError(f"{self.where}: {' '.join(str(error).split())}") from error
            except (Exception, SystemExit) as error:
                raise UsageError(f"{self.where}: {describe(error)}") from error

    def _check(self, spec: Spec) -> None:
        for nested in specs_in(spec):
            _check_names(adapted(nested))
        estimator = self.blueprint.make(spec, seed=0)
        for method in self.needs:
            if not hasattr(estimator, method):
                raise UsageError(f"{type(estimator).__name__} has no {method} method.")
        parts = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
        for part in (estimator, *parts):
            if not inspect.isclass(part):
                _check_values(part)


def _check_values(estimator: Any) -> None:
    if hasattr(estimator, "check_params"):
        estimator.check_params()
    fit = getattr(estimator, "fit_resample", None) or getattr(estimator, "fit", None)
    if fit is None or not getattr(fit, "__module__", "").startswith(VALIDATING_LIBRARIES):
        return
    # These libraries check their parameters when they fit, before they look at the data.
    try:
        with warnings.catch_warnings(action="ignore"):
            fit(None, None)
    except Exception as error:
        if type(error).__name__ == "InvalidParameterError":
            raise


def _check_names(spec: Spec) -> None:
    module_name, _, class_name = spec[TARGET].rpartition(".")
    if not module_name:
        raise UsageError(f"_target_ '{class_name}' lacks its module: write module.{class_name}.")
    module = _import(module_name)
    if not hasattr(module, class_name):
        choices = [name for name in dir(module) if name[0].isupper()]
        raise UsageError(unknown("class", class_name, choices))
    factory = getattr(module, class_name)
    # A pipeline takes its steps' names as well, which set_params checks.
    if not takes_any_keyword(factory) and "steps" not in spec:
        for key in spec.keys() - {TARGET}:
            if str(key).partition("__")[0] not in parameters_of(factory):
                raise UsageError(unknown("parameter", str(key), list(parameters_of(factory))))


def _import(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        absent = error.name or ""
        package, _, last = absent.rpartition(".")
        if package and f"{name}.".startswith(f"{absent}."):
            if hasattr(parent := importlib.import_module(package), last):
                return pkgutil.resolve_name(name)  # a class, of which the target is a method
            choices = [
                found.name for found in pkgutil.iter_modules(getattr(parent, "__path__", []))
            ]
            raise UsageError(unknown(f"module of {package}", last, choices)) from None
        if extra := EXTRAS.get(absent):
            raise UsageError(f'{error}. In a clone, run: pip install ".[{extra}]"') from error
        raise UsageError(f"{error}. Install it, or put its .py file beside the YAML.") from error
