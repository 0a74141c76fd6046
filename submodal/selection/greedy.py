"""Greedy on F_λ."""

import math
from fractions import Fraction

from submodal.selection.problem import Picks, Problem
from submodal.solvers.interface import Cover


def extend(problem: Problem, cover: Cover, funds: float = math.inf) -> Picks:
    picks = []
    while cover.deficit and (node := cover.best(funds)[0]) >= 0:
        cover.add(node)
        picks.append(node)
        funds -= problem.price[node]
    return picks


def reach(problem: Problem, lam: Fraction) -> Picks:
    return extend(problem, problem.solver.cover(lam, problem.labeled, problem.price))
