import bz2
import csv
import gzip
import io
import lzma
import pickle
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml
from scipy.io import savemat

from imbench.datasets import DataError, build, from_table, read_features, read_table
from imbench.datasets.io import delimited, files, formats, grid
from imbench.datasets.io.frames import tidy_frame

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
HAM = list(enumerate(["ham", "spam"] * 20))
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
    "trailing separators": as_csv().replace("\n", ",\n"),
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
    "json lines": SAMPLE.to_json(
        orient="records", lines=True, date_format="iso", double_precision=3
    ),
    "stata": as_stata(SAMPLE.astype({"city": "category"})),
    "parquet": SAMPLE.to_parquet(),
    "parquet with categories": SAMPLE.astype({"city": "category", "age": "Int8"}).to_parquet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_data(way, save):
    data = from_table(read_table(save(SAVED[way])), time="none")
    X = data.X.set_axis(list(EXPECTED), axis=1).astype({"city": "str"})
    pd.testing.assert_frame_equal(X, EXPECTED, atol=0, rtol=0)
    assert np.array_equal(data.y, SAMPLE["churn"] == "yes")
    assert data.content_hash == from_table(SAMPLE, time="none").content_hash
    if "header" not in way:
        assert list(data.X) == list(EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "names", "words"),
    [
        ("gbk", "年龄,城市,是否流失", ["北京", "上海", "广州"]),
        ("big5", "年齡,城市,是否流失", ["台北", "高雄", "新竹"]),
        ("cp1251", "возраст,город,отток", ["Москва", "Казань", "Омск"]),
        ("cp1252", "âge,région,départ", ["Île-de-France", "Côte d'Azur", "Rhône"]),
        ("cp1250", "stáří,důvod,odešel", ["příliš drahé", "přestěhoval se", "není spokojený"]),
        ("cp1253", "ηλικία,πόλη,έφυγε", ["Αθήνα", "Πάτρα", "Βόλος"]),
        ("cp932", "年齢,都市,解約した", ["東京", "大阪", "さいたま"]),
        ("cp949", "나이,도시,이탈", ["서울", "부산", "대구"]),
        ("cp1252", "age,remark,left", ["it\u2019s too dear \u2013 left", "“fine”", "moved away"]),
        ("cp1252", "Größe,Stadt,Kündigung", ["Köln", "München", "Gießen"]),
    ],
)
def test_legacy_encodings(encoding, names, words, save):
    rows = "".join(f"{20 + i},{words[i % 3]},{i % 2}\n" for i in range(30))
    table = read_table(save(f"{names}\n{rows}".encode(encoding)))
    assert list(table) == names.split(",")
    assert table.iloc[:3, 1].tolist() == words
    assert table.attrs["notes"][0].startswith("The text was read as ")


@pytest.mark.parametrize("word", ["Ação", "é", "Ã©", "北", "🙂", "+AGE-", "~{ab~}", "\x1b[31mx"])
@pytest.mark.parametrize("n_rows", [3, 30_000])
def test_valid_utf8_is_never_garbled(word, n_rows, save):
    table = read_table(save("n,word\n" + "1,plain\n" * n_rows + f"2,{word}\n"))
    assert (table["word"].iloc[-1], table.attrs["notes"]) == (word, [])


def test_a_named_encoding_overrides_the_detected_one(save):
    path = save("n,city\n1,Łódź\n".encode("cp1250"))
    table = read_table(path, encoding="cp1250")
    assert (table["city"][0], table.attrs["notes"]) == ("Łódź", ["The text was read as cp1250."])
    with pytest.raises(DataError, match="not in the encoding 'utf-8'"):
        read_table(path, encoding="utf-8")
    with pytest.raises(DataError, match="no encoding 'polish'"):
        read_table(path, encoding="polish")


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
        ("fit,side,spam\n" + "fit,n,ham\nunfit,s,spam\n" * 20, ["fit", "side", "spam"], 40),
        (
            "message,spam\n" + "".join(f"call {i} now,{w}\n" for i, w in HAM),
            ["message", "spam"],
            40,
        ),
        ("inf,2,a\n" + "1,2,a\n4,5,b\n" * 9, ["column_1", "column_2", "column_3"], 19),
        ("id,2019,2020,kind\n" + "1,1,2,a\n2,4,5,b\n" * 9, ["id", "2019", "2020", "kind"], 18),
        ('"humidity" "y"\n"1" 2.5 "a"\n"2" 3.5 "b"\n', ["column_1", "humidity", "y"], 2),
        ("a,y\n1,'t Zand\n2,'s-Gravenhage\n3,Ede\n", ["a", "y"], 3),
        ("a\uff0cy\n1\uff0c0\n2\uff0c1\n", ["a", "y"], 2),
        ("BMI,ID3,y\n1,2,0\n", ["BMI", "ID3", "y"], 1),
        ("[mm],<5,y\n1,2,0\n4,5,1\n7,8,0\n", ["[mm]", "<5", "y"], 3),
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
    "line 3 opens a quotation mark": 'a,b,y\n1,2,0\n1,"2,0\n1,2,0\n1,2",0\n1,2,0\n',
    "row 34: '<5' stands": f'a,y\n1,"two\nlines"\n{NUMBERS}<5,1\n',
    "line 32 opens a quotation mark": f'a,y\n{NUMBERS}"7,1\n',
    r"several files \(a.csv, b.csv\)": archive({"a.csv": "a", "b.csv": "b"}),
    "gzip archive that can be read": gzip.compress(as_csv().encode())[:200],
    "damaged Stata": as_stata(SAMPLE)[:900],
    "line 2 is not a JSON object": '{"a": 1}\n{"a": \n',
    "'a' holds lists": '{"a": [1], "y": 0}\n{"a": [2], "y": 1}\n',
    "libsvm file that cannot be read": "1 1:2 2:3\n0 2:1 1:x\n",
    "limit is 60,000": "1 1:2 2000000000:3\n0 1:1\n",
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
    data = from_table(
        SAMPLE.assign(rooms=["01", "02", "3+", "3+"] * 10), target="churn", time="none"
    )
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


