"""Small random instances of each kind of Γ, as functions of a seed and a number of nodes."""

import brute
import numpy as np

import submodal as sm


def hypergraph(seed, size):
    rng = np.random.default_rng(seed)
    edges = [rng.choice(size, rng.integers(2, 5), replace=False).tolist() for _ in range(size)]
    return sm.HypergraphCut(edges, rng.integers(1, 4, size).tolist(), nodes=range(size))


def gaussian(seed, size):
    factors = np.random.default_rng(seed).normal(size=(size, 3))
    return sm.MutualInformation(factors @ factors.T + np.eye(size))


def concave(seed, size):
    weight = np.random.default_rng(seed).uniform(0.2, 3, size)
    return sm.Symmetrized(lambda part: weight[sorted(part)].sum() ** 0.5, range(size))


KINDS = {
    "graph": lambda seed, size: sm.GraphCut(brute.random_graph(seed, size)),
    "float graph": lambda seed, size: sm.GraphCut(brute.random_graph(seed, size, floats=True)),
    "hypergraph": hypergraph,
    "gaussian": gaussian,
    "concave": concave,
}
