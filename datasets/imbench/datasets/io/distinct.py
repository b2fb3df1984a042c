"""The distinct values of text columns, and what each of them could be."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from imbench.datasets.errors import DataError
from imbench.datasets.io import dates, numerals
from imbench.datasets.io.grid import BLANKS, is_filled, trimmed
from imbench.datasets.io.missing import DASHES, MISSING, NO_QUANTITY


@dataclass
class Column:
    """A column of text, as its distinct values and each row's position among them.

    Attributes
    ----------
    name : str
        The column's name.
    lines, codes : ndarray of int, shape (n_rows,)
        Each row's number in the file, and the position of its value.
    written, values : large_string array, shape (n_values,)
        The values as they were written, and with spaces and Unicode forms normalised.
    counts, folded_ids : ndarray of int, shape (n_values,)
        How many rows have each value, and a number that values share if only their case differs.
    is_empty, is_dash, is_missing, is_gap, is_date : ndarray of bool, shape (n_values,)
        What each value looks like. A gap is what counts as missing among numbers or dates.
    fits : dict of ndarray of bool, each of shape (n_values,)
        For each decimal mark, the values that are numbers with it.
    decimal_marks, holds_dates, date_orders
        The ways in which the whole column can be read, once that has been found.
    """

    name: str
    lines: np.ndarray
    codes: np.ndarray
    written: pa.Array
    values: pa.Array
    counts: np.ndarray
    folded_ids: np.ndarray
    is_empty: np.ndarray
    is_dash: np.ndarray
    is_missing: np.ndarray
    is_gap: np.ndarray
    is_date: np.ndarray
    fits: dict[str, np.ndarray]
    decimal_marks: set[str] = field(default_factory=set)
    holds_dates: bool = False
    date_orders: set[str] = field(default_factory=set)

    def spread(self, given: np.ndarray, is_given: np.ndarray) -> np.ndarray:
        """Turn one number or date per distinct value into one per row.

        Parameters
        ----------
        given : ndarray, shape (n_given,)
            The results for the values that are not missing.
        is_given : ndarray of bool, shape (n_values,)
            Which values those are.

        Returns
        -------
        ndarray, shape (n_rows,)
            NaN or NaT in the other rows.
        """
        if is_given.all():
            return given[self.codes]
        values = np.full(len(is_given), None, given.dtype if given.dtype.kind == "M" else float)
        values[is_given] = given
        return values[self.codes]

    def first(self, is_chosen: np.ndarray) -> str:
        """Return the first of some values.

        Parameters
        ----------
        is_chosen : ndarray of bool, shape (n_values,)
            The values to choose from.

        Returns
        -------
        str
            The one that occurs first in the column, cut short if it is long.
        """
        return str(self.values[int(is_chosen.argmax())].as_py())[:60]

    def refuse(self, is_at_fault: np.ndarray, problem: str) -> DataError:
        """Make an error that names the first row at fault.

        Parameters
        ----------
        is_at_fault : ndarray of bool, shape (n_values,)
            The values at fault.
        problem : str
            The rest of the sentence that starts with the value.

        Returns
        -------
        DataError
            The error to raise.
        """
        line = self.lines[is_at_fault[self.codes].argmax()]
        return DataError(f"column {self.name!r}, row {line}: {self.first(is_at_fault)!r} {problem}")


def distinct_values(columns: Mapping[str, pa.Array], lines: np.ndarray) -> list[Column]:
    """Find and classify the distinct values of each column.

    Parameters
    ----------
    columns : mapping of str to large_string array, each of shape (n_rows,)
        The cells, without nulls.
    lines : ndarray of int, shape (n_rows,)
        The rows' numbers, for messages.

    Returns
    -------
    list of Column
        One for each column, in their order.
    """
    if not columns:
        return []
    encoded = [cells.dictionary_encode() for cells in columns.values()]
    # All columns are classified at once, since a wide table would pay for each call many times.
    values = _normalised(pa.concat_arrays([column.dictionary for column in encoded]))
    folded = pc.utf8_lower(values)
    traits = {
        "folded_ids": folded.dictionary_encode().indices.to_numpy(),
        "is_empty": ~is_filled(values),
        "is_dash": _is_in(folded, DASHES),
        "is_missing": _is_in(folded, MISSING),
        "is_gap": _is_in(folded, NO_QUANTITY),
        "is_date": dates.looks_like_date(values),
    }
    fits = numerals.fitting_marks(values)
    found, start = [], 0
    for name, column in zip(columns, encoded, strict=True):
        codes, own = column.indices.to_numpy(), slice(start, start + len(column.dictionary))
        found.append(
            Column(
                *(name, lines, codes, column.dictionary, values[own], np.bincount(codes)),
                fits={mark: fitting[own] for mark, fitting in fits.items()},
                **{trait: flags[own] for trait, flags in traits.items()},
            )
        )
        start = own.stop
    return found


def _normalised(values: pa.Array) -> pa.Array:
    values = pc.replace_substring_regex(trimmed(values), f"[{BLANKS}]+", " ")
    if pc.all(pc.string_is_ascii(values)).as_py():
        return values
    return pa.array([unicodedata.normalize("NFKC", v) for v in values.to_pylist()], values.type)


def _is_in(values: pa.Array, words: Collection[str]) -> np.ndarray:
    return pc.is_in(values, pa.array(words, values.type)).to_numpy(zero_copy_only=False)
