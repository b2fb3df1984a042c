"""A recommended model, as an object and as a Python file that builds the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imbench.results.config import MetricEntry
from imbench.results.metrics import METRICS
from imbench.runner.comparing.model import DecisionModel
from imbench.runner.estimators.blueprint import Blueprint
from imbench.runner.estimators.scorers import Scorer
from imbench.runner.estimators.specs import TARGET, TUPLE, Spec, build, seeded
from imbench.runner.evaluation.fitting import MetricOfLabels

SCRIPT = '''\
"""The model that imbench recommends, to read, change or fit again.

python pipeline.py [TRAINING_FILE [NEW_ROWS_FILE]]
fits it, and prints a prediction for each new row: of two classes 1 for positive and else 0, and
of more the label. To score rows without fitting again, use `imbench predict`.
"""

import sys
{search_path}
{imports}

COLUMNS = {{
{columns}
}}
TRAINING_FILE = {path!r}
TARGET = {target!r}
READING = {reading!r}

pipeline = DecisionModel(
    COLUMNS,
{arguments}
)

if __name__ == "__main__":
    path = sys.argv[1] if sys.argv[1:] else TRAINING_FILE
    if path is None:
        sys.exit(__doc__)
    try:
        table = read_table(path, **READING)
        if TARGET not in table:
            sys.exit(f"error: the training file has no column {{TARGET!r}}")
        pipeline.fit(table, table[TARGET])
        print(f"Fitted on a table of {{len(table)}} rows.", file=sys.stderr)
        if sys.argv[2:]:
            predicted = pipeline.predict(sys.argv[2])
            if pipeline.positive_ is not None:
                predicted = (predicted == pipeline.positive_).astype(int)
            print(*predicted, sep="\\n")
    except DataError as error:
        sys.exit(f"error: {{error}}")
'''
ALWAYS_IMPORTED = (
    "imbench.datasets.DataError",
    "imbench.datasets.read_table",
    f"{DecisionModel.__module__}.DecisionModel",
)


def metric_of_labels(metric: str | Mapping[str, Any], n_classes: int) -> MetricOfLabels:
    """Make the function by which a wrapper tunes its threshold.

    Parameters
    ----------
    metric : str or mapping
        The name of a built-in metric, or the config entry of another.
    n_classes : int

    Returns
    -------
    callable
        ``metric(y, predicted)``, higher for better.
    """
    classes = tuple(range(n_classes))
    if isinstance(metric, str):
        return MetricOfLabels(METRICS[metric], classes)
    entry = dict(metric)
    if function := entry.get("function"):
        entry["function"] = {TARGET: function["name"], **function["arguments"]}
    typed = MetricEntry.model_validate(entry)
    scorer = Scorer(typed, Blueprint(typed.function) if typed.function else None)
    return MetricOfLabels(scorer.as_metric(classes), classes)


def metric_spec(metric: str, entry: MetricEntry | None, n_classes: int) -> Spec:
    """A call of ``metric_of_labels``. A function in it is only named, so that it is not called."""
    given: Any = entry.model_dump(exclude_defaults=True) if entry else metric
    if entry and entry.function:
        arguments = dict(entry.function)
        given["function"] = {"name": arguments.pop(TARGET), "arguments": arguments}
    return {TARGET: f"{__name__}.metric_of_labels", "metric": given, "n_classes": n_classes}


@dataclass(frozen=True)
class Recipe:
    """The arguments of a DecisionModel: ``specs`` are built, and ``plain`` are passed as they are.

    ``code_folders`` hold the user's own classes.
    """

    columns: dict[str, Any]
    specs: dict[str, Spec]
    plain: dict[str, Any]
    seed: int
    code_folders: Sequence[Path] = ()

    def model(self) -> DecisionModel:
        built = build(self.specs, self.seed)
        return DecisionModel(self.columns, **built, **self.plain, random_state=self.seed)

    def script(self, path: str | None, target: str | None, reading: Mapping[str, Any]) -> str:
        """Whatever comes from the user enters through ``repr``, and so stays text."""
        targets = set(ALWAYS_IMPORTED)
        arguments = [f"{name}={self._source(spec, targets)}" for name, spec in self.specs.items()]
        arguments += [f"{name}={value!r}" for name, value in self.plain.items()]
        # Categories are learnt when it is fitted.
        columns = {n: kind if isinstance(kind, str) else [] for n, kind in self.columns.items()}
        modules: dict[str, list[str]] = {}
        for module, _, name in sorted(target.rpartition(".") for target in targets):
            modules.setdefault(module, []).append(name)
        folders = [str(folder) for folder in self.code_folders]
        return SCRIPT.format(
            search_path=f"\nsys.path[:0] = {folders!r}\n" if folders else "",
            imports="\n".join(f"from {m} import {', '.join(n)}" for m, n in modules.items()),
            columns="\n".join(f"    {name!r}: {kind!r}," for name, kind in columns.items()),
            arguments="\n".join(f"    {a}," for a in [*arguments, f"random_state={self.seed}"]),
            path=path,
            target=target,
            reading=dict(reading),
        )

    def _source(self, config: Any, targets: set[str]) -> str:
        def keywords(arguments: Spec) -> str:
            return ", ".join(f"{k}={self._source(v, targets)}" for k, v in arguments.items())

        if isinstance(config, list):
            return f"[{', '.join(self._source(item, targets) for item in config)}]"
        if not isinstance(config, dict):
            return f"float('{config}')" if repr(config) in ("inf", "-inf", "nan") else repr(config)
        if TUPLE in config:
            return f"tuple({self._source(config[TUPLE], targets)})"
        if TARGET not in config:
            keys = build(dict.fromkeys(config), self.seed)
            values = (self._source(value, targets) for value in config.values())
            return f"{{{', '.join(f'{k!r}: {v}' for k, v in zip(keys, values, strict=True))}}}"
        target, arguments, nested = seeded(config, self.seed)
        targets.add(target)
        call = f"{target.rpartition('.')[2]}({keywords(arguments)})"
        return f"{call}.set_params({keywords(nested)})" if nested else call
