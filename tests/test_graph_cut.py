"""Graphs in every form give one Γ, and bad ones are refused by name."""

import copy
import tracemalloc
from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.neighbors import kneighbors_graph

import submodal as sm
from submodal._inputs import limits


def edges(gamma):
    entries = sp.triu(gamma.adjacency).tocoo()
    return {frozenset(gamma.named([u, v])): w for u, v, w in zip(*entries.coords, entries.data, strict=True)}


def frozen(array):
    array.flags.writeable = False
    return array


def unsorted(graph):
    matrix = nx.to_scipy_sparse_array(graph)
    order = np.concatenate([np.arange(*ends)[::-1] for ends in nx.utils.pairwise(matrix.indptr)])
    return sp.csr_array((matrix.data[order], matrix.indices[order], matrix.indptr), shape=matrix.shape)


MATRICES = {
    "dense": nx.to_numpy_array,
    "read-only": lambda graph: frozen(nx.to_numpy_array(graph)),
    "lists": lambda graph: nx.to_numpy_array(graph).tolist(),
    "frame": lambda graph: nx.to_pandas_adjacency(graph).iloc[:, ::-1],
    "upper": lambda graph: sp.triu(nx.to_scipy_sparse_array(graph)),
    "unsorted": unsorted,
    "csr_matrix": lambda graph: sp.csr_matrix(nx.to_scipy_sparse_array(graph)),
    "directed": nx.DiGraph,
    "multigraph": nx.MultiGraph,
    "networkx": nx.Graph,
} | {
    kind: lambda graph, kind=kind: nx.to_scipy_sparse_array(graph, format=kind)
    for kind in ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")
}
ROWS = {
    "tuples": lambda graph: list(graph.edges(data="weight")),
    "generator": lambda graph: (row for row in graph.edges(data=True)),
    "view": lambda graph: graph.edges,
    "both ways": lambda graph: nx.DiGraph(graph).edges(data="weight"),
    "array": lambda graph: frozen(np.array(list(graph.edges(data="weight")))),
    "frame": lambda graph: nx.to_pandas_edgelist(graph)[["weight", "target", "source"]],
    "mapping": lambda graph: nx.get_edge_attributes(graph, "weight"),
}


def assert_is_cut_of(gamma, graph):
    assert gamma.nodes == tuple(graph)
    assert all(type(node) is int for node in gamma.nodes)
    for part in brute.subsets(graph):
        assert gamma(part) == pytest.approx(nx.cut_size(graph, part, weight="weight"))
    assert sm.psi(gamma, [0]).value == pytest.approx(brute.psi(gamma, graph, [0]))


@pytest.mark.parametrize("floats", [False, True])
@pytest.mark.parametrize("form", MATRICES)
def test_every_form_of_graph(form, floats):
    graph = brute.random_graph(1, 6, 0.6, floats)
    assert_is_cut_of(sm.GraphCut(MATRICES[form](graph)), graph)


@pytest.mark.parametrize("floats", [False, True])
@pytest.mark.parametrize("form", ROWS)
def test_every_form_of_rows(form, floats):
    graph = brute.random_graph(1, 6, 0.6, floats)
    assert_is_cut_of(sm.GraphCut.from_edges(ROWS[form](graph)), graph)


@pytest.mark.parametrize("form", [MATRICES["csr"], unsorted])
def test_the_callers_matrix_is_neither_changed_nor_shared(form):
    matrix = form(brute.random_graph(2, floats=True))
    before = copy.deepcopy(matrix)
    parts = [frozen(part) for part in (matrix.data, matrix.indices, matrix.indptr)]
    gamma = sm.GraphCut(matrix)
    assert sm.psi(gamma, [0]) == sm.psi(sm.GraphCut(before.toarray()), [0])
    assert all(map(np.array_equal, parts, (before.data, before.indices, before.indptr)))
    assert not np.shares_memory(gamma.adjacency.data, matrix.data)


