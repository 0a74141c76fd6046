"""Certificates and exact selection, against enumeration."""

import itertools
import math
from fractions import Fraction
from functools import cache

import brute
import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from kinds import KINDS

import submodal as sm
from submodal.selection.certify import exact, programs, relaxation, separation
from submodal.selection.certify.flows import Flows
from submodal.selection.certify.rows import Aim
from submodal.selection.problem import pose

SIZE = 8


@cache
def instance(kind, seed):
    """A Γ, the keywords of a selection problem, and the cost and Ψ of every choice."""
    rng, gamma = np.random.default_rng(seed), KINDS[kind](seed, SIZE)
    order = rng.permutation(SIZE).tolist()
    labeled, candidates = order[: seed % 2], order[seed % 2 : SIZE - seed % 3]
    costs = rng.uniform(0.5, 1.5, SIZE) if seed % 4 > 1 else None
    table = {part: gamma(part) for part in brute.subsets(gamma.nodes)}
    choices = {
        part: (
            len(part) if costs is None else costs[list(part)].sum(),
            brute.psi(table.get, gamma.nodes, {*part, *labeled}),
        )
        for part in brute.subsets(candidates)
    }
    return gamma, {"labeled": labeled, "candidates": candidates, "costs": costs}, choices


def optimum(choices, budget):
    return max(psi for cost, psi in choices.values() if cost <= budget)


every_instance = pytest.mark.parametrize(("kind", "seed"), [*itertools.product(KINDS, range(4))])


