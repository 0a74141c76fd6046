"""Linear systems in a graph Laplacian, by preconditioned conjugate gradients.

The diagonal is the best preconditioner where random walks mix fast, as on social networks. Paths,
meshes and uneven weights stall it, and approximate elimination then takes over.
"""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from submodal.arrays import Floats, Ints, Mask
from submodal.jit import kernel
from submodal.solvers.elimination import Factor, approximate_factor, diagonal_factor

WIDTH = 4  # right-hand sides that share one pass over the edges; _multiply spells them out
TOLERANCE = 1e-7  # on the last step of any node, as a share of the mean potential
MOST_STEPS = 2000
SHORT_CIRCUIT = 1e15  # an edge this many times heavier than its way to a fixed node holds no voltage

# The diagonal is kept while the squared residual, after a few steps of grace, falls at this rate.
GRACE, RATE = 8, 0.7
# It cannot see a group of nodes behind a light edge, so the stray current must also be this small.
STRAY = 1e-3


class Laplacian:
    """Potentials in a network whose ``fixed`` nodes are held at 0.

    The graph is symmetric, with positive weights and no loops. Each component needs a fixed node.
    """

    def __init__(self, graph: sp.csr_array, fixed: Mask) -> None:
        self._fixed = fixed
        self._free = np.flatnonzero(~fixed).astype(np.uint32)
        self._lightest = graph.data.min(initial=np.inf)
        uneven = graph.data.max(initial=0) / SHORT_CIRCUIT > self._lightest
        self._graph = _without_short_circuits(graph, fixed) if uneven else graph
        self._arcs = (
            graph.indptr.astype(np.uint64),
            graph.indices.astype(np.uint32),
            self._graph.data.copy(),
        )
        degree = self._graph @ np.ones(len(fixed))
        self._volume = np.where(fixed, 0, degree) / (degree[~fixed].sum() or 1)
        self._diagonal = None if uneven else diagonal_factor(degree, fixed)
        self._factor: Factor | None = None

    def solve(self, current: Floats) -> Floats:
        """The potentials when each column of ``current`` is fed into the nodes that are not fixed."""
        potential = np.zeros(current.shape)
        if self._fixed.all():
            return potential
        for start in range(0, current.shape[1], WIDTH):
            columns = current[:, start : start + WIDTH]
            residual = np.zeros((len(current), WIDTH))
            residual[:, : columns.shape[1]] = columns
            residual[self._fixed] = 0
            potential[:, start : start + WIDTH] = self._solve_block(residual)[:, : columns.shape[1]]
        return potential

    def _solve_block(self, residual: Floats) -> Floats:
        potential = np.zeros_like(residual)
        if self._diagonal and self._iterate(self._diagonal, potential, residual):
            return potential
        self._diagonal = None
        self._factor = self._factor or approximate_factor(self._graph, self._fixed)
        if self._iterate(self._factor, potential, residual):
            return potential
        raise RuntimeError(f"the Laplacian solver did not converge in {MOST_STEPS} steps")

    def _iterate(self, factor: Factor, potential: Floats, residual: Floats) -> bool:
        """Improve the potential in place, and say whether it converged."""
        direction, work = np.zeros_like(potential), np.zeros_like(potential)
        report = np.zeros((4, WIDTH))
        energy, moved, mean, stray = report
        for step in range(MOST_STEPS):
            _precondition(*factor, residual, work)
            _advance(self._free, *self._arcs, self._volume, potential, residual, direction, work, report)
            settled = (moved <= TOLERANCE * mean).all()
            if factor is self._diagonal:
                if step == 0:
                    initial = energy.sum()
                if settled and (stray <= STRAY * self._lightest * mean).all():
                    return True
                if not energy.sum() <= initial * RATE ** (step - GRACE):
                    return False
            elif settled:
                return True
        return False


