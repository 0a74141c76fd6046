"""A flow in int64, and the search through what room it leaves."""

from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Ints, Unsigned
from submodal._util.jit import constant, kernel
from submodal.solvers.flow.network import Network

# No problem moves more than FLOW_LIMIT units. So an arc of UNLIMITED capacity is never full, a node
# with a demand of SINK is never satisfied, and no sum that the kernels form can overflow.
FLOW_LIMIT = 2**59
UNLIMITED = 2**61
SINK = constant(2**62)

# Between searches, a vertex's level holds its region. Supply in STRANDED cannot reach any demand.
STRANDED, SERVED, HELD_IN, HIDDEN = map(constant, (-1, -2, -3, -4))
PULL, PUSH = constant(1), constant(-1)

# A kernel hands back to Python after scanning this many slots, so that Ctrl-C is heard.
QUOTA = 10_000_000
WIDE = 1000  # a smaller hyperedge is not huge, whatever its share of the nodes


class Flow(NamedTuple):
    """A flow, and the scratch space of the searches."""

    room: Ints  # for each slot, how much more can come in from the neighbour
    excess: Ints  # supply if positive, demand if negative
    level: Ints
    cursor: Unsigned
    queue: Unsigned
    stack: Ints  # rows of (vertex, amount asked for, amount found)
    tally: Ints  # see below
    wide: Ints  # the entries and exits of huge hyperedges


# The supply left; the slots scanned; the length of the last search; the slots that ``settle`` has taken.
SUPPLY, WORK, REACHED, SPENT = range(4)


def allocate(network: Network) -> Flow:
    """No flow and no capacity, with every vertex served."""
    size, slots = len(network.start) - 1, np.diff(network.start[network.nodes :])
    return Flow(
        room=np.zeros(len(network.neighbor), np.int64),
        excess=np.zeros(size, np.int64),
        level=np.full(size, SERVED, np.int32),
        cursor=np.empty(size, np.uint32),
        queue=np.empty(size, np.uint32),
        stack=np.empty((size, 3), np.int64),
        tally=np.zeros(4, np.int64),
        wide=network.nodes + np.flatnonzero(slots > max(WIDE, network.nodes // 8)),
    )


def sweeps(flow: Flow) -> float:
    """The work so far, in sweeps over the whole network."""
    return float(flow.tally[WORK]) / (len(flow.room) + len(flow.level))


@kernel
def load(network: Network, flow: Flow, members: Ints, scale: float, factor: int, fresh: bool) -> None:
    """Give the arcs among the stranded ``members`` ⌊weight·scale⌋·factor units, or that many more.

    An arc from a vertex that is held in becomes supply, and an arc to a served one becomes demand.
    """
    _, start, neighbor, mate, weight = network
    room, excess, level = flow.room, flow.excess, flow.level
    most, total = UNLIMITED // factor, 0
    for vertex in members:
        supply, demand = 0, 0
        for slot in range(start[vertex], start[vertex + 1]):
            region = level[neighbor[slot]]
            arc = mate[slot] if region == SERVED else slot
            units = int(min(weight[arc] * scale, most)) * factor
            if region == STRANDED:
                room[slot] = units if fresh else room[slot] + units
            elif region == HELD_IN:
                supply = min(supply + units, UNLIMITED)
            else:
                demand = min(demand + units, UNLIMITED)
        excess[vertex] += supply - demand
        total = min(total + max(excess[vertex], 0), SINK)
    flow.tally[SUPPLY] = total


@kernel
def search(
    network: Network, flow: Flow, roots: int, region: int, way: int, enough: int, most: int, ranked: bool
) -> int:
    """Search breadth-first from ``queue[:roots]``, against the arcs to PULL and along them to PUSH.

    Stops once it has seen ``enough`` to pull or to push to, which SINK never is, and returns how much
    it saw. One vertex counts for ``most`` at most. Each vertex that it reached is left with a level, for
    ``mark`` to replace: its place in the queue if ``ranked``, and otherwise its distance.
    """
    _, start, neighbor, mate, _ = network
    room, excess, level, cursor, queue, _, tally, _ = flow
    for vertex in queue[:roots]:
        level[vertex] = 0
    done, length, found, work = 0, roots, 0, 0
    while done < length and (found < enough or enough == SINK):
        vertex = queue[done]
        done += 1
        first, last = start[vertex], start[vertex + 1]
        cursor[vertex] = first
        work += last - first + 1
        for slot in range(first, last):
            other = neighbor[slot]
            if level[other] == region and (room[slot] if way == PULL else room[mate[slot]]) > 0:
                level[other], queue[length] = length if ranked else level[vertex] + 1, other
                length += 1
                found += min(max(way * excess[other], 0), most, enough - found)
    for vertex in queue[done:length]:
        cursor[vertex] = start[vertex + 1]
    tally[WORK] += work
    tally[REACHED] = length
    return found


def follow_supply(network: Network, flow: Flow, holders: Ints) -> None:
    """Search all of the stranded region that the supply at these vertices can reach."""
    flow.queue[: len(holders)] = holders
    search(network, flow, len(holders), STRANDED, PUSH, SINK, 0, True)


@kernel
def mark(flow: Flow, region: int) -> None:
    """Put all that the last search reached into a region."""
    for vertex in flow.queue[: flow.tally[REACHED]]:
        flow.level[vertex] = region
