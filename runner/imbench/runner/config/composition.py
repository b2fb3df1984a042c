"""Overrides in, a plain dict out. The only module that knows Hydra."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

import imbench.datasets
from imbench.datasets.catalogue.index import conf_dir
from imbench.datasets.wording import unknown
from imbench.runner.config.overrides import as_hydra_wants, is_path, items_of, setting_of
from imbench.runner.config.user_folder import AXES, GROUPS, UserFolder, read_yaml
from imbench.runner.errors import UsageError

# Taken as typed: Hydra's grammar rejects many ordinary paths.
PLAIN_TEXT = ("out", "cache", "cluster")
MAPPINGS = (*AXES, "outputs", "claims", "exhibits", "parts")
SINGULAR = {"datasets": "data set", "methods": "method", "classifiers": "classifier"}
NO_PACKAGE_LINE = "The first line of an experiment's file must be: # @package _global_"

# For each axis, entries under their names. A string stands for the config of that name.
Given = Mapping[str, Mapping[str, str | dict[str, Any]]]


def compose_config(
    overrides: Sequence[str], user: UserFolder, given: Given | None = None
) -> dict[str, Any]:
    """``given`` replaces the lists that it names, or with a key like ``+methods`` appends."""
    user.check()
    known = read_yaml(conf_dir() / "config.yaml").keys() - {"defaults"} | set(GROUPS)
    plain, for_hydra = _sorted_out(overrides, known)
    lists, chosen = [], {}
    for axis in AXES:
        chosen[axis], replaces = _chosen(axis, for_hydra, given or {})
        names = dict.fromkeys(name for name in chosen[axis].values() if isinstance(name, str))
        if replaces or names:
            lists.append(f"{'' if replaces else '+'}{axis}=[{','.join(names)}]")
    keys = [f"{plus}{axis}" for axis in AXES for plus in ("", "+")]
    rest = [each for each in for_hydra if each.partition("=")[0] not in keys]

    config = _compose([*rest, *lists], user)
    config |= plain | {"metrics": _metrics(config["metrics"], plain.get("metrics", []))}
    if "experiment" in config:
        raise UsageError(NO_PACKAGE_LINE)
    for setting in config.keys() - known:
        raise UsageError(unknown("setting", setting, sorted(known)))
    config["parts"] = config["parts"] or {}
    for setting in MAPPINGS:
        if not isinstance(config.get(setting), dict):
            raise UsageError(f"{setting} must be a mapping of names to entries.")
    for axis in AXES:
        config[axis] = _with_chosen(config[axis], chosen[axis])
        if any(each.startswith(f"{axis}=") for each in lists):
            config[axis] = _without_stray_patches(config[axis], axis, for_hydra)
    experiments = [o.partition("=")[2] for o in for_hydra if setting_of(o) == "experiment"]
    if experiments and config["name"] == "run":
        config["name"] = experiments[-1]
    return config


def merged(base: Any, patch: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(patch, dict)):
        return patch
    return base | {key: merged(base.get(key), value) for key, value in patch.items()}


def _sorted_out(overrides: Sequence[str], known: set[str]) -> tuple[dict[str, Any], list[str]]:
    """The settings that are taken as typed, and the overrides that Hydra reads."""
    plain: dict[str, Any] = {}
    for_hydra = []
    for override in overrides:
        setting, (key, equals, text) = setting_of(override), override.partition("=")
        if setting not in known:
            raise UsageError(unknown("setting", setting, sorted(known)))
        if not equals and not override.startswith("~"):
            raise UsageError(f"{override} needs a value: write {override}=VALUE.")
        if setting in PLAIN_TEXT:
            plain[setting] = None if text == "null" else text
        elif key.lstrip("+") in ("reuse", "metrics") and not text.startswith("{"):
            plain[setting] = [*plain.get(setting, []), *items_of(override)]
        else:
            for_hydra.append(as_hydra_wants(override))
    return plain, for_hydra


def _chosen(axis: str, overrides: list[str], given: Given) -> tuple[dict[str, Any], bool]:
    """The entries that were asked for, and whether they replace the experiment's own.

    Hydra would silently drop ``+methods=[c]`` beside ``methods=[a]``, or before an experiment.
    """
    replacing = [each for each in overrides if each.startswith(f"{axis}=")][-1:]
    appended = [each for each in overrides if each.startswith(f"+{axis}=")]
    chosen = {**given.get(axis, {}), **given.get(f"+{axis}", {})}
    for item in (item for each in replacing + appended for item in items_of(each)):
        if axis != "datasets" or not is_path(item):
            chosen[item] = item
            continue
        for name, entry in imbench.datasets.entries_for_path(item).items():
            if name in chosen:
                raise UsageError(f"Two data sets are named {name!r}. Rename one of the files.")
            chosen[name] = entry.model_dump()
    return chosen, bool(replacing) or axis in given


def _with_chosen(composed: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    """Put in the entries that are not configs, and those that go by another name."""
    if all(name == choice for name, choice in chosen.items()):
        return composed
    named = [choice for choice in chosen.values() if isinstance(choice, str)]
    entries = {n: entry for n, entry in composed.items() if n not in chosen and n not in named}
    for name, choice in chosen.items():
        if isinstance(choice, str) and choice not in composed:
            continue  # a suite, whose members keep their names
        entry = composed[choice] if isinstance(choice, str) else choice
        if choice != name and isinstance(choice, str):
            entry = entry | {"label": name}
        patch = composed.get(name)
        entries[name] = entry if patch is None or _is_whole(patch) else merged(entry, patch)
    return entries


def _without_stray_patches(entries: dict[str, Any], axis: str, overrides: list[str]) -> Any:
    """An experiment may adjust an entry that the user's own list leaves out."""
    return {
        name: entry
        for name, entry in entries.items()
        if _is_whole(entry) or any(each.startswith(f"++{axis}.{name}.") for each in overrides)
    }


def _is_whole(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return True
    specs = [entry[key] for key in ("estimator", "wrapper", "loader") if key in entry]
    has_class = (not isinstance(s, dict) or s.keys() & {"_target_", "_object_"} for s in specs)
    return any(has_class) or bool(entry.keys() & {"file", "openml", "in_memory", "steps"})


def _metrics(composed: Any, named: list[str]) -> dict[str, Any]:
    """A name alone has an empty entry, which is looked up later."""
    entries = composed if isinstance(composed, dict) else {name: {} for name in composed or ()}
    return {name: {} for name in named} | entries


def _compose(overrides: list[str], user: UserFolder) -> dict[str, Any]:
    if user.root:
        folder = QuotedString(f"file://{user.root.resolve()}", Quote.single).with_quotes()
        overrides = [f"hydra.searchpath=[{folder}]", *overrides]
    # The caller may itself be a Hydra application.
    state = GlobalHydra.instance()
    callers, state.hydra = state.hydra, None
    try:
        with initialize_config_dir(str(conf_dir()), version_base="1.3"):
            config = compose("config", overrides)
        return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").partition("/")
        raise UsageError(unknown(SINGULAR.get(group, group), name, user.options(group))) from error
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        if "@experiment" in str(error):
            raise UsageError(NO_PACKAGE_LINE) from error
        reason = (str(error) or str(error.__cause__)).strip().partition("\n")[0]
        raise UsageError(
            f"Cannot read the settings: {reason}\n"
            "Write them as key=value, and lists as methods=[smote,somo] without spaces."
        ) from error
    finally:
        GlobalHydra.instance().hydra = callers
