"""Made-up inputs of any size, on the nodes 0..n-1."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order
from sklearn.neighbors import kneighbors_graph

import submodal as sm
from benchmarks.data import largest_component
from submodal._util.arrays import Ints


def of_pairs(tails: Ints, heads: Ints) -> sp.csr_array:
    return sm.GraphCut.from_edges(np.column_stack([tails, heads])).adjacency


def social_graph(nodes: int, edges: int, seed: int = 0) -> sp.csr_array:
    """A connected graph with heavy-tailed degrees, in which most edges join nodes with close numbers."""
    rng = np.random.default_rng(seed)
    fame = rng.pareto(2.0, nodes) + 1
    tails, far = rng.choice(nodes, (2, edges), p=fame / fame.sum())
    heads = np.where(rng.random(edges) < 0.8, (tails + rng.integers(-25, 26, edges)) % nodes, far)
    return largest_component(sm.GraphCut(of_pairs(tails, heads)))[0]


def grid_graph(rows: int, columns: int) -> sp.csr_array:
    """A rectangular grid. With one row it is a path."""
    down, across = (sp.eye_array(size, k=1) for size in (rows, columns))
    forward = sp.kronsum(across, down, format="csr")
    return forward + forward.T


def neighbor_graph(nodes: int) -> sp.csr_array:
    """Points around ten centres in five dimensions, joined to their ten nearest by unrounded weights."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(nodes, 5)) + 2 * rng.normal(size=(10, 5))[np.arange(nodes) * 10 // nodes]
    graph = sp.csr_array(kneighbors_graph(points, 10, mode="distance"))
    graph.data = np.exp(-graph.data / graph.data.mean())
    return graph.maximum(graph.T)


def roads(nodes: int, seed: int = 0) -> sp.csr_array:
    """Random points in a square, each joined to its four nearest. Only the largest component is kept."""
    points = np.random.default_rng(seed).random((nodes, 2))
    return largest_component(sm.GraphCut(of_pairs(*kneighbors_graph(points, 4).nonzero()).sign()))[0]


def rough_grid(side: int) -> sp.csr_array:
    """A square grid with log-normal weights."""
    upper = sp.triu(grid_graph(side, side), format="csr")
    upper.data = np.random.default_rng(0).lognormal(size=upper.nnz)
    return upper + upper.T


def tree(nodes: int) -> sp.csr_array:
    """Each node hangs from a random earlier one."""
    later = np.arange(1, nodes)
    return of_pairs(later, np.random.default_rng(0).integers(later))


def star(nodes: int) -> sp.csr_array:
    return of_pairs(np.arange(1, nodes), np.zeros(nodes - 1, int))


def planted(nodes: int, degree: int, groups: int = 4, pendants: int = 0) -> sp.csr_array:
    """Node v is in group v % groups, where 60% of its edges stay. The last few nodes have one edge each."""
    rng, core = np.random.default_rng(0), (nodes - pendants) // groups * groups
    tails, heads = rng.integers(core, size=(2, core * degree // 2))
    heads = np.where(rng.random(len(heads)) < 0.6, heads // groups * groups + tails % groups, heads)
    rest = np.arange(core, nodes)
    holders = rng.integers(core // groups, size=len(rest)) * groups + rest % groups
    return of_pairs(np.r_[tails, rest], np.r_[heads, holders])


def islands(nodes: int) -> sp.csr_array:
    """Components of about 25 nodes."""
    rng = np.random.default_rng(0)
    tails = np.repeat(np.arange(nodes), 2)
    return of_pairs(tails, tails // 25 * 25 + rng.integers(25, size=len(tails)))


def with_floats(graph: sp.csr_array) -> sp.csr_array:
    """The same edges, with weights drawn from 0.5 to 1.5."""
    upper = sp.triu(graph, format="csr")
    upper.data = np.random.default_rng(0).uniform(0.5, 1.5, upper.nnz)
    return upper + upper.T


def baskets(nodes: int) -> sm.HypergraphCut:
    """Small hyperedges of nodes with close numbers, and ten that each hold a third of all the nodes."""
    rng = np.random.default_rng(0)
    small = (
        np.arange(nodes)[:, None] + np.c_[np.zeros(nodes, int), rng.integers(50, size=(nodes, 4))]
    ) % nodes
    return sm.HypergraphCut([*small.tolist(), *rng.integers(nodes, size=(10, nodes // 3)).tolist()])


def tastes(items: int = 3200, hyperedges: int = 11_500, pins: int = 740_000) -> sm.HypergraphCut:
    """Ratings in the shape of MovieLens 1M: popularity and activity are both heavy-tailed."""
    rng = np.random.default_rng(0)
    fame, zeal = rng.lognormal(0, 1.2, items) + 0.1, rng.lognormal(0, 1.1, hyperedges)
    sizes = np.clip(np.rint(zeal * pins / zeal.sum()), 2, items // 2).astype(int)
    return sm.HypergraphCut([np.argpartition(rng.exponential(size=items) / fame, k)[:k] for k in sizes])


def two_classes(gamma: sm.Gamma) -> Ints:
    """A smooth truth: the half of the nodes that is closest to node 0, or else has the lowest numbers."""
    size = len(gamma.nodes)
    near = breadth_first_order(gamma.solver.affinity(), 0, return_predecessors=False)
    near = near[near < size][: size // 2]
    return np.isin(np.arange(size), near if len(near) == size // 2 else np.arange(size // 2)).astype(int)


def sample(truth: Ints, count: int) -> dict[int, int]:
    """The labels of some random nodes."""
    nodes = np.random.default_rng(0).choice(len(truth), count, replace=False)
    return dict(zip(nodes.tolist(), truth[nodes].tolist(), strict=True))
