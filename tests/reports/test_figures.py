"""What the figures draw, read back from their artists."""

import itertools

import numpy as np
import pytest
from made_up import in_memory, make_run, set_status

from imbench.reports import PrintStyle, statistics
from imbench.reports.analysis.ranking import Ranking
from imbench.reports.kinds.bayesian import paint_simplex
from imbench.reports.kinds.classes import confusion_plot
from imbench.reports.outputs import make_output
from imbench.reports.render.plot_files import painted


def swept(base, key, values):
    entry = {"label": base, "base": base}
    return {f"{base}[{key}={value}]": entry | {"swept": {key: value}} for value in values}


def joined_pairs(panel, size):
    """The pairs of places whose stems a bar touches, with 1.5 points to spare at its ends."""
    stems = [panel.transData.transform(line.get_xydata())[1, 0] for line in panel.lines[:size]]
    spare, pairs = 1.5 * panel.figure.dpi / 72, set()
    for bar in (line for line in panel.lines if line.get_gid() == "bar"):
        low, high = panel.transData.transform(bar.get_xydata())[:, 0]
        touched = [i for i, x in enumerate(stems) if low - spare <= x <= high + spare]
        pairs |= set(itertools.combinations(touched, 2))
    return pairs


@pytest.mark.parametrize("width", [None, 3.3])
def test_a_bar_never_touches_methods_that_differ(width):
    random, names = np.random.default_rng(1), [f"m{i}" for i in range(16)]
    level = dict(zip(names, np.repeat(np.arange(4), 4) / 20, strict=True))
    grid = make_run(
        [f"d{i}" for i in range(15)],
        names,
        seeds=[0],
        score=lambda cell: level[cell.method] + random.normal(0, 0.03),
    )
    ranking = Ranking(in_memory(*grid), "gmean")
    gaps = np.abs(ranking.mean_ranks[:, None] - ranking.mean_ranks)
    assert np.diff(ranking.mean_ranks).min() < 0.1
    pairs = list(itertools.combinations(range(16), 2))

    def diagram(test):
        plot = make_output(ranking.run, "x", {"kind": "statistics", "test": test})[-1]
        return painted(plot, PrintStyle(width)).axes[0]

    panel, p_values = diagram("wilcoxon"), statistics.pairwise_wilcoxon_holm(ranking.scores.T)
    differing = {pair for pair in pairs if p_values[pair] < 0.05}
    assert differing and joined_pairs(panel, 16) and not differing & joined_pairs(panel, 16)
    np.testing.assert_allclose(
        [line.get_xdata()[0] for line in panel.lines[:16]], ranking.mean_ranks
    )

    panel, distance = diagram("nemenyi"), statistics.critical_difference(15, 16)
    assert joined_pairs(panel, 16) == {pair for pair in pairs if gaps[pair] <= distance}
    rulers = [np.ptp(line.get_xdata()) for line in panel.lines if line.get_gid() == "ruler"]
    assert rulers == [pytest.approx(distance)]


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([100, 0.1, 1, 10], "log"),
        ([0, 0.001, 0.01, 0.1], "symlog"),
        ([1, 3, 5, 7, 9, 11], "linear"),
        ([-1, 1, 10, 100], "linear"),
        (["auto", 1, 10, 100], "linear"),
    ],
)
def test_a_sweep_has_the_right_axis_and_reference_lines(values, scale):
    methods = {"none": {}, **swept("mine", "C", values), "smote": {}}
    level = {"none": 0.2, "smote": 0.3}
    grid = make_run(["a"], methods, score=lambda cell: level.get(cell.method, 0.5), focus="mine")
    plot, table = make_output(in_memory(*grid), "s", {"kind": "sweep", "x": "C"})
    (panel,) = plot.paint().axes
    assert panel.get_xscale() == scale
    np.testing.assert_allclose([line.get_ydata()[0] for line in panel.lines], [0.5, 0.2, 0.3])
    assert list(panel.lines[0].get_xdata()) == (
        list(range(4)) if "auto" in values else sorted(values)
    )
    assert table.data.query("reference")["method"].tolist() == ["none", "smote"]


def test_a_sweep_over_many_data_sets_is_averaged_over_the_complete_ones():
    datasets = {}
    for base in "abcdef":
        datasets |= swept(base, "label_noise", [0.0, 0.2])

    def score(cell):
        entry = datasets[cell.dataset]
        return 0.5 + "abcdef".index(entry["base"]) / 20 - entry["swept"]["label_noise"]

    manifest, scores = make_run(datasets, ["none", "smote"], score=score)
    set_status(scores, "dataset == 'f[label_noise=0.2]' and method == 'smote'", "failed")
    spec = {"kind": "sweep", "x": "label_noise"}
    plot, table = make_output(in_memory(manifest, scores), "s", spec)
    (panel,) = plot.paint().axes
    np.testing.assert_allclose(
        [line.get_xydata() for line in panel.lines], [[[0, 0.6], [0.2, 0.4]]] * 2
    )
    assert "5 of 6 data sets" in " ".join(plot.notes)
    assert len(table.data) == 2 * 2 * (6 + 1)
    plot, _ = make_output(in_memory(manifest, scores), "s", spec | {"average": False})
    assert [panel.get_title() for panel in plot.paint().axes] == list("abcdef")


def test_figures_take_an_unbounded_metric_for_which_lower_is_better():
    metrics = {"cost": {"function": {"_target_": "my.cost"}, "higher_is_better": False}}
    level = {"none": 900.0, "smote": 500.0, "ours": 400.0}
    run = in_memory(*make_run(score=lambda cell: level[cell.method], focus="ours", metrics=metrics))
    plot, _ = make_output(run, "g", {"kind": "gain", "metrics": ["cost"]})
    assert [bar.get_height() for bar in plot.paint().axes[0].patches] == [500, 100]


def test_the_simplex_gives_each_corner_its_share_of_the_draws():
    draws = np.array([[0.8, 0.1, 0.1]] * 7 + [[0.3, 0.4, 0.3]] * 2 + [[0, 0, 1]])
    (panel,) = paint_simplex("A", {"B": draws}).axes
    by_place = sorted((text.get_position()[0], text.get_text()) for text in panel.texts)
    assert [share for _, share in by_place] == ["0.70", "0.20", "0.10"]


def test_the_heat_map_has_true_classes_in_rows():
    counts = np.array([[6, 2, 0], [0, 1, 0], [1, 0, 999]])
    (panel,) = confusion_plot({"A": counts}, ["x", "y", "z"], title="").paint().axes
    shown = {tuple(map(int, text.get_position()[::-1])): text.get_text() for text in panel.texts}
    assert shown == {(0, 0): "75", (0, 1): "25", (1, 1): "100", (2, 0): "<1", (2, 2): "100"}
