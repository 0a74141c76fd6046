"""How often a walk checks, and how many errors it may see. docs/mathematics.md has the proof.

A plan depends on the allowed errors and the risk alone, never on the prediction.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, gammaln

from submodal._util.arrays import Floats

# The rates of the full plan, times the square root of the allowed errors. They rise because errors
# thicken along the walk, and a check that finds one also puts it right. A third more or less changes the
# cost by under one check in a hundred nodes.
RAMP = tuple(np.linspace(1.0, 4.5, 8).tolist())
# The limit of a stage is the mean of the slips, which grows as their number, plus a margin, which grows
# as its root. This power lies between, so that each rate covers about as many errors.
SLICE_POWER = 0.75
# Short plans pass a prediction that is far better than its target. Together they take this share of the risk.
SHORT_SHARE = 0.1
SHORT_COUNTS = (2, 8, 32, 128)
ROUNDING = 1e-7  # taken off the risk; far more than the error in a sum of probabilities


class Stage(NamedTuple):
    """Check each node with chance ``rate``, until ``count`` more errors are seen.

    Except with the plan's risk, at most ``limit`` errors have slipped through by then.
    """

    rate: float
    count: int  # type: ignore[assignment]
    limit: int


Plan = tuple[Stage, ...]


@lru_cache(maxsize=64)
def plans(allowed: int, risk: float) -> tuple[Plan, ...]:
    """The short plans and then the full one. Their risks add up to ``risk`` at most."""
    if not (full := _full(allowed, risk * (1 - SHORT_SHARE))):
        return (_full(allowed, risk),)
    for number in range(len(SHORT_COUNTS), 0, -1):
        short = [_short(allowed, risk * SHORT_SHARE / number, count) for count in SHORT_COUNTS[:number]]
        if 2 * short[-1][0].rate <= full[0].rate:  # a dearer one would save too little
            return (*short, full)
    return (_full(allowed, risk),)


def _short(allowed: int, risk: float, count: int) -> Plan:
    rate = float(betaincinv(count, allowed + 1, min(1.0, 1 - risk + ROUNDING)))
    return (Stage(rate, count, allowed),)


def _full(allowed: int, risk: float) -> Plan:
    """Each rate takes a slice of the allowed errors, and sees as many errors as fit in it."""
    stages = []
    slipped: Floats = np.ones(1)  # the law of the errors that have slipped through
    for step, steepness in enumerate(RAMP if allowed else (), 1):
        rate, limit = (
            -math.expm1(-steepness / math.sqrt(allowed)),
            int(allowed * (step / len(RAMP)) ** SLICE_POWER),
        )
        if count := _most_seen(slipped, rate, limit, risk):
            stages.append(Stage(rate, count, limit))
            slipped = _added(slipped, _slips(count, rate, allowed))
    return tuple(stages)


def _most_seen(slipped: Floats, rate: float, limit: int, risk: float) -> int:
    """The most errors to see at this rate, if those that slip through are to stay within the limit."""
    room = np.cumsum(np.pad(slipped, (0, limit))[: limit + 1])[::-1]
    counts = range(1, 2 * math.ceil((limit + 1) * rate / (1 - rate)))  # up to twice the mean
    return bisect_left(
        counts, True, key=lambda count: 1 - float(_slips(count, rate, limit) @ room) > risk - ROUNDING
    )


def _slips(count: int, rate: float, most: int) -> Floats:
    """The negative binomial law: the chance that 0, 1, ... ``most`` errors pass before ``count`` are seen."""
    missed = np.arange(most + 1.0)
    ways = gammaln(missed + count) - gammaln(missed + 1) - gammaln(count)
    return np.exp(ways + count * math.log(rate) + missed * math.log1p(-rate))


def _added(first: Floats, second: Floats) -> Floats:
    """The law of a sum, as far as the second law is given."""
    size = 1 << (len(first) + len(second)).bit_length()
    return np.fft.irfft(np.fft.rfft(first, size) * np.fft.rfft(second, size), size)[: len(second)]
