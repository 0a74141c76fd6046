from collections import Counter

import brute
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from kinds import KINDS

import submodal as sm
from submodal.prediction.predict import METHODS
from submodal.solvers.flow.moves import Moves

PROPAGATORS = ["contrast", "harmonic", "poisson"]
every_method = pytest.mark.parametrize("method", METHODS)
every_fixed_method = pytest.mark.parametrize("method", [*PROPAGATORS, "mincut"])
every_kind = pytest.mark.parametrize("kind", KINDS)


def connected_case(seed, classes, size=40):
    rng = np.random.default_rng(seed)
    graph = nx.connected_watts_strogatz_graph(size, 4, 0.3, seed=seed)
    nx.set_edge_attributes(graph, {edge: rng.uniform(0.1, 2) for edge in graph.edges}, "weight")
    given = rng.choice(size, 2 * classes + 1, replace=False).tolist()
    return graph, {node: place % classes for place, node in enumerate(given)}


@every_method
@every_kind
@pytest.mark.parametrize("classes", [2, 3])
def test_contract(method, kind, classes):
    gamma = KINDS[kind](1, 8)
    labels = {node: node % classes for node in range(4)}
    found = sm.predict(gamma, labels, method)
    assert list(found.labels) == list(gamma.nodes)
    assert labels.items() <= found.labels.items()
    assert (found.method, found.classes, found.given) == (method, list(range(classes)), set(labels))
    assert found.proba.min() >= 0
    np.testing.assert_allclose(found.proba.sum(axis=1), 1)
    np.testing.assert_allclose(found.confidence, found.proba.max(axis=1), atol=1e-8)
    np.testing.assert_array_equal(sm.predict(gamma, labels, method).proba, found.proba)


@every_kind
@pytest.mark.parametrize("seed", range(4))
def test_mincut_is_exact_for_two_classes(kind, seed):
    gamma, labels = KINDS[kind](seed, 8), {0: "a", 1: "b", 2: "b"}
    least = min(brute.phi(gamma, full) for full in brute.labelings(gamma.nodes, labels, "ab"))
    assert brute.phi(gamma, sm.predict(gamma, labels, "mincut").labels) == pytest.approx(least)


@every_kind
@pytest.mark.parametrize("seed", range(3))
def test_no_expansion_improves_mincut(kind, seed):
    gamma, labels = KINDS[kind](seed, 8), {0: "a", 1: "b", 2: "c"}
    found = sm.predict(gamma, labels, "mincut").labels
    value = brute.phi(gamma, found)
    for alpha in "abc":
        for moved in brute.subsets(range(3, 8)):
            assert brute.phi(gamma, found | dict.fromkeys(moved, alpha)) >= value - 1e-7
    assert value <= 2 * min(brute.phi(gamma, full) for full in brute.labelings(range(8), labels, "abc"))


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_a_move_from_the_last_flow_is_the_move_from_none(seed, whole):
    (graph, labels), rng = connected_case(seed, 6, size=80), np.random.default_rng(seed)
    solver = sm.GraphCut(graph, None if whole else "weight").solver
    free, classes, moves = ~np.isin(range(80), list(labels)), rng.integers(6, size=80), Moves.on(solver.graph)
    classes[list(labels)] = list(labels.values())
    for alpha in rng.integers(6, size=25).tolist():
        moved = moves.expand(classes, alpha, free)
        np.testing.assert_array_equal(moved, solver.expand(classes, alpha, free))
        classes[moved] = alpha


def test_mincut_of_three_classes_counts_light_edges_beside_heavy_ones():
    weights = [2e-9, 1e12, 1e-9, 1e12, 3e-9, 1e12]
    gamma = sm.GraphCut.from_edges([(node, node + 1, weight) for node, weight in enumerate(weights)])
    assert "".join(sm.predict(gamma, {0: "a", 5: "b", 6: "c"}, "mincut").labels.values()) == "aaabbbc"


@pytest.mark.parametrize("classes", [2, 3, 9])
def test_harmonic_matches_the_formula(classes):
    graph, labels = connected_case(classes, classes)
    laplacian, onehot = nx.laplacian_matrix(graph).toarray(), np.eye(classes)[list(labels.values())]
    free = [node for node in graph if node not in labels]
    score = np.linalg.solve(laplacian[np.ix_(free, free)], -laplacian[np.ix_(free, list(labels))] @ onehot)
    score *= onehot.sum(axis=0) / score.sum(axis=0)
    found = sm.predict(sm.GraphCut(graph), labels, "harmonic").proba
    np.testing.assert_allclose(found[free], score / score.sum(axis=1, keepdims=True), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3, 9])
