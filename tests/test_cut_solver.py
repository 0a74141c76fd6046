"""The flow solver against enumeration in exact arithmetic."""

from fractions import Fraction

import brute
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import submodal as sm
from submodal.solvers.flow import maximum, stcut

WEIGHTS = {
    "integer": lambda rng, count: rng.integers(1, 5, count).astype(float),
    "huge": lambda rng, count: rng.integers(1, 5, count) * 2.0**40,
    "float": lambda rng, count: rng.uniform(0.05, 3, count),
    "wide": lambda rng, count: 10 ** rng.uniform(-9, 12, count),
}
SIZE = 8
NODES = range(SIZE)
seeds = st.integers(0, 10**6)
every_kind = pytest.mark.parametrize("kind", WEIGHTS)


@pytest.fixture(autouse=True, scope="module", params=["ordinary", "huge"])
def hyperedges(request):
    """The second round counts these small hyperedges as huge, and does without PyMaxflow."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(maximum, "HUGE", 0 if request.param == "huge" else maximum.HUGE)
        patch.setattr(stcut, "HAS_PYMAXFLOW", stcut.HAS_PYMAXFLOW and request.param != "huge")
        yield


def instance(seed, kind):
    """A generator, a solver for a mix of edges and hyperedges, and its Γ in fractions."""
    rng = np.random.default_rng(seed)
    widest = rng.choice([2, 6])
    edges = [
        frozenset(rng.choice(SIZE, rng.integers(2, widest + 1), replace=False).tolist()) for _ in range(11)
    ]
    weights = WEIGHTS[kind](rng, len(edges))
    solver = sm.HypergraphCut([sorted(edge) for edge in edges], weights=weights, nodes=NODES).solver

    def gamma(part):
        return sum(
            Fraction(w) for edge, w in zip(edges, weights, strict=True) if 0 < len(edge & part) < len(edge)
        )

    return rng, solver, gamma


def members(mask):
    return frozenset(np.flatnonzero(mask).tolist())


@every_kind
@given(seed=seeds)
def test_values_and_gains(kind, seed):
    rng, solver, gamma = instance(seed, kind)
    order = rng.permutation(SIZE)[: rng.integers(1, SIZE + 1)]
    part, noise = frozenset(order.tolist()), 1e-12 * float(max(gamma({v}) for v in NODES))
    assert float(solver.value(np.isin(NODES, order))) == pytest.approx(float(gamma(part)), rel=1e-12)
    prefixes = [float(gamma(set(order[:i]))) for i in range(len(order) + 1)]
    assert solver.marginals(order) == pytest.approx(np.diff(prefixes), abs=noise)
    removed = [float(gamma(part - {v}) - gamma(part)) for v in order]
    assert solver.removal_gains(order) == pytest.approx(removed, abs=noise)


@every_kind
@given(seed=seeds)
def test_least_ratio_is_right_and_its_lower_bound_is_safe(kind, seed):
    rng, solver, gamma = instance(seed, kind)
    labeled = rng.choice(SIZE, rng.integers(0, 4), replace=False).tolist()
    true = brute.psi(lambda part: Fraction(gamma(part)), NODES, labeled)
    least = solver.least_ratio(~np.isin(NODES, labeled))
    assert true * (1 - Fraction(1, 10**9)) <= least.lower <= true
    assert float(least.value) == pytest.approx(float(true), rel=1e-12, abs=0)
    assert float(gamma(members(least.members)) / least.members.sum()) == pytest.approx(float(true), rel=1e-12)
    assert not least.members[labeled].any()
    if kind in ("integer", "huge"):
        assert least.exact
        assert least.value == true


@every_kind
@pytest.mark.parametrize("lam", [Fraction(0), Fraction(3, 2), Fraction(0.7)])
@given(seed=seeds)
def test_minimize_finds_the_smallest_minimiser(kind, lam, seed):
    rng, solver, gamma = instance(seed, kind)
    role, signs = rng.choice(3, SIZE, p=[0.6, 0.2, 0.2]), rng.integers(-1, 2, SIZE)
    parts = [members(role == 1) | part for part in brute.subsets(members(role == 0))]
    values = {part: gamma(part) - lam * int(signs[list(part)].sum()) for part in parts}
    best = min(parts, key=values.get)
    least = solver.minimize(lam, signs, role == 1, role == 2)
    assert least.lower <= values[best]
    assert float(least.value) == pytest.approx(float(values[best]), rel=1e-9, abs=1e-13)
    if least.exact or not lam:
        assert values[members(least.members)] == values[best]
    if least.exact:  # otherwise rounding may decide a tie
        assert members(least.members) == best


@pytest.mark.parametrize("kind", ["integer", "float"])
@given(seed=seeds)
def test_expand_finds_the_best_move(kind, seed):
    rng, solver, gamma = instance(seed, kind)
    classes, free = rng.integers(3, size=SIZE), rng.random(SIZE) < 0.7

    def after(moved):
        return float(brute.phi(gamma, {v: 1 if v in moved else classes[v] for v in NODES}))

    moved = members(solver.expand(classes, 1, free))
    assert moved <= members(free)
    assert after(moved) == pytest.approx(min(map(after, brute.subsets(members(free)))))


@pytest.mark.parametrize("kind", ["integer", "float"])
@given(seed=seeds)
def test_cover_follows_any_sequence_of_changes(kind, seed):
    rng, solver, gamma = instance(seed, kind)
    lam, price = Fraction(int(rng.integers(1, 12)), 2), rng.choice([1, 1, 2, 5, np.inf], SIZE)
    labeled = members(rng.random(SIZE) < 0.2)
    fixed = {node for node in labeled if price[node] == np.inf}
    cover = solver.cover(lam, np.isin(NODES, list(labeled)), price)
    table = {part: float(gamma(part) - lam * len(part)) for part in brute.subsets(NODES)}

    def deficit(known):
        return -min(value for part, value in table.items() if not part & known)

    for flipped in [node for node in rng.integers(SIZE, size=8).tolist() if node not in fixed]:
        assert cover.deficit == pytest.approx(deficit(labeled), abs=1e-8)
        assert -table[members(cover.stranded())] == pytest.approx(deficit(labeled), abs=1e-8)
        funds = rng.choice([2.0, 9.0, np.inf])
        gains = {v: deficit(labeled) - deficit(labeled | {v}) for v in NODES if price[v] <= min(funds, 9)}
        node, gain = cover.best(funds)
        assert gain == pytest.approx(gains.get(node, 0), abs=1e-8)
        assert gain / price[node] == pytest.approx(
            max((gains[v] / price[v] for v in gains), default=0), abs=1e-8
        )
        flipped = node if node >= 0 and rng.random() < 0.5 else flipped
        (cover.remove if flipped in labeled else cover.add)(flipped)
        labeled ^= {flipped}
