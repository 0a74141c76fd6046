"""The minimum-norm-point solver and its cover, against enumeration."""

from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pytest

import submodal as sm

SIZE = 7


def gaussian(seed, size=SIZE):
    factors = np.random.default_rng(seed).normal(size=(size, 3))
    return sm.MutualInformation(factors @ factors.T + 0.3 * np.eye(size))


def plain_cut(seed, scale=1.0):
    """Small whole weights make ties everywhere, and some of the graphs fall apart."""
    graph = brute.random_graph(seed, SIZE, density=0.35)
    return sm.Symmetrized(lambda part: scale * nx.cut_size(graph, part, weight="weight") / 2, range(SIZE))


def members(mask):
    return frozenset(np.flatnonzero(mask).tolist())


def smallest_minimiser(objective, nodes):
    values = {part: objective(part) for part in brute.subsets(nodes)}
    least = min(values.values())
    return next(part for part, value in values.items() if value <= least + 1e-10), least


@pytest.fixture(params=[(make, seed) for make in (gaussian, plain_cut) for seed in range(12)])
def case(request):
    make, seed = request.param
    return make(seed), np.random.default_rng(seed)


def test_least_ratio_is_enclosed_by_its_two_sides(case):
    gamma, rng = case
    for count in range(1, 5):
        labeled = rng.choice(SIZE, count, replace=False)
        found, true = gamma.solver.least_ratio(~gamma.mask(labeled)), brute.psi(gamma, gamma.nodes, labeled)
        assert float(found.value) == pytest.approx(true, rel=1e-10, abs=0)
        assert true * (1 - 1e-8) <= found.lower <= true
        assert not found.exact


def test_minimize_finds_the_smallest_minimiser(case):
    gamma, rng = case
    for lam in map(Fraction, (0, 0.25, 1, 2)):
        signs, role = rng.integers(-1, 2, SIZE), rng.integers(6, size=SIZE)
        inside = members(role == 0)
        part, least = smallest_minimiser(
            lambda part, inside=inside, rewards=float(lam) * signs: (
                gamma(part | inside) - rewards[list(part | inside)].sum()
            ),
            members(role > 1),
        )
        found = gamma.solver.minimize(lam, signs, role == 0, role == 1)
        assert members(found.members) == part | inside
        assert float(found.value) == pytest.approx(least, abs=1e-12)
        assert least - 1e-8 <= found.lower <= least


def test_expand_makes_the_best_and_smallest_move(case):
    gamma, rng = case
    classes, free = rng.integers(3, size=SIZE), rng.random(SIZE) < 0.75
    for alpha in range(3):
        part, _ = smallest_minimiser(
            lambda part, alpha=alpha: brute.phi(gamma, dict(enumerate(classes)) | dict.fromkeys(part, alpha)),
            members(free & (classes != alpha)),
        )
        assert members(gamma.solver.expand(classes, alpha, free)) == part


@pytest.mark.parametrize("lam", [0.25, 1, 2])
def test_cover_follows_picks_and_removals(case, lam):
    gamma, rng = case
    price, labeled = rng.choice([1, 1, 2, 3, np.inf], SIZE), set()
    cover = gamma.solver.cover(Fraction(lam), gamma.mask(labeled), price)
    for _ in range(8):
        free = set(gamma.nodes) - labeled
        part, least = smallest_minimiser(lambda part: gamma(part) - lam * len(part), free)
        assert members(cover.stranded()) == part
        assert cover.deficit == (pytest.approx(-least) if part else 0)
        gains = {v: brute.surrogate(gamma, gamma.nodes, labeled | {v}, lam) - least for v in free}
        most = max((gains[v] / price[v] for v in free if price[v] <= 2), default=0)
        node, gain = cover.best(2)
        if most < 1e-10:
            assert node == -1
        else:
            assert (gain, gain / price[node]) == pytest.approx((gains[node], most))
        node = node if node >= 0 and rng.random() < 0.6 else int(rng.integers(SIZE))
        (cover.remove if node in labeled else cover.add)(node)
        labeled ^= {node}


def test_the_deficit_is_exactly_zero_at_a_tie(case):
    gamma, _ = case
    labeled = gamma.mask([0, 3])
    psi = gamma.solver.least_ratio(~labeled).value
    assert gamma.solver.cover(psi, labeled, np.ones(SIZE)).deficit == 0
    assert gamma.solver.cover(psi + Fraction(1, 10**8), labeled, np.ones(SIZE)).deficit > 0


def test_swaps_do_not_cycle_when_one_weight_dwarfs_the_others(monkeypatch):
    gamma = sm.Symmetrized(sm.functions.ConcaveOfModular({0: 300, 1: 0.02, 2: 0.2, 3: 0.3, 4: 0.7}))
    costs, searches, search = [2, 2, 2, 1, 2], [], gamma.solver.search
    monkeypatch.setattr(gamma.solver, "search", lambda *given: searches.append(given) or search(*given))
    chosen = sm.select(gamma, 4, costs=costs, method="psi")
    assert 0 < len(searches) < 1000
    affordable = [part for part in brute.subsets(gamma.nodes) if sum(costs[node] for node in part) <= 4]
    assert chosen.psi == pytest.approx(max(brute.psi(gamma, gamma.nodes, part) for part in affordable))
