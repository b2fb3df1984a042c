import csv
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml

from imbench.datasets import DataError, build, from_table, read_features, read_table
from imbench.datasets.io import files, grid

N = 40
rng = np.random.default_rng(0)
SAMPLE = pd.DataFrame(
    {
        "age": rng.integers(18, 90, N),
        "income": rng.uniform(500, 2e6, N).round(2),
        "score": np.where(np.arange(N) % 9 == 4, np.nan, rng.uniform(-3, 3, N).round(3)),
        "city": rng.choice(["Zürich", "São Paulo", "New York, NY"], N),
        "joined": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, N), "D"),
        "member": rng.random(N) < 0.5,
        "churn": np.where(np.arange(N) % 4 == 1, "yes", "no"),
    }
)
EXPECTED = SAMPLE.drop(columns="churn").astype({"age": float, "member": float})


def as_csv(table=SAMPLE, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def formatted(column, form):
    return SAMPLE.assign(**{column: SAMPLE[column].map(form, na_action="ignore")})


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


def as_arff(keel=False):
    head = [
        "% made for a test",
        "@RELATION sample",
        "@attribute age integer[18,90]" if keel else "@attribute age numeric",
        "@attribute income real [0.0, 2e6]" if keel else "@ATTRIBUTE\tincome\tREAL",
        "@attribute score real",
        "@attribute city {Zürich, 'São Paulo', 'New York, NY'}",
        "@attribute 'joined' date yyyy-MM-dd",
        "@attribute member{True,False}",
        "@attribute churn {yes, no}",
        *(["@inputs age, income, score, city, joined, member", "@outputs churn"] if keel else []),
        "@data\n",
    ]
    return "\n".join(head) + as_csv(header=False, quotechar="'", na_rep="<null>" if keel else "?")


def as_workbook():
    book = openpyxl.Workbook()
    book.active.append(["See the next sheet"])
    sheet = book.create_sheet("Data")
    for row in (["Customers"], [], list(SAMPLE), *SAMPLE.astype(object).to_numpy().tolist()):
        sheet.append([None, *(None if pd.isna(value) else value for value in row)])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def archive(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()


def as_stata(table):
    table.to_stata(buffer := io.BytesIO(), write_index=False, version=118)
    return buffer.getvalue()


SUBSET = SAMPLE.set_axis(np.sort(rng.choice(5000, N, replace=False)))
HEADER, BODY = as_csv().split("\n", 1)
SAVED = {
    "plain": as_csv(),
    "tabs": as_csv(sep="\t"),
    "bars": as_csv(sep="|"),
    "spaces": as_csv(sep=" ", na_rep="NA"),
    "decimal commas": as_csv(sep=";", decimal=","),
    "quoted decimal commas": as_csv(decimal=","),
    "decimal commas and no header": as_csv(sep=";", decimal=",", header=False),
    "thousands commas": as_csv(formatted("income", "${:,.2f}".format)),
    "thousands points": as_csv(formatted("income", german), sep=";", decimal=","),
    "brackets for minus": as_csv(formatted("score", lambda x: f"({-x})" if x < 0 else x)),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "windows": as_csv(lineterminator="\r\n").encode("cp1252"),
    "old mac lines": as_csv(lineterminator="\r"),
    "byte-order mark": as_csv().encode("utf-8-sig"),
    "utf-16": as_csv(sep="\t").encode("utf-16"),
    "title": "Customers, by city\nExported:,2024-05-01\n\n" + as_csv(),
    "title with dates": "Period,2024-01-01,2024-03-31\n" + as_csv(),
    "padded title": "Customers,,,,,,\n,,,,,,\n" + as_csv(),
    "sep line": "sep=;\n" + as_csv(sep=";"),
    "units": f"{HEADER}\nyears,EUR,points,,,,\n{BODY}",
    "total": as_csv() + "Total,123456,,,,,\n\nSource: our books\n",
    "joined files": as_csv(SAMPLE[:20]) + as_csv(SAMPLE[20:]),
    "no header": as_csv(header=False),
    "numbered header": as_csv(header=list(range(7))),
    "pandas index": as_csv(index=True),
    "r row names": as_csv(SAMPLE.set_axis(range(1, N + 1)), index=True, index_label=False),
    "empty rows": as_csv().replace("\n", "\n\n,,,,,,\n  \n"),
    "trailing separators": as_csv(lineterminator=",\n"),
    "stray spaces": as_csv(sep=";").replace(";", " ; "),
    "letter case": as_csv().replace("yes", " YES", 3).replace("Zürich", "ZÜRICH ", 2),
    **{f"missing as {gap}": as_csv(na_rep=gap) for gap in ("NA", "?", "#N/A", "null", "-", "None")},
    **{
        f"dates as {form}": as_csv(date_format=form)
        for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y年%m月%d日")
    },
    "arff": as_arff(),
    "keel": as_arff(keel=True),
    "excel": as_workbook(),
    "gzip": gzip.compress(as_csv().encode()),
    "zip": archive({"data/a.csv": as_csv(), "README.md": "About", "__MACOSX/data/._a.csv": "x"}),
    "zipped workbook": archive({"a.xlsx": as_workbook()}),
    "gzipped arff": gzip.compress(as_arff().encode()),
    "single quotes": as_csv(quotechar="'", quoting=csv.QUOTE_NONNUMERIC),
    "r table of a subset": as_csv(SUBSET, sep=" ", na_rep="NA", index=True, index_label=False),
    "pandas index of a subset": as_csv(SUBSET, index=True),
    "pandas index read back": as_csv(SUBSET, index=True, index_label="Unnamed: 0"),
    "named row names": as_csv(SUBSET, index=True, index_label="rownames"),
    "json lines": SAMPLE.to_json(orient="records", lines=True, date_format="iso", double_precision=3),
    "stata": as_stata(SAMPLE.astype({"city": "category"})),
    "parquet": SAMPLE.to_parquet(),
    "parquet with categories": SAMPLE.astype({"city": "category", "age": "Int8"}).to_parquet(),
}


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / "données [v=2].bak"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_data(way, save):
    data = from_table(read_table(save(SAVED[way])))
    X = data.X.set_axis(list(EXPECTED), axis=1).astype({"city": "str"})
    pd.testing.assert_frame_equal(X, EXPECTED, atol=0, rtol=0)
    assert np.array_equal(data.y, SAMPLE["churn"] == "yes")
    assert data.content_hash == from_table(SAMPLE).content_hash
    if "header" not in way:
        assert list(data.X) == list(EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "names", "words"),
    [
        ("gbk", "年龄,城市,是否流失", ["北京", "上海", "广州"]),
        ("big5", "年齡,城市,是否流失", ["台北", "高雄", "新竹"]),
        ("cp1251", "возраст,город,отток", ["Москва", "Казань", "Омск"]),
        ("cp1252", "âge,région,départ", ["Île-de-France", "Côte d'Azur", "Rhône"]),
        ("cp1252", "Größe,Stadt,Kündigung", ["Köln", "München", "Gießen"]),
    ],
)
def test_legacy_encodings(encoding, names, words, save):
    rows = "".join(f"{20 + i},{words[i % 3]},{i % 2}\n" for i in range(30))
    table = read_table(save(f"{names}\n{rows}".encode(encoding)))
    assert list(table) == names.split(",")
    assert table.iloc[:3, 1].tolist() == words


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("colour,shape,kind\n" + "red,box,a\nblue,ball,b\n" * 9, ["colour", "shape", "kind"], 18),
        ("red,box,a\nblue,ball,b\n" * 9, ["column_1", "column_2", "column_3"], 18),
        ("2019,2020,kind\n" + "1.5,2,a\n3,4.5,b\n" * 9, ["2019", "2020", "kind"], 18),
        ("Survey, spring\nc,s,y\n" + "red,box,a\nblue,ball,b\n" * 9, ["c", "s", "y"], 18),
        ("Exported,2024-01-01\na,b,y\n" + "1,2,0\n4,5,1\n" * 9, ["a", "b", "y"], 18),
        ("x1,x2,y\n1,2,0\n", ["x1", "x2", "y"], 1),
        ("1,,,,0\n" + "1,2,3,4,0\n5,6,7,8,1\n" * 9, [f"column_{i}" for i in range(1, 6)], 19),
        ("a,a,,b\n" + "1,2,3,0\n4,5,6,1\n" * 9, ["a", "a_2", "column_3", "b"], 18),
        ('n,text,y\n1,"one,\n\ntwo, three\nfour",0\n2,5" disk,1\n', ["n", "text", "y"], 2),
        ("| a | y |\n|---|---|\n| 1 | 0 |\n| 2 | 1 |\n", ["a", "y"], 2),
        ("a,b,c,y\n1,2,3,0\n# checked\n4,5,6,1\n", ["a", "b", "c", "y"], 2),
    ],
)
def test_the_header_is_found_and_no_row_is_lost(text, names, n_rows, save):
    table = read_table(save(text))
    assert (list(table), len(table)) == (names, n_rows)


