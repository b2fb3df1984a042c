"""Refuse, before anything runs, what could only fail."""

import inspect
import math
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from imbench.datasets.dataset import Dataset
from imbench.datasets.spelling import unknown
from imbench.runner import user_code
from imbench.runner.cells import Task
from imbench.runner.components import Component, Spec, specs_in
from imbench.runner.errors import UsageError, describe
from imbench.runner.estimators import adapted, build, parameters_of
from imbench.runner.protocol import Protocol

Check = Callable[[], None]


def estimator_checks(tasks: Sequence[Task]) -> list[Check]:
    """One per method, classifier and scaler. They import it, so they are best run in a worker."""
    checks: dict[object, Check] = {}
    for task in tasks:
        components = [("methods", task.method)]
        components += [("classifiers", classifier) for classifier in task.classifiers.values()]
        for axis, component in components:
            checks[id(component)] = partial(_check_component, axis, component)
        if scaler := task.protocol.scaler:
            checks[id(scaler)] = partial(check_spec, "protocol.scaler", scaler, ("fit_transform",))
    return list(checks.values())


def check_data(tasks: Sequence[Task], datasets: Mapping[str, Dataset]) -> None:
    distinct = {}
    for task in tasks:
        tuned = any(component.grid for component in (task.method, *task.classifiers.values()))
        distinct[task.data_hash, id(task.protocol), tuned] = task
    for (content, _, tuned), task in distinct.items():
        _check_folds_fit(task.dataset, datasets[content], task.protocol, tuned)


def _check_component(axis: str, component: Component) -> None:
    if component.spec is None:
        return
    user_code.install(component.code.user_modules)
    needs = ("fit_resample",) if axis == "methods" and component.resamples else ("fit", "predict")
    for candidate in component.candidates:
        spec = component.spec | candidate
        if component.wraps_classifier:
            spec = {"estimator": {"_target_": "sklearn.dummy.DummyClassifier"}} | spec
        check_spec(f"{axis}.{component.name}", spec, needs)


def check_spec(where: str, spec: Any, needs: tuple[str, ...]) -> None:
    try:
        if not isinstance(spec, dict) or not isinstance(spec.get("_target_"), str):
            raise UsageError("write it as {_target_: module.Class}.")
        for nested in specs_in(spec):
            _check_names(adapted(nested))
        estimator = build(spec, seed=0)
        # scikit-learn has no public way to check values short of fitting.
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
        if hasattr(estimator, "check_params"):
            estimator.check_params()
    except (ValueError, ImportError) as error:
        raise UsageError(f"{where}: {' '.join(str(error).split())}") from error
    except (Exception, SystemExit) as error:
        raise UsageError(f"{where}: {describe(error)}") from error
    for method in needs:
        if not hasattr(estimator, method):
            raise UsageError(f"{where}: {spec['_target_']} has no {method} method.")


def _check_names(spec: Spec) -> None:
    module_name, _, class_name = spec["_target_"].rpartition(".")
    if not module_name:
        raise UsageError(f"_target_ '{class_name}' lacks its module: write module.{class_name}.")
    try:
        module = pkgutil.resolve_name(module_name)
    except AttributeError:
        package, _, name = module_name.rpartition(".")
        path = getattr(pkgutil.resolve_name(package), "__path__", [])
        choices = [found.name for found in pkgutil.iter_modules(path)]
        raise UsageError(unknown(f"module of {package}", name, choices)) from None
    except ModuleNotFoundError as error:
        raise UsageError(f"{error}. Install it, or put its .py file beside the YAML.") from error
    if not hasattr(module, class_name):
        choices = [name for name in dir(module) if name[0].isupper()]
        raise UsageError(unknown("class", class_name, choices))
    accepted = parameters_of(getattr(module, class_name))
    if all(parameter.kind != inspect.Parameter.VAR_KEYWORD for parameter in accepted.values()):
        for key in spec.keys() - {"_target_"}:
            if str(key).partition("__")[0] not in accepted:
                raise UsageError(unknown("parameter", str(key), list(accepted)))


def _check_folds_fit(name: str, dataset: Dataset, protocol: Protocol, tuned: bool) -> None:
    """Each class must reach every test fold, and every validation fold inside it."""
    outer, inner = protocol.split, protocol.tuning if tuned else None
    in_training = max(inner.count, 2) if inner else 1
    test_share = 1 / outer.folds if outer.folds else outer.test_size or 0
    needed = outer.count
    while needed - math.ceil(needed * test_share) < in_training:
        needed += 1
    y = np.asarray(dataset.y)
    units = np.arange(len(y)) if dataset.groups is None else dataset.groups
    for label, word in ((1, "positive"), (0, "negative")):
        if (count := len(np.unique(units[y == label]))) < needed:
            what = f"{word} rows" if dataset.groups is None else f"separate groups of {word} rows"
            raise UsageError(
                f"{name} has too few {what} for the folds: {count}, and {needed} are needed. "
                "Add rows, or use fewer folds, as in protocol.split.folds=3."
            )
