"""Spending on typical nodes whatever Ψ does not need."""

from fractions import Fraction

from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.attempt import Spine, is_bulk, patch, stranded
from submodal.selection.typical import typical


def spend(problem: Problem, picks: Picks) -> Picks:
    """The picks, and typical nodes for the rest of the budget."""
    return picks if problem.is_spent(picks) else problem.afford(typical(problem, picks), picks)


def trade(problem: Problem, lam: Fraction, spine: Spine, safe: Picks) -> Picks:
    """As many typical nodes as leave room to reach λ, which the picks in ``safe`` do."""
    pinned: Picks = []
    ranking, ranked_for = typical(problem, pinned), problem.funds
    while True:
        left = problem.funds - problem.cost(pinned)
        if left < 0.7 * ranked_for:
            ranking, ranked_for = typical(problem, pinned), left
        picks = problem.afford(ranking, pinned)
        pockets = stranded(problem, lam, picks)
        if not pockets.any():
            return picks
        more = None
        if is_bulk(problem, pockets):
            hubs = [node for node in spine.nodes if pockets[node] and problem.price[node] <= left]
            more = problem.afford(hubs[: 1 + len(pinned) // 8], pinned)[len(pinned) :]
        more = more or patch(problem, lam, pockets, left).picks
        if not more:
            return spend(problem, safe)
        pinned += more
