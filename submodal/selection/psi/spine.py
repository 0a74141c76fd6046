"""The spine: well-connected labels that drain the bulk of the nodes. They are the search's first picks."""

from fractions import Fraction

import numpy as np

from submodal._util.arrays import Mask
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.greedy import fill

RICH = Fraction(5, 2)  # greedy is slow where little supply is left, so it runs at this multiple of λ
BIAS = 1.1  # the extra supply swells the gains, but by more than this only where labels crowd


class Spine:
    """Greedy's picks for values up to λ, until the funds are spent or half the supply is gone.

    Attributes:
        reach: About the Ψ that the picks would have if there were no pockets.
        is_even: Whether they spread over the nodes as they would at any lower λ.
    """

    def __init__(self, problem: Problem, lam: Fraction) -> None:
        self._problem = problem
        self._cover = cover = problem.solver.cover(RICH * lam, problem.labeled, problem.price)
        supply, half = cover.deficit, float(RICH * lam) * problem.unlabeled / 2
        self.nodes, gains = fill(problem, cover, problem.funds, half)
        self.work = cover.work
        self._drained = float(RICH * lam) - (supply - np.cumsum([0, *gains])) / problem.unlabeled
        bound = ratio(problem, cover.stranded())
        self.is_even = bool(self._drained[-1] <= BIAS * bound)
        self.reach = bound if self.is_even else Fraction(self._drained[-1])

    def more(self, funds: float) -> Picks:
        """The picks that would come next."""
        return fill(self._problem, self._cover, funds)[0]

    def needed(self, lam: Fraction) -> Picks:
        """About the picks that it takes to drain λ from every node."""
        return self.nodes[: np.searchsorted(self._drained, float(lam))]


def ratio(problem: Problem, nodes: Mask) -> Fraction:
    """Γ(T)/|T|, and 0 for no nodes."""
    return problem.solver.value(nodes) / max(int(nodes.sum()), 1)
