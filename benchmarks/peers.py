"""The same jobs done by other libraries, on the nodes 0..n-1."""

from fractions import Fraction

import maxflow
import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Ints

FOREVER = 2.0**50


def _source_side(edges: sp.coo_array, scale: int, supply: np.ndarray, demand: np.ndarray) -> np.ndarray:
    network = maxflow.Graph[float](edges.shape[0], edges.nnz)
    nodes = network.add_nodes(edges.shape[0])
    network.add_edges(edges.row, edges.col, edges.data * scale, edges.data * scale)
    network.add_grid_tedges(nodes, supply, demand)
    network.maxflow()
    return ~network.get_grid_segments(nodes)


def psi(graph: sp.csr_array, labeled: list[int]) -> Fraction:
    """Dinkelbach's method on PyMaxflow, for integer weights."""
    known = np.isin(np.arange(graph.shape[0]), labeled)
    edges, worst, least = sp.triu(graph, format="coo"), ~known, None
    while worst.any():
        ratio = Fraction(int(worst @ (graph @ ~worst)), int(worst.sum()))
        if least is not None and ratio >= least:
            break
        least = ratio
        worst = _source_side(edges, ratio.denominator, ~known * float(ratio.numerator), known * FOREVER)
    return least


def mincut(graph: sp.csr_array, labels: dict[int, int]) -> np.ndarray:
    """PyMaxflow, for the classes 0 and 1."""
    terminals = np.zeros((2, graph.shape[0]))
    terminals[list(labels.values()), list(labels)] = FOREVER
    return _source_side(sp.triu(graph, format="coo"), 1, terminals[1], terminals[0])


def propagate(graph: sp.csr_array, labels: dict[int, int], method: str) -> Ints:
    """graphlearning's "laplace" or "poisson", with its defaults."""
    import graphlearning

    classes, codes = np.unique(list(labels.values()), return_inverse=True)  # it wants no gaps
    model = getattr(graphlearning.ssl, method)(sp.csr_matrix(graph))
    return classes[model.fit_predict(np.array(list(labels)), codes)]


def sigma(graph: sp.csr_array, budget: int) -> list[int]:
    """graphlearning's Σ-optimality on 50 eigenvectors, which is its way to scale."""
    import graphlearning

    values, vectors = graphlearning.graph(sp.csr_matrix(graph)).eigen_decomp(normalization="normalized", k=50)
    gain = graphlearning.active_learning.sigma_opt(np.diag(1 / (values + 1e-11)), vectors)
    picks: list[int] = []
    for _ in range(budget):
        free = np.setdiff1d(np.arange(graph.shape[0]), picks)
        picks.append(int(free[gain.compute(None, free).argmax()]))
        gain.update(picks[-1:], None)
    return picks
