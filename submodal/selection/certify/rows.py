"""Linear constraints that every selection with a high Ψ satisfies.

If a set T falls short of λ by d = λ|T| − Γ(T), the labels within T must make that up. A label on v
makes up at most λ + Γ(T − v) − Γ(T), and at most λ|U| + Γ(U) for any set U around v, its basin.
With a_v the lesser of the two, T gives the row Σ_{v∈T} min(1, a_v⁺/d)·x_v ≥ 1.
"""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints, Mask
from submodal.bounds.frontier import ROUNDING
from submodal.selection.problem import Problem
from submodal.solvers.flow.units import common_grain

# HiGHS treats a tiny coefficient as 0, which would make a row too strong.
LEAST_COEFFICIENT = 1e-7


class Aim(NamedTuple):
    """Ψ ≥ λ, or Ψ > λ if ``strict``."""

    lam: Fraction
    strict: bool = True

    @property
    def probe(self) -> Fraction:
        """A minimiser of Γ(T) − λ|T| leaves out the sets of ratio λ, so a strict aim looks higher."""
        return self.lam * (1 + Fraction(self.strict, 2**20))

    def met_by(self, ratio: Fraction | float) -> bool:
        return ratio > self.lam if self.strict else ratio >= self.lam


class Piece(NamedTuple):
    """A set T of unlabelled nodes. It gives a row for every aim that its ratio does not meet."""

    members: Ints
    ratio: Fraction  # Γ(T)/|T|
    nodes: Ints  # the candidates within T
    gains: Floats  # Γ(T − v) − Γ(T) for each of them


class Matrix(NamedTuple):
    keys: list[int]  # of the pieces
    rows: sp.csr_array  # with a column for every node
    scales: Floats  # 1/d for a row in which no label makes up all of d, and 0 for the others


class Rows:
    """The pieces and basins found so far. They serve every λ."""

    def __init__(self, problem: Problem) -> None:
        self._solver, size = problem.solver, problem.solver.size
        self._for_sale = problem.known(problem.candidates) & ~problem.labeled
        self.pieces: dict[int, Piece] = {}  # by a hash of the members; a clash only loses a row
        self.basins = 0  # how many have been of use
        self._basin_size, self._basin_cut = np.ones(size), np.full(size, np.inf)
        self._basin: dict[int, Ints] = {}
        self._exact, self._noise = self._solver.exact, Fraction(self._solver.noise)
        graph = self._solver.graph
        self._grain = Fraction(common_grain(graph.data) if graph is not None and self._exact else 0)

    def blur(self, value: Fraction) -> Fraction:
        """How far rounding may have moved a ratio of this size."""
        return Fraction(0) if self._exact else value * ROUNDING + self._noise

    def tie(self, psi: Fraction) -> Fraction:
        """The highest ratio that only rounding may tell from this one."""
        return psi + 2 * self.blur(psi)

    def least_psi(self, aim: Aim) -> Fraction:
        """Ψ is a whole number of grains over a number of nodes, so it cannot exceed λ by just a hair.

        Rows made for λ itself would let through every selection that ties with it.
        """
        if not (aim.strict and self._grain):
            return aim.lam
        return aim.lam + self._grain / ((aim.lam / self._grain).denominator * self._solver.size)

    def add(self, members: Ints, aim: Aim) -> bool:
        """Keep these unlabelled nodes, in rising order, if they are a new piece that fails the aim."""
        key = hash(members.tobytes())
        if key in self.pieces or aim.met_by(ratio := self._value(members) / len(members)):
            return False
        sold = self._for_sale[members]
        gains = self._solver.removal_gains(members)
        kept = members.astype(np.int32)
        self.pieces[key] = Piece(kept, ratio, kept if sold.all() else kept[sold], gains[sold])
        return True

    def add_basin(self, members: Ints, lam: float) -> None:
        """Make this set the basin of those of its members for which it is the best so far."""
        if len(members) == 1:  # Γ({v}) is never less than Γ(T − v) − Γ(T)
            return
        cut = float(self._value(members))
        better = members[lam * len(members) + cut < self.reach(members, lam)]
        self._basin_size[better], self._basin_cut[better] = len(members), cut
        self._basin |= dict.fromkeys(better.tolist(), members)
        self.basins += len(better) > 0

    def are_apart(self, one: int, other: int) -> bool:
        """Whether neither node lies in the other's basin, so that both basins count the edge between them."""
        return other not in self._basin.get(one, ()) and one not in self._basin.get(other, ())

    def reach(self, nodes: Ints, lam: float) -> Floats:
        """λ|U| + Γ(U) for the basin U of each node, which is infinite until one is known."""
        return lam * self._basin_size[nodes] + self._basin_cut[nodes]

    def coefficients(
        self, lam: float, sizes: Floats, cuts: Floats, counts: Ints, nodes: Ints, gains: Floats
    ) -> Floats:
        """The rows of several sets end to end, with ``counts`` nodes each. Rounding only raises them."""
        room = self._room(lam, sizes)
        deficit = np.repeat(lam * sizes - cuts - room, counts)
        share = np.minimum(gains + lam, self.reach(nodes, lam)) + np.repeat(room, counts)
        part = np.divide(share, deficit, out=np.ones(len(share)), where=deficit > np.abs(share))
        return np.where(share >= 0, np.maximum(part, LEAST_COEFFICIENT), 0)

    def matrix(self, aim: Aim) -> Matrix:
        """The rows of the pieces that fail the aim."""
        keys = [key for key, piece in self.pieces.items() if not aim.met_by(piece.ratio)]
        if not keys:
            return Matrix(keys, sp.csr_array((0, len(self._for_sale))), np.zeros(0))
        members, ratios, sold, gains = zip(*map(self.pieces.__getitem__, keys), strict=True)
        size, counts, nodes = (
            np.array([*map(len, members)], float),
            np.array([*map(len, sold)]),
            np.concatenate(sold),
        )
        lam, cuts = float(self.least_psi(aim)), size * np.array(ratios, float)
        data = self.coefficients(lam, size, cuts, counts, nodes, np.concatenate(gains))
        rows = sp.csr_array((data, nodes, np.append(0, counts.cumsum())), (len(keys), len(self._for_sale)))
        deficit, uncapped = lam * size - cuts - self._room(lam, size), rows.max(axis=1).toarray().ravel() < 1
        return Matrix(
            keys, rows, np.divide(1, deficit, out=np.zeros(len(keys)), where=uncapped & (deficit > 0))
        )

    def _room(self, lam: float, sizes: Floats) -> Floats:
        return float(ROUNDING) * lam * (sizes + 1) + 2 * float(self._noise)

    def _value(self, members: Ints) -> Fraction:
        mask: Mask = np.zeros(len(self._for_sale), bool)
        mask[members] = True
        return self._solver.value(mask)
