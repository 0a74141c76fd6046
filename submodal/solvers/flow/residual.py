"""A flow in int64, held as the room that it leaves on each arc."""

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
QUOTA = constant(10_000_000)


class Flow(NamedTuple):
    """A flow, and the scratch space of the searches."""

    room: Ints  # for each slot, how much more can come in from the neighbour
    excess: Ints  # supply if positive, demand if negative
    level: Ints
    cursor: Unsigned
    queue: Unsigned
    stack: Ints  # rows of (vertex, amount asked for, amount found)
    tally: Ints  # see below


# The supply left; the slots scanned; the length of the last search; the slots that one search may scan.
SUPPLY, WORK, REACHED, HORIZON = range(4)


def allocate(network: Network) -> Flow:
    """No flow and no capacity, with every vertex served."""
    size = len(network.start) - 1
    return Flow(
        room=np.zeros(len(network.neighbor), np.int64),
        excess=np.zeros(size, np.int64),
        level=np.full(size, SERVED, np.int32),
        cursor=np.empty(size, np.uint32),
        queue=np.empty(size + 1, np.uint32),  # a search writes one place ahead
        stack=np.empty((size, 3), np.int64),
        tally=np.array([0, 0, 0, UNLIMITED], np.int64),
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
def mark(flow: Flow, region: int) -> None:
    """Put all that the last search reached into a region."""
    for vertex in flow.queue[: flow.tally[REACHED]]:
        flow.level[vertex] = region
