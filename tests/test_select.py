import functools
import itertools
import math
import os
import subprocess
import sys
from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pytest

import submodal as sm
from submodal.selection.problem import pose
from submodal.selection.psi.greedy import greedy, prune, swap
from submodal.selection.select import METHODS

by_psi = functools.partial(sm.select, method="psi")


def connected(seed, size=9, floats=False):
    graph = brute.random_graph(seed, size, 0.25, floats)
    graph.add_edges_from(((v, v + 1) for v in range(size - 1) if not graph.has_edge(v, v + 1)), weight=1)
    return sm.GraphCut(graph)


def optimum(gamma, budget, labeled=()):
    free = [v for v in gamma.nodes if v not in labeled]
    return max(sm.psi(gamma, [*labeled, *picks]).value for picks in itertools.combinations(free, budget))


def fewest(gamma, lam):
    return next(len(s) for s in brute.subsets(gamma.nodes) if sm.psi(gamma, s).value >= lam)


def plain_greedy(gamma, lam):
    problem = pose(gamma, None, (), None, None)
    cover = gamma.solver.cover(Fraction(lam), problem.labeled, problem.price)
    return list(greedy(problem, cover)), problem, cover


@pytest.mark.parametrize("floats", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_lazy_greedy_takes_the_greatest_gain_at_each_step(seed, floats):
    gamma, lam, known = connected(seed, 8, floats), 1 + seed / 4, []
    for node, gain in plain_greedy(gamma, lam)[0]:
        before = brute.surrogate(gamma, gamma.nodes, known, lam)
        gains = {v: brute.surrogate(gamma, gamma.nodes, [*known, v], lam) - before for v in gamma.nodes}
        assert gain == pytest.approx(max(gains.values()))
        assert gain == pytest.approx(gains[node])
        known.append(node)
    assert brute.surrogate(gamma, gamma.nodes, known, lam) == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_a_target_is_reached_within_wolseys_guarantee(seed):
    gamma, lam = connected(seed), 1 + seed % 3
    chosen = by_psi(gamma, target=lam)
    assert chosen.psi == pytest.approx(brute.psi(gamma, gamma.nodes, chosen.nodes))
    assert chosen.psi >= lam
    factor = 1 + math.log(lam + max(gamma({v}) for v in gamma.nodes))
    assert len(chosen) <= len(plain_greedy(gamma, lam)[0]) <= factor * fewest(gamma, lam)
    assert all(sm.psi(gamma, set(chosen) - {v}).value < lam for v in chosen)


def test_pruning_and_swapping_repair_a_poor_start():
    gamma = sm.GraphCut(nx.path_graph(9))
    problem = pose(gamma, 3, (), None, None)
    cover = gamma.solver.cover(Fraction(1), problem.known([1, 4, 7, 0, 8]), problem.price)
    assert prune(problem, cover, [1, 4, 7, 0, 8]) == [1, 4, 7]
    cover = gamma.solver.cover(Fraction(1), problem.known([1, 4, 0]), problem.price)
    assert sorted(swap(problem, cover, [1, 4, 0], 3, math.inf)) == [1, 4, 7]


@pytest.mark.parametrize("floats", [False, True])
def test_a_budget_comes_close_to_the_optimum(floats):
    shares = []
    for seed in range(24):
        gamma, budget, labeled = connected(seed, floats=floats), 1 + seed % 3, [0] * (seed % 2)
        chosen = by_psi(gamma, budget, labeled=labeled)
        assert len(set(chosen) - set(labeled)) == budget
        assert chosen.psi == pytest.approx(brute.psi(gamma, gamma.nodes, [*labeled, *chosen]))
        shares.append(chosen.psi / optimum(gamma, budget, labeled))
    assert min(shares) >= 0.8
    assert np.mean(shares) >= 0.98


def test_one_label_goes_near_the_middle_of_a_long_path():
    assert by_psi(sm.GraphCut(nx.path_graph(5001)), 1).psi >= 0.95 / 2500


def test_a_target_packs_a_path_without_waste():
    """Each label holds 1/λ nodes on either side."""
    assert len(by_psi(sm.GraphCut(nx.path_graph(2100)), target=0.1)) <= 1.05 * 2100 / 21


def test_swaps_escape_where_greedy_is_poor():
    gamma = sm.datasets.moons().gamma
    assert by_psi(gamma, 4).psi == pytest.approx(by_psi(gamma, 4, method="exact").psi)


SHAPES = {
    "tree": nx.random_labeled_tree(1200, seed=0),
    "grid": nx.grid_2d_graph(35, 35),
    "star": nx.star_graph(1200),
    "clique": nx.complete_graph(60),
    "caves": nx.connected_caveman_graph(100, 12),
    "social": nx.powerlaw_cluster_graph(1200, 2, 0.6, seed=0),
    "scattered": nx.gnm_random_graph(1200, 1000, seed=0),
    "empty": nx.empty_graph(50),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("budget", [1, 7, 45, 400])
def test_the_whole_budget_is_spent_and_psi_is_true(shape, budget):
    gamma = sm.GraphCut(SHAPES[shape])
    strict, loose = by_psi(gamma, budget), by_psi(gamma, budget, slack=0.25)
    for chosen in (strict, loose):
        assert len(set(chosen)) == len(chosen) == min(budget, len(gamma.nodes))
        assert chosen.psi == sm.psi(gamma, chosen).value
    assert loose.psi >= 0.75 * strict.psi * (1 - 1e-12)
    assert strict.psi >= by_psi(gamma, budget, method="degree").psi


@pytest.mark.parametrize("method", [method for method in METHODS if method != "auto"])
def test_every_method_keeps_to_its_terms(method):
    gamma = sm.GraphCut(nx.relabel_nodes(nx.karate_club_graph(), str))
    allowed = [str(v) for v in range(0, 34, 2)]
    costs = {v: 1 + int(v) % 3 / 2 for v in allowed}
    chosen = by_psi(gamma, 6, method=method, labeled=["0", "1"], candidates=allowed, costs=costs)
    assert set(chosen) <= set(allowed) - {"0"}
    assert chosen.cost == sum(costs[v] for v in set(chosen)) <= 6
    assert all(costs[v] > 6 - chosen.cost for v in set(allowed) - {"0", *chosen})
    assert chosen.psi == sm.psi(gamma, ["0", "1", *chosen]).value
    assert by_psi(gamma, target=2, method=method).psi >= 2
    assert by_psi(gamma, 0, method=method).nodes == []
    assert sorted(by_psi(gamma, 99, method=method, candidates=allowed)) == sorted(allowed)


def test_costs_steer_the_choice():
    star = sm.GraphCut(nx.star_graph(6))
    assert by_psi(star, 3, costs=[3] + [1] * 6).nodes == [0]
    assert 0 not in by_psi(star, 3, costs=[4] + [1] * 6).nodes
    assert len(by_psi(star, 0.3, costs=[0.1] * 7)) == 3
    assert by_psi(star, target=1, costs=[100] + [1] * 6).cost == 4


def test_too_few_labels_for_the_components_go_to_the_large_ones():
    parts = [nx.path_graph(2)] * 6 + [nx.cycle_graph(40), nx.complete_graph(30), nx.path_graph(25)]
    graph = nx.disjoint_union_all(parts)
    chosen = by_psi(sm.GraphCut(graph), 3)
    assert (chosen.psi, chosen.labels_needed) == (0, 9)
    assert sorted(len(nx.node_connected_component(graph, v)) for v in chosen) == [25, 30, 40]
    assert by_psi(sm.GraphCut(graph), 9).psi > 0


def test_spare_labels_spread_over_the_communities():
    graph = nx.planted_partition_graph(8, 60, 0.5, 0.01, seed=0)
    graph.add_edges_from((v, -1 - v) for v in range(0, 480, 10))  # pendant nodes hold Ψ at 1
    chosen = by_psi(sm.GraphCut(graph), 24)
    assert chosen.psi == 1
    assert np.bincount([v // 60 for v in chosen], minlength=8).min() >= 2


@pytest.mark.parametrize("scale", [2.0**40, 2.0**-40, 0.1, 1e12])
def test_scaling_gamma_scales_psi(scale):
    matrix = nx.to_scipy_sparse_array(nx.powerlaw_cluster_graph(80, 2, 0.5, seed=1))
    plain, scaled = sm.GraphCut(matrix), sm.GraphCut(matrix * scale)
    assert by_psi(scaled, 8).psi == pytest.approx(scale * by_psi(plain, 8).psi, rel=0.02)
    assert by_psi(scaled, target=scale).psi >= scale * (1 - 1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_weights_of_every_magnitude(seed):
    graph, rng = nx.connected_watts_strogatz_graph(10, 3, 0.5, seed=seed), np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {edge: 10 ** rng.uniform(-9, 12) for edge in graph.edges}, "weight")
    gamma = sm.GraphCut(graph)
    chosen, best = by_psi(gamma, 3), optimum(gamma, 3)
    assert chosen.psi == pytest.approx(brute.psi(gamma, gamma.nodes, chosen.nodes), rel=1e-9, abs=0)
    assert chosen.psi >= best / 2
    assert by_psi(gamma, target=best).psi >= best * (1 - 1e-12)


def test_the_hash_seed_changes_nothing():
    code = "import networkx as nx, submodal as sm; g = nx.les_miserables_graph(); "
    code += "print(sm.select(sm.GraphCut(g), 9, method='psi', candidates=set(g), "
    code += "labeled={'Javert', 'Marius'}).nodes)"
    runs = [os.environ | {"PYTHONHASHSEED": seed} for seed in "12"]
    assert len({subprocess.check_output([sys.executable, "-c", code], env=env) for env in runs}) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either a budget or a target"),
        ({"budget": 1, "target": 1}, "either a budget or a target"),
        ({"budget": -1}, "budget must be"),
        ({"budget": 1.5}, "whole number"),
        ({"target": math.nan}, "target must be"),
        ({"target": 1, "candidates": [0]}, "Ψ is 0.25"),
        ({"budget": 1, "method": "best"}, "unknown method"),
        ({"budget": 1, "slack": 2}, "between 0 and 1"),
        ({"budget": 1, "labeled": ["3"]}, "did you mean 3"),
        ({"budget": 1, "costs": {0: 1}}, "node 1 has no price"),
        ({"budget": 1, "costs": [1, 1, 0, 1, 1]}, "node 2 has the price 0"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        by_psi(sm.GraphCut(nx.path_graph(5)), **arguments)
