"""Which λ to try next. The rules here change how long a search takes and how far it gets, never its truth."""

import math
from collections.abc import Iterator
from fractions import Fraction

NUDGE = Fraction(4097, 4096)
TOLERANCE = 1.01
EFFORT = 250  # each time that the search has spent this many sweeps, it settles for a wider bracket
POCKET = 32  # a witness this small tends to have many twins, so the cost leaps just above its ratio


class Bracket:
    """The best Ψ so far and the least λ that failed, each with an estimate of its cost.

    Iterating yields the values to try, and each outcome is reported through ``succeed`` or ``fail``.
    """

    def __init__(self, unit: Fraction, ceiling: Fraction, funds: float, drained: float) -> None:
        """``drained`` is about the Ψ that the budget would buy if there were no pockets."""
        self.low, self.high = Fraction(0), ceiling * NUDGE
        self.low_need = self.high_need = self.work = 0.0
        self._unit, self._funds, self._drained = unit, funds, drained
        self._hint = (
            ceiling if drained >= 1.2 * ceiling else min(Fraction(0.62 * drained), ceiling) or ceiling
        )
        self._plateau = self._failed = self._bulk = False

    def succeed(self, psi: Fraction, need: float, witness: int, unlabeled: int) -> None:
        self.low, self._failed = psi, False
        self._plateau, self._bulk = witness <= POCKET, witness > unlabeled / 2
        self.low_need = self._funds if self._bulk else min(need, self._funds)

    def fail(self, lam: Fraction, need: float, hope: Fraction) -> None:
        self.high, self.high_need, self._failed = lam, max(need, self._funds * 1.01), True
        self._hint = hope if hope * 1.25 > lam else Fraction(0)

    def __iter__(self) -> Iterator[Fraction]:
        nudged = False
        while not self._is_closed():
            hint, self._hint = self._hint, Fraction(0)
            full = (
                self._failed or self.low_need >= 0.9 * self._funds or (self.low / self._unit).numerator == 1
            )
            hinted = self.low * TOLERANCE < hint
            nudged = self._plateau and full and not nudged and not hinted
            if nudged:
                self._plateau = False
                yield self.low * NUDGE
            else:
                yield self._simple(hint if hinted else self._interpolate())

    def _is_closed(self) -> bool:
        if self._bulk and self.low * TOLERANCE**2 >= self._drained:
            return True
        return self.low * TOLERANCE ** min(1 + self._bulk + self.work // EFFORT * 3, 100) >= self.high

    def _interpolate(self) -> Fraction:
        low, high, funds = self.low, self.high, self._funds
        if not low:
            return high * Fraction(min(0.95, max(0.2, funds / self.high_need)))
        if not self.high_need:
            growth = max(1.02, funds / max(self.low_need, funds / 4))
            return min(low * Fraction(growth), (low + 3 * high) / 4)
        share = min(0.7, max(0.3, (funds - self.low_need) / (self.high_need - self.low_need)))
        return low * Fraction((high / low) ** share)

    def _simple(self, guess: Fraction) -> Fraction:
        """The simplest multiple of the unit near the guess, for that is where Ψ has its plateaus."""
        reach = min(guess / 16, (self.high - self.low) / 4, (self.high - guess) / 2)
        return self._unit * _between(max(self.low, guess - reach) / self._unit, (guess + reach) / self._unit)


def _between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator strictly between two others, by continued fractions."""
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if whole == low:
        return whole + Fraction(1, math.floor(1 / (high - low)) + 1)
    return whole + 1 / _between(1 / (high - whole), 1 / (low - whole))
