"""`imbench merge`: join result folders."""

from pathlib import Path

from imbench.runner.commands.parsing import Parser, summarise
from imbench.runner.terminal import make_console


def main(arguments: list[str]) -> int:
    parser = Parser("imbench merge", description="Join result folders into one. Fits nothing.")
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_overwrite("results that are already there")
    options = parser.parse_intermixed_args(arguments)
    if len(options.folders) < 2:
        parser.error("name at least two result folders")

    from imbench.runner.merging import merge

    summarise(merge(options.folders, options.out, options.overwrite), make_console())
    return 0
