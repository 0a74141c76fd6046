"""What the algorithms may ask of a Γ.

A solver evaluates Γ, minimises it, tracks F_λ, offers a graph that stands in for it, and states its
precision. Nodes are the positions 0..size-1 and sets are boolean masks. A cut answers with a flow
network, and any other Γ with the minimum-norm point. No algorithm asks which of the two it talks to.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints, Mask


class Minimum(NamedTuple):
    """The answer to a minimisation: ``lower`` ≤ the true minimum, whatever the rounding."""

    members: Mask
    value: Fraction  # the objective at ``members``
    lower: Fraction
    exact: bool  # nothing was rounded, so ``value`` is the true minimum
    work: float = 0.0  # in sweeps over the whole of Γ, where the solver counts them


class Solver(ABC):
    """Evaluates and minimises one Γ. It keeps nothing that an interrupted call could spoil."""

    size: int

    @property
    def exact(self) -> bool:
        """Whether values and marginal gains are free of rounding."""
        return False

    @property
    @abstractmethod
    def noise(self) -> float:
        """A bound on the error in one value or marginal gain, beyond the relative rounding of a float sum."""

    @property
    def is_dear(self) -> bool:
        """Whether a minimisation takes so long that a search can afford only one or two."""
        return False

    @property
    def graph(self) -> sp.csr_array | None:
        """The graph whose cut is exactly Γ, if one is known. Callers must not change it."""
        return None

    @abstractmethod
    def value(self, members: Mask) -> Fraction:
        """Γ(T): exact where the weights allow it, and otherwise to within float rounding."""

    @abstractmethod
    def marginals(self, order: Ints) -> Floats:
        """Γ(order[:i + 1]) − Γ(order[:i]) for each i. ``order`` holds distinct nodes, not always all."""

    @abstractmethod
    def removal_gains(self, members: Ints) -> Floats:
        """Γ(T − v) − Γ(T) for each v in T, which is given as a list of distinct nodes."""

    @abstractmethod
    def minimize(self, lam: Fraction, signs: Ints, inside: Mask, outside: Mask) -> Minimum:
        """Minimise Γ(T) − λ·Σ_{v∈T} signs[v] over the T that hold ``inside`` and avoid ``outside``.

        λ ≥ 0, and each sign is −1, 0 or 1. Of several minimisers, the smallest is returned.
        """

    @abstractmethod
    def least_ratio(self, free: Mask) -> Minimum:
        """Minimise Γ(T)/|T| over the nonempty T within ``free``, which is not empty."""

    def rough_ratio(self, free: Mask) -> Minimum:
        """As ``least_ratio``, but it may stop early, with a set whose ratio is a little too high."""
        return self.least_ratio(free)

    @abstractmethod
    def expand(self, classes: Ints, alpha: int, free: Mask) -> Mask:
        """The smallest set of ``free`` nodes whose move to class ``alpha`` lowers Σ_c Γ(class c) most."""

    @abstractmethod
    def cover(self, lam: Fraction, labeled: Mask, price: Floats) -> Cover:
        """Start to track F_λ at ``labeled``. A price is positive, and infinite for no candidate.

        A node that starts in ``labeled`` with an infinite price must never be removed.
        """

    @abstractmethod
    def affinity(self) -> sp.csr_array:
        """A symmetric weighted graph that stands in for Γ in propagation and partitioning.

        Its first ``size`` rows are the nodes. Each later row is the centre of one hyperedge. The
        matrix may be shared between calls, so callers must not change it.
        """

    def components(self) -> Ints:
        """For each node, the number of the smallest set around it with Γ = 0, counted from 0."""
        component, count = np.full(self.size, -1), 0
        while (done := component >= 0).sum() < self.size:
            first = np.arange(self.size) == done.argmin()
            found = self.minimize(Fraction(0), np.zeros(self.size, np.int8), first, done)
            component[found.members], count = count, count + 1
        return component


class Cover(ABC):
    """F_λ(L) for one λ, kept up to date while L changes."""

    @property
    @abstractmethod
    def deficit(self) -> float:
        """−F_λ(L). It is exactly 0 once Ψ(L) ≥ λ, to the solver's precision."""

    @property
    @abstractmethod
    def work(self) -> float:
        """The effort so far, in sweeps over the whole of Γ. It does not depend on the clock."""

    @abstractmethod
    def stranded(self) -> Mask:
        """The smallest T that attains F_λ(L)."""

    @abstractmethod
    def best(self, funds: float) -> tuple[int, float]:
        """The node with the most gain for its price, among those within ``funds``, and its gain.

        The node is −1 if none of them gains anything. Any of several equal nodes may be returned. It pays
        to spread them evenly where the funds are finite, and otherwise to pack them side by side.
        """

    @abstractmethod
    def add(self, node: int) -> None:
        """Put a node into L."""

    @abstractmethod
    def remove(self, node: int) -> None:
        """Take a node out of L."""

    def take(self, funds: float, enough: float) -> tuple[Ints, Floats]:
        """Add the best node, and return it and its gain. The arrays are empty if there is none.

        A solver may go on with the next best, within the funds, while the deficit is above ``enough``.
        """
        node, gain = self.best(funds)
        if node < 0:
            return np.zeros(0, np.int64), np.zeros(0)
        self.add(node)
        return np.array([node]), np.array([gain])

    def by_need(self, nodes: Ints) -> Ints:
        """These labels, given in the order of their choice, with the most dispensable for its price first."""
        return nodes[::-1]

    def shed(self, nodes: Ints, surplus: float) -> Mask:
        """Remove the first node unless that raises the deficit, and return whether it went.

        A solver may keep a node whose test would take long. It may go on with the next ones, until the
        prices of those that went reach ``surplus``, and return an answer for each.
        """
        before = self.deficit
        self.remove(int(nodes[0]))
        if needed := self.deficit > before:
            self.add(int(nodes[0]))
        return np.array([not needed])
