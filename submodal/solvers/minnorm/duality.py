"""Minimisers, with proofs that they are minimal.

A base x of a submodular g has x(T) ≤ g(T) for every T, so each base bounds the minimum from below. T is
a minimiser exactly when g within T has a base with no positive entry, and g beyond T has one with no
negative entry. Wolfe's algorithm looks for each of the two. Where there is none, the orderings that it
tries have a better set as a prefix, and the proof starts again from that set.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal.solvers.minnorm.wolfe import EPSILON, Chain, Corral

RATIO_GAP = 1e-11  # the relative gap at which a least ratio counts as proved
WIDEST_GAP = 1e-6  # a relative gap that rounding keeps open beyond this is reported
SWEEPS_PER_NODE = 200  # a solve seldom takes more than 2
LINGER = 3  # a proof that has met a better set goes on for so many sweeps, as it often meets better still


class SetFunction(NamedTuple):
    """A submodular function h, with h(∅) = 0.

    ``minor(before, ground)`` is the chain of S ↦ h(before ∪ S) − h(before), on positions in ``ground``.
    """

    minor: Callable[[Ints, Ints], Chain]
    links: Floats  # a graph whose cut resembles h. It bears on the speed alone
    noise: float  # bounds the rounding error in a value of h


class Search:
    """Finds, one sweep at a time, the smallest T within ``start`` that minimises g(T) = h(T) − reward(T).

    The first sweep is along ``start``, so a good guess at the ordering is a warm start.

    Attributes:
        order, values: The latest ordering, and g of its prefixes from the empty one on.
        members, value: The best set so far, and its g.
        base: Once done, a base of g, along ``order``.
        effort: How many marginal gains it has taken.
    """

    def __init__(self, function: SetFunction, start: Ints, reward: Floats) -> None:
        self._function, self._reward = function, reward
        self.order, self.values, self.base = start, np.zeros(len(start) + 1), np.zeros(len(start))
        self.members, self.value = start[:0], 0.0
        self.tolerance, self.effort, self.done = function.noise, 0, not len(start)
        self._sides: list[_Side] = []
        self._sweeps, self._restart = 0, math.inf  # the sweep at which the proof turns to a better set
        self._gains: Floats = np.zeros(len(start))
        self._best: tuple[Ints, Floats] = start, self._gains  # the sweep that has ``members`` as a prefix

    def finish(self, sweeps: float = math.inf) -> Self:
        """Sweep until the gap is closed, or so many sweeps are spent."""
        while not self.done and self._sweeps < sweeps:
            self.step()
        return self

    def step(self) -> None:
        """Spend one sweep."""
        self._sweep()
        if length := self._improve():
            self._best = self.order, self._gains
            self.members = self.order[: length - 1]
            self._restart = min(self._restart, self._sweeps + LINGER)
        if not self._sides or (self._restart < math.inf and self._resting()) or self._sweeps >= self._restart:
            self._begin_proof()
        if self._resting():
            self._conclude()
        elif self._sweeps > SWEEPS_PER_NODE * (len(self.order) + 5):
            raise RuntimeError(
                f"the minimum-norm point on {len(self.order)} nodes did not converge; "
                "run submodal.check_gamma to see whether Γ is submodular"
            )

    def _sweep(self) -> None:
        if self._sides:
            self.effort += sum(side.advance() for side in self._sides)
            self.order = np.concatenate([side.order for side in self._sides])
            self._gains = np.concatenate([side.gains for side in self._sides])
        else:
            self._gains = self._function.minor(self.order[:0], self.order)(np.arange(len(self.order)))
            self._best, self.effort = (self.order, self._gains), len(self.order)
            self.tolerance = max(self.tolerance, 64 * EPSILON * float(np.abs(self._gains).sum()))
        self._sweeps += 1

    def _improve(self) -> int:
        """One more than the length of a prefix that beats ``members``, or 0."""
        np.cumsum(self._gains - self._reward[self.order], out=self.values[1:])
        # Each node pays a toll, which makes the smallest minimiser the only one.
        tolled = self.values + self._toll() * np.arange(len(self.values))
        length = int(tolled.argmin())
        if tolled[length] >= self.value + self._toll() * len(self.members) - self._toll() / 4:
            return 0
        self.value = float(self.values[length])
        return length + 1

    def _toll(self) -> float:
        return 2 * self.tolerance + 4 * EPSILON * float(np.abs(self.values).max())

    def _level(self) -> tuple[Floats, float]:
        """The value that a base of h must not cross at each node, and how far it may all the same."""
        return self._reward - self._toll(), self._toll() / 2

    def _begin_proof(self) -> None:
        (order, gains), length = self._best, len(self.members)
        level, grace = self._level()
        self._sides = [
            _Side(self._function, order[:0], order[:length], gains[:length], level, -1, grace),
            _Side(self._function, order[:length], order[length:], gains[length:], level, 1, grace),
        ]
        self._restart = math.inf

    def _resting(self) -> bool:
        return all(side.resting for side in self._sides)

    def _conclude(self) -> None:
        self.done = True
        self.order = np.concatenate([side.ground for side in self._sides])
        self.base = np.concatenate([side.base() for side in self._sides]) - self._reward[self.order]
        np.cumsum(self._best[1] - self._reward[self.order], out=self.values[1:])
        breach = max(side.breach for side in self._sides)
        if breach > 64 * self._level()[1] + WIDEST_GAP * float(np.abs(self._gains).mean()):
            warnings.warn(
                "rounding stopped the minimum-norm point before it proved its answer, because the values "
                "of Γ are noisy or differ too widely in size. Lower bounds and error bounds still hold",
                RuntimeWarning,
                stacklevel=2,
            )


class RatioSearch(Search):
    """Dinkelbach's method: ``members`` is nonempty and minimises h(T)/|T|, and ``value`` is that ratio."""

    def __init__(self, function: SetFunction, start: Ints) -> None:
        super().__init__(function, start, np.zeros(len(function.links)))
        self.value = math.inf

    def _improve(self) -> int:
        totals, counts = self._gains.cumsum(), np.arange(1, len(self.order) + 1)
        ratios = totals / counts
        ratios[totals + self.tolerance >= self.value * counts] = math.inf
        last = int(ratios.argmin())
        if ratios[last] == math.inf:
            return 0
        self.value = float(ratios[last])
        return last + 2

    def _level(self) -> tuple[Floats, float]:
        # A ratio of 0 needs no proof, since h is never negative.
        proved = self.value * len(self.members) <= self._function.noise
        return self._reward + self.value, math.inf if proved else max(
            RATIO_GAP * self.value, self.tolerance / 8
        )


