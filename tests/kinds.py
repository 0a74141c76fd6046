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


class Contention(sm.Gamma):
    """A user's own Γ: the smaller side of each committee."""

    def __init__(self, seed, size):
        super().__init__(range(size))
        rng = np.random.default_rng(seed)
        self.committees = [frozenset(rng.choice(size, 4, replace=False).tolist()) for _ in range(4)]

    def evaluate(self, subset):
        return sum(min(len(members & subset), len(members - subset)) for members in self.committees)


def table(seed, rows, size):
    return np.random.default_rng(seed).integers(3, size=(rows, size))


EVERY_KIND = KINDS | {
    "discrete": lambda seed, size: sm.MutualInformation.from_samples(table(seed, 40, size), discrete=True),
    "samples": lambda seed, size: sm.MutualInformation.from_samples(table(seed, 5, size), shrinkage=0.3),
    "facility": lambda seed, size: sm.Symmetrized(sm.functions.FacilityLocation(table(seed, 5, size))),
    "log1p": lambda seed, size: sm.Symmetrized(sm.functions.ConcaveOfModular(table(seed, 3, size), "log1p")),
    "coverage": lambda seed, size: sm.Symmetrized(sm.functions.Coverage(table(seed, 2, size).T * [1, 2])),
    "subclass": Contention,
    "sum of cuts": lambda seed, size: KINDS["graph"](seed, size) + 0.5 * hypergraph(seed, size),
    "mixed sum": lambda seed, size: gaussian(seed, size) + KINDS["graph"](seed, size) / 4,
}
