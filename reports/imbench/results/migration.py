"""Bring the manifest of an earlier result format up to the current one."""

from typing import Any

MOVED_IN_FORMAT_2 = {
    "imbench.datasets.bundled.": "imbench.datasets.catalogue.bundled.",
    "imbench.datasets.credit_pool.": "imbench.datasets.catalogue.credit_pool.",
}


def from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """The same run in today's terms. ``format`` still says what is on disk."""
    config = _with_moved_targets(manifest["config"])
    config["protocol"] |= {"many_categories": "pool"}
    for entry in config["classifiers"].values():
        entry["not_with"] = entry.get("not_with") or []
        entry["resamples"] = bool(entry.get("resamples"))
    return manifest | {"config": config}


def _with_moved_targets(config: Any) -> Any:
    if isinstance(config, list):
        return [_with_moved_targets(item) for item in config]
    if not isinstance(config, dict):
        return config
    moved = {key: _with_moved_targets(value) for key, value in config.items()}
    for old, new in MOVED_IN_FORMAT_2.items():
        if str(moved.get("_target_")).startswith(old):
            moved["_target_"] = new + moved["_target_"].removeprefix(old)
    return moved
