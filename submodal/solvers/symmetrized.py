"""Γ(T) = f(T) + f(V∖T) − f(V) − f(∅), for an f that gives all its gains along an ordering at once."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from submodal.arrays import Floats, Ints
from submodal.solvers.general import GeneralSolver
from submodal.solvers.wolfe import EPSILON, Chain


class SymmetrizedSolver(GeneralSolver):
    """``gains`` is the chain of a monotone f, and each gain is a sum of at most ``terms`` floats."""

    def __init__(self, gains: Chain, size: int, terms: int) -> None:
        self.size, self._gains, self._terms = size, gains, terms

    @cached_property
    def noise(self) -> float:
        whole = float(self._gains(np.arange(self.size)).sum())
        return 8 * EPSILON * whole * (self._terms + self.size) ** 0.5

    def marginals(self, order: Ints) -> Floats:
        """What a node adds to f(T), less what it takes from f(V∖T): one pass each way."""
        rest = np.ones(self.size, dtype=bool)
        rest[order] = False
        backward = self._gains(np.concatenate((np.flatnonzero(rest), order[::-1])))
        return self._gains(np.ascontiguousarray(order, dtype=np.int64)) - backward[::-1][: len(order)]
