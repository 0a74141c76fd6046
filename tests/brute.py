"""The definitions, by enumeration. ``gamma`` is any function of a set of nodes."""

import itertools
import math

import networkx as nx
import numpy as np


def subsets(nodes, smallest=0):
    nodes = list(nodes)
    for size in range(smallest, len(nodes) + 1):
        yield from map(frozenset, itertools.combinations(nodes, size))


def psi(gamma, nodes, labeled):
    free = [v for v in nodes if v not in set(labeled)]
    return min((gamma(part) / len(part) for part in subsets(free, 1)), default=math.inf)


def surrogate(gamma, nodes, labeled, lam):
    free = [v for v in nodes if v not in set(labeled)]
    return min(gamma(part) - lam * len(part) for part in subsets(free))


def phi(gamma, labels):
    return sum(gamma(frozenset(v for v in labels if labels[v] == c)) for c in set(labels.values())) / 2


def labelings(nodes, known, classes):
    """Every full labelling that agrees with the known labels."""
    free = [v for v in nodes if v not in known]
    for choice in itertools.product(classes, repeat=len(free)):
        yield known | dict(zip(free, choice, strict=True))


def random_graph(seed, size=7, density=0.45, floats=False):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(size, density, seed=seed)
    for _, _, edge in graph.edges(data=True):
        edge["weight"] = float(rng.uniform(0.05, 3)) if floats else int(rng.integers(1, 5))
    return graph
