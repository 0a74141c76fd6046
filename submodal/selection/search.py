"""The search over λ."""

from fractions import Fraction

import numpy as np

from submodal.selection.greedy import extend
from submodal.selection.problem import Picks, Problem


def within_budget(problem: Problem, slack: Fraction = Fraction(0)) -> tuple[Picks, Fraction | float]:
    gains = np.abs(problem.solver.removal_gains(np.arange(problem.solver.size)))
    ranking = np.argsort(-gains, kind="stable")
    best = problem.afford(ranking)
    low, high = float(problem.psi(best)), float(gains.max(initial=0)) * 1.01
    while high > 1.01 * low and high > 1e-9:
        lam = Fraction((low * high) ** 0.5 if low else high / 8).limit_denominator(10**10)
        cover = problem.solver.cover(lam, problem.labeled, problem.price)
        picks = extend(problem, cover, problem.funds)
        if cover.deficit:
            high = float(lam)
        else:
            best = problem.afford(ranking, picks)
            low = max(float(lam), float(problem.psi(best)))
    return best, problem.psi(best)