def written_by(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def as_tar(buffer):
    with tarfile.open(fileobj=buffer, mode="w:gz") as file:
        file.addfile(tarfile.TarInfo("empty.csv"))


def as_sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table t (a)")
        return connection.serialize()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("JSON", SAMPLE.to_json(date_format="iso")),
        ("JSON", SAMPLE.to_json(orient="records", date_format="iso")),
        ("JSON", SAMPLE.to_json(orient="split", date_format="iso", indent=2)),
        ("XML", "<?xml version='1.0'?>\n<data>\n<row a='1'/>\n</data>"),
        ("XML", "<data>\n<row><a>1</a></row>\n</data>"),
        ("HTML", SAMPLE.to_html()),
        ("YAML", yaml.safe_dump([{"a": 1, "y": 0}, {"a": 2, "y": 1}])),
        ("SQL script", "-- dump\nCREATE TABLE t (a, y);\nINSERT INTO t VALUES (1, 0);\n"),
        ("SQLite", as_sqlite()),
        ("pickle", pickle.dumps(SAMPLE)),
        ("Feather", written_by(SAMPLE.to_feather)),
        ("npy", written_by(lambda file: np.save(file, np.eye(2)))),
        ("npz", written_by(lambda file: np.savez(file, np.eye(2)))),
        ("MATLAB", written_by(lambda file: savemat(file, {"X": np.eye(2)}))),
        ("bzip2", bz2.compress(b"a,y\n1,0\n")),
        ("xz", lzma.compress(b"a,y\n1,0\n")),
        ("tar", written_by(as_tar)),
        ("Word", archive({"[Content_Types].xml": "", "word/document.xml": ""})),
        ("HDF5", b"\x89HDF\r\n\x1a\n"),
        ("SPSS", b"$FL2@(#) SPSS DATA FILE"),
        ("SAS", b"HEADER RECORD*******LIBRARY HEADER RECORD"),
        ("R data", gzip.compress(b"X\n\0\0\0\x03")),
        ("PDF", b"%PDF-1.7\n1 0 obj\n"),
        ("PNG", b"\x89PNG\r\n\x1a\n"),
    ],
    ids=lambda value: value if len(value) < 11 and isinstance(value, str) else "",
)
def test_another_format_is_refused_by_name(name, content, save):
    with pytest.raises(DataError, match=f"it is .*{name}.*, which imbench does not read"):
        read_table(save(content))


@pytest.mark.parametrize("way", ["gzip", "zip", "excel"])
def test_the_size_limit_holds_after_unpacking(way, save, monkeypatch):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 1000)
    with pytest.raises(DataError, match="unpacks to over"):
        read_table(save(SAVED[way]))


def test_libsvm(save):
    data = from_table(read_table(save("# made up\n-1 1:0.5 3:2\n+1 2:7 # odd\n-1 1:4 2:9 3:1\n")))
    assert data.X.to_dict("list") == {
        "feature_1": [0.5, 0, 4],
        "feature_2": [0, 7, 9],
        "feature_3": [2, 0, 1],
    }
    assert data.y.tolist() == [0, 1, 0]


def test_json_lines_with_nested_absent_and_quoted_values(save):
    text = '// export\n{"a": {"b": 1}, "zip": "01", "cost": "2.50"}\n\n{"zip": "02", "cost": "3"}\n'
    table = read_table(save(text)).fillna(-1)
    assert table.to_dict("list") == {"a.b": [1, -1], "zip": ["01", "02"], "cost": [2.5, 3]}


