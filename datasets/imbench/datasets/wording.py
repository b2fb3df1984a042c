"""Users' names and values in messages: safe to print, listed, or corrected."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

MOST_LISTED = 12
# Control characters, and those that change the direction of the text around them.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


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


def listing(items: Iterable[object], most: int | None = MOST_LISTED, last: str = "") -> str:
    """'a, b, c', or past the limit 'a, b and 5 more'. ``last`` replaces the last comma."""
    words = [str(item) for item in items]
    if most is not None and len(words) > most + 1:
        words, last = [*words[:most], f"{len(words) - most:,} more"], " and "
    comma = "; " if any(", " in word for word in words) else ", "
    return (last or comma).join(filter(None, [comma.join(words[:-1]), *words[-1:]]))


def printable(text: str) -> str:
    """Write control characters as escapes, so that a terminal shows them and does not obey them."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