def test_words_that_only_look_missing_are_kept(save):
    table = read_table(save("pain,dose,sign\nNone,none,+\nmild,5,-\nNA,7,-\n"))
    assert table["pain"].fillna("gap").tolist() == ["None", "mild", "gap"]
    assert table["dose"].fillna(-1).tolist() == [-1, 5, 7]
    assert table["sign"].tolist() == ["+", "-", "-"]


def test_other_columns_settle_what_a_point_means(save):
    assert read_table(save("a;b\n1.234;0,5\n950;1,5\n"))["a"].tolist() == [1234, 950]
    assert read_table(save("a;b\n1.234;0.5\n950;1.5\n"))["a"].tolist() == [1.234, 950]
    assert read_table(save('a,b\n"1,234",1\n950,0\n'))["a"].tolist() == [1234, 950]


def test_long_ids_are_not_rounded_together(save):
    ids = [f"{10**19 + i}" for i in range(3)]
    assert read_table(save("card,y\n" + "".join(f"{i},0\n" for i in ids)))["card"].tolist() == ids


def test_keel_inputs_and_outputs_are_honoured(save):
    text = (
        "@relation r\n@attribute kind {p, n}\n@attribute a real[0,1]\n@attribute unused real[0,1]\n"
        "@attribute class {1,2,3}\n@inputs A, class\n@outputs kind\n@data\n"
        "p, 0.1, 0.5, 1\nn, 0.2, 0.6, 2\nn, 0.05, 0.7, 3\n"
    )
    data = from_table(read_table(save(text)))
    assert data.X.to_dict("list") == {"a": [0.1, 0.2, 0.05], "class": ["1", "2", "3"]}
    assert data.y.tolist() == [1, 0, 0]


