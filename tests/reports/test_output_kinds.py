import numpy as np
import pytest
from made_up import in_memory, make_run, set_status, with_focus, write

from imbench.reports import ResultError, check_outputs, read_results
from imbench.reports.analysis.run import Run
from imbench.reports.findings import findings
from imbench.reports.items import Plot, Table
from imbench.reports.kinds.claims import FAILS, HOLDS, UNCHECKED, check_claim
from imbench.reports.outputs import make_items, make_output
from imbench.reports.render.canvas import looks
from imbench.reports.render.table_files import markdown
from imbench.results.config import Config

LEVELS = {"none": 0.5, "smote": 0.7, "ours": 0.8}


def level(cell):
    """Ours leads SMOTE by 0.1, except on b, where it trails by 0.05."""
    return 0.65 if (cell.dataset, cell.method) == ("b", "ours") else LEVELS[cell.method]


def run_of(folder, manifest, scores):
    return Run.of(read_results(write(folder, manifest, scores)))


def tables(run, **spec):
    return [item for item in make_output(run, "x", spec) if isinstance(item, Table)]


def swept(base, parameter, values):
    return {f"{base}[{parameter}={v}]": {"base": base, "swept": {parameter: v}} for v in values}


def test_score_table_by_hand(tmp_path):
    run = run_of(tmp_path, *make_run(score=lambda cell: level(cell) + 0.1 * cell.fold))
    text = markdown(tables(run, kind="scores")[0])
    assert "| B | 0.550 ± 0.058 | **0.750 ± 0.058** | 0.700 ± 0.058 |" in text
    assert "| Mean rank | 3.00 | 1.67 | **1.33** |" in text
    assert "Means over 4 test folds" in text
    assert tables(run, kind="scores", metric="brier")[0].data["mean_rank"][0] == 1


def test_failing_where_it_is_weak_does_not_help_a_method(tmp_path):
    manifest, scores = make_run(score=level, focus="ours")
    scores.loc[scores.eval("method == 'ours' and dataset == 'b'"), "gmean"] = 0.99
    set_status(scores, "method == 'ours' and dataset == 'b' and fold == 0", "timeout", "slow")
    set_status(scores, "method == 'smote' and dataset == 'a' and seed == 0", "unchanged")
    set_status(scores, "method == 'smote' and dataset == 'a' and seed == 1", "fallback", "why")
    run = run_of(tmp_path, manifest, scores)
    text = markdown(tables(run, kind="scores")[0])
    assert "| **0.700 ± 0.000** | 0.990 ± 0.000 ¶ |" in text
    assert "0.700 ± 0.000 †‡" in text
    assert "| Mean rank | 2.67 | **1.67** †‡ | **1.67** ¶ |" in text
    assert "OURS in 2 of 12 folds" in text
    gain = tables(run, kind="gain", metrics=["gmean"])[0].data
    assert gain["datasets"].tolist() == [2, 2]
    np.testing.assert_allclose(gain["gmean"], [0.3, 0.1])
    assert check_claim(run, {"kind": "gain", "text": "", "metrics": ["gmean"]})[1] == UNCHECKED
    assert tables(run, kind="health")[0].rows[0] == ["OURS", "timeout", "2 of 12", "B", "slow"]


def test_a_family_has_one_vote(tmp_path):
    datasets = {name: {"family": "yeast"} for name in "acde"} | {"b": {}}
    run = run_of(tmp_path, *make_run(datasets, score=level))
    table = tables(run, kind="statistics")[0]
    assert table.data["mean_rank"].tolist() == [1.5, 1.5, 3]
    assert "Too few data sets" in markdown(table)
    assert "2 data set families" in markdown(table)


def test_the_finding_names_only_significant_differences(tmp_path):
    many = [f"set{i}" for i in range(7)]
    listed = {"focus": "smote", "outputs": {"gmean": {"kind": "scores"}}}
    text, meaning = findings(run_of(tmp_path, *make_run(many, score=level, **listed)))
    assert "OURS ranks first" in text
    assert "SMOTE beats NONE; ties with no rival; loses to OURS." in text and "Wilcoxon" in meaning
    (text,) = findings(run_of(tmp_path, *make_run(many[:6], score=level, **listed)))
    assert "SMOTE is untested against every rival" in text and "beats" not in text


def test_losses_stack_below_zero(tmp_path):
    manifest, scores = make_run(["a"], ["smote", "ours"], score=level, focus="ours")
    scores.loc[scores["method"] == "ours", ["f1", "auc"]] = 0.5, 0.75
    plot = make_output(run_of(tmp_path, manifest, scores), "x", {"kind": "gain"})[0]
    bars = [(bar.get_y(), bar.get_height()) for bar in plot.paint().axes[0].patches]
    np.testing.assert_allclose(bars, [(0, 0.1), (0, -0.2), (0.1, 0.05)], atol=1e-12)


