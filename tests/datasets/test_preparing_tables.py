import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from imbench.datasets import (
    DataError,
    Dataset,
    duplicate_groups,
    from_arrays,
    from_table,
    make_encoder,
    read_features,
)
from imbench.datasets.io import grid
from imbench.datasets.limits import MAX_CATEGORIES

N = 200
X = np.random.default_rng(0).normal(size=(N, 3))
RARE = np.arange(N) % 5 == 0


def table(**columns):
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], **columns, "churn": RARE})


def notes(data):
    return " ".join(data.notes)


@pytest.mark.parametrize(
    ("rare", "common"), [(0, 1), (1, 2), (1.0, -1.0), ("no", "yes"), (False, True), ("-", "+")]
)
def test_the_rarer_label_is_positive_unless_told(rare, common):
    y = [rare if flag else common for flag in RARE]
    assert np.array_equal(from_arrays(X, y).y, RARE)
    assert np.array_equal(from_arrays(X, y, positive=common).y, ~RARE)
    assert np.array_equal(from_arrays(X, y, positive=str(common).upper()).y, ~RARE)


def test_of_equally_common_labels_the_last_is_positive():
    assert from_arrays(X[:4], [10, 9, 9, 10]).y.tolist() == [1, 0, 0, 1]


def test_three_labels_are_listed_with_their_counts():
    y = ["a"] * 150 + ["b"] * 40 + ["c"] * 10
    assert "3 classes: a (150), b (40), c (10)" in notes(from_arrays(X, y))
    assert from_arrays(X, y, positive="c").y.sum() == 10
    assert from_arrays(X, y, positive=["b", "c"]).y.sum() == 50


@pytest.mark.parametrize(
    "form", [X.tolist(), np.asfortranarray(X), X.astype(object), csr_array(X), pd.DataFrame(X)]
)
def test_any_container_gives_the_same_content(form):
    y = pd.Series(RARE, index=np.arange(N)[::-1])
    data = from_arrays(form, y)
    assert np.array_equal(data.X, X)
    assert np.array_equal(data.y, RARE)
    assert read_features(form, data).equals(data.X)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: from_table(table(), target="chrun"), "did you mean 'churn'"),
        (lambda: from_table(table(), group="ward"), "unknown column 'ward'"),
        (lambda: from_table(table(), target="churn", group="churn"), "both"),
        (lambda: from_table(table(), target="a"), "columns with two values: churn"),
        (lambda: from_table(table(), positive="maybe"), r"no label 'maybe'.*True \(40\)"),
        (lambda: from_table(table(ward=1), group="ward"), "all rows have the same"),
        (lambda: from_table(table(a=1, b=range(N))), "no feature remains"),
        (lambda: from_arrays(X, np.ones(N)), r"only one class, 1 \(200\)"),
        (lambda: from_arrays(X, [None] * N), "no labels"),
        (lambda: from_arrays(X, RARE[1:]), "one value per row"),
        (lambda: from_arrays(X[:, 0], RARE), "shape"),
        (lambda: from_arrays("data.csv", RARE), "not a table"),
        (lambda: from_arrays([], []), "no rows"),
        (lambda: from_arrays(np.where(X > 2, np.inf, X), RARE), "infinite"),
    ],
)
def test_bad_input_gets_a_message(attempt, message):
    with pytest.raises(DataError, match=message):
        attempt()


def test_rows_without_a_label_are_left_out_and_counted():
    given = table().assign(churn=np.where(RARE, "yes", "no"))
    given.loc[[1, 2], "churn"] = [None, "n/a"]
    before = given.copy()
    data = from_table(given)
    assert np.array_equal(data.X["a"], np.delete(X[:, 0], [1, 2]))
    assert data.source_rows.tolist() == [0, *range(3, N)]
    assert "want of a label: 2" in notes(data)
    assert "40 positive (20.2%) and 158 negative" in notes(data)
    assert given.equals(before)


def test_identifiers_and_constants_go_and_honest_columns_stay():
    rng = np.random.default_rng(1)
    leave = {
        "n": rng.permutation(N) + 1000,
        "CustomerID": rng.integers(0, 10**9, N),
        "email": [f"user{i}@example.org" for i in range(N)],
        "site": "north",
        "empty": np.nan,
    }
    keep = {
        "paid": np.sort(rng.choice(10**6, N, replace=False)),
        "store_id": rng.integers(0, 5, N),
        "ticked": np.where(rng.random(N) < 0.3, "x", None),
    }
    data = from_table(table(**leave, **keep))
    assert list(data.X) == ["a", "b", *keep]
    assert "constant or empty: site, empty" in notes(data)
    assert "identifiers or free text: n, CustomerID, email" in notes(data)


def test_columns_that_give_the_label_away():
    data = from_table(
        table(
            status=np.where(RARE, "gone", "here"),
            days_since_leaving=np.where(RARE, X[:, 2], np.nan),
            refund=RARE * 10 + X[:, 2],
            reason=np.where(RARE, np.resize(["price", "moved"], N), np.resize(["ok", "new"], N)),
        )
    )
    assert list(data.X) == ["a", "b", "refund", "reason"]
    assert "restating it: status, days_since_leaving" in notes(data)
    assert "nearly give the label away: refund, reason" in notes(data)
    assert "label away" not in notes(from_table(table()))


