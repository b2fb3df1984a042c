"""From a config entry, or the name of a shipped one, to its data set."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from imbench.datasets.catalogue import index as catalogue
from imbench.datasets.dataset import Dataset
from imbench.datasets.errors import DataError
from imbench.datasets.io.files import read_table
from imbench.datasets.prepare.preparing import from_arrays, from_table
from imbench.datasets.spelling import unknown

_SOURCES = ("file", "openml", "loader")
_OTHER_KEYS = (
    *("target", "positive", "group", "sheet", "hash"),
    *("label", "family", "source", "credit", "named_in_paper", "sweep", "base", "swept"),
)


def load(name: str, *, seed: int = 0) -> Dataset:
    """Load a shipped data set. Only sets that are drawn at random use the seed.

    >>> load("pima").X.shape
    (768, 8)
    """
    return build(catalogue.entry(name), folder=catalogue.conf_dir() / "datasets", seed=seed)


def build(entry: Mapping[str, Any], *, folder: Path, seed: int) -> Dataset:
    """Make the data set that a config entry describes, and check its hash if the entry has one.

    An entry has a `file` (relative to `folder`), an `openml` id, or a `loader` that returns a
    Dataset, a table or a pair (X, y).
    """
    source = _check_keys(entry)
    choices = {key: entry.get(key) for key in ("target", "positive", "group")}
    if source == "file":
        sheet = None if entry.get("sheet") is None else str(entry["sheet"])
        path = Path(folder) / Path(str(entry["file"])).expanduser()
        dataset = from_table(read_table(path, sheet=sheet), **choices)
    elif source == "openml":
        # scikit-learn's data set module is slow to import, and seldom needed.
        from imbench.datasets.catalogue.openml import read_openml

        dataset = read_openml(entry["openml"], **choices)
    else:
        dataset = _as_dataset(_call_loader(entry, seed), choices)
    expected = entry.get("hash")
    if expected is not None and dataset.content_hash != str(expected):
        raise DataError(
            f"{entry.get('label', 'the data set')} has the hash {dataset.content_hash}, not "
            f"{expected} as its config says; restore the data, or change `hash` to accept them"
        )
    return dataset


def depends_on_seed(entry: Mapping[str, Any]) -> bool:
    """Whether each seed gives other data: the loader takes a `random_state` that is left open."""
    if entry.get("loader") is None:
        return False
    loader, arguments = _loader(entry)
    takes_seed = "random_state" in inspect.signature(loader).parameters
    return takes_seed and arguments.get("random_state") is None


def _check_keys(entry: Mapping[str, Any]) -> str:
    """Refuse a misspelt key, and say which kind of source the entry has."""
    for key in entry:
        if key not in _SOURCES + _OTHER_KEYS:
            raise DataError(unknown("data set key", key, _SOURCES + _OTHER_KEYS))
    sources = [key for key in _SOURCES if entry.get(key) is not None]
    if len(sources) != 1:
        raise DataError("a data set needs exactly one of the keys file, openml and loader")
    return sources[0]


def _loader(entry: Mapping[str, Any]) -> tuple[Callable[..., Any], dict[str, Any]]:
    if not isinstance(entry["loader"], Mapping) or "_target_" not in entry["loader"]:
        raise DataError("a data set's loader needs a `_target_`, such as my_module.my_function")
    arguments = dict(entry["loader"])
    target = arguments.pop("_target_")
    try:
        loader = pkgutil.resolve_name(target)
        parameters = inspect.signature(loader).parameters
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise DataError(f"the loader {target!r} cannot be used ({error}); check its name") from None
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for name in arguments:
            if name not in parameters:
                raise DataError(f"{target}: {unknown('parameter', name, parameters)}")
    return loader, arguments


def _call_loader(entry: Mapping[str, Any], seed: int) -> object:
    loader, arguments = _loader(entry)
    if depends_on_seed(entry):
        arguments["random_state"] = seed
    try:
        return loader(**arguments)
    except DataError:
        raise
    except Exception as error:
        raise DataError(
            f"the loader {entry['loader']['_target_']} raised {type(error).__name__}: {error}; "
            "check it and its arguments"
        ) from error


def _as_dataset(loaded: object, choices: dict[str, Any]) -> Dataset:
    if isinstance(loaded, Dataset):
        return loaded
    if isinstance(loaded, pd.DataFrame):
        return from_table(loaded, **choices)
    if isinstance(loaded, tuple) and len(loaded) == 2:
        return from_arrays(*loaded, positive=choices["positive"])
    raise DataError(
        f"a loader returned a {type(loaded).__name__}; return a Dataset, a DataFrame or (X, y)"
    )
