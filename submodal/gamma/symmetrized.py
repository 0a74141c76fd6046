"""The symmetric part of any submodular function."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any

from submodal.gamma.base import Gamma
from submodal.gamma.black_box import BlackBoxSolver, finite
from submodal.solvers.interface import Solver
from submodal.solvers.wolfe import EPSILON


class Symmetrized(Gamma):
    """Γ(T) = f(T) + f(V∖T) − f(V) − f(∅), for a submodular f that takes a frozenset of nodes."""

    def __init__(self, f: Callable[[frozenset[Any]], float], nodes: Iterable[Hashable]) -> None:
        super().__init__(nodes)
        self.f = f

    def evaluate(self, subset: frozenset[Any]) -> float:
        whole, nothing = self._ends
        inner, outer = self._f(subset), self._f(self._everything - subset)
        value = (inner + outer) - (whole + nothing)
        return value if abs(value) > 8 * EPSILON * (abs(inner) + abs(outer)) else 0.0

    @cached_property
    def solver(self) -> Solver:
        return BlackBoxSolver(self.evaluate, self.nodes, self._magnitude)

    @cached_property
    def _everything(self) -> frozenset[Any]:
        return frozenset(self.nodes)

    @cached_property
    def _ends(self) -> tuple[float, float]:
        return self._f(self._everything), self._f(frozenset())

    def _magnitude(self) -> float:
        """A bound on |f|, by submodularity."""
        whole, nothing = self._ends
        return abs(whole) + abs(nothing) + sum(abs(self._f(frozenset([v])) - nothing) for v in self.nodes)

    def _f(self, subset: frozenset[Any]) -> float:
        return finite(self.f(subset), "f", subset)
