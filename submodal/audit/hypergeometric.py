"""Exact limits on how many of a population are hits, from a sample drawn without replacement."""

import math
from bisect import bisect_left
from fractions import Fraction

import numpy as np
from scipy.special import gammaln

ROUNDING = 1e-6  # relative; above the error of the logarithms for up to 20 million nodes
EXACT_DRAWS = 1000  # up to here, whole numbers decide a near tie; beyond, it goes to the wider limit


def upper(hits: int, drawn: int, size: int, risk: Fraction) -> int:
    """The largest total under which so few hits have a chance above ``risk``."""
    totals = range(hits, size - (drawn - hits) + 1)
    return hits + bisect_left(totals, True, key=lambda total: _too_few(hits, drawn, size, total, risk)) - 1


def lower(hits: int, drawn: int, size: int, risk: Fraction) -> int:
    """The smallest total under which so many hits have a chance above ``risk``."""
    return size - upper(drawn - hits, drawn, size, risk)


def draws_needed(size: int, margin: float, rate: float, risk: Fraction) -> int:
    """Draws after which the upper limit is at most ``margin`` above a share of hits of ``rate``."""

    def enough(drawn: int) -> bool:
        hits = math.ceil(rate * drawn)
        return upper(hits, drawn, size, risk) <= (hits / drawn + margin) * size

    return 1 + bisect_left(range(1, size), True, key=enough)


def _too_few(hits: int, drawn: int, size: int, total: int, risk: Fraction) -> bool:
    """Whether the chance of at most this many hits is within the risk."""
    fewest = max(0, drawn - (size - total))
    counts = np.arange(fewest, hits + 1.0)
    ways = _log_choose(total, counts) + _log_choose(size - total, drawn - counts)
    ratio = np.exp(ways - _log_choose(size, drawn)).sum() / float(risk)
    if abs(ratio - 1) > ROUNDING or drawn > EXACT_DRAWS:
        return bool(ratio < 1 - ROUNDING)
    exact = sum(math.comb(total, k) * math.comb(size - total, drawn - k) for k in range(fewest, hits + 1))
    return exact <= risk * math.comb(size, drawn)


def _log_choose(n: int, k: np.ndarray | int) -> np.ndarray:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
