"""Run the examples of the README and the manual, each page from top to bottom in its own folder."""

import importlib
import inspect
import re
import runpy
import shlex
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
import yaml

from imbench.reports import read_results

ROOT = Path(__file__).parents[2]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*(ROOT / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")), *MANUAL]
PACKAGES = ["runner", "methods", "datasets", "reports", "reports.statistics"]

# These experiments run on less than they ask for. Of any other, only the config is checked.
ONE_SET = ["datasets=[haberman]", "seeds=[0]"]
SMALL_TABLE2 = [*ONE_SET, "~outputs.curves", "~outputs.gain"]  # figures take most of the time
CUT_DOWN = {
    "table2": SMALL_TABLE2,
    "my_check": SMALL_TABLE2,
    "trees": [],
    "label_noise": [*ONE_SET, "classifiers=[logistic]"],
    "review": [*ONE_SET, "classifiers=[knn]", "methods=[class_weight,smote]"],
}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def write_sample_files():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"customer_id": np.arange(300) // 2, "spend": rng.normal(50, 9, 300)})
    table["plan"] = rng.choice(["basic", "plus"], 300)
    table.head(9).to_csv("new_customers.csv", index=False)
    table["churned"] = np.where(table["spend"] + rng.normal(0, 5, 300) > 60, "yes", "no")
    table.to_csv("churn.csv", index=False)
    table.head(200).to_csv("train.csv", index=False)
    table.tail(100).to_csv("test.csv", index=False)


def cut_down(arguments):
    settings = dict(each.split("=", 1) for each in arguments if "=" in each)
    experiment = settings.get("+experiment")
    if experiment and (experiment not in CUT_DOWN or "datasets" in settings):
        return [*arguments, "--show"]
    if arguments[0] == "compare" and "classifiers" not in settings:
        arguments = [*arguments, "classifiers=[logistic]"]
    elif not experiment and "datasets" in settings:
        arguments = [*arguments, "outputs.table={kind:scores}"]
    computes = arguments[0] in ("compare", "verify") or settings
    return [*arguments, *CUT_DOWN.get(experiment, ()), *(["n_jobs=1"] if computes else ())]


def run_command(bench, monkeypatch, line):
    """What it printed, or None for a command that is not ours, such as pip's."""
    program, *arguments = shlex.split(line, comments=True) or [""]
    if program == "python" and arguments[0].startswith("results/"):
        bench.capsys.readouterr()
        monkeypatch.setattr(sys, "argv", arguments)
        runpy.run_path(arguments[0], run_name="__main__")
        printed = bench.capsys.readouterr().out
        assert printed.strip()
        return printed
    if program != "imbench":
        return None
    assert bench.cli(*cut_down(arguments)) == 0, f"{line}\n{bench.stderr}"
    return bench.stdout


def scores_in(folder):
    return read_results(f"results/{folder}").scores


def text_of(path):
    return Path("results", path).read_text(encoding="utf-8")


def check_tutorial_paper(printed, names):
    first, shown, controls, claim, verified, paper = printed
    assert "30 cached, 10 to compute" in controls and "30 cached, 0 to compute" in claim
    assert len(yaml.safe_load(shown)["methods"]) == names["scores"]["method"].nunique() == 6
    means = names["scores"].groupby("method")["gmean"].mean()
    assert f"{means.max():.3f}" in first
    holds = "does not hold" not in text_of("my_check/tables/claims.md")
    assert holds == (means.idxmax() == "snn_dpc_of")
    assert "Recomputed 10 of 30 cells: no differences" in verified
    assert "as_published" in yaml.safe_load(paper)["parts"]


def check_tutorial_method(printed, names):
    _, review, full_review, _, board = printed
    assert "Jitter is in place" in " ".join(review.split())
    parts = read_results("results/review").parts
    assert list(parts) == ["sensitivity_scale", "sensitivity_sampling_strategy"]
    assert "Jitter" in (table := text_of("review/tables/gmean.tex")) and "pm" not in table
    assert Path("results/review/figures/gain.pdf").is_file()
    assert len(yaml.safe_load(full_review)["datasets"]) > 11
    board = yaml.safe_load(board)
    assert {"jitter", "smote"} < board["methods"].keys() and board["protocol"]["tuning"] is None


def check_adding_a_method(printed, names):
    assert all("30 cached, 5 to compute" in output for output in printed[1:3])
    assert "Jitter" in text_of("table2/tables/table2.md")
    assert (scores_in("run")["auc"].groupby(scores_in("run")["method"]).mean() > 0.7).sum() == 3


def check_configuration(printed, names):
    assert "0 to compute" in printed[-2] and "Deleted 0 cells" in printed[-1]
    assert list(scores_in("churn")["dataset"].unique()) == ["churn", "glass_multi"]
    settings = yaml.safe_load((ROOT / "conf/config.yaml").read_text()).keys() - {"defaults"}
    page = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    assert not [name for name in settings if f"`{name}`" not in page]


def check_python(printed, names):
    scores = names["result"].scores
    caught = scores["recall"] * scores["test_positives"]
    false_alarms = (1 - scores["specificity"]) * scores["test_negatives"]
    assert len(scores) == 6 and caught.sum() > 0
    assert np.allclose(scores["profit"], (48 * caught - 2 * false_alarms).astype(float))


def check_metrics(printed, names):
    scores = scores_in("scorers")
    assert np.allclose(scores["balanced_accuracy"], scores["auc_point"])
    assert (scores["neg_log_loss"] < 0).all() and scores["kappa"].between(0, 1).all()
    scores = scores_in("cost")
    positives, negatives = (scores[f"test_{s}"].astype(float) for s in ("positives", "negatives"))
    total = 10 * (1 - scores["recall"]) * positives + (1 - scores["specificity"]) * negatives
    assert np.allclose(scores["cost"], total / (positives + negatives))


def check_protocol(printed, names):
    assert [len(scores_in(name)) for name in ("five_by_two", "shuffled", "given")] == [10, 3, 1]
    protocol = yaml.safe_load(printed[-1])["protocol"]
    assert (protocol["split"]["folds"], protocol["tuning"]["folds"]) == (10, 3)
    assert scores_in("given")[["test_positives", "test_negatives"]].sum(axis=None) == 100


def check_sharing(printed, names):
    assert "Recomputed 5 of 5 cells: no differences" in printed[2]
    assert scores_in("both")["origin"].tolist() == ["first"] * 5 + ["second"] * 5
    assert scores_in("extended")["origin"].eq("both").tolist() == [True] * 10 + [False] * 10


def check_review(printed, names):
    assert read_results("results/review").manifest.config.methods["smote"].grid == {
        "sampling_strategy": ["auto", 0.5],
        "k_neighbors": [5, 3, 7],
    }
    by_level = scores_in("label_noise").groupby("dataset")
    assert len(by_level) == 3 and by_level["train_positives"].sum().nunique() == 1


CHECKS = {
    "tutorial-paper.md": check_tutorial_paper,
    "tutorial-method.md": check_tutorial_method,
    "adding-a-method.md": check_adding_a_method,
    "configuration.md": check_configuration,
    "python.md": check_python,
    "metrics.md": check_metrics,
    "protocol.md": check_protocol,
    "sharing.md": check_sharing,
    "review.md": check_review,
}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_run(bench, monkeypatch, page):
    matplotlib.use("agg")
    write_sample_files()
    names, printed = {}, []
    for language, text in blocks(page):
        if path := re.match(r"(?:# @package .*\n)?# mine/(\S+)\n", text):
            bench.write(path[1], text)
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            lines = text.replace("\\\n", "").splitlines()
            printed += filter(None, (run_command(bench, monkeypatch, line) for line in lines))
    if page.name in CHECKS:
        CHECKS[page.name](printed, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"


def test_the_contents_list_every_page():
    contents = (ROOT / "docs/index.md").read_text(encoding="utf-8")
    places = [page.relative_to(ROOT / "docs").as_posix() for page in MANUAL]
    assert [place for place in places if f"]({place})" not in contents] == ["index.md"]


def documented(thing, section):
    """The names that a numpydoc section describes."""
    found = re.search(
        rf"^{section}\n-+\n(.*?)(?=^[\w ]+\n-+$|\Z)", inspect.getdoc(thing), re.S | re.M
    )
    heads = re.findall(r"^\S[^:\n]*", found[1] if found else "", re.M)
    return {name.strip(" *") for head in heads for name in head.split(",")}


def gaps_in_function(function):
    signature = inspect.signature(function)
    yield from signature.parameters.keys() - documented(function, "Parameters") - {"self", "cls"}
    if signature.return_annotation not in (None, "None") and not documented(function, "Returns"):
        yield "Returns"


def gaps_in_class(kind):
    if issubclass(kind, Exception):
        return
    described = documented(kind, "Parameters") | documented(kind, "Attributes")
    fields = getattr(kind, "model_fields", None) or inspect.signature(kind).parameters
    yield from fields.keys() - described
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        if name[0] != "_" and method.__module__.startswith("imbench."):
            gaps = gaps_in_function(method) if inspect.getdoc(method) else ["a docstring"]
            yield from (f"{name}: {gap}" for gap in gaps)


@pytest.mark.parametrize("package", PACKAGES)
def test_every_export_documents_its_parameters_and_result(package):
    module = importlib.import_module(f"imbench.{package}")
    gaps = [
        f"{name}: {gap}"
        for name in module.__all__
        if callable(export := getattr(module, name))
        for gap in (gaps_in_class if inspect.isclass(export) else gaps_in_function)(export)
    ]
    assert not gaps, "\n".join(gaps)
