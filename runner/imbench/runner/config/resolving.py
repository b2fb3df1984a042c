"""From a composed dict to a validated Config, with its shorthands written out."""

from collections.abc import Mapping
from typing import Any, TypeVar

import imbench.datasets
from imbench.datasets.catalogue.index import conf_dir
from imbench.datasets.damage import Damage
from imbench.datasets.description import DatasetEntry, Entry
from imbench.datasets.validation import ValueLists, validate
from imbench.datasets.wording import unknown
from imbench.methods.metrics import METRICS
from imbench.results.columns import CELL, COUNTS, OPTIONAL, TIMINGS
from imbench.results.config import Config, EstimatorEntry, MethodEntry
from imbench.runner.blueprints.blueprint import combinations
from imbench.runner.blueprints.specs import TARGET
from imbench.runner.config.composition import SINGULAR, merged
from imbench.runner.config.user_folder import AXES, UserFolder, read_yaml
from imbench.runner.errors import UsageError

AnyEntry = TypeVar("AnyEntry", bound=Entry)
CHAIN = "imblearn.pipeline.Pipeline"
RESERVED_COLUMNS = (*CELL, "status", "message", "params", *COUNTS, *TIMINGS, *OPTIONAL)


def resolve(composed: Mapping[str, Any], user: UserFolder) -> Config:
    """The config with chains, labels and metrics written out. Its sweeps are still to expand."""
    raw = {key: composed[key] for key in Config.model_fields if key in composed}
    if not isinstance(raw["protocol"], dict):
        raise UsageError("protocol must name a protocol, as in protocol=holdout.")
    # A user's protocol file need only say where it differs from the default.
    default = read_yaml(conf_dir() / "protocol" / "default.yaml") | {"name": "custom"}
    raw["protocol"] = default | raw["protocol"]
    replacements = raw["protocol"].pop("replace", None) or {}
    raw["title"] = raw["title"] or str(raw["name"])
    for axis in AXES:
        raw[axis] = {
            str(name): _written_out(axis, str(name), entry, raw[axis], user)
            | replacements.get(axis, {}).get(name, {})
            for name, entry in raw[axis].items()
        }
    raw["metrics"] = _metric_entries({str(raw["protocol"]["metric"]): {}} | raw["metrics"], user)
    config = validate(Config, raw, UsageError)
    if any(entry.pick for entry in config.methods.values()):
        config = config.but(protocol=config.protocol.but(optimistic=True))
    return config


def expand(config: Config, user: UserFolder, stress: ValueLists) -> Config:
    """One entry for each class of a ``one_vs_rest``, and for each combination of a sweep."""
    for key in stress.keys() - set(Damage._fields):
        raise UsageError(unknown("key of stress", key, Damage._fields))
    datasets: dict[str, DatasetEntry] = {}
    for name, entry in config.datasets.items():
        entry = entry.but(sweep=entry.sweep | stress)
        if entry.one_vs_rest:
            datasets |= imbench.datasets.expand_one_vs_rest(name, entry, user.data_folder(name))
        else:
            datasets[name] = entry
    axes = {"datasets": datasets, "methods": config.methods, "classifiers": config.classifiers}
    return config.but(**{axis: _swept(entries) for axis, entries in axes.items()})


def variant_name(name: str, values: Mapping[str, Any]) -> str:
    return f"{name}[{','.join(f'{key}={value}' for key, value in values.items())}]"


def with_parameters(entry: AnyEntry, values: Mapping[str, Any]) -> AnyEntry:
    """An entry with some parameters fixed, and so no longer tuned."""
    if isinstance(entry, DatasetEntry):
        own = {key: value for key, value in values.items() if key in Damage._fields}
        arguments = {key: value for key, value in values.items() if key not in own}
        if arguments and entry.loader is None:
            raise UsageError(f"{entry.label}: only a data set's loader has parameters to sweep.")
        loader = {"loader": {**entry.loader, **arguments}} if entry.loader else {}
        return validate(type(entry), entry.model_dump() | own | loader, UsageError, entry.label)
    assert isinstance(entry, EstimatorEntry)
    grid = {name: choices for name, choices in entry.grid.items() if name not in values}
    if isinstance(entry, MethodEntry) and entry.wrapper:
        return entry.but(wrapper={**entry.wrapper, **values}, grid=grid)
    return entry.but(estimator={**(entry.estimator or {}), **values}, grid=grid)


