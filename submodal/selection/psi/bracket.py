"""Which λ to try next. These rules change how long a search takes and how far it gets, never its truth."""

from fractions import Fraction

NUDGE = Fraction(4097, 4096)  # Ψ has plateaus, and a failure just above one ends the search
SIMPLE = 100  # a ratio with no greater denominator comes from a small set, which tends to have many twins
STRIDE = 1.01  # past the value that the cost so far predicts, so that the search does not creep
EDGE = 0.3  # an estimate can be far off, so each guess leaves this share of the bracket on either side


class Bracket:
    """The best Ψ so far and the least λ that failed, each with about what it costs, if that is known."""

    def __init__(self, low: Fraction, high: Fraction, funds: float, unit: Fraction) -> None:
        self.low, self.high, self._funds, self._unit = low, high, funds, unit
        self.low_cost, self._high_cost = funds if low else 0.0, 0.0
        self._failed = self._nudged = False

    def record(self, lam: Fraction, cost: float, psi: Fraction) -> None:
        """Note an attempt at λ, after which the best Ψ is ``psi``."""
        self.low, self._failed = (
            psi,
            float(psi) < float(lam) * (1 - 1e-9),
        )  # rounding may leave Ψ a hair below
        if self._failed:
            self.high, self._high_cost = lam, max(cost, self._funds * STRIDE)
        else:
            self.low_cost = min(cost, self._funds)

    def guess(self) -> Fraction:
        low, high, funds = self.low, self.high, self._funds
        if not low:
            return high
        full = self.low_cost * STRIDE >= funds
        plateau = self._failed and self.low_cost > 0 and (low / self._unit).denominator <= SIMPLE
        self._nudged = not self._nudged and (full or plateau)
        if self._nudged:
            return self._simple(low * NUDGE, low * (NUDGE - 1))
        share = 0.5
        if self.low_cost and self._high_cost:
            share = min(max((funds - self.low_cost) / (self._high_cost - self.low_cost), EDGE), 1 - EDGE)
        guess = low + (high - low) * Fraction(share)
        if self.low_cost and not self._high_cost:
            guess = min(guess, low * Fraction(STRIDE * funds / self.low_cost))
        return self._simple(guess, min(guess - low, high - guess))

    def _simple(self, guess: Fraction, room: Fraction) -> Fraction:
        """A simple multiple of the unit well within ``room`` of the guess, for there Ψ has its plateaus."""
        denominator = 1
        while (
            abs((simple := (guess / self._unit).limit_denominator(denominator) * self._unit) - guess)
            > room / 4
        ):
            denominator *= 2
        return simple
