"""The search for the highest Ψ that a budget can buy."""

from fractions import Fraction
from itertools import product

import numpy as np

from submodal._util.display import progress
from submodal.selection.auto.typical import spend
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.attempt import Attempts, Spine
from submodal.selection.psi.bracket import EFFORT, NUDGE, Bracket
from submodal.selection.psi.forest import Forest
from submodal.selection.psi.greedy import ALLOWANCE, greedy, prune, swap
from submodal.selection.psi.slack import trade

PATIENCE = 8  # failures in a row, after which the search starts again from the least that works
SMALL = 2000  # nodes. On more, a long polish would take as long as the search
STRIDES = NUDGE, Fraction(9, 8), Fraction(4, 3)  # an aim that is out of reach still shows which swaps help
SPARE = 0.15  # a smaller share of the budget is not worth handing to typical nodes


def within_budget(problem: Problem, slack: Fraction = Fraction(0)) -> tuple[Picks, Fraction | float]:
    """Picks that spend the budget, and their Ψ."""
    if problem.cost(problem.candidates) <= problem.funds:
        picks = problem.candidates.tolist()
        return picks, problem.psi(picks)
    if problem.footholds is None or problem.cost(problem.footholds) > problem.funds:
        return spend(problem, []), Fraction(0)
    if forest := Forest.of(problem):
        picks, psi, _ = forest.best()
        if slack:
            picks = trade(problem, psi * (1 - slack), Spine(problem, psi, []), picks)
            return picks, problem.psi(picks)
        return spend(problem, picks), psi
    unit, ceiling, bulk = _scales(problem)
    spine = Spine(problem, min(bulk, ceiling * 4 / 3) * 7 / 5, [], float(ceiling) * 1.25)
    bracket = Bracket(unit, ceiling, problem.funds, spine.drained[-1])
    picks, psi = _polish(problem, *_climb(problem, spine, bracket), ceiling, spine.drained[-1])
    spare = bracket.low_need < (1 - SPARE) * problem.funds or problem.solver.size**2 < ALLOWANCE
    if slack or spare or not problem.is_spent(picks):
        picks = trade(problem, psi * (1 - slack), picks)
        return picks, problem.psi(picks)
    return picks, psi


def _scales(problem: Problem) -> tuple[Fraction, Fraction, Fraction]:
    """The least positive Γ({v}), a ceiling on Ψ, and the ceiling that T = V∖L alone would set."""
    solver, free = problem.solver, np.flatnonzero(~problem.labeled)
    most = int(np.searchsorted(np.sort(problem.price).cumsum(), problem.funds, "right"))
    most = min(most, len(free) - 1)
    alone = solver.removal_gains(np.arange(solver.size))
    gains = solver.removal_gains(free) if problem.labeled.any() else alone
    gains = np.sort(np.maximum(gains[problem.price[free] <= problem.funds], 0))[::-1]
    bulk = (solver.value(~problem.labeled) + Fraction(gains[:most].sum())) / (len(free) - most)
    weakest = Fraction(np.partition(alone[free], most)[most])  # one of most + 1 nodes stays unlabelled
    return Fraction(alone[alone > 0].min()), min(bulk, weakest), bulk


def _climb(problem: Problem, spine: Spine, bracket: Bracket) -> tuple[Picks, Fraction]:
    """Narrow the bracket. Returns the best picks and their Ψ."""
    attempt, evaluating = Attempts(problem, spine), 0.0
    best, psi = problem.afford(spine.nodes, problem.footholds), Fraction(0)
    for step, lam in enumerate(progress("search", bracket)):
        picks, need, hope = attempt(lam)
        if hope < lam:
            bracket.fail(lam, need, hope)
        if hope > max(bracket.low, lam * Fraction(19, 20)):
            least = problem.solver.least_ratio(~problem.known(picks))
            evaluating += max(least.work - EFFORT, 0)  # on a large mesh, this is the dearest step
            if hope == lam or least.value > max(bracket.low, hope * Fraction(9, 10)):
                best, psi = picks, least.value
                need += spine.cost(float(psi)) - spine.cost(float(lam))
                # Float weights can leave Ψ a hair below a λ that was reached.
                low = max(psi, lam) if hope == lam else psi
                bracket.succeed(low, need, int(least.members.sum()), problem.unlabeled)
        bracket.work = attempt.work + evaluating
        if step >= PATIENCE and not psi:
            psi = Fraction(problem.psi(best))
            if not psi:
                break
            bracket.succeed(psi, 0, problem.unlabeled // 2, problem.unlabeled)
    return best, psi or Fraction(problem.psi(best))


def _polish(
    problem: Problem, picks: Picks, psi: Fraction, ceiling: Fraction, drained: float
) -> tuple[Picks, Fraction]:
    """Climb on by swapping, from the best picks and from plain greedy's, while the allowance lasts."""
    size, moves = problem.solver.size, list(product(STRIDES, (False, True)))
    promising = size <= SMALL and psi < 0.85 * drained  # pockets hold Ψ down, and greedy is poor at those
    allowance, turn = ALLOWANCE / size * (10 if promising else 1), 0
    while turn < len(moves) and 0 < psi < ceiling and allowance > 50:
        (stride, afresh), turn = moves[turn], turn + 1
        cover = problem.solver.cover(psi * stride, problem.known([] if afresh else picks), problem.price)
        trial = prune(cover, [node for node, _ in greedy(problem, cover)], allowance) if afresh else picks
        while problem.cost(trial) > problem.funds:
            cover.remove(trial.pop())
        trial = swap(problem, cover, trial, problem.funds, allowance)
        allowance -= cover.work + 10
        hopeful = set(trial) != set(picks) and (stride > NUDGE or not cover.deficit)
        if hopeful and (better := Fraction(problem.psi(trial))) > psi:
            picks, psi, turn = trial, better, 0
    return picks, psi
