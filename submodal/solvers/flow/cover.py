"""F_λ of a cut as one flow that lasts for a whole greedy run.

Every node supplies λ and the labelled nodes are sinks. −F_λ is the supply that stays stranded, and a
node's gain is the part of it that can be pulled there. Supply that was pulled to a node and left
there is still a valid flow, so measuring a gain needs no undo.
"""

import math

import numpy as np

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.jit import kernel
from submodal.solvers.flow import gains as lazy
from submodal.solvers.flow import residual as flows
from submodal.solvers.flow.blocking import settle
from submodal.solvers.flow.gains import NOBODY, UNFINISHED, Gains
from submodal.solvers.flow.maximum import follow_supply, maximize
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.residual import (
    HORIZON,
    PULL,
    PUSH,
    QUOTA,
    REACHED,
    SERVED,
    SINK,
    STRANDED,
    SUPPLY,
    UNLIMITED,
    WORK,
    Flow,
    mark,
)
from submodal.solvers.flow.units import Units
from submodal.solvers.interface import Cover

# To prove a label needed can take several sweeps. So pruning has this many, and half of them are gone
# whenever the bulk needs a label, for then the heavier ones are unlikely to go.
PATIENCE = 30
# After that, a search for help sees twice a label's share of the slots, or what costs no more than a call.
NEARBY, FEW_SLOTS = 2, 1000


class FlowCover(Cover):
    def __init__(self, network: Network, units: Units, labeled: Mask, price: Floats) -> None:
        self._network, self._unit = network, float(units.unit)
        self._flow = flow = flows.allocate(network)
        self._gains, size = lazy.allocate(price), network.nodes
        self._funds = -math.inf  # the heap holds every node within these funds
        self._patient_until = math.inf
        # A label that can never be removed needs no arcs: those into it become its neighbours' demand.
        flow.level[:] = STRANDED
        flow.level[:size][labeled & (price == np.inf)] = SERVED
        members = np.flatnonzero(flow.level == STRANDED)
        flow.excess[members[members < size]] = units.supply
        flows.load(network, flow, members, units.scale, units.factor, True)
        flow.excess[:size][labeled & (price < np.inf)] -= SINK
        flow.tally[SUPPLY] = np.maximum(flow.excess, 0).sum()
        maximize(network, flow, members)
        flow.tally[SUPPLY] = np.maximum(flow.excess, 0).sum()
        if np.isfinite(price).any():  # otherwise no label can change, and the regions do not matter
            self._absorb(np.flatnonzero(flow.excess < 0))

    @property
    def deficit(self) -> float:
        return float(self._flow.tally[SUPPLY]) * self._unit

    @property
    def work(self) -> float:
        return flows.sweeps(self._flow)

    def stranded(self) -> Mask:
        reached = np.zeros(len(self._flow.level), bool)
        reached[follow_supply(self._network, self._flow, np.flatnonzero(self._flow.excess > 0))] = True
        return reached[: self._network.nodes]

    def best(self, funds: float) -> tuple[int, float]:
        if funds > self._funds:
            lazy.rebuild(self._network, self._flow, self._gains, bool(funds < math.inf))
        self._funds = funds
        while (node := lazy.best(self._network, self._flow, self._gains, float(funds))) == UNFINISHED:
            pass
        return node, 0.0 if node == NOBODY else float(self._gains.bound[node]) * self._unit

    def add(self, node: int) -> None:
        excess = self._flow.excess
        self._flow.tally[SUPPLY] -= max(excess[node], 0)
        excess[node] -= SINK
        if self._flow.level[node] == STRANDED:
            self._absorb(np.array([node], np.int64))

    def remove(self, node: int) -> None:
        flow, roots = self._flow, np.array([node], np.int64)
        flow.excess[node] += SINK
        while not settle(self._network, flow, roots, SERVED, PUSH, SINK, QUOTA):
            pass
        if flow.excess[node] > 0:  # it strands all that it can reach
            flow.tally[SUPPLY] += flow.excess[node]
            mark(flow, STRANDED)
        self._funds = -math.inf

    def take(self, funds: float, enough: float) -> tuple[Ints, Floats]:
        if self.best(funds)[0] == NOBODY:
            return np.zeros(0, np.int64), np.zeros(0)
        nodes = np.empty(self._network.nodes, np.int64)
        count = _take(self._network, self._flow, self._gains, float(funds), enough / self._unit, nodes)
        nodes = nodes[:count].copy()
        self._funds -= math.fsum(self._gains.price[nodes])
        if self._flow.level[nodes[-1]] == STRANDED:
            self._absorb(nodes[-1:])
        return nodes, self._gains.bound[nodes] * self._unit

    def by_need(self, nodes: Ints) -> Ints:
        """By the supply that each takes, and by age, since loads say little where the sinks have room."""
        flow = self._flow
        self._patient_until = flow.tally[WORK] + PATIENCE * len(flow.room)
        lightest = np.argsort((flow.excess[nodes] + SINK) / self._gains.price[nodes], kind="stable")
        return nodes[np.argsort(np.argsort(lightest) - np.arange(len(nodes)), kind="stable")]

    def shed(self, nodes: Ints, surplus: float) -> Mask:
        flow, gone = self._flow, np.empty(len(nodes), bool)
        if flow.tally[WORK] >= self._patient_until:
            share = len(flow.room) // int(np.count_nonzero(flow.excess < -UNLIMITED))
            flow.tally[HORIZON] = max(NEARBY * share, FEW_SLOTS)
        while not (count := _shed(self._network, flow, nodes, self._gains.price, float(surplus), gone)):
            pass
        if not gone[count - 1] and 2 * flow.tally[REACHED] > len(flow.level):
            self._patient_until -= PATIENCE * len(flow.room) // 2
        flow.tally[HORIZON], self._funds = UNLIMITED, -math.inf
        return gone[:count]

    def _absorb(self, nodes: Ints) -> None:
        while not _absorb(self._network, self._flow, nodes):
            pass


