"""Hypergraphs in every form give one Γ, and bad ones are refused by name."""

import brute
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import submodal as sm

NODES = list("abcdef")
EDGES = {"x": ["a", "b", "c", "d"], "y": ["c", "e"], "z": ["a", "d", "e"]}
WEIGHTS = {"z": 3, "x": 2, "y": 0.5}
IN_ORDER = [WEIGHTS[name] for name in EDGES]
INCIDENCE = np.array([[node in edge for edge in EDGES.values()] for node in NODES])


def by_definition(part):
    return sum(WEIGHTS[name] for name, edge in EDGES.items() if set(edge) & part and set(edge) - part)


def from_xgi():
    hypergraph = pytest.importorskip("xgi").Hypergraph(EDGES)
    hypergraph.add_node("f")
    hypergraph.set_edge_attributes(WEIGHTS, name="weight")
    return sm.HypergraphCut(hypergraph)


@pytest.mark.parametrize(
    "build",
    [
        lambda: sm.HypergraphCut(list(EDGES.values()), IN_ORDER, NODES),
        lambda: sm.HypergraphCut(map(set, EDGES.values()), iter(IN_ORDER), NODES),
        lambda: sm.HypergraphCut(map(np.array, EDGES.values()), np.array(IN_ORDER), NODES),
        lambda: sm.HypergraphCut(EDGES, WEIGHTS, NODES),
        lambda: sm.HypergraphCut(pd.Series(EDGES), pd.Series(WEIGHTS), NODES),
        lambda: sm.HypergraphCut.from_incidence(INCIDENCE, IN_ORDER, NODES),
        lambda: sm.HypergraphCut.from_incidence(sp.csc_array(7 * INCIDENCE), IN_ORDER, NODES),
        lambda: sm.HypergraphCut.from_incidence(pd.DataFrame(INCIDENCE, NODES, list(EDGES)), WEIGHTS),
        from_xgi,
    ],
)
def test_every_form(build):
    gamma = build()
    assert gamma.nodes == tuple(NODES)
    assert all(gamma(part) == by_definition(part) for part in brute.subsets(NODES))
    assert sm.psi(gamma, ["a", "f"]).value == pytest.approx(brute.psi(by_definition, NODES, ["a", "f"]))


@pytest.mark.skipif(int(pd.__version__.split(".")[0]) >= 3, reason="HyperNetX needs pandas 2")
def test_a_hypernetx_hypergraph():
    hypernetx = pytest.importorskip("hypernetx")
    weights = {name: {"weight": weight} for name, weight in WEIGHTS.items()}
    gamma = sm.HypergraphCut(hypernetx.Hypergraph(EDGES, edge_properties=weights))
    assert gamma.nodes == tuple("abcde")
    assert all(gamma(part) == by_definition(part) for part in brute.subsets(gamma.nodes))
    assert sm.HypergraphCut(hypernetx.Hypergraph([[1, 2, 3], [3, 4]]))({3}) == 2


def test_a_hif_file_from_xgi(tmp_path):
    xgi = pytest.importorskip("xgi")
    hypergraph = xgi.Hypergraph(EDGES)
    hypergraph.add_node("f")
    hypergraph.set_edge_attributes(WEIGHTS, name="weight")
    xgi.write_hif(hypergraph, tmp_path / "h.hif")
    gamma = sm.read_hypergraph(tmp_path / "h.hif")
    assert gamma.nodes == tuple(NODES)
    assert all(gamma(part) == by_definition(part) for part in brute.subsets(NODES))


def test_odd_hyperedges():
    gamma = sm.HypergraphCut([[], [9], [8, 8], [1, 1, 2, 3], [3, 2, 1], [1, 4]], [1, 1, 1, 1, 2, 0])
    assert gamma.nodes == (1, 2, 3, 4, 8, 9)
    assert [gamma([node]) for node in gamma.nodes] == [3, 3, 3, 0, 0, 0]
    assert gamma([1, 2, 3]) == 0


def test_no_hyperedges():
    assert sm.psi(sm.HypergraphCut([], nodes=[0, 1]), [0]).value == 0


def test_ratings_make_a_liked_and_a_disliked_hyperedge():
    table = pd.DataFrame({"user": list("uuuuuuvv"), "item": list("abcdefaf")})
    gamma = sm.HypergraphCut.from_ratings(table.user, table.item, [5, 3.5, 1, 2, 3, np.nan, 1, 1])
    same = sm.HypergraphCut([["a", "b"], ["c", "d"], ["a", "f"]], nodes=NODES)
    assert gamma.nodes == same.nodes
    assert all(gamma(part) == same(part) for part in brute.subsets(NODES))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: sm.HypergraphCut(EDGES, [1, -1, 1]), "hyperedge 'y' has the weight -1"),
        (lambda: sm.HypergraphCut([[0, 1]], [np.nan]), "hyperedge 0 has the weight nan"),
        (lambda: sm.HypergraphCut([[0, 1]], [np.inf]), "hyperedge 0 has the weight inf"),
        (lambda: sm.HypergraphCut([[0, 1, 2]], [1e308]), "overflows"),
        (lambda: sm.HypergraphCut(EDGES, [1, 1]), "each of the 3 hyperedges"),
        (lambda: sm.HypergraphCut(EDGES, {"x": 1}), "no entry for hyperedge 'y'"),
        (lambda: sm.HypergraphCut(EDGES, nodes=["a"]), "node 'b' is in an edge but not in nodes"),
        (lambda: sm.HypergraphCut(["ab", "bc"]), "hyperedge 0 is 'ab'"),
        (lambda: sm.HypergraphCut([[0, None]]), "missing"),
        (lambda: sm.HypergraphCut("baskets.txt"), "read_hypergraph"),
        (lambda: sm.HypergraphCut(sp.csr_array(INCIDENCE)), "from_incidence"),
        (lambda: sm.HypergraphCut(INCIDENCE), "from_incidence"),
        (lambda: sm.HypergraphCut(INCIDENCE.astype(int)), "from_incidence"),
        (lambda: sm.HypergraphCut(pytest.importorskip("xgi").DiHypergraph([([0], [1])])), "directed"),
        (lambda: sm.HypergraphCut.from_incidence([[1], [-1]]), "node 1 in column 0"),
        (lambda: sm.HypergraphCut.from_incidence(sp.coo_array((10**12, 2))), "nodes are too many"),
        (lambda: sm.HypergraphCut.from_ratings([1, 1], ["a", "b"], [5]), "equally long"),
        (lambda: sm.HypergraphCut.from_ratings([1], ["a"], ["good"]), "must be numbers"),
    ],
)
def test_refusals_name_the_cause(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()
