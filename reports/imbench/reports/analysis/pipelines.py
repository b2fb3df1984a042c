"""A method and a classifier together, as one thing to rank."""

from collections.abc import Iterable

import pandas as pd

from imbench.datasets.description import Entry
from imbench.datasets.validation import Model
from imbench.results.manifest import Manifest


class PipelineChoice(Model):
    """One item of an output's ``pipelines``. A swept entry's name stands for all its points."""

    method: str
    classifier: str
    label: str = ""


class PipelineEntry(Entry):
    """A method followed by a classifier."""

    method: str
    classifier: str


def pairs_that_ran(manifest: Manifest, scores: pd.DataFrame) -> frozenset[tuple[str, str]]:
    """The (method, classifier) pairs, without those that are skipped by design.

    Some pairs, such as class weights with KNN, are known not to fit only once they are built, so
    the cells decide. A pair that was skipped for the size of the data is kept: readers must see it.
    """
    config = manifest.config
    smallest = min((facts.rows for facts in manifest.datasets.values()), default=0)
    attempted = (scores["status"] != "skipped").groupby(
        [scores["method"], scores["classifier"]], observed=True
    )

    def is_too_large(method_name: str, classifier_name: str) -> bool:
        method, classifier = config.methods[method_name], config.classifiers[classifier_name]
        excluded = {method_name, method.base} & set(classifier.not_with)
        if excluded or (classifier.stands_alone and not method.is_idle):
            return False
        return any(entry.max_rows and entry.max_rows < smallest for entry in (method, classifier))

    return frozenset(pair for pair, ran in attempted.any().items() if ran or is_too_large(*pair))


def pipeline_name(method: str, classifier: str) -> str:
    return f"{method}+{classifier}"


def is_named(name: str, entry: Entry, wanted: Iterable[str | None]) -> bool:
    """Whether an entry is wanted, under its own name or that of the sweep that it came from."""
    return any(word is not None and word in (name, entry.base) for word in wanted)
