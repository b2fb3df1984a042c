"""Run the examples of the README and the docs, each page from top to bottom in its own folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL_TABLE2 = ["datasets=[haberman]", "seeds=[0]"]
FEW_CLASSIFIERS = "classifiers=[logistic]"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def write_sample_files():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"customer_id": np.arange(300) // 2, "spend": rng.normal(50, 9, 300)})
    table["plan"] = rng.choice(["basic", "plus"], 300)
    table.head(9).to_csv("new_customers.csv", index=False)
    table["churned"] = np.where(table["spend"] + rng.normal(0, 5, 300) > 60, "yes", "no")
    table.to_csv("churn.csv", index=False)


def run_command(bench, line):
    """Commands are cut down to one data set, or to a check of the config, to save time."""
    program, *arguments = shlex.split(line, comments=True)
    if program == "python" and arguments[0].startswith("results/"):
        assert subprocess.check_output([sys.executable, *arguments], text=True).strip()
    if program != "imbench":
        return None
    if "+experiment=table2" in arguments:
        arguments += SMALL_TABLE2
    elif any(argument.startswith("+experiment=") for argument in arguments):
        arguments.append("--show")
    elif arguments[0] == "compare":
        arguments.append(FEW_CLASSIFIERS)
    assert bench.cli(*arguments) == 0, f"{line}\n{bench.stderr}"
    return bench.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_run(bench, page):
    matplotlib.use("agg")
    write_sample_files()
    if page.name == "results.md":
        run_command(bench, "imbench +experiment=table2")
    namespace, printed = {}, []
    for language, text in blocks(page):
        if path := re.match(r"# mine/(\S+)\n", text):
            bench.write(path[1], text)
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "sh":
            printed += [run_command(bench, line) for line in text.splitlines()]
    if page.name == "adding-a-method.md":
        assert all("30 cached, 5 to compute" in output for output in printed[1:])
        assert "Jitter" in Path("results/table2/tables/table2.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
