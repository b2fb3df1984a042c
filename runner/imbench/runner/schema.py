"""Checks of a config's shape, each with a message that names the place."""

import math
from collections.abc import Collection
from typing import Any

from imbench.datasets.spelling import unknown
from imbench.runner.errors import UsageError


def check_keys(where: str, config: Any, valid: Collection[str]) -> None:
    if not isinstance(config, dict):
        raise UsageError(f"{where} must be a mapping with keys from: {', '.join(valid)}.")
    for key in config:
        if key not in valid:
            raise UsageError(f"{where}: {unknown('key', str(key), valid)}")


def check_number(
    where: str, value: Any, *, above: float, below: float = math.inf, whole: bool = False
) -> None:
    if type(value) not in ((int,) if whole else (int, float)) or not above < value < below:
        kind = "a whole number" if whole else "a number"
        ceiling = f" and below {below}" if below < math.inf else ""
        raise UsageError(f"{where} must be {kind} above {above}{ceiling}, not {value!r}.")


def check_value_lists(where: str, config: Any) -> None:
    if not isinstance(config, dict) or not all(isinstance(v, list) and v for v in config.values()):
        raise UsageError(f"{where} must give each parameter a list of values, as in {{k: [3, 5]}}.")
