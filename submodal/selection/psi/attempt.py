"""Reaching one λ within a budget.

Labels do two jobs. A few well-connected ones, the spine, drain the bulk of the nodes, and each weakly
attached pocket needs a patch of its own. Plain greedy is slow where the bulk is almost drained, and
wastes labels because it fixes the spine first. So the patches are found beside a generous spine, which
is quick, and then the spine is chosen again to suit them.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Mask
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.greedy import greedy, prune

GENEROUS = 1.4  # a spine that could drain this multiple of λ leaves only the pockets stranded
# Estimates, as shares of the funds. Only between them is a fitted spine worth its time.
EASY, HOPELESS = 0.9, 1.15
REFIT = Fraction(21, 20)  # a spine is fitted this far above λ, which spares greedy its slowest steps
FITTED = 1.04  # and only until it drains this much, for the last of its supply is the dearest to collect
STALE = 1.12  # a spine fitted further above λ than this is fitted again
BULK = 0.2  # a stranded set with this share of the nodes is no pocket


class Spine:
    """Greedy's picks at a λ too high to reach, where supply is plentiful and each pick is quick."""

    def __init__(self, problem: Problem, lam: Fraction, pinned: Picks, enough: float = math.inf) -> None:
        """Extend ``pinned`` until the funds run out, or the picks could drain ``enough``."""
        cover = problem.solver.cover(lam, problem.known(pinned), problem.price)
        self.lam = lam
        self.nodes: Picks = []
        drained = [float(lam) - cover.deficit / problem.unlabeled]
        for node, gain in greedy(problem, cover, problem.funds - problem.cost(pinned)):
            self.nodes.append(node)
            drained.append(drained[-1] + gain / problem.unlabeled)
            if drained[-1] >= enough:
                break
        self.drained = np.array(drained)  # for each prefix, about the λ that it can drain from the bulk
        self._spent = np.cumsum([0, *problem.price[self.nodes]])
        self.work = cover.work

    def prefix(self, lam: float) -> Picks:
        return self.nodes[: np.searchsorted(self.drained, lam)]

    def cost(self, lam: float) -> float:
        """About what it costs to drain λ from the bulk."""
        return float(np.interp(lam, self.drained, self._spent) * max(1, lam / (self.drained[-1] or lam)))


class Attempt(NamedTuple):
    picks: Picks  # within the funds
    need: float  # about what λ costs
    hope: Fraction  # λ if the picks reach it. Otherwise a bound on their Ψ, or 0 if they are no use


class Attempts:
    """Attempts at one problem. They share their spines."""

    def __init__(self, problem: Problem, spine: Spine) -> None:
        self._problem, self._spine = problem, spine
        self._fitted: Spine | None = None
        self.work = 0.0  # on fitting

    def __call__(self, lam: Fraction) -> Attempt:
        problem, spine, fitted = self._problem, self._spine, self._fitted
        seeds, bulk_cost = spine.prefix(float(lam) * GENEROUS), spine.cost(float(lam))
        pockets = stranded(problem, lam, seeds)
        if is_bulk(problem, pockets) and problem.is_spent(seeds):  # no spine is generous at this λ
            return self._fit(lam, [])
        pinned, need, hope = patch(
            problem, lam, pockets, min(problem.funds, HOPELESS * problem.funds - bulk_cost)
        )
        if not hope:
            return Attempt([], need + bulk_cost, hope)
        if problem.cost(seeds + pinned) <= problem.funds:
            return Attempt(problem.afford(spine.nodes, seeds + pinned), need + bulk_cost, lam)
        if fitted is not None and lam <= fitted.lam <= lam * STALE:
            attempt = self._assemble(lam, pinned, fitted)
            if attempt.hope == lam or need + fitted.cost(float(lam)) > problem.funds:
                return attempt
        elif need + bulk_cost < EASY * problem.funds:
            attempt = self._assemble(lam, pinned, spine)
            if attempt.hope == lam:
                return attempt
        return self._fit(lam, pinned)

    def _fit(self, lam: Fraction, pinned: Picks) -> Attempt:
        self._fitted = Spine(self._problem, lam * REFIT, pinned, float(lam) * FITTED)
        self.work += self._fitted.work
        return self._assemble(lam, pinned, self._fitted)

    def _assemble(self, lam: Fraction, pinned: Picks, spine: Spine) -> Attempt:
        """Fill the budget from a spine, and patch the pockets that its shortened tail lays bare."""
        problem = self._problem
        while True:
            picks = problem.afford(spine.nodes + self._spine.nodes, pinned)
            pockets = stranded(problem, lam, picks)
            if not pockets.any():
                return Attempt(picks, problem.cost(pinned) + spine.cost(float(lam)), lam)
            if is_bulk(problem, pockets):
                size = int(np.count_nonzero(pockets))
                ratio = min(problem.solver.value(pockets) / size, lam * (1 - Fraction(1, 2**20)))
                return Attempt(picks, problem.funds + self._spine.cost(1.5 * float(lam - ratio)), ratio)
            more, need, hope = patch(problem, lam, pockets, problem.funds - problem.cost(pinned))
            if not hope:
                return Attempt([], problem.funds + need, hope)
            pinned = pinned + more


def stranded(problem: Problem, lam: Fraction, picks: Picks) -> Mask:
    """The nodes that still fall short of λ once these are bought."""
    known = problem.known(picks)
    return problem.solver.cover(lam, known, np.full(len(known), math.inf)).stranded()


def is_bulk(problem: Problem, nodes: Mask) -> bool:
    return bool(np.count_nonzero(nodes) > BULK * problem.unlabeled)


def patch(problem: Problem, lam: Fraction, pockets: Mask, funds: float) -> Attempt:
    """Greedy and pruning within a stranded set, whose deficit does not depend on the other nodes."""
    if not pockets.any():
        return Attempt([], 0.0, lam)
    price = np.where(pockets & (problem.price <= funds), problem.price, math.inf)
    cover = problem.solver.cover(lam, ~pockets, price)
    picks, spent = [], 0.0
    for node, gain in greedy(problem, cover, 1e300):
        picks.append(node)
        spent += problem.price[node]
        # Gains only fall, so the rest costs at least this. Pruning may win a tenth back.
        rest = cover.deficit / gain * problem.price[node] if gain else math.inf
        if spent + rest > 1.1 * funds + problem.price[node]:
            return Attempt([], spent + 1.5 * rest, Fraction(0))
    if cover.deficit:
        return Attempt([], 2 * problem.funds, Fraction(0))
    picks = prune(cover, picks, 3 * cover.work + 10)
    need = problem.cost(picks)
    return Attempt(picks, need, lam) if need <= funds else Attempt([], need, Fraction(0))
