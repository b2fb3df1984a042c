"""Score a file of new rows with a fitted model."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from imbench.datasets.io.files import read_table
from imbench.datasets.prepare.choices import fold
from imbench.datasets.prepare.features import text_columns
from imbench.datasets.spelling import listing
from imbench.runner.comparing.model import DecisionModel

ROWS_AT_ONCE = 50_000
EXAMPLES = 3


def score_file(
    model: DecisionModel, path: Path, encoding: str | None = None, sheet: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each new row, with its identifiers, probability and prediction; and notes."""
    text = [name for name, kind in model.columns_.items() if not isinstance(kind, str)]
    table = read_table(path, sheet=sheet, encoding=encoding, text=[*text, *model.identifiers])
    features = model.read(table)
    blocks = [
        model.assess(features.iloc[start : start + ROWS_AT_ONCE])
        for start in range(0, len(features), ROWS_AT_ONCE)
    ]
    probabilities, predicted = map(np.concatenate, zip(*blocks, strict=True))
    labels = model.classes_[model.places_]
    is_binary = len(labels) == 2
    scored = {
        "probability": probabilities[np.arange(len(predicted)), 1 if is_binary else predicted],
        "prediction": labels[predicted],
    }
    if not is_binary:
        scored |= {f"probability_{c}": p for c, p in zip(labels, probabilities.T, strict=True)}

    wanted = set(map(fold, model.identifiers))
    names = [name for name in table.columns if fold(name) in wanted]
    copied = {f"{name}_" if name in scored else name: table[name].array for name in names}
    notes = [*table.attrs.get("notes", ()), *unseen_categories(model, features)]
    return pd.DataFrame((copied or {"row": np.arange(1, len(table) + 1)}) | scored), notes


def unseen_categories(model: DecisionModel, features: pd.DataFrame) -> Iterator[str]:
    for name in text_columns(features):
        column = features[name]
        unseen = column[column.notna() & ~column.isin(model.columns_[name])].astype("str")
        if len(unseen):
            values = unseen.value_counts().index
            more = f" and {len(values) - EXAMPLES:,} more" * (len(values) > EXAMPLES)
            yield (
                f"Unseen categories in {name!r}, in {len(unseen):,} of {len(column):,} rows: "
                f"{listing(repr(value[:40]) for value in values[:EXAMPLES])}{more}."
            )
