"""Bring the manifest of an earlier result format up to the current one."""

from collections.abc import Mapping
from typing import Any

from imbench.methods.metrics import CLASS_ABSENT
from imbench.results.canonical import TARGET, specs_in
from imbench.results.config import built_in_columns
from imbench.results.manifest import Manifest

MOVED_IN_FORMAT_2 = {
    "imbench.datasets.bundled.": "imbench.datasets.catalogue.bundled.",
    "imbench.datasets.credit_pool.": "imbench.datasets.catalogue.credit_pool.",
}
# The class's defaults are now its authors' rule. These arguments give the search that it ran then.
KMEANS_SMOTE_IN_FORMAT_1 = {
    "n_clusters": [2, 20, 50, 100, 250],
    "k_neighbors": 2,
    "density_power": "size",
    "mini_batch": False,
}
PAPERS_METHOD = "snn_dpc_of"
METRICS_IN_FORMAT_2 = (
    *("gmean", "f1", "auc", "auc_point", "precision", "recall", "specificity", "accuracy", "mcc"),
    *("average_precision", "brier"),
)
METRIC_OF_LABELS = "imbench.methods.metrics.MetricOfLabels"
# Where a class aimed at something else than it would today, the metric that gives its rule of then.
BLEND_AIMS_IN_FORMAT_2 = {"auc": "auc_point", "brier": "accuracy"}
THRESHOLD_AIMS_IN_FORMAT_2 = {
    "average_precision": "gmean",
    **{
        name: {TARGET: METRIC_OF_LABELS, "metric": name}
        for name in ("recall", "specificity", "precision")
    },
}


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """The same run in today's terms. ``format`` still says what is on disk."""
    if manifest["format"] < 2:
        _from_format_1(manifest["config"])
    if manifest["format"] < 3:
        _from_format_2(manifest["config"], manifest.get("datasets", {}))
    return manifest


def redefined_metrics(manifest: Manifest, row: Mapping[str, Any]) -> list[str]:
    """The metrics whose stored value in this row of scores.csv today's code would not give."""
    counted_absent_class = manifest.format < 3 and CLASS_ABSENT in row["message"]
    return ["f1", "precision", *manifest.config.metrics] if counted_absent_class else []


def _from_format_1(config: dict[str, Any]) -> None:
    for spec in specs_in(config):
        for old, new in MOVED_IN_FORMAT_2.items():
            if str(spec[TARGET]).startswith(old):
                spec[TARGET] = new + spec[TARGET].removeprefix(old)
        if str(spec[TARGET]).endswith(".SearchingKMeansSMOTE"):
            spec |= KMEANS_SMOTE_IN_FORMAT_1 | spec
            if isinstance(spec["n_clusters"], int):
                spec["n_clusters"] = [spec["n_clusters"]]
    config["protocol"] |= {"many_categories": "pool"}
    for entry in config["classifiers"].values():
        entry["not_with"] = entry.get("not_with") or []
        entry["resamples"] = bool(entry.get("resamples"))
    _name_the_paper(config)


def _name_the_paper(config: dict[str, Any]) -> None:
    """Tables now note which data sets a paper did not name only where ``paper_of`` asks for it."""
    on_its_data = all("named_in_paper" in entry for entry in config["datasets"].values())
    if config.get("focus") == PAPERS_METHOD and on_its_data:
        for output in (config.get("outputs") or {}).values():
            if output["kind"] in ("scores", "datasets"):
                output["paper_of"] = PAPERS_METHOD


def _from_format_2(config: dict[str, Any], facts: Mapping[str, Any]) -> None:
    columns = built_in_columns()
    config["built_in_metrics"] = {name: columns[name] for name in METRICS_IN_FORMAT_2}
    for name, entry in config["datasets"].items():
        # Only `compare` looked for the time and for number codes, and it recorded what it found.
        if not str((entry.get("loader") or {}).get(TARGET)).startswith("imbench."):
            entry["numeric"] = ["all"]
            if facts.get(name, {}).get("split") != "time":
                entry["time"] = entry.get("time") or "none"
    metric = config["protocol"]["metric"]
    # With this margin, the positive class is the rarer one in every fold.
    is_rare = all(2 * each["positives"] < each["negatives"] for each in facts.values())
    for entry in (*config["methods"].values(), *config["classifiers"].values()):
        outermost = entry.get("wrapper") or entry.get("estimator")
        for spec in list(specs_in(entry)):
            _keep_aim(spec, metric if spec is outermost else "gmean", metric, is_rare)


def _keep_aim(spec: dict[str, Any], given: str, metric: str, positive_is_rare: bool) -> None:
    """``given`` is the metric that the class got if it named none, and ``metric`` the run's."""
    name = str(spec[TARGET]).rpartition(".")[2]
    if name == "TunedThreshold" and "metric" not in spec:
        if (aim := THRESHOLD_AIMS_IN_FORMAT_2.get(given, given)) != metric:
            spec["metric"] = aim
    elif name == "BlendClassifier" and isinstance(named := spec.get("metric", given), str):
        if (aim := BLEND_AIMS_IN_FORMAT_2.get(named, named)) != spec.get("metric", metric):
            spec["metric"] = aim
        if aim in ("f1", "precision", "average_precision") and not positive_is_rare:
            spec["pos_label"] = None
