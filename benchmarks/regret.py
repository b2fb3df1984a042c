"""How good `compare`'s picks are: python benchmarks/regret.py OUT [overrides]

For each seed, each catalogue set is split 70/30. `compare`'s options and rule see only the 70%.
Every option is then fitted on those rows and scored on the 30%. Regret is the distance to the best
of those scores.
"""

import sys
from pathlib import Path

import pandas as pd
from rich.console import Console

from imbench.datasets import from_arrays
from imbench.reports.analysis.statistics import wilcoxon
from imbench.runner.collection import prediction_table, reported_results, score_table
from imbench.runner.comparing.recommendation import recommend
from imbench.runner.execution import execute
from imbench.runner.experiment import load_experiment
from imbench.runner.plan import load_data, make_plan
from imbench.runner.splits import split_rows
from imbench.runner.user_folder import UserFolder

HOLD_OUT = ["protocol.split={folds:null,test_size:0.3}", "protocol.group_duplicates=true"]
OPTION = ["method", "classifier"]
# Not seed 0: the rule was developed on that split.
GRID = ["+experiment=compare", "datasets=[catalogue]", "seeds=[1,2,3]"]


def visible_part(dataset, split, seed):
    """The training rows, prepared as `compare` prepares what it is given."""
    [(train, _)] = split_rows(split, dataset.y, dataset.groups, seed)
    groups = None if dataset.groups is None else dataset.groups[train]
    return from_arrays(dataset.X.iloc[train], dataset.y[train], positive=1, groups=groups)


def measure(overrides):
    """One row per data set, seed and strategy."""
    testing, settings = load_experiment([*GRID, *HOLD_OUT, *overrides], UserFolder())
    choosing, _ = load_experiment([*GRID, *overrides], UserFolder())
    test_plan = make_plan(testing, load_data(testing))
    split = test_plan.protocol.split
    visible = {key: visible_part(data, split, key[1]) for key, data in test_plan.data.items()}
    choice_plan = make_plan(choosing, visible)
    by_key = execute([test_plan, choice_plan], settings, Console())
    test_scores = score_table(reported_results(test_plan, by_key)).query("status != 'skipped'")
    tested = test_scores.pivot(index=["dataset", "seed"], columns=OPTION, values="gmean")
    if tested.isna().any(axis=None):
        sys.exit("An option failed on a test split, so the best in hindsight is not known.")
    families = {name: entry["family"] for name, entry in testing.config["datasets"].items()}
    fixed = tested.groupby(families, level="dataset").mean().mean().idxmax()

    inside, rows = reported_results(choice_plan, by_key), []
    for name, seed in tested.index:
        results = {c: r for c, r in inside.items() if (c.dataset, c.seed) == (name, seed)}
        scores = score_table(results)
        means = scores.groupby(OPTION)["gmean"].mean().dropna()
        plain = means.drop(["balanced_forest", "easy_ensemble"], level="classifier")
        pick = recommend(choosing.config | {"seeds": [seed]}, scores, prediction_table(results))
        strategies = {
            "compare's pick": (pick.method, pick.classifier),
            "best cross-validated mean": means.idxmax(),
            "always SMOTE": plain[["smote"]].idxmax(),
            "never resample, classifier alone": plain[["none"]].idxmax(),
            "never resample, weights or threshold allowed": plain[
                ["none", "class_weight", "tuned_threshold"]
            ].idxmax(),
            f"best fixed choice in hindsight ({' + '.join(fixed[::-1])})": fixed,
        }
        for strategy, option in strategies.items():
            gmean, best = tested.loc[(name, seed), option], tested.loc[name, seed].max()
            row = {"dataset": name, "family": families[name], "seed": seed, "strategy": strategy}
            row |= dict(zip(OPTION, option, strict=True)) | {"gmean": gmean, "regret": best - gmean}
            if strategy == "compare's pick":
                low, high = pick.interval
                row |= {"quoted": pick.score, "in_interval": float(low <= gmean <= high)}
                row |= {"resamples": float(pick.resamples), "has_signal": float(pick.has_signal)}
            rows.append(row)
    return pd.DataFrame(rows)


def summarise(table):
    """Each family has one vote. The p-value is Wilcoxon's, against compare's pick."""
    measured = table.drop(columns=["dataset", "seed", *OPTION])
    by_family = measured.groupby(["strategy", "family"], sort=False).mean()
    summary = by_family.groupby("strategy", sort=False).mean()
    own = by_family.loc["compare's pick", "gmean"]
    summary["p_value"] = [wilcoxon(own, by_family.loc[s, "gmean"]).p_value for s in summary.index]
    return summary.round(4)


if __name__ == "__main__":
    out, table = Path(sys.argv[1]), measure(sys.argv[2:])
    out.mkdir(parents=True, exist_ok=True)
    table.round(6).to_csv(out / "picks.csv", index=False)
    summarise(table).to_csv(out / "summary.csv")
    print(summarise(table).to_string())