class _Side:
    """Seeks a base x of a minor with sign·(x − level) ≥ −grace. ``gains`` are along ``ground`` at first."""

    def __init__(
        self,
        function: SetFunction,
        before: Ints,
        ground: Ints,
        gains: Floats,
        level: Floats,
        sign: int,
        grace: float,
    ) -> None:
        self._function, self._before, self.ground = function, before, ground
        self._level, self._sign, self._grace = level[ground], sign, grace
        self.order, self.gains = ground, gains
        self._margin = sign * (gains - self._level)
        self._corral: Corral | None = None  # made when needed, as many a search ends at its first sweep
        self._check()

    def advance(self) -> int:
        """Admit one more vertex, and say how many gains that took."""
        if self.resting:
            return 0
        if self._corral is None:
            self._chain = self._function.minor(self._before, self.ground)
            links = self._function.links[self.ground][:, self.ground]
            self._corral = Corral(links, self._margin, rays=self._margin.sum() > self._grace)
        order = np.lexsort((self._sign * self._corral.base, self._sign * self._corral.slope))
        self.order, self.gains = self.ground[order], self._chain(order)
        vertex = np.empty(len(order))
        vertex[order] = self.gains
        self._corral.admit(self._sign * (vertex - self._level))
        self._margin = self._corral.base
        self._check()
        return len(order)

    def base(self) -> Floats:
        """The base so far, along ``ground``."""
        return self._level + self._sign * self._margin

    def _check(self) -> None:
        self.breach = -float(self._margin.min(initial=0))
        self.resting = self.breach <= self._grace or (self._corral is not None and self._corral.stalled)
