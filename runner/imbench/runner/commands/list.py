"""`imbench list`: the names that a run can use."""

from collections.abc import Iterator, Sequence

from imbench.datasets.catalogue.index import conf_dir
from imbench.datasets.wording import unknown
from imbench.runner.commands.parsing import Parser
from imbench.runner.config.user_folder import UserFolder, read_yaml
from imbench.runner.errors import UsageError
from imbench.runner.terminal import printable_lines

FOLDERS = {
    "datasets": "datasets",
    "methods": "methods",
    "classifiers": "classifiers",
    "metrics": "metrics",
    "protocols": "protocol",
    "experiments": "experiment",
}


def main(arguments: Sequence[str]) -> int:
    parser = Parser("imbench list", description="List the names that a run can use.")
    parser.add_argument("kind", nargs="?", metavar="KIND", help=", ".join(FOLDERS))
    parser.add_config_dir()
    options = parser.parse_args(arguments)
    if options.kind and options.kind not in FOLDERS:
        raise UsageError(unknown("kind", options.kind, FOLDERS))
    kinds = [options.kind] if options.kind else [*FOLDERS]
    print(printable_lines("\n".join(list_options(kinds, UserFolder(options.config_dir)))))
    return 0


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
