"""Linear systems in a graph Laplacian, by preconditioned conjugate gradients.

The diagonal is the best preconditioner where random walks mix fast, as on social networks. Paths,
meshes and uneven weights stall it, and approximate elimination then takes over.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order, connected_components, minimum_spanning_tree

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.jit import kernel
from submodal.linalg.elimination import Factor, approximate_factor, diagonal_factor
from submodal.linalg.lanes import block, larger, load, ratio, spread, store, width

TOLERANCE = 1e-7  # on the last step of any node, as a share of the mean potential
MOST_STEPS = 2000
LIGHTEST = 1e-100  # beside weights near 1; it keeps squares of weights and of potentials in range
SHORT_CIRCUIT = 1e15  # an edge this many times heavier than its way to a fixed node holds no voltage
TAME = 2.0**22  # single precision suits fewer nodes than this, and a smaller ratio between weights

# The diagonal is kept while the squared residual falls at this rate, after log₂ n steps of grace. It takes
# about that long to cross a social network, on which elimination is at its slowest.
RATE = 0.7
# It cannot see a group of nodes behind a light edge. So the current that is still astray must be able
# to drain through any edge that it needs, at a potential of this many tolerances.
STRAY = 1e4
# A sketch keeps the diagonal while the current drains at this rate, after so many steps of grace.
SKETCH_RATE, SKETCH_GRACE = 0.95, 8
DUST = 1e-12  # of current, beside degrees near 1. It is mere rounding, and its square would soon vanish

# Takes steps, each a row of energy, moved, mean and stray, and says whether they converged.
Judge = Callable[[Iterator[Floats], bool], bool]


def balanced(graph: sp.csr_array, component: Ints) -> sp.csr_array:
    """The graph with each component scaled to a mean degree of 1, so that one tolerance suits them all."""
    degree = np.bincount(component, graph @ np.ones(len(component))) / np.bincount(component)
    weights = graph.data / np.repeat(degree[component], np.diff(graph.indptr))
    return sp.csr_array(
        (np.maximum(weights, LIGHTEST, out=weights), graph.indices, graph.indptr), graph.shape
    )


class Laplacian:
    """Potentials in a network whose ``grounded`` nodes are fixed at 0.

    The graph is symmetric, with positive weights and no loops. Each component needs a fixed node.
    """

    def __init__(self, graph: sp.csr_array, grounded: Ints, tolerance: float = TOLERANCE) -> None:
        self._tolerance = tolerance
        self._fixed = fixed = np.zeros(graph.shape[0], bool)
        fixed[grounded] = True
        self._free = np.flatnonzero(~fixed).astype(np.uint32)
        lightest, heaviest = graph.data.min(initial=np.inf), graph.data.max(initial=0)
        self._enough, self._too_much = lightest, heaviest
        self._tame = heaviest < TAME * lightest and len(fixed) < TAME
        uneven = heaviest / SHORT_CIRCUIT > lightest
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
        return self._solve(current, np.float64, self._settles)

    def sketch(self, current: Floats, leftover: float) -> Floats:
        """As ``solve``, but many times as fast: in single precision, leaving over a share of current.

        The graph must be ``balanced``.
        """
        if not self._tame:
            return self.solve(current)
        return self._solve(current, np.float32, partial(_takes_shape, leftover))

    def _solve(self, current: Floats, dtype: type, converges: Judge) -> Floats:
        potentials: Floats = np.zeros(current.shape, dtype)
        for start in range(0, current.shape[1] if len(self._free) else 0, lanes := width(dtype)):
            columns = current[:, start : start + lanes]
            potential, residual = block(len(current), dtype), block(len(current), dtype)
            residual[:, : columns.shape[1]] = columns
            residual[self._fixed] = 0
            if not (self._diagonal and converges(self._steps(self._diagonal, potential, residual), True)):
                self._diagonal = None
                self._factor = self._factor or approximate_factor(self._graph, self._fixed)
                if not converges(self._steps(self._factor, potential, residual), False):
                    raise RuntimeError(f"the Laplacian solver did not converge in {MOST_STEPS} steps")
            potentials[:, start : start + lanes] = potential[:, : columns.shape[1]]
        return potentials

    def _steps(self, factor: Factor, potential: Floats, residual: Floats) -> Iterator[Floats]:
        """Improve the potential in place, and report on each step."""
        direction, work = (block(len(residual), residual.dtype) for _ in range(2))
        report = block(4, residual.dtype)
        for _ in range(MOST_STEPS):
            _precondition(*factor, residual, work)
            _advance(self._free, *self._arcs, self._volume, potential, residual, direction, work, report)
            yield report

    def _settles(self, steps: Iterator[Floats], diagonal: bool) -> bool:
        """Take steps until they are within the tolerance, or until the diagonal proves too slow."""
        for step, (energy, moved, mean, stray) in enumerate(steps):
            if step == 0:
                initial = energy.sum()
            if (moved <= self._tolerance * mean).all() and (
                not diagonal or self._drains((stray / (STRAY * self._tolerance * mean + 1e-300)).max())
            ):
                return True
            if diagonal and not energy.sum() <= initial * RATE ** (step - len(self._fixed).bit_length()):
                return False
        return False

    def _drains(self, weight: float) -> bool:
        """Whether each node has a path to a fixed one, by edges of at least this weight."""
        if self._enough < weight < self._too_much:
            heavy = self._graph.copy()
            heavy.data[heavy.data < weight] = 0
            heavy.eliminate_zeros()
            component = connected_components(heavy, connection="strong")[1]
            if np.bincount(component, self._fixed).all():
                self._enough = weight
            else:
                self._too_much = weight / 16  # a margin, so that this is not asked at every step
        return weight <= self._enough


def _takes_shape(leftover: float, steps: Iterator[Floats], diagonal: bool) -> bool:
    """Take steps until the current has drained and the potentials have all but stopped rising.

    The second test notices a mesh that hangs from a social network, and holds little of the current.
    """
    before = 0.0
    for step, (_, _, mean, stray) in enumerate(steps):
        left, level = stray.sum(), mean.sum()
        if step == 0:
            initial = left
        if left <= DUST or (left <= leftover * initial and level - before <= leftover / 5 * level):
            return True
        if diagonal and not left <= initial * SKETCH_RATE ** (step - SKETCH_GRACE):
            return False
        before = level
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
        store(out, node, load(residual, node))
    for i in range(len(order) if len(heir) else 0):
        current = load(out, order[i])
        for arc in range(starts[i], starts[i + 1]):
            store(out, heir[arc], load(out, heir[arc]) + spread(out, share[arc]) * current)
    for i in range(len(order) - 1, -1, -1):
        potential = spread(out, 1 / pivot[i]) * load(out, order[i])
        for arc in range(starts[i], starts[i + 1]):
            potential = potential + spread(out, share[arc]) * load(out, heir[arc])
        store(out, order[i], potential)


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
    zero = energy = curvature = moved = mean = stray = spread(work, 0.0)
    for node in free:
        energy = energy + load(residual, node) * load(work, node)
    memory = ratio(energy, load(report, 0))
    for node in free:
        store(direction, node, load(work, node) + memory * load(direction, node))
    for node in free:
        here, outflow = load(direction, node), zero
        for arc in range(starts[node], starts[node + 1]):
            # Differences come first: degree times potential would drown the light edges in rounding.
            outflow = outflow + spread(work, weights[arc]) * (here - load(direction, heads[arc]))
        store(work, node, outflow)
        curvature = curvature + here * outflow
    length = ratio(energy, curvature)
    for node in free:
        step = length * load(direction, node)
        level, left = load(potential, node) + step, load(residual, node) - length * load(work, node)
        store(potential, node, level)
        store(residual, node, left)
        moved = larger(moved, larger(step, zero - step))
        mean = mean + spread(work, volume[node]) * larger(level, zero - level)
        stray = stray + larger(left, zero - left)
    store(report, 0, energy)
    store(report, 1, moved)
    store(report, 2, mean)
    store(report, 3, stray)
