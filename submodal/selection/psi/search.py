"""The search for the highest Ψ that a budget can buy."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from submodal._util.display import progress
from submodal.selection.auto.typical import spend
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.attempt import Attempts
from submodal.selection.psi.bracket import NUDGE, Bracket
from submodal.selection.psi.forest import Forest
from submodal.selection.psi.greedy import improve, prune, with_allowance
from submodal.selection.psi.slack import trade
from submodal.selection.psi.spine import Spine

TOLERANCE = 1.005  # the bracket is closed once its ends are this close
EFFORT = 2.5e7  # and the tolerance grows by a per cent for each time that the search visits this many nodes
THOROUGH = 300  # about the sweeps of one thorough attempt
STEPS = 40  # enough to halve any bracket of floats down to the tolerance
SPARE = 0.15  # a smaller share of the budget is not worth handing to typical nodes
WORTHWHILE = 20  # sweeps, with fewer of which swapping gets nowhere


def within_budget(problem: Problem, slack: Fraction = Fraction(0)) -> tuple[Picks, Fraction | float]:
    """Picks that spend the budget, and their Ψ."""
    if problem.cost(problem.candidates) <= problem.funds:
        picks = problem.candidates.tolist()
        return picks, problem.psi(picks)
    if problem.footholds is None or problem.cost(problem.footholds) > problem.funds:
        return spend(problem, []), Fraction(0)
    if forest := Forest.of(problem):
        picks, psi, _ = forest.best()
        cost = problem.funds
    else:
        found = _search(problem)
        picks, psi, cost = found.picks, found.psi, found.cost
    if slack:
        picks = trade(problem, psi * (1 - slack), picks)
    elif cost < (1 - SPARE) * problem.funds:
        cover = problem.solver.cover(psi, problem.known(picks), problem.price)
        picks = prune(cover, picks, with_allowance(problem, 5 * cover.work))
    elif problem.is_spent(picks):
        return picks, psi
    picks = spend(problem, picks)
    return picks, problem.psi(picks)


def _search(problem: Problem) -> Attempts:
    """Quick attempts, then thorough ones, then swaps: each only where it may repay its work."""
    unit, ceiling = _scales(problem)
    spine = Spine(problem, ceiling)
    attempts, top = Attempts(problem, spine), min(ceiling, spine.reach * NUDGE)
    quick = Bracket(Fraction(0), top, problem.funds, unit)
    _narrow(problem, quick, attempts, attempts.quick, 0)
    thorough = Bracket(attempts.psi, min(top, attempts.too_dear), problem.funds, unit)
    _narrow(problem, thorough, attempts, attempts.thorough, THOROUGH)
    sweeps = with_allowance(problem, 0)
    while sweeps > WORTHWHILE and (psi := attempts.psi) < ceiling:
        better, sweeps = improve(problem, psi * NUDGE, attempts.picks, sweeps)
        if better is None:
            break
        attempts.offer(better)
    return attempts


def _narrow(
    problem: Problem, bracket: Bracket, attempts: Attempts, attempt: Callable[[Fraction], float], sweeps: int
) -> None:
    """Make attempts of about so many sweeps, while the bracket is wide enough to repay them."""
    for _ in progress("search", range(STEPS)):
        visits = (attempts.work + sweeps) * (problem.solver.size + problem.solver.affinity().nnz)
        if bracket.low * Fraction(TOLERANCE + visits / EFFORT / 100) >= bracket.high:
            return
        lam = bracket.guess()
        cost = attempt(lam)
        if not attempts.psi:
            attempts.offer(problem.afford(attempts.picks, problem.footholds))
        bracket.record(lam, cost, attempts.psi)


def _scales(problem: Problem) -> tuple[Fraction, Fraction]:
    """The least positive Γ({v}), and a ceiling on Ψ from T = V∖L and from the weakest nodes."""
    solver, free = problem.solver, np.flatnonzero(~problem.labeled)
    most = int(np.searchsorted(np.sort(problem.price).cumsum(), problem.funds, "right"))
    most = min(most, len(free) - 1)
    alone = solver.removal_gains(np.arange(solver.size))
    gains = solver.removal_gains(free) if problem.labeled.any() else alone
    gains = np.sort(np.maximum(gains[problem.price[free] <= problem.funds], 0))[::-1]
    bulk = (solver.value(~problem.labeled) + Fraction(gains[:most].sum())) / (len(free) - most)
    weakest = Fraction(np.partition(alone[free], most)[most])  # one of most + 1 nodes stays unlabelled
    return Fraction(alone[alone > 0].min()), min(bulk, weakest)
