import math
from collections import deque
from pathlib import Path
from unittest.mock import create_autospec

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from imbench.methods import SNNDPC, AdjustedWarning
from imbench.methods.density_peaks import snn_dpc
from imbench.methods.density_peaks.snn_dpc import rows_above_knee
from imbench.methods.neighbors import SearchTree

REFERENCE = Path(__file__).parents[2] / "../shared/reference/snn_dpc"


def neighbour_order(X):
    """Each row itself, then the others by distance and index."""
    return np.argsort(cdist(X, X, "sqeuclidean") - np.eye(len(X)), axis=1, kind="stable")


def dense_decision_graph(X, k, squared):
    n, d = len(X), cdist(X, X)
    near = [set(row) for row in neighbour_order(X)[:, :k]]
    sums = {
        (i, j): math.fsum(d[end, p] for p in near[i] & near[j] for end in (i, j))
        for i in range(n)
        for j in range(n)
        if i != j and {i, j} <= near[i] & near[j]
    }
    floor = min((total for total in sums.values() if total), default=1.0)
    similarity = np.zeros((n, n))
    for (i, j), total in sums.items():
        similarity[i, j] = len(near[i] & near[j]) ** 2 / max(total, floor)
    density = np.sort(similarity, axis=1)[:, -k:].sum(axis=1) ** (2 if squared else 1)
    return density, d, np.array([d[i, list(near[i])].sum() for i in range(n)])


def dense_delta(density, d, spread):
    order = np.argsort(-density, kind="stable")
    delta = np.zeros(len(d))
    for position, i in enumerate(order[1:], start=1):
        denser = order[:position]
        delta[i] = (d[i, denser] * (spread[i] + spread[denser])).min()
    delta[order[0]] = delta.max()
    return delta


def literal_knee(gamma):
    n = len(gamma)
    dn = int(math.sqrt(n))
    ranked = dict(enumerate(sorted(gamma), start=1))
    mu = {i: ranked[i + 1] - ranked[i] for i in range(n - dn + 1, n)}
    bends = {i: abs(mu[i + 1] - mu[i]) for i in range(n - dn + 1, n - 1)}
    theta = sum(bends.values()) / (dn - 2)
    return max(i for i, bend in bends.items() if bend >= theta)


def dense_labels(X, k, centres):
    order = neighbour_order(X)
    labels = np.full(len(X), -1)
    labels[centres] = range(len(centres))
    queue = deque(centres)
    while queue:
        i = queue.popleft()
        for j in order[i, :k]:
            if labels[j] < 0 and len(set(order[i, :k]) & set(order[j, :k])) >= k / 2:
                labels[j] = labels[i]
                queue.append(j)
    while (rows := np.flatnonzero(labels < 0)).size:
        votes = (labels[order[rows, :k], None] == np.arange(len(centres))).sum(axis=1)
        if votes.max() == 0:
            k += 1
        else:
            winners = votes.max(axis=1) == votes.max()
            labels[rows[winners]] = votes.argmax(axis=1)[winners]
    return labels


