"""A recommended model, as an object and as a Python file that builds the same."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imbench.methods.metrics import METRICS, MetricOfLabels
from imbench.results.config import MetricEntry
from imbench.runner.blueprints.blueprint import Blueprint
from imbench.runner.blueprints.code import Code
from imbench.runner.blueprints.objects import public_name
from imbench.runner.blueprints.scorers import Scorer, function_for_cuts
from imbench.runner.blueprints.specs import TARGET, TUPLE, Spec, build, seeded

MODEL_CLASS = "imbench.runner.DecisionModel"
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
ALWAYS_IMPORTED = ("imbench.datasets.DataError", "imbench.datasets.read_table", MODEL_CLASS)


def metric_of_labels(
    metric: str | Mapping[str, Any], n_classes: int, labels: Sequence[Any] | None = None
) -> MetricOfLabels:
    """Make the function at which a model in pipeline.py aims its cut.

    Parameters
    ----------
    metric : str or mapping
        The name of a built-in metric, or the config entry of another. In the entry, a class or
        function is written as ``{"name": ..., "arguments": {...}}``.
    n_classes : int
        The number of classes.
    labels : sequence, optional
        Each class's label, for a scorer that reads them.

    Returns
    -------
    callable
        ``metric(y, predicted)``, higher for better. For a metric of scores it is the G-mean.
    """
    classes = tuple(labels or range(n_classes))
    if isinstance(metric, str):
        return MetricOfLabels(metric if METRICS[metric].of_counts else "gmean", classes)
    specs = {
        key: {TARGET: value["name"], **value["arguments"]}
        for key, value in metric.items()
        if isinstance(value, dict)
    }
    entry = MetricEntry.model_validate({**metric, **specs})
    scorer = Scorer(entry, next(map(Blueprint, specs.values()), None))
    return function_for_cuts(scorer.as_metric(classes), classes)


def metric_spec(entry: MetricEntry, classes: tuple[Any, ...]) -> Spec:
    """A call of ``metric_of_labels``. A function in it is only named, so that it is not called."""
    given = entry.model_dump(exclude_defaults=True)
    for key, value in given.items():
        if isinstance(value, dict):
            given[key] = {"name": value.pop(TARGET), "arguments": value}
    spec = {TARGET: "imbench.runner.metric_of_labels", "metric": given, "n_classes": len(classes)}
    return spec | {"labels": list(classes)} if isinstance(entry.scorer, dict) else spec


@dataclass(frozen=True)
class Recipe:
    """A DecisionModel's arguments: ``built`` are config values, and ``plain`` are the user's words.

    Those stay out of the spec, where a column's name could be taken for a key.
    """

    columns: dict[str, Any]
    built: dict[str, Any]
    plain: dict[str, Any]
    seed: int

    @property
    def spec(self) -> Spec:
        return {TARGET: MODEL_CLASS, "columns": {}, **self.built}

    @property
    def params(self) -> dict[str, Any]:
        """What to set on the model that the spec builds."""
        return {"columns": self.columns, **self.plain}

    def script(
        self, path: str | None, target: str | None, reading: Mapping[str, Any], code: Code
    ) -> str:
        """Whatever comes from the user enters through ``repr``, and so stays text."""
        targets = set(ALWAYS_IMPORTED)
        arguments = [f"{name}={self._source(spec, targets)}" for name, spec in self.built.items()]
        arguments += [f"{name}={value!r}" for name, value in self.plain.items()]
        # Categories are learnt when it is fitted.
        columns = {n: kind if isinstance(kind, str) else [] for n, kind in self.columns.items()}
        modules: dict[str, list[str]] = {}
        for module, _, name in sorted(target.rpartition(".") for target in targets):
            modules.setdefault(module, []).append(name)
        folders = [f for f in code.folders if code.user_modules and Path(f).is_dir()]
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
        if target.startswith("imbench."):
            target = public_name(pkgutil.resolve_name(target))
        targets.add(target)
        call = f"{target.rpartition('.')[2]}({keywords(arguments)})"
        return f"{call}.set_params({keywords(nested)})" if nested else call
