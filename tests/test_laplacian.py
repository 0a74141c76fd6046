"""The Laplacian solver, against elimination that never subtracts and so is accurate for any weights."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

from submodal.linalg import laplacian
from submodal.linalg.elimination import approximate_factor
from submodal.linalg.laplacian import Laplacian

SHAPES = {
    "path": lambda: nx.path_graph(150),
    "grid": lambda: nx.grid_2d_graph(12, 12),
    "social": lambda: nx.barabasi_albert_graph(150, 3, seed=0),
    "caves": lambda: nx.connected_caveman_graph(20, 7),
    "clique": lambda: nx.complete_graph(60),
}
WEIGHTS = {
    "equal": lambda rng, count: np.ones(count),
    "uneven": lambda rng, count: 10 ** rng.uniform(-3, 3, count),
    "wide": lambda rng, count: 10 ** rng.uniform(-6, 6, count),
    "wild": lambda rng, count: 10 ** rng.uniform(-9, 12, count),
    "two levels": lambda rng, count: rng.choice([1e-6, 1e6], count),
    "two far levels": lambda rng, count: rng.choice([1e-9, 1e12], count),
}


def weighted(graph, weights, rng):
    upper = sp.triu(nx.to_scipy_sparse_array(graph, dtype=float), format="csr")
    upper.data = weights(rng, upper.nnz)
    return upper + upper.T


def eliminated(graph, grounded, current):
    weight, current, steps = graph.toarray(), current.copy(), []
    for node in np.setdiff1d(np.arange(len(weight)), grounded):
        weight[node, node] = 0
        row = weight[node].copy()
        steps.append((node, row / row.sum(), current[node] / row.sum()))
        current += np.outer(row / row.sum(), current[node])
        weight += np.outer(row, row / row.sum())
        weight[:, node] = 0
    potential = np.zeros_like(current)
    for node, share, own in reversed(steps):
        potential[node] = own + share @ potential
    return potential


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_hitting_probabilities(shape, weights):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        graph = weighted(SHAPES[shape](), WEIGHTS[weights], rng)
        grounded = rng.choice(graph.shape[0], 5, replace=False)
        current = graph[grounded].T.toarray()
        found = Laplacian(graph, grounded).solve(current)
        np.testing.assert_allclose(found, eliminated(graph, grounded, current), atol=1e-5)


def test_elimination_is_exact_on_a_tree():
    graph = weighted(nx.random_labeled_tree(80, seed=0), WEIGHTS["wide"], np.random.default_rng(0))
    factor = approximate_factor(graph, np.arange(80) == 0)
    # By the matrix-tree theorem, the determinant is the product of the weights.
    assert np.log(factor.pivot).sum() == pytest.approx(np.log(graph.data).sum() / 2)


def test_running_out_of_steps_is_not_silent(monkeypatch):
    monkeypatch.setattr(laplacian, "MOST_STEPS", 3)
    graph = nx.to_scipy_sparse_array(nx.grid_2d_graph(20, 20), dtype=float)
    with pytest.raises(RuntimeError, match="did not converge"):
        Laplacian(graph, np.array([0])).solve(np.ones((400, 1)))


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_sketch_is_close(shape, weights):
    rng = np.random.default_rng(0)
    graph = weighted(SHAPES[shape](), WEIGHTS[weights], rng)
    grounded = rng.choice(graph.shape[0], 20, replace=False)  # more columns than one block holds
    current = graph[grounded].T.toarray()
    found = Laplacian(graph, grounded).sketch(current, leftover=1e-4)
    assert abs(found - eliminated(graph, grounded, current)).sum(axis=1).mean() < 0.02
