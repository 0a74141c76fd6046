"""Selectors that split the nodes into parts of equal size with METIS, and label one node in each."""

import math
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.selection.problem import Picks, Problem

WEIGHT_STEPS = 64  # METIS takes integers, and the mean weight becomes this one
SMALLEST_PART = 2
BRIEF_WORK = 10**7  # arcs times levels of bisection that METIS gets through in about a second


def metis(problem: Problem, rng: np.random.Generator) -> Picks:
    """A random node from each part."""
    part = _parts(problem, problem.solver.affinity(), rng)
    return _share_out(problem, part, np.ones(len(part)), rng)


def hubs(problem: Problem, rng: np.random.Generator) -> Picks:
    """From each part, the node with the most weight inside it for its price."""
    graph = problem.solver.affinity()
    part, arcs = _parts(problem, graph, rng), graph.tocoo()
    inside = np.bincount(arcs.row, arcs.data * (part[arcs.row] == part[arcs.col]), len(part))
    return _share_out(problem, part, inside[: problem.solver.size] / problem.price, rng)


def _share_out(problem: Problem, part: Ints, merit: Floats, rng: np.random.Generator) -> Picks:
    """Give each part its best node, and then its second best, counting the labels that it has."""
    part, nodes = part[: problem.solver.size], rng.permutation(problem.candidates)
    nodes = nodes[np.lexsort((-merit[nodes], part[nodes]))]
    home = part[nodes]
    turn = np.arange(len(nodes)) - np.searchsorted(home, home)
    turn += np.bincount(part[problem.labeled], minlength=part.max() + 1)[home]
    return problem.afford(nodes[np.lexsort((-merit[nodes], turn))])


def _parts(problem: Problem, graph: sp.csr_array, rng: np.random.Generator) -> Ints:
    """A part for each label, old or new. The centres of hyperedges get one too, but take no room in it."""
    size = problem.solver.size
    labels = problem.labeled.sum() + problem.funds / problem.price[problem.candidates].mean()
    count = round(min(labels, size // SMALLEST_PART))
    if count < 2:
        return np.zeros(graph.shape[0], np.int64)
    steps = np.ceil(graph.data / (graph.data.mean() if graph.nnz else 1) * WEIGHT_STEPS).clip(1)
    arrays = graph.indptr, graph.indices, steps, np.arange(graph.shape[0]) < size
    arguments: tuple[Any, ...] = (
        count,
        int(rng.integers(2**31)),
        *(array.astype(np.int64) for array in arrays),
    )
    if (graph.nnz + 4 * size) * math.log2(count) < BRIEF_WORK:
        return _bisect(*arguments)
    from joblib import Parallel, delayed

    # METIS is deaf to Ctrl-C, so a long run goes to another process, which joblib can stop.
    return Parallel(2, backend="loky", max_nbytes=None)([delayed(_bisect)(*arguments)])[0]


def _bisect(count: int, seed: int, starts: Ints, heads: Ints, weights: Ints, room: Ints) -> Ints:
    """Recursive bisection: for many parts it is quicker than the k-way method, and cuts as little."""
    import pymetis

    graph, options = pymetis.CSRAdjacency(starts, heads), pymetis.Options(seed=seed)
    found = pymetis.part_graph(count, graph, vweights=room, eweights=weights, recursive=True, options=options)
    return np.asarray(found.vertex_part, np.int64)
