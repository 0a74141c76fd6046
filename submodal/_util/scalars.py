"""Checks and conversions for the numbers that users pass."""

import math
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, cast

SIMPLE_DENOMINATOR = 10**7
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over the fractions


def nonnegative(value: Any, name: str) -> Any:
    """The value itself, if it is a finite number that is not negative."""
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number, 0 or more; got {value!r}")
    return value


def proportion(value: Any, name: str) -> Any:
    """The value itself, if it is a number from 0 to 1."""
    if nonnegative(value, name) > 1:
        raise ValueError(f"{name} must be between 0 and 1; got {value!r}")
    return value


def whole(value: Any, name: str, least: int = 0) -> int:
    """The value as an int, if it is a whole number of at least ``least``."""
    if not isinstance(value, Real) or not least <= float(value) < math.inf or float(value) % 1:
        raise ValueError(f"{name} must be a whole number, {least} or more; got {value!r}")
    return int(cast(float, value))


def simplest(value: Any) -> Fraction:
    """The fraction that a person means by a number: 1/10 by 0.1, and 1/3 by ``1 / 3``."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    binary = Fraction(float(value))
    simple = binary.limit_denominator(SIMPLE_DENOMINATOR)
    return simple if float(simple) == float(value) else binary
