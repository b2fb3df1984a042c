import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from imbench.datasets import (
    DataError,
    column_types,
    empty_frame,
    find_number_codes,
    find_time_column,
    from_arrays,
    from_table,
    make_encoder,
    read_features,
    read_table,
)
from imbench.datasets.prepare.groups import row_patterns

N = 400
RNG = np.random.default_rng(0)
Y = RNG.random(N) < 0.2
BASE = pd.DataFrame({"a": RNG.normal(size=N), "b": RNG.normal(size=N)})
DAYS = pd.date_range("2023-01-01", periods=N)
SHUFFLED = RNG.permutation(N)


def test_an_array_keeps_exactly_its_numbers():
    X = np.column_stack([SHUFFLED, np.zeros(N), np.sort(RNG.choice(10**6, N, replace=False)), BASE])
    assert np.array_equal(from_arrays(X, Y).complete_numbers, X)
    assert from_arrays(np.c_[np.arange(N), X], Y).identifiers == ("column_1",)
    assert np.array_equal(from_arrays(X, Y, drop=[0]).X, X[:, 1:])


@pytest.mark.parametrize(
    ("first", "is_identifier"),
    [
        (np.sort(RNG.choice(10**6, N, replace=False)), True),
        (10**6 + RNG.choice(10**6, N, replace=False), True),
        (100 * (1000 + RNG.choice(9000, N, replace=False)), False),
        (np.sort(RNG.integers(18, 90, N)), False),
    ],
)
def test_serial_numbers_in_a_file_without_a_header(tmp_path, first, is_identifier):
    table = pd.concat([pd.Series(first), BASE, pd.Series(Y.astype(int))], axis=1)
    table.to_csv(tmp_path / "t.data", header=False, index=False)
    data = from_table(read_table(tmp_path / "t.data"))
    assert data.identifiers == ("column_1",) * is_identifier
    assert data.X.shape[1] == 3 - is_identifier


def test_row_labels_are_identifiers(tmp_path):
    BASE.assign(y=Y).set_axis(SHUFFLED * 9).to_csv(tmp_path / "t.csv")
    data = from_table(read_table(tmp_path / "t.csv"))
    assert list(data.X) == ["a", "b"]
    assert len(data.identifiers) == 1


@pytest.mark.parametrize("values", [["AA", "Aa", "aa"], ["NA", "EU", "-"], ["1", "01", "2"]])
def test_declared_categories_stay_as_they_are(values):
    given = np.resize(values, N).tolist()
    data = from_arrays(BASE.assign(kind=pd.Categorical(given)), Y)
    assert data.X["kind"].tolist() == given
    assert read_features(data.X, data).equals(data.X)
    assert make_encoder(data.X).fit_transform(data.X).shape == (N, 5)


def test_letter_case_changes_neither_the_hash_nor_the_encoding():
    towns = pd.Series(np.resize(["Zug", "ayr", "Ely"], N))
    mixed, lower = (from_arrays(BASE.assign(town=t), Y) for t in (towns, towns.str.lower()))
    assert mixed.X["town"].tolist() == towns.tolist()
    assert mixed.content_hash == lower.content_hash
    encoded = make_encoder(mixed.X).fit_transform(mixed.X)[:, 2:]
    assert np.array_equal(encoded, pd.get_dummies(towns.str.lower()))


def test_new_rows_get_the_spellings_of_the_training_rows(tmp_path):
    table = BASE.assign(town=np.resize(["Ayr", "Ely", "-"], N), shop=np.resize([7, 42, 100, 7], N))
    data = from_arrays(table, Y, categorical=["shop"])
    types = json.loads(json.dumps(column_types(data.X)))
    (tmp_path / "new.csv").write_text("shop,town,b,a\n42.0,ELY,1,2\n007,Rye,1,2\n5,-,1,2\n")
    new = read_features(tmp_path / "new.csv", types)
    assert new["shop"].tolist() == ["42", "7", "5"]
    assert new["town"].tolist()[:2] == ["Ely", "Rye"]
    assert new["town"].isna().tolist() == [False, False, True]
    assert read_features(table, types).equals(data.X)
    assert empty_frame(types).dtypes.equals(data.X.dtypes)


def test_a_model_without_categories_ignores_case():
    like = pd.DataFrame(columns=["town"]).astype("str")
    assert read_features(pd.DataFrame({"town": ["AYR", "Ely"]}), like)["town"].tolist() == [
        "ayr",
        "ely",
    ]


def test_drop_and_keep_overrule_the_screening():
    table = BASE.assign(row=np.arange(N), again=Y, y=Y)
    assert list(from_table(table, drop="a", keep=["row", "again"]).X) == ["b", "row", "again"]
    with pytest.raises(DataError, match="both drop and keep"):
        from_table(table, drop=["a"], keep=["a"])


