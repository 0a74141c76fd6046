"""Typical nodes, and greedy on F_λ for whatever is both weak and large.

Ψ is a minimum over all sets, so it heeds a pendant node as much as half the graph. F_λ charges a weak
set by its size, and so do the profile and conditional bounds on the errors.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from submodal.gamma.base import Gamma
from submodal.gamma.cut import Cut
from submodal.selection.auto.herding import herd
from submodal.selection.auto.places import gathered, is_trusted, strength
from submodal.selection.auto.typical import Typical
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.greedy import greedy
from submodal.selection.psi.stand_in import for_the_bulk

# Values of λ, as multiples of Γ(V∖L)/|V∖L|: the Ψ of the typical labels L if no set were weak.
WEAK = 0.7  # any closer to 1, and the flow must fill nearly every edge, which is slow
PLENTY = 1.5  # so far out of reach that greedy has gains to compare up to its last pick
LARGE = 0.6  # a guard protects at least this share of the nodes that the same money would speak for
BULK = 0.5  # a set with more of the nodes is not weak: λ is too high, and gains would be slow to measure
ROUNDS = 3
MOST_HERDED = 1500  # labels. Beyond them a sample is too coarse, and the clusters of Γ are not

Spend = Callable[[Picks], Picks]  # extends some picks by typical nodes, until the funds run out


def auto(gamma: Gamma, problem: Problem, seed: int) -> Picks:
    """Picks that spend the budget on nodes that speak for many others."""
    if problem.is_spent([]):
        return []
    spend = _typical(gamma, problem, seed)
    picks = spend([])
    known = problem.known(picks)
    if len(picks) == len(problem.candidates) or not (cut := problem.solver.value(known)):
        return picks
    bulk = cut / int(np.count_nonzero(~known))
    if isinstance(gamma, Cut):
        return _guard(problem, spend, picks, bulk * Fraction(WEAK))
    if problem.solver.is_dear:
        return for_the_bulk(problem)
    # Here the clusters come from a graph that only stands in for Γ, and Γ itself knows better.
    cover = problem.solver.cover(bulk * Fraction(PLENTY), problem.labeled, problem.price)
    return spend([node for node, _ in greedy(problem, cover, problem.funds)])


def _typical(gamma: Gamma, problem: Problem, seed: int) -> Spend:
    """Nodes are typical by their features, if Γ keeps any, and otherwise by its clusters."""
    features, usual = gamma.features, float(np.median(problem.price[problem.candidates]))
    if features is None or problem.funds > MOST_HERDED * usual:
        return Typical(problem, []).spend
    places, need, merit = gathered(gamma), np.ones(problem.solver.size), strength(problem.solver) ** 0.5
    hedge = None
    if not is_trusted(features):  # the clusters of Γ get half the labels
        turn = np.count_nonzero(problem.labeled) % 2 * usual  # so that single questions take turns
        half = replace(problem, budget=min((problem.budget + turn) / 2, problem.budget))
        hedge = None if half.is_spent([]) else Typical(half, []).spend
    return lambda picks: herd(
        problem, places, need, merit, np.random.default_rng(seed), hedge(picks) if hedge else picks
    )


def _guard(problem: Problem, spend: Spend, picks: Picks, lam: Fraction) -> Picks:
    """Let greedy claim labels from the least needed of the typical picks, while that raises F_λ."""
    labels = len(picks) + problem.solver.size - problem.unlabeled
    # A gain of λ is one node's worth of protection.
    worthy = LARGE * float(lam) * problem.solver.size / labels / (problem.cost(picks) / len(picks))
    guards: Picks = []
    best, least = picks, math.inf
    for _ in range(ROUNDS):
        known = problem.known(picks)
        cover = problem.solver.cover(lam, known, np.where(known, math.inf, problem.price))
        if not guards and np.count_nonzero(cover.stranded()) > BULK * problem.unlabeled:
            lam, worthy = lam / 2, worthy / 2
            continue
        if cover.deficit >= least:
            break
        best, least, before = picks, cover.deficit, len(guards)
        for node, gain in greedy(problem, cover, problem.funds - problem.cost(guards)):
            if gain < worthy * problem.price[node]:
                break
            guards.append(node)
        if len(guards) == before:
            break
        picks = spend(guards)
    return best
