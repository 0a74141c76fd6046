"""The exact solver for forests, against enumeration and closed forms."""

import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import submodal as sm
from submodal.selection.problem import pose
from submodal.selection.psi.forest import Forest

WEIGHTS = {
    "integer": lambda rng: int(rng.integers(1, 9)),
    "float": lambda rng: rng.uniform(0.05, 3),
    "wide": lambda rng: 10 ** rng.uniform(-9, 12),
}


@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize("seed", range(40))
def test_budgets_and_targets_match_enumeration(seed, kind):
    rng, graph = np.random.default_rng(seed), nx.random_labeled_tree(11, seed=seed)
    labeled = [0] * (seed % 2)
    graph.add_edges_from((0, v) for v in (5, 9) if labeled)  # cycles through a label do no harm
    nx.set_edge_attributes(graph, {edge: WEIGHTS[kind](rng) for edge in graph.edges}, "weight")
    allowed = [v for v in graph if v not in labeled and (seed % 3 == 0 or graph.degree(v) == 1 or v % 3 == 1)]
    gamma, budget, terms = sm.GraphCut(graph), 1 + seed % 4, {"labeled": labeled, "candidates": allowed}
    best = [
        max(sm.psi(gamma, [*labeled, *picks]).value for picks in itertools.combinations(allowed, count))
        for count in range(min(budget, len(allowed)) + 1)
    ]
    found = Forest.of(pose(gamma, budget, labeled, allowed, None)).best()
    assert [found.psi, found.ceiling] == pytest.approx([best[-1]] * 2, rel=1e-9, abs=0)
    assert kind != "integer" or found.ceiling == found.psi
    assert sm.select(gamma, budget, method="psi", **terms).psi == pytest.approx(best[-1], rel=1e-9, abs=0)
    target = best[-1] * (1 - 1e-9)
    assert len(sm.select(gamma, target=target, **terms)) == np.searchsorted(best, target)


@pytest.mark.parametrize("budget", [1, 2, 6, 26, 27, 300, 4000])
def test_a_long_path_reaches_its_closed_form(budget):
    """Gaps of g nodes between the labels, and of g // 2 at the ends, give Ψ = 2 / g."""
    size = 10_001
    gap = next(g for g in range(1, 2 * size) if 2 * (g // 2) + (budget - 1) * g + budget >= size)
    gamma = sm.GraphCut.from_edges(np.column_stack([np.arange(size - 1), np.arange(1, size)]))
    chosen = sm.select(gamma, budget, method="psi")
    assert len(chosen) == budget
    assert sm.psi(gamma, chosen.nodes).exact == Fraction(2, gap)


def test_cycles_and_unequal_prices_are_left_to_the_search():
    lasso = sm.GraphCut(nx.disjoint_union(nx.cycle_graph(5), nx.path_graph(4)))
    assert Forest.of(pose(lasso, 3, (), None, None)) is None
    assert Forest.of(pose(lasso, 3, [0], None, None)) is not None
    assert Forest.of(pose(lasso, 3, [0], None, range(1, 10))) is None
