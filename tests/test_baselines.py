import brute
import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from kinds import KINDS

import submodal as sm
from submodal.selection.baselines import partition, sigma
from submodal.selection.baselines.simple import BASELINES

every_method = pytest.mark.parametrize("method", BASELINES)

AWKWARD = {
    "no edges": lambda: sm.GraphCut(nx.empty_graph(30)),
    "one node": lambda: sm.GraphCut([[0]]),
    "star": lambda: sm.GraphCut(nx.star_graph(60)),
    "pairs": lambda: sm.GraphCut.from_edges([(v, v + 1) for v in range(0, 80, 2)]),
    "wild weights": lambda: sm.GraphCut.from_edges([(v, v + 1, [1e-9, 1e12][v % 2]) for v in range(40)]),
    "tiny weights": lambda: sm.GraphCut(sp.eye_array(30, k=1) * 1e-200),
    "many hyperedges": lambda: sm.HypergraphCut(np.random.default_rng(0).integers(40, size=(900, 5))),
    "one hyperedge": lambda: sm.HypergraphCut([range(50)]),
}


@pytest.fixture(params=["dense", "sampled"])
def both_sigmas(request, monkeypatch):
    if request.param == "sampled":
        monkeypatch.setattr(sigma, "MOST_DENSE", 0)


@every_method
@pytest.mark.parametrize("kind", KINDS)
def test_contract(method, kind):
    gamma = KINDS[kind](0, 9)
    options = {"budget": 3, "method": method, "labeled": [0], "candidates": range(7), "seed": 5}
    chosen = sm.select(gamma, **options)
    assert len(set(chosen) & set(range(1, 7))) == len(chosen) == 3
    assert chosen.psi == pytest.approx(brute.psi(gamma, gamma.nodes, [0, *chosen]), abs=1e-7)
    assert sm.select(gamma, **options).nodes == chosen.nodes


@every_method
@pytest.mark.parametrize("budget", [0, 0.4, 3, 11.5, 1000])
def test_prices_are_kept_and_the_budget_is_spent(method, budget):
    costs = np.random.default_rng(0).uniform(0.5, 4, 34)
    chosen = sm.select(sm.GraphCut(nx.karate_club_graph()), budget, method=method, costs=costs).nodes
    assert len(set(chosen)) == len(chosen)
    assert 0 <= budget - costs[chosen].sum() < np.delete(costs, chosen).min(initial=np.inf)


@every_method
@pytest.mark.parametrize("shape", AWKWARD)
def test_awkward_shapes_get_the_full_budget_quietly(method, shape, capfd):
    gamma = AWKWARD[shape]()
    for budget in (1, 7, 19, 28, 100):
        assert len(set(sm.select(gamma, budget, method=method))) == min(budget, len(gamma.nodes))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("kind", KINDS)
def test_degree_takes_the_greatest_singletons(kind):
    gamma = KINDS[kind](2, 9)
    found = [gamma([node]) for node in sm.select(gamma, 4, method="degree")]
    assert found == pytest.approx(sorted((gamma([node]) for node in gamma.nodes), reverse=True)[:4])


@pytest.mark.parametrize("method", ["random", "metis", "worst_cut"])
def test_the_seed_matters(method):
    gamma = sm.GraphCut(nx.grid_2d_graph(8, 8))
    assert len({frozenset(sm.select(gamma, 4, method=method, seed=seed)) for seed in range(3)}) == 3


@pytest.mark.parametrize("method", ["metis", "hubs", "sigma"])
def test_each_cave_gets_one_label(method):
    gamma = sm.GraphCut(nx.connected_caveman_graph(8, 10))
    chosen = sm.select(gamma, 6, method=method, labeled=[15, 55])
    assert sorted(node // 10 for node in chosen) == [0, 2, 3, 4, 6, 7]


@pytest.mark.parametrize("work", [partition.BRIEF_WORK, 0], ids=["here", "in another process"])
def test_hubs_are_the_centres_of_stars(work, monkeypatch):
    monkeypatch.setattr(partition, "BRIEF_WORK", work)
    spokes = [(centre, centre + leaf) for centre in range(0, 40, 10) for leaf in range(1, 10)]
    gamma = sm.GraphCut.from_edges([*spokes, (9, 11), (19, 21), (29, 31)])
    assert sorted(sm.select(gamma, 4, method="hubs")) == [0, 10, 20, 30]


def test_worst_cut_labels_the_witness():
    gamma = sm.GraphCut(brute.random_graph(0, 20, 0.2, floats=True))
    chosen = sm.select(gamma, 6, method="worst_cut", labeled=[0]).nodes
    assert all(node in sm.psi(gamma, [0, *chosen[:step]]).witness for step, node in enumerate(chosen))


def variance_of_the_sum(laplacian, labeled):
    rest = np.delete(np.arange(len(laplacian)), labeled)
    return np.linalg.solve(laplacian[np.ix_(rest, rest)], np.ones(len(rest))).sum()


@pytest.mark.parametrize("seed", range(3))
def test_sigma_is_greedy_on_the_variance_of_the_sum(seed):
    graph, known = brute.random_graph(seed, 25, 0.25, floats=True), [0]
    laplacian = nx.laplacian_matrix(graph).toarray()
    for node in sm.select(sm.GraphCut(graph), 6, method="sigma", labeled=known):
        assert node == min(set(graph) - set(known), key=lambda v: variance_of_the_sum(laplacian, [*known, v]))
        known = [*known, node]


def test_sampled_sigma_comes_close_to_the_exact_one(monkeypatch):
    graph = nx.powerlaw_cluster_graph(400, 2, 0.5, seed=0)
    laplacian, gamma = nx.laplacian_matrix(graph).toarray(), sm.GraphCut(graph)
    exact = variance_of_the_sum(laplacian, sm.select(gamma, 12, method="sigma").nodes)
    monkeypatch.setattr(sigma, "MOST_DENSE", 0)
    assert variance_of_the_sum(laplacian, sm.select(gamma, 12, method="sigma").nodes) < 1.03 * exact


@pytest.mark.usefixtures("both_sigmas")
def test_sigma_starts_near_the_centre_and_puts_large_components_first():
    graph = nx.disjoint_union_all([nx.path_graph(41), nx.star_graph(20), nx.empty_graph(50)])
    assert sm.select(sm.GraphCut(graph), 2, method="sigma").nodes == [pytest.approx(20, abs=4), 41]


@pytest.mark.usefixtures("both_sigmas")
@pytest.mark.parametrize("shape", AWKWARD)
def test_sigma_survives_awkward_shapes(shape):
    gamma = AWKWARD[shape]()
    assert set(sm.select(gamma, 100, method="sigma")) == set(gamma.nodes)
