"""``benchmark``: run a grid from Python, with objects in place of configs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import imbench.reports
from imbench.results.folder import Results
from imbench.runner.config.arguments import Arguments
from imbench.runner.config.experiment import load_experiment
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.run import run_experiment
from imbench.runner.terminal import make_console

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Benchmark:
    """What ``benchmark`` found. A notebook shows its tables, and printing it gives a summary.

    Attributes
    ----------
    results : Results
        The manifest, scores and parts, as ``imbench.reports.read_results`` gives them.
    """

    def __init__(self, results: Results) -> None:
        self.results = results

    @property
    def scores(self) -> pd.DataFrame:
        """The rows of scores.csv: one for each data set, method, classifier, seed and fold."""
        return self.results.scores

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """Each table of the report as a DataFrame of unrounded values, under its file's name."""
        return self._report.tables

    @property
    def figures(self) -> Mapping[str, "Figure"]:
        """Each figure of the report as a matplotlib Figure, drawn when it is first asked for."""
        return self._report.figures

    @property
    def failures(self) -> int:
        """The number of cells that failed or timed out."""
        return self.results.failures

    @property
    def out(self) -> Path | None:
        """The result folder, if one was written."""
        return self.results.folder

    @cached_property
    def _report(self) -> "imbench.reports.Report":
        return imbench.reports.Report(self.results)

    def __repr__(self) -> str:
        return repr(self._report)

    def _repr_html_(self) -> str:
        return self._report._repr_html_()


def benchmark(
    datasets: Any = None,
    methods: Any = None,
    classifiers: Any = None,
    *,
    seeds: Sequence[int] | None = None,
    cv: Any = None,
    metrics: Any = None,
    metric: str | None = None,
    reuse: str | Path | Sequence[str | Path] | None = None,
    out: str | Path | None = None,
    cache: str | Path | None = None,
    overrides: Sequence[str] = (),
    config_dir: str | Path | None = None,
    verbose: bool = True,
) -> Benchmark:
    """Cross-validate every data set, method, classifier and seed, as the command line does.

    An object means what the same class and parameters mean in YAML. It is never fitted itself,
    and a ``random_state`` of None gets the run's seed.

    Parameters
    ----------
    datasets : dict or list, optional
        Each is the name of a shipped data set or suite, the path of a file or a folder, a
        DataFrame, a ``Dataset``, ``(X, y)`` or ``(X, y, groups)``. The keys of a dict are the
        names in the results.
    methods : dict or list, optional
        Each is the name of a config, a sampler, a pipeline of samplers, a function
        ``(X, y) -> (X, y)``, a wrapper that takes the classifier as ``estimator``, or
        ``(object, grid)``. By default, no resampling.
    classifiers : dict or list, optional
        Each is the name of a config, a classifier, or ``(classifier, grid)``.
    seeds : sequence of int, optional
        By default those of the command line, 0 to 4.
    cv : splitter, int or list of (train, test), optional
        Any scikit-learn splitter, a number of stratified folds, or the row numbers of each fold.
    metrics : dict or list, optional
        Further columns: scikit-learn scorers under names of your own, or a list of scorers' names.
    metric : str, default="gmean"
        What to tune and rank by: a built-in metric, one of ``metrics``, or a scorer's name.
    reuse : "published", path or list of paths, optional
        Result folders from which matching cells are taken instead of being computed. With
        ``"published"`` and no ``datasets``, your methods and classifiers enter the leaderboard.
    out : path, optional
        Where to write the result folder. By default nothing is written.
    cache : path, optional
        Where to keep finished cells. By default they are not kept.
    overrides : list of str, optional
        As on the command line, such as ``["n_jobs=2", "protocol.scaler=null"]``. With
        ``"+experiment=NAME"``, your methods and classifiers join that experiment's own, and your
        data sets replace its own.
    config_dir : path, optional
        A folder with your own configs.
    verbose : bool, default=True
        Whether to show the notes on the data, and the progress.

    Returns
    -------
    Benchmark
        The scores, tables and figures.

    Raises
    ------
    UsageError
        If an argument, a name or a parameter cannot be used. Nothing has been computed by then.
    DataError
        If a data set cannot be used.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> result = benchmark(["wine"], ["none", "smote"], {"tree": DecisionTreeClassifier()},
    ...                    seeds=[0], verbose=False)
    >>> len(result.scores)
    10
    """
    arguments = Arguments()
    overrides = [overrides] if isinstance(overrides, str) else list(overrides)
    joins = any(each.lstrip("+").startswith("experiment=") for each in overrides)
    if reuse == "published" and datasets is None and not joins:
        overrides, joins = ["+experiment=leaderboard", *overrides], True
    if methods is None and not joins and not any("methods=" in each for each in overrides):
        methods = ["none"]
    given = {} if datasets is None else {"datasets": arguments.datasets(datasets)}
    for axis, entries in (("methods", methods), ("classifiers", classifiers)):
        if entries is not None:
            given[f"+{axis}" if joins else axis] = arguments.estimators(axis, entries)

    protocol = {} if metric is None else {"metric": metric}
    patch = {
        "metrics": arguments.metrics(metrics),
        "protocol": protocol | ({} if cv is None else {"split": arguments.split(cv)}),
    }
    if seeds is not None:
        patch["seeds"] = arguments.objects.describe(
            list(seeds) if hasattr(seeds, "__iter__") else [seeds]
        )
    folders = [reuse] if isinstance(reuse, str | Path) else reuse or ()
    chosen: dict[str, Any] = {"cache": cache, "out": out, "reuse": list(map(str, folders))}
    user = UserFolder(Path(config_dir) if config_dir else None)
    experiment, settings = load_experiment(overrides, user, given, patch, chosen)
    experiment = replace(
        experiment,
        command="imbench.runner.benchmark(...)",
        sources=arguments.sources,
        objects=arguments.objects,
    )
    return Benchmark(run_experiment(experiment, settings, make_console(quiet=not verbose)))
