"""Greedy on F_λ at one λ, and the dropping and swapping that improve on it."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.forest import Forest
from submodal.selection.rounding import with_room
from submodal.solvers.interface import Cover

# Improving on greedy may always visit this many nodes, which exhausts the moves of a small problem.
ALLOWANCE = 50_000
NOISE, PROGRESS = 1e-9, 1e-6  # relative changes in the deficit. Steps within the noise cannot undo progress


def greedy(problem: Problem, cover: Cover, funds: float = math.inf) -> Iterator[tuple[int, float]]:
    """Label the node with the most gain for its price, again and again, and yield it with its gain."""
    while cover.deficit:
        node, gain = cover.best(funds)
        if node < 0:
            return
        cover.add(node)
        funds -= problem.price[node]
        yield node, gain


def fill(
    problem: Problem, cover: Cover, funds: float = math.inf, enough: float = 0.0
) -> tuple[Picks, list[float]]:
    """Greedy's picks and their gains, until the deficit is down to ``enough``."""
    picks: Picks = []
    gains: list[float] = []
    while cover.deficit > enough:
        nodes, more = cover.take(funds, enough)
        if not len(nodes):
            break
        funds -= problem.cost(nodes)
        picks += nodes.tolist()
        gains += more.tolist()
    return picks, gains


def prune(problem: Problem, cover: Cover, picks: Picks, until: float = math.inf, funds: float = 0.0) -> Picks:
    """Drop picks that the others make redundant, until the rest are within ``funds`` or the work is done."""
    waiting, gone = cover.by_need(np.array(picks, np.int64)), set()
    surplus = problem.cost(picks) - funds
    while len(waiting) and surplus > 0 and cover.work < until:
        went = cover.shed(waiting, surplus)
        dropped, waiting = waiting[: len(went)][went], waiting[len(went) :]
        gone.update(dropped.tolist())
        surplus -= problem.cost(dropped)
    return [node for node in picks if node not in gone]


def swap(problem: Problem, cover: Cover, picks: Picks, funds: float, until: float) -> Picks:
    """Trade each pick in turn for the best that can be bought, until a whole round lowers nothing."""
    picks, idle = list(picks), 0
    while cover.deficit and idle < len(picks) and cover.work < until:
        before, old = cover.deficit, picks.pop()
        cover.remove(old)
        new = fill(problem, cover, funds - problem.cost(picks))[0]
        if cover.deficit > before * (1 + NOISE):  # cheap nodes can crowd out a better, dearer one
            for node in new:
                cover.remove(node)
            cover.add(old)
            new = [old]
        picks[:0] = new
        idle = 0 if cover.deficit < before * (1 - PROGRESS) else idle + 1
    return picks


def squeeze(problem: Problem, cover: Cover, picks: Picks, funds: float, until: float) -> Picks:
    """Drop the least needed picks until the rest are within ``funds``, and swap to make up for them."""
    picks = cover.by_need(np.array(picks, np.int64))[::-1].tolist()
    while problem.cost(picks) > funds:
        cover.remove(picks.pop())
    return swap(problem, cover, picks, funds, until)


def reach(problem: Problem, lam: Fraction) -> Picks:
    """Picks that make Ψ ≥ λ. They cost no more than plain greedy's, so Wolsey's guarantee holds."""
    if lam and (forest := Forest.of(problem)) and (picks := forest.fewest(lam)) is not None:
        return picks
    cover = problem.solver.cover(lam, problem.labeled, problem.price)
    picks = fill(problem, cover)[0]
    until = 2 * cover.work + ALLOWANCE / problem.solver.size
    picks = prune(problem, cover, picks, until)
    while len(picks) > 1 and cover.work < until:
        cover.remove(picks[-1])
        fewer = swap(problem, cover, picks[:-1], with_room(problem.cost(picks[:-1])), until)
        if cover.deficit:
            break
        picks = prune(problem, cover, fewer, until)
    return picks
