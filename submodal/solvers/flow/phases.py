"""The flow kernel: moves supply to demand, from any flow that is already there.

Each phase searches from the roots, and then moves what it can in one of two ways. *Gathering* is
Dinic's blocking flow, changed to take supply from every level of the search and to use the arcs within
a level too. It touches little, which suits one root. *Spilling* is push and relabel. Supply then finds
its own way round a full arc, which saves most of the phases when many roots compete for it.
"""

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.jit import ZERO, kernel
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.residual import (
    FLOW_LIMIT,
    HIDDEN,
    PULL,
    QUOTA,
    REACHED,
    SINK,
    SPENT,
    UNLIMITED,
    WORK,
    Flow,
    mark,
    search,
)

LONG = 4  # sweeps, after which it is no use to keep the searches short


@kernel
def settle(network: Network, flow: Flow, roots: Ints, region: int, way: int, available: int) -> bool:
    """PULL supply to the demand at ``roots``, or PUSH their supply to demand, within a region.

    There is at most ``available`` to be found. Returns False if the quota ran out first. If a root is
    left wanting and something was still available, the last search reached all that the roots can.
    """
    excess, queue, tally = flow.excess, flow.queue, flow.tally
    deadline, patience, detour, moved = tally[WORK] + QUOTA, 1.0, False, 1
    may_spill = way == PULL and len(roots) > 1 and available < UNLIMITED  # more could overflow as it piles up
    while available > 0:
        if tally[WORK] > deadline:
            return False
        count, wanted, before = ZERO, 0.0, tally[WORK]
        for root in roots:
            if way * excess[root] < 0:
                queue[count] = root
                count, wanted = count + 1, wanted - way * excess[root]
        # Not all that a search sees can be moved, so each phase looks further than the one before.
        patience *= 2
        enough = available if wanted * patience >= available else int(wanted * patience)
        if may_spill and tally[SPENT] > LONG * (len(flow.room) + len(excess)):
            enough = SINK
        spilling = may_spill and enough >= available and moved > 0  # gathering never fails to move some
        # A sink seems to take everything, however thin the ways to it are.
        most = SINK if way == PULL else int(min(wanted, FLOW_LIMIT))
        _move(flow, flow.wide, region, HIDDEN if detour else region)
        found = search(network, flow, count, region, way, enough, most, not spilling)
        _move(flow, flow.wide, HIDDEN, region)
        if found:
            allowance = tally[WORK] - before
            moved = _spill(network, flow, allowance) if spilling else _gather(network, flow, count, way)
            available -= moved if available < SINK else 0
        mark(flow, region)
        tally[SPENT] += tally[WORK] - before
        if not found and not detour:
            break
        # A huge hyperedge is a thin short cut between all its members, and hides the wider ways around it.
        detour = len(flow.wide) > 0 and not detour
    tally[SPENT] = 0
    return True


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
def _spill(network: Network, flow: Flow, allowance: int) -> int:
    """Push and relabel, from the distances of the last search, for so many slots. Returns the amount met."""
    _, start, neighbor, mate, _ = network
    room, excess, level, cursor, queue, stack, tally, _ = flow
    ring, length = stack.reshape(-1), tally[REACHED]  # the vertices that hold supply, first in and first out
    head, tail, moved, work = 0, 0, 0, 0
    for place in range(length - 1, -1, -1):
        if excess[queue[place]] > 0:
            ring[tail], tail = queue[place], tail + 1
    while head != tail and work < allowance:
        vertex, head = np.uint32(ring[head]), head + 1 if head + 1 < len(ring) else 0
        first, last, left = np.uint64(start[vertex]), np.uint64(start[vertex + 1]), excess[vertex]
        slot = np.uint64(cursor[vertex])
        while left and level[vertex] < length:
            below, work = level[vertex] - 1, work + int(last - slot) + 1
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
            if left:
                lowest, slot, work = length, first, work + int(last - first)
                for arc in range(first, last):
                    if 0 <= level[neighbor[arc]] < lowest and room[mate[arc]] > 0:
                        lowest = level[neighbor[arc]]
                level[vertex] = lowest + 1
        excess[vertex], cursor[vertex] = left, slot
    tally[WORK] += work // 2
    return moved
