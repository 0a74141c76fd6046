"""Minimisers, and proofs that they are minimal, read off the bases that Wolfe's algorithm visits.

A base x of g has x(T) ≤ g(T) for every T. So each base gives a lower bound, each prefix of an
ordering gives an upper bound, and the work is done when the two meet.
"""

from __future__ import annotations

import math
import warnings

import numpy as np

from submodal.arrays import Floats, Ints
from submodal.solvers.wolfe import EPSILON, Chain, descend

RATIO_GAP = 1e-10  # the relative gap at which a least ratio counts as proved
WIDEST_GAP = 1e-6  # a relative gap that rounding keeps open beyond this is reported


class Search:
    """Finds, one sweep at a time, the smallest T that minimises g(T), where g(∅) = 0.

    Attributes:
        order, values: The latest ordering, and g of its prefixes from the empty one on.
        members, value: The best set so far, and its g.
        lower: A lower bound on g, but for the noise in the chain.
    """

    def __init__(self, chain: Chain, start: Ints, noise: float) -> None:
        self._sweeps, self._noise = descend(chain, start), noise
        self.order, self.values = start, np.zeros(len(start) + 1)
        self.members, self.value = start[:0], 0.0
        self.lower, self.tolerance = -math.inf if len(start) else 0.0, noise
        self.base: Floats = np.zeros(len(start))
        self.done = not len(start)

    def step(self) -> None:
        """Spend one sweep."""
        sweep = next(self._sweeps, None)
        if sweep is None:
            self.done = True
            report_gap(self.value - self.lower, self.tolerance, float(np.abs(self.values).max()))
            return
        self.order, gains, self.base = sweep
        np.cumsum(gains, out=self.values[1:])
        self.tolerance = max(self.tolerance, 256 * EPSILON * float(np.abs(gains).sum()))
        self.lower = float(np.minimum(self.base, 0).sum())
        length = int((self.values <= self.values.min() + self.tolerance).argmax())
        value = float(self.values[length])
        if value < self.value + (self.tolerance if length < len(self.members) else -self.tolerance):
            self.members, self.value = self.order[:length], value
        # A node whose share of the base lies below minus the gap is in every minimiser.
        if self.value - self.lower <= self.tolerance:
            self.done = bool((self.base[self.members] < -self.tolerance).all())

    def finish(self) -> Search:
        """Sweep until the gap is closed."""
        while not self.done:
            self.step()
        return self


def least_ratio(chain: Chain, size: int, noise: float) -> tuple[Ints, float]:
    """A nonempty T that minimises g(T)/|T| for a nonnegative g, and a lower bound on that ratio."""
    counts = np.arange(1.0, size + 1)
    members, value, lower = np.arange(size), math.inf, 0.0
    for order, gains, base in descend(chain, members):
        totals = gains.cumsum()
        ratios = totals / counts
        last = int(ratios.argmin())
        if ratios[last] < value * (1 - RATIO_GAP):
            members, value = order[: last + 1], float(ratios[last])
        lower = max(lower, float(base.min()))
        if value * len(members) <= noise or value - lower <= RATIO_GAP * value:
            return members, lower
    report_gap(value - lower, 0.0, value)
    return members, lower


def report_gap(gap: float, tolerance: float, scale: float) -> None:
    """Warn if rounding stopped a solve while its gap was still wide."""
    if gap > tolerance + WIDEST_GAP * scale:
        warnings.warn(
            "rounding stopped the minimum-norm point before it proved its answer, because the values of Γ "
            "are noisy or differ too widely in size. Lower bounds and error bounds still hold",
            RuntimeWarning,
            stacklevel=2,
        )
