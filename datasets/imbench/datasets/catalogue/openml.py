"""Data sets from OpenML, by id."""

from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError, URLError

import pandas as pd
from sklearn.datasets import fetch_openml
from sklearn.utils import Bunch

from imbench.datasets.dataset import Dataset
from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import check_size
from imbench.datasets.prepare.choices import Choices, find_column
from imbench.datasets.prepare.preparing import from_table
from imbench.datasets.wording import listing

_OTHER_WAY = "or download its ARFF file and give that as `file`"


def read_openml(data_id: int, *, target: str | None = None, **choices: Any) -> Dataset:
    """Fetch a data set through scikit-learn, which keeps a copy, and treat it as a user's table.

    Parameters
    ----------
    data_id : int
        The data set's id on OpenML.
    target : str, optional
        The column of labels, by default the one that OpenML declares. Any other column that
        OpenML declares as a target is left out, unless `choices` names it.
    **choices
        The other keywords of `from_table`.

    Returns
    -------
    Dataset
        Its notes say what was left out.
    """
    if isinstance(data_id, bool) or not isinstance(data_id, int) or data_id < 1:
        raise DataError(f"an OpenML id is a number such as 310, not {data_id!r}")
    # Fetch the target as a feature. As a target, scikit-learn refuses missing labels, and leaves
    # uninitialised the labels that a sparse file omits.
    fetched = _fetch(data_id, target_column=None)
    table = _sparse_table(fetched) if fetched.frame is None else fetched.frame
    declared = [name for name in _declared_targets(data_id, fetched) if name in table]
    if target is None and len(declared) > 1:
        raise DataError(
            f"OpenML data set {data_id} has {len(declared)} targets: {listing(declared)}; "
            "choose one with `target`"
        )
    target = next(iter(declared), None) if target is None else find_column(target, table.columns)
    used = {target, *_named_columns(table, choices)}
    if others := [name for name in declared if name not in used]:
        table = table.drop(columns=others)
        table.attrs["notes"] = [f"Left out OpenML's other target columns: {listing(others)}."]
    return from_table(table, target=target, **choices)


def _fetch(data_id: int, **options: Any) -> Bunch:
    try:
        return _download_and_parse(data_id, **options)
    except HTTPError as error:
        problem = f"could not be fetched, as the server answered {error}; try later, {_OTHER_WAY}"
    except (URLError, ConnectionError, TimeoutError, HTTPException) as error:
        problem = f"could not be fetched ({error}); check the connection, {_OTHER_WAY}"
    except OSError as error:
        problem = f"could not be stored ({error}); set SCIKIT_LEARN_DATA to a writable folder"
    except Exception as error:
        problem = f"could not be read ({error}); check the id, {_OTHER_WAY}"
    raise DataError(f"OpenML data set {data_id} {problem}")


def _download_and_parse(data_id: int, **options: Any) -> Bunch:
    # The pandas parser guesses types again, and fails on nominal values that look like numbers.
    try:
        return fetch_openml(data_id=data_id, as_frame="auto", parser="liac-arff", **options)
    except Exception as error:
        # Only the pandas parser reads date columns. The error's class is not public.
        if type(error).__name__ != "BadAttributeType":
            raise
    return fetch_openml(data_id=data_id, as_frame="auto", parser="pandas", **options)


def _declared_targets(data_id: int, fetched: Bunch) -> list[str]:
    """The targets that the set's description names, or else those marked in its list of columns."""
    described = fetched.details.get("default_target_attribute")
    if not described:
        return _fetch(data_id).target_names
    return described.split(",") if isinstance(described, str) else described


def _sparse_table(fetched: Bunch) -> pd.DataFrame:
    """A sparse set as a table. It arrives with each nominal value as its place in a list."""
    check_size(*fetched.data.shape)
    table = pd.DataFrame(fetched.data.toarray(), columns=fetched.feature_names, copy=False)
    for name, values in fetched.categories.items():
        if name in table:
            codes = table[name].fillna(-1).astype(int)
            table[name] = pd.Categorical.from_codes(codes, values)
    return table


def _named_columns(table: pd.DataFrame, choices: dict[str, Any]) -> list[str]:
    """The columns that the user has given a part other than that of the target."""
    names = [choices.get("group"), Choices(**choices).time_column]
    names += [*choices.get("keep", ()), *choices.get("drop", ())]
    return [find_column(name, table.columns) for name in names if name is not None]
