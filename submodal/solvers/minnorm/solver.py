"""The solver for every Γ that is not a cut. A kind of Γ only has to supply its marginal gains."""

from __future__ import annotations

import math
from abc import abstractmethod
from fractions import Fraction
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lapack
from scipy.sparse.csgraph import connected_components

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.threads import serial
from submodal.solvers.interface import Cover, Minimum, Solver
from submodal.solvers.minnorm.cover import GeneralCover
from submodal.solvers.minnorm.duality import RatioSearch, Search, SetFunction
from submodal.solvers.minnorm.wolfe import EPSILON, Chain, laplacian_factor

MOST_NODES = 2000
ROUGH_SWEEPS = 12  # the least ratio is then found to a few per cent; the other sweeps go on the proof
NO_NODES = np.zeros(0, dtype=np.int64)


def require_size(size: int, kind: str, most: int = MOST_NODES) -> None:
    """Refuse a Γ on which the minimum-norm point would take hours."""
    if size > most:
        raise ValueError(
            f"{kind} is limited to {most:,} nodes, and this one has {size:,}. "
            "Use fewer nodes, or a GraphCut or HypergraphCut, which take millions"
        )


class GeneralSolver(Solver):
    """Minimises by the minimum-norm point."""

    @property
    @abstractmethod
    def noise(self) -> float:
        """A bound on the rounding error in one value or one marginal gain of Γ."""

    @abstractmethod
    def pair_weights(self) -> Floats:
        """How much each two nodes depend on each other, in the units of Γ. The upper triangle counts."""

    @cached_property
    def links(self) -> Floats:
        """A dense graph whose cut resembles Γ. What pairs fail to explain is spread over all of them."""
        unexplained = np.maximum(self._alone / 2 - self.pairs.sum(axis=1), 0)
        links = self.pairs + np.outer(unexplained, unexplained / (unexplained.sum() or 1))
        np.fill_diagonal(links, 0)
        return links

    def minor(self, inside: Ints, ground: Ints) -> Chain:
        """The chain of S ↦ Γ(inside ∪ S) − Γ(inside). Its orderings are of the positions in ``ground``."""
        return lambda order: self.marginals(np.concatenate((inside, ground[order])))[len(inside) :]

    def value(self, members: Mask) -> Fraction:
        smaller = members if 2 * members.sum() <= self.size else ~members
        total = float(self.marginals(np.flatnonzero(smaller)).sum()) if smaller.any() else 0.0
        return Fraction(total if total > self.noise else 0)

    def removal_gains(self, members: Ints) -> Floats:
        return np.array([-self.marginals(np.roll(members, -1 - i))[-1] for i in range(len(members))])

    def search(self, inside: Ints, ground: Ints, reward: Floats | float) -> Search:
        """Start to minimise Γ(inside ∪ S) − Γ(inside) − reward(S) over the S within ``ground``."""
        rewards = np.broadcast_to(reward, self.size)
        return Search(self._function(inside), self._guess(inside, ground, rewards[ground]), rewards)

    @serial()
    def minimize(self, lam: Fraction, signs: Ints, inside: Mask, outside: Mask) -> Minimum:
        def objective(members: Mask) -> Fraction:
            return self.value(members) - lam * int(signs[members].sum(dtype=np.int64))

        ground = np.flatnonzero(~inside & ~outside)
        found = self.search(np.flatnonzero(inside), ground, float(lam) * signs.astype(float)).finish()
        members = inside | self._mask(found.members)
        value = objective(members)
        allowance = (len(ground) + 2) * self.noise + 4 * len(ground) * EPSILON * float(lam) + found.tolerance
        lower = objective(inside) + Fraction(np.minimum(found.base, 0).sum())
        return Minimum(members, value, min(value, lower) - Fraction(allowance), False)

    def least_ratio(self, free: Mask) -> Minimum:
        return self._ratio(free, math.inf)

    def rough_ratio(self, free: Mask) -> Minimum:
        return self._ratio(free, ROUGH_SWEEPS)

    @serial()
    def _ratio(self, free: Mask, sweeps: float) -> Minimum:
        if free.all():
            return Minimum(free.copy(), Fraction(0), Fraction(0), False)
        start = self._guess(NO_NODES, np.flatnonzero(free), np.ones(free.sum()))
        found = RatioSearch(self._function(NO_NODES), start).finish(sweeps)
        members = self._mask(found.members)
        value = self.value(members) / len(found.members)
        lower = max(0.0, min(float(found.base.min()), float(value)) - 2 * self.noise)
        return Minimum(members, value, min(value, Fraction(lower)), False)

    @serial()
    def expand(self, classes: Ints, alpha: int, free: Mask) -> Mask:
        def minor(moved: Ints, ground: Ints) -> Chain:
            now = np.where(self._mask(moved), alpha, classes)
            joining = self.minor(np.flatnonzero(now == alpha), ground)
            # By symmetry, class c loses S at the cost of adding S to all the other nodes.
            leaving = []
            for code in np.unique(now[ground]):
                own = now[ground] == code
                leaving.append((own, own.cumsum() - 1, self.minor(np.flatnonzero(now != code), ground[own])))

            def chain(order: Ints) -> Floats:
                gains = joining(order)
                for own, place, part in leaving:
                    turns = own[order]
                    gains[turns] += part(place[order[turns]])
                return gains

            return chain

        ground = np.flatnonzero(free & (classes != alpha))
        start = self._guess(np.flatnonzero(classes == alpha), ground, np.zeros(len(ground)))
        function = SetFunction(minor, self.links, len(np.unique(classes)) * self.noise)
        return self._mask(Search(function, start, np.zeros(self.size)).finish().members)

    def cover(self, lam: Fraction, labeled: Mask, price: Floats) -> Cover:
        return GeneralCover(self, lam, labeled, price)

    def affinity(self) -> sp.csr_array:
        """The pairs, and one hyperedge on each component that they leave in pieces."""
        pairs, component = sp.csr_array(self.pairs), self.components()
        firsts = np.unique(self._pieces, return_index=True)[1]
        nodes = np.flatnonzero(np.bincount(component[firsts], minlength=self.size)[component] > 1)
        if not len(nodes):
            return pairs
        broken, centres = np.unique(component[nodes], return_inverse=True)
        spokes = np.maximum(self._alone[nodes], self.noise) / len(nodes)
        stars = sp.csr_array((spokes, (centres, nodes)), shape=(len(broken), self.size))
        return sp.block_array([[pairs, stars.T], [stars, None]], format="csr")

    def components(self) -> Ints:
        return self._components

    @cached_property
    def _components(self) -> Ints:
        """No set with Γ = 0 parts a linked pair, so each search starts from a whole piece."""
        component, count = np.full(self.size, -1), 0
        while not (done := component >= 0).all():
            members = (self._pieces == self._pieces[done.argmin()]) & ~done
            if self.value(members) > self.noise:
                members = self.minimize(Fraction(0), np.zeros(self.size, np.int8), members, done).members
            component[members], count = count, count + 1
        return component

    @cached_property
    def _pieces(self) -> Ints:
        return connected_components(sp.csr_array(self.pairs), directed=False)[1]

    @cached_property
    def _alone(self) -> Floats:
        """Γ({v}) for each node."""
        return np.maximum(self.removal_gains(np.arange(self.size)), 0)

    @cached_property
    @serial()
    def pairs(self) -> Floats:
        """The symmetric ``pair_weights``. They overlap, so each node's are cut down to its Γ."""
        weights = np.triu(self.pair_weights(), 1)
        weights[weights <= self.noise] = 0
        weights += weights.T
        degrees = weights.sum(axis=1)
        scale = np.sqrt(np.divide(self._alone, degrees, out=np.ones(self.size), where=degrees > self._alone))
        return weights * np.outer(scale, scale)

    def _function(self, inside: Ints) -> SetFunction:
        return SetFunction(
            lambda before, ground: self.minor(np.concatenate((inside, before)), ground),
            self.links,
            self.noise,
        )

    def _guess(self, inside: Ints, ground: Ints, reward: Floats) -> Ints:
        """``ground`` by falling voltage, where the rewards flow into ``links`` and ``inside`` stands at 1."""
        if len(ground) < 2:
            return ground
        rows = self.links[ground]
        factor = laplacian_factor(rows[:, ground], rows.sum(axis=1))
        voltage = lapack.dpotrs(factor, reward + rows[:, inside].sum(axis=1), lower=True)[0]
        return ground[np.argsort(-voltage, kind="stable")]

    def _mask(self, members: Ints) -> Mask:
        mask = np.zeros(self.size, dtype=bool)
        mask[members] = True
        return mask
