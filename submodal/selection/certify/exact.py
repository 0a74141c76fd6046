"""Optimal selections, by integer programming with generated rows."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from time import monotonic

import numpy as np

from submodal.selection.certify.programs import OutOfTime, seconds_until, whole_cover
from submodal.selection.certify.relaxation import Relaxation
from submodal.selection.certify.rows import Aim
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.greedy import ALLOWANCE, greedy, prune

LEAST_SAVING = 1e-6  # a selection counts as cheaper if it saves this share, which HiGHS can tell from 0
FIRST_STRIDE = Fraction(1, 64)  # after a success, the next aim is this much higher, and then twice as much
PROGRAMMES_PER_ROUND = 3  # then the linear programme gets another turn, since its rows come cheaper


def best_within_budget(problem: Problem, start: Picks, time_limit: float) -> tuple[Picks, bool]:
    """The picks with the highest Ψ, no worse than ``start``, and whether that was proved in time."""
    deadline = monotonic() + time_limit
    relaxation = Relaxation(problem, start, deadline, deadline)
    best, stride = start, Fraction(0)
    try:
        while (psi := problem.psi(best)) < math.inf:
            aim = Aim(relaxation.rows.tie(Fraction(psi) * (1 + stride)))
            better = (_guess if stride else _attain)(problem, relaxation, aim, deadline)
            if better is not None:
                best = problem.afford(problem.candidates, problem.afford(best, better))
                stride = max(2 * stride, FIRST_STRIDE)
            elif stride:
                stride = Fraction(0)
            else:
                break
    except OutOfTime:
        return best, False
    return best, True


def cheapest_for_target(
    problem: Problem, lam: Fraction, start: Picks, time_limit: float
) -> tuple[Picks, bool]:
    """The cheapest picks with Ψ ≥ λ, given that ``start`` reaches it, and whether that was proved in time."""
    deadline = monotonic() + time_limit
    relaxation = Relaxation(replace(problem, budget=problem.cost(start)), start, deadline, deadline)
    aim, best = Aim(max(lam - relaxation.rows.blur(lam), Fraction(0)), strict=False), start
    try:
        while best:
            poorer = replace(problem, budget=problem.cost(best) * (1 - LEAST_SAVING))
            relaxation.pose(poorer)
            if (cheaper := _attain(poorer, relaxation, aim, deadline)) is None:
                break
            best = cheaper
    except OutOfTime:
        return best, False
    return best, True


def _guess(problem: Problem, relaxation: Relaxation, aim: Aim, deadline: float) -> Picks | None:
    """Picks within the budget that meet the aim, if rounding the linear programme gives any."""
    outcome = relaxation.tighten(aim)
    return None if outcome.refuted else _repair(problem, relaxation, aim, outcome.likely(), deadline)


def _attain(problem: Problem, relaxation: Relaxation, aim: Aim, deadline: float) -> Picks | None:
    """Picks within the budget that meet the aim, or None if there are none."""
    too_dear: list[Picks] = []  # within HiGHS's tolerance of the budget, but over it
    while not (outcome := relaxation.tighten(aim)).refuted:
        if (picks := _repair(problem, relaxation, aim, outcome.likely(), deadline)) is not None:
            return picks
        columns = np.flatnonzero(~outcome.hopeless)
        for _ in range(PROGRAMMES_PER_ROUND):
            matrix, price = relaxation.rows.matrix(aim), relaxation.price[columns]
            waste = relaxation.pairs.waste(rows := matrix.rows[:, columns], matrix.scales, columns)
            barred = [np.isin(columns, dear) for dear in too_dear if np.isin(dear, columns).all()]
            if (bought := whole_cover(rows, waste, price, relaxation.funds, barred, deadline)) is None:
                return None
            picks = columns[bought].tolist()
            if problem.cost(picks) > problem.funds:
                too_dear.append(picks)
            elif _meets(problem, relaxation, aim, picks):
                return picks
            elif (repaired := _repair(problem, relaxation, aim, picks, deadline)) is not None:
                return repaired
            relaxation.pairs.notice(problem.known(picks).astype(float))
            relaxation.separator.measure(columns[bought], aim.lam)
            relaxation.separator.separate(aim, problem.known(picks).astype(float))
    return None


def _meets(problem: Problem, relaxation: Relaxation, aim: Aim, picks: Picks) -> bool:
    """Whether the picks meet the aim. If not, their witness becomes a row, so they never come again."""
    free = ~problem.known(picks)
    if not free.any() or aim.met_by((worst := problem.solver.least_ratio(free)).value):
        return True
    relaxation.separator.keep(np.flatnonzero(worst.members), aim, (~free).astype(float))
    return False


def _repair(
    problem: Problem, relaxation: Relaxation, aim: Aim, picks: Picks, deadline: float
) -> Picks | None:
    """Complete a near miss by greedy and drop what is spare, if that meets the aim within the budget."""
    cover = problem.solver.cover(aim.probe, problem.known(picks), problem.price)
    picks = list(picks)
    for node, _ in greedy(problem, cover):
        seconds_until(deadline)
        picks.append(node)
    picks = prune(cover, picks, 2 * cover.work + ALLOWANCE / problem.solver.size)
    return picks if problem.cost(picks) <= problem.funds and _meets(problem, relaxation, aim, picks) else None
