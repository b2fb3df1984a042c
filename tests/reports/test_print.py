"""Tables and figures in a two-column article."""

import io
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from made_up import in_memory, make_run, set_status, write
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

from imbench.reports import PrintStyle, Report, ResultError, draw
from imbench.reports.items import Table
from imbench.reports.outputs import make_output
from imbench.reports.render import maths
from imbench.reports.render.latex import latex, latex_text
from imbench.reports.render.plot_files import painted
from imbench.reports.render.style import styled
from imbench.reports.render.table_files import markdown

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftohtml")),
    reason="needs pdflatex and poppler",
)
SAMPLERS = [
    *("Random oversampling", "Random undersampling", "SMOTE", "Borderline-SMOTE", "ADASYN"),
    *("SMOTE-ENN", "SMOTE-Tomek", "K-means SMOTE", "Class weights", "W" * 45, r"Mine \(k=5\)"),
]
ONE_TABLE = {"main": {"kind": "scores"}, "statistics": {"kind": "statistics", "diagram": False}}
FORMULAS = [
    *(r"\alpha_1^2", r"k \le 5", r"\frac12 x'", r"\hat\beta_{\text{min value}}", r"\mathcal{L}_2"),
    *(r"\sqrt{n}\,\log n", r"10^{-3}<|x|", r"x^\alpha y", r"\mathbf x_{i,j}", r"5\% \times [a]"),
]
NOT_FORMULAS = [
    *(r"\input{/etc/hostname}", r"\write18{ls}", r"^^5cinput", r"x$\def\a{}$", r"a}{b", "x_1_2"),
    *(r"\csname x\endcsname", r"x%", r"{x", "x^", r"\text{\input a}", "a&b", "#1", r"\frac1", "é"),
]


@pytest.fixture(scope="module")
def review():
    """Eight data sets, twelve methods with two classifiers, and five standalone ensembles."""
    sampler = {"estimator": {"_target_": "imblearn.over_sampling.SMOTE"}}
    methods = {"none": {"label": "No resampling"}}
    methods |= {f"m{i}": {"label": label} | sampler for i, label in enumerate(SAMPLERS)}
    ensembles = {f"e{i}": {"label": f"Balanced forest {i}", "standalone": True} for i in range(5)}
    classifiers = {"tree": {"label": "Decision tree"}, "lr": {"label": "Logistic regression"}}
    datasets = [*"abcdefg", "page-blocks-1-3_vs_4"]
    manifest, scores = make_run(datasets, methods, classifiers | ensembles, focus="m10")
    set_status(scores, f"method != 'none' and classifier in {list(ensembles)}", "skipped")
    set_status(scores, "method == 'm7' and classifier == 'lr'", "fallback", "/a/path" * 30)
    return in_memory(manifest, scores)


