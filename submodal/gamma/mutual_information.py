"""The mutual information between a set of random variables and all the others."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from submodal.gamma.base import Gamma
from submodal.solvers.gaussian import GaussianSolver
from submodal.solvers.interface import Solver


class MutualInformation(Gamma):
    """Γ(T) = I(X_T; X_{V∖T}) in nats."""

    def __init__(self, covariance: Any, nodes: Iterable[Hashable] | None = None) -> None:
        self.covariance = np.array(covariance, dtype=float)
        super().__init__(range(len(self.covariance)) if nodes is None else nodes)

    def evaluate(self, subset: frozenset[Any]) -> float:
        return self(subset)

    @cached_property
    def solver(self) -> Solver:
        deviation = np.sqrt(self.covariance.diagonal())
        return GaussianSolver(self.covariance / deviation / deviation[:, None])
