"""The spine: well-connected labels that drain the bulk of the nodes."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.greedy import fill

RICH = Fraction(5, 2)  # greedy is slow where little supply is left, so it runs at this multiple of λ
BIAS = 1.1  # the extra supply swells the gains, but by more than this only where labels crowd
RESERVE = 0.2  # of the funds: more than a repair ever frees


class Spine:
    """Greedy's picks for values up to λ, until the funds are spent or half the supply is gone.

    Attributes:
        reach: About the Ψ that the picks would have if there were no pockets.
        is_even: Whether they spread over the nodes as they would at any lower λ.
    """

    def __init__(self, problem: Problem, lam: Fraction) -> None:
        self.lam, self._problem = lam, problem
        self._cover = cover = problem.solver.cover(RICH * lam, problem.labeled, problem.price)
        supply, half = cover.deficit, float(RICH * lam) * problem.unlabeled / 2
        self.nodes, gains = fill(problem, cover, problem.funds, half)
        self.work = cover.work
        self._drained = float(RICH * lam) - (supply - np.cumsum([0, *gains])) / problem.unlabeled
        self._spent = np.cumsum(np.append(0, problem.price[self.nodes]))
        bound = problem.solver.value(stranded := cover.stranded()) / max(int(stranded.sum()), 1)
        self.is_even = bool(self._drained[-1] <= BIAS * bound)
        self.reach = bound if self.is_even else Fraction(self._drained[-1])

    @cached_property
    def reserve(self) -> Picks:
        """The picks that would come next."""
        return fill(self._problem, self._cover, RESERVE * self._problem.funds)[0]

    def cost(self, lam: float) -> float:
        """About what it costs to drain λ from every node."""
        return float(np.interp(lam, self._drained, self._spent) * max(1, lam / (self._drained[-1] or lam)))
