"""What graph cuts, hypergraph cuts and their sums have in common."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from submodal._inputs.limits import check_size, check_total, compact
from submodal._util.arrays import Floats
from submodal.gamma.base import BuiltIn, Gamma, Terms
from submodal.solvers.flow.solver import CutSolver


class Cut(BuiltIn):
    """The weight of the edges and hyperedges that have members on both sides.

    The arrays are trusted and never changed. ``adjacency`` is symmetric float64 CSR with sorted
    indices, positive entries and no diagonal. ``incidence`` is CSR with a row of two or more distinct,
    sorted nodes for each hyperedge, and ``weights`` holds their positive weights.
    """

    def __init__(
        self,
        nodes: Iterable[Hashable],
        adjacency: sp.csr_array | None = None,
        incidence: sp.csr_array | None = None,
        weights: Floats | None = None,
    ) -> None:
        super().__init__(nodes)
        size = len(self.nodes)
        self.adjacency = sp.csr_array((size, size)) if adjacency is None else adjacency
        self.incidence = sp.csr_array((0, size)) if incidence is None else incidence
        self.weights = np.ones(self.incidence.shape[0]) if weights is None else weights

    def __repr__(self) -> str:
        edges = f"{self.adjacency.nnz // 2:,} edges, {len(self.weights):,} hyperedges"
        return f"{type(self).__name__}({len(self.nodes):,} nodes, {edges})"

    def __getstate__(self) -> dict[str, object]:
        """A worker rebuilds the flow network sooner than it could receive it."""
        return {name: value for name, value in vars(self).items() if name != "solver"}

    @cached_property
    def solver(self) -> CutSolver:
        return CutSolver(self.adjacency, self.incidence, self.weights)

    def _sum(self, terms: Terms) -> Gamma:
        cuts = [(factor, gamma) for factor, gamma in terms if isinstance(gamma, Cut)]
        return _merge(cuts) if len(cuts) == len(terms) else super()._sum(terms)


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
