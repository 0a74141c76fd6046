"""The symmetric part of any submodular function."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, cast

import numpy as np

from submodal._inputs.nodes import Nodes
from submodal._util.arrays import Floats, Ints
from submodal.gamma.base import Gamma
from submodal.gamma.black_box import BlackBoxSolver, finite, require_small
from submodal.solvers.interface import Solver
from submodal.solvers.minnorm.symmetrized import Monotone, SymmetrizedSolver
from submodal.solvers.minnorm.wolfe import EPSILON


class SetFunction(Nodes, ABC):
    """A function of ``submodal.functions``: a ``Monotone``, or one whose symmetric part is a cut."""

    @abstractmethod
    def gains(self, order: Ints) -> Floats:
        """What each node adds to f, after those before it. Nodes are given by their positions."""

    def as_cut(self, nodes: Iterable[Hashable]) -> Gamma | None:
        """The symmetrized f on these nodes, if that is a cut."""
        return None

    def __call__(self, subset: Iterable[Hashable]) -> float:
        return float(self.gains(np.flatnonzero(self.mask(subset))).sum())


class Symmetrized(Gamma):
    """Γ(T) = f(T) + f(V∖T) − f(V) − f(∅), for a submodular f.

    Args:
        f: A function of a frozenset of nodes, or one from ``submodal.functions``.
        nodes: The nodes V. A function from ``submodal.functions`` knows its own.

    >>> gamma = Symmetrized(lambda subset: min(len(subset), 3), range(5))
    >>> gamma({0}), gamma({0, 1})
    (1.0, 2.0)
    """

    def __init__(self, f: Callable[[frozenset[Any]], float], nodes: Iterable[Hashable] | None = None) -> None:
        if not callable(f):
            raise ValueError(f"f must be a function of a frozenset of nodes; got a {type(f).__name__}")
        self.f, self._cut = f, None
        if isinstance(f, SetFunction):
            super().__init__(f.nodes if nodes is None else nodes)
            self._places, self._cut = f.locate(self.nodes), f.as_cut(self.nodes)
        elif nodes is None:
            raise ValueError("list the nodes that f is defined on: Symmetrized(f, nodes)")
        else:
            super().__init__(require_small(nodes))

    def evaluate(self, subset: frozenset[Any]) -> float:
        whole, nothing = self._ends
        inner, outer = self._f(subset), self._f(self._everything - subset)
        value = (inner + outer) - (whole + nothing)
        return value if abs(value) > 8 * EPSILON * (abs(inner) + abs(outer)) else 0.0

    @cached_property
    def solver(self) -> Solver:
        if self._cut is not None:
            return self._cut.solver
        if isinstance(self.f, SetFunction):
            return SymmetrizedSolver(cast(Monotone, self.f), self._places)
        return BlackBoxSolver(self.evaluate, self.nodes, self._magnitude)

    def _terms(self) -> list[tuple[float, Gamma]]:
        return [(1.0, self._cut or self)]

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
