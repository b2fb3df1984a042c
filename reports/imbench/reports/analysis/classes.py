"""What happened to each class of a multi-class data set, from the folds' confusion matrices."""

import json
from typing import NamedTuple

import numpy as np

from imbench.reports.analysis.run import Run
from imbench.reports.errors import Unavailable


class Confusions(NamedTuple):
    """One data set's test rows, summed over all scored folds.

    ``counts`` is indexed by [contender, context, true class, predicted class].
    """

    classes: list[str]
    counts: np.ndarray

    @property
    def recalls(self) -> np.ndarray:
        """By [contender, context, class]; NaN where no row of the class was tested."""
        rows = self.counts.sum(axis=-1)
        return self.counts.diagonal(axis1=-2, axis2=-1) / np.where(rows, rows, np.nan)


def confusions(run: Run) -> dict[str, Confusions]:
    """Of each multi-class data set for which the run recorded confusion matrices."""
    if "confusion" not in run.scores:
        return {}
    cells = run.scores[run.scores["confusion"].fillna("") != ""]
    multiclass, facts, found = run.multiclass_datasets, run.facts, {}
    for name, rows in cells.groupby("dataset", observed=True):
        if name not in multiclass:
            continue
        classes = list(facts[name].classes or ())
        counts = np.zeros((*run.paired.shape, len(classes), len(classes)), dtype=np.int64)
        places = tuple(rows[axis].cat.codes for axis in (run.contender_axis, run.context_axis))
        try:
            matrices = np.array([json.loads(text) for text in rows["confusion"]], dtype=np.int64)
            np.add.at(counts, places, matrices.reshape(len(rows), len(classes), len(classes)))
        except (ValueError, TypeError) as error:
            raise Unavailable(f"A confusion matrix of {name} in scores.csv is damaged.") from error
        found[str(name)] = Confusions(classes, counts)
    return found


def require_confusions(run: Run) -> dict[str, Confusions]:
    if found := confusions(run):
        return found
    raise Unavailable("It needs scores on a data set with more than two classes.")