def shipped_entry(group: str, name: str, user: UserFolder) -> dict[str, Any] | None:
    """The entry in the config file of that name, built in or the user's."""
    paths = [*(conf_dir() / group).glob("*.yaml"), *user.files(group)]
    return next((read_yaml(path).get(name) for path in paths if path.stem == name), None)


def _written_out(
    axis: str, name: str, entry: Any, siblings: Mapping[str, Any], user: UserFolder
) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise UsageError(f"{axis}.{name} must be a mapping of keys to values.")
    entry = dict(entry)
    if axis == "methods" and "steps" in entry:
        entry["estimator"] = _chain(name, entry.pop("steps"), user)
    spec = entry.get("estimator") or entry.get("wrapper")
    has_class = isinstance(spec, dict) and spec.keys() & {TARGET, "_object_"}
    does_nothing = axis == "methods" and spec is None and "estimator" in entry
    if axis != "datasets" and not (has_class or does_nothing):
        others = [other for other in siblings if other != name]
        # An override of an entry that is not in the run creates a bare one.
        hint = "" if "label" in entry else f" Or: {unknown(SINGULAR[axis], name, others)}"
        raise UsageError(f"{axis}.{name} needs one 'estimator: {{_target_: module.Class}}'.{hint}")
    return entry | {"label": str(entry.get("label") or name)}


def _chain(name: str, steps: Any, user: UserFolder) -> dict[str, Any]:
    """Steps are specs under names of their own, or the names of other methods."""
    if isinstance(steps, list) and all(isinstance(step, str) for step in steps):
        steps = {step: step for step in steps}
    if not isinstance(steps, dict) or not steps:
        raise UsageError(f"methods.{name}.steps must list methods, as in [smote, tomek_links].")
    specs = []
    for key, step in steps.items():
        spec = (shipped_entry("methods", step, user) or {}) if isinstance(step, str) else {}
        if isinstance(step, str) and not spec.get("estimator"):
            problem = (
                f"{step} is no sampler"
                if spec
                else unknown("method", step, user.options("methods"))
            )
            raise UsageError(f"methods.{name}.steps: {problem}")
        specs.append([key, spec.get("estimator", step)])
    return {TARGET: CHAIN, "steps": specs}


def _metric_entries(metrics: Mapping[str, Any], user: UserFolder) -> dict[str, Any]:
    entries = {}
    for name, patch in metrics.items():
        if name in METRICS and not patch:
            continue
        if name in (*METRICS, *RESERVED_COLUMNS):
            raise UsageError(f"scores.csv already has a column {name!r}. Rename your metric.")
        is_whole = not isinstance(patch, dict) or "scorer" in patch
        entry = patch if is_whole else merged(shipped_entry("metrics", name, user) or {}, patch)
        if isinstance(entry, dict) and not entry.keys() & {"scorer", "function"}:
            entry = entry | {"scorer": name}
        if isinstance(entry, dict) and isinstance(entry.get("scorer"), str):
            _check_scorer_name(entry["scorer"], user)
        entries[name] = {"label": name} | entry if isinstance(entry, dict) else entry
    return entries


def _check_scorer_name(name: str, user: UserFolder) -> None:
    from sklearn.metrics import get_scorer_names

    if name not in get_scorer_names():
        raise UsageError(
            unknown("metric", name, [*METRICS, *user.options("metrics"), *get_scorer_names()])
        )


def _swept(entries: Any) -> dict[str, Any]:
    expanded = {}
    for name, entry in entries.items():
        if not entry.sweep:
            expanded[name] = entry
        for values in combinations(entry.sweep) if entry.sweep else ():
            label = f"{entry.label} {variant_name('', values)}"
            fixed = with_parameters(entry.but(sweep={}), values)
            expanded[variant_name(name, values)] = fixed.but(label=label, base=name, swept=values)
    return expanded
