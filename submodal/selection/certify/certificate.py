"""How far a selection can be from the best one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from submodal._util.display import Result
from submodal._util.scalars import nonnegative
from submodal.gamma.base import Gamma, require_gamma
from submodal.selection.certify.programs import OutOfTime
from submodal.selection.certify.relaxation import MARGIN, Relaxation
from submodal.selection.certify.rows import Aim
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.forest import Forest
from submodal.selection.result import Selection

if TYPE_CHECKING:
    import pandas as pd

PRECISION = Fraction(1, 500)  # of the search over λ
SEARCH_SHARE = 0.8  # of the time goes to finding rows. The rest makes the most of them
SMALL = 100  # nodes
BRANCHING_SOLVES = 200  # for each λ on the smallest Γ; a larger one gets fewer
FEWEST_SOLVES = 80  # for a λ that would narrow a wide gap. A case takes about ten, and a tree several cases
CONTENT = 0.02  # a wider gap than this is worth a second, more patient search, and any gap on a small Γ


@dataclass(frozen=True, repr=False)
class Certificate(Result):
    """No selection within the budget has a Ψ above ``upper``.

    Attributes:
        psi: Ψ of the selection that was certified.
        upper: The proved bound.
        gap: ``upper / psi − 1``. It is 0 for an optimal selection, and otherwise infinite at Ψ = 0.
        optimal: Whether the selection is proved optimal. False does not mean that a better one exists.
        timed_out: Whether the time limit cut the search short, so that more time may lower ``upper``.
    """

    psi: float
    upper: float
    gap: float
    optimal: bool
    timed_out: bool

    def _summary(self) -> dict[str, object]:
        facts = {"psi": self.psi, "upper": self.upper, "gap": self.gap, "optimal": self.optimal}
        return facts | ({"timed_out": True} if self.timed_out else {})

    def to_frame(self) -> pd.DataFrame:
        """The certificate as one row."""
        import pandas as pd

        return pd.DataFrame([vars(self)])


def certify(gamma: Gamma, selection: Selection, *, time_limit: float = 9.0) -> Certificate:
    """Prove how much higher than this selection's Ψ any other selection can reach.

    The others have the same budget, labelled nodes, candidates and costs. If the selection was made
    for a target, the budget is what it cost.

    Args:
        gamma: The Γ for which the selection was made.
        selection: A result of ``select``, by any method.
        time_limit: The most seconds to spend, give or take one minimisation of Γ. The bound holds
            whenever the search stops.

    >>> import networkx as nx, submodal as sm
    >>> path = sm.GraphCut(nx.path_graph(9))
    >>> sm.certify(path, sm.select(path, budget=1))
    Certificate(psi=0.25, upper=0.25, gap=0, optimal=True)
    """
    begun, seconds = monotonic(), float(nonnegative(time_limit, "time_limit"))
    problem, picks = _problem_of(require_gamma(gamma), selection)
    psi = problem.psi(picks)
    if psi == math.inf:
        return Certificate(math.inf, math.inf, 0.0, True, False)
    search_until = begun + SEARCH_SHARE * seconds
    relaxation = Relaxation(problem, picks, begun + seconds, search_until)
    floor = relaxation.rows.tie(Fraction(psi))
    plain = _plain_bound(problem)
    if plain == math.inf:
        return Certificate(float(psi), math.inf, math.inf, False, False)
    bound = max(Fraction(plain), floor)
    if forest := Forest.of(problem):
        bound = min(bound, max(forest.best().ceiling, floor))
    else:
        with suppress(OutOfTime):
            for lam in _descend(relaxation, floor, bound):
                bound = lam
    optimal = bound == floor
    bound += relaxation.rows.blur(bound)
    upper = math.nextafter(float(bound), math.inf) if float(bound) < bound else float(bound)
    gap = 0.0 if optimal else upper / float(psi) - 1 if psi else math.inf
    return Certificate(float(psi), upper, gap, optimal, not optimal and monotonic() >= search_until)


def _problem_of(gamma: Gamma, selection: Selection) -> tuple[Problem, Picks]:
    if not isinstance(selection, Selection):
        raise ValueError(
            f"expected a result of select, got a {type(selection).__name__}; for nodes of your own, compare "
            "psi(gamma, nodes) with certify(gamma, select(gamma, budget=len(nodes))).upper"
        )
    picks = gamma.positions(selection.nodes).tolist()
    if len(selection._price) != len(gamma.nodes) or picks != list(selection._picked):
        raise ValueError("the selection was made for a Γ with other nodes; pass the Γ that select was given")
    budget = selection.cost if selection.budget is None else float(selection.budget)
    return Problem(gamma.solver, gamma.mask(selection.labeled), selection._price, budget), picks


def _plain_bound(problem: Problem) -> Fraction | float:
    """A node v that stays unlabelled keeps Ψ at most Γ({v}), and the budget cannot buy them all."""
    alone = problem.solver.removal_gains(np.arange(problem.solver.size))
    order = np.flatnonzero(~problem.labeled)
    order = order[np.argsort(alone[order], kind="stable")]
    bought = np.searchsorted(problem.price[order].cumsum(), problem.funds * (1 + MARGIN), side="right")
    plain = Fraction(max(alone[order[bought]], 0)) if bought < len(order) else math.inf
    if len(problem.candidates) < len(order):
        return min(plain, problem.psi(problem.candidates))
    return plain


def _descend(relaxation: Relaxation, floor: Fraction, high: Fraction) -> Iterator[Fraction]:
    """Ever lower values of λ that no selection exceeds.

    The best Ψ that a selection is known to have is tried first, and the rest is bisection.
    """
    size = len(relaxation.price)
    patient = 3, BRANCHING_SOLVES / (1 + size / SMALL), CONTENT * (size > SMALL)
    for patience, solves, content in ((1, 0, 0), patient):
        low = Fraction(-1)
        while high > (floor := max(floor, relaxation.rows.tie(Fraction(relaxation.attained)))):
            if low < floor:
                lam = floor
            elif high > max(low * (1 + PRECISION), floor * (1 + Fraction(content))):
                lam = _between(floor, low, high)
            else:
                break
            effort = (patience, solves and max(solves, FEWEST_SOLVES)) if lam > floor else (1, solves)
            if relaxation.refutes(Aim(lam), *effort):
                yield (high := lam)
            else:
                low = lam


def _between(floor: Fraction, low: Fraction, high: Fraction) -> Fraction:
    """A simple fraction near the middle, since Ψ has its plateaus on those.

    A good selection is within a few percent of the optimum, so the first steps up from it are short.
    """
    middle = high / 8
    if low:
        middle = min(low * Fraction(math.sqrt(high / low)), 3 * low - 2 * floor + floor / 25)
    room, denominator = min(middle - low, high - middle) / 3, 1
    while abs((simple := middle.limit_denominator(denominator)) - middle) > room:
        denominator *= 2
    return simple
