"""A graph with attributes, as arrays."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints, Unsigned
from submodal._util.jit import kernel
from submodal.gamma.base import Gamma
from submodal.gamma.cut import Cut
from submodal.gamma.graph_cut import GraphCut
from submodal.relational.data.attributes import Attributes


@dataclass(frozen=True, eq=False)
class Network:
    """Unweighted neighbour lists. Node i has the attributes in row ``origin[i]``, so copies share a row."""

    indptr: Ints
    indices: Ints
    attributes: Attributes
    origin: Ints

    @classmethod
    def of(cls, adjacency: sp.csr_array, attributes: Attributes, origin: Ints | None = None) -> Network:
        origin = np.arange(adjacency.shape[0]) if origin is None else origin
        return cls(adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32), attributes, origin)

    def __len__(self) -> int:
        return len(self.origin)

    @cached_property
    def degree(self) -> Ints:
        return np.diff(self.indptr)

    @cached_property
    def arcs(self) -> tuple[NDArray[np.uint64], Unsigned]:
        """``indptr`` and ``indices`` without signs, which spares a kernel the test for a negative index."""
        return self.indptr.view(np.uint64), self.indices.view(np.uint32)

    @cached_property
    def adjacency(self) -> sp.csr_array:
        return sp.csr_array((np.ones(len(self.indices)), self.indices, self.indptr), (len(self), len(self)))

    @cached_property
    def colors(self) -> Ints:
        """A colouring in which neighbours differ, so that all nodes of a colour can be updated at once."""
        return _color(self.indptr, self.indices)

    def counts(self, codes: Ints, classes: int) -> Floats:
        """How many known neighbours of each class each node has."""
        counts = np.zeros((len(self), classes))
        known = np.flatnonzero(codes != UNKNOWN)
        add_counts(self.indptr, self.indices, known, codes[known], 1.0, counts)
        return counts


def graph_cut(graph: Any) -> Cut:
    """The graph as a cut. The relational models use its nodes and edges, and not its weights."""
    if not isinstance(graph, Gamma):
        return GraphCut(graph)
    if not isinstance(graph, Cut) or len(graph.weights):
        raise ValueError(f"relational learning needs a graph, not {graph!r}")
    return graph if type(graph) in (GraphCut, Cut) else GraphCut(graph.adjacency, nodes=graph.nodes)


@kernel
def add_counts(indptr: Ints, indices: Ints, nodes: Ints, codes: Ints, amount: float, counts: Floats) -> None:
    """Add ``amount`` to the count of each node's class at each of its neighbours."""
    for place, node in enumerate(nodes):
        for arc in range(indptr[node], indptr[node + 1]):
            counts[indices[arc], codes[place]] += amount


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
