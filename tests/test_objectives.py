import itertools
import math
from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

import submodal as sm


def cut_of(graph):
    return lambda part: nx.cut_size(graph, part, weight="weight")


@pytest.mark.parametrize("floats", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_psi_is_the_least_ratio(seed, floats):
    graph, labeled = brute.random_graph(seed, 8, floats=floats), range(seed % 4)
    found, true = sm.psi(sm.GraphCut(graph), labeled), brute.psi(cut_of(graph), graph, labeled)
    assert found.lower <= found.value == pytest.approx(true)
    assert found.lower == pytest.approx(true)
    assert cut_of(graph)(found.witness) / len(found.witness) == pytest.approx(true)
    assert found.witness.isdisjoint(labeled)
    assert floats or found.exact == Fraction(true).limit_denominator(8)


@pytest.mark.parametrize("seed", range(6))
def test_the_surrogate_is_submodular_and_zero_just_when_psi_reaches_lambda(seed):
    graph, lam = brute.random_graph(seed, 5, 0.6), (1 + seed) / 2
    gamma = sm.GraphCut(graph)
    f = {part: sm.surrogate(gamma, part, lam) for part in brute.subsets(graph)}
    for part, value in f.items():
        assert value == brute.surrogate(cut_of(graph), graph, part, lam)
        assert (value == 0) == (sm.psi(gamma, part).value >= lam)
    assert all(f[a] + f[b] >= f[a | b] + f[a & b] for a, b in itertools.combinations(f, 2))


def test_the_extremes():
    gamma = sm.GraphCut.from_edges([("a", "b"), ("c", "d"), ("e", "f")])
    found = sm.psi(gamma, ["a", "c"])
    assert (found.value, found.witness) == (0, {"e", "f"})
    assert sm.psi(gamma, []).value == 0
    assert sm.psi(gamma, gamma.nodes).value == math.inf


def test_a_long_path_has_its_closed_form():
    size = 200_000
    gamma = sm.GraphCut(sp.eye_array(size, k=1))
    assert sm.psi(gamma, [0]).exact == Fraction(1, size - 1)
    assert sm.psi(gamma, [0, size - 1]).exact == Fraction(2, size - 2)


def test_phi_counts_each_edge_between_classes_once():
    graph = brute.random_graph(3, 9)
    labels = {v: "abc"[v % 3] for v in graph}
    between = sum(w for u, v, w in graph.edges(data="weight") if labels[u] != labels[v])
    assert sm.phi(sm.GraphCut(graph), labels) == between


@pytest.mark.parametrize("floats", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_the_kernel_agrees_with_pymaxflow(seed, floats):
    maxflow = pytest.importorskip("maxflow")  # some platforms have no wheel
    graph = nx.powerlaw_cluster_graph(1500, 2, 0.7, seed=seed) if seed % 2 else nx.grid_2d_graph(40, 40)
    rng, edges = np.random.default_rng(seed), sp.triu(nx.to_scipy_sparse_array(graph), format="coo")
    edges.data = rng.uniform(0.01, 5, edges.nnz) if floats else rng.integers(1, 9, edges.nnz).astype(float)
    gamma, size = sm.GraphCut(edges), edges.shape[0]
    known = rng.random(size) < 0.04
    labeled = np.flatnonzero(known)

    def surrogate(lam):
        network = maxflow.Graph[float]()
        nodes = network.add_nodes(size)
        network.add_edges(edges.row, edges.col, edges.data, edges.data)
        network.add_grid_tedges(nodes, lam * ~known, 1e6 * known)
        return network.maxflow() - lam * (~known).sum()

    psi = sm.psi(gamma, labeled).value
    assert surrogate(psi) == pytest.approx(0, abs=1e-7)
    assert surrogate(psi * 1.0001) < -1e-6
    for lam in (psi * 1.2, psi * 3):
        assert sm.surrogate(gamma, labeled, lam) == pytest.approx(surrogate(lam), abs=1e-7)
