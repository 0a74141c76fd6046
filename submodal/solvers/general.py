"""The solver for every Γ that is not a cut. A kind of Γ only has to supply its marginal gains."""

from __future__ import annotations

from abc import abstractmethod
from fractions import Fraction

import numpy as np
import scipy.sparse as sp

from submodal.arrays import Floats, Ints, Mask
from submodal.solvers.duality import Search, least_ratio
from submodal.solvers.general_cover import GeneralCover
from submodal.solvers.interface import Cover, Minimum, Solver
from submodal.solvers.wolfe import EPSILON, Chain

MOST_NODES = 2000
NO_NODES = np.zeros(0, dtype=np.int64)


def require_size(size: int, kind: str, most: int = MOST_NODES) -> None:
    """Refuse a Γ on which the minimum-norm point would take hours."""
    if size > most:
        raise ValueError(
            f"{kind} is limited to {most:,} nodes, and this one has {size:,}. "
            "Use fewer nodes, or a GraphCut or HypergraphCut, which take millions"
        )


def chain_after(solver: Solver, inside: Ints, ground: Ints) -> Chain:
    """The chain of S ↦ Γ(inside ∪ S) − Γ(inside). Its orderings are of the positions in ``ground``."""
    return lambda order: solver.marginals(np.concatenate((inside, ground[order])))[len(inside) :]


class GeneralSolver(Solver):
    """Minimises by the minimum-norm point. Subclasses write ``marginals`` and ``noise``."""

    @property
    @abstractmethod
    def noise(self) -> float:
        """A bound on the rounding error in one value or one marginal gain of Γ."""

    def minor(self, inside: Ints, ground: Ints) -> Chain:
        """As ``chain_after``. A subclass may prepare here for the many calls that follow."""
        return chain_after(self, inside, ground)

    def pair_weights(self) -> Floats:
        """½(Γ({u}) + Γ({v}) − Γ({u, v})) for u < v, in the upper triangle."""
        alone = np.array([self.marginals(np.array([v]))[0] for v in range(self.size)])
        weights = np.zeros((self.size, self.size))
        for u, v in zip(*np.triu_indices(self.size, 1), strict=True):
            weights[u, v] = (alone[v] - self.marginals(np.array([u, v]))[1]) / 2
        return weights

    def value(self, members: Mask) -> Fraction:
        smaller = members if 2 * members.sum() <= self.size else ~members
        total = float(self.marginals(np.flatnonzero(smaller)).sum()) if smaller.any() else 0.0
        return Fraction(total if total > self.noise else 0)

    def removal_gains(self, members: Ints) -> Floats:
        return np.array([-self.marginals(np.roll(members, -1 - i))[-1] for i in range(len(members))])

    def search(self, inside: Ints, ground: Ints, reward: Floats | float) -> Search:
        """Start to minimise Γ(inside ∪ S) − Γ(inside) − reward(S). ``ground`` is the first ordering."""
        chain, rewards = self.minor(inside, ground), np.broadcast_to(reward, len(ground))
        return Search(lambda order: chain(order) - rewards[order], np.arange(len(ground)), self.noise)

    def minimize(self, lam: Fraction, signs: Ints, inside: Mask, outside: Mask) -> Minimum:
        def objective(members: Mask) -> Fraction:
            return self.value(members) - lam * int(signs[members].sum())

        ground = np.flatnonzero(~inside & ~outside)
        found = self.search(np.flatnonzero(inside), ground, float(lam) * signs[ground]).finish()
        members = inside.copy()
        members[ground[found.members]] = True
        value = objective(members)
        allowance = (len(ground) + 2) * self.noise + len(ground) * EPSILON * float(lam) + found.tolerance
        lower = min(value, objective(inside) + Fraction(found.lower)) - Fraction(allowance)
        return Minimum(members, value, lower, False)

    def least_ratio(self, free: Mask) -> Minimum:
        if free.all():
            return Minimum(free.copy(), Fraction(0), Fraction(0), False)
        ground = np.flatnonzero(free)
        found, lower = least_ratio(self.minor(NO_NODES, ground), len(ground), self.noise)
        members = np.zeros(self.size, dtype=bool)
        members[ground[found]] = True
        total = self.value(members)
        value = total / len(found) if total > self.noise else Fraction(0)
        lower = max(0.0, min(lower, float(value)) - 2 * self.noise)
        return Minimum(members, value, min(value, Fraction(lower)), False)

    def expand(self, classes: Ints, alpha: int, free: Mask) -> Mask:
        ground = np.flatnonzero(free & (classes != alpha))
        joining = self.minor(np.flatnonzero(classes == alpha), ground)
        # By symmetry, class c loses S at the cost of adding S to all the other nodes.
        leaving = []
        for code in np.unique(classes[ground]):
            own = classes[ground] == code
            leaving.append((own, own.cumsum() - 1, self.minor(np.flatnonzero(classes != code), ground[own])))

        def chain(order: Ints) -> Floats:
            gains = joining(order)
            for own, place, part in leaving:
                turns = own[order]
                gains[turns] += part(place[order[turns]])
            return gains

        found = Search(chain, np.arange(len(ground)), (1 + len(leaving)) * self.noise).finish()
        moved = np.zeros(self.size, dtype=bool)
        moved[ground[found.members]] = True
        return moved

    def cover(self, lam: Fraction, labeled: Mask, price: Floats) -> Cover:
        return GeneralCover(self, lam, labeled, price)

    def affinity(self) -> sp.csr_array:
        """The graph whose cut agrees with Γ on every pair of nodes, up to a term for each node."""
        weights = np.triu(self.pair_weights(), 1)
        weights[weights <= self.noise] = 0
        return sp.csr_array(weights + weights.T)
