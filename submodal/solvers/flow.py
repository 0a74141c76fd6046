"""The flow kernel: moves supply to demand in int64, from any flow that is already there.

Supply is spread over all the nodes, so each phase of Dinic's algorithm takes it from every level of
the search at once, and one depth-first walk gathers it from many nodes. A vertex's level is its place
in the search. That admits the arcs between equally distant vertices too, and saves phases.
"""

from typing import NamedTuple

import numpy as np

from submodal.arrays import Ints, Unsigned
from submodal.jit import ZERO, constant, kernel
from submodal.solvers.network import Network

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


SUPPLY, WORK, REACHED = range(3)  # the supply left; the slots scanned; the length of the last search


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
        tally=np.zeros(3, np.int64),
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
def search(network: Network, flow: Flow, roots: int, region: int, way: int, enough: int, most: int) -> int:
    """Search breadth-first from ``queue[:roots]``, against the arcs to PULL and along them to PUSH.

    Stops once it has seen ``enough`` to pull or to push to, which SINK never is, and returns
    how much it saw. One vertex counts for ``most`` at most. It leaves levels on the vertices that it
    reached, for ``mark`` to replace.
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
                level[other], queue[length] = length, other
                length += 1
                found += min(max(way * excess[other], 0), most, enough - found)
    for vertex in queue[done:length]:
        cursor[vertex] = start[vertex + 1]
    tally[WORK] += work
    tally[REACHED] = length
    return found


@kernel
def mark(flow: Flow, region: int) -> None:
    """Put all that the last search reached into a region."""
    for vertex in flow.queue[: flow.tally[REACHED]]:
        flow.level[vertex] = region


@kernel
def _move(flow: Flow, vertices: Ints, before: int, after: int) -> None:
    for vertex in vertices:
        if flow.level[vertex] == before:
            flow.level[vertex] = after


@kernel
def _gather(network: Network, flow: Flow, roots: int, way: int) -> int:
    """Satisfy the roots as far as the levels of the last search allow. Returns the amount moved."""
    _, start, neighbor, mate, _ = network
    room, excess, level, cursor, queue, stack, _, _ = flow
    moved = 0
    for root in queue[:roots]:
        depth, vertex, asked, got = 0, np.uint32(root), -way * excess[root], 0
        while True:
            slot, last = np.uint64(cursor[vertex]), np.uint64(start[vertex + 1])
            here = level[vertex]
            while got < asked and slot < last:
                other = neighbor[slot]
                if level[other] > here:
                    space = room[slot] if way == PULL else room[mate[slot]]
                    if space > 0:
                        cursor[vertex] = slot
                        stack[depth, 0], stack[depth, 1], stack[depth, 2] = vertex, asked, got
                        depth, vertex, asked = depth + 1, other, min(space, asked - got)
                        got = min(asked, max(way * excess[vertex], 0))
                        excess[vertex] -= way * got
                        slot, last = np.uint64(cursor[vertex]), np.uint64(start[vertex + 1])
                        here = level[vertex]
                        continue
                slot += np.uint64(1)
            if depth == 0:
                break
            if got < asked:
                level[vertex] = 0  # it has nothing more to give in this phase
            depth -= 1
            vertex, asked = np.uint32(stack[depth, 0]), stack[depth, 1]
            if got:
                room[cursor[vertex]] -= way * got
                room[mate[cursor[vertex]]] += way * got
            got += stack[depth, 2]
        excess[root] += way * got
        moved += got
    return moved


@kernel
def settle(network: Network, flow: Flow, roots: Ints, region: int, way: int, available: int) -> bool:
    """PULL supply to the demand at ``roots``, or PUSH their supply to demand, within a region.

    There is at most ``available`` to be found. Returns False if the quota ran out first. If a root is
    left wanting and something was still available, the last search reached all that the roots can.
    """
    excess, queue, tally = flow.excess, flow.queue, flow.tally
    deadline, patience, detour = tally[WORK] + QUOTA, 1.0, False
    while available > 0:
        if tally[WORK] > deadline:
            return False
        count, wanted = ZERO, 0.0
        for root in roots:
            if way * excess[root] < 0:
                queue[count] = root
                count, wanted = count + 1, wanted - way * excess[root]
        # Not all that a search sees can be moved, so each phase looks further than the one before.
        patience *= 2
        enough = available if wanted * patience >= available else int(wanted * patience)
        _move(flow, flow.wide, region, HIDDEN if detour else region)
        # A sink seems to take everything, however thin the ways to it are.
        most = SINK if way == PULL else int(min(wanted, FLOW_LIMIT))
        found = search(network, flow, count, region, way, enough, most)
        _move(flow, flow.wide, HIDDEN, region)
        moved = _gather(network, flow, count, way) if found else 0
        mark(flow, region)
        if not found and not detour:
            break
        # A huge hyperedge is a thin short cut between all its members, and hides the wider ways around it.
        detour = len(flow.wide) > 0 and not detour
        available -= moved if available < SINK else 0
    return True
