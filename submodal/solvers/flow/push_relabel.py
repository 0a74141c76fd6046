"""Push-relabel, which serves many roots that compete for the supply.

Supply finds its own way round a full arc, which saves most of the phases that blocking flows would take.
"""

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.jit import kernel
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.residual import REACHED, STRANDED, WORK, Flow, mark

# Relabelling one vertex at a time soon climbs more slowly than a new search does. So a phase may spend
# only this share of its search's work on it.
RELABELING = 0.3


def phase(network: Network, flow: Flow, roots: Ints, available: int) -> int:
    """Move stranded supply towards the demand at ``roots``. Returns how much might still reach it."""
    before = flow.tally[WORK]
    if found := _distances(network, flow, roots, available):
        found -= _discharge(network, flow, int(RELABELING * (flow.tally[WORK] - before)))
    mark(flow, STRANDED)
    return found


@kernel
def _distances(network: Network, flow: Flow, roots: Ints, available: int) -> int:
    """Label vertices with their distance to demand, until all the supply is seen. Returns the supply seen."""
    _, start, neighbor, _, _ = network
    room, excess, level, cursor, queue, _, tally = flow
    done, length, found, work = 0, 0, 0, 0
    for root in roots:
        if excess[root] < 0 and level[root] == STRANDED:
            level[root], queue[length] = 0, root
            length += 1
    while done < length and found < available:
        vertex = queue[done]
        done += 1
        first, last = start[vertex], start[vertex + 1]
        cursor[vertex] = first
        work += last - first + 1
        known, distance = length, level[vertex] + 1
        for slot in range(first, last):  # without a branch, as in ``blocking.search``
            queue[np.uint64(length)] = other = neighbor[slot]
            length += (level[other] == STRANDED) & (room[slot] > 0)
        for place in range(known, length):
            other = queue[np.uint64(place)]
            level[other] = distance
            found += max(excess[other], 0)
    for vertex in queue[done:length]:
        cursor[vertex] = start[vertex]
    tally[WORK] += work
    tally[REACHED] = length
    return found


@kernel
def _discharge(network: Network, flow: Flow, allowance: int) -> int:
    """Push the supply downhill, and relabel for so many slots. Returns the demand met, which is never 0."""
    _, start, neighbor, mate, _ = network
    (
        room,
        excess,
        level,
        cursor,
        queue,
        stack,
        tally,
    ) = flow
    ring, length = stack.reshape(-1), tally[REACHED]  # the vertices that hold supply, first in and first out
    head, tail, moved, work = 0, 0, 0, 0
    for place in range(length - 1, -1, -1):
        if excess[queue[place]] > 0:
            ring[tail], tail = queue[place], tail + 1
    while head != tail:
        vertex, head = np.uint32(ring[head]), head + 1 if head + 1 < len(ring) else 0
        first, last, left = np.uint64(start[vertex]), np.uint64(start[vertex + 1]), excess[vertex]
        slot = np.uint64(cursor[vertex])
        while level[vertex] < length:
            below = level[vertex] - 1
            while slot < last and below >= 0:
                other = neighbor[slot]
                if level[other] == below and room[mate[slot]] > 0:
                    amount, held = min(left, room[mate[slot]]), excess[other]
                    room[mate[slot]] -= amount
                    room[slot] += amount
                    excess[other], left = held + amount, left - amount
                    moved += min(amount, max(-held, 0))
                    if held <= 0 < held + amount:
                        ring[tail], tail = other, tail + 1 if tail + 1 < len(ring) else 0
                    if not left:
                        break
                slot += np.uint64(1)
            if not left or work > allowance:
                break
            lowest, slot, work = length, first, work + int(last - first)
            for arc in range(first, last):
                if 0 <= level[neighbor[arc]] < lowest and room[mate[arc]] > 0:
                    lowest = level[neighbor[arc]]
            level[vertex] = lowest + 1
        excess[vertex], cursor[vertex] = left, slot
    tally[WORK] += 2 * work
    return moved
