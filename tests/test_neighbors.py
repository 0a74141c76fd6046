import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist

import submodal as sm
from submodal.features import space
from submodal.features.reduction import Reduction
from submodal.features.search import approximate, nearest, products
from submodal.features.search.nearest import nearest_others


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    for module in (products, nearest):
        monkeypatch.setattr(module, "TILE", 128)


@pytest.fixture
def indexed(monkeypatch):
    """The indexes that get built, now that a few hundred rows call for one."""
    built = []

    class Index(approximate.Index):
        def __init__(self, points, count):
            super().__init__(points, count)
            built.append(len(points))

    for module in (nearest, space):
        monkeypatch.setattr(module, "EXACT_ROWS", 500)
        monkeypatch.setattr(module, "Index", Index)
    monkeypatch.setattr(nearest, "PILOT", 400)
    return built


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def true_distances(points, count, metric="euclidean"):
    table = cdist(points, points, metric)
    np.fill_diagonal(table, np.inf)
    return table, np.sort(table, axis=1)[:, :count]


POINTS = {
    "normal": normal(700, 20),
    "single": normal(700, 20).astype(np.float32),
    "sorted": np.sort(normal(700, 12), axis=0),
    "ties": np.rint(normal(700, 9)),
    "copies": np.repeat(normal(20, 12), 35, axis=0),
    "all alike": np.ones((300, 12)),
    "far from 0": normal(700, 12) + 1e9,
    "tight clusters": np.repeat(normal(7, 12), 100, axis=0) + 1e-6 * normal(700, 12),
    "an outlier": np.vstack([normal(699, 12), np.full(12, 1e30)]),
}


@pytest.mark.parametrize("name", POINTS)
def test_the_exact_search_finds_the_nearest(name):
    table, expected = true_distances(POINTS[name], 7)
    distances, found = nearest_others(POINTS[name], 7)
    np.testing.assert_allclose(np.take_along_axis(table, found, axis=1), expected, rtol=1e-6)
    np.testing.assert_allclose(distances * expected[0, -1], expected * distances[0, -1], rtol=1e-3)
    assert all(len(set(row)) == 7 for row in found.tolist())


@pytest.mark.parametrize(("factor", "metric"), [(1e-300, "euclidean"), (1e300, "euclidean"), (1e9, "cosine")])
def test_any_unit_gives_the_same_neighbours(factor, metric):
    table, _ = true_distances(POINTS["normal"], 5, metric)
    assert np.array_equal(nearest_others(POINTS["normal"] * factor, 5, metric)[1], table.argsort()[:, :5])


def test_the_index_finds_nearly_all_and_the_same_each_time(indexed):
    points = normal(3000, 10) @ normal(10, 40)
    table, expected = true_distances(points, 10)
    found = nearest_others(points, 10)[1]
    assert indexed == [400, 3000]
    assert np.mean(np.take_along_axis(table, found, axis=1) <= expected[:, -1:]) >= 0.95
    assert np.array_equal(found, nearest_others(points, 10)[1])


def test_the_index_copes_with_many_copies(indexed):
    points = np.vstack([np.repeat(normal(3, 12), 700, axis=0), normal(500, 12, seed=1)])
    table, expected = true_distances(points, 10)
    found = nearest_others(points, 10)[1]
    assert np.mean(np.take_along_axis(table, found, axis=1) <= expected[:, -1:]) >= 0.95


def test_points_that_defeat_the_index_are_compared_in_full(indexed, monkeypatch):
    monkeypatch.setattr(approximate, "BEAMS", (1,))
    points = normal(900, 300)
    assert np.array_equal(nearest_others(points, 5)[1], true_distances(points, 5)[0].argsort()[:, :5])
    assert indexed == [400]


@pytest.mark.parametrize("batch", [1, 5000])
def test_new_rows_find_their_nearest_nodes(indexed, monkeypatch, batch):
    monkeypatch.setattr(space, "INDEXED_BATCH", batch)
    old, new = normal(600, 4), normal(300, 4, seed=1)
    weights = sm.GraphCut.from_features(old, 3).features.place(new).weights
    assert len(indexed) == (batch == 1)
    assert np.array_equal(weights.indices.reshape(300, 3), cdist(new, old).argsort()[:, :3])
    np.testing.assert_allclose(weights.sum(axis=1), 1)


@pytest.mark.parametrize("width", [300, 900])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_points_keep_the_distances_of_rows_of_low_rank(width, form):
    rows = normal(200, 30) @ normal(30, width) * 1e-9
    points = Reduction.fit_transform(form(rows))[0].transform(form(rows))
    assert points.dtype == np.float32
    assert np.median(np.linalg.norm(points, axis=1)) == pytest.approx(1, abs=0.1)
    ratios = cdist(points[:100], points[100:]) / cdist(rows[:100], rows[100:])
    assert ratios.max() / ratios.min() < 1.001


def test_counts_give_the_same_points_dense_or_sparse():
    counts = np.random.default_rng(0).poisson(0.05, (200, 400))
    counts[0] = 0
    dense, sparse = (Reduction.fit_transform(form(counts), 16)[1] for form in (np.asarray, sp.coo_matrix))
    np.testing.assert_allclose(dense, sparse, atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(dense, axis=1), 1, rtol=1e-5)


def test_an_outlier_does_not_flatten_the_points():
    points = sm.GraphCut.from_features(POINTS["an outlier"]).features.points
    assert 0.9 < np.median(np.linalg.norm(points, axis=1)) < 1.1


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.broadcast_to(0.0, (10**7, 2)), "5,000,000 rows"),
        (np.broadcast_to(0.0, (2, 10**6)), "100,000 columns"),
        (np.broadcast_to(np.int8(0), (10**6, 10**4)), "2,000,000,000 cells"),
        (sp.coo_array((2, 10**12)), "sparse columns"),
        (np.zeros((0, 3)), "no rows"),
    ],
)
def test_limits(X, message):
    with pytest.raises(ValueError, match=message):
        sm.GraphCut.from_features(X)
