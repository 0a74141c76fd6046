"""The front door of selection."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from fractions import Fraction

import numpy as np

from submodal._util.scalars import nonnegative, proportion, simplest, whole
from submodal.gamma.base import Gamma, require_gamma
from submodal.selection.auto.choose import auto
from submodal.selection.problem import Costs, Picks, Problem, pose
from submodal.selection.psi.greedy import reach
from submodal.selection.psi.search import within_budget
from submodal.selection.result import Selection

METHODS = ("auto", "psi", "exact", "random", "degree", "metis", "hubs", "worst_cut", "sigma")
SEARCHES = ("psi", "exact")  # for the highest Ψ
TINY = 0.5  # a tiny component has less than this share of the nodes that there are for each label


def select(
    gamma: Gamma,
    budget: float | None = None,
    *,
    target: float | Fraction | None = None,
    method: str | None = None,
    slack: float | None = None,
    labeled: Iterable[Hashable] = (),
    candidates: Iterable[Hashable] | None = None,
    costs: Costs | None = None,
    seed: int = 0,
    time_limit: float = 60.0,
) -> Selection:
    """Choose the nodes to label: the most useful within a ``budget``, or few that reach a ``target`` Ψ.

    Args:
        gamma: The Γ that says which labellings are smooth.
        budget: How many new nodes to choose. With ``costs``, the most that they may cost.
        target: The Ψ to reach, in place of a budget.
        method: "auto" labels typical nodes, and guards what is both weak and large. "psi" seeks the
            highest Ψ, and "exact" proves it by integer programming. The baselines are "random",
            "degree", "metis", "hubs", "worst_cut" and "sigma". The default is "auto", or "psi"
            with a ``target`` or ``slack``.
        slack: The share of Ψ to give up for labels that are more typical, and so predict better.
        labeled: Nodes that have their labels already. They cost nothing.
        candidates: The nodes that may be chosen. By default, all.
        costs: ``{node: price}``, or a price for each of ``gamma.nodes``.
        seed: Seeds the methods that use chance.
        time_limit: The seconds that "exact" may take before it returns the best set so far.

    >>> import networkx as nx, submodal as sm
    >>> path = sm.GraphCut(nx.path_graph(9))
    >>> sm.select(path, budget=1, method="psi")
    Selection(psi=0.25, size=1, nodes=[4])
    >>> sorted(sm.select(path, target=1))
    [1, 4, 7]
    """
    if (budget is None) == (target is None):
        raise ValueError("give either a budget or a target Ψ, such as budget=50 or target=0.5")
    method = _method(method, target, slack)
    nonnegative(time_limit, "time_limit")
    seed = whole(seed, "seed")
    problem = pose(require_gamma(gamma), budget, labeled, candidates, costs)

    optimal = None
    if target is not None:
        lam = _reachable(problem, simplest(nonnegative(target, "target")))
        picks = reach(problem, lam) if method in SEARCHES else _fewest(problem, lam, method, seed)
        if method == "exact":
            from submodal.selection.certify.exact import cheapest_for_target

            picks, optimal = cheapest_for_target(problem, lam, picks, time_limit)
        psi = problem.psi(picks)
    elif method == "auto":
        picks = auto(gamma, problem, seed)
        psi = problem.psi(picks)
    elif method == "psi":
        picks, psi = within_budget(problem, simplest(slack or 0))
    elif method == "exact":
        from submodal.selection.certify.exact import best_within_budget

        picks, optimal = best_within_budget(problem, within_budget(problem)[0], time_limit)
        psi = problem.psi(picks)
    else:
        picks = _baseline(problem, method, seed)
        psi = problem.psi(picks)
    return Selection(
        nodes=gamma.named(picks),
        psi=float(psi),
        method=method,
        cost=problem.cost(picks),
        budget=budget,
        labeled=gamma.named(np.flatnonzero(problem.labeled)),
        optimal=optimal,
        labels_needed=None if psi or problem.footholds is None else len(problem.footholds),
        unreached=0 if psi else _unreached(problem, picks),
        in_tiny_components=_in_tiny_components(problem, picks) if method in SEARCHES else None,
        _price=problem.price,
        _picked=picks,
    )


def _method(method: str | None, target: object, slack: float | None) -> str:
    """The method that was named, or else the one that the other arguments imply."""
    if method is None:
        method = "auto" if target is None and slack is None else "psi"
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    if method == "auto" and target is not None:
        raise ValueError('method="auto" spends a budget. To reach a target Ψ, leave out the method')
    if slack is not None:
        proportion(slack, "slack")
    if slack and (method != "psi" or target is not None):
        raise ValueError('slack trades Ψ within a budget, so it needs a budget and method="psi"')
    return method


def _unreached(problem: Problem, picks: Picks) -> int:
    labels = np.bincount(problem.component, problem.known(picks))
    return int(np.count_nonzero(labels[problem.component] == 0))


def _in_tiny_components(problem: Problem, picks: Picks) -> int:
    sizes = np.bincount(problem.component)[problem.component[picks]]
    labels = np.count_nonzero(problem.known(picks))
    return int(np.count_nonzero(sizes * labels < TINY * problem.solver.size))


def _reachable(problem: Problem, lam: Fraction) -> Fraction:
    best = problem.psi(problem.candidates)
    if float(best) < float(lam):
        raise ValueError(
            f"the target {float(lam):g} is out of reach: with every candidate labelled, Ψ is "
            f"{float(best)!r}. Lower the target, or allow more candidates"
        )
    return lam if best >= lam else Fraction(best)


def _baseline(problem: Problem, method: str, seed: int) -> Picks:
    from submodal.selection.baselines.simple import BASELINES

    return BASELINES[method](problem, np.random.default_rng(seed))


def _fewest(problem: Problem, lam: Fraction, method: str, seed: int) -> Picks:
    """A baseline's picks at the budget where doubling and then bisection see it reach λ."""
    if problem.psi([]) >= lam:
        return []
    step, whole_cost = problem.price.min(), problem.cost(problem.candidates)
    enough, short, ample = problem.candidates.tolist(), 0, math.ceil(whole_cost / step)
    while ample - short > 1:
        middle = min(2 * short + 1, (short + ample) // 2)
        picks = _baseline(
            Problem(problem.solver, problem.labeled, problem.price, middle * step), method, seed
        )
        if problem.psi(picks) >= lam:
            enough, ample = picks, middle
        else:
            short = middle
    return enough
