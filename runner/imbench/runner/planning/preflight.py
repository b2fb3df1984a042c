"""Refuse, before anything runs, what could only fail."""

import math
from collections.abc import Sequence

import numpy as np

from imbench.datasets.dataset import Dataset
from imbench.datasets.wording import listing
from imbench.results.config import Config
from imbench.runner.blueprints.checks import Check
from imbench.runner.errors import UsageError
from imbench.runner.planning.cells import Splitter, Task


def estimator_checks(tasks: Sequence[Task]) -> list[Check]:
    """One for each method, classifier, scaler and inner splitter."""
    checks: dict[int, Check] = {}
    for task in tasks:
        method, procedure = task.method, task.procedure
        roles = [
            (method.sampler, f"methods.{method.name}", ("fit_resample",)),
            (method.wrapper, f"methods.{method.name}", ("fit", "predict")),
            (procedure.scaler, "protocol.scaler", ("fit_transform",)),
            (procedure.tuning and procedure.tuning.blueprint, "protocol.tuning", ("split",)),
            *(
                (classifier.blueprint, f"classifiers.{classifier.name}", ("fit", "predict"))
                for classifier in task.classifiers.values()
            ),
        ]
        for blueprint, where, needs in roles:
            if blueprint and id(blueprint) not in checks:
                checks[id(blueprint)] = Check(where, blueprint, needs, blueprint is method.wrapper)
    return list(checks.values())


def check_class_sizes(name: str, dataset: Dataset, outer: Splitter, config: Config) -> None:
    """Each class must reach every test fold of ours, and every validation fold inside it."""
    if outer.blueprint or dataset.folds is not None or not config.classifiers:
        return
    tuned = any(entry.grid for entry in (*config.methods.values(), *config.classifiers.values()))
    inner = config.protocol.tuning if tuned else None
    in_training = max(inner.folds or 1, 2) if inner else 1
    test_share = 1 / outer.folds if outer.folds else outer.test_size or 0
    needed = outer.folds or 1
    while needed - math.ceil(needed * test_share) < in_training:
        needed += 1
    units = np.arange(len(dataset.y)) if dataset.groups is None else dataset.groups
    counts = [len(np.unique(units[dataset.y == label])) for label in range(len(dataset.classes))]
    if min(counts) >= needed:
        return
    fewer_folds = "use fewer folds, as in protocol.split.folds=3"
    unit = "" if dataset.groups is None else "separate groups of "
    if len(counts) == 2:
        side = "positive" if counts[1] < needed else "negative"
        raise UsageError(
            f"{name} has too few {unit}{side} rows for the folds: {min(counts)}, and {needed} are "
            f"needed. Add rows, or {fewer_folds}."
        )
    small = {c: count for c, count in zip(dataset.classes, counts, strict=True) if count < needed}
    labels = ",".join(map(repr, small))
    raise UsageError(
        f"{name} has classes with fewer than the {needed} {unit}rows that the folds need: "
        f"{listing(f'{label!r} ({count})' for label, count in small.items())}. Drop them with "
        f'"datasets.{name}.drop_classes=[{labels}]" (--drop-classes), merge them with '
        f'"datasets.{name}.merge_classes={{other:[{labels}]}}" (--merge-classes), name one class '
        f"as positive (--positive), or {fewer_folds}."
    )
