"""Local search for small problems, where each label counts and a sweep costs almost nothing."""

from fractions import Fraction

import numpy as np

from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.attempt import Attempts
from submodal.selection.psi.bracket import NUDGE
from submodal.selection.psi.greedy import reach, swap

SMALL = 400  # nodes. On more, a polish takes longer than the search, and seldom gains a per cent
VISITS = 250_000  # to nodes, which exhaust the moves of a problem with a few dozen
FORCED = 8  # nodes that are forced in before swapping gives up


def polish(problem: Problem, found: Attempts, ceiling: Fraction) -> None:
    """Raise Ψ by a hair at a time: by swapping, or else by the greedy that packs labels side by side."""
    sweeps, psi = VISITS / problem.solver.size, Fraction(0)
    while problem.solver.size <= SMALL and sweeps > 0 and psi < found.psi < ceiling:
        psi = found.psi
        better, work = _swapped(problem, psi * NUDGE, found.picks, sweeps)
        sweeps -= work
        if problem.cost(better := better or reach(problem, psi * NUDGE)) <= problem.funds:
            found.offer(better)


def _swapped(problem: Problem, lam: Fraction, picks: Picks, sweeps: float) -> tuple[Picks, float]:
    """Picks that reach λ, or none if swapping finds none in so many sweeps, and the sweeps that it took.

    Any such picks hold one of the nodes that these strand. So each of those is forced in, in turn.
    """
    cover, price = problem.solver.cover(lam, problem.known(picks), problem.price), problem.price
    picks = swap(problem, cover, picks, problem.funds, sweeps)
    strength = problem.solver.removal_gains(np.arange(problem.solver.size))  # Γ({v})
    untried = np.flatnonzero(cover.stranded()).tolist()
    for turn in range(FORCED):
        if not cover.deficit or cover.work >= sweeps:
            break
        picks.sort(key=lambda node: -strength[node] / price[node])
        room = problem.funds - problem.cost(picks[: -1 - turn])
        if options := [node for node in untried if price[node] <= room and node not in picks]:
            untried.remove(node := max(options, key=strength.__getitem__))
            cover.add(node)
            picks = [node, *picks]
            while problem.cost(picks) > problem.funds:
                cover.remove(picks.pop())
            picks = swap(problem, cover, picks, problem.funds, sweeps)
    return [] if cover.deficit else picks, cover.work
