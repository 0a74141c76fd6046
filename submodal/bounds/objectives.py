"""Ψ, F_λ and Φ."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._inputs.labels import Labels, encode_all
from submodal._util.arrays import Ints
from submodal._util.display import Result
from submodal._util.scalars import nonnegative, simplest
from submodal.gamma.base import Gamma, require_gamma
from submodal.solvers.interface import Solver

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Psi(Result):
    """Ψ of a labelled set.

    Attributes:
        value: Γ(witness)/|witness|, or infinity if every node is labelled.
        witness: A set of unlabelled nodes that attains the minimum.
        exact: Ψ as a fraction, or None if the calculation had to round.
        lower: A proved lower bound on Ψ. Its distance from ``value`` is the rounding error.
    """

    value: float
    witness: frozenset[Any]
    exact: Fraction | None
    lower: float
    _in_order: tuple[Any, ...]

    def __float__(self) -> float:
        return self.value

    def _summary(self) -> dict[str, object]:
        exact = {} if self.exact is None else {"exact": str(self.exact)}
        return {"value": self.value, **exact, "witness_size": len(self.witness)}

    def to_frame(self) -> pd.DataFrame:
        """One row for each node of the witness."""
        import pandas as pd

        return pd.DataFrame({"node": list(self._in_order)})


def psi(gamma: Gamma, labeled: Iterable[Hashable]) -> Psi:
    """Ψ(L) = min Γ(T)/|T| over the nonempty sets T of unlabelled nodes.

    A high Ψ means that no large set of nodes can be cut off from the labels cheaply.

    >>> import networkx as nx, submodal as sm
    >>> found = sm.psi(sm.GraphCut(nx.path_graph(5)), [1])
    >>> found.exact, sorted(found.witness)
    (Fraction(1, 3), [2, 3, 4])
    """
    free = ~require_gamma(gamma).mask(labeled)
    if not free.any():
        return Psi(math.inf, frozenset(), None, math.inf, ())
    least = gamma.solver.least_ratio(free)
    witness = tuple(gamma.named(np.flatnonzero(least.members)))
    lower = float(least.lower)
    lower = math.nextafter(lower, 0) if lower > least.lower else lower
    return Psi(float(least.value), frozenset(witness), least.value if least.exact else None, lower, witness)


def surrogate(gamma: Gamma, labeled: Iterable[Hashable], lam: float | Fraction) -> float:
    """F_λ(L) = min Γ(T) − λ|T| over the sets T of unlabelled nodes, the empty set included.

    It is submodular in L, never positive, and 0 exactly when Ψ(L) ≥ λ.

    >>> import networkx as nx, submodal as sm
    >>> sm.surrogate(sm.GraphCut(nx.path_graph(5)), [1], 0.5)
    -0.5
    """
    outside = require_gamma(gamma).mask(labeled)
    signs = np.ones(len(outside), dtype=np.int8)
    lam = simplest(nonnegative(lam, "lam"))
    return min(0.0, float(gamma.solver.minimize(lam, signs, np.zeros_like(outside), outside).value))


def phi(gamma: Gamma, labels: Labels) -> float:
    """Φ(y) = ½ Σ_c Γ(the nodes of class c): how rough a labelling of all the nodes is.

    >>> import networkx as nx, submodal as sm
    >>> sm.phi(sm.GraphCut(nx.path_graph(4)), {0: "a", 1: "a", 2: "b", 3: "c"})
    2.0
    """
    return float(roughness(require_gamma(gamma).solver, encode_all(gamma, labels, "labels").codes))


def roughness(solver: Solver, codes: Ints) -> Fraction:
    """Φ of a full array of class codes."""
    return sum((solver.value(codes == code) for code in np.unique(codes)), Fraction(0)) / 2
