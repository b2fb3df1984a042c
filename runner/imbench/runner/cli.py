"""The command line. Each command imports what it needs only when it runs."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from imbench.datasets.spelling import unknown
from imbench.runner.errors import StoreError, UsageError
from imbench.runner.listing import FOLDERS, list_options
from imbench.runner.user_folder import UserFolder

if TYPE_CHECKING:
    from rich.console import Console

FOUND_FAULTS, BAD_INPUT, INTERRUPTED = 1, 2, 130
OVERVIEW = """\
Benchmark methods for imbalanced classification.

  imbench +experiment=table2       run an experiment
  imbench datasets=[wine,glass] methods=[none,smote] classifiers=[knn] seeds=[0,1]
  imbench compare FILE             find what works on your own data
  imbench report DIR               redraw a result folder
  imbench verify DIR               recompute a result folder and compare
  imbench list [KIND]              list data sets, methods, classifiers, experiments

settings:
  out=DIR         where results go (results/<experiment>)
  cache=DIR       where finished cells are kept (results/cache)
  n_jobs=N        worker processes (-1: one per core)
  timeout=S       seconds allowed for each cell (600)
  memory_gb=G     memory allowed for each worker
  cluster=ADDRESS run on Dask: `local`, or a scheduler's address
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")

    def add_config_dir(self) -> None:
        self.add_argument("--config-dir", "-cd", type=Path, metavar="DIR", help="your own configs")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    try:
        if arguments[0] in COMMANDS:
            return COMMANDS[arguments[0]](arguments[1:])
        if arguments[0].isalpha():
            raise UsageError(unknown("command", arguments[0], COMMANDS))
        return _run(arguments)
    except KeyboardInterrupt:
        print("\nStopped. Run the same command to go on from the cached cells.", file=sys.stderr)
        return INTERRUPTED
    except Exception as error:
        if not _is_users_to_mend(error):
            raise
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT


def _is_users_to_mend(error: Exception) -> bool:
    if isinstance(error, UsageError | StoreError | OSError):
        return True
    from imbench.datasets import DataError
    from imbench.reports import ResultError

    return isinstance(error, DataError | ResultError)


def _console() -> "Console":
    from rich.console import Console

    return Console(highlight=False, soft_wrap=True, emoji=False)


def _run(arguments: list[str]) -> int:
    parser = _Parser("imbench", description=OVERVIEW, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
    parser.add_config_dir()
    parser.add_argument("--show", action="store_true", help="print the config, and run nothing")
    options = parser.parse_intermixed_args(arguments)

    from imbench.runner.launching import worker_on_standby

    with worker_on_standby():
        from imbench.runner.experiment import load_experiment

        experiment, settings = load_experiment(options.overrides, UserFolder(options.config_dir))
        if options.show:
            import yaml

            print(yaml.safe_dump(experiment.config, sort_keys=False, allow_unicode=True), end="")
            return 0

        from imbench.runner.run import run_experiment

        console = _console()
        failures = run_experiment(experiment, settings, console)
    _summarise(settings.out, console)
    return _exit_code(failures)


def _exit_code(failures: int) -> int:
    if failures:
        print(f"{failures} cells failed or timed out. A rerun tries them again.", file=sys.stderr)
    return FOUND_FAULTS if failures else 0


def _summarise(folder: Path, console: "Console") -> None:
    from imbench.reports import print_summary, read_results

    print_summary(read_results(folder), console)
    console.print(f"Report: {folder / 'report.html'}", markup=False)


def _compare(arguments: list[str]) -> int:
    parser = _Parser("imbench compare", description="Find what works on your own data.")
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, Excel, Parquet, ARFF or KEEL")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="as for a run")
    parser.add_argument("--target", metavar="COLUMN", help="the column of labels")
    parser.add_argument("--positive", metavar="VALUE", help="by default the rarer of two labels")
    parser.add_argument("--group", metavar="COLUMN", help="keeps rows that share it together")
    parser.add_argument("--metric", default="gmean", help="what to rank by (gmean)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="(results/compare_<file>)")
    parser.add_config_dir()
    options = parser.parse_intermixed_args(arguments)

    from imbench.runner.comparing.comparison import Question, compare_file

    choices = {key: getattr(options, key) for key in ("target", "positive", "group")}
    question = Question(
        options.metric, options.out, options.overrides, options.config_dir, options.file, choices
    )
    console = _console()
    comparison = compare_file(question, console)
    assert comparison.out
    _summarise(comparison.out, console)
    console.print(f"Pipeline: {comparison.out / 'pipeline.py'}", markup=False)
    return _exit_code(comparison.failures)


def _report(arguments: list[str]) -> int:
    parser = _Parser("imbench report", description="Redraw a result folder. Fits nothing.")
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args(arguments).folder

    from imbench.reports import draw

    draw(folder, force=True)
    _summarise(folder, _console())
    return 0


def _verify(arguments: list[str]) -> int:
    parser = _Parser(
        "imbench verify",
        description="Recompute the result folders under DIR without the cache, and compare. "
        "This runs the classes that their manifests name.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="n_jobs, timeout, cluster"
    )
    parser.add_argument("--sample", type=int, metavar="N", help="only N cells, drawn at random")
    parser.add_argument("--seed", type=int, help="makes the sample repeatable")
    parser.add_argument("--trust", action="store_true", help="also run unknown classes")
    parser.add_config_dir()
    options = parser.parse_intermixed_args(arguments)
    if options.sample is not None and options.sample < 1:
        parser.error("--sample must be at least 1")

    from imbench.runner.composition import compose_config
    from imbench.runner.settings import Settings
    from imbench.runner.verification import Request, verify

    settings = Settings.from_config(
        compose_config([*options.overrides, "cache=null"], UserFolder())
    )
    request = Request(
        options.folder, options.sample, options.seed, options.trust, options.config_dir
    )
    return FOUND_FAULTS if verify(request, settings, _console()) else 0


def _list(arguments: list[str]) -> int:
    parser = _Parser("imbench list", description="List the names that a run can use.")
    parser.add_argument("kind", nargs="?", metavar="KIND", help=", ".join(FOLDERS))
    parser.add_config_dir()
    options = parser.parse_args(arguments)
    if options.kind and options.kind not in FOLDERS:
        raise UsageError(unknown("kind", options.kind, FOLDERS))
    kinds = [options.kind] if options.kind else list(FOLDERS)
    print("\n".join(list_options(kinds, UserFolder(options.config_dir))))
    return 0


COMMANDS: dict[str, Callable[[list[str]], int]] = {
    "compare": _compare,
    "report": _report,
    "verify": _verify,
    "list": _list,
}
