import io
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from made_up import in_memory, make_run, set_status, write
from rich.console import Console

from imbench.reports import Report, ResultError, check_outputs, draw, print_summary, read_results
from imbench.reports.analysis.run import Run
from imbench.reports.items import Plot, Table
from imbench.reports.outputs import make_items
from imbench.results.config import Config

EXPERIMENTS = sorted((Path(__file__).parents[2] / "conf/experiment").glob("*.yaml"))
AWKWARD = ["<b>x</b>", "a_b 5% R&D #1", r"$\nope{$ ~^|", "[red]*é 中", "=1+1"]
TABLES_ONLY = {"main": {"kind": "scores"}, "statistics": {"kind": "statistics", "diagram": False}}


def drawn_files(folder):
    paths = [*folder.glob("tables/*"), *folder.glob("figures/*"), folder / "report.html"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def summary(folder, width=200):
    console = Console(file=io.StringIO(), width=width)
    print_summary(read_results(folder), console)
    return console.file.getvalue()


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """An optimistic run with every status, and with labels that mean something in each format."""
    methods = {f"m{i}": {"label": label} for i, label in enumerate(AWKWARD)}
    datasets = {"a": {"label": "[1]_%"}, "b": {"label": "*&"}}
    claims = {"wins": {"kind": "best", "metrics": ["f1"], "text": "100% <i>best</i>"}}
    manifest, scores = make_run(datasets, methods, focus="m0", optimistic=True, claims=claims)
    manifest["recommendation"] = {"headline": "Take <b>x</b>.", "paragraphs": ["Because."]}
    for index, status in enumerate(["unchanged", "fallback", "skipped", "failed"], 1):
        set_status(scores, f"method == 'm{index}' and dataset == 'a'", status, "<script>\\x_%")
    out = write(tmp_path_factory.mktemp("awkward"), manifest, scores, predictions=True)
    draw(out)
    return out


def test_labels_stay_text(awkward):
    page = (awkward / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert not any(tag in page for tag in ("<b>", "<i>", "<script", 'src="http', "<link"))
    assert page.index("Take &lt;b&gt;") < page.index("<table")
    assert "<b>" not in (awkward / "tables/gmean.md").read_text(encoding="utf-8")
    assert all(label in summary(awkward) for label in AWKWARD)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_with_booktabs_alone(awkward, tmp_path):
    tables = "".join(path.read_text() for path in awkward.glob("tables/*.tex"))
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}"
    (tmp_path / "paper.tex").write_text(source + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:]


def test_optimistic_numbers_are_labelled_everywhere(awkward):
    for path in awkward.glob("tables/*"):
        if path.stem not in ("datasets", "health"):
            assert "optimistic" in path.read_text(encoding="utf-8"), path.name
    assert "Optimistic protocol" in summary(awkward)
    if shutil.which("pdftotext"):
        for path in awkward.glob("figures/*.pdf"):
            assert b"Optimistic" in subprocess.check_output(["pdftotext", path, "-"])


def test_a_copy_without_predictions_redraws_the_same_bytes(awkward, tmp_path):
    for name in ("manifest.json", "scores.csv", "curves.csv"):
        shutil.copy(awkward / name, tmp_path)
    draw(tmp_path)
    assert "figures/curves.pdf" in drawn_files(tmp_path)
    assert drawn_files(tmp_path) == drawn_files(awkward)


def test_an_unchanged_folder_needs_no_heavy_import(awkward):
    code = (
        "import sys, rich, imbench.reports as r; r.draw(sys.argv[1]);"
        "r.print_summary(r.read_results(sys.argv[1]), rich.get_console());"
        "r.Report(r.read_results(sys.argv[1])).tables;"
        "assert not {'matplotlib', 'scipy.stats', 'sklearn', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, awkward], check=True, capture_output=True)


def test_changes_are_redrawn_and_stale_files_go(tmp_path):
    draw(write(tmp_path, *make_run(outputs=TABLES_ONLY)))
    first = drawn_files(tmp_path)
    (tmp_path / "tables/main.md").unlink()
    draw(tmp_path)
    assert drawn_files(tmp_path) == first

    (tmp_path / "tables/mine.md").write_text("mine")
    draw(write(tmp_path, *make_run(classifiers=["knn", "svm"], outputs=TABLES_ONLY)))
    assert {"tables/main_svm.md", "tables/mine.md"} <= drawn_files(tmp_path).keys()
    assert "tables/main.md" not in drawn_files(tmp_path)

    scores = tmp_path / "scores.csv"
    original = scores.read_bytes()
    scores.write_bytes(original.replace(b",0.5", b",0.4"))
    draw(tmp_path)
    assert b"Changed since the run" in drawn_files(tmp_path)["report.html"]

    scores.write_bytes(original)
    write(tmp_path, *make_run(outputs=TABLES_ONLY | {"mine": {"kind": "scores"}}))
    assert [path.name for path in tmp_path.glob("tables/*")] == ["mine.md"]
    with pytest.raises(ResultError, match=r"mine\.md was not written by imbench"):
        draw(tmp_path)


def test_an_edited_table_is_replaced_only_when_asked(tmp_path):
    draw(write(tmp_path, *make_run(outputs=TABLES_ONLY)))
    first = drawn_files(tmp_path)
    (tmp_path / "tables/main.tex").write_text("mine")
    with pytest.raises(ResultError, match="was edited"):
        draw(tmp_path)
    assert (tmp_path / "tables/main.tex").read_text() == "mine"
    draw(tmp_path, overwrite=True)
    assert drawn_files(tmp_path) == first


@pytest.mark.parametrize("failing", ["seed < 0", "seed >= 0", "method == 'smote'", "fold == 0"])
@pytest.mark.parametrize(
    "grid",
    [
        {"datasets": ["a"], "focus": "ours"},
        {"methods": ["smote"], "seeds": [0], "folds": 1, "protocol": {"split": {"test_size": 0.3}}},
        {"methods": ["smote"], "classifiers": ["knn", "svm"]},
        {"methods": ["smote", "ours"], "classifiers": ["knn", "svm"], "focus": "ours"},
    ],
)
def test_any_grid_has_a_report(tmp_path, grid, failing):
    manifest, scores = make_run(**grid)
    set_status(scores, failing, "failed", "boom")
    items = make_items(Run.of(read_results(write(tmp_path, manifest, scores, predictions=True))))
    tables = {item.name: item for item in items if isinstance(item, Table)}
    assert any(name.startswith("gmean") for name in tables)
    assert ("health" in tables) == ("failed or timed out" in summary(tmp_path))
    assert ("health" in tables) == scores.eval(failing).any()
    assert all(len(row) == len(table.layout) for table in tables.values() for row in table.rows)


def test_a_wide_table_keeps_every_number_in_a_narrow_terminal(tmp_path):
    write(tmp_path, *make_run(methods=[f"m{i}" for i in range(12)], score=lambda _: 0.5))
    assert summary(tmp_path, width=60).count("0.500±0.000") == 3 * 12


def test_the_terminal_gives_mean_ranks_for_many_data_sets(tmp_path):
    text = summary(write(tmp_path, *make_run([f"set_{i}" for i in range(21)])))
    assert "Mean rank by G-mean" in text and "set_20" not in text


def test_an_index_draws_each_part_in_its_own_folder(tmp_path):
    write(tmp_path / "one", *make_run(outputs=TABLES_ONLY, title="First paper"))
    manifest, _ = make_run([], [], [], parts={"one": []}, index=True)
    draw(write(tmp_path, manifest, pd.DataFrame()))
    assert b'<a href="one/report.html">First paper</a>' in drawn_files(tmp_path)["report.html"]
    assert "tables/main.tex" in drawn_files(tmp_path / "one")


def test_exhibits_of_a_part_are_included(tmp_path):
    exhibits = {"toy": {"kind": "resampling"}, "peaks": {"kind": "attributes", "columns": "xy"}}
    points = pd.DataFrame({"x": [0.0, 1.0], "y": [2.0, 3.0]})
    frames = {
        "toy": points.assign(panel="001", role=["majority", "made"]),
        "peaks": points.assign(marked=[False, True]),
    }
    manifest, _ = make_run([], [], [], exhibits=exhibits)
    write(tmp_path / "part", manifest, pd.DataFrame(), exhibits=frames)
    write(tmp_path, make_run([], [], [], parts={"part": []})[0], pd.DataFrame())
    items = make_items(Run.of(read_results(tmp_path)))
    panels = {item.name: item.paint().axes[0] for item in items if isinstance(item, Plot)}
    assert panels["toy"].get_title() == "001"
    assert panels["peaks"].lines[-1].get_xydata().tolist() == [[1, 3]]


@pytest.mark.parametrize("path", EXPERIMENTS, ids=lambda path: path.stem)
def test_shipped_experiments_are_valid(path):
    given = yaml.safe_load(path.read_text(encoding="utf-8"))
    drawn = {
        key: given[key] for key in ("outputs", "claims", "exhibits", "parts") if given.get(key)
    }
    check_outputs(Config.model_validate(drawn))
    assert given["name"] == path.stem


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "cp437", "cp932", "ascii"])
def test_the_summary_is_safe_in_any_terminal(encoding):
    methods = {"none": {"label": "\x1b[2J\x9b1m\u202e[red]:smile:"}, "smote": {"label": "中"}}
    manifest, scores = make_run(methods=methods, score=lambda _: -0.5)
    set_status(scores, "method == 'smote'", "unchanged")
    results = in_memory(manifest, scores).results
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    print_summary(results, Console(file=stream, width=200))
    text = stream.buffer.getvalue().decode(encoding)
    assert "[red]:smile:" in text and not set(text) & set("\x1b\x9b\u202e")
    mark = "†" if "†".encode(encoding, "ignore") else "(a)"
    assert f"0.000{mark}" in text and f"{mark} The method returned" in text


def test_a_report_needs_no_folder_and_paints_on_demand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manifest, scores = make_run(focus="ours", methods={"<b>": {}, "ours": {}})
    report = Report(in_memory(manifest, scores).results)
    means = scores.groupby(["dataset", "method"])["gmean"].mean()
    assert report.tables["gmean"]["mean"].tolist() == pytest.approx(means.tolist())
    with monkeypatch.context() as patch:
        patch.setattr("imbench.reports.report.painted", None)
        assert "gain" in report.figures and "<table" in report._repr_html_()
        assert "<b>" in repr(report) and "<b>" not in report._repr_html_()
    assert report.figures["gain"] is report.figures["gain"]
    assert report.figures["gain"]._repr_png_().startswith(b"\x89PNG")
    assert list(pickle.loads(pickle.dumps(report)).tables) == list(report.tables)
    assert not list(tmp_path.iterdir())


def test_the_page_folds_a_table_that_repeats_a_figure_and_marks_verdicts(awkward):
    page = (awkward / "report.html").read_text(encoding="utf-8")
    assert page.count("<figcaption>Mean gain") == page.count("<summary>Table: Mean gain") == 1
    assert '<span class="neutral">cannot be checked</span>' in page
