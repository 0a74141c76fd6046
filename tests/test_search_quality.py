"""How high a Ψ the search reaches: at known optima, against the baselines, and on public graphs."""

import functools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from sklearn.datasets import load_digits

import submodal as sm
from benchmarks import data as public
from benchmarks import generators
from submodal.functions import ConcaveOfModular
from submodal.selection.problem import pose
from submodal.selection.psi.greedy import swap

by_psi = functools.partial(sm.select, method="psi")


@pytest.mark.parametrize("budget", [1, 6, 27, 100])
def test_labels_spread_round_a_cycle(budget):
    """The longest gap drains through two edges."""
    assert by_psi(sm.GraphCut(nx.cycle_graph(900)), budget).psi >= 0.97 * 2 / np.ceil(900 / budget - 1)


@pytest.mark.parametrize(("side", "budget", "share"), [(60, 10, 0.999), (60, 100, 0.97), (120, 100, 0.99)])
def test_each_label_of_a_grid_drains_through_four_edges(side, budget, share):
    ceiling = 4 * budget / (side**2 - budget)
    assert by_psi(sm.GraphCut(generators.grid_graph(side, side)), budget).psi >= share * ceiling


def test_every_other_cave_of_a_ring_takes_a_label():
    assert by_psi(sm.GraphCut(nx.connected_caveman_graph(31, 6)), 16).psi == 1 / 3


@pytest.mark.parametrize(("budget", "largest_left"), [(13, 37), (20, 29), (27, 22)])
def test_the_largest_pockets_are_patched_and_the_bulk_is_drained(budget, largest_left):
    """Cliques of 10 to 49 nodes hang by one edge each from a core. 13 patches are too few to drain it."""
    graph = nx.complete_graph(150)
    for size in range(10, 50):
        first = len(graph)
        graph.update(nx.complete_graph(range(first, first + size)))
        graph.add_edge(size, first)
    assert by_psi(sm.GraphCut(graph), budget).psi == 1 / largest_left


def test_one_more_label_costs_a_road_network_at_most_half_a_per_cent():
    gamma = sm.GraphCut(generators.roads(2000))
    reached = np.array([by_psi(gamma, budget).psi for budget in range(20, 41)])
    assert (reached[1:] >= 0.995 * reached[:-1]).all()


@pytest.mark.parametrize("budget", [3, 10, 40])
def test_with_costs_no_baseline_does_better(budget):
    gamma = sm.GraphCut.from_features(load_digits().data)
    costs = np.random.default_rng(budget).lognormal(size=len(gamma.nodes))
    others = ("auto", "random", "degree", "metis", "hubs", "worst_cut")
    best = max(sm.select(gamma, budget, costs=costs, method=method).psi for method in others)
    assert by_psi(gamma, budget, costs=costs).psi >= best > 0


def test_swapping_ends_where_cheap_nodes_crowd_out_a_dear_one():
    gamma = sm.Symmetrized(ConcaveOfModular({0: 300, 1: 0.02, 2: 0.2, 3: 0.3, 4: 0.7}))
    costs = [2, 2, 2, 1, 2]
    chosen = by_psi(gamma, 4, costs=costs)
    assert chosen.psi == pytest.approx(by_psi(gamma, 4, costs=costs, method="exact").psi)
    problem = pose(gamma, 4, (), None, costs)
    cover = gamma.solver.cover(Fraction(chosen.psi * 1.01), problem.known(chosen.nodes), problem.price)
    swap(problem, cover, chosen.nodes, problem.funds, 10_000)
    assert cover.work < 1000


@pytest.mark.parametrize(
    ("name", "budget", "psi"),
    [
        ("ca-GrQc", 10, "1/11"),
        ("ca-GrQc", 50, "773/3531"),
        ("ca-GrQc", 100, "1/3"),
        ("ca-GrQc", 150, "9/20"),
        ("pubmed", 50, "137/1000"),
        ("ca-HepTh", 100, "1/4"),
        ("ca-HepTh", 500, "67/100"),
        ("facebook", 100, "27/25"),
        ("facebook", 500, "75/19"),
        ("cora", 50, "1/3"),
        ("pubmed", 100, "19/100"),
        ("pubmed", 500, "7/15"),
    ],
)
def test_public_graphs(data, name, budget, psi):
    assert by_psi(sm.GraphCut(public.graph(name)), budget).psi >= float(Fraction(psi))
