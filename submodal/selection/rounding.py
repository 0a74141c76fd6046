"""Room for rounding in a budget, and the simplest fraction in a range."""

import math
from fractions import Fraction

COST_TOLERANCE = 1e-12


def with_room(budget: float) -> float:
    """A little more than the budget: three labels at 0.1 fit 0.3, although their float sum is above it."""
    return budget * (1 + COST_TOLERANCE)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator strictly between two others, by continued fractions."""
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if whole == low:
        return whole + Fraction(1, math.floor(1 / (high - low)) + 1)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))
