"""The default selector: typical nodes, and a guard for what is both weak and large."""

from __future__ import annotations

from submodal.features.space import Features
from submodal.selection.problem import Picks, Problem
from submodal.selection.typical import typical


def auto(problem: Problem, features: Features | None, seed: int) -> Picks:
    """Picks that spend the budget on nodes that speak for many others."""
    return [] if problem.is_spent([]) else problem.afford(typical(problem, []))
