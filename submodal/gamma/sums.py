"""Sums and positive multiples of Γs on the same nodes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from numbers import Real

import numpy as np
import scipy.sparse as sp

from submodal.arrays import Floats
from submodal.gamma.base import BuiltIn, Gamma
from submodal.gamma.cut import Cut
from submodal.gamma.limits import check_size, check_total, compact
from submodal.solvers.general import require_size
from submodal.solvers.interface import Solver
from submodal.solvers.sums import SumSolver

Terms = list[tuple[float, Gamma]]


class Sum(BuiltIn):
    """Σ factor·Γ over ``terms``, with the nodes in the order of the first. ``+`` and ``*`` make these."""

    def __init__(self, terms: Terms) -> None:
        super().__init__(terms[0][1].nodes)
        require_size(len(self.nodes), "a sum with a term that is not a cut")
        self.terms = terms

    @cached_property
    def solver(self) -> Solver:
        return SumSolver(
            [(factor, gamma.solver, gamma.positions(self.nodes)) for factor, gamma in self.terms]
        )

    def __repr__(self) -> str:
        return " + ".join(f"{factor:g} * {gamma!r}".removeprefix("1 * ") for factor, gamma in self.terms)

    def _terms(self) -> Terms:
        return self.terms


def combine(given: Iterable[tuple[float, Gamma]]) -> Gamma:
    """Σ factor·Γ. If all the terms are cuts, so is the result."""
    terms = [
        (positive(positive(outer) * inner), part) for outer, gamma in given for inner, part in gamma._terms()
    ]
    first = terms[0][1]
    for _, other in terms[1:]:
        for one, two in ((first, other), (other, first)):
            if strays := [node for node in one.nodes if node not in two._position]:
                raise ValueError(
                    f"Γs can be added only on the same nodes, but {strays[0]!r} is in {one!r} and not in "
                    f"{two!r}. Give both the same nodes; their constructors take nodes="
                )
    cuts = [(factor, gamma) for factor, gamma in terms if isinstance(gamma, Cut)]
    return _merge(cuts) if len(cuts) == len(terms) else Sum(terms)


def positive(factor: float) -> float:
    if not isinstance(factor, Real) or not 0 < float(factor) < math.inf:
        raise ValueError(f"a Γ can be scaled only by a positive, finite number; got {factor!r}")
    return float(factor)


def _merge(cuts: list[tuple[float, Cut]]) -> Cut:
    nodes = cuts[0][1].nodes
    adjacency, blocks, weights = sp.csr_array((len(nodes), len(nodes))), [], []
    for factor, cut in cuts:
        edges, pins = cut.adjacency, cut.incidence
        if cut.nodes != nodes:
            place = cut.positions(nodes)
            edges, pins = edges[place][:, place].sorted_indices(), pins[:, place].sorted_indices()
        adjacency += sp.csr_array((_scaled(edges.data, factor), edges.indices, edges.indptr), edges.shape)
        blocks.append(pins)
        weights.append(_scaled(cut.weights, factor))
    incidence, values = sp.vstack(blocks, format="csr"), np.concatenate(weights)
    check_size(edges=adjacency.nnz // 2, pins=incidence.nnz)
    check_total(adjacency.data)
    check_total(values, np.diff(incidence.indptr))
    return Cut(nodes, compact(adjacency), compact(incidence), values)


def _scaled(weights: Floats, factor: float) -> Floats:
    with np.errstate(over="ignore"):  # check_total refuses it
        scaled = weights * factor
    if not scaled.all():
        raise ValueError(f"the factor {factor:g} would round a positive weight to 0; use a larger one")
    return scaled
