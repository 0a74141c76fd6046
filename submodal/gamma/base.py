"""The interface that every Γ shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from submodal.arrays import Ints, Mask
from submodal.gamma.black_box import BlackBoxSolver
from submodal.solvers.interface import Solver

UNHASHABLE = "a node must be hashable, such as a number, string or tuple"


class Nodes:
    """Distinct ids in a fixed order."""

    def __init__(self, nodes: Iterable[Hashable]) -> None:
        if not isinstance(nodes, Iterable):
            raise ValueError(f"nodes must list the nodes, as range(10) does; got {nodes!r}")
        self.nodes: tuple[Any, ...] = tuple(nodes.tolist() if hasattr(nodes, "tolist") else nodes)
        if isinstance(nodes, set | frozenset):  # their order depends on the hash seed
            self.nodes = tuple(sorted(nodes, key=lambda v: (0, v) if type(v) is int else (1, repr(v))))
        if not isinstance(nodes, range) and len(self._position) < len(self.nodes):
            twice = Counter(self.nodes).most_common(1)[0][0]
            raise ValueError(f"node {twice!r} is listed more than once; nodes must be distinct")

    def positions(self, nodes: Iterable[Hashable]) -> Ints:
        """Where each of these nodes stands in ``self.nodes``. An unknown node is refused."""
        if isinstance(nodes, str | bytes) or not isinstance(nodes, Iterable):
            raise ValueError(f"expected a collection of nodes, got {nodes!r}; for one node write [{nodes!r}]")
        nodes = nodes.tolist() if hasattr(nodes, "tolist") else nodes
        try:
            return np.array([self._position[node] for node in nodes], dtype=np.int64)
        except KeyError as error:
            raise ValueError(self._unknown(error.args[0])) from None
        except TypeError as error:
            raise ValueError(f"{UNHASHABLE}: {error}") from None

    def mask(self, nodes: Iterable[Hashable]) -> Mask:
        """These nodes as a boolean array over ``self.nodes``."""
        mask = np.zeros(len(self.nodes), dtype=bool)
        mask[self.positions(nodes)] = True
        return mask

    def named(self, positions: Ints | list[int]) -> list[Any]:
        """The nodes that stand at these positions."""
        return [self.nodes[i] for i in np.asarray(positions).tolist()]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.nodes):,} nodes)"

    @cached_property
    def _position(self) -> dict[Hashable, int]:
        try:
            return dict(zip(self.nodes, range(len(self.nodes)), strict=True))
        except TypeError as error:
            raise ValueError(f"{UNHASHABLE}: {error}") from None

    def _unknown(self, node: Hashable) -> str:
        for twin in self.nodes:
            if str(twin) == str(node):
                kinds = f"{type(twin).__name__}, not {type(node).__name__}"
                return f"unknown node {node!r}; did you mean {twin!r}? That id is of type {kinds}"
        return f"unknown node {node!r}; the nodes are listed in gamma.nodes"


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
        return _combine((1, self), (1, other)) if isinstance(other, Gamma) else NotImplemented

    def __radd__(self, other: int) -> Gamma:
        """``sum`` starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __mul__(self, factor: float) -> Gamma:
        return _combine((factor, self))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Gamma:
        return self * (1 / divisor if divisor else divisor)

    def _terms(self) -> list[tuple[float, Gamma]]:
        """What this Γ brings to a sum."""
        return [(1.0, self)]


class BuiltIn(Gamma):
    """A Γ that is evaluated by a solver of its own."""

    def evaluate(self, subset: frozenset[Any]) -> float:
        return self(subset)


def _combine(*terms: tuple[float, Gamma]) -> Gamma:
    from submodal.gamma.sums import combine  # a sum is itself a Gamma

    return combine(terms)


def require_gamma(gamma: object) -> Gamma:
    """The argument itself, or a refusal that says how to make a Γ of it."""
    if not isinstance(gamma, Gamma):
        raise ValueError(
            f"expected a Gamma, got a {type(gamma).__name__}; wrap a graph as submodal.GraphCut(graph)"
        )
    return gamma