def test_poisson_matches_the_formula(classes):
    graph, labels = connected_case(classes, classes)
    laplacian, onehot = nx.laplacian_matrix(graph).toarray(), np.eye(classes)[list(labels.values())]
    potential = np.linalg.pinv(laplacian)[:, list(labels)] @ (onehot - onehot.mean(axis=0))
    potential -= np.average(potential, axis=0, weights=laplacian.diagonal())
    expected = dict(enumerate(potential.argmax(axis=1).tolist())) | labels
    assert sm.predict(sm.GraphCut(graph), labels, "poisson").labels == expected


@pytest.mark.parametrize("method", ["harmonic", "poisson"])
def test_a_hyperedge_conducts_as_its_clique(method):
    edges, weights = [[0, 1, 2, 3], [3, 4, 5], [5, 6], [1, 6, 7, 8, 9]], [2, 1, 3, 1]
    pairs = [
        (u, v, weight / (len(edge) - 1))
        for edge, weight in zip(edges, weights, strict=True)
        for u, v in nx.complete_graph(edge).edges
    ]
    labels = {0: "a", 4: "b", 9: "c"}
    found = sm.predict(sm.HypergraphCut(edges, weights), labels, method)
    expected = sm.predict(sm.GraphCut.from_edges(pairs), labels, method)
    if method == "harmonic":
        np.testing.assert_allclose(found.proba, expected.proba, atol=1e-6)
    assert found.labels == expected.labels


@every_method
def test_huge_hyperedges_are_not_expanded(method):
    size = 50_000
    gamma = sm.HypergraphCut([range(size), range(size, 2 * size), [1, size + 1]], [5, 5, 1])
    found = sm.predict(gamma, {0: "a", size: "b"}, method)
    assert list(found.labels.values()) == ["a"] * size + ["b"] * size


def test_the_default_finds_unequal_groups_where_harmonic_is_flat():
    sizes, truth = [600, 200], np.repeat([0, 1], [600, 200])
    gamma = sm.GraphCut(nx.stochastic_block_model(sizes, [[0.03, 0.004], [0.004, 0.08]], seed=0))
    labels = {node: truth[node] for node in range(0, 800, 50)}
    accuracy = {
        method: np.mean(list(sm.predict(gamma, labels, method).labels.values()) == truth)
        for method in (None, "harmonic")
    }
    assert accuracy[None] > 0.97 > 0.85 > accuracy["harmonic"]


@pytest.mark.parametrize("method", PROPAGATORS)
def test_each_component_is_predicted_alone(method):
    (first, labels), (second, more) = connected_case(0, 3), connected_case(1, 2)
    matrices = [nx.to_scipy_sparse_array(first) * 1e12, nx.to_scipy_sparse_array(second) * 1e-9, [[0]]]
    both = labels | {node + 40: label for node, label in more.items()}
    found = sm.predict(sm.GraphCut(sp.block_diag(matrices)), both, method).proba
    np.testing.assert_allclose(found[:40], sm.predict(sm.GraphCut(first), labels, method).proba, atol=1e-5)
    alone = sm.predict(sm.GraphCut(second), more, method).proba
    np.testing.assert_allclose(found[40:80], np.c_[alone, np.zeros(40)], atol=1e-5)


@every_method
def test_unreached_nodes_get_the_class_shares(method):
    gamma = sm.GraphCut.from_edges([("a", "b"), ("c", "d"), ("e", "f")])
    found = sm.predict(gamma, {"a": 1, "c": 2, "d": 2}, method)
    assert found.unreached == {"e", "f"}
    assert found.labels == {"a": 1, "b": 1, "c": 2, "d": 2, "e": 2, "f": 2}
    np.testing.assert_allclose(found.proba[4:], [[1 / 3, 2 / 3]] * 2)


