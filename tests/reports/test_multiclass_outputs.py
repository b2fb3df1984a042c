import numpy as np
import pytest
from made_up import in_memory, make_multiclass, make_run, write

from imbench.reports import read_results
from imbench.reports.analysis.run import Run
from imbench.reports.outputs import make_output, planned_outputs

CLASSES = {"common": 20, "middling": 8, "rare": 4}


def matrix(cell):
    """Without a method the rare class is never found; with one, in the second fold only."""
    found = cell.fold if cell.method == "smote" else 0
    return [[9, 1, 0], [1, 3, 0], [2 - found, 0, found]]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    manifest, scores = make_run(["two", "three", "too"], ["none", "smote"], seeds=[0])
    manifest["config"]["datasets"]["two"]["positive"] = 0
    for name in ("three", "too"):
        make_multiclass(manifest, scores, name, CLASSES, matrix)
    return Run.of(read_results(write(tmp_path_factory.mktemp("run"), manifest, scores)))


def texts(table):
    return [[cell.text for cell in row] for row in table.cells]


def test_recall_of_each_class(run):
    worst, each = make_output(run, "x", {"kind": "recalls"})
    assert texts(worst) == [["THREE", "0.000", "0.250"], ["TOO", "0.000", "0.250"]]
    assert texts(each)[:3] == [
        ["THREE", "common", "20", "0.900", "0.900"],
        ["", "middling", "8", "0.750", "0.750"],
        ["", "rare", "4", "0.000", "0.250"],
    ]


def test_confusion_matrices_are_summed_over_the_folds(run):
    table, *plots = make_output(run, "x", {"kind": "confusion"})
    assert [plot.name for plot in plots] == ["x_three", "x_too"]
    assert texts(table)[0] == ["THREE", "SMOTE + KNN", "rare as common", "0.75"]
    counts = table.data.query("dataset == 'too' and method == 'smote'")
    summed = counts.pivot(index="true", columns="predicted", values="rows").fillna(0)
    np.testing.assert_array_equal(summed, [[18, 2, 0], [2, 6, 0], [3, 0, 1]])


def test_a_zero_gmean_is_explained(run):
    notes = " ".join(make_output(run, "x", {"kind": "scores"})[0].notes)
    assert "one class is never recalled" in notes
    assert "in 6 of 12 folds" in notes
    assert "THREE (class rare) and TOO (class rare)" in notes


def test_the_data_set_table_counts_classes(run):
    (table,) = make_output(run, "x", {"kind": "datasets"})
    assert table.header[3:6] == ["Classes", "Smallest class", "Largest class"]
    assert texts(table)[:2] == [
        ["TWO", "50", "4", "2", "10", "40", "4.00", "0"],
        ["THREE", "32", "4", "3", "4", "20", "5.00", ""],
    ]


def test_default_outputs_follow_the_classes(run):
    def kinds(datasets):
        planned = {spec["kind"] for _, spec in planned_outputs(run.only("dataset", datasets))}
        return planned & {"curves", "recalls", "confusion"}

    assert kinds(["two"]) == {"curves"}
    assert kinds(["three"]) == {"recalls", "confusion"}
    assert kinds(["two", "three"]) == {"curves", "recalls", "confusion"}


def test_a_damaged_matrix_is_reported():
    manifest, scores = make_run(["three"], ["none"])
    make_multiclass(manifest, scores, "three", CLASSES, matrix)
    scores.loc[0, "confusion"] = "[[1, 2]]"
    (item,) = make_output(in_memory(manifest, scores), "x", {"kind": "recalls"})
    assert "damaged" in item.notes[0]
