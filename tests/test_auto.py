"""The default selector."""

import brute
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from kinds import EVERY_KIND
from test_baselines import AWKWARD

import submodal as sm
from submodal.selection.auto.typical import spend
from submodal.selection.problem import pose


def untidy(seed, groups, size, inside, across, pendants=0, pieces=0):
    """Planted groups, with pendant nodes and components of one to three nodes. Returns Γ and the classes."""
    rng = np.random.default_rng(seed)
    graph = nx.planted_partition_graph(groups, size, inside, across, seed=seed)
    classes = [node // size for node in graph]
    for holder in rng.integers(groups * size, size=pendants):
        graph.add_edge(holder, len(classes))
        classes.append(classes[holder])
    for length in rng.integers(1, 4, pieces):
        nx.add_path(graph, range(len(classes), len(classes) + length))
        classes += [int(rng.integers(groups))] * length
    return sm.GraphCut(nx.to_scipy_sparse_array(graph, range(len(classes)))), np.array(classes)


def untidy_hypergraph(seed):
    """Small hyperedges within eight groups, large ones across them, and 30 nodes in none."""
    rng = np.random.default_rng(seed)
    small = 8 * rng.integers(50, size=(500, 3)) + rng.integers(8, size=(500, 1))
    edges = [*small.tolist(), *rng.integers(400, size=(10, 25)).tolist()]
    return sm.HypergraphCut(edges, nodes=range(430)), np.arange(430) % 8


UNTIDY = {
    "many components": lambda seed: untidy(seed, 6, 80, 0.08, 0.002, pieces=30),
    "pendant nodes": lambda seed: untidy(seed, 6, 60, 0.2, 0.01, pendants=30),
    "dense groups": lambda seed: untidy(seed, 16, 25, 0.7, 0.03, pendants=15, pieces=15),
    "hypergraph": untidy_hypergraph,
}


def accuracy(gamma, truth, nodes):
    found = sm.predict(gamma, {int(node): int(truth[node]) for node in nodes}).labels
    return np.mean([found[node] == truth[node] for node in np.delete(np.arange(len(truth)), nodes)])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", UNTIDY)
def test_it_is_not_below_random_labels(shape, seed):
    gamma, truth = UNTIDY[shape](seed)
    pieces, rng, leads = gamma.solver.components().max() + 1, np.random.default_rng(0), []
    for budget in {10, 20, 31, 50, max(pieces, 10)}:
        draws = [rng.choice(len(truth), budget, replace=False) for _ in range(4)]
        chance = np.mean([accuracy(gamma, truth, nodes) for nodes in draws])
        leads.append(accuracy(gamma, truth, sm.select(gamma, budget)) - chance)
    assert min(leads) > -0.04
    assert np.mean(leads) > 0.02


def test_no_budget_is_a_cliff():
    gamma, truth = UNTIDY["many components"](0)
    pieces = gamma.solver.components().max() + 1
    scores = [accuracy(gamma, truth, sm.select(gamma, budget)) for budget in range(pieces - 3, pieces + 4)]
    assert max(scores) - min(scores) < 0.06
    default, highest = sm.select(gamma, pieces), sm.select(gamma, pieces, method="psi")
    assert accuracy(gamma, truth, highest) < min(scores) - 0.3
    assert (highest.in_tiny_components, highest.unreached) == (pieces - 1, 0)
    assert f"in_tiny_components={pieces - 1}" in repr(highest)
    assert default.unreached > 20
    assert "labels_needed" not in repr(default)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_contract(kind):
    gamma = EVERY_KIND[kind](0, 9)
    options = {"budget": 3, "labeled": [0], "candidates": range(7)}
    chosen = sm.select(gamma, **options)
    assert chosen.method == "auto"
    assert len(set(chosen) & set(range(1, 7))) == len(chosen) == 3
    assert chosen.psi == pytest.approx(brute.psi(gamma, gamma.nodes, [0, *chosen]), abs=1e-7)
    assert sm.select(gamma, **options).nodes == chosen.nodes


@pytest.mark.parametrize("kind", ["graph", "hypergraph", "gaussian"])
@pytest.mark.parametrize("budget", [0, 0.4, 3, 11.5, 1000])
def test_prices_are_kept_and_the_budget_is_spent(kind, budget):
    costs = np.random.default_rng(0).uniform(0.5, 4, 20)
    chosen = sm.select(EVERY_KIND[kind](0, 20), budget, costs=costs)
    assert len(set(chosen)) == len(chosen)
    assert 0 <= budget - costs[chosen].sum() < np.delete(costs, chosen).min(initial=np.inf)


@pytest.mark.parametrize("shape", AWKWARD)
def test_awkward_shapes_get_the_full_budget(shape):
    gamma = AWKWARD[shape]()
    for budget in (1, 7, 19, 28, 100):
        assert len(set(sm.select(gamma, budget))) == min(budget, len(gamma.nodes))


def test_plain_shapes_get_the_obvious_labels():
    assert sm.select(sm.GraphCut(nx.path_graph(99)), 1).nodes == [49]
    assert sm.select(sm.GraphCut(nx.grid_2d_graph(9, 9)), 1).nodes == [(4, 4)]
    assert 0 in sm.select(sm.GraphCut(nx.star_graph(300)), 30)
    caves = sm.select(sm.GraphCut(nx.connected_caveman_graph(8, 10)), 6, labeled=[15, 55])
    assert sorted(node // 10 for node in caves) == [0, 2, 3, 4, 6, 7]


def test_a_weak_and_large_set_takes_a_label_from_a_larger_cluster():
    graph = nx.disjoint_union(nx.planted_partition_graph(10, 20, 0.9, 0.05, seed=0), nx.complete_graph(17))
    graph.add_edge(0, 200)
    gamma = sm.GraphCut(graph)
    unguarded, chosen = spend(pose(gamma, 10, (), None, None), []), sm.select(gamma, 10)
    assert max(unguarded) < 200
    assert sum(node >= 200 for node in chosen) == 1
    assert chosen.psi > 5 * sm.psi(gamma, unguarded).value


@pytest.mark.parametrize("budget", [5, 12])
def test_sensors_come_close_to_greedy_variance_reduction(budget):
    field = sm.datasets.sensors(60)

    def variance(nodes):
        seen = field.data[:, nodes]
        return np.trace(field.data - seen @ np.linalg.solve(seen[nodes], seen.T))

    greedy = []
    for _ in range(budget):
        greedy.append(min(set(range(60)) - set(greedy), key=lambda node: variance([*greedy, node])))
    assert variance(sm.select(field.gamma, budget).nodes) < 1.08 * variance(greedy)


def test_target_and_slack_imply_psi():
    gamma = sm.GraphCut(nx.karate_club_graph())
    assert sm.select(gamma, target=1).method == sm.select(gamma, 3, slack=0).method == "psi"
    with pytest.raises(ValueError, match="spends a budget"):
        sm.select(gamma, target=1, method="auto")
    with pytest.raises(ValueError, match='method="psi"'):
        sm.select(gamma, 3, slack=0.2, method="auto")


def test_slack_buys_typical_nodes_on_a_dense_graph():
    gamma, truth = untidy(0, 16, 40, 0.6, 0.08)
    strict, loose = (sm.select(gamma, 16, slack=slack) for slack in (0, 0.1))
    assert loose.psi >= 0.9 * strict.psi
    assert len(set(truth[loose])) >= 15 > len(set(truth[strict]))


@pytest.mark.parametrize("budget", [0, 1, 3])
@pytest.mark.parametrize("graph", [nx.path_graph(9), nx.les_miserables_graph(), nx.grid_2d_graph(3, 3)])
def test_a_selection_indexes_frames(graph, budget):
    chosen = sm.select(sm.GraphCut(graph), budget)
    frame = pd.DataFrame({"degree": dict(graph.degree)})
    assert frame.loc[chosen].index.tolist() == chosen.nodes == list(chosen[:])


@pytest.mark.parametrize("budget", [0, 2])
def test_a_selection_indexes_arrays(budget):
    chosen, X = sm.select(sm.GraphCut(nx.path_graph(9)), budget), np.arange(27).reshape(9, 3)
    assert X[chosen].tolist() == [X[node].tolist() for node in chosen]


@pytest.mark.parametrize("width", [1, 2])
def test_features_of_few_dimensions_get_a_label_in_every_cluster(width):
    truth = np.arange(500) % 5
    points = np.random.default_rng(0).normal(size=(500, width))
    points[:, 0] += 7 * truth
    counts = np.bincount(truth[sm.select(sm.GraphCut.from_features(points), 15)], minlength=5)
    assert 2 <= counts.min() <= counts.max() <= 5
