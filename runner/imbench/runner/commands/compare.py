"""`imbench compare`: find what works on one file."""

import argparse
import csv
import re
from pathlib import Path
from typing import Any

from imbench.runner.commands.parsing import Parser, exit_code, summarise
from imbench.runner.terminal import make_console

LISTS = {
    "drop": "columns to leave out",
    "keep": "columns to use although they look like identifiers or leaks",
    "categorical": "columns whose numbers are categories",
    "numeric": "columns whose numbers are quantities, although they look like codes",
    "drop_classes": "labels whose rows are left out",
}


def main(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)

    from imbench.runner.backends.launching import fork_nursery_from_this_process

    fork_nursery_from_this_process()

    from imbench.results.ledger import EXTRAS
    from imbench.runner.comparing.comparison import Question, answer
    from imbench.runner.comparing.inputs import from_file
    from imbench.runner.comparing.operating import OperatingPoint

    stem = re.sub(r"\W+", "_", options.file.stem)
    out = options.out or Path("results") / f"compare_{stem}"
    question = Question(
        options.metric,
        OperatingPoint(options.miss_cost, options.top, options.min_precision),
        options.overrides,
        options.config_dir,
        {"out": out, "overwrite": options.overwrite},
    )
    names = ("target", "positive", "group", "time", "encoding", "sheet", "baseline", *LISTS)
    choices = {name: getattr(options, name) for name in names}
    choices["merge_classes"] = dict(options.merge_classes)
    given = {name: value for name, value in choices.items() if value}
    console = make_console()
    comparison = answer(question, from_file(options.file, options.test, given), console)
    summarise(comparison.results, console)
    for name in EXTRAS:
        if comparison.out and (comparison.out / name).exists():
            console.print(f"{Path(name).stem.capitalize()}: {comparison.out / name}")
    return exit_code(comparison.results)


def _parser() -> Parser:
    parser = Parser("imbench compare", description="Find what works on your own data.")
    parser.add_argument("file", type=Path, metavar="FILE", help="a table, such as CSV or Excel")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="as for a run")
    parser.add_argument("--metric", metavar="NAME", help="a metric or scorer to rank by (gmean)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="(results/compare_<file>)")
    parser.add_config_dir()
    parser.add_overwrite("another file's results in the folder, and files that you edited")

    add = parser.add_argument_group("the data").add_argument
    add("--target", metavar="COLUMN", help="the column of labels")
    add("--positive", metavar="VALUE", help="a label, or a condition like '>0' (the rarer label)")
    add("--group", metavar="COLUMN", help="keeps rows that share it together")
    add("--time", metavar="COLUMN|none", help="orders the rows in time (found if not given)")
    for name, meaning in LISTS.items():
        flag = f"--{name.replace('_', '-')}"
        add(flag, type=_names, action="extend", metavar="A,B", help=meaning)
    merging: dict[str, Any] = {"type": _merger, "action": "append", "default": []}
    add("--merge-classes", **merging, metavar="NEW=A,B", help="labels to join into one class")
    add("--encoding", metavar="NAME", help="of a text file, such as cp1252")
    add("--sheet", metavar="NAME", help="of a workbook")

    add = parser.add_argument_group("the decision").add_argument
    add("--miss-cost", type=float, metavar="N", help="a miss costs as much as N false alarms")
    add("--top", type=float, metavar="SHARE", help="flag this share of the rows, such as 0.02")
    add("--min-precision", type=float, metavar="SHARE", help="of the flags that must be right")
    add("--test", type=Path, metavar="FILE", help="labelled rows on which only the pick is scored")
    add("--baseline", metavar="COLUMN", help="the scores of the model in use, to compare with")
    return parser


def _names(text: str) -> list[str]:
    """A name with a comma goes in double quotes."""
    return [
        name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row if name
    ]


def _merger(text: str) -> tuple[str, list[str]]:
    name, _, labels = text.partition("=")
    if not (name and labels):
        raise argparse.ArgumentTypeError("write it as NEW=A,B")
    return name, _names(labels)