def compiled(folder, body, preamble=""):
    """LaTeX's log, and each run of text in the PDF with its size in points."""
    source = rf"\documentclass[twocolumn]{{article}}\usepackage{{booktabs}}{preamble}"
    (folder / "paper.tex").write_text(rf"{source}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
    command = ["pdftohtml", "-xml", "-stdout", "-i", "-q", "-zoom", "3", "paper.pdf"]
    xml = subprocess.check_output(command, cwd=folder, text=True, errors="replace")
    pages = ET.fromstring(re.sub(r"[\x00-\x08\x0b-\x1f]", "", xml))
    sizes = {font.get("id"): int(font.get("size")) / 3 for font in pages.iter("fontspec")}
    return done.stdout, [("".join(t.itertext()), sizes[t.get("font")]) for t in pages.iter("text")]


@needs_latex
@pytest.mark.parametrize("style", [PrintStyle(), PrintStyle(3.17), PrintStyle(span=True, digits=5)])
def test_tables_fit_two_columns_at_full_size(review, tmp_path, style):
    specs = [{"kind": "scores", "across": "pipeline"}, {"kind": "health"}, {"kind": "gain"}]
    specs += [{"kind": kind, "classifiers": ["lr"]} for kind in ("scores", "statistics")]
    items = [item for spec in specs for item in make_output(review, "t", spec)]
    tables = [styled(item, style) for item in items if isinstance(item, Table)]
    assert len(tables[0].header) == 30
    log, texts = compiled(tmp_path, r"\clearpage".join(latex(table, style) for table in tables))
    assert "Overfull" not in log and "too large" not in log
    assert min(size for _, size in texts) >= 7.9
    printed = "".join(text for text, _ in texts)
    numbers = {n for row in tables[0].cells for c in row[1:] for n in c.text.split(" ± ")}
    assert len(numbers) > 150 and all(number in printed for number in numbers)


@needs_latex
@pytest.mark.parametrize(("drawn_for", "fits"), [(3.5, True), (4.0, False)])
def test_a_table_for_a_wider_column_never_shrinks_below_7_points(tmp_path, drawn_for, fits):
    run = in_memory(*make_run(methods=[f"m{i}" for i in range(6 if fits else 7)]))
    (table,) = make_output(run, "t", {"kind": "scores"})
    source = latex(table, PrintStyle(drawn_for))
    log, texts = compiled(tmp_path, source, r"\usepackage{graphicx}")
    assert min(size for _, size in texts) >= 7
    assert ("Overfull" not in log) == fits


@pytest.mark.parametrize(
    "spec",
    [
        {"kind": "statistics", "across": "pipeline"},
        {"kind": "statistics", "test": "nemenyi", "classifiers": ["lr"]},
        {"kind": "gain"},
        {"kind": "leaderboard"},
    ],
    ids=lambda spec: "-".join(map(str, spec.values())),
)
def test_figures_have_the_width_and_hold_their_text(review, spec):
    plot = next(item for item in make_output(review, "f", spec) if hasattr(item, "paint"))
    figure = painted(plot, PrintStyle(3.5))
    assert figure.get_figwidth() == 3.5 and figure.get_figheight() < 8
    assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 7
    left, bottom, right, top = figure.get_tightbbox().extents
    assert min(left, bottom) > -0.01 and right < 3.51 and top < figure.get_figheight() + 0.01


def test_digits_and_sd_change_the_tables_but_not_the_data(tmp_path):
    write(tmp_path, *make_run(score=lambda cell: 0.12345 + cell.fold / 10, outputs=ONE_TABLE))
    draw(tmp_path)
    assert "0.173 ± 0.058" in (tmp_path / "tables/main.md").read_text(encoding="utf-8")
    data = (tmp_path / "tables/main.csv").read_bytes()
    draw(tmp_path, style=PrintStyle(digits=2, sd=False, span=True))
    text, source = ((tmp_path / f"tables/main.{end}").read_text("utf-8") for end in ("md", "tex"))
    assert "**0.17**" in text and "±" not in text and " sd" not in text
    assert r"\begin{table*}" in source and r"\pm" not in source
    assert (tmp_path / "tables/main.csv").read_bytes() == data


def test_an_edited_style_file_is_drawn_again(tmp_path):
    outputs = {"statistics": {"kind": "statistics"}}
    out, sheet = write(tmp_path / "out", *make_run(outputs=outputs)), tmp_path / "my.mplstyle"
    pictures = []
    for colour in ("white", "yellow"):
        sheet.write_text(f"figure.facecolor: {colour}\nsavefig.bbox: tight")
        draw(out, style=PrintStyle(3.5, matplotlib_style=sheet))
        pictures.append(next(out.glob("figures/*.png")).read_bytes())
    assert pictures[0] != pictures[1]
    assert b"/MediaBox [ 0 0 252 " in next(out.glob("figures/*.pdf")).read_bytes()


def test_a_style_cannot_make_text_small_or_run_latex(tmp_path):
    (tmp_path / "my.mplstyle").write_text("font.size: 5\ntext.usetex: True\nfont.family: serif")
    run = in_memory(*make_run(focus="ours"))
    figure = Report(run.results, PrintStyle(matplotlib_style=tmp_path / "my.mplstyle")).figures[
        "gain"
    ]
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    assert {(t.get_fontfamily()[0], t.get_usetex()) for t in texts} == {("serif", False)}
    assert min(text.get_fontsize() for text in texts) == 7


@pytest.mark.parametrize(
    "choice", [{"width": 0}, {"width": np.nan}, {"width": 252}, {"digits": -1}]
)
def test_a_bad_style_is_refused(choice):
    with pytest.raises(ResultError, match="must be"):
        PrintStyle(**choice)


def test_an_unknown_matplotlib_style_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(ResultError, match="ggplot"):
        draw(write(tmp_path, *make_run()), style=PrintStyle(matplotlib_style="gplot"))
    assert not (tmp_path / "report.html").exists()


@needs_latex
def test_every_accepted_formula_is_valid_in_latex_and_matplotlib(tmp_path):
    random = np.random.default_rng(0)
    tokens = [*"{{}}^_'x1-(<, ", r"\frac", r"\hat", r"\alpha", r"\le", r"\,", r"\mathbf", r"\sqrt"]
    sources = [*FORMULAS, *(" ".join(random.choice(tokens, 5)) for _ in range(500))]
    sources += [*maths._LETTERS, *maths._OPERATORS, *(f"{name}{{A}}b" for name in maths._COMMANDS)]
    accepted = [label for source in sources if maths.has_maths(label := rf"\({source}\)")]
    assert len(accepted) > 120 and all(rf"\({source}\)" in accepted for source in FORMULAS)
    for label in accepted:
        MathTextParser("path").parse(latex_text(label))
        ET.fromstring(maths.as_html(label))
    compiled(tmp_path, "\n\n".join(map(latex_text, accepted)))


@pytest.mark.parametrize("source", NOT_FORMULAS)
def test_anything_else_between_the_marks_stays_text(source):
    label = rf"\({source}\)"
    assert maths.as_plain(label) == label
    assert latex_text(label).startswith(r"\textbackslash{}(")
    commands = set(re.findall(r"\\([A-Za-z]+)", latex_text(label)))
    assert commands <= {"textbackslash", "textasciicircum"}


def test_marked_maths_is_typeset_and_dollars_are_not():
    methods = {"a": {"label": r"$5 fee \(\alpha_1\)"}, "b": {"label": "$5 or $6"}, "c": {}}
    run = in_memory(*make_run(methods=methods, focus="c"))
    (table,) = make_output(run, "t", {"kind": "scores"})
    assert r"\$5 fee $\alpha_{1}$ & \$5 or \$6" in latex(table, PrintStyle())
    assert r"\$5 fee $\alpha_{1}$ | \$5 or \$6" in markdown(table)
    report = Report(run.results)
    assert "$5 fee <math><mrow><msub><mi>\N{GREEK SMALL LETTER ALPHA}" in report._repr_html_()
    figure = report.figures["gain"]
    figure.savefig(io.BytesIO())
    labels = [(t.get_text(), t.get_parse_math()) for t in figure.axes[0].get_xticklabels()]
    assert labels == [(r"\$5 fee $\alpha_{1}$", True), (r"\$5 or \$6", True)]
