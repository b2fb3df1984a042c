"""`imbench report`: redraw a result folder."""

from pathlib import Path

from imbench.runner.commands.parsing import Parser, summarise
from imbench.runner.terminal import make_console


def main(arguments: list[str]) -> int:
    parser = Parser("imbench report", description="Redraw a result folder. Fits nothing.")
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--width", type=float, metavar="INCHES", help="of the column to fit")
    parser.add_argument("--digits", type=int, metavar="N", help="decimals of scores")
    parser.add_argument("--no-sd", action="store_true", help="leave out standard deviations")
    parser.add_argument("--span", action="store_true", help="make every LaTeX table a table*")
    parser.add_argument("--style", metavar="NAME_OR_FILE", help="a matplotlib style")
    parser.add_overwrite("tables and figures that you edited")
    options = parser.parse_args(arguments)

    from imbench.reports import PrintStyle, draw, read_results
    from imbench.results.folder import read_manifest
    from imbench.results.overwriting import locked

    style = PrintStyle(
        width=options.width,
        digits=options.digits,
        sd=not options.no_sd,
        span=options.span,
        matplotlib_style=options.style,
    )
    read_manifest(options.folder)
    with locked(options.folder):
        draw(options.folder, force=True, style=style, overwrite=options.overwrite)
        summarise(read_results(options.folder), make_console())
    return 0
