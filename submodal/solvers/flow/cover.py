"""F_λ of a cut as one flow that lasts for a whole greedy run.

Every node supplies λ and the labelled nodes are sinks. −F_λ is the supply that stays stranded, and a
node's gain is the part of it that can be pulled there. Supply that was pulled to a node and left
there is still a valid flow, so measuring a gain needs no undo.
"""

import math
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.jit import ZERO, kernel
from submodal.solvers.flow import residual as flows
from submodal.solvers.flow.heap import sift
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.phases import settle
from submodal.solvers.flow.residual import (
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

NOBODY, UNFINISHED, COSTLY = -1, -2, -3
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over the fractions


class Gains(NamedTuple):
    """Upper bounds on the gains, and a max-heap of the candidates by bound for price."""

    bound: Ints
    price: Floats
    heap: Ints
    key: Floats  # by place in the heap. It may be stale, but is never too low
    length: Ints


class FlowCover(Cover):
    def __init__(self, network: Network, units: Units, labeled: Mask, price: Floats) -> None:
        self._network, self._unit = network, float(units.unit)
        self._flow = flow = flows.allocate(network)
        size = network.nodes
        heap, key = np.empty(size, np.int64), np.empty(size)
        self._gains = Gains(
            np.empty(size, np.int64), np.array(price, float), heap, key, np.zeros(1, np.int64)
        )
        self._scarce = units.supply * size // 4  # below this supply, a long pull calls for concentrating it
        self._funds = -math.inf  # the heap holds every node within these funds
        # A label that can never be removed needs no arcs: those into it become its neighbours' demand.
        flow.level[:] = STRANDED
        flow.level[:size][labeled & (price == np.inf)] = SERVED
        members = np.flatnonzero(flow.level == STRANDED)
        flow.excess[members[members < size]] = units.supply
        flows.load(network, flow, members, units.scale, units.factor, True)
        _open(flow, np.flatnonzero(labeled & (price < np.inf)))
        self._absorb(members[flow.excess[members] < 0])

    @property
    def deficit(self) -> float:
        return float(self._flow.tally[SUPPLY]) * self._unit

    @property
    def work(self) -> float:
        return flows.sweeps(self._flow)

    def stranded(self) -> Mask:
        flow = self._flow
        flows.follow_supply(self._network, flow, np.flatnonzero(flow.excess > 0))
        reached = flow.level[: self._network.nodes] >= 0
        mark(flow, STRANDED)
        return reached

    def best(self, funds: float) -> tuple[int, float]:
        if funds > self._funds:
            _rebuild(self._network, self._flow, self._gains, bool(funds < math.inf))
        self._funds = funds
        while (node := _best(self._network, self._flow, self._gains, float(funds), self._scarce)) < NOBODY:
            if node == COSTLY:
                self._concentrate()
        return node, 0.0 if node == NOBODY else float(self._gains.bound[node]) * self._unit

    def add(self, node: int) -> None:
        nodes = np.array([node], np.int64)
        _open(self._flow, nodes)
        if self._flow.level[node] == STRANDED:
            self._absorb(nodes)

    def remove(self, node: int) -> None:
        self._flow.excess[node] += SINK
        while not _release(self._network, self._flow, node):
            pass
        self._funds = -math.inf

    def _concentrate(self) -> None:
        """Pull the supply to the likeliest picks all at once, so that later pulls find it close by."""
        flow, (bound, price, heap, _, length) = self._flow, self._gains
        nodes = heap[: length[0]]
        nodes = nodes[flow.level[nodes] == STRANDED]
        nodes = nodes[np.argsort(-bound[nodes] / price[nodes], kind="stable")]
        wanted = np.minimum(bound[nodes], flow.tally[SUPPLY])
        count = 1 + np.searchsorted(wanted.cumsum(dtype=float), 1.5 * flow.tally[SUPPLY])
        nodes, wanted = nodes[:count], wanted[:count]
        flow.excess[nodes] -= wanted
        while not settle(self._network, flow, nodes, STRANDED, PULL, flow.tally[SUPPLY]):
            pass
        flow.excess[nodes] += wanted
        self._scarce = int(flow.tally[SUPPLY]) // 4

    def _absorb(self, nodes: Ints) -> None:
        while not _absorb(self._network, self._flow, nodes):
            pass


@kernel
def _open(flow: Flow, nodes: Ints) -> None:
    """Make these nodes sinks."""
    for node in nodes:
        flow.tally[SUPPLY] -= max(flow.excess[node], 0)
        flow.excess[node] -= SINK


@kernel
def _absorb(network: Network, flow: Flow, roots: Ints) -> bool:
    """Pull supply to the roots. All that can still reach their demand leaves the stranded region."""
    excess, tally = flow.excess, flow.tally
    before = np.minimum(excess[roots], 0)
    finished = settle(network, flow, roots, STRANDED, PULL, tally[SUPPLY])
    tally[SUPPLY] -= (np.minimum(excess[roots], 0) - before).sum()
    if finished and tally[SUPPLY] == 0:
        flow.level[:] = SERVED
    elif finished:
        mark(flow, SERVED)
    return finished


@kernel
def _release(network: Network, flow: Flow, node: int) -> bool:
    """Push what a former sink holds to the other sinks. All that the rest can reach is stranded."""
    finished = settle(network, flow, np.full(1, node), SERVED, PUSH, SINK)
    if finished and flow.excess[node] > 0:
        flow.tally[SUPPLY] += flow.excess[node]
        mark(flow, STRANDED)
    return finished


@kernel
def _local_bound(network: Network, flow: Flow, node: int) -> int:
    """What a node holds, and what could come in from its stranded neighbours."""
    nodes, start, neighbor, mate, weight = network
    room, total = flow.room, flow.excess[node]
    for slot in range(start[node], start[node + 1]):
        other = neighbor[slot]
        if flow.level[other] == STRANDED:
            if other >= nodes and weight[slot] > 0:  # a hyperedge's exit gives only what its bridge can
                bridge = start[other + 1] - 1
                total += room[bridge] + room[mate[bridge]] - room[mate[slot]]
            else:
                total += room[slot]
            total = min(total, UNLIMITED)
    flow.tally[WORK] += start[node + 1] - start[node]
    return total


@kernel
def _lower_bound(network: Network, flow: Flow, bound: Ints, node: int) -> bool:
    before = bound[node]
    bound[node] = min(before, _local_bound(network, flow, node))
    return bound[node] < before


@kernel
def _worth(network: Network, gains: Gains, node: int) -> float:
    """The bound for the price. Of equal nodes, the one with more neighbours is worth a hair more."""
    neighbors = min(network.start[node + 1] - network.start[node], 1024)
    return gains.bound[node] / gains.price[node] * (1 + neighbors * 2.0**-50)


@kernel
def _rebuild(network: Network, flow: Flow, gains: Gains, scatter: bool) -> None:
    bound, price, heap, key, length = gains
    count = ZERO
    for node in range(network.nodes):
        if flow.level[node] == STRANDED and price[node] < np.inf:
            bound[node] = _local_bound(network, flow, node)
            heap[count], key[count] = node, _worth(network, gains, node)
            count += 1
    length[0] = count
    for place in range(count if scatter else 0):  # equal nodes come up in the heap's order
        other = int((place * GOLDEN) % 1 * (place + 1))
        heap[place], heap[other], key[place], key[other] = heap[other], heap[place], key[other], key[place]
    for place in range(count // 2 - 1, -1, -1):
        sift(heap, key, count, place)
    flow.tally[WORK] += network.nodes // 4


@kernel
def _best(network: Network, flow: Flow, gains: Gains, funds: float, scarce: int) -> int:
    """Lazy greedy: tighten the top bound, by ever dearer means, until it is attained."""
    bound, price, heap, key, length = gains
    excess, tally = flow.excess, flow.tally
    deadline = tally[WORK] + QUOTA
    while length[0] and tally[SUPPLY]:
        node = heap[0]
        if tally[WORK] > deadline:
            return UNFINISHED
        if flow.level[node] != STRANDED or price[node] > funds or bound[node] == 0:
            length[0] -= 1
            heap[0], key[0] = heap[length[0]], key[length[0]]
        elif _worth(network, gains, node) < key[0]:
            key[0] = _worth(network, gains, node)
        elif _lower_bound(network, flow, bound, node):
            pass
        elif excess[node] >= bound[node]:
            return node
        elif excess[node] == tally[SUPPLY]:
            bound[node] = excess[node]
            if price[node] <= price[heap[: length[0]]].min():
                return node
        else:
            held, wanted = excess[node], min(bound[node], tally[SUPPLY])
            excess[node] -= wanted
            before = tally[WORK]
            finished = settle(network, flow, heap[:1], STRANDED, PULL, tally[SUPPLY] - held)
            excess[node] += wanted
            if finished and excess[node] < wanted:
                # The cut that limits this node limits every node on its side.
                for other in flow.queue[: tally[REACHED]]:
                    if other < network.nodes:
                        bound[other] = min(bound[other], excess[node])
            if tally[WORK] - before > (len(flow.room) + len(excess)) // 2 and tally[SUPPLY] < scarce:
                return COSTLY
        sift(heap, key, length[0], ZERO)
    return NOBODY
