import numpy as np
import pytest
from made_up import in_memory, make_run, set_status, with_focus

from imbench.reports.analysis.run import Unavailable
from imbench.reports.findings import findings
from imbench.reports.items import Plot, Table, Text
from imbench.reports.kinds.claims import HOLDS, UNCHECKED, check_claim
from imbench.reports.kinds.verdict import verdict
from imbench.reports.outputs import check_outputs, make_items, make_output

METHODS = {"none": 0.5, "weights": 0.7, "smote": 0.6, "ours": 0.7}
CLASSIFIERS = {"cart": 0.0, "knn": -0.05, "boost": 0.4}


def mixed_run(sets=12, lead=0.0, classifiers=CLASSIFIERS, **config):
    """Ours is 0.01 above or below its level by turns. KNN takes no weights, and BOOST nothing."""

    def score(cell):
        wobble = lead + (-1) ** int(cell.dataset[1:]) * 0.01 if cell.method == "ours" else 0
        return METHODS[cell.method] + CLASSIFIERS[cell.classifier] + wobble

    names = [f"d{i}" for i in range(sets)]
    manifest, scores = make_run(names, list(METHODS), list(classifiers), [0], 2, score, **config)
    set_status(scores, "classifier == 'boost' and method != 'none'", "skipped", "It resamples.")
    set_status(scores, "classifier == 'knn' and method == 'weights'", "skipped", "No weights.")
    return manifest, scores


def tables(run, **spec):
    return {item.name: item for item in make_output(run, "x", spec) if isinstance(item, Table)}


def test_a_standalone_classifier_joins_one_table_of_pipelines():
    run = in_memory(*mixed_run(sets=2))
    found = tables(run, kind="scores")
    assert list(found) == ["x_cart", "x_knn", "x_pipelines"]
    assert found["x_knn"].header[1:] == ["NONE", "SMOTE", "OURS"]
    assert found["x_pipelines"].header[1:] == [
        *("CART", "WEIGHTS + CART", "SMOTE + CART", "OURS + CART"),
        *("KNN", "SMOTE + KNN", "OURS + KNN", "BOOST"),
    ]
    mean_ranks = [float(cell.text) for cell in found["x_pipelines"].cells[-1][1:]]
    assert mean_ranks == [7, 2.5, 5, 2.5, 8, 6, 4, 1]
    assert not any("§" in note for table in found.values() for note in table.notes)
    assert tables(run, kind="statistics")["x_pipelines"].data["pipeline"][0] == "none+boost"
    (row,) = tables(run, kind="health")["x"].rows
    assert row[:3] == ["WEIGHTS with KNN and 3 more", "skipped", "16"]


def test_a_method_that_never_ran_is_named():
    run = in_memory(*mixed_run(sets=2, classifiers=["knn"]))
    assert findings(run)[-1] == "WEIGHTS was skipped in every cell. No weights."


def test_pipelines_can_be_listed_and_labelled():
    chosen = [
        {"method": "ours", "classifier": "cart", "label": "Mine with a tree"},
        {"method": "none", "classifier": "boost"},
        {"method": "weights", "classifier": "knn"},
    ]
    run = in_memory(*mixed_run(sets=2, focus="ours"))
    header = tables(run, kind="scores", pipelines=chosen)["x"].header
    assert header[1:] == ["Mine with a tree", "BOOST"]
    claim = {"kind": "gain", "text": "", "metrics": ["f1"], "above": -0.21}
    assert check_claim(run, claim | {"pipelines": chosen[:2]}) == ("−0.200 against BOOST", HOLDS)
    assert check_claim(run, claim | {"pipelines": chosen})[1] == UNCHECKED


def test_a_pair_that_fails_or_is_too_large_stays_a_column():
    manifest, scores = mixed_run(sets=2)
    manifest["config"]["classifiers"]["boost"]["max_rows"] = 5
    set_status(scores, "classifier == 'boost'", "skipped")
    set_status(scores, "classifier == 'knn' and method == 'smote'", "failed")
    labels = in_memory(manifest, scores).across("pipeline").contender_labels
    assert labels[-3:] == ["SMOTE + KNN", "OURS + KNN", "BOOST"]


def test_the_verdict_on_a_method_that_only_matches_class_weights():
    found = verdict(in_memory(*mixed_run(focus="ours")))
    assert found.headline == (
        "By G-mean, OURS + CART, the best pipeline with OURS, is in place 2 of 8 (shared) among "
        "all pipelines. OURS is no better than class weights."
    )
    cart, knn, pipelines, weights, _ = found.paragraphs
    assert "It beats SMOTE and NONE; ties with WEIGHTS; loses to no rival." in cart
    assert "It beats SMOTE and NONE; ties with no rival" in knn
    assert "the best of its 2 entries" in pipelines
    assert "ties with WEIGHTS + CART; loses to BOOST." in pipelines
    assert "with CART it is ahead on 6 and behind on 6 of 12" in weights


