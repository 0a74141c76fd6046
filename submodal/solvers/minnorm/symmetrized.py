"""Γ(T) = f(T) + f(V∖T) − f(V) − f(∅), for an f that gives all its gains along an ordering at once."""

from __future__ import annotations

from functools import cached_property
from typing import Protocol

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal.solvers.minnorm.solver import GeneralSolver
from submodal.solvers.minnorm.wolfe import EPSILON


class Monotone(Protocol):
    """A monotone submodular f with f(∅) = 0, as a sum of ``terms`` simple ones."""

    terms: int

    def gains(self, order: Ints) -> Floats:
        """What each node adds to f, after those before it."""

    def flipped(self, members: Ints, nodes: Ints) -> Floats:
        """f(T Δ {v}) for each v in ``nodes``, which is ``members`` itself or has no node of T."""


class SymmetrizedSolver(GeneralSolver):
    """Node i is the node ``places[i]`` of f."""

    def __init__(self, f: Monotone, places: Ints) -> None:
        self.size, self._f, self._places = len(places), f, places

    @cached_property
    def noise(self) -> float:
        whole = float(self._f.gains(self._places).sum())
        return 8 * EPSILON * whole * (self._f.terms + self.size) ** 0.5

    def marginals(self, order: Ints) -> Floats:
        """What a node adds to f(T), less what it takes from f(V∖T): one pass each way."""
        inside = self._places[order]
        backward = self._f.gains(np.concatenate((np.delete(self._places, order), inside[::-1])))
        return self._f.gains(inside) - backward[::-1][: len(order)]

    def removal_gains(self, members: Ints) -> Floats:
        inside, outside = self._places[members], np.delete(self._places, members)
        before = self._f.gains(inside).sum() + self._f.gains(outside).sum()
        gains = self._f.flipped(inside, inside) + self._f.flipped(outside, inside) - before
        return np.where(abs(gains) > self.noise, gains, 0.0)

    def pair_weights(self) -> Floats:
        """The overlap f({u}) + f({v}) − f({u, v})."""
        alone = self._f.flipped(self._places[:0], self._places)
        weights = np.add.outer(alone, alone)
        for u in range(self.size - 1):
            weights[u, u + 1 :] -= self._f.flipped(self._places[u : u + 1], self._places[u + 1 :])
        return weights
