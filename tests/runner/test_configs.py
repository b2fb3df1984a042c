"""Every shipped config works, and a mistake in one is refused before anything runs."""

from importlib import metadata

import pytest
import yaml

from imbench.datasets.catalogue.index import conf_dir
from imbench.reports import check_outputs
from imbench.runner.config.experiment import load_experiment
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.planning.plan import Planner
from imbench.runner.planning.preflight import estimator_checks

GRID = "datasets=[wine] methods=[smote] classifiers=[knn]"


def names(group):
    return sorted(path.stem for path in (conf_dir() / group).glob("*.yaml"))


def check(*overrides):
    experiment, _ = load_experiment([*overrides, "seeds=[0]"], UserFolder())
    check_outputs(experiment.config)
    plan = Planner().plan(experiment)
    for check_estimator in estimator_checks(plan.tasks):
        check_estimator()
    return plan


@pytest.mark.parametrize("name", [name for name in names("experiment") if name != "compare"])
def test_every_experiment_can_be_planned(name):
    focus = ["focus=snn_dpc_of"] if name == "review" else []
    assert check(f"+experiment={name}", *focus).config.name == name


def test_every_method_and_classifier_can_be_built():
    axes = {axis: names(axis) for axis in ("methods", "classifiers")}
    plan = check("datasets=[wine]", *(f"{axis}=[{','.join(axes[axis])}]" for axis in axes))
    assert len(list(plan.cells())) == len(axes["methods"]) * len(axes["classifiers"]) * 5


@pytest.mark.parametrize(
    ("overrides", "count", "last"),
    [
        ("+experiment=table2 +methods=[none]", 7, "none"),
        ("+methods=[none] +experiment=table2", 7, "none"),
        ("+experiment=table2 +methods=[none] +methods=dpec", 8, "dpec"),
        ("+experiment=table2 +methods=[none] methods=[somo]", 2, "none"),
        ("experiment=table2 methods=[somo]", 1, "somo"),
        (f"{GRID} +methods=[none]", 2, "none"),
    ],
)
def test_appending_a_method_works_in_any_order(overrides, count, last):
    methods = list(load_experiment(overrides.split(), UserFolder())[0].config.methods)
    assert (len(methods), methods[-1]) == (count, last)


def test_table2_is_the_papers_grid():
    experiment, _ = load_experiment(["+experiment=table2"], UserFolder())
    assert len(Planner().plan(experiment).keys) == 8 * 6 * 5 * 5


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("methods=[smot]", "'smote'"),
        ("+methods=[snn_dpc]", "'snn_dpc_of'"),
        ("datasets=[wien]", "'wine'"),
        ("classifiers=[c4.5]", "'c45'"),
        ("+experiment=tabel2", "'table2'"),
        ("+experimnt=table2", "'experiment'"),
        ("protocol=as_publised", "'as_published'"),
        ("seed=1", "'seeds'"),
        ("n_job=1", "'n_jobs'"),
        ("protocol.metric=gmaen", "'gmean'"),
        ("protocol.split.fold=3", "'folds'"),
        ("protocol.split.folds=1", "above 1"),
        ("protocol.split.folds=100", "too few positive rows"),
        ("protocol.scaler._target_=sklearn.preprocessing.MinMaxScalar", "'MinMaxScaler'"),
        ("methods.smot.estimator.k_neighbors=3", "'smote'"),
        ("methods.smote.estimator.k_neighbours=3", "'k_neighbors'"),
        ("methods.smote.gird={k_neighbors:[3]}", "'grid'"),
        ("methods.smote.grid={k_neighbors:3}", "list of values"),
        ("methods.smote.estimator._target_=imblearn.oversampling.SMOTE", "'over_sampling'"),
        ("methods.smote.estimator._target_=smote_variants.ProWSin", "ProWSyn"),
        ("methods.smote.estimator._target_=nowhere.Sampler", "beside the YAML"),
        ("methods.smote.estimator._target_=sklearn.svm.SVC", "no fit_resample"),
        ("classifiers.knn.grid.n_neighbours=[3]", "'n_neighbors'"),
        ("classifiers.knn.grid.n_neighbors=[3,-1]", "'n_neighbors' parameter"),
        ("classifiers.knn.estimator.weights=nearest", "'distance'"),
        ("classifiers=[]", "classifiers=[knn]"),
        ("methods=[smote,", "without spaces"),
        ("seeds=[a]", "whole number"),
        ("focus=smot", "'smote'"),
        ("claims=3", "mapping"),
        ("cluster", "needs a value"),
        ("metrics=[balanced_acuracy]", "'balanced_accuracy'"),
        ("methods.smote.steps=[smote,tomek]", "unknown method 'tomek'"),
        ("stress={noise:[0.1]}", "label_noise"),
        ("stress={label_noise:[2]}", "less than 1"),
        ("protocol.split.splitter._target_=sklearn.model_selection.GroupKFold", "groups"),
        ("datasets=[./nowhere.csv]", "nowhere.csv"),
        ("reuse=nowhere", "not a result folder"),
        ("+experiment=review", "focus=NAME"),
        ("cluster=tls://127.0.0.1:1", "certificates"),
        ("n_jobs=0", "n_jobs"),
        ("timeout=soon", "timeout"),
    ],
)
def test_a_mistake_is_refused_in_a_line_or_two(bench, mistake, advice):
    assert bench.run(f"{GRID} {mistake}") == 2
    assert advice in bench.stderr
    assert len(bench.stderr.splitlines()) <= 2
    assert not (bench.folder / "out").exists()


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("methods/smote.yaml", "smote: {estimator: null}", "collides with a built-in"),
        ("methods/other.yaml", "somo: {estimator: null}", "collides with a built-in"),
        ("experiment/table2.yaml", "title: Mine", "collides with a built-in"),
        ("methods/flat.yaml", "estimator: {_target_: a.B}", "under a line 'flat:'"),
        ("methods/broken.yaml", "broken: {", "not valid YAML"),
    ],
)
def test_a_users_file_that_hydra_would_misread_is_refused(bench, name, text, advice):
    bench.write(name, text)
    assert bench.run(GRID) == 2
    assert advice in bench.stderr


