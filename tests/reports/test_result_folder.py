import errno
import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import make_predictions, make_run, set_status, write
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve

from imbench.reports import ResultError, read_results
from imbench.results import curves
from imbench.results.folder import write_results
from imbench.results.ledger import LEDGER, Ledger, checksum
from imbench.results.manifest import Manifest
from imbench.results.overwriting import check_files, locked


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def typed_run():
    manifest, scores = make_run()
    return Manifest(**manifest), scores


def test_scores_come_back_exactly(tmp_path):
    manifest, scores = make_run(["001", "NA", "=1+1", "'=x"], ["none", "nan", "-é"], ["1e3"])
    set_status(scores, "method == 'nan'", "failed", '@a, "b"\nc')
    results = read_results(write(tmp_path, manifest, scores, predictions=True))
    pd.testing.assert_frame_equal(results.scores, scores, check_exact=True)
    assert results.edited == ()
    assert set(results.curves.index.unique("dataset")) == set(scores["dataset"])
    as_a_spreadsheet_sees_it = pd.read_csv(tmp_path / "scores.csv", dtype=str).stack().dropna()
    assert not as_a_spreadsheet_sees_it.str.match("[=+@-]").any()


def test_a_run_without_cells_round_trips(tmp_path):
    manifest, _ = make_run(methods=[])
    assert read_results(write(tmp_path, manifest, pd.DataFrame())).scores.empty


@pytest.mark.parametrize("name", ["scores.csv", "manifest.json"])
def test_foreign_files_are_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    for attempt in (lambda: check_files(tmp_path), lambda: write(tmp_path, *make_run())):
        with pytest.raises(ResultError, match="not written by imbench"):
            attempt()
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_a_pipeline_is_stored_but_never_over_the_users_own(tmp_path):
    run, script = (*typed_run(), pd.DataFrame(), {}), tmp_path / "pipeline.py"
    for source in ("first = 1", "second = 2"):
        write_results(tmp_path, *run, {"pipeline.py": source.encode()})
        assert script.read_text() == source
    write_results(tmp_path, *run)
    assert not script.exists()
    script.write_text("mine")
    check_files(tmp_path)
    with pytest.raises(ResultError, match="not written by imbench"):
        check_files(tmp_path, ["pipeline.py"])
    with pytest.raises(ResultError, match="not written by imbench"):
        write_results(tmp_path, *run, {"pipeline.py": b"third = 3"})


def test_an_edited_file_is_replaced_only_when_asked(tmp_path):
    run, script = (*typed_run(), pd.DataFrame(), {}), tmp_path / "pipeline.py"
    write_results(tmp_path, *run, {"pipeline.py": b"first = 1"})
    script.write_text("polished")
    with pytest.raises(ResultError, match="was edited"):
        check_files(tmp_path, ["pipeline.py"])
    with pytest.raises(ResultError, match="was edited"):
        write_results(tmp_path, *run, {"pipeline.py": b"second = 2"})
    assert script.read_text() == "polished"
    write_results(tmp_path, *run, {"pipeline.py": b"second = 2"}, overwrite=True)
    assert script.read_text() == "second = 2"


def test_compressed_scores_come_back_exactly_and_replace_the_plain_ones(tmp_path):
    write(tmp_path, *make_run())
    manifest, scores = typed_run()
    write_results(tmp_path, manifest, scores, pd.DataFrame(), {}, compress=True)
    assert [path.name for path in tmp_path.glob("scores*")] == ["scores.csv.gz"]
    pd.testing.assert_frame_equal(read_results(tmp_path).scores, scores, check_exact=True)


def test_a_file_is_no_result_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ResultError, match="not a folder"):
        locked(tmp_path / "file" / "out").__enter__()


def test_only_own_unedited_stale_files_are_deleted(tmp_path):
    Ledger(tmp_path).replace("report", {"tables/old.md": b"1", "tables/edited.md": b"2"})
    (tmp_path / "tables/edited.md").write_text("polished")
    (tmp_path / "tables/mine.md").write_text("mine")
    Ledger(tmp_path).replace("report", {"tables/new.md": b"3"})
    left = {path.name for path in (tmp_path / "tables").iterdir()}
    assert left == {"edited.md", "mine.md", "new.md"}


def test_names_in_the_ledger_cannot_leave_the_folder(tmp_path):
    out, outside = tmp_path / "out", tmp_path / "keep.md"
    (out / "tables").mkdir(parents=True)
    (out / "figures").symlink_to(tmp_path)
    outside.write_text("keep")
    names = ["../keep.md", str(outside), "tables/../../keep.md", "figures/keep.md"]
    (out / LEDGER).write_text(json.dumps({"report": dict.fromkeys(names, checksum(b"keep"))}))
    with pytest.raises(ResultError, match="link"):
        Ledger(out).replace("report", {"figures/keep.md": b"new"})
    Ledger(out).replace("report", {"report.html": b""})
    assert outside.read_text() == "keep"


