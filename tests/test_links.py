import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import submodal as sm
from submodal.features.links import agreement
from submodal.prediction.auto import CLEAR_AGREEMENT

from_features = sm.GraphCut.from_features
SIZE = 600
CLASSES = np.arange(SIZE) % 3
OTHERS = np.random.default_rng(5).permutation(CLASSES)


def linked(groups, inside, across):
    """A graph with about so many links from each node to its own group, and to the others."""
    chance = np.where(groups[:, None] == groups, 3 * inside, 1.5 * across) / SIZE
    upper = np.triu(np.random.default_rng(0).random((SIZE, SIZE)) < chance, 1)
    return sp.csr_array(upper + upper.T, dtype=float)


def described(groups, strength, width=40):
    return np.random.default_rng(1).normal(size=(SIZE, width)) + strength * np.eye(width)[groups]


def accuracy(gamma):
    return np.mean(np.asarray(sm.predict(gamma, dict(enumerate(CLASSES[:45].tolist())), "auto")) == CLASSES)


def same(one, other):
    return one.nodes == other.nodes and (one.adjacency != other.adjacency).nnz == 0


GRAPH, X = linked(CLASSES, 4, 2), described(CLASSES, 1.5)


def test_two_weak_sources_beat_either():
    alone = max(accuracy(sm.GraphCut(GRAPH)), accuracy(from_features(X)))
    assert accuracy(from_features(X, graph=GRAPH)) > alone + 0.05


@pytest.mark.parametrize("rows", [described(CLASSES, 0), described(OTHERS, 5), described(OTHERS, 5)[:, :2]])
def test_useless_features_do_not_hurt(rows):
    graph = linked(CLASSES, 6, 1)
    assert accuracy(from_features(rows, graph=graph)) > accuracy(sm.GraphCut(graph)) - 0.05


@pytest.mark.parametrize("graph", [linked(OTHERS, 2, 4), linked(OTHERS, 8, 1), linked(CLASSES, 0, 0)])
def test_useless_links_do_not_hurt(graph):
    rows = described(CLASSES, 3)
    assert accuracy(from_features(rows, graph=graph)) > accuracy(from_features(rows)) - 0.03


@pytest.mark.parametrize("columns", [1, 2])
def test_isolated_nodes_go_by_their_features(columns):
    """The middle class lies at the centre of the points, where it has no direction."""
    rows = 10 * CLASSES[:, None] + np.random.default_rng(0).normal(size=(SIZE, columns))
    graph = nx.empty_graph(SIZE)
    graph.add_edges_from((node, node + 3) for node in range(400))
    prediction = sm.predict(from_features(rows, graph=graph), dict(enumerate(CLASSES[:15].tolist())))
    assert (np.asarray(prediction) == CLASSES).all()
    assert (np.asarray(prediction.classify(rows + 0.1)) == CLASSES).all()


def test_links_and_features_may_agree_on_something_other_than_the_class():
    rng = np.random.default_rng(0)
    places = rng.normal(size=(SIZE, 12))
    near, seen = from_features(places).adjacency, places @ rng.normal(size=(12, 40)) / 3
    telling_rows, telling_links = described(CLASSES, 4) + seen, near * (CLASSES[:, None] == CLASSES)
    for rows, links, alone in [
        (telling_rows, near, from_features(telling_rows)),
        (described(CLASSES, 0) + 2 * seen, telling_links, sm.GraphCut(telling_links)),
    ]:
        both = from_features(rows, graph=links)
        assert both.features.agreement > CLEAR_AGREEMENT
        assert accuracy(both) > accuracy(alone) - 0.03 > 0.75


def test_agreement_is_the_mutual_information_of_gaussian_pairs():
    rng, correlation = np.random.default_rng(0), 0.5
    left, noise = rng.normal(size=(2, 5000, 32))
    points = np.vstack([left, correlation * left + (1 - correlation**2) ** 0.5 * noise]).astype(np.float32)
    pairs = sp.csr_array(sp.eye_array(10_000, k=5000) + sp.eye_array(10_000, k=-5000))
    assert agreement(points, pairs) == pytest.approx(-16 * np.log(1 - correlation**2), rel=0.05)
    assert agreement(rng.permutation(points), pairs) < 0.1


