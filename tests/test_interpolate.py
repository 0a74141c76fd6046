import itertools
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from kinds import KINDS

import submodal as sm

every_kind = pytest.mark.parametrize("kind", KINDS)


def lovasz(gamma, values):
    levels = np.unique(values)
    return sum((high - low) * gamma(np.flatnonzero(values > low)) for low, high in itertools.pairwise(levels))


def test_harmonic_matches_the_formula():
    graph, rng = nx.connected_watts_strogatz_graph(60, 4, 0.3, seed=0), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {edge: rng.uniform(0.1, 2) for edge in graph.edges}, "weight")
    laplacian, known = nx.laplacian_matrix(graph).toarray(), 1e6 + rng.normal(size=7)
    found = sm.interpolate(sm.GraphCut(graph), dict(enumerate(known)))
    expected = np.linalg.solve(laplacian[7:, 7:], -laplacian[7:, :7] @ known)
    np.testing.assert_allclose(np.asarray(found), np.r_[known, expected], rtol=0, atol=1e-6)


@pytest.mark.parametrize("factor", [1, 3])
def test_gaussian_mutual_information_matches_ordinary_kriging(factor):
    rng = np.random.default_rng(0)
    sites, scale, known = rng.random((30, 2)), rng.uniform(1, 2, 30), rng.normal(20, 3, 6)
    covariance = np.exp(-3 * np.linalg.norm(sites[:, None] - sites, axis=2)) * np.outer(scale, scale)
    system = np.block([[covariance[:6, :6], np.ones((6, 1))], [np.ones(6), 0]])
    weights = np.linalg.solve(system, np.vstack([covariance[:6], np.ones(30)]))[:6]
    found = sm.interpolate(factor * sm.MutualInformation(covariance), dict(enumerate(known)))
    assert found.method == "kriging"
    np.testing.assert_allclose(np.asarray(found), known @ weights)


@every_kind
def test_the_variation_is_the_lovasz_extension(kind):
    gamma, values = KINDS[kind](0, 7), np.random.default_rng(0).normal(size=7).round(1)
    found = sm.interpolate(gamma, values)
    assert found.variation == pytest.approx(lovasz(gamma, values))
    assert found.error_bound(found.variation) == 0


@every_kind
@pytest.mark.parametrize("seed", range(2))
def test_no_truth_breaks_the_bound(kind, seed):
    gamma, known = KINDS[kind](seed, 6), [0.0, 3.0]
    found = sm.interpolate(gamma, dict(enumerate(known)))
    truths = np.array([[*known, *rest] for rest in itertools.product([-1, 0, 1.5, 3, 4], repeat=4)])
    variations = np.array([sm.interpolate(gamma, truth).variation for truth in truths])
    errors = abs(truths - np.asarray(found)).sum(axis=1)
    psi = sm.psi(gamma, [0, 1]).value
    for assumed in np.quantile(variations, [0, 0.02, 0.2, 1]):
        classic, tighter = found.error_bound(assumed), found.error_bound(assumed, between=(-1, 4))
        assert errors[variations <= assumed].max() <= tighter <= classic
        assert classic == pytest.approx(
            (assumed + found.variation) / psi if psi > 1e-9 else math.inf, rel=1e-5
        )


def test_the_bound_is_attained_on_a_path():
    found = sm.interpolate(sm.GraphCut(nx.path_graph(11)), {0: 5})
    assert found.error_bound(2) == pytest.approx(20)  # all ten others may be 7


def test_a_range_bounds_the_errors_where_psi_is_zero():
    gamma = sm.GraphCut(nx.disjoint_union(nx.complete_graph(30), nx.path_graph(2)))
    found = sm.interpolate(gamma, {0: 1, 1: 1})
    assert (found.unreached, found.error_bound(0)) == ({30, 31}, math.inf)
    assert found.error_bound(0, between=(1, 5)) == pytest.approx(8)


def test_each_component_keeps_its_own_level_and_the_rest_get_the_mean():
    gamma = sm.GraphCut.from_edges([("a", "b"), ("c", "d"), ("e", "f")], nodes="abcdefg")
    found = sm.interpolate(gamma, pd.Series({"c": 4, "a": -2, "b": None}))
    assert found.values == {"a": -2, "b": -2, "c": 4, "d": 4, "e": 1, "f": 1, "g": 1}
    assert (found.given, found.unreached) == ({"a", "c"}, {"e", "f", "g"})
    assert found.to_series().to_dict() == found.values == sm.interpolate(gamma, found.to_frame()).values
    assert repr(found) == "Interpolation(method='harmonic', nodes=7, given=2, unreached=3)"


@pytest.mark.parametrize("size", [1e-200, 1, 1e140])
def test_values_of_any_size_on_a_hypergraph(size):
    found = sm.interpolate(sm.HypergraphCut([range(5)]), {0: size, 1: 3 * size})
    np.testing.assert_allclose(np.asarray(found) / size, [1, 3, 2, 2, 2])


def test_a_graph_without_edges():
    assert sm.interpolate(sm.GraphCut(np.zeros((3, 3))), [1, None, 2]).values == {0: 1, 1: 1.5, 2: 2}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda gamma: sm.interpolate(gamma, {0: None}), "no value is known"),
        (lambda gamma: sm.interpolate(gamma, {0: "warm"}), "node 0 has 'warm'"),
        (lambda gamma: sm.interpolate(gamma, {1: math.inf}), "node 1 has the value inf"),
        (lambda gamma: sm.interpolate(gamma, {0: 0, 2: 5, 4: 1}).error_bound(8), "at least 9"),
        (lambda gamma: sm.interpolate(gamma, {0: 0}).error_bound(-1), "0 or more"),
        (lambda gamma: sm.interpolate(gamma, {0: 0}).error_bound(1, between=(1, 2)), "must hold the known"),
        (lambda gamma: sm.interpolate(gamma, {0: 0}).error_bound(1, between=3), "lowest and the highest"),
        (lambda gamma: sm.predict(gamma, {0: 20.1, 1: 19.7, 3: 22.4}), "interpolate"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(sm.GraphCut(nx.path_graph(5)))
