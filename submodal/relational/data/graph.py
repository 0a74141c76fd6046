"""A graph with attributes, as arrays."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel
from submodal.gamma.base import Gamma
from submodal.gamma.cut import Cut
from submodal.gamma.graph_cut import GraphCut
from submodal.relational.data.attributes import Attributes


@dataclass(frozen=True, eq=False)
class AttributedGraph:
    """Unweighted neighbour lists. Node i has the attributes in row ``origin[i]``, so copies share a row."""

    indptr: Ints
    indices: Ints
    attributes: Attributes
    origin: Ints

    @classmethod
    def of(
        cls, adjacency: sp.csr_array, attributes: Attributes, origin: Ints | None = None
    ) -> AttributedGraph:
        origin = np.arange(adjacency.shape[0]) if origin is None else origin
        return cls(adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32), attributes, origin)

    def __len__(self) -> int:
        return len(self.origin)

    @cached_property
    def degree(self) -> Ints:
        return np.diff(self.indptr)

    @cached_property
    def adjacency(self) -> sp.csr_array:
        return self._matrix(np.ones(len(self.indices)))

    @cached_property
    def walk(self) -> sp.csr_array:
        """The matrix that takes the mean over each node's neighbours."""
        return self._matrix(np.repeat(1 / np.maximum(self.degree, 1, dtype=np.float32), self.degree))

    @cached_property
    def component(self) -> Ints:
        """Edges run both ways, so these are the strong components, which SciPy finds without a transpose."""
        return connected_components(self.adjacency, connection="strong")[1]

    @cached_property
    def isolated(self) -> Ints:
        return np.flatnonzero(self.degree == 0)

    @cached_property
    def colors(self) -> Ints:
        """A colouring in which neighbours differ, so that all nodes of a colour can be updated at once."""
        return _color(self.indptr, self.indices)

    def neighbor_shares(self, marginals: Floats, usual: Floats) -> Floats:
        """The mean of the neighbours' marginals, classes first. A node without any sees the ``usual``."""
        shares = np.empty_like(marginals)
        shares[1:] = (self.walk @ marginals[1:].reshape(-1, len(self)).T).T.reshape(shares[1:].shape)
        np.maximum(1 - shares[1:].sum(axis=0), 0, out=shares[0])
        shares[..., self.isolated] = usual[:, None, None]
        return shares

    def known_neighbors(self, codes: Ints, usual: Floats) -> tuple[Floats, Ints]:
        """The shares among each node's known neighbours, or else the ``usual``; and how many those are."""
        counts = (self.adjacency @ (codes[:, None] == np.arange(len(usual)))).T
        degree = counts.sum(axis=0).astype(np.int64)
        return np.where(degree, counts / np.maximum(degree, 1), usual[:, None]), degree

    def _matrix(self, weights: np.ndarray) -> sp.csr_array:
        return sp.csr_array((weights, self.indices, self.indptr.astype(np.int32)), (len(self), len(self)))


def graph_cut(graph: Any) -> Cut:
    """The graph as a cut. The relational models use its nodes and edges, and not its weights."""
    if not isinstance(graph, Gamma):
        return GraphCut(graph)
    if not isinstance(graph, Cut) or len(graph.weights):
        raise ValueError(f"relational learning needs a graph, not {graph!r}")
    return graph if type(graph) in (GraphCut, Cut) else GraphCut(graph.adjacency, nodes=graph.nodes)


@kernel
def _color(indptr: Ints, indices: Ints) -> Ints:
    size = len(indptr) - 1
    colors, taken_near = np.full(size, size), np.full(size + 1, -1)
    for node in range(size):
        for arc in range(indptr[node], indptr[node + 1]):
            taken_near[colors[indices[arc]]] = node
        color = 0
        while taken_near[color] == node:
            color += 1
        colors[node] = color
    return colors
