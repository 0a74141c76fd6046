"""Spending on typical nodes whatever Ψ does not need."""

import math
from fractions import Fraction

import numpy as np

from submodal._util.arrays import Mask
from submodal.selection.auto.typical import Typical, spend
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.greedy import greedy, prune

BULK = 0.2  # a stranded set with this share of the nodes needs strong labels, not many
GROWTH = 8  # strong labels are pinned an eighth more at a time
SHRUNK = 0.7  # once typical nodes have only this share of the funds left, their clusters must be larger


def trade(problem: Problem, lam: Fraction, safe: Picks) -> Picks:
    """As many typical nodes as leave room to reach λ, which the picks in ``safe`` do."""
    strength = problem.solver.removal_gains(np.arange(problem.solver.size)) / problem.price
    strongest = sorted(safe, key=lambda node: -strength[node])
    pinned: Picks = []
    typical, clustered_for = Typical(problem, pinned), problem.funds
    while (left := problem.funds - problem.cost(pinned)) >= 0:
        if left < SHRUNK * clustered_for:
            typical, clustered_for = Typical(problem, pinned), left
        picks = typical.spend(pinned)
        stranded = problem.solver.cover(
            lam, problem.known(picks), np.full(len(strength), math.inf)
        ).stranded()
        if not stranded.any():
            return picks
        more = []
        if np.count_nonzero(stranded) > BULK * problem.unlabeled:
            more = [node for node in strongest if stranded[node]][: 1 + len(pinned) // GROWTH]
        if not (more := more or _patch(problem, lam, stranded, left)):
            break
        pinned += more
    return spend(problem, safe)


def _patch(problem: Problem, lam: Fraction, stranded: Mask, funds: float) -> Picks:
    """Few picks within a stranded set that bring it up to λ, or none if the funds are too small."""
    cover = problem.solver.cover(lam, ~stranded, np.where(stranded, problem.price, math.inf))
    picks = [node for node, _ in greedy(problem, cover, funds)]
    return [] if cover.deficit else prune(problem, cover, picks, 3 * cover.work)
