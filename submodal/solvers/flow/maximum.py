"""A maximum flow in the stranded region, from any flow that is already there, and the cut that it leaves."""

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.jit import ZERO
from submodal.solvers.flow.blocking import search, settle
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.push_relabel import phase
from submodal.solvers.flow.residual import (
    HIDDEN,
    PULL,
    PUSH,
    QUOTA,
    REACHED,
    SINK,
    STRANDED,
    SUPPLY,
    UNLIMITED,
    Flow,
    mark,
)

PLENTY = 2  # with this many times more supply than demand, the roots mostly find it close by
HUGE = 1000  # members. A smaller hyperedge is not huge, whatever its share of the nodes


def maximize(network: Network, flow: Flow, members: Ints) -> None:
    """Move all the supply that can reach demand. ``members`` are the stranded vertices."""
    roots = members[flow.excess[members] < 0]
    huge = network.nodes + np.flatnonzero(np.diff(network.start[network.nodes :]) > HUGE)
    if len(huge := huge[flow.level[huge] == STRANDED]) and flow.tally[SUPPLY] < UNLIMITED:
        # Each is a thin short cut between all its members, which would hide the wider ways around it.
        flow.level[huge] = HIDDEN
        _serve(network, flow, roots[flow.level[roots] == STRANDED])
        flow.level[huge] = STRANDED
        flow.tally[SUPPLY] = np.maximum(flow.excess[members], 0).sum()
    _serve(network, flow, roots)


def _serve(network: Network, flow: Flow, roots: Ints) -> None:
    available, wanted = int(flow.tally[SUPPLY]), -flow.excess[roots].sum(dtype=float)
    if available >= UNLIMITED:  # push-relabel piles supply up, and this much could overflow
        while not settle(network, flow, roots, STRANDED, PULL, available, QUOTA):
            pass
    elif available < PLENTY * wanted or not settle(
        network, flow, roots, STRANDED, PULL, available, min(QUOTA, len(flow.room))
    ):
        while available := phase(network, flow, roots, available):
            pass


def follow_supply(network: Network, flow: Flow, holders: Ints) -> Ints:
    """All of the stranded region that the supply at these vertices can reach."""
    flow.queue[: len(holders)] = holders
    search(network, flow, len(holders), STRANDED, PUSH, SINK, ZERO)
    mark(flow, STRANDED)
    return flow.queue[: flow.tally[REACHED]].astype(np.int64)
