"""What an audit can be expected to cost."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from submodal._util.arrays import Floats
from submodal.audit.plans import Plan

TRIALS = 200


def expected_checks(chances: Floats, allowed: int, plans: Iterable[Plan]) -> float:
    """The mean cost of a walk over nodes with these chances of an error, in this order."""
    errors_by, size = np.cumsum(chances), len(chances)
    rng, cheapest = np.random.default_rng(0), np.full(TRIALS, max(0.0, size - allowed))
    for plan in plans:
        passed, cut, checks = np.zeros((3, TRIALS))
        for rate, count, _ in plan:
            passed += count + rng.negative_binomial(count, rate, TRIALS)
            end = np.searchsorted(errors_by, passed)
            checks, cut = checks + rate * (end - cut), end
        # The plans share their coins, so they tend to be lucky together.
        cheapest = np.minimum(cheapest, np.sort(checks + size - cut))
    return float(cheapest.mean())
