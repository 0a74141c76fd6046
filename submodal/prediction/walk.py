"""The random walk on a Γ's graph, which ends at the first label that it meets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from submodal._util.arrays import Floats, Ints, Mask
from submodal.linalg.laplacian import Laplacian, balanced

TOLERANCE = 1e-2  # of the solves; a tighter one changes neither accuracy nor calibration
COLUMNS = 16  # that are solved at once


class Walk:
    """The graph has a row for each of ``size`` nodes, and then one for each centre of a hyperedge.

    Attributes:
        steps: The chance of each step, with a row for each node and a column for each vertex.
        unreached: The nodes that no path joins to one of the ``given``.
    """

    def __init__(self, graph: sp.csr_array, size: int, given: Ints) -> None:
        count, component = connected_components(graph, connection="strong")
        reached = np.zeros(count, bool)
        reached[component[given]] = True
        self.unreached: Mask = ~reached[component[:size]]
        self.given, self._component, self._count = given, component, count
        self._graph = graph = balanced(graph, component)
        self._grounded = np.concatenate([given, np.flatnonzero(~reached[component])])
        steps = _stochastic(graph)
        self.steps, self._centres = (
            (steps, None) if graph.shape[0] == size else (steps[:size], steps[size:, :size])
        )
        own = component[:size]
        share = (1 / np.bincount(own)[own]).astype(np.float32)
        self._averager = sp.csc_array((share, own, np.arange(size + 1)), (count, size))

    def hits(self, targets: Sequence[Ints], classes: int) -> Iterator[Floats]:
        """For each of ``targets``, the chance that the walk from a node ends in each class.

        A target has a class for each given node, or −1 for one at which the walk ends in no class.
        """
        size, given = self.steps.shape[0], self.given
        inflow = self._graph[given].T.tocsr()
        inflow.data[np.isin(inflow.tocoo().row, given)] = 0
        system = Laplacian(self._graph, self._grounded, TOLERANCE) if inflow.data.any() else None
        together = max(1, COLUMNS // classes)
        for first in range(0, len(targets), together):
            ends = np.hstack([t[:, None] == np.arange(classes) for t in targets[first : first + together]])
            hits = np.zeros((size, ends.shape[1]), np.float32)
            for start in range(0, ends.shape[1] if system else 0, COLUMNS):
                block = slice(start, start + COLUMNS)
                hits[:, block] = self._solve(system, inflow, ends[:, block].astype(float))[:size]
            hits[given] = ends
            for start in range(0, ends.shape[1], classes):
                yield np.ascontiguousarray(hits[:, start : start + classes])

    def _solve(self, system: Laplacian, inflow: sp.csr_array, ends: Floats) -> Floats:
        """With few labels the chances are nearly constant, so the solver is asked only for the rest."""
        pull, own = inflow.sum(axis=0), self._component[self.given]
        level = np.zeros((self._count, ends.shape[1]))
        np.add.at(level, own, ends * pull[:, None])
        level /= np.maximum(np.bincount(own, pull, self._count), 1e-300)[:, None]
        rest = system.solve(inflow.astype(np.float32) @ (ends - level[own]).astype(np.float32))
        rest += self.at_nodes(level, len(rest))
        return np.maximum(rest, 0, out=rest)

    def means(self, values: Floats) -> Floats:
        """The mean row of each component."""
        return self._averager @ values

    def at_nodes(self, rows: Floats, size: int | None = None) -> Floats:
        """A row for each component, in a form that broadcasts over the nodes."""
        return rows if len(rows) == 1 else rows.take(self._component[: size or self.steps.shape[0]], axis=0)

    def with_centres(self, values: Floats) -> Floats:
        """The rows of the nodes, and then the mean row of each hyperedge."""
        return values if self._centres is None else np.concatenate([values, self._centres @ values])


def _stochastic(graph: sp.csr_array) -> sp.csr_array:
    chances = graph.data / np.repeat(graph @ np.ones(graph.shape[0]), np.diff(graph.indptr))
    return sp.csr_array((chances.astype(np.float32), graph.indices, graph.indptr), graph.shape)