@pytest.mark.parametrize(
    ("sets", "lead", "words"),
    [
        (6, 0.05, "OURS is better than class weights with CART."),
        (6, -0.05, "OURS is no better than class weights, and worse with CART."),
        (5, 0.05, "too few to show whether OURS beats class weights"),
        (1, -0.05, "no better than class weights here, on too few data sets"),
    ],
)
def test_the_verdict_claims_only_what_the_data_sets_can_show(sets, lead, words):
    found = verdict(in_memory(*mixed_run(sets, lead, ["cart"], focus="ours")))
    assert words in found.headline
    assert "3 comparisons would need at least 7" in found.paragraphs[0]
    assert "It beats" not in found.paragraphs[0]


def test_the_focus_may_be_a_classifier():
    run = in_memory(*mixed_run())
    with pytest.raises(Unavailable, match="needs a focus"):
        verdict(run)
    found = verdict(with_focus(run, "boost"))
    assert found.headline == "By G-mean, BOOST is in place 1 of 8 among all pipelines."
    assert "ties with no rival; loses to no rival" in found.paragraphs[0]


def test_the_verdict_comes_first_and_counts_lost_cells():
    manifest, scores = mixed_run(sets=2, focus="ours")
    set_status(scores, "method == 'ours' and classifier == 'cart' and dataset == 'd0'", "failed")
    run = in_memory(manifest, scores)
    first = next(item for item in make_items(run) if item.section == "Summary")
    assert isinstance(first, Text)
    assert findings(run) == [first.title, *first.paragraphs]
    assert "a loss, for a failure or a timeout: OURS (on 1 of 2 data sets)" in first.paragraphs[0]
    assert first.paragraphs[-1] == "2 of 32 cells failed or timed out."


def test_many_small_wins_do_not_hide_a_significant_loss():
    def score(cell):
        place = int(cell.dataset)
        return 0.5 + (cell.method == "ours") * (1e-5 if place < 51 else -1e-3) * (1 + place)

    names = [str(place) for place in range(100)]
    run = in_memory(*make_run(names, ["smote", "ours"], seeds=[0], score=score, focus="ours"))
    assert "loses to SMOTE" in verdict(run).paragraphs[0]


def test_an_unbounded_metric_in_which_lower_is_better():
    metrics = {"cost/row": {"label": "Cost", "scorer": "x", "higher_is_better": False}}
    outputs = {"tests": {"kind": "statistics", "metric": "cost/row"}}
    manifest, scores = mixed_run(7, 0.05, ["cart"], metrics=metrics, focus="ours")
    scores["cost/row"] = 5000 * scores["gmean"]
    run = in_memory(manifest, scores)
    check_outputs(run.config.but(outputs=outputs))
    (table,) = (item for item in make_items(run) if item.name == "cost_row")
    assert [cell.text for cell in table.cells[0] if cell.bold] == ["2500.000 ± 0.000"]
    assert "loses to NONE, SMOTE and WEIGHTS" in verdict(run, "cost/row").paragraphs[0]
    bayesian = outputs["tests"] | {"test": "bayesian", "diagram": False}
    assert "Set 'rope'" in make_output(run, "x", bayesian)[0].notes[0]
    decisions = [row[-1].text for row in tables(run, **bayesian, rope=400)["x"].cells]
    assert decisions == ["worse", "worse", "equivalent"]


def test_nemenyi_and_bayesian_outputs():
    run = in_memory(*mixed_run(classifiers=["cart"], focus="ours"))
    ranks, _, diagram = make_output(run, "x", {"kind": "statistics", "test": "nemenyi"})
    # The critical value for four methods is 2.569, and the mean ranks are 1.5, 1.5, 3 and 4.
    distance = 2.569 * (4 * 5 / (6 * 12)) ** 0.5
    np.testing.assert_allclose(ranks.data["critical_difference"], distance, atol=1e-3)
    assert (ranks.data["p_nemenyi"] < 0.05).tolist() == [False, False, True, True]
    assert any("F(3, 33) = 99.00" in note for note in ranks.notes)
    spec = {"kind": "statistics", "test": "bayesian", "rope": 0.02}
    table, simplex = make_output(run, "x", spec)
    assert [row[-1].text for row in table.cells] == ["equivalent", "better", "better"]
    assert isinstance(diagram, Plot) and isinstance(simplex, Plot)


def test_data_sets_may_differ_in_their_folds():
    manifest, scores = make_run(folds=4)
    run = in_memory(manifest, scores[~scores.eval("dataset == 'a' and fold > 0")])
    assert run.summary("gmean").complete.all()
    assert "Means over 2 to 8 test folds" in tables(run, kind="scores")["x"].notes[0]
