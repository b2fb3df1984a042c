"""Where the shipped configs lie, and what they hold. Quick to import: no pandas here.

A file holds the one entry that it is named after, or else a suite. A suite either lists other
files under ``defaults`` or holds its members' entries itself.
"""

from pathlib import Path
from typing import Any

import yaml

from imbench.datasets.errors import DataError
from imbench.datasets.wording import unknown


def conf_dir() -> Path:
    """The shipped configs: the checkout's folder in a checkout, else the wheel's copy."""
    namespace = Path(__file__).resolve().parents[2]
    installed = namespace / "conf"
    return installed if installed.is_dir() else namespace.parents[1] / "conf"


def entries() -> dict[str, dict[str, Any]]:
    """By name, the entries of the data sets that have a file of their own. None needs a network."""
    return {name: config[name] for name, config in _configs().items() if name in config}


def suites() -> dict[str, list[str]]:
    """The names of each shipped suite's data sets."""
    return {
        name: [member for member in config.get("defaults", config) if member != "_self_"]
        for name, config in _configs().items()
        if name not in config
    }


def entry(name: str) -> dict[str, Any]:
    """A fresh copy of a shipped data set's entry, even if only a suite's file describes it."""
    paths = _paths()
    if name in paths:
        config = _read(paths[name])
        if name not in config:
            raise DataError(f"{name!r} is a suite; load its data sets one at a time")
        return config[name]
    known = {
        member: described
        for config in _configs().values()
        for member, described in config.items()
        if member != "defaults"
    }
    if name not in known:
        raise DataError(unknown("data set", name, known))
    return known[name]


def _paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted((conf_dir() / "datasets").glob("*.yaml"))}


def _configs() -> dict[str, dict[str, Any]]:
    return {name: _read(path) for name, path in _paths().items()}


def _read(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_text(encoding="utf-8"))
