"""The interface that every Γ shares, and the sums and multiples that it makes."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

from submodal._inputs.nodes import Nodes
from submodal.gamma.black_box import BlackBoxSolver
from submodal.solvers.interface import Solver
from submodal.solvers.minnorm.solver import require_size
from submodal.solvers.minnorm.sums import SumSolver

if TYPE_CHECKING:
    from submodal.features.space import Features

Terms = list[tuple[float, "Gamma"]]


class Gamma(Nodes, ABC):
    """A symmetric submodular function Γ on a set of nodes, with Γ(∅) = 0.

    To define your own, subclass this, write ``evaluate``, and pass the nodes to the constructor.
    Γs on the same nodes can be added, and multiplied by positive numbers.

    >>> class Balance(Gamma):
    ...     def evaluate(self, subset):
    ...         return min(len(subset), len(self.nodes) - len(subset))
    >>> gamma = Balance("abcde")
    >>> (gamma + 0.5 * gamma)({"a", "b", "c"})
    3.0
    """

    features: Features | None = None  # what a Γ that was built from features keeps of them
    __array_ufunc__ = None  # a numpy number on the left leaves the product to __rmul__

    @abstractmethod
    def evaluate(self, subset: frozenset[Any]) -> float:
        """Γ of a frozenset of nodes. The same set must always give the same value."""

    def __call__(self, subset: Iterable[Hashable]) -> float:
        """Γ of any collection of nodes."""
        return float(self.solver.value(self.mask(subset)))

    @cached_property
    def solver(self) -> Solver:
        """What the algorithms talk to."""
        return BlackBoxSolver(self.evaluate, self.nodes)

    def __add__(self, other: Gamma) -> Gamma:
        return combine([(1, self), (1, other)]) if isinstance(other, Gamma) else NotImplemented

    def __radd__(self, other: int) -> Gamma:
        """``sum`` starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __mul__(self, factor: float) -> Gamma:
        return combine([(factor, self)])

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Gamma:
        return self * (1 / divisor if divisor else divisor)

    def _terms(self) -> Terms:
        """What this Γ brings to a sum."""
        return [(1.0, self)]

    def _sum(self, terms: Terms) -> Gamma:
        """The sum of checked terms, of which this Γ is the first."""
        return Sum(terms)


class BuiltIn(Gamma):
    """A Γ that is evaluated by a solver of its own."""

    def evaluate(self, subset: frozenset[Any]) -> float:
        return self(subset)


class Sum(BuiltIn):
    """Σ factor·Γ over ``terms``, with the nodes in the order of the first. ``+`` and ``*`` make these."""

    def __init__(self, terms: Terms) -> None:
        super().__init__(terms[0][1].nodes)
        require_size(len(self.nodes), "a sum with a term that is not a cut")
        self.terms = terms

    @cached_property
    def solver(self) -> Solver:
        return SumSolver([(factor, gamma.solver, gamma.locate(self.nodes)) for factor, gamma in self.terms])

    def __repr__(self) -> str:
        return " + ".join(f"{factor:g} * {gamma!r}".removeprefix("1 * ") for factor, gamma in self.terms)

    def _terms(self) -> Terms:
        return self.terms


def combine(given: Iterable[tuple[float, Gamma]]) -> Gamma:
    """Σ factor·Γ. If all the terms are cuts, so is the result."""
    terms = [
        (positive(positive(outer) * inner), part) for outer, gamma in given for inner, part in gamma._terms()
    ]
    first = terms[0][1]
    for _, other in terms[1:]:
        for one, two in ((first, other), (other, first)):
            if strays := [node for node in one.nodes if node not in two._position]:
                raise ValueError(
                    f"Γs can be added only on the same nodes, but {strays[0]!r} is in {one!r} and not in "
                    f"{two!r}. Give both the same nodes; their constructors take nodes="
                )
    return first._sum(terms)


def positive(factor: float) -> float:
    if not isinstance(factor, Real) or not 0 < float(factor) < math.inf:
        raise ValueError(f"a Γ can be scaled only by a positive, finite number; got {factor!r}")
    return float(factor)


def require_gamma(gamma: object) -> Gamma:
    """The argument itself, or a refusal that says how to make a Γ of it."""
    if not isinstance(gamma, Gamma):
        raise ValueError(
            f"expected a Gamma, got a {type(gamma).__name__}; wrap a graph as submodal.GraphCut(graph)"
        )
    return gamma
