"""From a config entry, or the name of a shipped one, to its data set."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbench.datasets import loaders
from imbench.datasets.catalogue import index as catalogue
from imbench.datasets.dataset import Dataset
from imbench.datasets.description import DatasetEntry
from imbench.datasets.errors import DataError
from imbench.datasets.io.files import read_table
from imbench.datasets.paths import partition_files
from imbench.datasets.prepare.choices import Choices
from imbench.datasets.prepare.features import text_columns
from imbench.datasets.prepare.preparing import from_arrays, from_partitions, from_table, revise
from imbench.datasets.validation import validate
from imbench.datasets.wording import listing, printable

# Five folds need a row of each class in every test fold.
_FEWEST_ROWS = 5


def load(name: str, *, seed: int = 0) -> Dataset:
    """Load a shipped data set.

    Parameters
    ----------
    name : str
        Its name in the catalogue.
    seed : int
        Used only by sets that are drawn at random.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> load("pima").X.shape
    (768, 8)
    """
    return build(catalogue.entry(name), folder=catalogue.conf_dir() / "datasets", seed=seed)


def build(
    entry: DatasetEntry | Mapping[str, Any], *, folder: Path, seed: int, source: Any = None
) -> Dataset:
    """Make the data set that a config entry describes, and check its hash if the entry has one.

    Parameters
    ----------
    entry : DatasetEntry or mapping
        It has a `file`, an `openml` id, or a `loader` that returns a Dataset, a table or (X, y).
    folder : Path
        The folder to which `file` and `test_file` are relative.
    seed : int
        Given to a loader that leaves its `random_state` open.
    source : Dataset, DataFrame, (X, y) or (X, y, groups), optional
        The data of an entry that is `in_memory`, or its table if that has been read already.

    Returns
    -------
    Dataset
    """
    entry = validate(DatasetEntry, entry, DataError)
    choices = Choices(**{field.name: getattr(entry, field.name) for field in fields(Choices)})
    if source is not None:
        dataset = _from_loaded(source, choices)
    elif entry.file is not None:
        dataset = _from_files(entry, Path(folder), choices)
    elif entry.openml is not None:
        # scikit-learn's data set module is slow to import, and seldom needed.
        from imbench.datasets.catalogue.openml import read_openml

        dataset = read_openml(entry.openml, **choices.given())
    elif entry.loader is not None:
        dataset = _from_loaded(loaders.call(entry.loader, seed), choices)
    else:
        raise DataError("these data were passed from Python, so they cannot be loaded again")
    if entry.hash is not None and dataset.content_hash != entry.hash:
        raise DataError(
            f"{entry.label or 'the data set'} has the hash {dataset.content_hash}, not "
            f"{entry.hash} as its config says; restore the data, or change `hash` to accept them"
        )
    return replace(dataset, notes=(*dataset.notes, entry.note)) if entry.note else dataset


def depends_on_seed(entry: DatasetEntry | Mapping[str, Any]) -> bool:
    """Tell whether each seed gives other data.

    Parameters
    ----------
    entry : DatasetEntry or mapping
        The data set's config entry.

    Returns
    -------
    bool
        True if its loader takes a `random_state` that the entry leaves open.
    """
    loader = validate(DatasetEntry, entry, DataError).loader
    return loader is not None and loaders.takes_seed(loader)


def expand_one_vs_rest(name: str, entry: DatasetEntry, folder: Path) -> dict[str, DatasetEntry]:
    """Make a family of two-class entries, in each of which one class is positive.

    Parameters
    ----------
    name : str
        The entry's name.
    entry : DatasetEntry
        A data set with any number of classes. A positive class that it names is ignored.
    folder : Path
        The folder to which its files are relative.

    Returns
    -------
    dict of str to DatasetEntry
        An entry ``<name>_<label>_vs_rest`` for each class of at least five rows. Their notes
        name the smaller classes. Data with two classes give one entry, under the same name.
    """
    entry = entry.but(one_vs_rest=False)
    whole = entry.but(positive=None, hash=None)
    if entry.loader is not None:
        whole = whole.but(loader=loaders.with_all_classes(entry.loader))
    dataset = build(whole, folder=folder, seed=0)
    if len(dataset.classes) == 2:
        return {name: entry}
    counts = dict(zip(dataset.classes, np.bincount(dataset.y).tolist(), strict=True))
    small = [c for c, n in counts.items() if min(n, len(dataset.y) - n) < _FEWEST_ROWS]
    sizes = listing(f"{printable(str(label))} ({counts[label]})" for label in small)
    if len(small) == len(counts):
        raise DataError(f"{name} has no class to set against the rest in five folds: {sizes}")
    note = f"Classes that are never positive, as five folds need five rows a side: {sizes}."
    members: dict[str, DatasetEntry] = {}
    for position, label in enumerate(counts):
        if label in small:
            continue
        word = re.sub(r"[^\w.+-]+", "_", str(label)).strip("_")
        if not word or f"{name}_{word}_vs_rest".lower() in map(str.lower, members):
            word += f"_{position}"
        members[f"{name}_{word}_vs_rest"] = whole.but(
            positive=label if isinstance(label, str | int | float) else str(label),
            label=f"{entry.label or name}: {printable(str(label))} vs rest",
            family=entry.family or name,
            note=" ".join(filter(None, [entry.note, note])) if small else entry.note,
        )
    return members


def read_training_file(entry: DatasetEntry, path: Path) -> pd.DataFrame:
    read = partial(read_table, path, sheet=entry.sheet, encoding=entry.encoding)
    try:
        return read(text=entry.drop)
    except DataError:
        if not entry.categorical:
            raise
        # A column that is named as categorical may mix numbers with other codes.
        return read(text=[*entry.drop, *entry.categorical])


def _from_files(entry: DatasetEntry, folder: Path, choices: Choices) -> Dataset:
    path = folder / Path(str(entry.file)).expanduser()
    paths = (
        [file for pair in partition_files(path) for file in pair] if entry.partitions else [path]
    )
    if entry.test_file is not None:
        paths.append(folder / Path(entry.test_file).expanduser())
    first = read_training_file(entry, paths[0])
    others = [
        read_table(file, sheet=entry.sheet, text=text_columns(first), encoding=entry.encoding)
        for file in paths[1:]
    ]
    if entry.partitions:
        return from_partitions([first, *others], choices)
    return from_table(first, test=others[0] if others else None, **choices.given())


def _from_loaded(loaded: object, choices: Choices) -> Dataset:
    if isinstance(loaded, Dataset):
        return revise(loaded, choices)
    if isinstance(loaded, pd.DataFrame):
        return from_table(loaded, **choices.given())
    if isinstance(loaded, tuple) and len(loaded) in (2, 3):
        X, y, groups = (*loaded, choices.group)[:3]
        given = replace(choices, target=None, group=None).given()
        return from_arrays(X, y, groups=groups, **given)
    raise DataError(
        f"a loader returned a {type(loaded).__name__}; return a Dataset, a DataFrame or (X, y)"
    )
