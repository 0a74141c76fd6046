"""Which λ to try next. These rules change how long a search takes and how far it gets, never its truth."""

import math
from fractions import Fraction

from submodal.selection.rounding import simplest_between

NUDGE = Fraction(4097, 4096)  # Ψ has plateaus, and one failure just above a plateau closes the bracket
EDGE = Fraction(3, 10)  # an estimate can be far off, so it leaves this share of the bracket on either side
NARROW = 1.5  # a nudge seldom fails while the ends are further apart than this
WIDE = 16  # and beyond this the first task is to find the order of magnitude
SIMPLER = 1.5  # times the denominator. A simple ratio comes from a small set, which tends to have twins


class Bracket:
    """A λ that was reached, and one that was not, with the share of the funds that the latter costs."""

    def __init__(self, low: Fraction, high: Fraction, unit: Fraction) -> None:
        self.low, self.high, self.share, self._unit = low, high, math.inf, unit
        self._nudged = False

    @property
    def estimate(self) -> Fraction:
        """Where the funds run out if the cost is in proportion to λ. At least half of ``high``."""
        return self.high / Fraction(min(self.share, 2))

    def record(self, lam: Fraction, share: float, psi: Fraction) -> None:
        """Note an attempt at λ, after which the best Ψ is ``psi``."""
        if share > 1:
            self.high, self.share = lam, share
        else:
            self.low = max(lam, psi)  # rounding may leave Ψ a hair below λ

    def guess(self) -> Fraction:
        """A simple multiple of the unit near the estimate, for Ψ has its plateaus at simple ones."""
        low, high = self.low / self._unit, self.high / self._unit
        if high > WIDE * low:
            return self.low * 2 ** (int(high / low).bit_length() // 2)
        simplest = simplest_between(low, high)
        plateau = low.denominator < simplest.denominator / Fraction(SIMPLER) and high / low < NARROW
        self._nudged = plateau and not self._nudged
        if self._nudged:
            return self.low * NUDGE
        edge = EDGE * (high - low)
        aim = min(max(self.estimate / self._unit, low + edge), high - edge)
        near = simplest_between(aim - edge / 2, aim + edge / 2)
        return self._unit * (simplest if 2 * simplest.denominator <= near.denominator else near)
