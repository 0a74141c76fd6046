"""Reaching one λ within a budget, quickly or thoroughly.

Labels do two jobs. A few well-connected ones, the spine, drain the bulk of the nodes, and each weakly
attached pocket needs a patch of its own. Plain greedy does both well, but is slow where the bulk is almost
drained. A quick attempt finds only the patches, and takes the rest from a spine that serves every λ.
"""

import math
from fractions import Fraction

import numpy as np

from submodal._util.arrays import Floats, Ints, Mask
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.greedy import fill, prune, with_allowance
from submodal.selection.psi.spine import Spine
from submodal.solvers.interface import Cover

ROUNDS = 3  # patches displace the end of the spine, which can lay bare more pockets
FEW = 0.15  # where pockets hold a greater share of the nodes, patches chosen first waste labels
PRUNING = 1.2  # times the work of greedy: most redundant picks are late ones, and go first
NEAR, FAR = 1.01, 1.06  # moving idle labels is worth a flow if Ψ falls short by a factor between these


class Attempts:
    """Attempts at one problem, and the best picks so far. An attempt returns about what its λ costs."""

    def __init__(self, problem: Problem, spine: Spine) -> None:
        self._problem, self._spine = problem, spine
        self._pockets = np.zeros(problem.solver.size, bool)
        self.picks, self.psi = problem.afford(spine.nodes, problem.footholds), Fraction(0)
        self.work, self.too_dear, self.cost = spine.work, spine.lam, math.inf

    def quick(self, lam: Fraction) -> float:
        """Patches, and the spine for the rest of the budget."""
        problem = self._problem
        if not self._spine.is_even and self._spine.lam > 2 * lam:
            self._spine = Spine(problem, lam)
            self.work += self._spine.work
        for _ in range(ROUNDS):
            patches, cost = self._patches(lam)
            if cost > problem.funds:
                self.too_dear = lam
                return cost
            picks = problem.afford(self._spine.nodes, patches)
            cover, stranded, ratio = self._check(lam, picks, picks[len(patches) :])
            if ratio >= lam:
                self.offer(picks, cost=cost)
                return cost
            if 2 * np.count_nonzero(stranded) > problem.unlabeled:
                break
            self._pockets |= stranded
        if ratio * NEAR < lam < ratio * FAR:
            before = cover.work
            kept = patches + prune(cover, picks[len(patches) :], 2 * before)
            self.work += cover.work - before
            if len(kept) < len(picks):
                picks = problem.afford([node for node in self._spine.reserve if stranded[node]] + picks, kept)
                _, stranded, ratio = self._check(lam, picks, [])
        if ratio > self.psi:
            self.offer(picks, stranded)
        return problem.funds * float(lam / max(ratio, lam / 2))

    def thorough(self, lam: Fraction) -> float:
        """Greedy at λ itself, and pruning."""
        problem = self._problem
        patches, cost = self._patches(lam)
        if cost > problem.funds:
            return cost
        picks = patches if np.count_nonzero(self._pockets) < FEW * problem.unlabeled else []
        cover = problem.solver.cover(lam, problem.known(picks), self._prices(problem.candidates))
        picks = picks + fill(problem, cover)[0]
        if problem.cost(picks) > problem.funds:
            picks = prune(cover, picks, with_allowance(problem, PRUNING * cover.work))
        self.work += cover.work
        if not cover.deficit and problem.cost(picks) <= problem.funds:
            self.offer(problem.afford(self._spine.nodes, picks))
        return 2 * problem.funds if cover.deficit else problem.cost(picks)

    def offer(self, picks: Picks, stranded: Mask | None = None, cost: float = math.inf) -> None:
        """Keep these picks if they are the best so far. Their Ψ is attained within what they strand."""
        within = stranded if stranded is not None and stranded.any() else ~self._problem.known(picks)
        least = self._problem.solver.least_ratio(within)
        self.work += least.work
        if least.value > self.psi:
            self.picks, self.psi, self.cost = picks, least.value, cost

    def _patches(self, lam: Fraction) -> tuple[Picks, float]:
        """The labels that the known pockets need, and a low estimate of what λ costs in all."""
        problem, pockets = self._problem, self._pockets
        least = min(self._spine.cost(float(lam)), problem.funds)
        if not pockets.any():
            return [], least
        # A deficit within the pockets does not depend on the other nodes, so those can count as labelled.
        cover = problem.solver.cover(lam, ~pockets, np.where(pockets, problem.price, math.inf))
        short = cover.stranded()
        drained = (lam * int(short.sum()) + problem.solver.value(short)) / problem.unlabeled  # at most
        picks = fill(problem, cover, 2 * problem.funds)[0]
        picks = prune(cover, picks, 0 if cover.deficit else with_allowance(problem, 2 * cover.work))
        self.work += cover.work
        cost = max(least, problem.cost(picks) + self._spine.cost(max(float(lam - drained), 0)))
        return picks, 2 * problem.funds if cover.deficit else cost

    def _check(self, lam: Fraction, picks: Picks, loose: Picks) -> tuple[Cover, Mask, Fraction]:
        """F_λ at the picks, of which the ``loose`` may be removed, what it strands, and a bound on Ψ."""
        solver = self._problem.solver
        cover = solver.cover(lam, self._problem.known(picks), self._prices(loose))
        stranded = cover.stranded()
        self.work += cover.work
        return cover, stranded, solver.value(stranded) / int(stranded.sum()) if stranded.any() else lam

    def _prices(self, nodes: Picks | Ints) -> Floats:
        price = np.full(self._problem.solver.size, math.inf)
        price[nodes] = self._problem.price[nodes]
        return price
