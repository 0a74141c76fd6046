"""What herding needs to know of a graph: how strongly each node is attached, and where it lies."""

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats
from submodal.solvers.interface import Solver

FEEBLE = 1e-6  # the strength of an isolated node, which is asked last
DIMENSIONS = 32  # two unrelated nodes get a cosine of about ±0.18
STEPS = 6
STAY = 0.3  # without it, the two sides of a bipartite graph would never mix


def strength(solver: Solver) -> Floats:
    """Each node's degree, as a multiple of the mean. A label on a strong node says more about others."""
    graph = solver.affinity()
    degree = (graph @ np.ones(graph.shape[0]))[: solver.size]
    return degree / (degree.mean() or 1) + FEEBLE


def diffused(solver: Solver) -> Floats:
    """A point for each node, which is close to another if short random walks from the two end alike.

    It is noise that was averaged along the edges: a random projection of the walks' distributions.
    """
    graph = solver.affinity()
    degree = graph @ np.ones(graph.shape[0])
    chances = (1 - STAY) * graph.data / np.repeat(degree, np.diff(graph.indptr))
    step = sp.csr_array((chances.astype(np.float32), graph.indices, graph.indptr), graph.shape)
    share = (degree / (degree.mean() or 1) + FEEBLE).astype(np.float32)
    points = np.random.default_rng(0).standard_normal((len(degree), DIMENSIONS), np.float32)
    points /= np.sqrt(share)[:, None]  # or else the hubs, where all walks pass, would be all that counts
    for _ in range(STEPS):
        moved = step @ points
        points *= STAY
        points += moved
    points -= np.einsum("i,ij->j", share / share.sum(), points)
    return points[: solver.size]
