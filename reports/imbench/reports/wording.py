"""Numbers and lists as they appear in sentences and table cells."""

import math
from collections.abc import Iterable

from imbench.datasets.wording import listing

NO_VALUE = "–"
DECIMALS = 3


def number(value: float, decimals: int = DECIMALS, signed: bool = False) -> str:
    if not math.isfinite(value):
        return NO_VALUE
    return f"{value:{'+' if signed else ''}z.{decimals}f}".replace("-", "−")


def with_spread(mean: float, sd: float, signed: bool = False, decimals: int = DECIMALS) -> str:
    return number(mean, decimals, signed) + f" ± {number(sd, decimals)}" * math.isfinite(sd)


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value)


def p_statement(value: float) -> str:
    return f"p {'' if value < 0.001 else '= '}{p_value(value)}"


def count(how_many: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{how_many:,} {noun if how_many == 1 else plural}"


def and_list(names: Iterable[object], most: int | None = None) -> str:
    """For a sentence: 'a, b and c'."""
    return listing(names, most, " and ")


def capital(text: str) -> str:
    """Unlike str.capitalize, this leaves 'KNN' alone."""
    return text[:1].upper() + text[1:]