def test_a_method_keeps_its_look_in_every_part(tmp_path):
    write(tmp_path / "part", *make_run(methods=["ours", "smote"]))
    run = run_of(tmp_path, *make_run(focus="ours", parts={"part": []}))
    assert looks(run.part("part")) == looks(run)[:0:-1]
    many = run_of(tmp_path, *make_run(methods=[f"m{i}" for i in range(30)]))
    assert len({(look.color, look.linestyle) for look in looks(many)}) == 30


def test_each_protocol_step_gets_its_share_of_the_lead(tmp_path):
    def shifted(by):
        return lambda cell: level(cell) + by * (cell.method == "ours")

    write(tmp_path / "one", *make_run(score=shifted(0.02)))
    write(tmp_path / "two", *make_run(score=shifted(0.07), optimistic=True))
    run = run_of(tmp_path, *make_run(score=level, focus="ours", parts={"one": [], "two": []}))
    both, lead = tables(run, kind="protocols", steps={"one": "first", "two": "second"})
    np.testing.assert_allclose(lead.data["lead"], [0.15, 0.17, 0.22])
    np.testing.assert_allclose(lead.data["added"][1:], [0.02, 0.05])
    assert lead.data["datasets_best"].tolist() == [2, 2, 3]
    assert lead.data["step"][2] == "+ second (optimistic)"
    assert "As published (optimistic) | 0.500 | 0.700 | **0.820**" in markdown(both)


def test_ranks_by_imbalance_and_against_cost(tmp_path):
    manifest, scores = make_run(score=level)
    scores[scores.columns[scores.columns.str.endswith("_seconds")]] = 0.0
    scores["fit_seconds"] = scores["method"].map({"none": 1.0, "smote": 4.0, "ours": 2.0})
    run = run_of(tmp_path, manifest, scores)
    # The ratios of a, b and c are 4, 5 and 6.
    bands = tables(run, kind="rank_by_imbalance", edges=[5, 6])[0].data.set_index("method")
    assert bands.loc["ours"].to_dict() == {"Ratio under 5": 1, "Ratio 5 to 6": 2, "Ratio from 6": 1}
    cost = tables(run, kind="rank_cost")[0]
    np.testing.assert_allclose(cost.data["seconds"], [2, 4, 1])
    assert [row[0].text for row in cost.cells if row[0].bold] == ["OURS", "NONE"]
    for kind in ("rank_cost", "rank_by_imbalance", "rank_by_classifier"):
        plot = next(
            item for item in make_output(run, "x", {"kind": kind}) if isinstance(item, Plot)
        )
        labels = [label.get_text() for label in plot.paint().axes[0].get_yticklabels()]
        assert labels == ["OURS", "SMOTE", "NONE"]


PUBLISHED = {
    "kind": "published",
    "columns": [{"classifier": "knn", "metric": "f1"}, {"classifier": "knn", "metric": "auc"}],
    "values": {"smote": [0.69, 0.71], "ours": [0.8, 0.7], "absent": [0.1, 0.1]},
    "causes": [{"method": "ours", "text": "A lost formula."}],
}


def test_published_values_beside_ours(tmp_path):
    run = run_of(tmp_path, *make_run(["a"], score=level, outputs={"paper": PUBLISHED}))
    (table,) = tables(run, **PUBLISHED)
    text = markdown(table)
    assert "| yes | 0.010 | 0.700 ± 0.000 | 0.700 ± 0.000 |" in text
    assert r"| **no** | 0.071 | 0.800 ± 0.000 | **0.800 ± 0.000** \* |" in text
    assert "OURS with KNN: A lost formula." in text
    claim = {"kind": "reproduces", "text": "", "output": "paper"}
    verdicts = [check_claim(run, claim | {"methods": [name]})[1] for name in PUBLISHED["values"]]
    assert verdicts == [HOLDS, FAILS, UNCHECKED]


@pytest.mark.parametrize(
    ("claim", "ours", "verdict"),
    [
        ({"kind": "best"}, "best in 2 of 3", FAILS),
        ({"kind": "best", "at_least": 2}, "best in 2 of 3", HOLDS),
        ({"kind": "best", "subject": "smote", "datasets": ["b"]}, "best in 1 of 1", HOLDS),
        ({"kind": "best", "datasets": ["a", "wine"]}, "Not in this run: wine", UNCHECKED),
        ({"kind": "best", "classifiers": ["svm"]}, "Not in this run: svm", UNCHECKED),
        ({"kind": "gain", "above": 0.04}, "+0.050 ± 0.000 against SMOTE", HOLDS),
        ({"kind": "gain", "above": 0.06}, "+0.050", FAILS),
        ({"kind": "gain", "above": 0.06, "metrics": ["gmean", "auc"]}, "+0.100", HOLDS),
        ({"kind": "smallest_gain", "against": "smote"}, "KNN: SMOTE", HOLDS),
        ({"kind": "smallest_gain", "against": "none"}, "KNN: SMOTE", FAILS),
        ({"kind": "largest_gain", "metric": "f1"}, "F1 +0.300", HOLDS),
        ({"kind": "largest_gain", "metric": "auc", "metrics": ["f1"]}, "AUC +0.150", FAILS),
        ({"kind": "slower", "against": "smote"}, "3.00 ± 0.00 times", HOLDS),
        ({"kind": "slower", "against": "none"}, "0.50", FAILS),
        ({"kind": "untestable", "reason": "No data."}, "No data.", UNCHECKED),
    ],
)
def test_claims_by_hand(claim, ours, verdict):
    manifest, scores = make_run(score=level, focus="ours")
    scores["f1"] *= 2
    scores["resample_seconds"] = scores["method"].map({"none": 6.0, "smote": 1.0, "ours": 3.0})
    metrics = {} if claim["kind"] in ("slower", "untestable") else {"metrics": ["gmean"]}
    result = check_claim(in_memory(manifest, scores), {"text": ""} | metrics | claim)
    assert ours in result[0]
    assert result[1] == verdict


