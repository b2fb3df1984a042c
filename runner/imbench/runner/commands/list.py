"""`imbench list`: the names that a run can use."""

from collections.abc import Sequence

from imbench.datasets.spelling import unknown
from imbench.runner.commands.parsing import Parser
from imbench.runner.config.listing import FOLDERS, list_options
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.errors import UsageError
from imbench.runner.terminal import printable


def main(arguments: Sequence[str]) -> int:
    parser = Parser("imbench list", description="List the names that a run can use.")
    parser.add_argument("kind", nargs="?", metavar="KIND", help=", ".join(FOLDERS))
    parser.add_config_dir()
    options = parser.parse_args(arguments)
    if options.kind and options.kind not in FOLDERS:
        raise UsageError(unknown("kind", options.kind, FOLDERS))
    kinds = [options.kind] if options.kind else [*FOLDERS]
    print(printable("\n".join(list_options(kinds, UserFolder(options.config_dir)))))
    return 0
