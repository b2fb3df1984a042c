"""Bring the manifest of an earlier result format up to the current one."""

from typing import Any

from imbench.results.canonical import TARGET, specs_in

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


def from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """The same run in today's terms. ``format`` still says what is on disk."""
    config = manifest["config"]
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
    return manifest


def _name_the_paper(config: dict[str, Any]) -> None:
    """Tables now note which data sets a paper did not name only where ``paper_of`` asks for it."""
    on_its_data = all("named_in_paper" in entry for entry in config["datasets"].values())
    if config.get("focus") == PAPERS_METHOD and on_its_data:
        for output in (config.get("outputs") or {}).values():
            if output["kind"] in ("scores", "datasets"):
                output["paper_of"] = PAPERS_METHOD