def test_a_clean_matrix_is_copied_once():
    matrix = sp.random_array((3000, 3000), density=0.02, rng=0)
    matrix = sp.csr_array(sp.triu(matrix, 1) + sp.triu(matrix, 1).T)
    build = sm.GraphCut
    tracemalloc.start()
    build(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * (matrix.data.nbytes + matrix.indices.nbytes)


@pytest.mark.parametrize(
    "ids", [(0, 2, 1), ("x", "y", "z"), ((0, 1), (1, 1), (2, 0)), (7, "7", (7,)), (10**12, 5, 10**30)]
)
def test_results_name_the_users_ids(ids):
    left, middle, right = ids
    gamma = sm.GraphCut.from_edges([(left, middle), (middle, right)])
    assert len(gamma.nodes) == 3
    assert sm.psi(gamma, [left]).witness == {middle, right}
    assert sm.select(gamma, budget=1, method="psi").nodes == [middle]


def test_large_ids_in_a_frame_survive_a_float_column():
    frame = pd.DataFrame({"u": [2**60 + 1], "v": [2**60 + 2], "w": [0.5]})
    assert sm.GraphCut.from_edges(frame).nodes == (2**60 + 1, 2**60 + 2)


def test_the_order_of_rows_does_not_matter():
    rows = [("b", 3), (3, ("a",)), (10, "b")]
    assert sm.GraphCut.from_edges(rows).nodes == sm.GraphCut.from_edges(rows[::-1]).nodes


def test_loops_zero_weights_and_isolated_nodes_have_no_effect():
    rows = [("a", "a", 9), ("a", "b", 2), ("b", "c", 0)]
    graph = nx.empty_graph("abcd")
    graph.add_weighted_edges_from(rows)
    for gamma in (
        sm.GraphCut(graph),
        sm.GraphCut(nx.to_scipy_sparse_array(graph), nodes=list(graph)),
        sm.GraphCut.from_edges(rows, nodes=list(graph)),
    ):
        assert gamma.nodes == tuple("abcd")
        assert edges(gamma) == {frozenset("ab"): 2}


TWO_WEIGHTS = [
    lambda **how: sm.GraphCut.from_edges([(0, 1, 1), (1, 0, 3)], **how),
    lambda **how: sm.GraphCut.from_edges([(0, 1, 1), (0, 1, 3)], **how),
    lambda **how: sm.GraphCut([[0, 1], [3, 0]], **how),
    lambda **how: sm.GraphCut(nx.DiGraph([(0, 1, {"weight": 1}), (1, 0, {"weight": 3})]), **how),
]


@pytest.mark.parametrize("build", TWO_WEIGHTS)
def test_conflicting_weights_need_a_rule(build):
    with pytest.raises(ValueError, match=r'edge \(0, 1\).*1.0 and 3.0.*combine="sum", "max" or "mean"'):
        build()
    assert [build(combine=rule)([0]) for rule in ("sum", "max", "mean")] == [4, 3, 2]
    with pytest.raises(ValueError, match="combine must be"):
        build(combine="min")


def test_only_rounding_is_no_conflict():
    assert sm.GraphCut([[0, 0.1 + 0.2], [0.3, 0]])([0]) == pytest.approx(0.3)
    with pytest.raises(ValueError, match="two weights"):
        sm.GraphCut([[0, 10**12], [10**12 + 1, 0]])


def test_repeats_count_once_but_parallel_edges_add_up():
    rows = [(0, 1), (1, 0), (0, 1)]
    assert sm.GraphCut.from_edges(rows)([0]) == 1
    assert sm.GraphCut(nx.MultiGraph(rows))([0]) == 3


def test_choosing_the_weight():
    graph = nx.Graph([(0, 1, {"weight": 5, "cost": 2}), (1, 2)])
    assert [sm.GraphCut(graph, weight)([1]) for weight in ("weight", "cost", None)] == [6, 3, 2]
    assert sm.GraphCut([[0, -4], [2, 0]], weight=None)([0]) == 1
    with pytest.raises(ValueError, match="no edge has the attribute 'price'"):
        sm.GraphCut(graph, "price")


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, -np.inf])
def test_a_bad_weight_is_refused_with_its_edge(weight):
    for build in (
        lambda: sm.GraphCut.from_edges([("a", "c", 1), ("a", "b", weight)]),
        lambda: sm.GraphCut(nx.MultiGraph([("a", "b", {"weight": 5}), ("a", "b", {"weight": weight})])),
        lambda: sm.GraphCut(sp.csr_array([[0, weight], [weight, 0]]), nodes=["a", "b"]),
    ):
        with pytest.raises(ValueError, match=r"edge \('a', 'b'\) has the weight"):
            build()


@pytest.mark.parametrize("seed", range(4))
def test_weights_of_any_scale(seed):
    graph = brute.random_graph(seed, density=0.7)
    plain, scaled = (sm.GraphCut(nx.to_numpy_array(graph) * factor) for factor in (1, 2**40))
    assert sm.psi(scaled, [0]).exact == sm.psi(plain, [0]).exact * 2**40
    rng = np.random.default_rng(seed)
    wide = sm.GraphCut.from_edges([(u, v, 10.0 ** rng.choice([-9, -1, 12])) for u, v in graph.edges])
    assert sm.psi(wide, [0]).value == pytest.approx(brute.psi(wide, graph, [0]), rel=1e-9, abs=0)


