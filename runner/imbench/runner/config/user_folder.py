"""Where configs are found: the built-in folder, and the user's beside it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from imbench.datasets.catalogue.index import conf_dir
from imbench.results.canonical import specs_in
from imbench.runner.errors import UsageError

AXES = ("datasets", "methods", "classifiers")
GROUPS = (*AXES, "metrics", "experiment", "protocol")


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise UsageError(f"{path} must hold 'key: value' lines.")
    return content


@cache
def _built_in(group: str) -> frozenset[str]:
    return frozenset(path.stem for path in (conf_dir() / group).glob("*.yaml"))


@dataclass(frozen=True)
class UserFolder:
    """The folder given by ``--config-dir``, or no folder.

    ``other_data`` is where the paths of data sets start that no file in it defines.
    """

    root: Path | None = None
    has_code: bool = True
    other_data: Path = Path()

    def files(self, group: str) -> list[Path]:
        return sorted((self.root / group).glob("*.yaml")) if self.root else []

    def options(self, group: str) -> list[str]:
        return sorted(_built_in(group) | {path.stem for path in self.files(group)})

    def code_folders(self, *groups: str) -> tuple[Path, ...]:
        """Where a ``_target_`` of these groups may have its ``.py`` file."""
        if self.root is None or not self.has_code:
            return ()
        return tuple(self.root.resolve() / name for name in (*groups, "experiment", ""))

    def data_folder(self, dataset: str) -> Path:
        """The folder of the YAML file that defines a data set; its paths start there."""
        for path in self.files("datasets"):
            if dataset in read_yaml(path):
                return path.parent
        for path in self.files("experiment"):
            if dataset in read_yaml(path).get("datasets", ()):
                return path.parent
        return self.other_data

    def names_file(self, path: str) -> bool:
        """Whether one of the user's own configs has this path."""
        configs = map(read_yaml, [*self.files("datasets"), *self.files("experiment")])
        keys = ("file", "test_file")
        return any(
            found[key] == path for c in configs for key in keys for found in specs_in(c, key)
        )

    def check(self) -> None:
        """Refuse what Hydra would silently ignore or merge into a built-in entry."""
        if self.root and not self.root.is_dir():
            raise UsageError(f"--config-dir {self.root}: there is no such folder.")
        for group in GROUPS:
            owners = dict.fromkeys(_built_in(group), "a built-in one")
            for path in self.files(group):
                keys = (
                    read_yaml(path).keys() - {"defaults"} if group in (*AXES, "metrics") else set()
                )
                if loose := keys & {"estimator", "file", "loader", "wrapper", "steps", "function"}:
                    raise UsageError(
                        f"{path}: indent '{min(loose)}' and the rest under a line '{path.stem}:'."
                    )
                names = keys | {path.stem}
                if taken := names & owners.keys():
                    name = min(taken)
                    raise UsageError(
                        f"{path}: the name '{name}' collides with {owners[name]}. Rename yours."
                    )
                owners |= dict.fromkeys(names, str(path))
