"""The solver for a sum of Γs that are not all cuts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from submodal._util.arrays import Floats, Ints, Mask
from submodal.solvers.interface import Solver
from submodal.solvers.minnorm.solver import GeneralSolver
from submodal.solvers.minnorm.wolfe import EPSILON, Chain


class SumSolver(GeneralSolver):
    """Each term is a factor, a solver, and where each node stands in that solver's order."""

    def __init__(self, terms: Sequence[tuple[float, Solver, Ints]]) -> None:
        self.size = len(terms[0][2])
        self._terms = [
            (factor, solver if isinstance(solver, GeneralSolver) else _Borrowed(solver), place)
            for factor, solver, place in terms
        ]

    @cached_property
    def noise(self) -> float:
        return sum(factor * solver.noise for factor, solver, _ in self._terms)

    def value(self, members: Mask) -> Fraction:
        values = (factor * solver.value(members[place.argsort()]) for factor, solver, place in self._terms)
        return Fraction(sum(values))

    def marginals(self, order: Ints) -> Floats:
        return _total(factor * solver.marginals(place[order]) for factor, solver, place in self._terms)

    def removal_gains(self, members: Ints) -> Floats:
        return _total(factor * solver.removal_gains(place[members]) for factor, solver, place in self._terms)

    def minor(self, inside: Ints, ground: Ints) -> Chain:
        chains = [
            (factor, solver.minor(place[inside], place[ground])) for factor, solver, place in self._terms
        ]
        return lambda order: _total(factor * chain(order) for factor, chain in chains)

    def pair_weights(self) -> Floats:
        return _total(factor * solver.pairs[np.ix_(place, place)] for factor, solver, place in self._terms)


class _Borrowed(GeneralSolver):
    """A cut, as one term of a sum."""

    def __init__(self, solver: Solver) -> None:
        self.size, self._solver = solver.size, solver

    @cached_property
    def noise(self) -> float:
        return 64 * EPSILON * sum(self.marginals(np.array([v]))[0] for v in range(self.size))

    def value(self, members: Mask) -> Fraction:
        return self._solver.value(members)

    def marginals(self, order: Ints) -> Floats:
        return self._solver.marginals(order)

    def removal_gains(self, members: Ints) -> Floats:
        return self._solver.removal_gains(members)

    def pair_weights(self) -> Floats:
        """The cut's own graph, with the centres of the hyperedges eliminated."""
        graph = self._solver.affinity()
        spokes = graph[self.size :, : self.size]
        return (graph[: self.size, : self.size] + spokes.T @ (spokes / spokes.sum(axis=1)[:, None])).toarray()


def _total(arrays: Iterable[Floats]) -> Floats:
    return reduce(np.add, arrays)