@pytest.mark.parametrize("has_earlier_run", [False, True])
def test_a_run_stopped_at_any_step_is_never_mixed_and_can_be_repeated(
    tmp_path, monkeypatch, has_earlier_run
):
    earlier, later = (
        make_run(score=lambda _: 0.25, title="0.25"),
        make_run(score=lambda _: 0.5, title="0.5"),
    )
    rename = Path.replace
    for stop in itertools.count():
        out, steps = tmp_path / str(stop), itertools.count()
        if has_earlier_run:
            write(out, *earlier)

        def rename_until_stopped(path, target, steps=steps, stop=stop):
            if next(steps) == stop:
                raise KeyboardInterrupt
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", rename_until_stopped)
            try:
                write(out, *later)
                break
            except KeyboardInterrupt:
                pass
        try:
            results = read_results(out)
            assert float(results.manifest.config.title) == results.scores["gmean"][0]
        except ResultError as error:
            assert "stopped" in str(error) or "no manifest" in str(error)
        check_files(out)
        assert read_results(write(out, *later)).scores["gmean"][0] == 0.5
    assert stop >= 4


def test_a_full_disk_leaves_the_earlier_run(tmp_path, monkeypatch):
    before = contents(write(tmp_path, *make_run()))
    write_bytes = Path.write_bytes

    def fill_up(path, data):
        write_bytes(path, data[:5])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(ResultError, match="No space"):
        write(tmp_path, *make_run(seeds=[7]))
    assert contents(tmp_path) == before


def test_files_of_another_run_are_noticed(tmp_path):
    write(tmp_path / "part", *make_run())
    write(tmp_path, *make_run(parts={"part": []}))
    scores = tmp_path / "scores.csv"
    scores.write_bytes(scores.read_bytes().replace(b"\n", b"\r\n"))
    assert read_results(tmp_path).edited == ()
    write(tmp_path / "part", *make_run(seeds=[5]))
    scores.write_bytes((tmp_path / "part/scores.csv").read_bytes())
    assert read_results(tmp_path).edited == ("scores.csv", "part/manifest.json")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("manifest.json", '"format": 3', '"format": 4', "Upgrade imbench"),
        ("manifest.json", '"format": 3', '"format', "Cannot read"),
        ("manifest.json", '"parts": {}', '"parts": {"../x": []}', "cannot be stored"),
        ("manifest.json", '"protocol"', '"p"', "damaged"),
        ("scores.csv", "smote", "adasyn", "'adasyn' is not part of this run"),
        ("scores.csv", "gmean", "g", "no column 'gmean'"),
        ("scores.csv", ",0.5", ",x", "Cannot use"),
        ("scores.csv", "smote", "none", "twice"),
    ],
)
def test_damaged_folders_get_a_message(tmp_path, name, old, new, message):
    path = write(tmp_path, *make_run()) / name
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ResultError, match=message):
        read_results(tmp_path)


def test_curves_are_the_mean_of_scikit_learns_per_fold():
    predictions = make_predictions(make_run()[1]).sample(frac=1, random_state=0)
    ours = curves.summarise(predictions).loc["b", "smote", "knn"]
    rows = predictions.query("dataset == 'b' and method == 'smote'")
    rocs, precisions = [], []
    for _, fold in rows.groupby(["seed", "fold"]):
        false_rate, recall, _ = roc_curve(fold["y"], fold["score"])
        rocs.append(np.interp(curves.GRID + 1e-12, false_rate, recall))
        precision, recall, _ = precision_recall_curve(fold["y"], fold["score"])
        precisions.append([precision[:-1][recall[:-1] >= x - 1e-12][-1] for x in curves.GRID])
    np.testing.assert_allclose(ours["roc"], np.mean(rocs, axis=0), atol=1e-6)
    np.testing.assert_allclose(ours["precision_recall"], np.mean(precisions, axis=0))
    # scikit-learn puts a probability on a bin's edge into the lower bin.
    observed, stated = calibration_curve(rows["y"], rows["probability"] + 1e-12, n_bins=10)
    np.testing.assert_allclose((ours["bin_positive"] / ours["bin_share"]).dropna(), observed)
    np.testing.assert_allclose((ours["bin_probability"] / ours["bin_share"]).dropna(), stated)
