"""Optimal selections, by integer programming with generated rows."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from time import monotonic

import numpy as np

from submodal._util.arrays import Ints
from submodal.selection.certify.flows import Flows
from submodal.selection.certify.programs import OutOfTime, seconds_until, whole_cover
from submodal.selection.certify.relaxation import Relaxation
from submodal.selection.certify.rows import Aim
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.forest import Forest
from submodal.selection.psi.greedy import ALLOWANCE, greedy, prune

LEAST_SAVING = 1e-6  # a selection counts as cheaper if it saves this share, which HiGHS can tell from 0
FIRST_STRIDE = Fraction(1, 64)  # after a success, the next aim is this much higher, and then twice as much
PROGRAMMES_PER_ROUND = 3  # then the linear programme gets another turn, since its rows come cheaper


def best_within_budget(problem: Problem, start: Picks, time_limit: float) -> tuple[Picks, bool]:
    """The picks with the highest Ψ, no worse than ``start``, and whether that was proved in time."""
    if (psi := problem.psi(start)) < math.inf and (forest := Forest.of(problem)):
        optimum = forest.best()
        return start if psi >= optimum.psi else problem.afford(problem.candidates, optimum.picks), True
    seeker, best, stride = Seeker(problem, start, time_limit), start, Fraction(0)
    try:
        while (psi := problem.psi(best)) < math.inf:
            aim = Aim(seeker.relaxation.rows.tie(Fraction(psi) * (1 + stride)))
            if (better := seeker.guess(aim) if stride else seeker.attain(aim)) is not None:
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
    if lam and (forest := Forest.of(problem)) and (fewest := forest.fewest(lam)) is not None:
        return fewest, True
    seeker, best = Seeker(replace(problem, budget=problem.cost(start)), start, time_limit), start
    aim = Aim(max(lam - seeker.relaxation.rows.blur(lam), Fraction(0)), strict=False)
    try:
        while best:
            seeker.pose(replace(problem, budget=problem.cost(best) * (1 - LEAST_SAVING)))
            if (cheaper := seeker.attain(aim)) is None:
                break
            best = cheaper
    except OutOfTime:
        return best, False
    return best, True


class Seeker:
    """Looks for picks within the budget that meet an aim. What it learns serves later aims too."""

    def __init__(self, problem: Problem, start: Picks, time_limit: float) -> None:
        self._problem, self._deadline = problem, monotonic() + time_limit
        self.relaxation = Relaxation(problem, start, self._deadline, self._deadline)
        self._flows = None if (graph := problem.solver.graph) is None else Flows(graph, problem.labeled)

    def pose(self, problem: Problem) -> None:
        """Take on another budget."""
        self._problem = problem
        self.relaxation.pose(problem)

    def guess(self, aim: Aim) -> Picks | None:
        """The picks, if rounding the linear programme gives any."""
        outcome = self.relaxation.tighten(aim)
        return None if outcome.refuted else self._repair(aim, outcome.likely())

    def attain(self, aim: Aim) -> Picks | None:
        """The picks, or None if there are none."""
        problem, relaxation = self._problem, self.relaxation
        too_dear: list[Picks] = []  # within HiGHS's tolerance of the budget, but over it
        while not (outcome := relaxation.tighten(aim)).refuted:
            if (picks := self._repair(aim, outcome.likely())) is not None:
                return picks
            columns = np.flatnonzero(~outcome.hopeless)
            for _ in range(PROGRAMMES_PER_ROUND):
                if (picks := self._propose(aim, columns, too_dear)) is None:
                    return None
                if problem.cost(picks) > problem.funds:
                    too_dear.append(picks)
                elif self._meets(aim, picks):
                    return picks
                elif (repaired := self._repair(aim, picks)) is not None:
                    return repaired
                x = problem.known(picks).astype(float)
                relaxation.pairs.notice(x)
                relaxation.separator.measure(np.array(picks, dtype=np.int64), aim.lam)
                relaxation.separator.separate(aim, x)
        return None

    def _propose(self, aim: Aim, columns: Ints, too_dear: list[Picks]) -> Picks | None:
        """Picks among the columns that satisfy all that is known, or None if there are none."""
        relaxation, flows = self.relaxation, None
        keys, rows, scales = relaxation.rows.matrix(aim)
        if self._flows is not None and scales.any():
            for key in compress(keys, scales):
                self._flows.refine(relaxation.rows.pieces[key].members)
            flows = self._flows.constraints(relaxation.rows.least_psi(aim), columns, relaxation.pairs.ends())
            rows = rows[(scales == 0) | relaxation.binding(keys)]  # the flow implies the others, or nearly
        barred = [np.isin(columns, dear) for dear in too_dear if np.isin(dear, columns).all()]
        price = relaxation.price[columns]
        bought = whole_cover(rows[:, columns], flows, price, relaxation.funds, barred, self._deadline)
        return None if bought is None else columns[bought].tolist()

    def _meets(self, aim: Aim, picks: Picks) -> bool:
        """Whether the picks meet the aim. If not, their witness is kept, so that they never come again."""
        known = self._problem.known(picks)
        if known.all() or aim.met_by((worst := self._problem.solver.least_ratio(~known)).value):
            return True
        self.relaxation.separator.keep(np.flatnonzero(worst.members), aim, known.astype(float))
        return False

    def _repair(self, aim: Aim, picks: Picks) -> Picks | None:
        """Complete a near miss by greedy and drop what is spare, if that meets the aim within the budget."""
        problem = self._problem
        cover = problem.solver.cover(aim.probe, problem.known(picks), problem.price)
        picks = list(picks)
        for node, _ in greedy(problem, cover):
            seconds_until(self._deadline)
            picks.append(node)
        picks = prune(problem, cover, picks, 2 * cover.work + ALLOWANCE / problem.solver.size)
        return picks if problem.cost(picks) <= problem.funds and self._meets(aim, picks) else None
