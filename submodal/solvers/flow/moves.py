"""Many moves to one class after another, on a graph. Each starts from the flow that the last one left.

The cuts of ``expansion_cut`` differ only around the class that grows and the nodes that have moved, so
most of the flow stays as it is (after Komodakis, Tziritas and Paragios 2008).
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Ints, Mask
from submodal._util.jit import kernel
from submodal.solvers.flow import network as networks
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.residual import allocate
from submodal.solvers.flow.stcut import RESOLUTION, stranded_side
from submodal.solvers.flow.units import Units, choose_units, common_grain


class Moves:
    """``expand`` is that of a solver."""

    def __init__(self, graph: sp.csr_array, units: Units) -> None:
        network = networks.build(graph, sp.csr_array((0, graph.shape[0])), np.zeros(0))
        self._weights, self._units = (network.weight * units.scale).astype(np.int64), units
        self._network = network._replace(weight=np.zeros_like(network.weight))  # the arcs are loaded here
        self._flow = allocate(network)

    @classmethod
    def on(cls, graph: sp.csr_array | None) -> Moves | None:
        """The moves on a graph, if there is one and a single unit is fine enough for all its weights."""
        if graph is None or not graph.nnz:
            return None
        units = choose_units(common_grain(graph.data), Fraction(0), 4 * Fraction(graph.data.sum()))
        return cls(graph, units) if units.exact or graph.data.min() * units.scale >= RESOLUTION else None

    def expand(self, classes: Ints, alpha: int, free: Mask) -> Mask:
        side = np.where(classes == alpha, 1, free - 1)
        _pose(self._network, self._weights, classes, side, self._flow.room, self._flow.excess)
        moved = np.zeros_like(free)
        moved[
            stranded_side(self._network, self._flow, np.flatnonzero(side == 0), self._units, fresh=False)
        ] = True
        return moved


@kernel
def _pose(network: Network, weights: Ints, classes: Ints, side: Ints, room: Ints, excess: Ints) -> None:
    """Fit the old flow to the new cut. A ``side`` is 1 for the source, −1 for the sink and 0 for neither.

    An edge within a class has twice its weight. Any other supplies its weight to each of its ends.
    """
    nodes, start, neighbor, mate, _ = network
    for node in range(nodes):
        excess[node] = 0
        for slot in range(start[node], start[node + 1]):
            other = neighbor[slot]
            if other > node:  # each edge is met once, at its later end
                break
            supply = weights[slot] * (classes[other] != classes[node])
            capacity = 2 * weights[slot] - supply
            inflow = (room[mate[slot]] - room[slot]) // 2
            inflow = min(max(inflow, -capacity), capacity)
            if side[other] != side[node]:
                inflow = capacity if side[other] > side[node] else -capacity
            room[slot], room[mate[slot]] = capacity - inflow, capacity + inflow
            excess[node] += supply + inflow
            excess[other] += supply - inflow
