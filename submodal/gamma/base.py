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


class Gamma(ABC):
    """A symmetric submodular function Γ on a set of nodes, with Γ(∅) = 0.

    To define your own, subclass this, write ``evaluate``, and pass the nodes to the constructor.
    """

    def __init__(self, nodes: Iterable[Hashable]) -> None:
        self.nodes: tuple[Any, ...] = tuple(nodes.tolist() if hasattr(nodes, "tolist") else nodes)
        if not isinstance(nodes, range) and len(self._position) < len(self.nodes):
            twice = Counter(self.nodes).most_common(1)[0][0]
            raise ValueError(f"node {twice!r} is listed more than once; nodes must be distinct")

    @abstractmethod
    def evaluate(self, subset: frozenset[Any]) -> float:
        """Γ of a frozenset of nodes."""

    def __call__(self, subset: Iterable[Hashable]) -> float:
        """Γ of any collection of nodes."""
        return float(self.solver.value(self.mask(subset)))

    @cached_property
    def solver(self) -> Solver:
        """What the algorithms talk to."""
        return BlackBoxSolver(self.evaluate, self.nodes)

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
            raise ValueError(f"a node must be hashable, such as a number, string or tuple: {error}") from None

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
        return dict(zip(self.nodes, range(len(self.nodes)), strict=True))

    def _unknown(self, node: Hashable) -> str:
        for twin in self.nodes:
            if str(twin) == str(node):
                kinds = f"{type(twin).__name__}, not {type(node).__name__}"
                return f"unknown node {node!r}; did you mean {twin!r}? That id is of type {kinds}"
        return f"unknown node {node!r}; the nodes are listed in gamma.nodes"


def require_gamma(gamma: object) -> Gamma:
    """The argument itself, or a refusal that says how to make a Γ of it."""
    if not isinstance(gamma, Gamma):
        raise ValueError(
            f"expected a Gamma, got a {type(gamma).__name__}; wrap a graph as submodal.GraphCut(graph)"
        )
    return gamma
