"""Load an experiment's data sets, and split each into folds."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

import imbench.datasets
from imbench.datasets.damage import Damage
from imbench.datasets.dataset import Dataset, Rows
from imbench.datasets.description import DatasetEntry
from imbench.results.canonical import canonical
from imbench.results.manifest import DataFacts, combined_hash
from imbench.runner.blueprints import scope
from imbench.runner.blueprints.finder import CodeFinder
from imbench.runner.blueprints.specs import OBJECT, targets_in
from imbench.runner.config.experiment import Experiment
from imbench.runner.errors import UsageError, describe
from imbench.runner.planning.cells import Splitter


@dataclass(frozen=True, eq=False)
class Sample:
    """A data set as one seed sees it, with that seed's folds."""

    dataset: Dataset
    folds: list[Rows]
    split: Literal["protocol", "given", "time"]

    @cached_property
    def fold_keys(self) -> list[str]:
        return [_digest(len(train), train, test) for train, test in self.folds]

    @property
    def hash(self) -> str:
        folds = hashlib.sha256("".join(self.fold_keys).encode()).hexdigest()[:16]
        return f"{self.dataset.content_hash}:{folds}"


class Loader:
    """Loads each data set once, however many entries and parts name it.

    ``drawn`` has those that are samples drawn with a seed.
    """

    def __init__(self, finder: CodeFinder) -> None:
        self._finder = finder
        self._loaded: dict[object, Dataset] = {}
        self.drawn: set[Dataset] = set()

    def load(self, experiment: Experiment, name: str, seed: int) -> Dataset:
        config = experiment.config
        entry = config.datasets[name]
        if (held := experiment.data.get(entry.base or name)) is not None:
            return held
        source = experiment.sources.get(entry.base or name)
        folder = experiment.user.data_folder(entry.base or name)
        targets = [
            target for target in targets_in(entry.loader) if not target.startswith("imbench.")
        ]
        with scope.running(self._finder.find(targets, experiment.user.code_folders("datasets"))):
            drawn = seed if imbench.datasets.depends_on_seed(entry) else None
            key = _content_of(entry), id(source), folder, drawn, config.protocol.group_duplicates
            if key not in self._loaded:
                try:
                    dataset = imbench.datasets.build(entry, folder=folder, seed=seed, source=source)
                except imbench.datasets.DataError as error:
                    raise type(error)(f"datasets.{name}: {error}") from error
                if config.protocol.group_duplicates:
                    dataset = replace(dataset, groups=imbench.datasets.duplicate_groups(dataset))
                self._loaded[key] = dataset
                if drawn is not None:
                    self.drawn.add(dataset)
        return self._loaded[key]


def _content_of(entry: DatasetEntry) -> str:
    incidental = {"label", "base", "swept", *Damage._fields}
    return canonical({k: v for k, v in entry.model_dump().items() if k not in incidental})


def split_sample(name: str, dataset: Dataset, splitter: Splitter, seed: int) -> Sample:
    """Folds that came with the data, or from the user, are kept exactly."""
    if dataset.folds is not None:
        return Sample(dataset, [_compact(*fold) for fold in dataset.folds], "given")
    blueprint = splitter.blueprint
    listed = blueprint.build(seed) if blueprint and OBJECT in blueprint.spec else None
    if isinstance(listed, list):
        return Sample(dataset, [_in_dataset(name, dataset, *fold) for fold in listed], "given")
    try:
        folds = splitter.split(dataset, np.arange(len(dataset.y)), seed)
    except Exception as error:
        raise UsageError(
            f"{name} cannot be split as the protocol asks: {describe(error)}"
        ) from error
    is_forward = dataset.time is not None and blueprint is None
    if not folds:
        reason = too_few_periods(name) if is_forward else f"The splitter gives no fold for {name}."
        raise UsageError(reason)
    return Sample(
        dataset, [_compact(*fold) for fold in folds], "time" if is_forward else "protocol"
    )


def too_few_periods(name: str) -> str:
    return (
        f"The rows of {name} are ordered in time, but too few periods hold every class to validate "
        "a model on later rows. Add data from a longer time. If the order does not matter, say so "
        f"(--time none, or datasets.NAME.time=none), and drop the column."
    )


def _in_dataset(name: str, dataset: Dataset, train: np.ndarray, test: np.ndarray) -> Rows:
    """The user counts rows in their own table, of which the unlabelled ones were left out."""
    if np.intersect1d(train, test).size:
        raise UsageError("A fold of cv has the same row among its training and its test rows.")
    if (kept := dataset.source_rows) is not None:
        return _compact(
            *(np.searchsorted(kept, rows[np.isin(rows, kept)]) for rows in (train, test))
        )
    if (last := max(train.max(), test.max())) >= len(dataset.y):
        raise UsageError(f"cv names row {last}, but {name} has {len(dataset.y)} rows.")
    return _compact(train, test)


def _compact(train: np.ndarray, test: np.ndarray) -> Rows:
    return np.asarray(train, dtype=np.int32), np.asarray(test, dtype=np.int32)


def _digest(count: int, *rows: np.ndarray) -> str:
    content = b"".join(part.astype("<i4").tobytes() for part in rows)
    return hashlib.sha256(f"{count}:".encode() + content).hexdigest()[:24]


def describe_samples(samples: Sequence[Sample], seeds: Sequence[int], drawn: bool) -> DataFacts:
    """What the manifest says of a data set. The counts are the first seed's."""
    first = samples[0]
    dataset, sizes = first.dataset, np.bincount(first.dataset.y, minlength=2).tolist()
    is_binary = len(sizes) == 2
    grouped: Literal["groups", "duplicates"] = "groups" if dataset.grouped_by else "duplicates"
    return DataFacts(
        rows=len(dataset.y),
        features=dataset.X.shape[1],
        positives=sizes[1] if is_binary else min(sizes),
        negatives=sizes[0] if is_binary else max(sizes),
        hash=combined_hash(sample.dataset.content_hash for sample in samples),
        notes=list(dataset.notes),
        classes=None if is_binary else dict(zip(map(str, dataset.classes), sizes, strict=True)),
        folds=len(first.folds),
        fold_hashes={str(seed): sample.hash for seed, sample in zip(seeds, samples, strict=True)},
        drawn=drawn,
        split=first.split,
        grouped=grouped if _keeps_groups_whole(first) else None,
    )


def _keeps_groups_whole(sample: Sample) -> bool:
    if (groups := sample.dataset.groups) is None:
        return False
    return not any(np.isin(groups[test], groups[train]).any() for train, test in sample.folds)
