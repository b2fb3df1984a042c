import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import RepeatedStratifiedKFold

from imbench.datasets import (
    DataError,
    Dataset,
    DatasetEntry,
    build,
    entries_for_path,
    expand_one_vs_rest,
    find_families,
    from_arrays,
    from_table,
)

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "a": RNG.normal(size=60).round(2),
        "flat": 1.0,
        "b": RNG.choice(["M", "F", "I"], 60),
        "Class": np.resize(["positive", "negative", "negative"], 60),
    }
).iloc[[*range(60), 0, 0, 1, 7]]


def write_keel(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        "@relation toy\n@attribute a real [-9, 9]\n@attribute flat real [1, 1]\n"
        "@attribute b {M, F, I}\n@attribute Class {positive, negative}\n"
        "@inputs a, flat, b\n@outputs Class\n@data\n" + rows.to_csv(index=False, header=False)
    )


def write_partitions(folder, stem, n_splits, n_repeats=1):
    cv = RepeatedStratifiedKFold(n_splits=n_splits, n_repeats=n_repeats, random_state=0)
    files = []
    for fold, split in enumerate(cv.split(TABLE, TABLE["Class"]), start=1):
        files.append([TABLE.iloc[rows[::-1]] for rows in split])
        for part, rows in zip(("tra", "tst"), files[-1], strict=True):
            write_keel(folder / f"{stem}-{fold}{part}.dat", rows)
    return files


def three_wines():
    X, y = load_wine(return_X_y=True, as_frame=True)
    return Dataset(X, y.to_numpy(), classes=("barolo", "grignolino", "barbera"))


@pytest.mark.parametrize(
    ("scheme", "n_splits", "n_repeats"),
    [("5", 5, 1), ("10", 10, 1), ("5dobscv", 5, 1), ("5x2", 2, 5)],
)
def test_partitions_are_one_data_set_with_the_files_as_folds(tmp_path, scheme, n_splits, n_repeats):
    files = write_partitions(tmp_path / "unpacked", f"toy-0_vs_3-5-{scheme}", n_splits, n_repeats)
    write_keel(tmp_path / "toy-0_vs_3-5.dat", TABLE)
    ((name, entry),) = entries_for_path(tmp_path).items()
    data = build(DatasetEntry.model_validate_json(entry.model_dump_json()), folder=tmp_path, seed=0)
    assert name == "toy-0_vs_3-5"
    assert len(data.y) == len(TABLE)
    assert data.groups is None
    for fold, pair in zip(data.folds, files, strict=True):
        assert sorted(np.concatenate(fold)) == list(range(len(TABLE)))
        for rows, file in zip(fold, pair, strict=True):
            assert data.X.iloc[rows].to_numpy().tolist() == file.iloc[:, :3].to_numpy().tolist()
            assert np.array_equal(data.y[rows], file["Class"] == "positive")
    assert set(np.bincount(np.concatenate([test for _, test in data.folds]))) == {n_repeats}


def test_a_missing_partition_is_refused(tmp_path):
    write_partitions(tmp_path, "toy-5", 5)
    (tmp_path / "toy-5-3tst.dat").unlink()
    with pytest.raises(DataError, match="lacks its test file"):
        entries_for_path(tmp_path)
    (tmp_path / "toy-5-3tra.dat").unlink()
    with pytest.raises(DataError, match="4 of the 5 folds"):
        entries_for_path(tmp_path)


def test_a_folder_gives_its_data_files_by_stem(tmp_path):
    with pytest.raises(DataError, match="no data file"):
        entries_for_path(tmp_path)
    for name in ("b.v2.csv", "a.csv.gz", "README.txt", "a-names.txt", ".hidden.csv", "plot.png"):
        (tmp_path / name).touch()
    assert list(entries_for_path(tmp_path)) == ["a", "b.v2"]
    (tmp_path / "a.arff").touch()
    with pytest.raises(DataError, match="both be named 'a'"):
        entries_for_path(tmp_path)