def test_sparse_arff(save):
    text = "@relation r\n@attribute a real\n@attribute y {n,p}\n@data\n{0 2.5}\n{1 p}\n"
    assert read_table(save(text)).to_dict("list") == {"a": [2.5, 0], "y": ["n", "p"]}


def test_a_named_sheet_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ward", "size", "dose"])
    for ward, dose in (("east", "1,5"), (None, "2,5"), ("west", 3)):
        book.active.append([ward, 1.234, dose])
    book.active.merge_cells("A2:A3")
    book.save(path := tmp_path / "wards.xlsx")
    assert read_table(path, sheet="Sheet").to_dict("list") == {
        "ward": ["east", "east", "west"],
        "size": [1.234] * 3,
        "dose": [1.5, 2.5, 3],
    }
    with pytest.raises(DataError, match="did you mean 'Sheet'"):
        read_table(path, sheet="Shet")


NUMBERS = "".join(f"{i}.5,{i % 2}\n" for i in range(30))
BAD = {
    "is empty": b"",
    "empty; check": "\n \n,,\n",
    "header but no rows": "a,b,y\n",
    "binary": rng.bytes(3000),
    "not a workbook": as_workbook()[:900],
    "damaged Parquet": SAMPLE.to_parquet()[:900],
    "only the column": "y\n" + "0\n1\n" * 5,
    "row 2: '1,234' could have a decimal mark or a thousands": "a;y\n1,234;0\n950;1\n",
    "row 2: '01/02/2024' could have the day or the month": "a,y\n01/02/2024,0\n03/04/2024,1\n",
    "row 3: '2024-13-01' is no date": "a,y\n2024-01-02,0\n2024-13-01,1\n",
    "row 32: '<5' stands among numbers": f"a,y\n{NUMBERS}<5,1\n",
    "row 32: '7,5' has another decimal mark": f'a,y\n{NUMBERS}"7,5",1\n',
    "line 32 has more cells": f"a,y\n{NUMBERS}7,5,1\n",
    "line 2 opens a quotation mark": f'a,y\n"7,1\n{NUMBERS}',
    "infinite values .* data row 31": f"a,y\n{NUMBERS}-inf,1\n",
    "line 5 has 1 values for 2": "@relation r\n@attribute a real\n@attribute y {n,p}\n@data\n1\n",
    "no rows below @data": "@relation r\n@attribute a real\n@data\n",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_or_ambiguous_file_gets_a_message(message, save):
    with pytest.raises(DataError, match=message):
        from_table(read_table(save(BAD[message])))


def test_a_missing_file_gets_the_nearest_name(tmp_path):
    (tmp_path / "churn.csv").touch()
    with pytest.raises(DataError, match=r"did you mean 'churn\.csv'"):
        read_table(tmp_path / "chrun.csv")
    with pytest.raises(DataError, match="is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("way", ["plain", "arff", "excel", "parquet"])
def test_limits_hold_for_every_format(way, save, monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 100)
    with pytest.raises(DataError, match="limit is 100 cells"):
        read_table(save(SAVED[way]))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    with pytest.raises(DataError, match="GB and the limit"):
        read_table(save(SAVED[way]))


def test_a_config_entry_reads_a_file_beside_it(tmp_path):
    entry = yaml.safe_load("{file: data.csv, target: Churn, positive: no, group: id}")
    table = SAMPLE.assign(id=np.arange(N) // 2)
    table.to_csv(tmp_path / "data.csv", index=False)
    data = build(entry, folder=tmp_path, seed=0)
    assert np.array_equal(data.y, SAMPLE["churn"] == "no")
    assert np.array_equal(data.groups, table["id"])

    table.loc[3, "age"] += 1
    table.to_csv(tmp_path / "data.csv", index=False)
    assert build(entry, folder=tmp_path, seed=0).content_hash != data.content_hash


def test_new_rows_are_cleaned_as_the_training_rows_were(save):
    data = from_table(SAMPLE.assign(rooms=["01", "02", "3+", "3+"] * 10), target="churn")
    text = "rooms;CITY;member;joined;income;score;age\n01; ZÜRICH;TRUE;31.01.2024;1.200,5;;40\n"
    new = read_features(save(text), data.X.head(0))
    assert new.dtypes.astype(str).equals(data.X.dtypes.astype(str))
    assert new.fillna({"score": 0}).iloc[0].tolist() == [
        *(40, 1200.5, 0, "Zürich", pd.Timestamp("2024-01-31"), 1, "01")
    ]
    with pytest.raises(DataError, match="lack the column 'rooms'"):
        read_features(SAMPLE, data)
    with pytest.raises(DataError, match="'age' held numbers"):
        read_features(SAMPLE.assign(rooms="01", age="old"), data)
