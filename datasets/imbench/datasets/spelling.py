"""The message for a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_LISTED = 12


def unknown(what: str, name: str, choices: Iterable[object]) -> str:
    """Say that `name` is unknown, with the nearest choice or, if none is near, the choices.

    >>> unknown("data set", "wnie", ["glass", "wine"])
    "unknown data set 'wnie'; did you mean 'wine'?"
    """
    by_folded = {str(choice).casefold(): str(choice) for choice in choices}
    problem = f"unknown {what} {str(name)!r}"
    if nearest := get_close_matches(str(name).casefold(), by_folded, n=1):
        return f"{problem}; did you mean {by_folded[nearest[0]]!r}?"
    return f"{problem}; choose from {listing(by_folded.values())}" if by_folded else problem


def listing(items: Iterable[object]) -> str:
    """Join items with commas, cutting a long list short."""
    texts = [str(item) for item in items]
    rest = len(texts) - MOST_LISTED
    return ", ".join(texts[:MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
