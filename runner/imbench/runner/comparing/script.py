"""A recommended pipeline, as an object and as a Python file that builds the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from imblearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from imbench.datasets.prepare.encoder import make_encoder
from imbench.datasets.prepare.preparing import read_features
from imbench.runner.components import Spec
from imbench.runner.estimators import build, seeded

SCRIPT = '''\
"""The pipeline that imbench recommends.

python pipeline.py [TRAINING_FILE [NEW_ROWS_FILE]]
fits it, and prints a prediction for each new row: 1 for positive, else 0.
"""

import sys

import pandas as pd
{imports}

COLUMNS = {{
{columns}
}}
LIKE = pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)

pipeline = Pipeline(
    [
        ("clean", FunctionTransformer(read_features, kw_args={{"like": LIKE}})),
        ("encode", make_encoder(LIKE)),
{steps}
    ]
)

if __name__ == "__main__":
    path = sys.argv[1] if sys.argv[1:] else {path!r}
    if path is None:
        sys.exit(__doc__)
    data = from_table(read_table(path){choices})
    pipeline.fit(data.X, data.y)
    print(f"Fitted on {{len(data.y)}} rows.", file=sys.stderr)
    if sys.argv[2:]:
        print(*pipeline.predict(sys.argv[2]), sep="\\n")
'''
ALWAYS_IMPORTED = (
    "imblearn.pipeline.Pipeline",
    "sklearn.preprocessing.FunctionTransformer",
    *(
        f"imbench.datasets.{name}"
        for name in ("from_table", "make_encoder", "read_features", "read_table")
    ),
)


@dataclass(frozen=True)
class Recipe:
    """``like`` is an empty frame with the data's columns; ``steps`` follow the encoding."""

    like: pd.DataFrame
    steps: dict[str, Spec]
    seed: int

    def pipeline(self) -> Pipeline:
        clean = FunctionTransformer(read_features, kw_args={"like": self.like})
        first = [("clean", clean), ("encode", make_encoder(self.like))]
        return Pipeline([*first, *build(self.steps, self.seed).items()])

    def script(self, path: str | None, choices: Mapping[str, Any]) -> str:
        """Whatever comes from the user enters through ``repr``, and so stays text."""
        targets = set(ALWAYS_IMPORTED)
        steps = [f'("{name}", {self._source(spec, targets)}),' for name, spec in self.steps.items()]
        columns = [f"{name!r}: {str(dtype)!r}," for name, dtype in self.like.dtypes.items()]
        modules: dict[str, list[str]] = {}
        for module, _, name in sorted(target.rpartition(".") for target in targets):
            modules.setdefault(module, []).append(name)
        return SCRIPT.format(
            imports="\n".join(
                f"from {m} import {', '.join(names)}" for m, names in modules.items()
            ),
            columns="\n".join(f"    {line}" for line in columns),
            steps="\n".join(f"        {line}" for line in steps),
            path=path,
            choices="".join(f", {k}={v!r}" for k, v in choices.items() if v is not None),
        )

    def _source(self, config: Any, targets: set[str]) -> str:
        def keywords(arguments: Spec) -> str:
            return ", ".join(f"{k}={self._source(v, targets)}" for k, v in arguments.items())

        if isinstance(config, list):
            return f"[{', '.join(self._source(item, targets) for item in config)}]"
        if not isinstance(config, dict):
            return repr(config)
        if "_target_" not in config:
            items = (f"{key!r}: {self._source(value, targets)}" for key, value in config.items())
            return f"{{{', '.join(items)}}}"
        target, arguments, nested = seeded(config, self.seed)
        targets.add(target)
        call = f"{target.rpartition('.')[2]}({keywords(arguments)})"
        return f"{call}.set_params({keywords(nested)})" if nested else call