@kernel
def _absorb(network: Network, flow: Flow, roots: Ints) -> bool:
    """Pull supply to the roots. All that can still reach their demand leaves the stranded region."""
    excess, tally = flow.excess, flow.tally
    before = 0
    for root in roots:
        before += excess[root]
    finished = settle(network, flow, roots, STRANDED, PULL, tally[SUPPLY], QUOTA)
    for root in roots:
        before -= excess[root]
    tally[SUPPLY] += before
    if finished and tally[SUPPLY] == 0:
        flow.level[:] = SERVED
    elif finished:
        mark(flow, SERVED)
    return finished


@kernel
def _take(network: Network, flow: Flow, gains: Gains, funds: float, enough: float, nodes: Ints) -> int:
    """Add the top of the heap and the next best nodes, write them, and count them.

    The last may still be stranded, and have supply to absorb.
    """
    node, count, deadline = gains.heap[0], 0, flow.tally[WORK] + QUOTA
    while node >= 0:
        nodes[count], count, funds = node, count + 1, funds - gains.price[node]
        flow.tally[SUPPLY] -= flow.excess[node]
        flow.excess[node] -= SINK
        finished = _absorb(network, flow, nodes[count - 1 : count])
        if not finished or flow.tally[SUPPLY] <= enough or flow.tally[WORK] > deadline:
            break
        node = lazy.best(network, flow, gains, funds)
    return count


@kernel
def _shed(network: Network, flow: Flow, nodes: Ints, price: Floats, surplus: float, gone: Mask) -> int:
    """Close each sink whose supply the others can take, for about a sweep. Returns how many were tried."""
    deadline = flow.tally[WORK] + min(len(flow.room), QUOTA)
    for place, node in enumerate(nodes):
        flow.excess[node] += SINK
        finished = settle(network, flow, nodes[place : place + 1], SERVED, PUSH, SINK, QUOTA)
        gone[place] = flow.excess[node] <= 0
        if gone[place]:
            surplus -= price[node]
        else:
            flow.excess[node] -= SINK
        if not finished or surplus <= 0 or flow.tally[WORK] > deadline:
            return place + (finished or gone[place])
    return len(nodes)