def _without_short_circuits(graph: sp.csr_array, fixed: Mask) -> sp.csr_array:
    """Lighten the edges beside which rounding would swallow all that flows toward the fixed nodes."""
    size, arcs = len(fixed), graph.tocoo()
    levels, rank = np.unique(-graph.data, return_inverse=True)
    levels, roots = np.r_[0, np.inf, -levels], np.flatnonzero(fixed)
    ends = (np.r_[arcs.row, roots].astype(np.int32), np.r_[arcs.col, 0 * roots + size].astype(np.int32))
    tree = minimum_spanning_tree(sp.csr_array((np.r_[rank + 2, np.ones(len(roots))], ends), (size + 1,) * 2))
    parent = breadth_first_order(tree, size, directed=False)[1]
    parent[size] = size
    widest = (tree + tree.T)[np.arange(size + 1), parent].astype(np.int64)
    while (parent != size).any():
        widest, parent = np.maximum(widest, widest[parent]), parent[parent]
    with np.errstate(over="ignore"):
        limit = SHORT_CIRCUIT * levels[np.minimum(widest[arcs.row], widest[arcs.col])]
    return sp.csr_array((np.minimum(graph.data, limit), graph.indices, graph.indptr), graph.shape)


@kernel
def _precondition(
    order: Ints, pivot: Floats, starts: Ints, heir: Ints, share: Floats, residual: Floats, out: Floats
) -> None:
    for node in order:
        for column in range(WIDTH):
            out[node, column] = residual[node, column]
    for i in range(len(order) if len(heir) else 0):
        node = order[i]
        a, b, c, d = out[node, 0], out[node, 1], out[node, 2], out[node, 3]
        for arc in range(starts[i], starts[i + 1]):
            other, part = heir[arc], share[arc]
            out[other, 0] += part * a
            out[other, 1] += part * b
            out[other, 2] += part * c
            out[other, 3] += part * d
    for i in range(len(order) - 1, -1, -1):
        node, part = order[i], 1 / pivot[i]
        a, b, c, d = part * out[node, 0], part * out[node, 1], part * out[node, 2], part * out[node, 3]
        for arc in range(starts[i], starts[i + 1]):
            other, part = heir[arc], share[arc]
            a += part * out[other, 0]
            b += part * out[other, 1]
            c += part * out[other, 2]
            d += part * out[other, 3]
        out[node, 0], out[node, 1], out[node, 2], out[node, 3] = a, b, c, d


@kernel
def _advance(
    free: Ints,
    starts: Ints,
    heads: Ints,
    weights: Floats,
    volume: Floats,
    potential: Floats,
    residual: Floats,
    direction: Floats,
    work: Floats,
    report: Floats,
) -> None:
    """One step of conjugate gradients, from the preconditioned residual in ``work``."""
    energy, curvature, ratio = np.zeros(WIDTH), np.zeros(WIDTH), np.zeros(WIDTH)
    for node in free:
        for k in range(WIDTH):
            energy[k] += residual[node, k] * work[node, k]
    for k in range(WIDTH):
        ratio[k] = energy[k] / report[0, k] if report[0, k] > 0 else 0
    for node in free:
        for k in range(WIDTH):
            direction[node, k] = work[node, k] + ratio[k] * direction[node, k]
    for node in free:
        p, q, r, s = direction[node, 0], direction[node, 1], direction[node, 2], direction[node, 3]
        a = b = c = d = 0.0
        for arc in range(starts[node], starts[node + 1]):
            # Differences come first: degree times potential would drown the light edges in rounding.
            other, weight = heads[arc], weights[arc]
            a += weight * (p - direction[other, 0])
            b += weight * (q - direction[other, 1])
            c += weight * (r - direction[other, 2])
            d += weight * (s - direction[other, 3])
        work[node, 0], work[node, 1], work[node, 2], work[node, 3] = a, b, c, d
        for k in range(WIDTH):
            curvature[k] += direction[node, k] * work[node, k]
    moved, mean, stray = np.zeros(WIDTH), np.zeros(WIDTH), np.zeros(WIDTH)
    for k in range(WIDTH):
        ratio[k] = energy[k] / curvature[k] if curvature[k] > 0 else 0
    for node in free:
        for k in range(WIDTH):
            step = ratio[k] * direction[node, k]
            potential[node, k] += step
            residual[node, k] -= ratio[k] * work[node, k]
            moved[k] = max(moved[k], abs(step))
            mean[k] += volume[node] * abs(potential[node, k])
            stray[k] += abs(residual[node, k])
    for k in range(WIDTH):
        report[0, k], report[1, k], report[2, k], report[3, k] = energy[k], moved[k], mean[k], stray[k]
