"""What the commands share: their parser, their exit codes and their last lines."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from imbench.runner.errors import UsageError

if TYPE_CHECKING:
    from rich.console import Console

    from imbench.results.folder import Results

FOUND_FAULTS, BAD_INPUT, INTERRUPTED = 1, 2, 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")

    def add_config_dir(self) -> None:
        self.add_argument("--config-dir", "-cd", type=Path, metavar="DIR", help="your own configs")

    def add_overwrite(self, what: str) -> None:
        self.add_argument("--overwrite", action="store_true", help=f"replace {what}")


def summarise(results: "Results", console: "Console") -> None:
    from imbench.reports import print_summary

    print_summary(results, console)
    if results.folder:
        console.print(f"Report: {results.folder / 'report.html'}")


def exit_code(results: "Results") -> int:
    if failures := results.failures:
        print(f"{failures} cells failed or timed out. A rerun tries them again.", file=sys.stderr)
    return FOUND_FAULTS if failures else 0