@every_instance
def test_no_row_cuts_off_a_selection_that_meets_its_aim(kind, seed):
    gamma, keywords, choices = instance(kind, seed)
    problem = pose(gamma, None, **keywords)
    found = relaxation.Relaxation(problem, [], math.inf, math.inf)
    levels = sorted({psi for _, psi in choices.values()} - {math.inf})
    for part in brute.subsets(set(gamma.nodes) - set(keywords["labeled"]), 1):
        found.rows.add(np.array(sorted(part)), Aim(Fraction(10**6)))
        found.rows.add_basin(np.array(sorted(part)), levels[len(levels) // 2])
    for lam in levels:
        good = np.array([gamma.mask(part) for part, (_, psi) in choices.items() if psi > lam + 1e-9])
        if len(good):
            assert (found.rows.matrix(Aim(Fraction(lam)))[1] @ good.T >= 1 - 1e-12).all()


@every_instance
def test_the_bound_is_the_optimum_on_small_instances(kind, seed):
    gamma, keywords, choices = instance(kind, seed)
    budget = 1 + seed % 3
    best = optimum(choices, budget)
    for method in ("auto", "random", "exact"):
        chosen = sm.select(gamma, budget, method=method, **keywords)
        proof = sm.certify(gamma, chosen, time_limit=60)
        assert proof.upper >= best * (1 - 1e-15)
        assert proof.optimal == (chosen.psi == pytest.approx(best))
        at_zero = math.inf if best else 0
        assert proof.gap == pytest.approx(
            float(best) / chosen.psi - 1 if chosen.psi else at_zero, rel=0.01, abs=0.01
        )
    assert chosen.optimal
    assert proof.upper == pytest.approx(best, abs=1e-8)


@every_instance
def test_exact_selection_from_a_poor_start(kind, seed):
    gamma, keywords, choices = instance(kind, seed)
    picks, proved = exact.best_within_budget(pose(gamma, 3, **keywords), [], 60)
    cost, psi = choices[frozenset(picks)]
    assert proved
    assert cost <= 3
    assert psi == pytest.approx(optimum(choices, 3))
    everything = keywords["candidates"]
    picks, proved = exact.cheapest_for_target(pose(gamma, None, **keywords), Fraction(psi), everything, 60)
    assert proved
    assert choices[frozenset(picks)][0] == min(c for c, p in choices.values() if p >= psi * (1 - 1e-12))
    assert choices[frozenset(picks)][1] >= psi * (1 - 1e-9)


@cache
def hubs(seed, size=14, budget=5):
    """A problem in which hubs lie side by side, with every selection that spends its budget and its Ψ."""
    rng, graph = np.random.default_rng(seed), nx.barabasi_albert_graph(size, 1 + seed % 3, seed)
    graph.add_edges_from(nx.complete_graph(4).edges)
    weights = rng.uniform(0.5, 1.5, len(graph.edges)) if seed % 2 else np.ones(len(graph.edges))
    gamma = sm.GraphCut.from_edges([(u, v, w) for (u, v), w in zip(graph.edges, weights, strict=True)])
    problem = pose(gamma, budget, [size - 1][: seed % 2], range(size - seed % 4), None)
    choices = [list(picks) for picks in itertools.combinations(problem.candidates.tolist(), budget)]
    return problem, np.array([problem.known(picks) for picks in choices]), [*map(problem.psi, choices)]


@pytest.mark.parametrize("seed", range(6))
def test_the_waste_between_labels_cuts_off_no_selection_that_meets_the_aim(seed):
    (problem, known, values), rng = hubs(seed), np.random.default_rng(seed)
    aim, nodes = Aim(sorted(values)[-10], strict=False), np.flatnonzero(~problem.labeled)
    found = relaxation.Relaxation(problem, [], math.inf, math.inf)
    for _ in range(200):
        found.rows.add(nodes[rng.random(len(nodes)) < 0.9], aim)
    found.separator.measure(nodes, aim.lam)
    found.pairs.notice(np.ones(problem.solver.size))
    _, rows, scales = found.rows.matrix(aim)
    ends, losses = found.pairs.waste(rows, scales, np.arange(problem.solver.size))
    good = known[[aim.met_by(psi) for psi in values]].T
    assert losses.nnz or seed % 3 == 0  # with pendant trees, one label can make up a whole row
    assert (rows @ good - losses @ (good[ends[0]] & good[ends[1]]) >= 1 - 1e-12).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_flow_admits_the_selections_that_reach_lambda_and_without_a_core_no_others(seed):
    problem, known, values = hubs(seed)
    order, graph = np.argsort(values), problem.solver.graph
    lam, flows = values[order[-8]], Flows(graph, problem.labeled)

    def admits(choice):
        picks = np.flatnonzero(known[choice] & ~problem.labeled)
        more = flows.constraints(lam, picks, np.array(sp.triu(graph).nonzero()))
        rows = sp.eye_array(len(picks), format="csr")
        return programs.whole_cover(rows, more, np.ones(len(picks)), 99, [], math.inf) is not None

    for node in range(problem.solver.size):
        assert admits(order[-1 - node % 8])
        flows.refine(np.array([node]))
    for choice in order[::-1][: 8 * 40 : 8]:
        assert admits(choice) == (values[choice] >= lam)


@pytest.mark.parametrize("seed", range(6))
def test_exact_selection_among_hubs(seed, monkeypatch):
    monkeypatch.setattr(separation, "LARGE", 4)
    monkeypatch.setattr(exact.Seeker, "_repair", lambda *_: None)  # so the integer programme does the work
    problem, _, values = hubs(seed)
    picks, proved = exact.best_within_budget(problem, [], 600)
    assert proved
    assert problem.psi(picks) == pytest.approx(max(values))


def test_a_tree_is_certified_exactly_whatever_the_selection():
    gamma = sm.GraphCut(nx.random_labeled_tree(2000, seed=0))
    best = sm.select(gamma, 30, method="exact", time_limit=0)
    assert best.optimal
    assert sm.certify(gamma, sm.select(gamma, 30, method="auto"), time_limit=0).upper == pytest.approx(
        best.psi
    )


def test_a_failure_of_highs_is_no_timeout(monkeypatch):
    gamma = sm.GraphCut(nx.grid_2d_graph(5, 5))
    chosen = sm.select(gamma, 3, method="random")
    monkeypatch.setattr(programs.highspy.Highs, "getModelStatus", lambda _: programs.Status.kSolveError)
    with pytest.raises(RuntimeError, match="HiGHS failed"):
        sm.certify(gamma, chosen, time_limit=600)


def test_exact_selection_needs_three_labels_where_greedy_can_take_four():
    graph = nx.Graph([*itertools.pairwise([2, 3, 0, 7, 4, 5, 1]), (5, 8), (8, 6)])
    chosen = sm.select(sm.GraphCut(graph), target=1, method="exact")
    assert (len(chosen), chosen.psi, chosen.optimal) == (3, 1, True)


def test_exact_selection_keeps_to_the_budget_within_the_tolerance_of_highs():
    gamma = sm.GraphCut(nx.path_graph(6))
    chosen = sm.select(gamma, 2, method="exact", costs=[1, 1 + 1e-10, 1, 1, 1, 1])
    assert chosen.cost <= 2
    assert (chosen.psi, chosen.optimal) == (pytest.approx(2 / 3), True)


def test_exact_selection_says_when_time_ran_out():
    gamma = sm.GraphCut(nx.grid_2d_graph(12, 12))
    for aim in ({"budget": 9}, {"target": 0.3}):
        chosen = sm.select(gamma, method="exact", time_limit=0, **aim)
        assert chosen.optimal is False
        assert chosen.psi >= sm.select(gamma, method="psi", **aim).psi


@pytest.mark.parametrize("ticks", [0, 3, 10, 30, 100, 300])
def test_the_bound_holds_whenever_the_search_stops(ticks, monkeypatch):
    gamma, keywords, choices = instance("hypergraph", 2)
    chosen = sm.select(gamma, 3, method="random", **keywords)
    clock = itertools.count(0, 1000)
    for module in ("certificate", "programs"):
        monkeypatch.setattr(f"submodal.selection.certify.{module}.monotonic", lambda: next(clock))
    proof = sm.certify(gamma, chosen, time_limit=1000 * ticks)
    assert optimum(choices, 3) <= proof.upper < math.inf
    assert proof.timed_out or ticks > 10


@pytest.mark.parametrize("seed", range(4))
def test_wrong_duals_prove_nothing_false(seed, monkeypatch):
    rng, solve = np.random.default_rng(seed), relaxation.fractional_cover

    def boastful(*arguments):
        cost, x, duals, pair_duals = solve(*arguments)
        noise = rng.random(len(duals)) * (rng.random(len(duals)) < 0.2)
        return 2 * cost, x, 2 * duals + noise, 5 * pair_duals + rng.random(len(pair_duals))

    monkeypatch.setattr(relaxation, "fractional_cover", boastful)
    gamma, keywords, choices = instance("graph", seed)
    assert sm.certify(gamma, sm.select(gamma, 2, method="random", **keywords)).upper >= optimum(choices, 2)


@pytest.mark.parametrize("weight", [1, 0.1, 1e-9, 0.7 * 2**40])
def test_a_long_path_is_proved_optimal_at_any_scale(weight):
    gamma = sm.GraphCut.from_edges([(v, v + 1, weight) for v in range(34)])
    proof = sm.certify(gamma, sm.select(gamma, 5, method="exact"))
    assert proof.optimal
    assert Fraction(weight) / 3 <= proof.upper <= weight / 3 * (1 + 1e-8)


def test_with_more_components_than_labels_zero_is_optimal():
    gamma = sm.GraphCut(nx.disjoint_union_all([nx.path_graph(3)] * 5))
    assert sm.certify(gamma, sm.select(gamma, 4)) == sm.Certificate(0, 0, 0, True, False)
    poor = sm.certify(gamma, sm.select(gamma, 5, method="random"))
    assert (poor.psi, poor.upper, poor.gap, poor.optimal) == (0, pytest.approx(1, rel=0.01), math.inf, False)


@pytest.mark.parametrize(("budget", "psi"), [(0, 0), (4, 2), (5, math.inf), (9, math.inf)])
def test_extreme_budgets(budget, psi):
    gamma = sm.GraphCut(nx.path_graph(5))
    proof = sm.certify(gamma, sm.select(gamma, budget, method="exact"))
    assert (proof.upper, proof.optimal) == (psi, True)


def test_a_selection_for_a_target_is_compared_with_others_of_its_cost():
    gamma = sm.GraphCut(nx.path_graph(9))
    assert sm.certify(gamma, sm.select(gamma, target=1)).to_frame().upper.tolist() == [1]


def test_refusals():
    gamma = sm.GraphCut(nx.path_graph(5))
    chosen = sm.select(gamma, 1)
    with pytest.raises(ValueError, match="expected a result of select, got a list"):
        sm.certify(gamma, [2])
    with pytest.raises(ValueError, match="other nodes"):
        sm.certify(sm.GraphCut(nx.path_graph(6)), chosen)
    with pytest.raises(ValueError, match="time_limit"):
        sm.certify(gamma, chosen, time_limit=-1)
