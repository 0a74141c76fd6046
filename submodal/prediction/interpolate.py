"""Real values in place of classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from submodal._inputs.align import align_numbers
from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.threads import serial
from submodal.bounds.variation import total_error, variation
from submodal.gamma.base import Gamma, require_gamma
from submodal.linalg.laplacian import Laplacian, balanced
from submodal.prediction.completion import Completion

if TYPE_CHECKING:
    import pandas as pd

LARGEST = 1e150  # of a value, so that no sum or product overflows


@dataclass(frozen=True, repr=False, eq=False)
class Interpolation(Completion):
    """A real value for every node. ``np.asarray`` gives them in the order of ``nodes``.

    Attributes:
        nodes: All the nodes, in the order of ``gamma.nodes``.
        method: "kriging" or "harmonic".
        unreached: These get the mean of the known values.
    """

    _column = "value"

    nodes: Sequence[Any]
    method: str
    _gamma: Gamma
    _values: Floats
    _given: Mask
    _unreached: Mask

    @cached_property
    def values(self) -> dict[Any, float]:
        """``{node: value}`` for every node. The given values are unchanged."""
        return dict(zip(self.nodes, self._values.tolist(), strict=True))

    @cached_property
    def variation(self) -> float:
        """How rough these values are: Γ({v : value > t}) integrated over t. On a graph, Σ w·|y_u − y_v|."""
        return variation(self._gamma.solver, self._values)

    def error_bound(self, variation: float, *, between: tuple[float, float] | None = None) -> float:
        """The most that the absolute errors can add up to, if the truth has at most this ``variation``.

        It is (variation + self.variation)/Ψ, and so infinite at Ψ = 0. If the truth is known to lie
        ``between`` two values, the bound is finite and often much lower. Nothing here can check either
        assumption. ``interpolate(gamma, y).variation`` measures a complete y, such as last week's.
        """
        return total_error(self._gamma.solver, self._values, self._given, variation, between)

    def to_frame(self) -> pd.DataFrame:
        """One row for each node: its value, and if it was given or unreached."""
        import pandas as pd

        columns = {"value": self._values, "given": self._given, "unreached": self._unreached}
        return pd.DataFrame({"node": list(self.nodes), **columns})

    def _array(self) -> np.ndarray:
        return self._values.copy()


def interpolate(gamma: Gamma, values: Mapping[Any, float] | Iterable[float | None]) -> Interpolation:
    """Give every node a real value, from the known ``values``, which are never changed.

    Gaussian mutual information predicts by kriging with an estimated mean. Any other Γ gives each node
    the weighted mean of its neighbours: the harmonic function.

    Args:
        gamma: The Γ that says which values are smooth.
        values: ``{node: number}``, a series, or an entry for each of ``gamma.nodes``. None and NaN
            mean unknown.

    >>> import networkx as nx, submodal as sm
    >>> found = sm.interpolate(sm.GraphCut(nx.path_graph(5)), {0: 10, 4: 20})
    >>> {node: round(value, 3) for node, value in found.values.items()}
    {0: 10.0, 1: 12.5, 2: 15.0, 3: 17.5, 4: 20.0}
    >>> round(found.error_bound(variation=10, between=(10, 20)), 3)
    20.0
    """
    known = align_numbers(require_gamma(gamma), values, "values")
    given = ~np.isnan(known)
    if not given.any():
        raise ValueError("no value is known; give at least one, as {node: number}")
    if len(wild := np.flatnonzero(abs(known) > LARGEST)):
        raise ValueError(
            f"node {gamma.nodes[wild[0]]!r} has the value {known[wild[0]]:g}; "
            f"values must be finite, and at most {LARGEST:g} in size"
        )
    (_, term), *others = gamma._terms()
    covariance = None if others else getattr(term, "covariance", None)
    places = np.flatnonzero(given)
    if covariance is None:
        method, (guess, unreached) = "harmonic", _harmonic(gamma.solver.affinity(), places, known)
    else:
        method, (guess, unreached) = "kriging", _kriging(covariance, places, known)
    return Interpolation(gamma.nodes, method, gamma, np.where(given, known, guess), given, unreached)


def _harmonic(graph: sp.csr_array, places: Ints, known: Floats) -> tuple[Floats, Mask]:
    count, component = connected_components(graph, connection="strong")
    values, own = known[places], component[places]
    counts = np.bincount(own, minlength=count)
    level = np.where(counts, np.bincount(own, values, count) / np.maximum(counts, 1), values.mean())
    # The solver's tolerance is relative, so it gets only the departures from each component's level.
    departures = values - level[own]
    scale, unreached = abs(departures).max() or 1, counts[component] == 0
    graph = balanced(graph, component)
    system = Laplacian(graph, np.concatenate([places, np.flatnonzero(unreached)]))
    guess = level[component] + scale * system.solve(graph[places].T @ departures[:, None] / scale)[:, 0]
    return guess[: len(known)].clip(values.min(), values.max()), unreached[: len(known)]


@serial()
def _kriging(covariance: Floats, places: Ints, known: Floats) -> tuple[Floats, Mask]:
    """Ordinary kriging: the conditional mean, about a common mean found by generalised least squares."""
    factor = scipy.linalg.cho_factor(covariance[np.ix_(places, places)])
    weights = scipy.linalg.cho_solve(factor, np.ones(len(places)))
    mean = weights @ known[places] / weights.sum()
    across = covariance[:, places]
    guess = mean + across @ scipy.linalg.cho_solve(factor, known[places] - mean)
    return guess, np.count_nonzero(across, axis=1) == 0