def test_a_dash_among_labels_is_a_class(save):
    rows = "".join(f"{i % 7}.5,{'x-z'[i % 3]},{'-' if i % 5 else 'probe'}\n" for i in range(30))
    data = from_table(read_table(save(f"a,b,y\n{rows}")))
    assert (len(data.y), data.y.sum(), data.X["b"].isna().sum()) == (30, 6, 10)


@pytest.mark.parametrize(
    "values",
    [
        ["AA", "Aa", "aa"],
        ["AA", "Aa", "aa", "BB"],
        ["AABB", "AaBb", "aabb", "RRYY"],
        ["Co", "CO", "Fe"],
        ["a", "A", "m", "M"],
        ["aB3x", "ab3X", "qq7z"],
        ["Word", "word"],
    ],
)
def test_letter_case_that_carries_meaning_is_kept(values, save):
    table = read_table(save("n,code\n" + "".join(f"1,{value}\n" for value in values * 3)))
    assert table["code"].tolist() == values * 3
    assert "kept apart in: code" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("usual", "odd"),
    [("Oslo", "OSLO"), ("Oslo", " Oslo "), ("Le Mans", "Le  Mans"), ("Y", "y"), ("McKay", "MCKAY")],
)
def test_every_merge_of_spellings_gets_a_note(usual, odd, save):
    values = [usual, usual, "N", odd]
    from_file = read_table(save("n,word\n" + "".join(f"1,{value}\n" for value in values)))
    for table in (from_file, tidy_frame(from_file), tidy_frame(pd.DataFrame({"word": values}))):
        assert table["word"].tolist() == [usual, usual, "N", usual]
        (note,) = table.attrs["notes"]
        assert f"word ({usual!r} = {odd!r})" in note


@pytest.mark.parametrize(
    "values",
    [
        [*(f"{i:03}" for i in range(30)), "007B"],
        [*(f"{250 + i}.1" for i in range(30)), "V45", "E878"],
        [f"0x{i:02X}" for i in range(30)],
    ],
)
def test_codes_that_resemble_numbers_are_text(values, save):
    table = read_table(save("n,kind\n" + "".join(f"1.5,{value}\n" for value in values)))
    assert table["kind"].tolist() == values


def test_an_unnamed_first_column_of_dates_or_measurements_is_a_feature(save):
    for name in ("joined", "income"):
        table = read_table(save(as_csv(SAMPLE.set_index(name).rename_axis(None), index=True)))
        assert from_table(table, time="none").X["column_1"].tolist() == SAMPLE[name].tolist()


def test_escape_codes_reach_no_name_note_or_message(save):
    red = "\x1b[31m"
    data = from_table(read_table(save(f"{red}a,b{red},y\n" + f"1,k,{red}p\n2,k,n\n3,K,n\n" * 3)))
    with pytest.raises(DataError) as error:
        read_table(save(f"@relation r\n@attribute {red} {{a}}\n@outputs b\n@data\na\n"))
    assert data.X.columns[0] == r"\x1b[31ma"
    assert "\x1b" not in " ".join([*data.X, *data.notes, str(error.value)])


def test_a_very_long_cell_does_not_hide_the_delimiter(save):
    assert read_table(save(f"a,y\n{'x' * 200_000},1\nb,0\n"))["y"].tolist() == [1, 0]


def test_a_table_can_be_edited(save):
    table = read_table(save(SAVED["plain"]))
    table.iloc[0] = table.iloc[1]
    assert table.iloc[0].equals(table.iloc[1])


@pytest.mark.parametrize("delimiter", ",;\t ")
def test_arrow_splits_text_as_the_csv_module_does(delimiter):
    rng = np.random.default_rng(ord(delimiter))
    cells = [
        "1",
        "2.5",
        "é",
        '"a b"',
        f'"x{delimiter}y"',
        '"say ""hi"""',
        '""',
        '5"',
        '"two\nlines"',
    ]
    dialect, n_compared = delimited._Dialect(delimiter, '"'), 0
    for _ in range(150):
        widths = rng.choice([3, 3, 3, 3, 0, 1, 5], size=4)
        text = "\n".join(delimiter.join(rng.choice(cells, width)) for width in widths)
        if quick := delimited._split_with_arrow(text, dialect, 3):
            plain = grid.TextGrid.from_rows(delimited._rows(text, dialect))
            assert filled_cells(quick) == filled_cells(plain), text
            n_compared += 1
    assert n_compared > 15


def filled_cells(cells):
    return {place: value for place, value in cells.to_frame().stack().items() if value}
