"""How real weights become the integers of the flow kernel."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats
from submodal._util.jit import kernel
from submodal.solvers.flow.residual import FLOW_LIMIT

# The relative error of a sum of float weights, with room for merged parallel edges.
SUM_ERROR = Fraction(1, 2**40)


class Units(NamedTuple):
    """A weight w is ⌊w·scale⌋·factor units, and λ is ``supply`` units. Both round down."""

    scale: float  # a power of two, so that the product is exact
    factor: int
    supply: int
    exact: bool

    @property
    def unit(self) -> Fraction:
        return 1 / (Fraction(self.scale) * self.factor)


def aim_within_reach(grain: float, lam: Fraction) -> Fraction:
    """Float weights can miss a tie such as 3 × 0.1 = 0.3 by a hair, so they aim a hair lower."""
    return lam if grain else lam * (1 - 64 * SUM_ERROR)


def choose_units(grain: float, lam: Fraction, most: Fraction, limit: int = FLOW_LIMIT) -> Units:
    """Units in which a flow of ``most`` stays within ``limit``: exact ones, if any are coarse enough."""
    if grain:
        supply = lam / Fraction(grain)
        if max(most / Fraction(grain), Fraction(1)) * supply.denominator <= limit:
            return Units(1 / grain, supply.denominator, supply.numerator, True)
    room = limit / (most or Fraction(1))
    exponent = min(room.numerator.bit_length() - room.denominator.bit_length() - 1, 1023)
    return Units(2.0**exponent, 1, math.floor(lam * Fraction(2) ** exponent), False)


@kernel
def common_grain(weights: Floats) -> float:
    """The greatest power of two that divides every finite weight, or 0 if their sums can round."""
    total = 0.0
    for weight in weights:
        total += weight if weight < np.inf else 0.0
    if total == 0:
        return 1.0
    finest = 2.0 ** (math.frexp(total)[1] - 53)
    if finest < 1e-300:
        return 0.0
    bits, scale = np.int64(0), 1 / finest
    for weight in weights:
        if 0 < weight < np.inf:
            steps = np.int64(weight * scale)
            if steps * finest != weight:
                return 0.0
            bits |= steps
    return finest * (bits & -bits)
