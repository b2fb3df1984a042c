"""The methods paragraph: how a run's scores were made."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from imbench.datasets.description import DatasetEntry
from imbench.reports.analysis import statistics
from imbench.reports.analysis.run import Run
from imbench.reports.kinds.scores import choice_notes
from imbench.reports.outputs import Spec, planned_outputs
from imbench.reports.wording import and_list, count
from imbench.results.config import Split
from imbench.results.manifest import DataFacts, Origin

SCALERS = {"MinMaxScaler": "scaled to [0, 1]", "StandardScaler": "standardised"}
KEPT_TOGETHER = {"groups": "Rows of one group", "duplicates": "Identical rows"}
MANY_CATEGORIES = {
    "target": "or target-encoded if they had many categories",
    "pool": "with the rare categories pooled if they had many",
}


TESTS = {
    "wilcoxon": "two-sided Wilcoxon signed-rank tests with Holm's correction at the "
    f"{statistics.ALPHA} level",
    "nemenyi": f"the Iman-Davenport and Nemenyi tests at the {statistics.ALPHA} level",
    "bayesian": "the Bayesian signed-rank test",
}


def methods_paragraph(run: Run) -> str:
    """How the scores were made, in the past tense of a paper."""
    specs = [spec for _, spec in planned_outputs(run) if not spec.get("part")]
    paper_of = next((spec["paper_of"] for spec in specs if spec.get("paper_of")), None)
    sentences = [
        *_grid_sentences(run),
        *choice_notes(run, paper_of),
        *_split_sentences(run),
        *_training_sentences(run),
        *_test_sentences(run, specs),
        *_provenance_sentences(run),
    ]
    return " ".join(sentences)


def _test_sentences(run: Run, specs: list[Spec]) -> Iterator[str]:
    tested = [spec for spec in specs if spec["kind"] in ("statistics", "verdict")]
    units = len(set(run.families))
    if not tested or len(run.pairs) < 2 or units < 2:
        return
    metrics = dict.fromkeys(run.metric_label(s.get("metric") or run.main_metric) for s in tested)
    tests = dict.fromkeys(TESTS[spec.get("test", "wilcoxon")] for spec in tested)
    related = ", counting related ones once," * (units < len(run.datasets))
    yield (
        f"We compared mean {and_list(metrics)} across data sets{related} by mean ranks and by "
        f"{', and by '.join(tests)}."
    )


def _grid_sentences(run: Run) -> Iterator[str]:
    labels = and_list(run.labels("dataset"), 12)
    data = f"on {count(len(run.datasets), 'data set')} ({labels})"
    paired = run.paired
    rivals = [label for label, ran in zip(run.contender_labels, paired, strict=True) if ran.any()]
    contexts = [label for label, ran in zip(run.context_labels, paired.T, strict=True) if ran.any()]
    settings = run.setting if len(run.contexts) == 1 else f"with {and_list(contexts)}"
    yield f"We evaluated {and_list(rivals)}, {settings}, {data}."
    if not paired.all():
        yield from _unpaired_sentences(run.across("method"))
    if multiclass := run.multiclass_datasets:
        yield (
            f"With more than two classes{_which(run, multiclass)}, "
            "G-mean is the geometric mean of all recalls, AUC is averaged over the pairs of "
            "classes, and F1, precision, recall and average precision are macro averages."
        )


def _unpaired_sentences(run: Run) -> Iterator[str]:
    alone = [name for name, entry in run.entries["classifier"].items() if entry.stands_alone]
    if ran_alone := [name for name in alone if run.paired[:, run.contexts.index(name)].any()]:
        labels = and_list(run.label("classifier", name) for name in ran_alone)
        yield f"{labels} ran with no further method."
    skipped = [
        f"{run.contender_labels[j]} with {run.context_labels[k]}"
        for k, name in enumerate(run.contexts)
        for j in range(len(run.contenders))
        if not run.paired[j, k] and name not in alone
    ]
    if skipped:
        yield f"We left out {and_list(skipped, 6)}."


def _which(run: Run, datasets: list[str]) -> str:
    """The labels of some data sets in brackets, or nothing if they are all of the run's."""
    labels = and_list((run.label("dataset", name) for name in datasets), 6)
    return f" (on {labels})" if len(datasets) < len(run.datasets) else ""


def _per_dataset(run: Run, clauses: Mapping[str, str]) -> Iterator[str]:
    """A sentence for each distinct clause, which names its data sets unless it is true of all."""
    datasets = defaultdict(list)
    for name, clause in clauses.items():
        datasets[clause].append(name)
    for clause, names in datasets.items():
        if clause:
            yield f"{clause}{_which(run, names)}."


def _split_sentences(run: Run) -> Iterator[str]:
    split, seeds = run.config.protocol.split, run.config.seeds
    designs = {name: f"Scores come from {_design(split, f)}" for name, f in run.facts.items()}
    yield from _per_dataset(run, designs)
    yield f"The experiment was run with {count(len(seeds), 'random seed')} ({and_list(seeds, 10)})."
    yield from _per_dataset(run, {name: _grouping(run, name) for name in run.facts})


