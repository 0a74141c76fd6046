"""Blocking flows, which serve a few roots and touch only the network near them.

This is Dinic's method, changed to take supply from every level of the search. Vertices are ranked by their
place in the search, not by distance, so that the arcs within a level carry flow too.
"""

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.jit import ZERO, kernel
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.residual import FLOW_LIMIT, HORIZON, PULL, REACHED, SINK, WORK, Flow, mark

# Not all that a search sees can be moved. So the first seeks this multiple of what is wanted, and each later
# one twice as much. On roads a greater margin costs more than the searches that it saves.
MARGIN = 1.4


@kernel
def settle(
    network: Network, flow: Flow, roots: Ints, region: int, way: int, available: int, quota: int
) -> bool:
    """PULL supply to the demand at ``roots``, or PUSH their supply to demand, within a region.

    There is at most ``available`` to be found. Returns False if it stopped after ``quota`` slots. If a root
    is left wanting and something was still available, the last search reached all that the roots can.
    """
    excess, queue, tally = flow.excess, flow.queue, flow.tally
    deadline, margin = tally[WORK] + quota, MARGIN / 2
    while available > 0:
        if tally[WORK] > deadline:
            return False
        count, wanted = ZERO, 0.0
        for root in roots:
            if way * excess[root] < 0:
                queue[count] = root
                count, wanted = count + 1, wanted - way * excess[root]
        margin *= 2
        enough = available if wanted * margin >= available else int(wanted * margin)
        # A sink seems to take everything, however thin the ways to it are.
        most = SINK if way == PULL else int(min(wanted, FLOW_LIMIT))
        found = search(network, flow, count, region, way, enough, most)
        moved = _blocking_flow(network, flow, count, way) if found else 0
        mark(flow, region)
        if not moved:
            break
        available -= moved if available < SINK else 0
    return True


@kernel
def search(network: Network, flow: Flow, roots: int, region: int, way: int, enough: int, most: int) -> int:
    """Rank the vertices breadth-first from ``queue[:roots]``: against the arcs to PULL, along them to PUSH.

    Stops once it has seen ``enough`` to pull or to push to, and returns how much it saw. One vertex counts
    for ``most`` at most. The ranks stay in ``level`` until ``mark`` replaces them.
    """
    _, start, neighbor, mate, _ = network
    room, excess, level, cursor, queue, _, tally = flow
    for vertex in queue[:roots]:
        level[vertex] = 0
    done, length, found, work = 0, roots, 0, 0
    while done < length and found < enough and work < tally[HORIZON]:
        vertex = queue[done]
        done += 1
        first, last = start[vertex], start[vertex + 1]
        cursor[vertex] = first
        work += last - first + 1
        known = length
        for slot in range(first, last):  # without a branch, which the processor could not predict
            queue[np.uint64(length)] = other = neighbor[slot]
            length += (level[other] == region) & (room[np.uint32(slot) if way == PULL else mate[slot]] > 0)
        for place in range(known, length):
            other = queue[np.uint64(place)]
            level[other] = place
            found += min(max(way * excess[other], 0), most, enough - found)
    for vertex in queue[done:length]:
        cursor[vertex] = start[vertex + 1]
        level[vertex] *= way * excess[vertex] > 0  # on the frontier, only these are worth a visit
    tally[WORK] += work
    tally[REACHED] = length
    return found


@kernel
def _blocking_flow(network: Network, flow: Flow, roots: int, way: int) -> int:
    """Satisfy the roots as far as the levels of the last search allow. Returns the amount moved."""
    _, start, neighbor, mate, _ = network
    room, excess, level, cursor, queue, stack, _ = flow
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
