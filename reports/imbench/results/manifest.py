"""What a result folder records about the run that made it."""

import hashlib
from collections.abc import Iterable
from typing import Any, Literal

from imbench.datasets.validation import Model
from imbench.results.config import Config

FORMAT = 3


class DataFacts(Model):
    """A data set as the run saw it.

    With more than two classes, ``classes`` has each label's rows, in the order of the confusion
    matrices; ``negatives`` is then the largest class, and ``positives`` the smallest.
    ``folds`` counts the test folds of one seed. ``fold_hashes`` has, for each seed, the data's hash
    and a digest of its folds' rows, joined by a colon. ``drawn`` data differ from seed to seed.
    ``split`` says who made the folds: the protocol, the data (partitions, a test file or a list of
    rows), or the order in time. ``grouped`` says what was kept on one side of every split.
    Format 1 recorded nothing after ``notes``.
    """

    rows: int
    features: int
    positives: int
    negatives: int
    hash: str
    notes: list[str] = []
    classes: dict[str, int] | None = None
    folds: int | None = None
    fold_hashes: dict[str, str] = {}
    drawn: bool = False
    split: Literal["protocol", "given", "time"] = "protocol"
    grouped: Literal["groups", "duplicates"] | None = None


def combined_hash(hashes: Iterable[str]) -> str:
    """A data set's hash. Where each seed draws its own sample, it covers them all."""
    distinct = list(dict.fromkeys(hashes))
    return hashlib.sha256("".join(distinct).encode()).hexdigest() if distinct[1:] else distinct[0]


class Origin(Model):
    """Another run, from which cells were reused or merged."""

    command: str
    commit: str | None = None
    versions: dict[str, str] = {}
    machine: dict[str, str] = {}


class Manifest(Origin):
    """``origins`` has an entry for each name in the ``origin`` column of scores.csv.

    ``notes`` are about the run as a whole, such as data sets that had to be left out.
    ``recommendation`` is what ``compare`` found.
    """

    datasets: dict[str, DataFacts] = {}
    config: Config
    origins: dict[str, Origin] = {}
    notes: list[str] = []
    recommendation: dict[str, Any] | None = None
    format: int = FORMAT
    checksums: dict[str, str | None] = {}

    @property
    def origin(self) -> Origin:
        return Origin(**{name: getattr(self, name) for name in Origin.model_fields})
