"""Selection for a Γ so dear that it can be minimised only once or twice.

Its stand-in graph finds the weak pockets well, but is a poor judge of which labels drain the bulk. Γ's own
marginal gains judge that well, and are blind to pockets. So the budget is divided between the two.
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np
import scipy.sparse as sp

from submodal._util.display import progress
from submodal.gamma.graph_cut import GraphCut
from submodal.selection.problem import Picks, Problem
from submodal.solvers.interface import Solver

NEIGHBORS = 30  # the heaviest links of a node. In a spatial field they hold nearly all of its weight
SHARES = 8  # the budget is divided in eighths

Search = Callable[[Problem], tuple[Picks, Fraction | float]]


def by_stand_in(problem: Problem, search: Search) -> tuple[Picks, Fraction | float]:
    """Picks that spend the budget, and their Ψ. ``search`` is the one for a graph.

    The bulk's share is found by bisection: it rises if the weakest set is all the unlabelled nodes.
    """
    ranking, graph = for_the_bulk(problem), _sparse_graph(problem.solver)
    best, highest = ranking, Fraction(0)
    low, share, high = 0, SHARES, SHARES
    for _ in progress("search", range(SHARES.bit_length() + 1)):
        picks = ranking[: len(ranking) * share // SHARES]
        if share < SHARES:
            known, left = problem.known(picks), max(0.0, problem.budget - problem.cost(picks))
            more, _ = search(Problem(graph, known, np.where(known, np.inf, problem.price), left))
            picks = problem.afford(more + ranking, picks)
        least = problem.solver.rough_ratio(free := ~problem.known(picks))
        if least.value > highest:
            best, highest = picks, least.value
        low, high = (share + 1, high) if least.members[free].all() else (low, share - 1)
        if low > high:
            break
        share = (low + high) // 2
    if not highest:  # the graph can have more components than Γ
        best = problem.afford(ranking, problem.footholds)
    return best, problem.psi(best)


def for_the_bulk(problem: Problem) -> Picks:
    """Greedy on Γ of all the unlabelled nodes, until the funds run out."""
    picks: Picks = []
    while not problem.is_spent(picks):
        free = np.flatnonzero(~problem.known(picks))
        gains, price = problem.solver.removal_gains(free), problem.price[free]
        worth = np.where(price <= problem.funds - problem.cost(picks), gains / price, -np.inf)
        picks.append(int(free[worth.argmax()]))
    return picks


def _sparse_graph(solver: Solver) -> Solver:
    links = solver.affinity()[: solver.size, : solver.size].toarray()
    lightest = np.sort(links, axis=1)[:, -min(NEIGHBORS, solver.size)]
    return GraphCut(sp.csr_array(links * (links >= np.minimum.outer(lightest, lightest)))).solver
