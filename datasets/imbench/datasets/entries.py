"""From a config entry, or the name of a shipped one, to its data set."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from imbench.datasets import catalogue
from imbench.datasets.dataset import Dataset
from imbench.datasets.errors import DataError
from imbench.datasets.spelling import unknown


def load(name: str, *, seed: int = 0) -> Dataset:
    """Load a shipped data set. Only sets that are drawn at random use the seed.

    >>> load("pima").X.shape
    (768, 8)
    """
    return build(catalogue.entry(name), folder=catalogue.conf_dir() / "datasets", seed=seed)


def build(entry: Mapping[str, Any], *, folder: Path, seed: int) -> Dataset:
    """Make the data set that a config entry describes, and check its hash if the entry has one."""
    dataset = _from_loader(entry, seed)
    expected = entry.get("hash")
    if expected is not None and dataset.content_hash != str(expected):
        raise DataError(
            f"{entry.get('label', 'the data set')} has the hash {dataset.content_hash}, not "
            f"{expected} as its config says; restore the data, or change `hash` to accept them"
        )
    return dataset


def depends_on_seed(entry: Mapping[str, Any]) -> bool:
    """Whether each seed gives other data: the loader takes a `random_state` that is left open."""
    if "loader" not in entry:
        return False
    loader, arguments = _loader(entry)
    takes_seed = "random_state" in inspect.signature(loader).parameters
    return takes_seed and arguments.get("random_state") is None


def _loader(entry: Mapping[str, Any]) -> tuple[Callable[..., Any], dict[str, Any]]:
    arguments = dict(entry["loader"])
    return pkgutil.resolve_name(arguments.pop("_target_")), arguments


def _from_loader(entry: Mapping[str, Any], seed: int) -> Dataset:
    loader, arguments = _loader(entry)
    if depends_on_seed(entry):
        arguments["random_state"] = seed
    return loader(**arguments)
