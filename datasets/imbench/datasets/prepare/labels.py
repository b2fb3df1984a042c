"""Choosing the target column, and making classes of its labels."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from imbench.datasets.dataset import kind_of
from imbench.datasets.errors import DataError
from imbench.datasets.io.columns import spell
from imbench.datasets.prepare.choices import Choices, as_list, fold
from imbench.datasets.wording import listing, printable

_TARGET_NAMES = ("target", "label", "class", "y", "outcome", "标签", "类别")
_WEAK_NAMES = ("class", "y", "类别")
# YAML turns yes, no, on and off into booleans, and a spreadsheet may do so with 1 and 0.
_SYNONYMS = (("true", "yes", "on", "y", "t", "1"), ("false", "no", "off", "n", "f", "0"))
_THRESHOLD = re.compile(r"\s*(>=|<=|!=|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")
# Each comparison, and its opposite.
_COMPARISONS = {
    ">": (operator.gt, "<="),
    ">=": (operator.ge, "<"),
    "<": (operator.lt, ">="),
    "<=": (operator.le, ">"),
    "!=": (operator.ne, "="),
}
_COUNT_NAME = re.compile(r"(n|num|number)[_ ].+|(.+[_ ])?counts?", re.I)
_MOST_NUMBERED_CLASSES = 50
_FEW_LABELS = 10


@dataclass(frozen=True)
class Classes:
    """Each row's class (-1 for a row to leave out), the classes' labels, and notes on them."""

    y: np.ndarray
    labels: tuple[Any, ...]
    notes: list[str]


@dataclass(frozen=True)
class _Labels:
    """A target's distinct labels in sorted order, and each row's place among them (-1: none)."""

    column: str
    codes: np.ndarray
    names: list[str]
    values: list[Any]

    def counts(self, rows: slice = slice(None)) -> np.ndarray:
        return np.bincount(self.codes[rows] + 1, minlength=len(self.names) + 1)[1:]

    def sizes(self, places: Iterable[int]) -> str:
        counts = self.counts()
        return listing(f"{printable(self.names[i])} ({counts[i]:,})" for i in places)

    def summary(self) -> str:
        return self.sizes(np.argsort(-self.counts(), kind="stable"))

    def find(self, wanted: object) -> int | None:
        text = spell(pd.Series([wanted])).iloc[0]
        if text in self.names:
            return self.names.index(text)
        keys = [_sort_key(name) for name in self.names]
        synonyms = next((words for words in _SYNONYMS if fold(text) in words), ())
        for key in map(_sort_key, (str(text), *synonyms)):
            if keys.count(key) == 1:
                return keys.index(key)
        return None

    def require(self, wanted: object) -> int:
        if (place := self.find(wanted)) is None:
            raise DataError(
                f"the target {self.column!r} has no label {wanted!r}; choose from {self.summary()}"
            )
        return place


def guess_target(table: pd.DataFrame) -> str:
    """A column named like `target` or `label`, else the last; one with two values goes first."""
    named = [name for word in _TARGET_NAMES for name in table.columns if name.lower() == word]
    # A ticket's class or a coordinate y is a feature, so a last column of two values outranks it.
    sure = [name for name in named if name.lower() not in _WEAK_NAMES or name == table.columns[0]]
    classes = [name for name in sure if 1 < table[name].nunique() <= _MOST_NUMBERED_CLASSES]
    classes = [name for name in named if name in classes or table[name].nunique() == 2]
    candidates = classes or [*named, table.columns[-1]]
    return next((name for name in candidates if table[name].nunique() == 2), candidates[0])


def make_classes(
    column: pd.Series,
    choices: Choices,
    *,
    as_given: pd.Series | None = None,
    n_train: int | None = None,
    hint: str = "",
) -> Classes:
    """Turn a target column into two or more classes.

    Parameters
    ----------
    column : Series of shape (n_rows,)
        The cleaned labels. A categorical column is never taken for a quantity.
    choices : Choices
        The positive class, and the classes to drop or merge.
    as_given : Series of shape (n_rows,), optional
        The labels before cleaning, whose type and spelling the classes get.
    n_train : int, optional
        How many rows at the top are training rows. Only they decide which label is the rarer.
    hint : str
        Added to a message that asks for another target.

    Returns
    -------
    Classes
    """
    notes = []
    labels = _distinct(column, column if as_given is None else as_given)
    if n_unlabelled := int((labels.codes < 0).sum()):
        notes.append(f"Rows left out for want of a label: {n_unlabelled:,}.")
    is_regrouped = bool(as_list(choices.drop_classes) or choices.merge_classes)
    if is_regrouped:
        labels = _regroup(labels, choices, notes)
    if len(labels.names) < 2:
        found = f"only one class, {labels.summary()}" if labels.names else "no labels"
        unlabelled = f", and {n_unlabelled:,} rows whose label is missing" * bool(n_unlabelled)
        raise DataError(
            f"the target {labels.column!r} has {found}{unlabelled}; two classes are needed, "
            f"so label more rows or name another target{hint}"
        )
    training_counts = labels.counts(slice(n_train))
    if choices.positive is None or not _THRESHOLD.fullmatch(str(choices.positive)):
        _check_known_in_training(labels, training_counts)
    if choices.positive is not None or len(labels.names) == 2:
        return _two_classes(labels, choices.positive, training_counts, notes)
    if not is_regrouped and not isinstance(column.dtype, pd.CategoricalDtype):
        _check_are_classes(labels, kind_of(column.dtype) == "number", hint)
    note = f"The target is {labels.column!r}, with {len(labels.names)} classes: {labels.summary()}."
    return Classes(labels.codes, tuple(labels.values), [note, *notes])


def _distinct(column: pd.Series, as_given: pd.Series) -> _Labels:
    codes, distinct = pd.factorize(column)
    names = spell(pd.Series(np.asarray(distinct)).infer_objects()).tolist()
    spellings, spelt = pd.factorize(as_given)
    # Of the spellings that cleaning has joined, the most common stands for all.
    pairs, counts = np.unique((codes * len(spelt) + spellings)[codes >= 0], return_counts=True)
    usual = dict(divmod(pair, len(spelt)) for pair in pairs[counts.argsort(kind="stable")].tolist())
    values = [_plain(value) for value in spelt.tolist()]
    if (codes < 0).any() and all(isinstance(v, float) and v.is_integer() for v in values):
        values = [int(value) for value in values]  # only the missing labels made them floats
    return _in_order(str(column.name), codes, names, [values[usual[i]] for i in range(len(names))])


def _plain(value: object) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _in_order(column: str, codes: np.ndarray, names: list[str], values: list[Any]) -> _Labels:
    """Sort numbers by value, and words as `numpy.unique` does."""
    keys: list[Any] = [(*_sort_key(name), name) for name in names]
    if any(word for _, word, _ in keys):
        keys = [str(value) for value in values]
    order = sorted(range(len(names)), key=keys.__getitem__)
    places = np.append(np.argsort(order), -1).astype(np.int64)
    return _Labels(column, places[codes], [names[i] for i in order], [values[i] for i in order])


def _regroup(labels: _Labels, choices: Choices, notes: list[str]) -> _Labels:
    """Apply `drop_classes` and `merge_classes`."""
    becomes: dict[int, tuple[str, Any] | None] = {}
    if dropped := [labels.require(label) for label in as_list(choices.drop_classes)]:
        becomes = dict.fromkeys(dropped)
        notes.append(f"Classes left out on request: {labels.sizes(becomes)}.")
    for new, old in (choices.merge_classes or {}).items():
        is_known = str(new) in labels.names
        value = labels.values[labels.names.index(str(new))] if is_known else new
        places = list(dict.fromkeys(labels.require(label) for label in as_list(old)))
        if twice := [labels.names[place] for place in places if place in becomes]:
            raise DataError(f"the label {twice[0]!r} is dropped or merged twice; name it once")
        becomes |= dict.fromkeys(places, (str(new), value))
        notes.append(f"Classes merged into {new!r}: {labels.sizes(places)}.")
    own = zip(labels.names, labels.values, strict=True)
    outcomes = [becomes.get(place, label) for place, label in enumerate(own)]
    kept = dict(outcome for outcome in outcomes if outcome)
    place_of = {name: place for place, name in enumerate(kept)}
    codes = np.array([*(place_of[o[0]] if o else -1 for o in outcomes), -1])[labels.codes]
    return _in_order(labels.column, codes, list(kept), list(kept.values()))


def _check_known_in_training(labels: _Labels, training_counts: np.ndarray) -> None:
    if unseen := [labels.names[i] for i in np.flatnonzero(training_counts == 0)]:
        raise DataError(
            f"the test rows have labels that no training row has: {listing(map(repr, unseen))}; "
            "correct their spelling, or use drop_classes or merge_classes"
        )


def _check_are_classes(labels: _Labels, are_numbers: bool, hint: str) -> None:
    """Refuse a target that is evidently a count, a quantity or free text."""
    counts = labels.counts()
    is_rare = counts <= 2
    problem = f"the target {labels.column!r} has {len(counts):,} labels: {labels.summary()}"
    if not are_numbers:
        if len(counts) > _FEW_LABELS and is_rare.mean() > 0.5:
            raise DataError(
                f"{problem}; most are too rare to be classes, so name the positive one "
                f"(--positive), or another target (--target){hint}"
            )
        return
    numbers = np.array([float(name) for name in labels.names])
    are_many = len(counts) > _FEW_LABELS
    has_thin_tail = counts.argmax() == 0 and is_rare[-1] and is_rare.sum() >= 2
    is_count = numbers[0] == 0 and (has_thin_tail or _COUNT_NAME.fullmatch(labels.column))
    is_quantity = (
        len(counts) > _MOST_NUMBERED_CLASSES
        or (are_many and is_rare.sum() >= 3)
        or ((numbers % 1).any() and (are_many or is_rare.any()))
    )
    if is_count or is_quantity:
        median = labels.names[min(counts.cumsum().searchsorted(counts.sum() / 2), len(counts) - 2)]
        cut = "0" if is_count else median
        raise DataError(
            f"{problem}. That looks like a {'count' if is_count else 'quantity'}. To take every "
            f"value above {cut} as positive, pass positive=\">{cut}\" (--positive '>{cut}'). "
            f"If the numbers are classes, pass categorical=[{labels.column!r}], or use "
            f"drop_classes or merge_classes. Or name another target (--target){hint}"
        )


def _two_classes(
    labels: _Labels, positive: object, training_counts: np.ndarray, notes: list[str]
) -> Classes:
    reason = ""
    titles: tuple[str, ...] = ()
    if positive is None:
        rarest = np.flatnonzero(training_counts == training_counts.min()).tolist()
        chosen = [max(rarest, key=lambda place: _sort_key(labels.names[place]))]
        reason = ", the last of two equally common labels" if rarest[1:] else ", the rarer label"
    elif labels.find(str(positive)) is None and (rule := _THRESHOLD.fullmatch(str(positive))):
        chosen = _beyond_threshold(labels, rule[1], float(rule[2]))
        titles = (_COMPARISONS[rule[1]][1] + rule[2], rule[1] + rule[2])
    else:
        chosen = list(dict.fromkeys(labels.require(label) for label in as_list(positive)))
    if len(chosen) in (0, len(labels.names)):
        raise DataError(
            f"{'every' if chosen else 'no'} label of the target {labels.column!r} is named as "
            f"positive; choose some of {labels.summary()}"
        )
    is_positive = np.isin(np.arange(len(labels.names)), chosen)
    sides = np.flatnonzero(~is_positive), np.flatnonzero(is_positive)
    titles = titles or tuple(listing(labels.names[i] for i in side) for side in sides)
    classes = [labels.values[s[0]] if len(s) == 1 else titles[k] for k, s in enumerate(sides)]
    n_negative, n_positive = (int(labels.counts()[side].sum()) for side in sides)
    notes = [
        f"The target is {labels.column!r}, and the positive class is "
        f"{listing(repr(labels.names[i]) for i in chosen)}{reason}.",
        f"Rows: {n_positive:,} positive ({n_positive / (n_positive + n_negative):.1%}) and "
        f"{n_negative:,} negative.",
        *notes,
    ]
    if n_positive > n_negative:
        notes.append("The positive class is the larger one; samplers will favour the other.")
    return Classes(np.append(is_positive, -1).astype(np.int64)[labels.codes], tuple(classes), notes)


def _beyond_threshold(labels: _Labels, sign: str, threshold: float) -> list[int]:
    keys = [_sort_key(name) for name in labels.names]
    if any(word for _, word in keys):
        raise DataError(
            f"a positive class such as '{sign}{threshold:g}' needs numbers, but the target "
            f"{labels.column!r} has the labels {labels.summary()}; name the positive ones"
        )
    return [i for i, (number, _) in enumerate(keys) if _COMPARISONS[sign][0](number, threshold)]


def _sort_key(label: str) -> tuple[float, str]:
    """Numbers by value, so that 1.0 is 1 and 10 follows 9; words by their lower case."""
    try:
        number = float(label)
    except ValueError:
        number = np.nan
    return (number, "") if np.isfinite(number) else (np.inf, fold(label))