def test_a_long_path():
    size = 20_000
    gamma = sm.GraphCut.from_edges(np.c_[np.arange(size), np.arange(size) + 1])
    assert sm.psi(gamma, [0]).exact == Fraction(1, size)


def test_an_unknown_node_gets_a_hint():
    with pytest.raises(ValueError, match="unknown node '7'; did you mean 7"):
        sm.psi(sm.GraphCut.from_edges([(7, 8)]), ["7"])


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: sm.GraphCut([(0, 1), (1, 2), (2, 3)]), "from_edges"),
        (lambda: sm.GraphCut("edges.csv"), "read_graph"),
        (lambda: sm.GraphCut(np.eye(2) * 1j), "square matrix of numbers"),
        (lambda: sm.GraphCut(np.eye(2), nodes=["a"]), "each of the 2 rows"),
        (lambda: sm.GraphCut(np.eye(2), nodes=["a", "a"]), "more than once"),
        (lambda: sm.GraphCut(nx.path_graph(2), nodes=[0, 1]), "has its own"),
        (lambda: sm.GraphCut(pd.DataFrame({"u": [1, 2], "v": [2, 3]})), "from_edges"),
        (lambda: sm.GraphCut(sp.coo_array((10**12, 10**12))), "nodes are too many"),
        (lambda: sm.GraphCut.from_edges("edges.csv"), "read_graph"),
        (lambda: sm.GraphCut.from_edges([(0, 1), (2,)]), r"edge 1 is \(2,\)"),
        (lambda: sm.GraphCut.from_edges(["ab"]), "edge 0 is 'ab'"),
        (lambda: sm.GraphCut.from_edges(np.zeros((3, 4))), "4 columns"),
        (lambda: sm.GraphCut.from_edges([(0, None)]), "missing"),
        (lambda: sm.GraphCut.from_edges(pd.DataFrame({"u": [0, 1], "v": [1, np.nan]})), "missing"),
        (lambda: sm.GraphCut.from_edges([([0], 1)]), "hashable"),
        (lambda: sm.GraphCut.from_edges([(0, 1, "heavy")]), "weight 'heavy'"),
        (lambda: sm.GraphCut.from_edges([(0, 1)], nodes=[0]), "node 1 is in an edge but not in nodes"),
        (lambda: sm.GraphCut.from_edges([(0, 1, 1e308), (1, 2, 1e308)]), "overflows"),
        (lambda: sm.GraphCut.from_features([[0, 1], [2, np.nan]]), "feature 1 of row 1 is NaN"),
        (lambda: sm.GraphCut.from_features(sp.csr_array([[0, 1], [np.inf, 0]])), "feature 0 of row 1"),
        (lambda: sm.GraphCut.from_features([["a"], ["b"]]), "table of numbers"),
        (lambda: sm.GraphCut.from_features([[0], [1]], n_neighbors=0), "n_neighbors"),
    ],
)
def test_refusals_name_the_cause(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


def test_the_limit_on_edges(monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "edges", 5)
    for graph in (nx.complete_graph(4), np.ones((4, 4)) - np.eye(4), sp.csr_array(np.ones((4, 4)))):
        with pytest.raises(ValueError, match="edges are too many"):
            sm.GraphCut(graph)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_features_join_the_nearest_rows(form, metric):
    points = np.random.default_rng(0).normal(size=(2100, 4))  # more than one block of the search
    nearest = kneighbors_graph(points, 5, metric=metric)
    gamma = sm.GraphCut.from_features(form(points), 5, metric=metric)
    assert ((gamma.adjacency > 0) != (nearest + nearest.T > 0)).nnz == 0


@pytest.mark.parametrize(("factor", "shift"), [(2.0**-700, 0), (2.0**700, 0), (1, 2.0**40)])
def test_features_in_any_unit_give_the_same_graph(factor, shift):
    points = np.random.default_rng(0).integers(10**4, size=(40, 20))
    assert edges(sm.GraphCut.from_features(points * factor + shift)) == edges(
        sm.GraphCut.from_features(points)
    )


def test_identical_and_distant_rows_keep_their_edges():
    gamma = sm.GraphCut.from_features([[0.0]] * 8 + [[1e-9], [1.0], [1e100]], n_neighbors=3)
    assert not gamma.adjacency.diagonal().any()
    assert np.diff(gamma.adjacency.indptr).min() >= 3
    assert gamma.adjacency.data.min() > 0


def test_features_in_a_small_frame():
    gamma = sm.GraphCut.from_features(pd.DataFrame({"x": [0, 1, 3]}, index=list("abc")))
    assert edges(gamma).keys() == {frozenset(pair) for pair in ("ab", "bc", "ac")}
    assert sm.GraphCut.from_features([[1.0]]).nodes == (0,)
