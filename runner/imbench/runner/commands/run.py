"""`imbench KEY=VALUE ...`: run an experiment."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from imbench.runner.commands.parsing import Parser, exit_code, summarise
from imbench.runner.errors import UsageError
from imbench.runner.terminal import make_console

OVERVIEW = """\
Benchmark methods for imbalanced classification.

  imbench +experiment=table2       run an experiment
  imbench datasets=[wine,./my_files] methods=[none,smote] classifiers=[knn] seeds=[0,1]
  imbench compare FILE             find what works on your own data
  imbench predict DIR FILE         score new rows with the model that compare saved
  imbench report DIR               redraw a result folder, for instance to fit a column
  imbench verify DIR               recompute a result folder and compare
  imbench merge DIR DIR --out DIR  join result folders
  imbench prune                    delete old cells from the cache
  imbench list [KIND]              list data sets, methods, classifiers, experiments

settings:
  out=DIR         where results go (results/<experiment>)
  overwrite=true  replace another run's results there, and files that you edited
  cache=DIR       where finished cells are kept (results/cache)
  reuse=DIR       take matching cells from a result folder, or from `published`
  n_jobs=N        worker processes (-1: one per core)
  timeout=S       seconds allowed for each cell (600)
  memory_gb=G     memory allowed for each worker
  cluster=ADDRESS run on Dask: `local`, or a scheduler's address
"""
MULTIRUN = (
    "imbench needs no --multirun, as one run covers a whole grid. List the values, as in "
    "datasets=[wine,glass] seeds=[0,1], and sweep a parameter with "
    "methods.smote.sweep.k_neighbors=[3,5]."
)


def main(arguments: list[str]) -> int:
    parser = Parser("imbench", description=OVERVIEW, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
    parser.add_config_dir()
    parser.add_argument("--show", action="store_true", help="print the config, and run nothing")
    parser.add_argument("--cfg", "-c", choices=["job"], help="the same as --show")
    parser.add_argument("--version", action="store_true", help="print the version")
    parser.add_argument("--resolve", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--multirun", "-m", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args(arguments)
    if options.multirun:
        raise UsageError(MULTIRUN)
    if options.version:
        from importlib import metadata

        print(f"imbench {metadata.version('imbench')}")
        return 0
    return (_show if options.show or options.cfg else _run)(options.overrides, options.config_dir)


def _show(overrides: Sequence[str], config_dir: Path | None) -> int:
    import yaml

    from imbench.runner.config.experiment import load_experiment
    from imbench.runner.config.user_folder import UserFolder

    config = load_experiment(overrides, UserFolder(config_dir))[0].config
    settable = config.model_dump(exclude={"built_in_metrics"})
    print(yaml.safe_dump(settable, sort_keys=False, allow_unicode=True), end="")
    return 0


def _run(overrides: Sequence[str], config_dir: Path | None) -> int:
    from imbench.runner.backends.launching import fork_nursery_from_this_process

    fork_nursery_from_this_process()

    from imbench.runner.config.experiment import load_experiment
    from imbench.runner.config.user_folder import UserFolder
    from imbench.runner.run import run_experiment

    experiment, settings = load_experiment(overrides, UserFolder(config_dir))
    if settings.out is None:
        name = experiment.config.name
        settings = settings.but(out=Path("results") / name, keep_earlier=name == "run")
    console = make_console()
    results = run_experiment(experiment, settings, console)
    summarise(results, console)
    return exit_code(results)
