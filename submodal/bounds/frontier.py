"""How far can sets stray from given ones while their Γ stays within an allowance?

For every λ > 0, a set with Γ(Z) ≤ a has distance(Z) ≤ (a − min [Γ − λ·distance])/λ. The best λ is a
slope of the concave frontier of the points (Γ, distance), and Newton steps find it.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Ints, Mask
from submodal.solvers.interface import Solver

# The relative error allowed for in a value of Γ that was summed in floats.
ROUNDING = Fraction(1, 10**10)


class Term(NamedTuple):
    """The sets that hold ``inside`` and avoid ``outside``, counted ``copies`` times.

    A set's distance counts its nodes of sign 1, and the nodes of sign −1 that it lacks.
    """

    signs: Ints
    inside: Mask
    outside: Mask
    cheapest: Mask  # one of the sets with the least Γ
    copies: int = 1

    @classmethod
    def anywhere(cls, free: Mask) -> Term:
        """All the sets within ``free``, at a distance of their size."""
        nobody = np.zeros_like(free)
        return cls(free.astype(np.int8), nobody, ~free, nobody)


class Point(NamedTuple):
    """Γ and the distance, each summed over the terms."""

    cost: Fraction
    distance: int


class Frontier:
    """Bounds the errors, given that each adds ``per_error`` to the distance. It remembers its cuts."""

    def __init__(self, solver: Solver, terms: list[Term], per_error: int | Fraction = 1) -> None:
        self._solver, self._terms, self._per_error = solver, terms, per_error
        self._cheapest = self._point([term.cheapest for term in terms])
        self.farthest = self._point([term.inside | (term.signs > 0) for term in terms])
        self._points = [self._cheapest, self.farthest]
        self._minima: dict[Fraction, Fraction] = {}  # λ: at most the least Γ − λ·distance
        # Each step on a huge Γ is slow, and the last ones gain next to nothing.
        self._tolerance = min(0.01, solver.size / 1e7)

    def errors(self, allowance: Fraction, ceiling: int) -> int:
        """The most errors that the allowance leaves room for, or ``ceiling`` if that is less."""
        allowance = max(allowance, self._cheapest.cost)
        while True:
            proved = ((allowance - least) / lam // self._per_error for lam, least in self._minima.items())
            best = min([ceiling, *proved])
            left = max(point for point in self._points if point.cost <= allowance)
            beyond = [p for p in self._points if p.cost > allowance and p.distance > left.distance]
            if not beyond:
                return min(best, self.farthest.distance // self._per_error)
            right = min(beyond, key=lambda point: (point.cost, -point.distance))
            lam = (right.cost - left.cost) / (right.distance - left.distance)
            # No λ can prove less than the chord between two points that exist.
            chord = (left.distance + (allowance - left.cost) / lam) // self._per_error
            if best - chord <= math.floor(self._tolerance * best) or lam in self._minima:
                return best
            self._step(lam)

    def _step(self, lam: Fraction) -> None:
        found = [self._solver.minimize(lam, term.signs, term.inside, term.outside) for term in self._terms]
        self._points.append(self._point([minimum.members for minimum in found]))
        self._minima[lam] = sum(
            (
                t.copies * (minimum.lower - lam * _lacking(t))
                for t, minimum in zip(self._terms, found, strict=True)
            ),
            Fraction(0),
        )

    def _point(self, sets: list[Mask]) -> Point:
        cost, distance = Fraction(0), 0
        for term, members in zip(self._terms, sets, strict=True):
            cost += term.copies * self._solver.value(members)
            distance += term.copies * (_lacking(term) + int(term.signs[members].sum(dtype=np.int64)))
        return Point(cost, distance)


def _lacking(term: Term) -> int:
    """The distance of the empty set."""
    return int(np.count_nonzero(term.signs < 0))
