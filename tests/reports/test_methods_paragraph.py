import pytest
from made_up import in_memory, make_run

from imbench.reports.methods_paragraph import methods_paragraph
from imbench.reports.outputs import make_output


def paragraph(facts=None, entry=None, protocol=None, **config):
    """``facts`` and ``entry`` change the first of two data sets."""
    manifest, scores = make_run(["a", "b"], folds=5, seeds=[0], **config)
    for recorded in manifest["datasets"].values():
        recorded["folds"] = 5
    manifest["datasets"]["a"] |= facts or {}
    manifest["config"]["datasets"]["a"] |= entry or {}
    manifest["config"]["protocol"] |= protocol or {}
    return methods_paragraph(in_memory(manifest, scores))


def test_a_plain_run_claims_nothing_more():
    text = paragraph()
    assert "Scores come from stratified 5-fold cross-validation." in text
    assert "across data sets by mean ranks and by two-sided Wilcoxon" in text
    for untrue in ("related", "one side", "training rows only", "took", "paper", "left out"):
        assert untrue not in text


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"facts": {"grouped": "duplicates"}}, "grouped 5-fold cross-validation (on A)"),
        ({"facts": {"grouped": "duplicates"}}, "Identical rows were kept on one side"),
        ({"facts": {"grouped": "groups"}}, "one group were kept on one side of each split (on A)"),
        ({"facts": {"split": "given", "folds": 1}}, "1 train-test split given with the data"),
        ({"facts": {"split": "time", "folds": 3}}, "3 train-test splits in time order"),
        ({"facts": {"folds": 3}}, "cross-validation with 3 test folds (on A)"),
        (
            {
                "facts": {"folds": 15},
                "protocol": {"split": {"folds": 5, "repeats": 3, "repeat_up_to": 55}},
            },
            "repeated 3 times (on A). Scores come from stratified 5-fold cross-validation (on B)",
        ),
        (
            {"protocol": {"split": {"splitter": {"_target_": "x.KFold", "n_splits": 5}}}},
            "5 train-test splits made by KFold(n_splits=5).",
        ),
        ({"protocol": {"split": {"test_size": 0.125}}}, "12.5% of the rows for testing"),
        ({"protocol": {"many_categories": "target"}}, "or target-encoded"),
        ({"protocol": {"many_categories": "pool"}}, "pooled"),
        ({"entry": {"label_noise": 0.1}}, "only, 10% of each smaller class's rows swapped labels"),
        ({"facts": {"classes": {"x": 1, "y": 2, "z": 3}}}, "more than two classes (on A), G-mean"),
        ({"outputs": {"x": {"kind": "statistics", "test": "nemenyi"}}}, "and by the Iman-Dav"),
    ],
)
def test_each_protocol_is_described(changes, words):
    assert words in paragraph(**changes)


def test_related_sets_are_mentioned_only_if_there_are_any():
    datasets = {"a": {"family": "f"}, "b": {"family": "f"}, "c": {}}
    assert "counting related ones once" in methods_paragraph(in_memory(*make_run(datasets)))


def test_versions_origins_and_notes():
    manifest, scores = make_run(["a"], seeds=[0])
    manifest["versions"]["xgboost"] = "3.1"
    manifest["origins"] = {"published": {"command": "", "versions": {"scikit-learn": "1.6"}}}
    manifest["notes"] = ["Two data sets were left out."]
    scores["origin"] = scores["method"].map({"none": "published", "smote": "published", "ours": ""})
    assert methods_paragraph(in_memory(manifest, scores)).endswith(
        "We computed 2 cells with python 3.11, scikit-learn 1.9 and xgboost 3.1. We took 4 cells "
        "from the run 'published', which used scikit-learn 1.6. Two data sets were left out."
    )


@pytest.mark.parametrize("kind", ["scores", "datasets"])
@pytest.mark.parametrize(
    ("focus", "paper_of", "noted"),
    [("ours", "ours", True), ("ours", None, False), ("smote", "ours", False)],
)
def test_only_a_papers_own_tables_speak_of_the_paper(kind, focus, paper_of, noted):
    datasets = {"a": {"named_in_paper": True}, "b": {"named_in_paper": False}}
    run = in_memory(*make_run(datasets, focus=focus))
    (table,) = make_output(run, "x", {"kind": kind, "paper_of": paper_of})
    assert ("Our choice of data, not named in the paper: b." in table.notes) == noted