def test_sweeps(tmp_path):
    datasets, slopes = swept("pool", "overlap", [0.5, 0.0, 1.0]), {"dp": 0.1, "svm": 0.4}

    def score(cell):
        overlap = datasets[cell.dataset]["swept"]["overlap"]
        return 0.8 - slopes[cell.classifier] * overlap + 0.1 * cell.seed

    run = run_of(tmp_path, *make_run(datasets, ["none"], list(slopes), score=score, focus="dp"))
    plot, table = make_output(run, "x", {"kind": "sweep", "x": "overlap"})
    line = plot.paint().axes[0].lines[1]
    np.testing.assert_allclose(line.get_xydata(), [[0, 0.85], [0.5, 0.65], [1, 0.45]])
    np.testing.assert_allclose(table.data["sd"], 0.1 / 2**0.5)
    assert "count as one" in findings(with_focus(run, None))[0]

    def verdict(**claim):
        return check_claim(run, {"text": "", "x": "overlap", "metrics": ["recall"]} | claim)[1]

    assert verdict(kind="trend", goes="down") == verdict(kind="most_robust") == HOLDS
    assert verdict(kind="trend", goes="up") == FAILS
    assert verdict(kind="trend", goes="down", where={"overlap": [0, 0.8]}) == UNCHECKED


def test_a_swept_part_is_drawn_once_even_if_no_output_names_it(tmp_path):
    write(tmp_path / "sensitivity_k", *make_run(methods=swept("ours", "k", [3, 5]), focus="ours"))
    scores = {"gmean": {"kind": "scores"}}
    named = {"mine": {"kind": "sweep", "part": "sensitivity_k", "x": "k"}}
    for outputs, name in ((scores, "sensitivity_k"), (scores | named, "mine")):
        run = run_of(tmp_path, *make_run(outputs=outputs, parts={"sensitivity_k": []}))
        plots = [item for item in make_items(run) if isinstance(item, Plot)]
        assert [plot.name for plot in plots if plot.section == "Results"] == [name]


@pytest.mark.parametrize(
    ("group", "spec", "message"),
    [
        ("outputs", {"kind": "score"}, "did you mean 'scores'"),
        ("outputs", {"kind": "scores", "metrc": "f1"}, "did you mean 'metric'"),
        ("outputs", {"kind": "gain", "metrics": ["gmeen"]}, "did you mean 'gmean'"),
        ("outputs", {"kind": "gain", "metrics": "f1"}, "metrics: must be a list"),
        ("outputs", {"kind": "sweep"}, "x: this key is required"),
        ("outputs", {"kind": "scores", "part": "figur"}, "did you mean 'figure'"),
        ("outputs", {"kind": "resampling", "exhibit": "toy"}, "unknown exhibit"),
        ("outputs", PUBLISHED | {"values": {"smote": [0.1]}}, "1 values for 2 columns"),
        ("outputs", {"metric": "f1"}, "needs a kind"),
        ("outputs", {"kind": "gain", "metrics": []}, "metrics: must not be empty"),
        ("outputs", {"kind": "scores", "across": "pipelines"}, "across: must be 'method'"),
        ("outputs", {"kind": "scores", "pipelines": [{"method": "a"}]}, "classifier: this key"),
        ("outputs", {"kind": "statistics", "test": "t"}, "'nemenyi' or 'bayesian'"),
        ("outputs", {"kind": "statistics", "rope": 0.1}, "only 'test: bayesian'"),
        ("outputs", {"kind": "statistics", "test": "bayesian", "rope": -1}, "rope: must be"),
        ("outputs", PUBLISHED | {"columns": [{"classifier": "c", "metric": "f2"}]}, "'f2'"),
        ("outputs", PUBLISHED | {"causes": [{"method": "ours"}]}, "text: this key"),
        ("claims", {"kind": "bets", "text": "It wins."}, "did you mean 'best'"),
        ("claims", {"kind": "best", "metrics": ["f1"]}, "text: this key is required"),
    ],
)
def test_mistakes_are_refused(group, spec, message):
    with pytest.raises(ResultError, match=message):
        check_outputs(Config(**{group: {"mine": spec}}, parts={"figure": []}))


def test_an_output_name_cannot_be_a_path():
    with pytest.raises(ResultError, match="cannot be stored"):
        check_outputs(Config(outputs={"../x": {"kind": "scores"}}))
