"""Where the shipped configs lie, and what they hold. Quick to import: no pandas here."""

from pathlib import Path
from typing import Any

import yaml

from imbench.datasets.errors import DataError
from imbench.datasets.spelling import unknown


def conf_dir() -> Path:
    """The folder of shipped configs: the checkout's in a checkout, else the wheel's copy."""
    namespace = Path(__file__).resolve().parents[2]
    installed = namespace / "conf"
    return installed if installed.is_dir() else namespace.parents[1] / "conf"


def entries() -> dict[str, dict[str, Any]]:
    """Every shipped data set's config entry, by name."""
    return {name: config[name] for name, config in _configs().items() if name in config}


def suites() -> dict[str, list[str]]:
    """The names of the data sets in each shipped suite."""
    return {
        name: [member for member in config["defaults"] if member != "_self_"]
        for name, config in _configs().items()
        if "defaults" in config
    }


def entry(name: str) -> dict[str, Any]:
    """The config entry of one shipped data set."""
    paths = _paths()
    if name not in paths:
        raise DataError(unknown("data set", name, entries()))
    config = _read(paths[name])
    if name not in config:
        raise DataError(f"{name!r} is a suite; load its data sets one at a time")
    return config[name]


def _paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted((conf_dir() / "datasets").glob("*.yaml"))}


def _configs() -> dict[str, dict[str, Any]]:
    return {name: _read(path) for name, path in _paths().items()}


def _read(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_text(encoding="utf-8"))
