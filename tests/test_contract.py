"""What every Γ must give through every algorithm, against enumeration."""

import itertools
import pickle

import brute
import networkx as nx
import numpy as np
import pytest
from kinds import EVERY_KIND

import submodal as sm

SIZE = 7
NODES = range(SIZE)


@pytest.fixture(scope="module", params=itertools.product(EVERY_KIND, range(3)), ids=str)
def case(request):
    """A Γ, the same as a table of values, and the nodes in a random order."""
    kind, seed = request.param
    gamma = EVERY_KIND[kind](seed, SIZE)
    values = {part: gamma(part) for part in brute.subsets(NODES)}
    return gamma, values.get, np.random.default_rng(seed).permutation(SIZE).tolist()


def close(value):
    return pytest.approx(value, rel=1e-8, abs=1e-9)


def test_it_is_symmetric_and_submodular(case):
    gamma, value, _ = case
    assert value(frozenset()) == 0
    for part in brute.subsets(NODES):
        assert value(part) == close(value(frozenset(NODES) - part))
        for u, v in itertools.combinations(set(NODES) - part, 2):
            assert value(part | {u}) + value(part | {v}) >= value(part | {u, v}) + value(part) - 1e-9
    assert sm.check_gamma(gamma, 20) is None


@pytest.mark.parametrize("count", [0, 1, 3, 6])
def test_psi_and_the_surrogate(case, count):
    gamma, value, order = case
    found, true = sm.psi(gamma, order[:count]), brute.psi(value, NODES, order[:count])
    assert found.value == close(true)
    assert found.lower <= true
    assert found.witness.isdisjoint(order[:count])
    assert value(found.witness) / len(found.witness) == close(true)
    for lam in (true / 2, true + 0.1, 3):
        assert sm.surrogate(gamma, order[:count], lam) == close(
            brute.surrogate(value, NODES, order[:count], lam)
        )


@pytest.mark.parametrize("budget", [1, 2, 4])
def test_selection_and_its_certificate(case, budget):
    gamma, value, _ = case
    best = max(brute.psi(value, NODES, part) for part in itertools.combinations(NODES, budget))
    chosen = sm.select(gamma, budget, method="psi")
    assert len(set(chosen)) == budget
    assert chosen.psi == close(brute.psi(value, NODES, chosen))
    assert chosen.psi >= 0.7 * best
    assert sm.certify(gamma, chosen).upper >= best * (1 - 1e-12)
    assert sm.select(gamma, budget, method="exact").psi == close(best)
    assert brute.psi(value, NODES, sm.select(gamma, target=0.999 * best)) >= 0.999 * best


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_prediction_and_the_bound(case, classes):
    gamma, value, order = case

    known = dict(zip(order[:3], itertools.cycle(classes)))
    truths = [(brute.phi(value, truth), truth) for truth in brute.labelings(NODES, known, classes)]
    least = min(phi for phi, _ in truths)
    for method in ("mincut", "harmonic", "poisson", "contrast"):
        found = sm.predict(gamma, known, method)
        assert found.labels.items() >= known.items()
        if method == "mincut":  # α-expansion is within a factor of two
            assert sm.phi(gamma, found.labels) <= least * (len(classes) - 1) + 1e-9
        for limit in np.quantile([phi for phi, _ in truths], [0, 0.1, 0.5]):
            errors = [sum(y[v] != found.labels[v] for v in NODES) for phi, y in truths if phi <= limit]
            assert max(errors) <= sm.error_bound(gamma, known, found, limit, classes=list(classes)).errors


@pytest.mark.parametrize("kind", sorted(EVERY_KIND.keys() - {"concave"}))
def test_it_can_be_sent_to_a_worker(kind):
    gamma = EVERY_KIND[kind](0, SIZE)
    before = sm.psi(gamma, [0, 1])
    assert sm.psi(pickle.loads(pickle.dumps(gamma)), [0, 1]) == before


@pytest.mark.parametrize("seed", range(4))
def test_a_cut_as_a_plain_function_has_the_psi_of_the_flow(seed):
    graph = brute.random_graph(seed, 40, density=0.12, floats=seed % 2)
    by_flow = sm.GraphCut(graph)
    plain = sm.Symmetrized(lambda part: nx.cut_size(graph, part, weight="weight") / 2, graph)
    labeled = sm.select(by_flow, 6, method="psi").nodes
    assert sm.psi(plain, labeled).value == close(sm.psi(by_flow, labeled).value)
