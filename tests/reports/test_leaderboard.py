"""The leaderboard's numbers, against plain loops and SciPy, and its page in a browser."""

import io
import shutil

import numpy as np
import pytest
from made_up import in_memory, make_multiclass, make_run, set_status, write
from rich.console import Console
from scipy.stats import rankdata

from imbench.reports import draw, print_summary, read_results
from imbench.reports.kinds.leaderboard import Board

DATASETS = {f"d{i}": {"family": f"f{i // 2}"} for i in range(20)}
SAMPLER = {"estimator": {"_target_": "imblearn.over_sampling.SMOTE"}}
LEVELS = {"none": 0.5, "slow": 0.7, "ours": 0.6, "best": 0.8}
HOSTILE = "</script><img src=x onerror=document.title=1>"


def graded(datasets=DATASETS, **config):
    """Methods in the order of LEVELS on every data set. Larger sets are harder for all."""
    methods = dict.fromkeys(LEVELS, SAMPLER) | {"none": {"label": HOSTILE}}
    methods["slow"] = SAMPLER | {"max_rows": 165}
    classifiers = {"knn": {}, "tree": {}, "boost": {"standalone": True}}
    bonus = {"knn": 0, "tree": 0.01, "boost": 0.25}

    def score(cell):
        return LEVELS[cell.method] + bonus[cell.classifier] - int(cell.dataset[1:]) / 100

    manifest, scores = make_run(datasets, methods, classifiers, [0], score=score, **config)
    large = [name for name, facts in manifest["datasets"].items() if facts["rows"] > 165]
    set_status(scores, "method != 'none' and classifier == 'boost'", "skipped")
    set_status(scores, f"method == 'slow' and dataset in {large}", "skipped")
    return manifest, scores


def by_method(grid, metric="gmean"):
    board = Board(in_memory(*grid), [metric])
    knn = board.fields[0]
    return board.standings(knn, metric).rename(index=dict(enumerate(knn.contenders)))


def test_complete_scores_give_the_usual_mean_ranks():
    manifest, scores = make_run(DATASETS, classifiers=["knn", "svm"], seeds=[0])
    scores["brier"] = scores["brier"].round(1)
    families = scores["dataset"].map(lambda name: DATASETS[name]["family"])
    means = scores.groupby([families, "classifier", "method"], sort=False)["brier"].mean().round(9)
    means = means.unstack(0).T[[(c, m) for c in ("knn", "svm") for m in ("none", "smote", "ours")]]
    ranks = rankdata(means, axis=1)
    board = Board(in_memory(manifest, scores), ["brier"])
    table = board.standings(board.run, "brier").sort_index()
    np.testing.assert_allclose(table["mean_rank"], ranks.mean(axis=0))
    np.testing.assert_allclose(table["win_rate"], ((6 - ranks) / 5).mean(axis=0), atol=1e-9)
    np.testing.assert_allclose(table["mean"], means.mean())

    resampled = ranks[np.random.default_rng(1).integers(10, size=(5000, 10))].mean(axis=1)
    expected = np.quantile(resampled, [0.025, 0.975], axis=0).T
    np.testing.assert_allclose(table[["rank_low", "rank_high"]], expected, atol=0.16)


def test_skipping_hard_sets_neither_helps_nor_buries_but_failing_loses():
    manifest, scores = graded(focus="ours")
    set_status(scores, "method == 'best' and dataset == 'd0' and fold == 0", "skipped")
    table = by_method((manifest, scores))
    assert table["mean_rank"].to_dict() == {"best": 1, "slow": 2, "ours": 3, "none": 4}
    assert table.loc["slow", ["datasets", "too_large", "skipped"]].tolist() == [12, 8, 0]
    assert table.loc["best", ["datasets", "skipped"]].tolist() == [19, 1]
    assert table["mean"].isna().tolist() == [True, True, False, False]
    assert table["focus"].tolist() == ["loses", "loses", "", "beats"]

    for status in ("failed", "timeout"):
        set_status(scores, "method == 'best' and dataset == 'd0' and fold == 0", status)
        best = by_method((manifest, scores)).loc["best"]
        assert best["mean_rank"] == pytest.approx(1.2 + 1 / 6) and best[status] == 1


def test_a_method_that_ran_on_few_sets_is_listed_without_a_rank():
    manifest, scores = graded()
    set_status(scores, "method == 'best' and dataset != 'd0'", "timeout")
    table = by_method((manifest, scores))
    assert list(table.index) == ["slow", "ours", "none", "best"]
    np.testing.assert_array_equal(table["place"], [1, 2, 3, np.nan])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("board")
    manifest, scores = graded(["d0", "d1"])
    for name in ("d0", "d1"):
        make_multiclass(manifest, scores, name, dict.fromkeys("xyz", 5), lambda _: np.eye(3))
    write(out / "multiclass", manifest, scores)
    outputs = {"board": {"kind": "leaderboard", "metrics": ["gmean", "brier"]}}
    manifest, scores = graded(focus="ours", outputs=outputs, parts={"multiclass": []})
    scores["origin"] = np.where(scores["method"] == "ours", "", "published")
    manifest |= {"origins": {"published": {"command": "imbench"}}, "notes": ["One set is absent."]}
    draw(write(out, manifest, scores))
    return out


def test_the_terminal_ends_with_the_newcomers_place(folder):
    console = Console(file=io.StringIO(), width=300)
    print_summary(read_results(folder), console)
    text = console.file.getvalue()
    assert "ours + tree is in place 6 of 9 pipelines" in text and "One set is absent." in text
    assert "With knn, ours is in place 3 of 4, with a mean rank of 3.00" in text
    assert f"It beats {HOSTILE}; ties with no rival; loses to best and slow." in text
    # Each of the 3 other methods has 2 classifiers, and BOOST runs alone. Slow skips 8 sets.
    assert "248 of 328 cells were reused from published." in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_the_page_can_be_explored_offline(folder):
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page, errors, requests = browser.new_page(viewport={"width": 1280, "height": 900}), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())

        def names():
            return [text.split()[0] for text in page.locator("td.name").all_inner_texts()]

        assert names()[:4] == ["best", "best", "boost", "slow"] and len(names()) == 9
        assert page.locator("table:visible").count() == 1
        assert page.evaluate("document.documentElement.scrollHeight") < 1200

        page.get_by_label("Classifier").select_option("knn")
        assert names()[:3] == ["best", "slow", "ours"]
        rows = page.locator(".explorer tbody tr").all_inner_texts()
        assert all(words in rows[1] for words in ("too large: 8 sets", "reused", "12 of 20", "67%"))
        assert HOSTILE in rows[3] and "reused" not in page.locator("tr.focus").inner_text()

        page.get_by_role("button", name="Data sets").click()
        assert names()[-1] == "slow"
        page.get_by_role("button", name="Data sets").click()
        assert names()[0] == "slow"
        page.get_by_role("button", name="Place").click()
        page.get_by_label("Metric").select_option("Brier score")
        assert names()[1:] == ["ours", "slow", "best"]
        page.get_by_label("Imbalance").select_option("Ratio from 20")
        assert names()[-1] == "slow" and page.get_by_text("not ranked", exact=True).count() == 1
        verdicts = page.locator(".explorer tbody td:last-child").all_inner_texts()
        assert verdicts == ["untested", "", "untested", ""]
        page.locator("select[name=board]").select_option("Multi-class")
        assert "4 methods on 2 data sets" in page.get_by_role("status").inner_text()
        assert not errors and requests == [page.url] and page.title() == "A trial"
