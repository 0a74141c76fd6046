"""Bounds on the total absolute error of real values.

Each level t cuts the nodes into those above it and the rest. A node whose value is off by d is on the
wrong side for a range of levels of length d. So the bounds for two classes integrate to these.
"""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from submodal._util.arrays import Floats, Mask
from submodal._util.scalars import nonnegative
from submodal.bounds.frontier import ROUNDING, Frontier, Term
from submodal.solvers.interface import Solver

STEP = Fraction(1, 2**30)  # of a node. The mean number that are on the wrong side is rounded up to this
BANDS = 8  # of levels. Each costs one cut, and shows some variation that the known values force


def variation(solver: Solver, values: Floats) -> float:
    """The Lovász extension of Γ: the integral over t of Γ({v : values[v] > t})."""
    order = np.argsort(-values, kind="stable")
    return max(0.0, math.fsum(np.cumsum(solver.marginals(order))[:-1] * -np.diff(values[order])))


def total_error(solver: Solver, guess: Floats, given: Mask, assumed: float, between: Any) -> float:
    """The most Σ|y − guess| if y agrees on ``given``, varies by at most ``assumed`` and is ``between``."""
    allowed = Fraction(float(nonnegative(assumed, "variation"))) * (1 + ROUNDING)
    limits = None if between is None else _limits(between, guess[given])
    slack = _slack(solver) * Fraction(float(np.ptp(guess)))
    if allowed + slack < (least := _least_variation(solver, guess, given)):
        raise ValueError(
            f"variation={float(assumed):.12g} contradicts the known values: whatever keeps them has a "
            f"variation of at least {float(least):.12g}. Pass a larger one"
        )
    if given.all():
        return 0.0
    allowed += Fraction(variation(solver, guess)) * (1 + ROUNDING) + slack
    psi = solver.least_ratio(~given).lower
    bound = allowed / psi if psi > 0 else math.inf
    if limits is not None:
        low, high = min(limits[0], guess.min()), max(limits[1], guess.max())
        farthest = np.maximum(guess - limits[0], limits[1] - guess)[~given]
        bound = min(bound, Fraction(math.fsum(farthest)) * (1 + ROUNDING))
        if span := Fraction(high) - Fraction(low):
            profile = Frontier(solver, [Term.anywhere(~given)], per_error=STEP)
            bound = min(bound, span * STEP * (1 + profile.errors(allowed / span, solver.size // STEP)))
    return float(bound)


def _limits(between: Any, known: Floats) -> tuple[float, float]:
    pair = tuple(between) if np.iterable(between) else ()
    if len(pair) != 2 or not all(isinstance(end, Real) and math.isfinite(end) for end in pair):
        raise ValueError(f"between must be the lowest and the highest possible value; got {between!r}")
    if not pair[0] <= known.min() <= known.max() <= pair[1]:
        raise ValueError(
            f"between={between!r} must hold the known values, {known.min():g} to {known.max():g}"
        )
    return float(pair[0]), float(pair[1])


def _slack(solver: Solver) -> Fraction:
    """How far a running sum of marginal gains can be from Γ. The gains cancel, so this is not relative."""
    if solver.exact:
        return Fraction(0)
    singles = abs(solver.removal_gains(np.arange(solver.size))).sum()
    return Fraction(solver.size * (solver.noise + 2 * np.finfo(float).eps * singles))


def _least_variation(solver: Solver, values: Floats, given: Mask) -> Fraction:
    """A lower bound: any level between two known values parts those above both from those below both."""
    levels = np.unique(values[given])
    levels = levels[np.unique(np.linspace(0, len(levels) - 1, BANDS + 1).round().astype(int))]
    least, signs = Fraction(0), np.zeros(solver.size, np.int8)
    for low, high in pairwise(levels.tolist()):
        cut = solver.minimize(Fraction(0), signs, given & (values >= high), given & (values <= low))
        least += (Fraction(high) - Fraction(low)) * cut.lower
    return least
