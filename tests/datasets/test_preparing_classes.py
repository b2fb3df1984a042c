import numpy as np
import pandas as pd
import pytest

from imbench.datasets import DataError, from_arrays, from_table, read_table

N = 120
X = np.random.default_rng(0).normal(size=(N, 3))


def labels(*pairs):
    return [label for label, count in pairs for _ in range(count)]


@pytest.mark.parametrize(
    "names", [(10, 9, -1), ("b", "a", "C"), (2.0, 0.5, 1.0), ("AA", "Aa", "aa")]
)
def test_more_labels_are_coded_as_numpy_sorts_them(names):
    y = labels(*zip(names, (70, 30, 20), strict=True))
    data = from_arrays(X, pd.Categorical(y) if "Aa" in names else y)
    classes, codes = np.unique(y, return_inverse=True)
    assert data.classes == tuple(classes.tolist())
    assert [type(label) for label in data.classes] == [type(names[0])] * 3
    assert np.array_equal(data.y, codes)


@pytest.mark.parametrize(("common", "rare"), [(1, 0), ("0", "1"), ("No", "Yes"), (True, False)])
def test_two_classes_keep_their_type_and_spelling(common, rare):
    data = from_arrays(X, labels((common, 100), (rare, 20)))
    assert repr(data.classes) == repr((common, rare))


def test_the_commonest_spelling_names_a_class():
    data = from_arrays(X, labels(("no", 100), ("yes ", 2), ("Yes", 18)))
    assert data.classes == ("no", "Yes")
    assert data.y.sum() == 20


def test_several_labels_in_one_class_are_joined():
    data = from_arrays(X, labels(("a", 70), ("b", 30), ("c", 20)), positive="c")
    assert data.classes == ("a, b", "c")


def test_a_count_is_refused_with_the_ways_out():
    table = pd.DataFrame(X).add_prefix("x").assign(bugs=labels((0, 110), (1, 7), (2, 2), (5, 1)))
    with pytest.raises(DataError, match=r"count.*positive=\">0\".*categorical=\['bugs'\]"):
        from_table(table)
    above = from_table(table, positive=">0")
    assert np.array_equal(above.y, table["bugs"] > 0)
    assert above.classes == (0, ">0")
    assert from_table(table, positive=">= 2").y.sum() == 3
    assert from_table(table, categorical=["bugs"]).classes == (0, 1, 2, 5)
    with pytest.raises(DataError, match="no label"):
        from_table(table, positive=">5")


def test_a_quantity_is_refused_but_one_tiny_class_is_not():
    with pytest.raises(DataError, match="quantity"):
        from_arrays(X, X[:, 0])
    assert from_arrays(X, labels((0, 100), (1, 18), (2, 2))).classes == (0, 1, 2)


def test_a_label_that_looks_like_a_condition_is_a_label():
    data = from_arrays(X, labels(("NO", 70), (">30", 30), ("<30", 20)), positive=">30")
    assert data.y.sum() == 30


def test_classes_are_dropped_and_merged():
    y = labels(("a", 60), ("b", 2), ("c", 30), ("d", 25), ("e", 3))
    data = from_arrays(X, y, drop_classes=["b"], merge_classes={"Other": ["d", "e"]})
    assert data.classes == ("Other", "a", "c")
    assert data.y.tolist() == labels((1, 60), (2, 30), (0, 28))
    assert data.source_rows.tolist() == [*range(60), *range(62, N)]
    assert np.array_equal(data.X, X[data.source_rows])
    assert from_arrays(X, y, merge_classes={"c": ["b", "d", "e"]}).classes == ("a", "c")
    with pytest.raises(DataError, match="no label 'z'"):
        from_arrays(X, y, drop_classes=["z"])
    with pytest.raises(DataError, match="twice"):
        from_arrays(X, y, drop_classes=["b"], merge_classes={"x": ["b", "e"]})


def test_a_dash_is_a_class_in_the_target_and_missing_in_a_feature(tmp_path):
    table = pd.DataFrame({"size": X[:, 0], "town": np.resize(["Ayr", "Ely", "-"], N)})
    table.assign(attack=labels(("-", 100), ("probe", 20))).to_csv(tmp_path / "t.csv", index=False)
    data = from_table(read_table(tmp_path / "t.csv"))
    assert data.classes == ("-", "probe")
    assert data.X["town"].isna().sum() == N / 3


def test_a_guessed_target_is_called_a_guess():
    table = pd.DataFrame({"sick": X[:, 0] > 1, "dose": X[:, 1], "sex": X[:, 2] > 0})
    assert "'sex' is a guess. Other columns with two values: sick" in from_table(table).notes[0]
    assert "guess" not in " ".join(from_table(table, target="sex").notes)


def test_a_column_named_as_the_target_outranks_a_last_column_of_flags():
    table = pd.DataFrame({"class": np.resize(list("abc"), N), "dose": X[:, 1], "sex": X[:, 2] > 0})
    assert from_table(table).target == "class"


def test_three_classes_restated_are_left_out():
    y = labels(("a", 70), ("b", 30), ("c", 20))
    table = pd.DataFrame({"dose": X[:, 0], "again": pd.factorize(pd.Series(y))[0], "y": y})
    assert list(from_table(table).X) == ["dose"]


def test_control_characters_in_labels_are_escaped():
    data = from_arrays(X, pd.Categorical(labels(("a", 70), ("b", 30), ("\x1b[2J", 20))))
    assert all(note.isprintable() for note in data.notes)