def _design(split: Split, facts: DataFacts) -> str:
    if facts.split == "given":
        return f"{_splits(facts)} given with the data"
    if facts.split == "time":
        return f"{_splits(facts)} in time order, with test rows later than training rows"
    if split.splitter:
        return f"{_splits(facts)} made by {_call(split.splitter, 'a custom splitter')}"
    repeats = split.repeats if facts.rows <= (split.repeat_up_to or facts.rows) else 1
    kind = "stratified" if split.stratified else "unstratified"
    if not split.folds:
        held_out = count(facts.folds or repeats, f"{kind} hold-out split")
        return f"{held_out} with {100 * (split.test_size or 0):g}% of the rows for testing"
    kind += ", grouped" * bool(facts.grouped)
    if facts.folds not in (None, split.folds * repeats):
        return f"{kind} cross-validation with {count(facts.folds or 0, 'test fold')}"
    return f"{kind} {split.folds}-fold cross-validation" + f", repeated {repeats} times" * (
        repeats > 1
    )


def _splits(facts: DataFacts) -> str:
    return count(facts.folds, "train-test split") if facts.folds else "train-test splits"


def _call(spec: Mapping[str, Any], otherwise: str) -> str:
    """A class with its plain arguments, as it would be written in Python."""
    name = str(spec.get("_target_", "")).rpartition(".")[2]
    arguments = [
        f"{key}={value}"
        for key, value in spec.items()
        if key != "_target_" and isinstance(value, int | float)
    ]
    return f"{name}({', '.join(arguments)})" if name and arguments else name or otherwise


def _grouping(run: Run, name: str) -> str:
    facts, entry = run.manifest.datasets[name], run.entries["dataset"][name]
    grouped = facts.grouped
    if facts.folds is None and not grouped:  # result format 1 recorded only what was asked for
        if entry.group:
            grouped = "groups"
        elif run.config.protocol.group_duplicates or entry.file or entry.openml:
            return "Identical rows, if any, were kept on one side of each split"
    return f"{KEPT_TOGETHER[grouped]} were kept on one side of each split" if grouped else ""


def _training_sentences(run: Run) -> Iterator[str]:
    protocol = run.config.protocol
    yield from _per_dataset(run, {n: _damage(e) for n, e in run.entries["dataset"].items()})
    scaler = _call(protocol.scaler, "a custom scaler") if protocol.scaler else ""
    scaling = SCALERS.get(scaler, f"transformed with {scaler}") if scaler else "not scaled"
    yield (
        "Any missing values were imputed, and any categorical columns were one-hot encoded, "
        f"{MANY_CATEGORIES[protocol.many_categories]}. Features were {scaling}."
    )
    yield "Preprocessing and resampling were fitted on training rows alone."
    yield _tuning_sentence(run)
    if run.optimistic:
        yield "Some settings were picked on the reported scores, which are thus optimistic."


def _damage(entry: DatasetEntry) -> str:
    shares = {
        "of each smaller class's rows were removed": entry.minority_removed,
        "of each smaller class's rows swapped labels with rows of the largest": entry.label_noise,
        "of the feature values were removed at random": entry.missing_values,
    }
    done = [f"{100 * share:g}% {what}" for what, share in shares.items() if share]
    return f"In the training rows only, {and_list(done)}" if done else ""


def _tuning_sentence(run: Run) -> str:
    tuning = run.config.protocol.tuning
    owners = defaultdict(list)
    for axis, ran in (("method", 0), ("classifier", 1)):
        for name, entry in run.entries[axis].items():
            if entry.grid and any(pair[ran] == name for pair in run.pairs):
                values = (f"{k} in {{{', '.join(map(str, v))}}}" for k, v in entry.grid.items())
                owners[", ".join(values)].append(run.label(axis, name))
    if not tuning or not owners:
        return "No grid search was run inside the training sets."
    if tuning.splitter:
        search = f"a grid search on splits by {_call(tuning.splitter, 'a custom splitter')}"
    elif tuning.folds:
        search = f"a {tuning.folds}-fold grid search"
    else:
        search = f"a grid search on {100 * (tuning.test_size or 0):g}% of the rows, held out"
    if tuning.repeats > 1 and not tuning.splitter:
        limit = f" on up to {tuning.repeat_up_to:,} rows" if tuning.repeat_up_to else ""
        search += f", repeated {tuning.repeats} times{limit},"
    grids = "; ".join(f"{and_list(labels)}: {grid}" for grid, labels in owners.items())
    metric = run.metric_label(run.main_metric)
    return (
        f"Hyperparameters were chosen by mean {metric} in {search} inside each training set "
        f"({grids})."
    )


def _provenance_sentences(run: Run) -> Iterator[str]:
    """Who computed the cells, with what, and the run's own notes."""
    manifest = run.manifest
    taken, own = Counter(run.origins), len(run.attempted) - len(run.origins)
    if own and manifest.versions:
        where = f"We computed {count(own, 'cell')} with" if taken else "We used"
        yield f"{where} {_software(manifest)}."
    for name, cells in sorted(taken.items()):
        origin = manifest.origins.get(name)
        software = ""
        if origin and origin.versions:
            same = own and origin.versions.items() <= manifest.versions.items()
            software = f", which used {'the same versions' if same else _software(origin)}"
        yield f"We took {count(cells, 'cell')} from the run '{name}'{software}."
    yield from (note if note.endswith(".") else f"{note}." for note in manifest.notes)


def _software(origin: Origin) -> str:
    return and_list(f"{name} {version}" for name, version in origin.versions.items())