def test_copies_do_not_inflate_the_score_of_noise():
    rows = np.concatenate([np.arange(N), np.repeat(np.flatnonzero(RARE), 3)])
    data = from_table(table(id=np.arange(N)).iloc[rows])
    assert np.array_equal(data.groups, rows)
    assert "Duplicate rows: 120" in notes(data)

    def score(folds, groups):
        model = KNeighborsClassifier(1)
        return cross_val_score(model, data.X, data.y, groups=groups, cv=folds, scoring="roc_auc")

    assert score(StratifiedKFold(5, shuffle=True, random_state=0), None).mean() > 0.8
    assert score(StratifiedGroupKFold(5), data.groups).mean() < 0.6


def test_the_users_groups_are_kept_despite_copies():
    features = X[[0, 1, 2, 0, 3, 4, 5]]
    members = ["ann", "ann", "bo", "bo", "cy", None, None]
    data = from_arrays(features, [0, 1, 0, 0, 1, 0, 0], groups=members)
    assert data.groups.tolist() == [0, 0, 1, 1, 2, 3, 4]
    assert duplicate_groups(data).tolist() == data.groups.tolist()
    assert data.grouped_by == "groups"
    assert "duplicate in another group: 1" in notes(data)
    assert from_arrays(X, RARE).groups is None


@pytest.mark.parametrize("n_columns", [1, 4, 8, 12])
@pytest.mark.parametrize("agreement", [0.5, 0.9])
def test_natural_repeats_of_yes_no_columns_are_not_grouped(n_columns, agreement):
    rng = np.random.default_rng(n_columns)
    y = rng.random(2000) < 0.1
    flags = (rng.random((2000, n_columns)) < agreement) == y[:, None]
    assert duplicate_groups(Dataset(pd.DataFrame(flags), y)) is None


def test_repeats_of_one_category_column_are_natural():
    states = np.random.default_rng(0).integers(100, size=2000)
    assert from_arrays([[f"s{state}"] for state in states], np.resize(RARE, 2000)).groups is None


def test_copies_are_found_among_many_yes_no_columns():
    flags = np.random.default_rng(0).random((N, 25)) < 0.5
    rows = np.tile(np.arange(N), 6)
    assert np.array_equal(duplicate_groups(Dataset(pd.DataFrame(flags[rows]), RARE[rows])), rows)


def test_the_hash_follows_values_and_nothing_else():
    frame = pd.DataFrame({"n": [0.0, np.nan], "t": ["a", None], "d": pd.to_datetime([0, 10**9])})
    y = np.array([0, 1])
    restored = frame.assign(n=[-0.0, -np.nan]).astype({"t": "category", "d": "datetime64[s]"})
    same = Dataset(restored.add_prefix("x"), y.astype(np.int8))
    assert same.content_hash == Dataset(frame, y).content_hash
    others = [
        Dataset(frame, y),
        Dataset(frame, 1 - y),
        Dataset(frame, y, groups=y),
        Dataset(frame.assign(n=[5e-324, np.nan]), y),
        Dataset(frame.assign(t=["b", None]), y),
    ]
    assert len({data.content_hash for data in others}) == len(others)


def test_the_encoder_is_the_identity_on_complete_numbers():
    frame = pd.DataFrame(X).add_prefix("x").assign(count=np.arange(N), constant=0.0)
    assert np.array_equal(make_encoder(frame).fit_transform(frame), frame.to_numpy())


def test_the_encoder_learns_from_training_rows_only():
    frame = pd.DataFrame(
        {
            "city": pd.Categorical(["b", "a", None, "new", "a"]),
            "size": [1, 3, np.nan, np.nan, 100],
            "flag": pd.array([True, True, False, None, False]),
            "day": pd.to_datetime(["1970-01-02", "1970-01-04", None, None, "1970-01-11"]),
            "late_number": [np.nan] * 3 + [np.nan, 7],
            "late_text": pd.array([None] * 4 + ["x"], dtype="str"),
        }
    )
    encoder = pickle.loads(pickle.dumps(clone(make_encoder(frame)).fit(frame[:3])))
    encoded = encoder.transform(frame[3:])
    assert encoded.dtype == np.float64
    # size, flag, day, late_number; city missing, a, b; late_text missing
    assert encoded.tolist() == [[2, 1, 2, 0, 0, 0, 0, 1], [100, 0, 10, 7, 0, 1, 0, 0]]


def test_a_text_column_with_50000_values_stays_narrow(monkeypatch):
    given = pd.DataFrame({"shop": [f"s{i // 2}" for i in range(100_000)]})
    given["size"] = np.random.default_rng(0).normal(size=len(given))
    y = np.arange(len(given)) % 7 == 0
    data = from_arrays(given, y)
    assert make_encoder(data.X).fit_transform(data.X).shape == (100_000, 1 + MAX_CATEGORIES)
    assert "pooled" in notes(data)
    monkeypatch.setattr(grid, "MAX_ENCODED_COLUMNS", MAX_CATEGORIES)
    with pytest.raises(DataError, match="a column per category, the data take 33 columns"):
        from_arrays(given, y)
