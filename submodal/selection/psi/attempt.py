"""Reaching one λ within a budget: by repairing the latest picks, or by greedy afresh.

Labels do two jobs. Most of them drain the bulk of the nodes, and each weakly attached pocket needs a patch
of its own. Greedy is quick in pockets, and slow where the bulk is almost drained.
"""

import math
from fractions import Fraction

import numpy as np

from submodal._util.arrays import Mask
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.greedy import fill, prune, squeeze
from submodal.selection.psi.spine import Spine, ratio

EFFORT = 2.5e9  # visits to a node or an edge. A hundredth of them is worth a hundredth of Ψ
NEAR, FAR = 1.01, 1.1  # moving idle labels is worth a flow if Ψ falls short by a factor between these
RESERVE = 0.2  # of the funds: more than idle labels ever hold
ALMOST = 1.02  # of the funds, and one label. Swapping never saves more


class Attempts:
    """Attempts at one problem, and the best picks so far. Each returns the share of the funds that λ costs.

    Attributes:
        top: About the most that Ψ can be.
        is_bulk: Whether the set that attains Ψ holds most of the nodes.
    """

    def __init__(self, problem: Problem, spine: Spine, top: Fraction) -> None:
        self._problem, self._spine, self.top = problem, spine, top
        self.work, self.psi, self.is_bulk = spine.work, Fraction(0), False
        picks, stranded = problem.afford(spine.nodes), None
        if not np.bincount(problem.component, problem.known(picks)).all():
            picks = problem.afford(spine.nodes, problem.footholds)
        elif spine.is_even:
            picks, stranded = self._balance(top, picks)
        self.picks = self._latest = picks
        self.offer(picks, stranded)

    def repair(self, lam: Fraction) -> float:
        """Patch the latest picks, and drop those that the bulk can spare. It fails if the bulk is short."""
        problem, old = self._problem, self._latest
        cover = problem.solver.cover(lam, problem.known(old), problem.price)
        share = math.inf
        if not self._is_most(cover.stranded()):
            new = fill(problem, cover, problem.funds)[0]
            if not cover.deficit:
                picks = new + prune(problem, cover, old, funds=problem.funds - problem.cost(new))
                share = self._judge(picks)
        self.work += cover.work
        return share

    def afresh(self, lam: Fraction, sweeps: float) -> float:
        """Plain greedy and pruning, and so many sweeps of swapping if those almost fit."""
        problem, share = self._problem, math.inf
        cover = problem.solver.cover(lam, problem.labeled, problem.price)
        picks = fill(problem, cover, 2 * problem.funds)[0]
        if not cover.deficit:
            self._latest = picks = prune(problem, cover, picks, funds=problem.funds)
            if (
                sweeps
                and problem.funds < problem.cost(picks) <= ALMOST * problem.funds + problem.price[picks].max()
            ):
                fewer = squeeze(problem, cover, picks, problem.funds, cover.work + sweeps)
                picks = picks if cover.deficit else fewer
            share = self._judge(picks)
        self.work += cover.work
        return share

    def offer(self, picks: Picks, stranded: Mask | None = None) -> None:
        """Keep these picks if they are the best so far. Their Ψ is attained within what they strand."""
        within = stranded if stranded is not None and stranded.any() else ~self._problem.known(picks)
        least = self._problem.solver.least_ratio(within)
        self.work += least.work
        if least.value > self.psi:
            self.picks, self.psi, self.is_bulk = picks, least.value, self._is_most(least.members)

    def worth(self, sweeps: float) -> float:
        """The share of Ψ that so many sweeps must gain to be worth their time."""
        return sweeps * (self._problem.solver.size + self._problem.solver.affinity().nnz) / EFFORT

    def _judge(self, picks: Picks) -> float:
        share = self._problem.cost(picks) / self._problem.funds
        if share <= 1:
            self._latest = self._problem.afford(self._spine.nodes, picks)
            self.offer(self._latest)
        return share

    def _balance(self, lam: Fraction, picks: Picks) -> tuple[Picks, Mask]:
        """The picks with the idle ones moved to where supply is stranded, and what they then strand."""
        problem = self._problem
        cover = problem.solver.cover(lam, problem.known(picks), problem.price)
        stranded = cover.stranded()
        is_short = 1 / FAR < ratio(problem, stranded) / lam < 1 / NEAR
        if is_short and len(busy := prune(problem, cover, picks, 2 * cover.work)) < len(picks):
            helpful = [node for node in self._spine.more(RESERVE * problem.funds) if stranded[node]]
            picks, self.work = problem.afford(helpful + picks, busy), self.work + cover.work
            cover = problem.solver.cover(lam, problem.known(picks), np.full(len(stranded), math.inf))
            stranded = cover.stranded()
        self.work += cover.work
        return picks, stranded

    def _is_most(self, nodes: Mask) -> bool:
        return bool(2 * np.count_nonzero(nodes) > self._problem.unlabeled)
