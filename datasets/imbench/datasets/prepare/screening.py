"""Leaving out the columns that a model must not see, or can learn nothing from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from imbench.datasets.dataset import as_floats, kind_of, number_columns
from imbench.datasets.errors import DataError
from imbench.datasets.io.names import is_named_as_code, is_named_as_id
from imbench.datasets.limits import MAX_CATEGORIES
from imbench.datasets.prepare import leaks
from imbench.datasets.prepare.groups import row_patterns
from imbench.datasets.wording import listing

# How the columns came: with names, from a file without a header, or as a plain array of numbers.
Origin = Literal["named", "headerless", "array"]
# With fewer rows than this, all values of an honest column may differ by chance.
_ENOUGH_ROWS = 20
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Screened:
    """The columns that remain, the identifiers that went, and notes on what was found.

    `recurring` is the finest identifier whose values recur, as a patient's do over several visits.
    """

    X: pd.DataFrame
    identifiers: list[str]
    recurring: pd.Series | None
    notes: list[str]


def screen(
    X: pd.DataFrame,
    y: np.ndarray,
    *,
    origin: Origin,
    keep: Collection[str],
    categorical: Collection[str],
    row_labels: Collection[str],
    keep_constants: bool,
) -> Screened:
    """Leave out constants, identifiers and restated labels, and point out suspect columns.

    Parameters
    ----------
    X : DataFrame of shape (n_rows, n_columns)
        The features, in canonical form.
    y : ndarray of shape (n_training_rows,)
        The classes of the first rows of `X`. Test rows follow them, and their labels stay unseen.
    origin : {"named", "headerless", "array"}
        Decides how much evidence an identifier needs.
    keep : collection of str
        Columns that stay, whatever is found.
    categorical : collection of str
        Columns that the user calls categories, and so are no identifiers.
    row_labels : collection of str
        Columns that the reader recognised as R's or pandas' row labels.
    keep_constants : bool
        Whether constant columns stay, so that a model gets exactly the columns that were given.

    Returns
    -------
    Screened
    """
    patterns = row_patterns(X)
    distinct_rows = np.flatnonzero(~pd.Series(patterns).duplicated())
    constant = _constants(X)
    # A lone column always differs from row to row once duplicates are set aside.
    rows = distinct_rows if X.shape[1] > 2 else np.arange(len(X))
    labelling = [
        name for name in X.columns if name in row_labels and name not in {*keep, *constant}
    ]
    exempt = {*constant, *keep, *categorical, *labelling}
    identifying = labelling + _identifiers(X, rows, origin, exempt)
    training = X.iloc[: len(y)].drop(columns=[*constant, *identifying])
    giveaways = leaks.giveaways(training, y)
    restating = [n for n in giveaways if n not in keep and leaks.restates_label(training[n], y)]
    left_out = {
        "constant or empty": [name for name in constant if name not in keep],
        "identifiers or free text": identifying,
        "giving the label away by restating it": restating,
    }
    if keep_constants and len(constant + identifying + restating) < X.shape[1]:
        del left_out["constant or empty"]
    findings = [f"as {why}: {listing(names)}" for why, names in left_out.items() if names]
    remaining = X.drop(columns=[name for names in left_out.values() for name in names])
    if remaining.columns.empty:
        set_apart = "that are dropped, or that give the groups or the time"
        raise DataError(
            f"no feature remains after leaving out columns {'; '.join(findings) or set_apart}; "
            "add columns that describe each row, or name some with `keep`"
        )
    notes = [f"Columns left out {finding}." for finding in findings]
    if suspect := [name for name in giveaways if name not in restating]:
        notes.append(_suspicion("alone nearly give the label away", suspect))
    if flags := leaks.joint_flags(training.drop(columns=giveaways), y):
        notes.append(_suspicion("together give the label away, as flags of its causes do", flags))
    recurring = [
        X[name]
        for name in identifying
        if (is_named_as_id(name) or (origin == "headerless" and kind_of(X[name].dtype) == "number"))
        and not X[name].iloc[distinct_rows].dropna().is_unique
    ]
    finest = max(recurring, key=pd.Series.nunique, default=None)
    return Screened(remaining, identifying, finest, notes)


def _suspicion(finding: str, names: list[str]) -> str:
    return (
        f"Columns that {finding}: {listing(names)}. They are kept; "
        "drop any that is not known at the time of prediction."
    )


def _constants(X: pd.DataFrame) -> list[str]:
    names, values = number_columns(X.iloc[:: max(1, len(X) // _SAMPLE_ROWS)])
    varied = set(names[np.fmin.reduce(values, axis=0) < np.fmax.reduce(values, axis=0)])
    return [name for name in X.columns if name not in varied and _is_constant(X[name])]


def _is_constant(column: pd.Series) -> bool:
    """Whether all values are the same or missing. A mark that is present or absent does vary."""
    values = column.array.codes if kind_of(column.dtype) == "text" else as_floats(column)
    return bool((values == values[0]).all() or np.isnan(values).all())


def _identifiers(X: pd.DataFrame, rows: np.ndarray, origin: Origin, exempt: set[str]) -> list[str]:
    """The columns that name rows instead of describing them, judged on the given distinct rows."""
    names, values = number_columns(X.iloc[rows[:_SAMPLE_ROWS]])
    has_repeat = (np.diff(np.sort(values, axis=0), axis=0) == 0).any(axis=0)
    ordinary = set(names[has_repeat | (np.floor(values) < values).any(axis=0)])
    found = []
    for position, name in enumerate(X.columns):
        may_be_serial = origin == "headerless" and position == 0
        if name in exempt or (name in ordinary and not may_be_serial and not is_named_as_id(name)):
            continue
        column = X[name].iloc[rows]
        if origin == "array":
            if X.shape[1] > 1 and len(rows) >= _ENOUGH_ROWS and (np.diff(column) == 1).all():
                found.append(name)
        elif _is_identifier(column) or (may_be_serial and _is_serial_number(column)):
            found.append(name)
    return found


def _is_identifier(column: pd.Series) -> bool:
    kind = kind_of(column.dtype)
    if kind == "date" or (kind == "number" and (as_floats(column) % 1 > 0).any()):
        return False
    values, name = column.dropna(), str(column.name)
    n_distinct = values.nunique()
    if is_named_as_id(name) and n_distinct > min(MAX_CATEGORIES, max(2, len(values) / 2)):
        return True
    if len(values) < _ENOUGH_ROWS:
        return False
    if kind == "text":
        return n_distinct > 0.9 * len(values)
    is_counter = values.max() - values.min() < 2 * len(values)
    return n_distinct == len(values) and (is_counter or is_named_as_code(name))


def _is_serial_number(column: pd.Series) -> bool:
    """Whether an unnamed column holds whole numbers that seldom recur, and rise or are all long."""
    if kind_of(column.dtype) != "number" or len(column) < _ENOUGH_ROWS / 2:
        return False
    values = column.to_numpy()
    if not ((values % 1 == 0) & (values >= 0)).all() or column.nunique() < 0.9 * len(values):
        return False
    digits = np.log10(values + 0.5).astype(int) + 1
    # Prices and other amounts of one length tend to end in zero.
    is_fixed_width = digits.min() == digits.max() >= 6 and (values % 10 == 0).mean() < 0.3
    return bool((np.diff(values) > 0).mean() >= 0.8 or is_fixed_width)