def draw_rows(kind, seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(20, 200)
    return {
        "normal": rng.normal(size=(n, rng.integers(1, 12))),
        "blobs": make_blobs(n, centers=7, cluster_std=0.4, random_state=seed)[0],
        "ties": rng.integers(0, 9, size=(n, 3)).astype(float),
        "duplicates": rng.normal(size=(25, 4))[rng.geometric(0.15, n) % 25],
    }[kind]


KINDS = ["normal", "blobs", "ties", "duplicates"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("k", [1, 2, 7, 20])
def test_neighbours_are_sorted_by_distance_then_index(kind, k):
    X = draw_rows(kind, k)
    distances, neighbours = SearchTree(X).neighbours(k)
    assert_array_equal(neighbours, neighbour_order(X)[:, :k])
    assert_allclose(distances, np.take_along_axis(cdist(X, X), neighbours, axis=1))


@pytest.mark.parametrize("kind", ["normal", "ties", "duplicates", "far apart"])
def test_wide_rows_are_screened_without_changing_the_result(kind, monkeypatch):
    rng = np.random.default_rng(0)
    X = {
        "normal": rng.normal(size=(400, 70)),
        "ties": rng.integers(0, 2, size=(400, 70)).astype(float),
        "duplicates": rng.normal(size=(150, 70))[rng.integers(0, 150, 400)],
        "far apart": rng.normal(size=(400, 70)) + 1e9 * (rng.random((400, 1)) < 0.1),
    }[kind]
    screen = create_autospec(
        SearchTree._screen_in_batches, side_effect=SearchTree._screen_in_batches
    )
    monkeypatch.setattr(SearchTree, "_screen_in_batches", screen)
    assert_array_equal(SearchTree(X).neighbours(9)[1], neighbour_order(X)[:, :9])
    assert screen.called
    model, d = SNNDPC(9).fit(X), cdist(X, X)
    spread = np.sort(d, axis=1)[:, :9].sum(axis=1)
    assert_allclose(model.delta_, dense_delta(model.density_, d, spread), rtol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_clusters", [None, 4])
@pytest.mark.parametrize("k", [2, 3, 4, 5, 8, 15])
def test_agrees_with_the_dense_equations(kind, n_clusters, k):
    X = draw_rows(kind, k)
    model = SNNDPC(k, n_clusters).fit(X)

    density, d, spread = dense_decision_graph(X, k, squared=n_clusters is None)
    assert_allclose(model.density_, density, rtol=1e-12)
    # Each stage starts from the model's last one, so that rounding cannot flip an exact tie.
    assert_allclose(model.delta_, dense_delta(model.density_, d, spread), rtol=1e-12)
    assert_array_equal(model.gamma_, model.density_ * model.delta_)
    count = n_clusters or len(X) - literal_knee(model.gamma_)
    ranking = sorted(range(len(X)), key=lambda i: (-model.gamma_[i], -model.density_[i], i))
    assert_array_equal(model.center_indices_, sorted(ranking[:count]))
    assert_array_equal(model.labels_, dense_labels(X, k, model.center_indices_))


@pytest.mark.parametrize(
    "name", ["aggregation_k15", "flame_k5", "pathbased_k9", "r15_k10", "spiral_k5"]
)
def test_gives_the_clusters_of_the_authors_program(name):
    if not REFERENCE.is_dir():
        pytest.skip("the outputs of the SNN-DPC authors' program are not beside this checkout")
    table = pd.read_csv(REFERENCE / f"{name}.csv")
    centres = np.flatnonzero(table.centre)
    model = SNNDPC(int(name.split("_k")[1]), len(centres)).fit(table[["x0", "x1"]])
    assert_array_equal(model.center_indices_, centres)
    assert_array_equal(model.labels_, table.cluster)


def test_hand_worked_line():
    # Neighbourhoods {0, 1}, {1, 0}, {3, 1}: one mutual edge, of similarity 2^2 / (1 + 1).
    model = SNNDPC(2).fit([[0], [1], [3]])
    assert model.density_.tolist() == [4, 4, 0]
    assert model.delta_.tolist() == [6, 1 * (1 + 1), 2 * (2 + 1)]
    assert model.center_indices_.tolist() == [0]


@pytest.mark.parametrize(
    ("top", "expected"),
    [([1, 2, 3, 4, 50], 2), ([1, 2, 30, 58, 86], 4), ([0.1, 0.1, 0.1, 0.1, 0.1], 2)],
)
def test_knee_by_hand(top, expected):
    assert rows_above_knee(np.array([*top[::-1], *[0.0] * 20])) == expected


def test_under_nine_rows_there_is_one_cluster():
    X = np.arange(9.0)[:, None] ** 2
    assert set(SNNDPC(3).fit_predict(X[:8])) == {0}
    assert set(SNNDPC(3).fit_predict(X)) == {0, 1}


@pytest.mark.parametrize("kind", ["normal", "duplicates"])
@pytest.mark.parametrize("unit", [2.0**-60, 2.0**60])
def test_clusters_do_not_depend_on_the_unit(kind, unit):
    X = draw_rows(kind, 0)
    assert_array_equal(SNNDPC().fit_predict(X * unit), SNNDPC().fit_predict(X))


def test_identical_rows_stay_finite():
    model = SNNDPC().fit(np.ones((100, 3)))
    assert np.isfinite([model.density_, model.delta_, model.gamma_]).all()
    assert model.labels_.min() == 0


def test_past_the_widening_limit_far_groups_join_the_nearest_cluster(monkeypatch):
    rng = np.random.default_rng(0)
    X = np.vstack([rng.random((50, 2)) + np.array([x, 0]) for x in (0, 100, 10, 90)])
    monkeypatch.setattr(snn_dpc, "WIDENING_LIMIT", 2000)
    graph = snn_dpc.NeighbourGraph(SearchTree(X), 10)
    with pytest.warns(AdjustedWarning, match="100 rows"):
        labels = snn_dpc.assign(graph, np.array([0, 50]))
    assert_array_equal(labels, np.repeat([0, 1, 0, 1], 50))


def test_neighbours_are_capped_with_a_warning():
    with pytest.warns(AdjustedWarning, match="n_neighbors=5; used 2"):
        assert SNNDPC().fit_predict([[0], [1]]).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("params", "X", "message"),
    [
        ({"n_neighbors": 0}, np.eye(6), "n_neighbors"),
        ({"n_clusters": 0}, np.eye(6), "n_clusters"),
        ({"n_clusters": 7}, np.eye(6), "exceeds"),
        ({}, np.eye(6) * 1e200, "Scale the features"),
        ({}, np.eye(6) * 1e-200, "Scale the features"),
    ],
)
def test_bad_input_is_refused(params, X, message):
    with pytest.raises(ValueError, match=message):
        SNNDPC(**params).fit(X)