def test_any_folder_name_works(bench):
    odd = bench.folder / "résultats [a=b], 'c'"
    (odd / "methods").mkdir(parents=True)
    (odd / "methods" / "plain.yaml").write_text("plain: {estimator: null}")
    grid = ["datasets=[wine]", "methods=[plain]", "classifiers=[cart]", "protocol=holdout"]
    assert bench.cli(*grid, "--config-dir", odd, f"out={odd}/out", f"cache={odd}", "seeds=0") == 0
    assert (odd / "out" / "report.html").exists()


def test_list_names_built_in_and_own_entries(bench):
    bench.write("methods/plain.yaml", "plain: {label: My own, estimator: null}")
    assert bench.cli("list", "methods", "--config-dir", "mine") == 0
    assert [line.split()[0] for line in bench.stdout.splitlines()[1:]] == [
        *names("methods"),
        "plain",
    ]
    assert bench.cli("lsit") == 2
    assert "'list'" in bench.stderr


def test_the_habits_of_hydra_users_work_or_name_our_way(bench):
    assert bench.cli("--version") == 0
    assert bench.stdout == f"imbench {metadata.version('imbench')}\n"
    assert bench.cli(*GRID.split(), "--cfg", "job") == 0
    assert list(yaml.safe_load(bench.stdout)["methods"]) == ["smote"]
    assert bench.cli("--multirun", *GRID.split(), "seeds=0,1") == 2
    assert "seeds=[0,1]" in bench.stderr
    assert not (bench.folder / "results").exists()


def test_a_review_gives_every_sampler_the_same_budget(bench):
    source = "class Mine:\n    def __init__(self, k_neighbors=5, scale=1): pass"
    bench.add("methods", "own", source)
    overrides, user = ["+experiment=review", "focus=own"], UserFolder(bench.folder / "mine")
    experiment, _ = load_experiment(overrides, user)
    grids = {name: entry.grid for name, entry in experiment.config.methods.items()}
    assert grids["own"] == {"k_neighbors": grids["smote"]["k_neighbors"]}
    for rival in ("smote", "borderline_smote", "adasyn", "smote_enn", "smote_tomek"):
        assert sorted(map(len, grids[rival].values())) == [2, 3]
    assert not experiment.notes and not experiment.parts

    grid = "{scale: [1, 2, 3, 4], k_neighbors: [1, 2]}"
    bench.write("methods/own.yaml", f"own: {{estimator: {{_target_: own.Mine}}, grid: {grid}}}")
    experiment, _ = load_experiment(overrides, user)
    assert list(experiment.parts) == ["sensitivity_scale", "sensitivity_k_neighbors"]
    swept = experiment.parts["sensitivity_k_neighbors"].config.methods
    assert list(swept) == [
        "none",
        "class_weight",
        "smote",
        "own[k_neighbors=1]",
        "own[k_neighbors=2]",
    ]
    assert "8 settings" in experiment.notes[0]


def test_a_protocol_file_need_only_say_what_differs(bench):
    bench.write("protocol/bare.yaml", "split: {folds: 3}")
    overrides, user = [*GRID.split(), "protocol=bare"], UserFolder(bench.folder / "mine")
    ours = load_experiment(overrides, user)[0].config.protocol
    default = load_experiment(GRID.split(), user)[0].config.protocol
    assert (ours.split.folds, ours.scaler, ours.tuning) == (3, default.scaler, default.tuning)


@pytest.mark.parametrize("text", ["title: Mine", "defaults: [{override /datasets: [wine]}]"])
def test_an_experiment_without_its_package_line_is_told_so(bench, text):
    bench.write("experiment/own.yaml", text)
    assert bench.cli("-cd", "mine", "+experiment=own") == 2
    assert "# @package _global_" in bench.stderr
