import io

import numpy as np
import pandas as pd
import pytest

from imbench.datasets import DataError, from_table, read_table
from imbench.datasets.io import grid
from imbench.datasets.io.frames import tidy_frame


def arff(attributes, rows):
    declarations = "".join(f"@attribute {attribute}\n" for attribute in attributes)
    return f"@relation r\n{declarations}@data\n{rows}\n"


def values(column):
    return [None if pd.isna(value) else value for value in column]


def test_nominal_values_are_exact(save):
    text = arff(["a {NA,ZA,-,'?',1.0}", "y {RR,Rr,rr}"], "NA,RR\n?,Rr\n-,rr\n'?',RR\n1.0,rr")
    table = read_table(save(text))
    assert values(table["a"]) == ["NA", None, "-", "?", "1.0"]
    data = from_table(table, positive="rr")
    assert values(data.X["a"]) == values(table["a"])
    assert data.y.tolist() == [0, 0, 1, 0, 1]


def test_another_spelling_of_a_declared_value_is_merged_with_a_note(save):
    table = read_table(save(arff(["a real", "y {yes,no}"], "1,YES\n2,no")))
    assert table["y"].tolist() == ["yes", "no"]
    assert "'YES' = 'yes'" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("pattern", "cell", "expected"),
    [
        ('"yy-MM-dd"', "21-03-04", "2021-03-04"),
        ("dd/MM/yyyy", "01/02/2024", "2024-02-01"),
        ("MM/dd/yyyy", "01/02/2024", "2024-01-02"),
        ("yyyyMMdd", "20240131", "2024-01-31"),
        ("'d MMM yyyy h:mm a'", "'3 Feb 2024 1:05 PM'", "2024-02-03 13:05"),
        (
            "\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"",
            "2024-01-31T12:00:00.250+0100",
            "2024-01-31 11:00:00.25",
        ),
        ("", "2024-01-31T12:30:00", "2024-01-31 12:30"),
    ],
)
def test_a_declared_date_format_holds(pattern, cell, expected, save):
    table = read_table(save(arff([f"day date {pattern}", "y real"], f"{cell},1\n?,0")))
    assert values(table["day"]) == [pd.Timestamp(expected), None]


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,'a b',ok\n0,5,worn",
        "1.5,'a b',ok % first, and 'best\n% between\n0,5,worn% second",
        "1.5,'a b',ok,\n0,5,worn,",
        "1.5 'a b'\tok\n0, 5 worn",
        '1.5 , "a b" , \'ok\'\n0,"5",worn',
        "1.5,'a b',ok,{1}\n0,5,worn, {1.0} % weighed",
        "{0 1.5, 1 'a b'}\n{1 5,2 worn}, {1}",
        "1.5,'a b',ok\n{1 5, 2 worn}",
    ],
)
def test_each_way_of_writing_arff_rows(rows, save):
    table = read_table(save(arff(["x numeric % tonnes", "s string", "y {ok,worn} % state"], rows)))
    assert table.to_dict("list") == {"x": [1.5, 0], "s": ["a b", "5"], "y": ["ok", "worn"]}
    assert table.attrs["notes"] == []


def test_quoted_percent_signs_braces_and_escapes_are_values(save):
    table = read_table(save(arff([r"'a %' {'5%','{2}','it\'s'}"], "'5%'\n'{2}'\n'it\\'s' % x")))
    assert table["a %"].tolist() == ["5%", "{2}", "it's"]


def test_row_weights_are_reported_as_unused(save):
    table = read_table(save(arff(["x real", "y {n,p}"], "1,n,{5}\n2,p\n{0 3}, {0.5}")))
    assert table.to_dict("list") == {"x": [1, 2, 3], "y": ["n", "p", "n"]}
    assert "other than 1: 2. Weights are not used" in table.attrs["notes"][0]


def test_a_comment_that_lost_its_percent_sign(save):
    table = read_table(save("% Read daily,\n  at noon.\n" + arff(["x real", "y {n,p}"], "1,n")))
    assert table.to_dict("list") == {"x": [1], "y": ["n"]}
    assert table.attrs["notes"][0].endswith("declarations: 2.")


