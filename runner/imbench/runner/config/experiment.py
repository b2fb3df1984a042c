"""An experiment: a checked config with its sweeps expanded, and its parts."""

import itertools
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from imbench.datasets.spelling import unknown
from imbench.runner.components import combinations, variant_name, with_parameters
from imbench.runner.composition import SINGULAR, compose_config, setting_of
from imbench.runner.errors import UsageError
from imbench.runner.protocol import Protocol
from imbench.runner.schema import check_keys, check_number, check_value_lists
from imbench.runner.settings import SETTING_NAMES, Settings
from imbench.runner.user_folder import AXES, UserFolder

ENTRY_KEYS = {
    "methods": ("label", "estimator", "wrapper", "grid", "sweep", "pick", "max_rows"),
    "classifiers": ("label", "estimator", "grid", "sweep", "max_rows", "resamples", "not_with"),
}
# A part has its own methods and outputs, but shares the user's seeds, data sets and folds.
INHERITED = re.compile(r"[+~]*(seeds=|datasets=|protocol\.)")
DEEPEST_PART = 4


@dataclass(frozen=True)
class Experiment:
    config: dict[str, Any]
    command: str
    user: UserFolder = field(default_factory=UserFolder)
    parts: dict[str, "Experiment"] = field(default_factory=dict)


def load_experiment(
    overrides: Sequence[str], user: UserFolder, depth: int = 0
) -> tuple[Experiment, Settings]:
    if depth > DEEPEST_PART:
        raise UsageError("The experiment's parts include the experiment itself.")
    composed = compose_config(overrides, user)
    config = resolve(composed)
    _check_focus(config, user)
    inherited = [override for override in overrides if INHERITED.match(override)]
    parts = {}
    for name, own in config["parts"].items():
        if not re.fullmatch(r"\w[\w-]*", name) or not isinstance(own, list):
            raise UsageError(f"parts.{name} needs a plain name and a list of overrides.")
        own_keys = {override.partition("=")[0] for override in own}
        shared = [override for override in inherited if override.partition("=")[0] not in own_keys]
        parts[name], _ = load_experiment([*own, *shared], user, depth + 1)
    experiment = Experiment(config, command_line(overrides, user), user, parts)
    return experiment, Settings.from_config(composed)


def resolve(composed: dict[str, Any]) -> dict[str, Any]:
    """The config as the manifest records it: what to compute and draw, with nothing left open."""
    config = {key: value for key, value in composed.items() if key not in SETTING_NAMES}
    Protocol.from_config(config["protocol"])
    config["protocol"] = dict(config["protocol"])
    replacements = config["protocol"].pop("replace")
    config["seeds"] = _seeds(config["seeds"])
    config["title"] = config["title"] or str(config["name"])
    for axis in AXES:
        entries: dict[str, Any] = {}
        for name, entry in config[axis].items():
            _check_entry(axis, name, entry, config[axis])
            replaced = replacements.get(axis, {}).get(name, {})
            entry = {**entry, "label": str(entry.get("label", name)), **replaced}
            entries |= _expand_sweep(axis, str(name), entry)
        config[axis] = entries
    if any("pick" in entry for entry in config["methods"].values()):
        config["protocol"]["optimistic"] = True
    _check_complete(config)
    return config


def _seeds(seeds: Any) -> list[int]:
    listed = seeds if isinstance(seeds, list) else [seeds]
    for seed in listed or [None]:
        check_number("Each of seeds", seed, above=-1, below=2**32, whole=True)
    return list(dict.fromkeys(listed))


def _check_entry(axis: str, name: str, entry: Any, siblings: dict[str, Any]) -> None:
    where = f"{axis}.{name}"
    if axis != "datasets":
        check_keys(where, entry, ENTRY_KEYS[axis])
    elif not isinstance(entry, dict):
        raise UsageError(f"{where} must be a mapping, such as {{file: data.csv}}.")
    for key in entry.keys() & {"grid", "sweep", "pick"}:
        check_value_lists(f"{where}.{key}", entry[key] or {})
    if axis == "datasets":
        return
    specs = [entry[key] for key in ("estimator", "wrapper") if entry.get(key) is not None]
    if not specs and axis == "methods" and "estimator" in entry:
        if entry.keys() & {"grid", "sweep", "pick"}:
            raise UsageError(f"{where} has no estimator, so it has no parameters to vary.")
    elif len(specs) != 1 or not isinstance(specs[0], dict) or "_target_" not in specs[0]:
        others = [other for other in siblings if other != name]
        # An override of an entry that is not in the run creates a bare one.
        hint = f" Or: {unknown(SINGULAR[axis], name, others)}" if "label" not in entry else ""
        raise UsageError(f"{where} needs one 'estimator: {{_target_: module.Class}}'.{hint}")
    if entry.get("max_rows") is not None:
        check_number(f"{where}.max_rows", entry["max_rows"], above=0, whole=True)


def _expand_sweep(axis: str, name: str, entry: dict[str, Any]) -> dict[str, dict[str, Any]]:
    sweep = entry.pop("sweep", None)
    if not sweep:
        return {name: entry}
    if axis == "datasets" and "loader" not in entry:
        raise UsageError(f"datasets.{name}: only a data set with a loader has parameters to sweep.")
    return {
        variant_name(name, values): with_parameters(entry, values)
        | {"label": f"{entry['label']} {variant_name('', values)}", "base": name, "swept": values}
        for values in combinations(sweep)
    }


def _check_focus(config: dict[str, Any], user: UserFolder) -> None:
    """It may be left out of the run, but it must exist."""
    known = [name for axis in ENTRY_KEYS for name in (*config[axis], *user.options(axis))]
    if config["focus"] is not None and config["focus"] not in known:
        raise UsageError(unknown("focus", config["focus"], known))


def _check_complete(config: dict[str, Any]) -> None:
    if config["methods"] or config["classifiers"]:
        examples = ("datasets=[wine,glass]", "methods=[none,smote]", "classifiers=[knn]")
        if missing := list(itertools.compress(examples, (not config[axis] for axis in AXES))):
            raise UsageError(f"The grid is incomplete. Add, for example: {' '.join(missing)}")
    elif not (config["outputs"] or config["parts"]):
        raise UsageError(
            "Nothing to run. Try +experiment=table2, or "
            "datasets=[wine] methods=[none,smote] classifiers=[knn]."
        )


def command_line(overrides: Sequence[str], user: UserFolder, start: Sequence[str] = ()) -> str:
    """The command that repeats a run anywhere: no settings, and no path of this machine."""
    folder = ["--config-dir", user.root.resolve().name] if user.root else []
    kept = [override for override in overrides if setting_of(override) not in SETTING_NAMES]
    return shlex.join(["imbench", *start, *folder, *kept])
