"""What a result folder records about the run that made it."""

from typing import Any, Literal

from imbench.datasets.validation import Model
from imbench.results.config import Config

FORMAT = 2


class DataFacts(Model):
    """A data set as the run saw it.

    With more than two classes, ``classes`` has each label's rows, in the order of the confusion
    matrices; ``negatives`` is then the largest class, and ``positives`` the smallest.
    ``folds`` counts the test folds of one seed. ``split`` says who made them: the protocol, the
    data (partitions, a test file or a list of rows), or the order in time. ``grouped`` says what
    was kept on one side of every split. Format 1 recorded none of the last four.
    """

    rows: int
    features: int
    positives: int
    negatives: int
    hash: str
    notes: list[str] = []
    classes: dict[str, int] | None = None
    folds: int | None = None
    folds_hash: str | None = None
    split: Literal["protocol", "given", "time"] = "protocol"
    grouped: Literal["groups", "duplicates"] | None = None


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