@every_method
def test_nodes_that_no_pair_shows_to_be_bound(method):
    class Triples(sm.Gamma):
        """Like three bits and their parity, twice: any two nodes are independent."""

        def evaluate(self, subset):
            counts = Counter(node // 4 for node in subset).values()
            return sum(min(count, 3) + min(4 - count, 3) - 3 for count in counts)

    found = sm.predict(Triples(range(12)), {0: "a", 1: "a", 4: "b"}, method)
    assert "".join(found.labels.values()) == "aaaabbbbaaaa"
    assert found.unreached == {8, 9, 10, 11}


@every_method
@pytest.mark.parametrize("classes", [(-1, 1), ("no", "yes"), (False, True), ((0, 1), (1, 0)), (3, "x")])
def test_ids_and_classes_come_back_as_given(method, classes):
    nodes = [10**12, "b", (1, 2), 0]
    gamma = sm.GraphCut.from_edges([(*nodes[:2], 3), (*nodes[1:3], 1), (*nodes[2:], 3)])
    found = sm.predict(gamma, {nodes[0]: classes[0], nodes[3]: classes[1]}, method).labels
    assert [repr(found[node]) for node in nodes] == [repr(classes[place // 2]) for place in range(4)]


@pytest.mark.parametrize("form", [list, pd.Series, lambda values: np.array(values, dtype=float)])
def test_none_and_nan_mean_unknown(form):
    found = sm.predict(sm.GraphCut(nx.path_graph(4)), form([-1, None, np.nan, 1]))
    assert found.labels == {0: -1, 1: -1, 2: 1, 3: 1}


@every_method
def test_one_class_or_every_node_known(method):
    gamma = sm.GraphCut(nx.path_graph(3))
    assert sm.predict(gamma, {1: "a"}, method).labels == dict.fromkeys(range(3), "a")
    assert sm.predict(gamma, ["a", "b", "a"], method).labels == {0: "a", 1: "b", 2: "a"}
    assert sm.predict(sm.GraphCut([[0]]), ["a"], method).labels == {0: "a"}


@every_fixed_method
def test_a_star_whose_leaves_disagree(method):
    labels = {1: "a", 2: "b", 3: "b", 4: "b", 5: "c"}
    found = sm.predict(sm.GraphCut(nx.star_graph(2000)), labels, method).labels
    assert labels.items() <= found.items()
    if method != "poisson":  # its potential is 0 at the centre, whatever the labels
        assert Counter(found.values()) == {"b": 1999, "a": 1, "c": 1}


@every_fixed_method
def test_a_tie_goes_to_the_commoner_and_then_the_earlier_class(method):
    gamma = sm.GraphCut.from_edges([(0, 1), (1, 2)], nodes=range(5))
    assert sm.predict(gamma, {0: "b", 2: "a"}, method).labels[1] == "a"
    assert sm.predict(gamma, {2: "b", 0: "a"}, method).labels[1] == "a"
    assert sm.predict(gamma, {0: "b", 2: "a", 3: "b"}, method).labels[1] == "b"
    assert sm.predict(gamma, {0: "c", 2: "b", 3: "a", 4: "c"}, method).labels[1] == "c"


@every_method
@pytest.mark.parametrize("factor", [0.1, 2.0**40, 1e-200, 1e200])
def test_scaling_the_weights_changes_nothing(method, factor):
    graph, labels = connected_case(0, 3)
    matrix = nx.to_scipy_sparse_array(graph)
    found, expected = (sm.predict(sm.GraphCut(each), labels, method) for each in (matrix * factor, matrix))
    np.testing.assert_allclose(found.proba, expected.proba, atol=1e-5)


@every_method
def test_light_edges_count_beside_heavy_ones(method):
    weights = [2e-9, 1e12, 1e-9, 1e12, 3e-9]
    gamma = sm.GraphCut.from_edges([(node, node + 1, weight) for node, weight in enumerate(weights)])
    assert "".join(sm.predict(gamma, {0: "a", 5: "b"}, method).labels.values()) == "aaabbb"


@pytest.mark.parametrize("method", [None, "mincut"])
def test_a_label_behind_a_light_edge_does_not_spread(method):
    gamma = sm.GraphCut.from_edges([(0, 1, 1e12), (1, 2, 1e12), (2, 3, 1e12), (3, 4, 1e-9)])
    assert "".join(sm.predict(gamma, {0: "b", 4: "a"}, method).labels.values()) == "bbbba"


@pytest.mark.parametrize("method", PROPAGATORS)
@pytest.mark.parametrize("shape", [(1, 100_000), (120, 120)])
def test_long_paths_and_grids_split_in_the_middle(method, shape):
    forward = sp.kronsum(sp.eye_array(shape[1], k=1), sp.eye_array(shape[0], k=1))
    column = np.arange(forward.shape[0]) % shape[1]
    row = shape[0] // 2 * shape[1]
    found = sm.predict(sm.GraphCut(forward), {row: False, row + shape[1] - 1: True}, method)
    np.testing.assert_array_equal(list(found.labels.values()), column >= shape[1] // 2)


@every_fixed_method
def test_thousands_of_components(method):
    starts = range(0, 12_000, 4)
    gamma = sm.GraphCut.from_edges([(s + i, s + i + 1, w) for s in starts for i, w in enumerate([3, 1, 3])])
    truth = {node: (node // 2) % 3 for node in gamma.nodes}
    labels = {node: truth[node] for start in starts for node in (start, start + 3)}
    assert sm.predict(gamma, labels, method).labels == truth


@pytest.mark.parametrize(
    ("labels", "method", "message"),
    [
        ({}, None, "no label is known"),
        ({0: None}, "mincut", "no label is known"),
        ({"1": "a"}, None, "did you mean 1"),
        ({9: "a"}, None, "unknown node 9"),
        ({0: "a"}, "laplace", "unknown method 'laplace'"),
    ],
)
def test_refusals(labels, method, message):
    with pytest.raises(ValueError, match=message):
        sm.predict(sm.GraphCut(nx.path_graph(3)), labels, method)


def test_too_many_classes_are_refused():
    gamma = sm.GraphCut(sp.eye_array(30_000, k=1))
    with pytest.raises(ValueError, match="10,000 classes are too many"):
        sm.predict(gamma, {node: f"class {node // 2}" for node in range(20_000)})


@every_method
def test_only_probabilities_are_called_so(method):
    found = sm.predict(sm.GraphCut(nx.path_graph(5)), {0: "a", 4: "b"}, method)
    name = "probability" if method == "auto" else "score"
    assert list(found.to_frame()) == ["node", "label", name, "given", "unreached"]
    assert found.calibrated == (found.expected_accuracy is not None) == (method == "auto")


@every_method
def test_declared_classes_keep_their_order_and_refuse_others(method):
    gamma, classes = sm.GraphCut.from_edges([(0, 1), (2, 3)], nodes=range(5)), ["eel", "dog", "cat"]
    found = sm.predict(gamma, {0: "cat", 3: "dog"}, method, classes=classes)
    assert (found.classes, list(found.labels.values())) == (classes, ["cat", "cat", "dog", "dog", "dog"])
    np.testing.assert_allclose(found.proba.sum(axis=1), 1)
    with pytest.raises(ValueError, match="did you mean 'dog'"):
        sm.predict(gamma, {0: "dgo"}, method, classes=classes)
    with pytest.raises(ValueError, match="no label is known"):
        sm.predict(gamma, {}, method, classes=classes)


@pytest.mark.parametrize(
    ("classes", "kind"),
    [((3, 5), "i"), (("no", "yes"), "U"), ((False, True), "b"), (((0, 1), (1, 0)), "O"), ((3, "x"), "O")],
)
def test_a_prediction_is_an_array_or_a_series_in_node_order(classes, kind):
    nodes = [(2, 1), (0, 0), (1, 5), (1, 1)]
    gamma = sm.GraphCut(nx.to_numpy_array(nx.path_graph(4)), nodes=nodes)
    found = sm.predict(gamma, {nodes[0]: classes[1], nodes[3]: classes[0]})
    expected = [classes[1], classes[1], classes[0], classes[0]]
    assert (np.asarray(found).tolist(), np.asarray(found).dtype.kind) == (expected, kind)
    assert list(found.to_series().items()) == list(zip(nodes, expected, strict=True))


def test_classes_stay_text_in_html():
    found = sm.predict(sm.GraphCut(nx.path_graph(2)), {0: "<b>"})
    assert "<b>" not in found._repr_html_()
    assert repr(found) == "Prediction(method='auto', nodes=2, given=1, unreached=0, classes=['<b>'])"
