"""OpenML is mocked where scikit-learn opens a URL, so that the real `fetch_openml` runs."""

import gzip
import hashlib
import io
import json
from pathlib import Path
from urllib.error import HTTPError, URLError

import numpy as np
import pytest
from hydra import compose, initialize_config_dir

from imbench.datasets import DataError, build, load
from imbench.datasets.catalogue import index, openml

pytestmark = pytest.mark.filterwarnings("ignore:A network error", "ignore:Invalid cache")
N_ROWS = 40
SIZES = [row % 17 + row / 8 for row in range(N_ROWS)]
SICK = ["yes" if row % 4 == 0 else "no" for row in range(N_ROWS)]
COLUMNS = {
    "size": ("numeric", SIZES),
    "ward": (["3", "10", "007"], [["3", "10", "007"][row % 3] for row in range(N_ROWS)]),
    "sick": (["no", "yes"], SICK),
}


class Response(io.BytesIO):
    def info(self):
        return {"Content-Encoding": "gzip"}


def arff(columns, sparse):
    lines = ["@relation mock"]
    for name, (kind, _) in columns.items():
        declared = kind if isinstance(kind, str) else "{" + ",".join(kind) + "}"
        lines.append(f"@attribute {name} {declared}")
    lines.append("@data")
    zeros = [0 if kind == "numeric" else kind[0] for kind, _ in columns.values()]
    for row in zip(*(values for _, values in columns.values()), strict=True):
        stored = ",".join(f"{at} {value}" for at, value in enumerate(row) if value != zeros[at])
        lines.append("{" + stored + "}" if sparse else ",".join(map(str, row)))
    return "\n".join(lines).encode()


@pytest.fixture
def serve(monkeypatch, tmp_path):
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    monkeypatch.setattr("sklearn.datasets._openml.time.sleep", lambda seconds: None)

    def install(columns=COLUMNS, targets=("sick",), sparse=False, error=None, described=True):
        content = arff(columns, sparse)
        description = {
            "name": "mock",
            "status": "active",
            "description": "",
            "format": "Sparse_ARFF" if sparse else "ARFF",
            "url": "https://openml.invalid/data/v1/download/1/mock.arff",
            "md5_checksum": hashlib.md5(content).hexdigest(),
            "default_target_attribute": ",".join(targets) if described else None,
        }
        features = [
            {
                "index": str(at),
                "name": name,
                "data_type": kind if isinstance(kind, str) else "nominal",
                "is_target": str(name in targets).lower(),
                "is_ignore": "false",
                "is_row_identifier": str(name == "serial").lower(),
                "number_of_missing_values": str(values.count("?")),
            }
            for at, (name, (kind, values)) in enumerate(columns.items())
        ]
        size = {"name": "NumberOfInstances", "value": str(N_ROWS)}
        answer = {
            "data_set_description": description,
            "data_features": {"feature": features},
            "data_qualities": {"quality": [size]},
        }

        def urlopen(request):
            if error is not None:
                raise error
            is_file = request.full_url.endswith(".arff")
            return Response(gzip.compress(content if is_file else json.dumps(answer).encode()))

        monkeypatch.setattr("sklearn.datasets._openml.urlopen", urlopen)

    return install


def fetch(**keys):
    return build({"openml": 1, **keys}, folder=Path(), seed=0)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("unlabelled", [0, 3])
def test_a_set_loads_with_its_declared_types(serve, sparse, unlabelled):
    labels = ["?"] * unlabelled + SICK[unlabelled:]
    serial = ("numeric", [row * row + 0.5 for row in range(N_ROWS)])
    serve(
        {"sick": (["no", "yes"], labels), "serial": serial}
        | {name: COLUMNS[name] for name in ("size", "ward")},
        sparse=sparse,
    )
    data = fetch()
    assert list(data.X) == ["size", "ward"]
    assert data.X["size"].tolist() == SIZES[unlabelled:]
    assert data.X["ward"].tolist() == COLUMNS["ward"][1][unlabelled:]
    assert data.y.tolist() == [label == "yes" for label in SICK[unlabelled:]]


def test_a_target_marked_only_in_the_list_of_columns_is_found(serve):
    serve(COLUMNS | {"label": (["a", "b"], ["a", "b"] * 20)}, described=False)
    assert fetch().y.tolist() == [label == "yes" for label in SICK]


def test_a_set_with_dates_loads(serve):
    days = [f"2020-01-{row % 9 + 1:02}" for row in range(N_ROWS)]
    serve({"seen": ("date", days), "size": COLUMNS["size"], "sick": COLUMNS["sick"]})
    assert fetch().X["seen"].dt.day.tolist() == [row % 9 + 1 for row in range(N_ROWS)]


def test_the_positive_class_can_be_chosen(serve):
    serve()
    assert fetch(positive="no").y.sum() == 30


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("kind", ["numeric", ["0", "1", "2"]])
def test_other_targets_are_not_features(serve, kind, sparse):
    values = [row % 5 % 3 if kind == "numeric" else str(row % 5 % 3) for row in range(N_ROWS)]
    serve(COLUMNS | {"stay": (kind, values)}, targets=("sick", "stay"), sparse=sparse)
    with pytest.raises(DataError, match=r"2 targets: sick.* stay; choose one"):
        fetch()
    data = fetch(target="Sick")
    assert list(data.X) == ["size", "ward"]
    assert any("other target columns: stay" in note for note in data.notes)
    assert list(fetch(target="ward").X) == ["size"]
    assert list(fetch(target="sick", keep=["stay"]).X) == ["size", "ward", "stay"]


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (URLError("no route"), "check the connection"),
        (TimeoutError("timed out"), "check the connection"),
        (HTTPError("", 412, "unknown", {}, io.BytesIO()), "not found.*check the id"),
        (HTTPError("", 503, "busy", {}, io.BytesIO()), "server answered.*503"),
        (PermissionError("read-only"), "writable folder"),
    ],
)
def test_a_failure_is_blamed_on_its_cause(serve, error, advice):
    serve(error=error)
    with pytest.raises(DataError, match=advice) as raised:
        fetch()
    assert ("connection" in str(raised.value)) == ("connection" in advice)


def test_every_climb_entry_fetches_its_own_id(serve, monkeypatch):
    serve(targets=("ward",))
    fetched, asked = openml.fetch_openml(data_id=1, target_column=None, parser="liac-arff"), []
    monkeypatch.setattr(
        openml, "fetch_openml", lambda data_id, **options: asked.append(data_id) or fetched
    )
    with initialize_config_dir(str(index.conf_dir()), version_base=None):
        entries = compose("config", ["datasets=[climb]"]).datasets
    assert list(entries) == index.suites()["climb"]
    assert not set(entries) & set(index.entries())
    for entry in entries.values():
        data = build(dict(entry), folder=Path(), seed=0)
        assert np.bincount(data.y).size == 3
    assert len(set(asked)) == 73
    load("climb_mammography")
    assert asked[-1] == 310
