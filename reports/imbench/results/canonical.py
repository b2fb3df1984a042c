"""Config values as plain data: the specs in them, and one spelling for equal ones."""

import json
from collections.abc import Iterator
from typing import Any

TARGET = "_target_"


def canonical(config: Any) -> str:
    """The same text for a config value before and after it has been through a manifest."""
    return json.dumps(json.loads(json.dumps(config)), sort_keys=True)


def specs_in(config: Any, key: str = TARGET) -> Iterator[dict[str, Any]]:
    """Every mapping with this key, however deep it lies."""
    if isinstance(config, dict):
        if key in config:
            yield config
        config = list(config.values())
    if isinstance(config, list):
        for item in config:
            yield from specs_in(item, key)
