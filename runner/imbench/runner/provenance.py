"""What a result folder records about the run that made it."""

import platform
import subprocess
from functools import cache
from importlib import metadata

from imbench.datasets.catalogue.index import conf_dir
from imbench.datasets.description import DatasetEntry
from imbench.results.manifest import Manifest
from imbench.runner.backends.processor import Processor
from imbench.runner.config.overrides import portable_path
from imbench.runner.planning.plan import Plan


def make_manifest(plan: Plan, processor: Processor) -> Manifest:
    datasets = {name: _portable(entry) for name, entry in plan.config.datasets.items()}
    return Manifest(
        command=plan.experiment.command,
        commit=commit(),
        versions=versions(plan),
        machine=processor.record,
        datasets=plan.facts,
        config=plan.config.but(datasets=datasets),
    )


def versions(plan: Plan) -> dict[str, str]:
    own = {"python": platform.python_version(), "imbench": metadata.version("imbench")}
    return own | dict(sorted(plan.drafter.libraries.items()))


def _portable(entry: DatasetEntry) -> DatasetEntry:
    """A manifest travels, so it holds no absolute path."""
    paths = {"file": entry.file, "test_file": entry.test_file}
    return entry.but(**{key: portable_path(path) for key, path in paths.items() if path})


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