def test_a_test_file_gets_the_training_types_and_decides_nothing(tmp_path):
    train = TABLE[:60].assign(code=np.resize(["01", "02", "x", "x"], 60))
    test = train[train["Class"] == "positive"].iloc[[*range(20)] * 2].assign(code="01", b="m")
    train.to_csv(tmp_path / "train.csv", index=False)
    test.iloc[:, ::-1].to_csv(tmp_path / "test.csv", index=False)
    data = build(DatasetEntry(file="train.csv", test_file="test.csv"), folder=tmp_path, seed=0)
    assert [rows.tolist() for rows in data.folds[0]] == [list(range(60)), list(range(60, 100))]
    assert data.classes == ("negative", "positive")  # the rarer label of the training rows
    assert data.X[["b", "code"]][60:].drop_duplicates().to_numpy().tolist() == [["M", "01"]]


def test_a_leak_in_the_training_rows_is_found_whatever_the_test_rows_hold():
    train = TABLE.assign(leak=TABLE["Class"] == "positive")
    assert "leak" not in from_table(train, test=train.assign(leak=False)).X


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (TABLE.drop(columns="a"), "test rows lack the column 'a'"),
        (TABLE.assign(a="tall"), "held numbers"),
        (TABLE.assign(Class="positive."), "no training row has: 'positive.'"),
        (TABLE.assign(Class=None), "no labelled row"),
    ],
)
def test_test_rows_that_do_not_fit_are_refused(test, message):
    with pytest.raises(DataError, match=message):
        from_table(TABLE, test=test)


def test_one_vs_rest_makes_a_family_without_the_tiny_classes(tmp_path):
    labels = np.repeat(["big", "a/b", "mid", "tiny"], [35, 15, 10, 4])
    TABLE.assign(Class=labels).to_csv(tmp_path / "t.csv", index=False)
    family = expand_one_vs_rest("t", DatasetEntry(file="t.csv", one_vs_rest=True), tmp_path)
    assert list(family) == ["t_a_b_vs_rest", "t_big_vs_rest", "t_mid_vs_rest"]
    for entry, label in zip(family.values(), ("a/b", "big", "mid"), strict=True):
        data = build(entry, folder=tmp_path, seed=0)
        assert np.array_equal(data.y, labels == label)
        assert (entry.family, entry.one_vs_rest) == ("t", False)
        assert "tiny (4)" in data.notes[-1]


def test_an_entry_revises_the_dataset_of_its_loader(tmp_path):
    entry = DatasetEntry(loader={"_target_": f"{__name__}.three_wines"}, drop=["hue"])
    data = build(
        expand_one_vs_rest("w", entry, tmp_path)["w_barbera_vs_rest"], folder=tmp_path, seed=0
    )
    assert np.array_equal(data.y, three_wines().y == 2)
    assert data.X.equals(three_wines().X.drop(columns="hue"))


def test_cuts_of_one_source_are_a_family():
    rng = np.random.default_rng(1)
    source = pd.DataFrame(rng.integers(1, 100, (200, 5)) / 100).assign(rare=np.arange(200) > 195)
    y = np.arange(200) % 4 == 0

    def answers(names):
        return from_arrays(pd.DataFrame(rng.random((200, 5)) < 0.5, columns=list(names)), y)

    datasets = {
        "whole": from_arrays(source, y),
        "other": from_arrays(rng.integers(1, 100, (200, 5)) / 100, y),
        "cut": from_arrays(source[:90].add_prefix("x").iloc[:, ::-1], y[1:91]),
        "lost_points": from_arrays(source.iloc[100:180, :5] * 100, y[:80]),
        "survey": answers("abcde"),
        "another_survey": answers("vwxyz"),
    }
    assert find_families(datasets) == dict.fromkeys(["whole", "cut", "lost_points"], "whole")
