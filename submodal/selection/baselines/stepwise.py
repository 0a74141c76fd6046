"""Buying labels one at a time, for the selectors whose next pick depends on the last."""

from collections.abc import Callable

from submodal._util.arrays import Mask
from submodal._util.display import progress
from submodal.selection.problem import Picks, Problem


def buy(problem: Problem, title: str, choose: Callable[[Mask, Picks], int | None]) -> Picks:
    """Call ``choose`` with the affordable nodes and the picks so far, until it or the funds give out."""
    picks: Picks = []
    with progress(title, total=min(problem.budget, problem.cost(problem.candidates))) as bar:
        allowed = problem.known(problem.candidates) & ~problem.labeled
        while allowed.any() and (node := choose(allowed, picks)) is not None:
            picks.append(node)
            bar.update(problem.price[node])
            allowed &= problem.price <= problem.funds - problem.cost(picks)
            allowed[node] = False
    return picks
