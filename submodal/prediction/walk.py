"""The random walk on a Γ's graph, which ends at the first label that it meets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from submodal._util.arrays import Floats, Ints, Mask
from submodal.linalg.lanes import SINGLE_WIDTH
from submodal.linalg.laplacian import Laplacian, balanced
from submodal.prediction.chances import blocks

# The share of the current that a solve may leave over. The rough end is several times as fast and costs up
# to a point of accuracy, so it is approached as the number of arcs nears LARGE.
FINE, ROUGH, LARGE = 0.01, 0.2, 500_000


class Walk:
    """The graph has a row for each of ``size`` nodes, and then one for each centre of a hyperedge.

    Attributes:
        given: The nodes at which the walk ends.
        steps: The chance of each step, with a row for each node and a column for each vertex.
        unreached: The nodes that no path joins to a given one.
    """

    def __init__(self, graph: sp.csr_array, size: int, given: Ints, classes: int) -> None:
        count, component = connected_components(graph, connection="strong")
        reached = np.bincount(component[given], minlength=count) > 0
        self.given, self._size, self._classes = given, size, classes
        self.unreached: Mask = ~reached[component[:size]]
        self._grounded = np.concatenate([given, np.flatnonzero(~reached[component])])
        self._graph = balanced(graph, component)
        self.steps, self._centres = _stochastic(self._graph), None
        if graph.shape[0] > size:
            self.steps, self._centres = self.steps[:size], self.steps[size:, :size]
        # Nothing happens in the components without a label, so they count as one.
        self._component = np.unique(np.where(reached, np.arange(count), -1), return_inverse=True)[1][
            component
        ]
        self._count = self._component.max() + 1
        averager = _averager(self._component[:size], np.ones(size), self._count)
        self._averagers = [(rows, averager[:, rows]) for rows in blocks(size, classes)]

    def hits(self, targets: Sequence[Ints]) -> Iterator[Floats]:
        """For each of ``targets``, the chance that the walk from a node ends in each class.

        A target has a class for each given node, or −1 for one at which the walk ends in no class.
        """
        solve, classes = self._solver(), self._classes
        together = max(1, SINGLE_WIDTH // classes)
        for first in range(0, len(targets), together):
            batch = np.column_stack(targets[first : first + together])
            hits = np.empty((self._size, batch.shape[1] * classes), np.float32)
            for start in range(0, hits.shape[1], SINGLE_WIDTH):
                target, code = np.divmod(np.arange(hits.shape[1])[start : start + SINGLE_WIDTH], classes)
                hits[:, start : start + SINGLE_WIDTH] = solve(batch[:, target] == code)
            parts = [np.ascontiguousarray(part) for part in np.hsplit(hits, batch.shape[1])]
            del hits  # a walk that waits its turn must hold nothing large
            while parts:
                yield parts.pop(0)

    def moments(self, values: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of each column in each component. The sums need double precision."""
        mean = np.asarray(sum(averager @ values[rows] for rows, averager in self._averagers))
        variance = sum(
            averager @ np.square(values[rows] - self._at(mean, rows)) for rows, averager in self._averagers
        )
        return mean, np.asarray(variance)

    def rescale(self, values: Floats, slope: Floats, offset: Floats, weight: Floats | None = None) -> None:
        """Make each row slope·row + weight·offset, with the slope and offset of its component."""
        for rows in blocks(*values.shape):
            values[rows] *= self._at(slope, rows)
            values[rows] += self._at(offset, rows) * (1 if weight is None else weight[rows])

    def with_centres(self, values: Floats) -> Floats:
        """The rows of the nodes, and then the mean row of each hyperedge."""
        return values if self._centres is None else np.concatenate([values, self._centres @ values])

    def _at(self, table: Floats, rows: slice) -> Floats:
        """Of a row for each component, that of each of these vertices."""
        rows_of_table = table if len(table) == 1 else table.take(self._component[rows], axis=0)
        return rows_of_table.astype(np.float32)

    def _solver(self) -> Callable[[Mask], Floats]:
        """The function from columns that mark given nodes to the chances that a walk ends at those."""
        system, inflow = Laplacian(self._graph, self._grounded), self._graph[self.given].T
        own = self._component[self.given]
        free = np.ones(inflow.shape[0])
        free[self.given] = 0
        averager = _averager(own, free @ inflow, self._count)
        leftover = float(np.clip(ROUGH * (self._graph.nnz / LARGE) ** 2, FINE, ROUGH))

        def solve(ends: Mask) -> Floats:
            # With few labels the answer is nearly constant, so only the rest is left to the solver.
            level = averager @ ends
            means = system.sketch(inflow @ (ends - level[own]), leftover)[: self._size]
            means += self._at(level, slice(self._size))
            means[self.given] = ends
            return np.maximum(means, 0, out=means)

        return solve


def _averager(groups: Ints, weight: Floats, count: int) -> sp.csc_array:
    """The matrix that takes the weighted mean over the members of each group."""
    share = weight / np.maximum(np.bincount(groups, weight)[groups], 1e-300)
    return sp.csc_array((share, groups, np.arange(len(groups) + 1)), (count, len(groups)))


def _stochastic(graph: sp.csr_array) -> sp.csr_array:
    chances = graph.data / np.repeat(graph @ np.ones(graph.shape[0]), np.diff(graph.indptr))
    return sp.csr_array((chances.astype(np.float32), graph.indices, graph.indptr), graph.shape)