@pytest.mark.parametrize(
    ("attribute", "rows", "message"),
    [
        ("x {a,b}", "a\nc", "line 5: 'c' .* not one of its declared values"),
        ("x real", "1\nlow", "line 5: 'low' .* not a number"),
        ("x date yyyy-MM-dd", "31/01/2024", "line 4: .* not a date in its declared format"),
        ("x date yyyy-ww", "2024-05", "'yyyy-ww' of 'x' is not supported"),
        ("x relational", "1", "line 2 declares a relational attribute"),
        ("x y real", "1", "line 2 gives the attribute 'x' no ARFF type"),
        ("x real", "{1 5}", "line 4 is not a sparse row"),
        ("x real", "{0 5, 0 6}", "line 4 is not a sparse row"),
        ("x real", "{0 5", "line 4 is not a sparse row"),
    ],
)
def test_what_breaks_a_declaration_is_refused_with_its_line(attribute, rows, message, save):
    with pytest.raises(DataError, match=message):
        read_table(save(arff([attribute], rows)))


@pytest.mark.parametrize(
    "text", [arff([f"x{i} real" for i in range(100)], "{0 1}\n" * 100), "1 100:1\n" * 100]
)
def test_sparse_data_too_large_for_the_memory_are_refused(text, save, monkeypatch):
    assert len(read_table(save(text))) == 100
    monkeypatch.setattr(grid, "_usable_bytes", lambda: 100_000)
    with pytest.raises(DataError, match="100 rows by 100 columns the data need about"):
        read_table(save(text))


DECLARED = pd.DataFrame(
    {
        "zip": pd.array(["01", "02", "10", "01"], dtype="string"),
        "country": pd.array(["NA", "null", "ZA", None], dtype="string"),
        "lot": pd.array(["01/02/2024", "1,5", "true", "01/02/2024"], dtype="string"),
        "grade": pd.Categorical(["a", "A", "NA", "a"]),
        "ward": pd.Categorical([1, 2, 3, 1]),
    }
)


def as_stata(table):
    plain = table.astype({"zip": object, "lot": object}).assign(
        country=["NA", "null", "ZA", ""], ward=table["ward"].cat.rename_categories(str)
    )
    plain.to_stata(buffer := io.BytesIO(), write_index=False)
    return buffer.getvalue()


@pytest.mark.parametrize("store", [None, pd.DataFrame.to_parquet, as_stata])
def test_declared_text_and_categories_are_not_inferred_again(store, save):
    table = DECLARED if store is None else read_table(save(store(DECLARED)))
    X = from_table(table.assign(y=[0, 1, 0, 0])).X
    for name, column in DECLARED.items():
        assert values(X[name].astype("str")) == values(column.astype("str"))


def test_stata_numbers_with_a_few_labels_stay_numbers(save):
    table = pd.DataFrame({"age": [20, 30, 99], "sex": [1, 2, 1]})
    labels = {"age": {99: "refused"}, "sex": {1: "male", 2: "female"}}
    table.to_stata(buffer := io.BytesIO(), write_index=False, value_labels=labels)
    assert read_table(save(buffer.getvalue())).to_dict("list") == {
        "age": [20, 30, 99],
        "sex": ["male", "female", "male"],
    }


def test_only_what_pandas_could_not_read_is_inferred_in_its_default_text():
    text = "code,day,dose,region\n10,2024-01-31,?,NA\n20,2024-02-01,2.5,EU\n"
    table = tidy_frame(pd.read_csv(io.StringIO(text), dtype={"code": str}, keep_default_na=False))
    assert {name: values(column) for name, column in table.items()} == {
        "code": ["10", "20"],
        "day": [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")],
        "dose": [None, 2.5],
        "region": ["NA", "EU"],
    }
    assert [note.split(": ")[1] for note in table.attrs["notes"]] == ["code.", "day, dose."]


def test_objects_and_arrays_of_strings_declare_nothing():
    assert tidy_frame(pd.DataFrame({"a": ["1", "2"]}, dtype=object))["a"].tolist() == [1, 2]
    assert tidy_frame(pd.DataFrame(np.array([[1.5, "a"]]))).iloc[0].tolist() == [1.5, "a"]
