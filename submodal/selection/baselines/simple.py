"""The selectors that do not search for a high Ψ."""

from collections.abc import Callable

import numpy as np

from submodal._util.arrays import Mask
from submodal.selection.baselines.partition import hubs, metis
from submodal.selection.baselines.sigma import sigma
from submodal.selection.baselines.stepwise import buy
from submodal.selection.problem import Picks, Problem

Selector = Callable[[Problem, np.random.Generator], Picks]


def random(problem: Problem, rng: np.random.Generator) -> Picks:
    """Nodes drawn uniformly."""
    return problem.afford(rng.permutation(problem.candidates))


def degree(problem: Problem, rng: np.random.Generator) -> Picks:
    """The nodes with the greatest Γ({v}) for their price. Chance decides among equals."""
    alone = problem.solver.removal_gains(np.arange(problem.solver.size))  # Γ(V − v) is Γ({v})
    nodes = rng.permutation(problem.candidates)
    return problem.afford(nodes[np.argsort(-alone[nodes] / problem.price[nodes], kind="stable")])


def worst_cut(problem: Problem, rng: np.random.Generator) -> Picks:
    """Guillory and Bilmes (2009): keep labelling a random node of the set that attains Ψ."""

    def choose(allowed: Mask, picks: Picks) -> int | None:
        nodes = np.flatnonzero(allowed & problem.solver.least_ratio(~problem.known(picks)).members)
        return int(rng.choice(nodes)) if len(nodes) else None

    # Once that set has no node to buy, Ψ can rise no further, and the rest is left to chance.
    return problem.afford(rng.permutation(problem.candidates), buy(problem, "worst cut", choose))


def _guarded(selector: Selector) -> Selector:
    """Selectors may assume that there is a candidate."""
    return lambda problem, rng: selector(problem, rng) if len(problem.candidates) else []


BASELINES: dict[str, Selector] = {
    selector.__name__: _guarded(selector) for selector in (random, degree, metis, hubs, worst_cut, sigma)
}