def test_it_is_an_ordinary_gamma():
    gamma = from_features(X, graph=GRAPH)
    assert (gamma.adjacency[GRAPH.nonzero()] > 0).all()
    plain = sm.GraphCut(gamma.adjacency)
    assert sm.psi(gamma, range(9)).value == sm.psi(plain, range(9)).value > 0


@pytest.mark.parametrize("factor", [2.0**-200, 2.0**200])
def test_the_unit_of_the_links_does_not_matter(factor):
    assert same(from_features(X, graph=GRAPH * factor), from_features(X, graph=GRAPH))


@pytest.mark.parametrize("size", [2, 5, 34])
@pytest.mark.parametrize("rows", [np.ones((34, 3)), np.eye(34), sp.csr_array((34, 500))])
def test_small_graphs_and_empty_features(size, rows):
    gamma = from_features(rows[:size], graph=nx.path_graph(size))
    assert np.isfinite(gamma.features.points).all()
    assert np.isfinite(sm.predict(gamma, {0: "a", size - 1: "b"}).classify(rows).proba).all()


def test_saving_keeps_the_sources_and_the_place_of_new_rows(tmp_path):
    learner = sm.Learner(GRAPH, features=X)
    learner.save(tmp_path / "saved")
    features, loaded = learner.gamma.features, sm.Learner.load(tmp_path / "saved").gamma.features
    assert np.array_equal(loaded.place(X).points, features.place(X).points)
    assert (loaded.sources[0].weights != GRAPH).nnz == 0
    assert (loaded.sources[1].weights != features.sources[1].weights).nnz == 0
    assert np.array_equal(loaded.sources[1].features.place(X).points, features.sources[1].features.points)


NAMES = [f"n{node}" for node in range(40)]
NAMED = nx.relabel_nodes(nx.cycle_graph(40), dict(enumerate(NAMES)))
FRAME = pd.DataFrame(X[:40, :3], NAMES)
SHUFFLED = FRAME.sample(frac=1, random_state=0)


def test_rows_are_matched_by_id():
    expected = from_features(FRAME, graph=NAMED)
    assert same(from_features(SHUFFLED, graph=NAMED), expected)
    assert same(from_features(SHUFFLED.reset_index(), graph=sm.GraphCut(NAMED), nodes="index"), expected)
    assert same(from_features(SHUFFLED.reset_index(names="node"), graph=NAMED), expected)
    assert same(from_features(FRAME, graph=nx.to_numpy_array(NAMED), nodes=NAMES), expected)
    expected = from_features(FRAME.to_numpy(), graph=NAMED)
    assert same(from_features(SHUFFLED.to_numpy(), graph=NAMED, nodes=SHUFFLED.index), expected)
    assert same(
        from_features(dict(zip(SHUFFLED.index, SHUFFLED.to_numpy(), strict=True)), graph=NAMED), expected
    )


@pytest.mark.parametrize(
    ("rows", "graph", "message"),
    [
        (FRAME[2:], NAMED, r"2 nodes have no row, such as \['n0', 'n1'\]"),
        (FRAME, NAMED.subgraph(NAMES[1:]), r"no nodes, such as \['n0'\]"),
        (FRAME.set_axis(map(str, range(40))), nx.cycle_graph(40), r"\[0, 1, 2\].*\['0', '1', '2'\]"),
        (X[:39], NAMED, "39 rows, but the graph has 40"),
        (X[:3], nx.Graph([(0, 2), (2, 1)]), "row 0 could belong"),
        (pd.DataFrame({"user": [2, 0, 1], "x": X[:3, 0]}), nx.path_graph(3), "nodes='user'"),
        (X[:3], sm.HypergraphCut([[0, 1, 2]]), "links of a graph"),
    ],
)
def test_mismatches_are_refused(rows, graph, message):
    with pytest.raises(ValueError, match=message):
        from_features(rows, graph=graph)
