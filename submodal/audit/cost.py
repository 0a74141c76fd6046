"""What an audit can be expected to cost."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from submodal._util.arrays import Floats
from submodal.audit.doubt import chances
from submodal.audit.hypergeometric import upper
from submodal.audit.marks import FREE
from submodal.audit.plans import Plan, plans
from submodal.audit.sample import Sample
from submodal.audit.state import Setup, risk_of
from submodal.audit.walk import Walk

TRIALS = 200
CURVE_POINTS = 16


def expected_checks(setup: Setup, design: Sample | Walk) -> int | None:
    """The checks that were asked, and those that are likely to follow."""
    spent = len(design.marks.order) - int(design.marks.total()[FREE])
    if isinstance(design, Sample):
        return spent + len(design.needed(design.checks))
    drawn, others = design.need()
    least = spent + len(drawn) + others
    if design.met() or (design.arranged and not len(drawn) and (others or design.done())):
        return least
    if not any(setup.plans):  # the target is too small for a sample to prove anything
        return max(least, len(design.marks.order) - design.allowed)
    if (chance := chances(setup.subject, design.marks)) is None:
        return None
    walked = chance[: len(chance) - design.pilot]
    return max(least, design.pilot + round(mean_cost(walked, design.allowed, setup.plans)))


def curves(setup: Setup, design: Sample | Walk) -> Iterator[tuple[str, int, float]]:
    """Each kind of audit, with a number of checks and the share of errors that it would likely guarantee."""
    subject, risk, size = setup.subject, risk_of(setup.level), len(design.marks.order)
    if (chance := chances(subject, design.marks)) is None:
        raise ValueError("costs are foretold from scores between 0 and 1, or from answers; tell some first")
    if not size:
        return
    for checks in np.unique(np.geomspace(min(30, size), size, 2 * CURVE_POINTS).round().astype(int)).tolist():
        hits = round(chance.mean() * checks)
        yield "sample", checks, (upper(hits, checks, size, risk) - hits) / subject.size
    if isinstance(design, Sample) and subject.scores is not None:
        chance = chance[np.argsort(-subject.scores[design.marks.order], kind="stable")]
    loosest = min(size, 1.5 * chance.sum() + 0.02 * size)  # a little beyond what needs no correcting
    for allowed in np.unique((np.linspace(0, 1, CURVE_POINTS) ** 2 * loosest).astype(int))[::-1].tolist():
        yield "target", round(mean_cost(chance, allowed, plans(allowed, float(risk)))), allowed / subject.size


def mean_cost(chance: Floats, allowed: int, walks: Iterable[Plan]) -> float:
    """Of a walk over nodes with these chances of an error, in this order."""
    errors_by, size = np.cumsum(chance), len(chance)
    rng, cheapest = np.random.default_rng(0), np.full(TRIALS, max(0.0, size - allowed))
    for plan in walks:
        passed, cut, checks = np.zeros((3, TRIALS))
        for rate, count, _ in plan:
            passed += count + rng.negative_binomial(count, rate, TRIALS)
            end = np.searchsorted(errors_by, passed).astype(float)
            checks, cut = checks + rate * (end - cut), end
        # The plans share their coins, so they tend to be lucky together.
        cheapest = np.minimum(cheapest, np.sort(checks + size - cut))
    return float(cheapest.mean())
