"""One-shot minimum cuts, with some nodes held in and some held out."""

import math
from fractions import Fraction
from importlib.util import find_spec

import numpy as np

from submodal._util.arrays import Ints, Mask
from submodal.solvers.flow import residual as flows
from submodal.solvers.flow.maximum import follow_supply, maximize
from submodal.solvers.flow.network import Network
from submodal.solvers.flow.residual import FLOW_LIMIT, HELD_IN, STRANDED, SUPPLY, UNLIMITED, Flow
from submodal.solvers.flow.units import Units, choose_units

# A rounded cut is refined until the lightest edge is worth this many units.
RESOLUTION = 2.0**24
# PyMaxflow counts in floats, which are exact for a flow of this size. It cannot be interrupted, so it
# gets no more slots than it finishes in about a second.
FLOAT_LIMIT = 2**50
QUICK_SLOTS = 1_500_000
SPARSE_SLOTS = 12  # for each node. On a denser network the kernel is the quicker
HAS_PYMAXFLOW = find_spec("maxflow") is not None  # some platforms have no wheel


def minimum_cut(
    network: Network, grain: float, lam: Fraction, signs: Ints, inside: Mask, free: Mask, most: Fraction
) -> tuple[Mask, Units]:
    """The smallest minimiser of Γ(T) − λ·signs(T), and the units that it was found in.

    T holds ``inside`` and is otherwise within ``free``. No flow is greater than ``most``.
    """
    lightest = network.weight.min(where=network.weight > 0, initial=math.inf)
    # Between a few terminals of a sparse network, Boykov and Kolmogorov's search trees beat the kernel.
    if (
        HAS_PYMAXFLOW
        and not lam
        and 0 < len(network.neighbor) <= min(QUICK_SLOTS, SPARSE_SLOTS * network.nodes)
    ):
        units = choose_units(grain, lam, most, FLOAT_LIMIT)
        if units.exact or lightest * units.scale >= RESOLUTION:
            return _by_search_trees(network, units, inside, free), units
    flow = flows.allocate(network)
    nodes = np.flatnonzero(free)
    members = np.concatenate([nodes, np.arange(network.nodes, len(flow.level))])
    signs = signs[nodes].astype(np.int64)
    units = choose_units(grain, lam, most)
    flow.level[: network.nodes][inside] = HELD_IN
    flow.excess[nodes] = signs * units.supply
    side = stranded_side(network, flow, members, units, ample=int(most / units.unit) + 1)
    if not units.exact:
        while lightest * units.scale < RESOLUTION and units.scale < 2.0**960:
            coarse, units = units, _finer(network, flow, lam, units)
            flow.excess[nodes] += signs * (units.supply - coarse.supply * int(units.scale / coarse.scale))
            dropped = np.fmod(np.where(network.weight < math.inf, network.weight, 0), 1 / coarse.scale)
            side = stranded_side(network._replace(weight=dropped), flow, members, units, fresh=False)
    chosen = inside.copy()
    chosen[side[side < network.nodes]] = True
    return chosen, units


def _by_search_trees(network: Network, units: Units, inside: Mask, free: Mask) -> Mask:
    """The arcs are reversed and ``inside`` is the sink, because PyMaxflow finds the smallest sink side."""
    import maxflow

    size = len(network.start) - 1
    tails = np.repeat(np.arange(size, dtype=np.uint32), np.diff(network.start))
    slots = np.flatnonzero(tails < network.neighbor)
    capacity = np.floor(np.minimum(network.weight, 2 * FLOAT_LIMIT / units.scale) * units.scale)
    graph = maxflow.Graph[float](size, len(slots))
    nodes = graph.add_nodes(size)[: network.nodes]
    graph.add_edges(tails[slots], network.neighbor[slots], capacity[slots], capacity[network.mate[slots]])
    graph.add_grid_tedges(nodes, 2.0 * FLOAT_LIMIT * ~(inside | free), 2.0 * FLOAT_LIMIT * inside)
    graph.maxflow()
    return graph.get_grid_segments(nodes)


def stranded_side(
    network: Network, flow: Flow, members: Ints, units: Units, *, fresh: bool = True, ample: int = UNLIMITED
) -> Ints:
    """Load the arcs of ``members``, find a maximum flow, and return what the leftover supply reaches.

    No flow is as great as ``ample``.
    """
    flow.level[members] = STRANDED
    flows.load(network, flow, members, units.scale, units.factor, fresh)
    if flow.tally[SUPPLY] >= UNLIMITED > ample * len(members):
        # A held node gives its hyperedges unlimited supply, which would rule out push-relabel.
        np.clip(flow.excess, -ample, ample, out=flow.excess)
        flow.tally[SUPPLY] = np.maximum(flow.excess[members], 0).sum()
    maximize(network, flow, members)
    side = follow_supply(network, flow, members[flow.excess[members] > 0])
    flow.level[members] = flows.SERVED
    return side


def _finer(network: Network, flow: Flow, lam: Fraction, units: Units) -> Units:
    """Express a maximum flow in finer units.

    The bits that rounding dropped add less than one old unit for each arc and node to the flow. Any
    amount above that is as good as unlimited, and can be clipped to make room for the new bits.
    """
    more = len(network.neighbor) + 2 * len(flow.level)
    step = 2 ** (FLOW_LIMIT.bit_length() - 1 - more.bit_length())
    for amounts in (flow.room, flow.excess):
        np.clip(amounts, -2 * more, 2 * more, out=amounts)
        amounts *= step
    scale = units.scale * step
    return Units(scale, 1, math.floor(lam * Fraction(scale)), False)
