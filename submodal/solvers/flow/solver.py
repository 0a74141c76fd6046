"""The solver for graph and hypergraph cuts."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from submodal._util.arrays import Floats, Ints, Mask
from submodal.solvers.flow import network as networks
from submodal.solvers.flow.cover import FlowCover
from submodal.solvers.flow.expansion import expansion_cut
from submodal.solvers.flow.residual import allocate, sweeps
from submodal.solvers.flow.stcut import minimum_cut, stranded_side
from submodal.solvers.flow.units import SUM_ERROR, aim_within_reach, choose_units, common_grain
from submodal.solvers.interface import Cover, Minimum, Solver


class CutSolver(Solver):
    """Answers with maximum flows. The arrays are those that ``submodal.gamma.cut.Cut`` describes."""

    def __init__(self, adjacency: sp.csr_array, incidence: sp.csr_array, weights: Floats) -> None:
        self.size = adjacency.shape[0]
        self._parts = adjacency, incidence, weights
        self._network = networks.build(adjacency, incidence, weights)
        self._grain = common_grain(self._network.weight)
        self._sum_error = Fraction(0) if self._grain else SUM_ERROR

    @property
    def exact(self) -> bool:
        return bool(self._grain)

    @property
    def noise(self) -> float:
        return 0.0

    @property
    def graph(self) -> sp.csr_array | None:
        nodes, start, neighbor, _, weight = self._network
        if len(start) > nodes + 1:
            return None
        return (
            sp.csr_array((weight, neighbor, start), (nodes, nodes)) if len(self._parts[2]) else self._parts[0]
        )

    def value(self, members: Mask) -> Fraction:
        smaller = members if 2 * np.count_nonzero(members) <= self.size else ~members
        return self._survey(np.flatnonzero(smaller))[0]

    def marginals(self, order: Ints) -> Floats:
        gains = np.empty(len(order))
        networks.marginals(self._network, np.array(order, np.int64), gains)
        return gains

    def removal_gains(self, members: Ints) -> Floats:
        gains = np.empty(len(members))
        networks.survey(self._network, np.array(members, np.int64), gains)
        return gains

    def minimize(self, lam: Fraction, signs: Ints, inside: Mask, outside: Mask) -> Minimum:
        free = ~(inside | outside)
        supplied = int(np.count_nonzero(free & (signs != 0)))
        most = self.value(inside) + lam * supplied
        members, units = minimum_cut(
            self._network, self._grain, lam * (supplied > 0), signs, inside, free, most
        )
        cut, edges = self._survey(np.flatnonzero(members))
        value = cut - lam * int(signs[members].sum(dtype=np.int64))
        error = 0 if units.exact else (edges + 2 * supplied) * units.unit + cut * self._sum_error
        return Minimum(members, value, value - error, units.exact)

    def least_ratio(self, free: Mask) -> Minimum:
        """Dinkelbach's method: the sets that beat a ratio λ lie within the minimiser of Γ(T) − λ|T|."""
        network, flow = self._network, allocate(self._network)
        witness = np.flatnonzero(free)
        members = np.concatenate([witness, np.arange(self.size, len(flow.level))])
        size, exact = len(witness), bool(self._grain)
        if len(members) == size:  # a good guess spares the slowest flow, in which all demand is needed
            witness = witness[: networks.sparsest_branch(network, free, witness)]
            cut = self._survey(witness)[0]
        else:
            cut = self.value(free)  # which scans only the smaller side
        ratio = lower = cut / len(witness)
        while ratio:
            units = choose_units(self._grain, ratio, ratio * size)
            flow.excess[members] = 0
            flow.excess[members[:size]] = units.supply
            members = np.sort(stranded_side(network, flow, members, units))
            size = int(np.searchsorted(members, self.size))
            if not units.exact:
                edges = self._survey(members[:size])[1]
                exact, lower = False, min(lower, (units.supply - edges) * units.unit)
            if not size:
                break
            piece = np.empty(size, np.int64)
            piece = piece[: networks.sparsest_piece(network, members, piece)]
            better = self._survey(piece)[0] / len(piece)
            if better >= ratio:  # only rounding stranded it
                break
            ratio, witness = better, piece
        mask = np.zeros(self.size, bool)
        mask[witness] = True
        lower = max(min(lower, ratio) * (1 - self._sum_error), Fraction(0))
        return Minimum(mask, ratio, lower, exact or not ratio, sweeps(flow))

    def expand(self, classes: Ints, alpha: int, free: Mask) -> Mask:
        moves = CutSolver(*expansion_cut(*self._parts, classes, alpha))
        inside = np.append(classes == alpha, True)
        outside = np.append(~free, False) & ~inside
        least = moves.minimize(Fraction(0), np.zeros(moves.size, np.int8), inside, outside)
        return (least.members & ~inside)[:-1]

    def cover(self, lam: Fraction, labeled: Mask, price: Floats) -> Cover:
        lam = aim_within_reach(self._grain, lam)
        units = choose_units(self._grain, lam, lam * self.size)
        return FlowCover(self._network, units, labeled, price)

    def affinity(self) -> sp.csr_array:
        return self._stars

    def components(self) -> Ints:
        # The matrix is symmetric, and asking for strong components spares scipy a transpose.
        found = connected_components(self._stars, connection="strong")[1]
        return found[: self.size]

    @cached_property
    def _stars(self) -> sp.csr_array:
        """Each hyperedge is a star that conducts as a clique would with w/(size − 1) on each pair."""
        adjacency, incidence, weights = self._parts
        if not len(weights):
            return adjacency
        sizes = np.diff(incidence.indptr)
        spokes = np.repeat(weights * sizes / (sizes - 1), sizes)
        stars = sp.csr_array((spokes, incidence.indices, incidence.indptr), incidence.shape)
        return sp.block_array([[adjacency, stars.T], [stars, None]], format="csr")

    def _survey(self, members: Ints) -> tuple[Fraction, int]:
        cut, edges = networks.survey(self._network, members, np.empty(len(members)))
        return Fraction(cut), edges
