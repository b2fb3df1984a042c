"""The ways in which people write that a value is missing, in lower case."""

import pandas as pd

DASHES = frozenset({"-", "--", "---", "\u2013", "\u2014"})

MISSING = frozenset(
    {
        *("", "?", ".", *DASHES),
        *("na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "(null)", "\\n"),
        *("<na>", "<null>", "(blank)", "missing", "缺失"),
        *("#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"),
    }
)

# Among words these are answers in their own right; among numbers or dates they are gaps.
NO_QUANTITY = MISSING | {
    *("none", "nil", "unknown", "undefined", "not available", "not applicable", "no data"),
    *("n/d", "nd", "n.d.", "k.a.", "tbd", "/", "*", "..", "...", "无", "未知", "空"),
}


def dashes_as_missing(column: pd.Series) -> pd.Series:
    """Take the dashes in a text feature for missing values.

    The readers leave dashes among words as they are, because in the target a dash is a class.

    Parameters
    ----------
    column : Series of str, shape (n_rows,)
        A text column.

    Returns
    -------
    Series of str, shape (n_rows,)
        The column without dashes. A minus stays if the column also has a plus.
    """
    is_dash = column.isin(DASHES)
    if not is_dash.any():
        return column
    return column.mask(is_dash & (column != "-") if (column == "+").any() else is_dash)
