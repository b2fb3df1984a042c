"""Command-line overrides in, a plain dict out. The only module that knows Hydra."""

import re
from collections.abc import Sequence
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from imbench.datasets.catalogue.index import conf_dir
from imbench.datasets.spelling import unknown
from imbench.runner.errors import UsageError
from imbench.runner.user_folder import AXES, GROUPS, UserFolder, read_yaml

# Taken as typed: Hydra's grammar rejects many ordinary paths.
PLAIN_TEXT = ("out", "cache", "cluster")
MAPPINGS = (*AXES, "outputs", "claims", "exhibits", "parts")
SINGULAR = {"datasets": "data set", "methods": "method", "classifiers": "classifier"}


def setting_of(override: str) -> str:
    """The top-level key that an override touches."""
    return re.split(r"[.=@]", override.lstrip("+~"), maxsplit=1)[0]


def compose_config(overrides: Sequence[str], user: UserFolder) -> dict[str, Any]:
    user.check()
    settings = read_yaml(conf_dir() / "config.yaml").keys() - {"defaults"} | set(GROUPS)
    plain, for_hydra = {}, []
    for override in overrides:
        setting = setting_of(override)
        if setting not in settings:
            raise UsageError(unknown("setting", setting, sorted(settings)))
        if "=" not in override and not override.startswith("~"):
            raise UsageError(f"{override} needs a value: write {override}=VALUE.")
        if setting in PLAIN_TEXT:
            text = override.partition("=")[2]
            plain[setting] = None if text == "null" else text
        else:
            for_hydra.append(_as_hydra_wants(override))

    config = _compose(_with_appends_kept(for_hydra), user) | plain
    for setting in config.keys() - settings:
        raise UsageError(unknown("setting", setting, sorted(settings)))
    for setting in MAPPINGS:
        if not isinstance(config.get(setting), dict):
            raise UsageError(f"{setting} must be a mapping of names to entries.")
    _drop_patches_of_absent_entries(config, for_hydra)
    chosen = [o.partition("=")[2] for o in for_hydra if setting_of(o) == "experiment"]
    if chosen and config["name"] == "run":
        config["name"] = chosen[-1]
    return config


def _as_hydra_wants(override: str) -> str:
    """Supply the plus signs. A misspelt key is caught later, where the valid ones are known."""
    key = override.partition("=")[0]
    if key == "experiment":
        return f"+{override}"
    if "." in key and not key.startswith("~"):
        return f"++{override.lstrip('+')}"
    return override


def _with_appends_kept(overrides: list[str]) -> list[str]:
    """Hydra silently drops ``+methods=[c]`` beside ``methods=[a]``, or before an experiment."""
    for axis in AXES:
        chosen = [override for override in overrides if override.startswith(f"{axis}=")]
        appended = [override for override in overrides if override.startswith(f"+{axis}=")]
        if appended:
            lists = (each.partition("=")[2].strip("[]") for each in chosen[-1:] + appended)
            merged = f"{'' if chosen else '+'}{axis}=[{','.join(filter(None, lists))}]"
            overrides = [*(each for each in overrides if each not in chosen + appended), merged]
    return overrides


def _drop_patches_of_absent_entries(config: dict[str, Any], overrides: list[str]) -> None:
    """An experiment may adjust an entry that the user's own list leaves out."""
    for axis in AXES:
        if any(override.startswith(f"{axis}=") for override in overrides):
            config[axis] = {
                name: entry
                for name, entry in config[axis].items()
                if not isinstance(entry, dict)
                or _is_whole(entry)
                or any(override.startswith(f"++{axis}.{name}.") for override in overrides)
            }


def _is_whole(entry: dict[str, Any]) -> bool:
    specs = [entry[key] for key in ("estimator", "wrapper", "loader") if key in entry]
    return any(spec is None or "_target_" in spec for spec in specs) or bool(
        entry.keys() & {"file", "openml"}
    )


def _compose(overrides: list[str], user: UserFolder) -> dict[str, Any]:
    if user.root:
        folder = QuotedString(f"file://{user.root.resolve()}", Quote.single).with_quotes()
        overrides = [f"hydra.searchpath=[{folder}]", *overrides]
    try:
        with initialize_config_dir(str(conf_dir()), version_base="1.3"):
            config = compose("config", overrides)
        return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").partition("/")
        raise UsageError(unknown(SINGULAR.get(group, group), name, user.options(group))) from error
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        reason = (str(error) or str(error.__cause__)).strip().partition("\n")[0]
        raise UsageError(
            f"Cannot read the settings: {reason}\n"
            "Write them as key=value, and lists as methods=[smote,somo] without spaces."
        ) from error
