"""What a result folder records about the run that made it."""

import hashlib
import platform
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from imbench.datasets.catalogue.index import conf_dir
from imbench.runner.plan import Plan


def make_manifest(plan: Plan) -> dict[str, Any]:
    config = plan.experiment.config
    datasets = {name: _without_folder(entry) for name, entry in config["datasets"].items()}
    return {
        "command": plan.experiment.command,
        "commit": commit(),
        "versions": versions(plan),
        "datasets": describe_data(plan),
        "config": config | {"datasets": datasets},
    }


def versions(plan: Plan) -> dict[str, str]:
    own = {"python": platform.python_version(), "imbench": metadata.version("imbench")}
    return own | dict(sorted(plan.libraries.items()))


def describe_data(plan: Plan) -> dict[str, dict[str, Any]]:
    """Counts are the first seed's. Where each seed draws its own sample, the hash covers all."""
    described, seeds = {}, plan.experiment.config["seeds"]
    for name in plan.experiment.config["datasets"]:
        dataset = plan.data[name, seeds[0]]
        hashes = list(dict.fromkeys(plan.data[name, seed].content_hash for seed in seeds))
        positives = int(dataset.y.sum())
        described[name] = {
            "rows": len(dataset.y),
            "features": dataset.X.shape[1],
            "positives": positives,
            "negatives": len(dataset.y) - positives,
            "hash": hashlib.sha256("".join(hashes).encode()).hexdigest()
            if hashes[1:]
            else hashes[0],
            "notes": list(dataset.notes),
        }
    return described


def _without_folder(entry: dict[str, Any]) -> dict[str, Any]:
    """A manifest travels, so it keeps only the name of a file given by its absolute path."""
    if "file" in entry and (path := Path(entry["file"])).is_absolute():
        return entry | {"file": path.name}
    return entry


@cache
def commit() -> str | None:
    checkout = conf_dir().parent
    if not (checkout / ".git").exists():
        return None
    git = ["git", "--no-optional-locks", "-C", str(checkout)]
    try:
        head, changes = (
            subprocess.run([*git, *command], capture_output=True, text=True, check=True).stdout
            for command in (["rev-parse", "HEAD"], ["status", "--porcelain", "--", ":!results"])
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return head.strip() + ("-dirty" if changes else "")
