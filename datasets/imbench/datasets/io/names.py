"""The names of columns, and what they say about the contents."""

import re
from collections import Counter
from collections.abc import Iterable

from imbench.datasets.wording import printable

_ID_WORDS = {"id", "uid", "uuid", "guid", "identifier"}
_CODE_WORDS = {"code", "key", "no", "nr", "num", "number", "index", "ref", "zip", "postcode", "row"}
# What pandas, R, readr and Arrow call row labels when they read them as a column.
_ROW_LABELS = re.compile(r"Unnamed: 0(\.\d+)*|row[._ ]?names?|\.\.\.1|__index_level_0__", re.I)


def column_names(given: Iterable[object]) -> list[str]:
    """Trimmed, printable and distinct names. A missing one is made from its position."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for position, label in enumerate(given, start=1):
        name = stem = printable(" ".join(str(label).split())) or f"column_{position}"
        while name in names:
            seen[stem] += 1
            name = f"{stem}_{seen[stem] + 1}"
        names[name] = None
    return list(names)


def is_named_as_id(name: str) -> bool:
    """Recognise a name like `id`, `patient_id` or `CustomerID`."""
    words = _words(name)
    return bool(_ID_WORDS.intersection(words[:1] + words[-1:])) or name.endswith(("编号", "序号"))


def is_named_as_code(name: str) -> bool:
    """Recognise a name like `zip`, `InvoiceNo` or `diagnosis_code`, or that of an identifier."""
    return is_named_as_id(name) or bool(_CODE_WORDS.intersection(_words(name)[-1:]))


def is_named_as_row_labels(name: str) -> bool:
    """Recognise a name that pandas or R gives to row labels, like `Unnamed: 0` or `rownames`."""
    return _ROW_LABELS.fullmatch(name) is not None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
