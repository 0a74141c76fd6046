"""Lazy greedy on a flow: bounds on the gains, tightened until the best of them is attained."""

from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import ZERO, kernel
from submodal._util.scalars import GOLDEN
from submodal.solvers.flow.blocking import settle
from submodal.solvers.flow.heap import sift
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.residual import PULL, QUOTA, REACHED, STRANDED, SUPPLY, UNLIMITED, WORK, Flow

NOBODY, UNFINISHED = -1, -2
MANY_NEIGHBORS, HAIR = 128, 2.0**-38  # their product is under 10⁻⁹, so only ties are moved


class Gains(NamedTuple):
    """Upper bounds on the gains, and a max-heap of the candidates by bound for price."""

    bound: Ints
    price: Floats
    rate: Floats  # 1 / price, and a hair more for the nodes that should win a tie
    heap: Ints
    key: Floats  # by place in the heap. It may be stale, but is never too low
    length: Ints


def allocate(price: Floats) -> Gains:
    """An empty heap."""
    (bound, heap), (rate, key) = np.empty((2, len(price)), np.int64), np.empty((2, len(price)))
    return Gains(bound, np.array(price, float), rate, heap, key, np.zeros(1, np.int64))


@kernel
def rebuild(network: Network, flow: Flow, gains: Gains, scatter: bool) -> None:
    """Put every stranded candidate on the heap. A tie goes to more neighbours, and then by turn."""
    bound, price, rate, heap, key, length = gains
    count = ZERO
    for node in range(network.nodes):
        if flow.level[node] == STRANDED and price[node] < np.inf:
            neighbors = min(network.start[node + 1] - network.start[node], MANY_NEIGHBORS)
            turn = node * GOLDEN - int(node * GOLDEN) if scatter else 0.0
            rate[node] = (1 + (neighbors + turn) * HAIR) / price[node]
            bound[node] = _local_bound(network, flow, node)
            heap[count], key[count] = node, bound[node] * rate[node]
            count += 1
    length[0] = count
    for place in range(count // 2 - 1, -1, -1):
        sift(heap, key, count, place)
    flow.tally[WORK] += network.nodes // 4


@kernel
def best(network: Network, flow: Flow, gains: Gains, funds: float) -> int:
    """Tighten the top bound, by ever dearer means, until it is attained. Returns its node."""
    bound, price, rate, heap, key, length = gains
    excess, tally = flow.excess, flow.tally
    deadline = tally[WORK] + QUOTA
    while length[0] and tally[SUPPLY]:
        node = heap[0]
        if tally[WORK] > deadline:
            return UNFINISHED
        if flow.level[node] != STRANDED or price[node] > funds or bound[node] == 0:
            length[0] -= 1
            heap[0], key[0] = heap[length[0]], key[length[0]]
        elif bound[node] * rate[node] < key[0]:
            key[0] = bound[node] * rate[node]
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
            finished = settle(network, flow, heap[:1], STRANDED, PULL, tally[SUPPLY] - held, QUOTA)
            excess[node] += wanted
            if finished and excess[node] < wanted:
                # The cut that limits this node limits every node on its side.
                for other in flow.queue[: tally[REACHED]]:
                    if other < network.nodes:
                        bound[other] = min(bound[other], excess[node])
        sift(heap, key, length[0], ZERO)
    return NOBODY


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
