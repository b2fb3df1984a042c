"""How good `compare`'s picks are: python benchmarks/regret.py OUT [overrides]

One two-class set is drawn from each family of the catalogue, and split 70/30. `compare`'s options
and rule see only the 70%. Every option is then fitted on those rows and scored on the 30%. Regret
is the distance to the best of those scores. `regret_wide` is the distance to the best of a wider
grid, with the options that `compare` does not try. `seeds=[1,2,3]` repeats it with other draws.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from imbench.datasets import duplicate_groups, load
from imbench.datasets.catalogue.errors import MissingExtraError
from imbench.reports.analysis.statistics import wilcoxon
from imbench.runner.comparing.options import OPTION, hold_contest, resamples
from imbench.runner.config.experiment import load_experiment
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.planning.splits import Splitter
from imbench.runner.run import run_experiment
from imbench.runner.terminal import make_console

GRID = ["+experiment=compare", "predictions=false"]
WIDE = [
    "+methods=[random_over]",
    "+classifiers=[random_forest,easy_ensemble]",
    "classifiers.hist_gradient_boosting.not_with=[random_over]",
    "classifiers.random_forest.not_with=[tuned_threshold,random_under,random_over,smote]",
    "classifiers.easy_ensemble.resamples=true",
    "classifiers.easy_ensemble.estimator.n_estimators=4",
]
# Larger sets would take most of the time, and smaller classes cannot fill the folds.
MOST_VALUES, FEWEST_POSITIVES = 100_000, 10
PICK = "compare's pick"


def draw_splits(overrides):
    """For each family and seed, a data set whose one fold is the 70/30 split."""
    chosen = ["datasets=[catalogue]", "seeds=[1]", *overrides]
    config = load_experiment([*GRID, *chosen], UserFolder())[0].config
    families = {}
    for name, entry in config.datasets.items():
        try:
            data = load(name)
        except MissingExtraError:
            continue
        data = replace(data, groups=duplicate_groups(data))
        units = np.arange(len(data.y)) if data.groups is None else data.groups
        is_usable = len(np.unique(units[data.y == 1])) >= FEWEST_POSITIVES
        if len(data.classes) == 2 and data.X.size <= MOST_VALUES and is_usable:
            families.setdefault(entry.family or name, []).append((name, data))
    splits = {}
    for seed in config.seeds:
        for family, members in families.items():
            name, data = members[np.random.default_rng(seed).integers(len(members))]
            folds = Splitter(test_size=0.3).split(data, np.arange(len(data.y)), data.y, seed)
            splits[name, family, seed] = replace(data, folds=tuple(folds))
    return splits


def visible_part(data):
    [(train, _)] = data.folds
    groups = None if data.groups is None else data.groups[train]
    X = data.X.iloc[train].reset_index(drop=True)
    return replace(data, X=X, y=data.y[train], groups=groups, folds=None)


def run(datasets, overrides):
    data = {f"{name}_{seed}": each for (name, _, seed), each in datasets.items()}
    given = {"datasets": {name: {"in_memory": True} for name in data}}
    settings_only = [o for o in overrides if not o.startswith(("seeds=", "datasets="))]
    experiment, settings = load_experiment([*GRID, *settings_only], UserFolder(), given)
    data = {name: replace(each, notes=()) for name, each in data.items()}
    results = run_experiment(replace(experiment, data=data), settings, make_console())
    if results.failures:
        sys.exit("An option failed, so the best in hindsight is not known.")
    return experiment.config, dict(list(results.scores.groupby("dataset", observed=True)))


def measure(overrides):
    """One row per data set, seed and strategy."""
    splits = draw_splits(overrides)
    config, inside = run({key: visible_part(data) for key, data in splits.items()}, overrides)
    _, outside = run(splits, [*WIDE, *overrides])
    rows = []
    for name, family, seed in splits:
        scores = inside[f"{name}_{seed}"]
        tested = outside[f"{name}_{seed}"].set_index(OPTION)["gmean"].dropna()
        means = scores.groupby(OPTION)["gmean"].mean().dropna()
        plain = means.drop(["balanced_forest", "blend"], level="classifier")
        contest = hold_contest(config, scores)
        strategies = {
            PICK: tuple(contest.pick),
            "best cross-validated mean": means.idxmax(),
            "always the blend": ("none", "blend"),
            "always SMOTE": plain[["smote"]].idxmax(),
            "never resample, classifier alone": plain[["none"]].idxmax(),
            "never resample, weights or threshold allowed": plain[
                ["none", "class_weight", "tuned_threshold"]
            ].idxmax(),
        }
        for strategy, option in strategies.items():
            gmean = tested[option]
            row = {"dataset": name, "family": family, "seed": seed, "strategy": strategy}
            row |= dict(zip(OPTION, option, strict=True)) | {"gmean": gmean}
            row |= {
                "regret": tested[means.index].max() - gmean,
                "regret_wide": tested.max() - gmean,
            }
            if strategy == PICK:
                quoted, low, high = contest.selection.expected[:3]
                row |= {"quoted": quoted, "in_interval": float(low <= gmean <= high)}
                row |= {"resamples": float(resamples(config, contest.pick))}
                row |= {"has_signal": float(contest.selection.has_signal)}
            rows.append(row)
    return pd.DataFrame(rows)


def summarise(table):
    """Each family has one vote. The p-value is Wilcoxon's, against compare's pick."""
    measured = table.drop(columns=["dataset", "seed", *OPTION])
    by_family = measured.groupby(["strategy", "family"], sort=False).mean()
    summary = by_family.groupby("strategy", sort=False).mean()
    own = by_family.loc[PICK, "gmean"]
    summary["p_value"] = [wilcoxon(own, by_family.loc[s, "gmean"]).p_value for s in summary.index]
    return summary.round(4)


if __name__ == "__main__":
    out, table = Path(sys.argv[1]), measure(sys.argv[2:])
    summary = summarise(table)
    out.mkdir(parents=True, exist_ok=True)
    table.round(6).to_csv(out / "picks.csv", index=False)
    summary.to_csv(out / "summary.csv")
    print(summary.to_string())
    ratio = summary.loc[PICK, "regret"] / summary.loc["always SMOTE", "regret"]
    print(f"On {table['family'].nunique()} families, the pick has {ratio:.2f} of SMOTE's regret.")
