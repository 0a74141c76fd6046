"""Greedy on F_λ at one λ, and the dropping and swapping that improve on it."""

import math
from collections.abc import Iterator
from fractions import Fraction

from submodal._util.display import progress
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.forest import Forest
from submodal.selection.rounding import with_room
from submodal.solvers.interface import Cover

# Improving on greedy may always visit this many nodes, which exhausts the moves of a small problem.
ALLOWANCE = 50_000


def greedy(problem: Problem, cover: Cover, funds: float = math.inf) -> Iterator[tuple[int, float]]:
    """Label the node with the most gain for its price, again and again, and yield it with its gain."""
    while cover.deficit:
        node, gain = cover.best(funds)
        if node < 0:
            return
        cover.add(node)
        funds -= problem.price[node]
        yield node, gain


def prune(cover: Cover, picks: Picks, until: float = math.inf) -> Picks:
    """Drop each pick that the others make redundant, the latest first, while the work is below ``until``."""
    kept = []
    for node in reversed(picks):
        if cover.work < until:
            cover.remove(node)
            if not cover.deficit:
                continue
            cover.add(node)
        kept.append(node)
    return kept[::-1]


def swap(problem: Problem, cover: Cover, picks: Picks, funds: float, until: float) -> Picks:
    """Trade each pick in turn for the best that can be bought, while that lowers the deficit."""
    picks, idle = list(picks), 0
    while cover.deficit and idle < len(picks) and cover.work < until:
        before = cover.deficit
        cover.remove(picks.pop())
        picks[:0] = [node for node, _ in greedy(problem, cover, funds - problem.cost(picks))]
        idle = 0 if cover.deficit < before * (1 - 1e-9) else idle + 1
    return picks


def reach(problem: Problem, lam: Fraction) -> Picks:
    """Picks that make Ψ ≥ λ. They cost no more than plain greedy's, so Wolsey's guarantee holds."""
    if lam and (forest := Forest.of(problem)) and (picks := forest.fewest(lam)) is not None:
        return picks
    cover = problem.solver.cover(lam, problem.labeled, problem.price)
    picks = [node for node, _ in progress("labels", greedy(problem, cover))]
    until = 2 * cover.work + ALLOWANCE / problem.solver.size
    picks = prune(cover, picks, until)
    while len(picks) > 1 and cover.work < until:
        cover.remove(picks[-1])
        fewer = swap(problem, cover, picks[:-1], with_room(problem.cost(picks[:-1])), until)
        if cover.deficit:
            break
        picks = prune(cover, fewer, until)
    return picks
