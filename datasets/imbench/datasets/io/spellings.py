"""Deciding which spellings in a column of words mean the same."""

import re
from collections import defaultdict
from collections.abc import Sequence

# Values of one or two letters are usually codes in which case matters. These are not.
_SHORT_WORDS = {"y", "n", "no", "m", "f", "t", "w", "ok", "ja", "si", "on"}
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1 ?)+")


def merge_case(values: Sequence[str], counts: Sequence[int]) -> list[str] | None:
    """Let the most common of the spellings that differ only in letter case stand for them all.

    Parameters
    ----------
    values : sequence of str, of length n_values
        A column's values. They need not be distinct.
    counts : sequence of int, of length n_values
        How many rows have each.

    Returns
    -------
    list of str, of length n_values, or None
        The spelling to use for each value, or None if case carries meaning in this column.
    """
    groups: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for value, count in zip(values, counts, strict=True):
        groups[value.lower()][value] += count
    varied = {folded: list(spellings) for folded, spellings in groups.items() if len(spellings) > 1}
    if varied and (len(groups) == 1 or _case_has_meaning(varied)):
        return None
    usual = {folded: max(group, key=group.__getitem__) for folded, group in groups.items()}
    return [usual[value.lower()] for value in values]


def _case_has_meaning(varied: dict[str, list[str]]) -> bool:
    """Whether spellings differ as codes do (Aa and aa, Co and CO), and not as typing does."""
    if all(len(folded) <= 2 for folded in varied):
        return not _SHORT_WORDS.issuperset(varied)
    if all(_GENOTYPE.fullmatch(folded) for folded in varied):
        return True
    n_irregular = sum(sum(map(_is_irregular, spellings)) > 1 for spellings in varied.values())
    return n_irregular > len(varied) / 2


def _is_irregular(spelling: str) -> bool:
    """Whether a capital follows a small letter, as in aB3x. Names like McKay have just one such."""
    return re.search("[a-z][0-9]*[A-Z]", spelling) is not None