def test_flags_that_together_restate_the_label_get_a_note():
    cause = np.where(Y, RNG.integers(3, size=N), -1)
    table = BASE.assign(wear=cause == 0, heat=cause == 1, power=cause == 2, night=SHUFFLED < 20)
    assert "causes do: wear, heat, power." in " ".join(from_arrays(table, Y).notes)
    assert "together" not in " ".join(from_arrays(table.drop(columns="heat"), Y).notes)


def test_the_time_and_its_echoes_are_no_features():
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta(SHUFFLED * 40, unit="D")
    table = BASE.assign(day=DAYS.where(np.arange(N) != 3), sent=DAYS.shift(2), born=born)
    data = from_arrays(table, Y, time="day")
    assert list(data.X) == ["a", "b", "born"]
    assert data.time.tolist() == [19358 + day for day in range(N) if day != 3]
    assert 3 not in data.source_rows
    assert from_arrays(BASE, Y, time=SHUFFLED).time.tolist() == SHUFFLED.tolist()
    with pytest.raises(DataError, match="neither a date nor a number"):
        from_arrays(BASE.assign(day="soon"), Y, time="day")


@pytest.mark.parametrize(
    ("name", "values", "is_time"),
    [
        ("when", DAYS, True),
        ("purchased", DAYS[SHUFFLED], True),
        ("created_at", 1_700_000_000 + 977 * SHUFFLED, True),
        ("order_date", DAYS[SHUFFLED].strftime("%Y%m%d").astype(int), True),
        ("step", SHUFFLED // 10, True),
        ("Time", np.arange(N) ** 2, True),
        ("DateOfBirth", DAYS, False),
        ("last_login", DAYS[SHUFFLED], False),
        ("d", pd.date_range("1940-01-01", periods=N, freq="60D")[SHUFFLED], False),
        ("time", RNG.exponential(30, N), False),
        ("wait_time", np.arange(N), False),
        ("month", SHUFFLED % 12 + 1, False),
        ("income", 1_700_000_000 + np.arange(N), False),
    ],
)
def test_finding_the_time(name, values, is_time):
    assert find_time_column(BASE.assign(**{name: values})) == (name if is_time else None)


def test_finding_categories_written_as_numbers():
    rng, n = np.random.default_rng(1), 4000
    codes = {
        "v1": rng.choice(rng.choice(90_000, 200) + 10_000, n, p=rng.dirichlet(np.full(200, 0.5))),
        "zip": rng.choice([1067, 20095, 80331], n),
        "store_id": rng.integers(8, size=n),
    }
    quantities = {
        "years": rng.integers(18, 90, n),
        "visits": rng.poisson(3, n),
        "ticket": rng.choice(np.arange(1000, 9000, 100) - 1, n, p=rng.dirichlet(np.ones(80))),
        "pixel": np.clip(rng.normal(100, 150, n), 0, 255).astype(int),
        "height": np.clip(rng.normal(3000, 100, n), 0, 3100).astype(int),
        "built": rng.integers(1950, 2020, n),
        "patient_id": rng.integers(500, size=n),
    }
    assert find_number_codes(pd.DataFrame(codes | quantities)) == list(codes)


def test_target_encoding_finds_signal_and_leaks_no_label():
    rng = np.random.default_rng(2)
    shop = rng.integers(200, size=4000)
    y = (rng.random(4000) < np.where(shop % 5 == 0, 0.6, 0.05)).astype(int)
    X = pd.DataFrame({"shop": shop, "noise": rng.integers(2000, size=4000)}).astype("str")
    encoder = clone(make_encoder(X.head(0), "target", random_state=0))
    trained = encoder.fit_transform(X[:3000], y[:3000])
    assert roc_auc_score(y[3000:], encoder.transform(X[3000:])[:, 0]) > 0.78
    assert roc_auc_score(y[:3000], trained[:, 1]) < 0.55
    assert np.array_equal(trained, clone(encoder).fit_transform(X[:3000], y[:3000]))


@pytest.mark.filterwarnings("error")
def test_target_encoding_takes_tiny_and_many_classes():
    X = BASE.assign(shop=(SHUFFLED % 50).astype(str), town=np.resize(["a", "b"], N))
    encoded = make_encoder(X, "target", 0).fit_transform(X, np.repeat([0, 1, 2], [N - 3, 2, 1]))
    assert np.allclose(encoded[:, 4:].sum(axis=1), 1)
    few = X.drop(columns="shop")
    assert np.array_equal(encoded[:, :4], make_encoder(few).fit_transform(few))


@pytest.mark.parametrize("width", [3, 300])
def test_row_patterns_agree_with_pandas(width):
    rng = np.random.default_rng(width)
    values = rng.choice([0.0, -0.0, 1.0, np.nan], (N, width), p=[0.5, 0.49, 0.005, 0.005])
    X = pd.DataFrame(values[rng.integers(N, size=N)]).assign(t=rng.choice(["a", None], N))
    expected = (X.fillna({"t": ""}).fillna(9)).groupby(list(X), sort=False).ngroup()
    assert np.array_equal(row_patterns(X), expected)
