"""`imbench list`: what the configs offer, read without importing any of it."""

from collections.abc import Iterator, Sequence

from imbench.datasets.catalogue.index import conf_dir
from imbench.runner.config.user_folder import UserFolder, read_yaml

FOLDERS = {
    "datasets": "datasets",
    "methods": "methods",
    "classifiers": "classifiers",
    "metrics": "metrics",
    "protocols": "protocol",
    "experiments": "experiment",
}


def list_options(kinds: Sequence[str], user: UserFolder) -> Iterator[str]:
    for kind in kinds:
        paths = [*sorted((conf_dir() / FOLDERS[kind]).glob("*.yaml")), *user.files(FOLDERS[kind])]
        width = max(len(path.stem) for path in paths)
        yield f"{kind}:"
        for path in paths:
            config = read_yaml(path)
            entry = config.get(path.stem)
            if kind == "experiments":
                about = config.get("title", "")
            elif isinstance(entry, dict):
                about = entry.get("label", "")
            else:
                about = "(a suite)" if kind != "protocols" else ""
            yield f"  {path.stem:{width}}  {about}".rstrip()
