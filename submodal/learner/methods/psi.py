"""Ask for the nodes that raise Ψ most."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from submodal._util.scalars import proportion
from submodal.gamma.base import Gamma
from submodal.learner.methods.base import Method, State
from submodal.selection.problem import Picks
from submodal.selection.select import select


class Psi(Method):
    """The answers do not affect the choice, so ``run`` asks for everything at once."""

    name = "psi"

    def __init__(self, gamma: Gamma, slack: float = 0.0) -> None:
        super().__init__(gamma)
        self.slack = float(proportion(slack, "slack"))

    def choose(self, state: State) -> Picks:
        return selected(state, method="psi", slack=self.slack)

    def dump(self) -> dict[str, Any]:
        return {"slack": self.slack}

    @classmethod
    def load(cls, gamma: Gamma, entry: dict[str, Any], classifier: Any) -> Self:
        return cls(gamma, entry["slack"])


def selected(state: State, **options: Any) -> Picks:
    """The nodes that ``select`` chooses with these options."""
    gamma, problem = state.gamma, state.problem
    counted = (problem.price[np.isfinite(problem.price)] == 1).all()
    selection = select(
        gamma,
        budget=int(problem.funds) if counted else problem.budget,
        labeled=gamma.named(np.flatnonzero(problem.labeled)),
        candidates=gamma.named(problem.candidates),
        costs=None if counted else problem.price,
        seed=state.seed,
        **options,
    )
    return gamma.positions(selection.nodes).tolist()
