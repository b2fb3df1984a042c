"""Choosing the target column and the positive class."""

from collections.abc import Iterable

import pandas as pd

from imbench.datasets.errors import DataError
from imbench.datasets.io.columns import spell
from imbench.datasets.spelling import listing, unknown

_TARGET_NAMES = ("target", "label", "class", "y", "outcome", "标签", "类别")
# YAML turns yes, no, on and off into booleans, and a spreadsheet may do so with 1 and 0.
_SYNONYMS = (("true", "yes", "on", "y", "t", "1"), ("false", "no", "off", "n", "f", "0"))


def find_column(name: object, columns: Iterable[str]) -> str:
    """The column that a user means, whatever the letter case and spacing."""
    names = list(columns)
    wanted = " ".join(str(name).split())
    for matches in (
        [n for n in names if n == wanted],
        [n for n in names if _fold(n) == _fold(name)],
    ):
        if matches:
            return matches[0]
    raise DataError(unknown("column", wanted, names))


def guess_target(table: pd.DataFrame) -> str:
    """A column named like `target` or `label`, else the last; one with two values goes first."""
    named = [name for word in _TARGET_NAMES for name in table.columns if name.lower() == word]
    candidates = [*named, table.columns[-1]]
    return next((name for name in candidates if table[name].nunique() == 2), candidates[0])


def choose_positive(labels: pd.Series, positive: object, *, hint: str = "") -> list[str]:
    """The positive labels, spelt as in `labels`: the given ones, or else the rarer of two."""
    counts = labels.value_counts()
    found = listing(f"{label} ({count:,})" for label, count in counts.items())
    target = f"the target {labels.name!r}"
    if len(counts) < 2:
        raise DataError(
            f"{target} has {f'only one class, {found}' if found else 'no labels'}; "
            f"two classes are needed, so add rows or name another target{hint}"
        )
    if positive is None:
        if len(counts) > 2:
            raise DataError(
                f"{target} has {len(counts):,} labels: {found}; name the positive one "
                f"(--positive), or another target (--target){hint}"
            )
        return [max(counts.index[counts == counts.min()], key=_sort_key)]
    wanted = list(positive) if isinstance(positive, list | tuple | set) else [positive]
    chosen = [_find_label(label, counts.index) for label in wanted]
    if None in chosen or not chosen:
        absent = wanted[chosen.index(None)] if chosen else wanted
        raise DataError(f"{target} has no label {absent!r}; choose the positive one from {found}")
    if len(set(chosen)) == len(counts):
        raise DataError(f"every label of {target} is named as positive; leave some negative")
    return [label for label in chosen if label is not None]


def _find_label(wanted: object, labels: Iterable[str]) -> str | None:
    by_key = {_sort_key(label): label for label in labels}
    text = _fold(spell(pd.Series([wanted])).iloc[0])
    synonyms = next((words for words in _SYNONYMS if text in words), ())
    keys = (_sort_key(word) for word in (text, *synonyms))
    return next((by_key[key] for key in keys if key in by_key), None)


def _sort_key(label: str) -> tuple[float, str]:
    """Numbers by value, so that 1.0 is 1 and 10 follows 9; words by their lower case."""
    try:
        return float(label), ""
    except ValueError:
        return float("inf"), _fold(label)


def _fold(text: object) -> str:
    return " ".join(str(text).lower().split())
