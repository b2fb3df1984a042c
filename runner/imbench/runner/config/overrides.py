"""The grammar of command-line overrides, where it goes beyond Hydra's."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from imbench.runner.config.settings import SETTING_NAMES
from imbench.runner.config.user_folder import AXES, UserFolder

# These change which numbers come out, so the command that repeats a run keeps them.
RECORDED_SETTINGS = ("reuse", "processor")


def setting_of(override: str) -> str:
    """The top-level key that an override touches."""
    return re.split(r"[.=@]", override.lstrip("+~"), maxsplit=1)[0]


def items_of(override: str) -> list[str]:
    """The items of ``key=[a,b]`` or ``key=a``, taken as typed, since they may be paths."""
    text = override.partition("=")[2].strip()
    if not (text.startswith("[") and text.endswith("]")):
        return [] if text in ("", "null") else [text]
    items = re.findall(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]+))\s*""", text[1:-1])
    return ["".join(item).strip() for item in items]


def is_path(item: str) -> bool:
    """Names of configs have no slash and no suffix."""
    return bool(re.search(r"[/\\]", item)) or ("." in item and Path(item).exists())


def as_hydra_wants(override: str) -> str:
    """Supply the plus signs. A misspelt key is caught later, where the valid ones are known."""
    key = override.partition("=")[0]
    if key == "experiment":
        return f"+{override}"
    if ("." in key or override.startswith(f"{key}={{")) and not key.startswith("~"):
        return f"++{override.lstrip('+')}"
    return override


def replaced_axes(overrides: Sequence[str]) -> frozenset[str]:
    """The lists that the command sets itself, in place of the experiment's."""
    keys = {override.partition("=")[0] for override in overrides}
    removed = {setting_of(override) for override in overrides if override.startswith("~")}
    return frozenset(axis for axis in AXES if axis in keys | removed)


def command_line(overrides: Sequence[str], user: UserFolder, start: Sequence[str] = ()) -> str:
    """The command that repeats a run anywhere: no settings, and no path of this machine."""
    folder = ["--config-dir", user.root.resolve().name] if user.root else []
    local = set(SETTING_NAMES) - set(RECORDED_SETTINGS)
    kept = [_portable(override) for override in overrides if setting_of(override) not in local]
    return shlex.join(["imbench", *start, *folder, *kept])


def portable_path(path: str) -> str:
    """From the working folder if it lies there, and otherwise just its name."""
    given = Path(path)
    if not given.is_absolute():
        return path
    return (
        given.relative_to(Path.cwd()).as_posix() if given.is_relative_to(Path.cwd()) else given.name
    )


def _portable(override: str) -> str:
    key, items = override.partition("=")[0], items_of(override)
    if key.lstrip("+") not in ("datasets", "reuse") or not any(
        Path(i).is_absolute() for i in items
    ):
        return override
    moved = (f"./{portable_path(item)}" if Path(item).is_absolute() else item for item in items)
    return f"{key}=[{','.join(moved)}]"
