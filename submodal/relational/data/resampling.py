"""Relational subgraph resampling (Eldardiry and Neville): a bootstrap for networks."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN, Labels, encode_truth
from submodal._util.arrays import Ints
from submodal._util.display import Result
from submodal._util.jit import kernel
from submodal._util.scalars import whole
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.data.pool import Pool
from submodal.relational.data.relinking import relinked

if TYPE_CHECKING:
    import pandas as pd

REDRAWS = 10
FEW_LABELS = 5  # some classifiers refuse fewer rows


@dataclass(frozen=True, repr=False, eq=False)
class Resample(Result):
    """A network of copies, which are numbered from 0.

    Attributes:
        graph: Its adjacency matrix.
        origin: For each copy, the node that it copies.
        labels: ``{copy: class}`` for the copies of labelled nodes.
    """

    graph: sp.csr_array
    origin: list[Any]
    labels: dict[int, Any]

    def _summary(self) -> dict[str, object]:
        return {"copies": len(self.origin), "edges": self.graph.nnz // 2, "labeled": len(self.labels)}

    def to_frame(self) -> pd.DataFrame:
        """One row for each copy, with its origin, label and degree."""
        import pandas as pd

        labels = pd.Series(map(self.labels.get, range(len(self.origin))), dtype=object)
        return pd.DataFrame({"origin": self.origin, "label": labels, "degree": np.diff(self.graph.indptr)})


def resample(
    graph: Any,
    labels: Labels | None = None,
    features: Any = None,
    *,
    subgraph_size: int = 25,
    relink: bool = False,
    seed: int = 0,
) -> Resample:
    """Draw breadth-first subgraphs from uniform seeds, until there are as many copies as nodes.

    With ``relink``, copies that lost neighbours are joined to similar copies in other subgraphs.

    >>> from submodal.relational import latent_groups, resample
    >>> len(resample(latent_groups().graph, relink=True).origin)
    250
    """
    pool = Pool.read(graph, features)
    if not len(pool.graph):
        raise ValueError("the graph has no nodes to resample")
    known = encode_truth(pool.gamma, {} if labels is None else labels, "labels")
    size, rng = whole(subgraph_size, "subgraph_size", 1), np.random.default_rng(whole(seed, "seed"))
    copy = _joined(pool, known.codes, *_subgraphs(pool.graph, size, rng), relink, rng)
    codes = enumerate(known.codes[copy.origin].tolist())
    inherited = {node: known.classes[code] for node, code in codes if code != UNKNOWN}
    return Resample(copy.adjacency.sorted_indices(), pool.gamma.named(copy.origin), inherited)


def training_copy(
    pool: Pool, codes: Ints, size: int, relink: bool, rng: np.random.Generator
) -> AttributedGraph:
    """A resample with labels, without the parts that affect no fit. A poor one is drawn again."""
    wanted = min(FEW_LABELS, int(np.count_nonzero(codes != UNKNOWN)))
    for redraws in count():
        origin, piece = _subgraphs(pool.graph, size, rng)
        found = np.bincount(codes[origin] - UNKNOWN, minlength=codes.max() + 2)[1:]
        if (found.all() and found.sum() >= wanted) or (redraws >= REDRAWS and found.any()):
            break
    if not relink:
        labeled = np.bincount(piece, codes[origin] != UNKNOWN)[piece] > 0
        origin, piece = origin[labeled], piece[labeled]
    return _joined(pool, codes, origin, piece, relink, rng)


def _subgraphs(graph: AttributedGraph, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Each copy's origin, and the first copy of its subgraph."""
    size = min(size, len(graph))
    origin, piece = np.empty((2, len(graph) + size), dtype=np.int64)
    copies = _grow(graph.indptr, graph.indices.copy(), size, rng, origin, piece)
    return origin[:copies], piece[:copies]


def _joined(
    pool: Pool, codes: Ints, origin: Ints, piece: Ints, relink: bool, rng: np.random.Generator
) -> AttributedGraph:
    graph, indptr = pool.graph, np.zeros(len(origin) + 1, dtype=np.int64)
    indices = np.empty(np.minimum(graph.degree[origin], np.bincount(piece)[piece]).sum(), dtype=np.int32)
    _induce(graph.indptr, graph.indices, origin, piece, indptr, indices)
    copy = AttributedGraph(indptr, indices[: indptr[-1]], graph.attributes, origin)
    return relinked(graph, pool.sketches, codes, copy, piece, rng) if relink else copy


@kernel
def _grow(
    indptr: Ints, shuffled: Ints, size: int, rng: np.random.Generator, origin: Ints, piece: Ints
) -> int:
    """Write ``origin`` and ``piece``, and return the number of copies."""
    nodes = len(indptr) - 1
    last_piece = np.full(nodes, -1)
    copies = 0
    while copies < nodes:
        first = head = copies
        seed = int(rng.random() * nodes)
        origin[copies], piece[copies], last_piece[seed] = seed, first, first
        copies += 1
        while head < copies < first + size:
            arc, end = indptr[origin[head]], indptr[origin[head] + 1]
            head += 1
            while arc < end and copies < first + size:  # a shuffle that stops early keeps hubs cheap
                other = arc + int(rng.random() * (end - arc))
                node = shuffled[other]
                shuffled[other], shuffled[arc] = shuffled[arc], node
                arc += 1
                if last_piece[node] != first:
                    origin[copies], piece[copies], last_piece[node] = node, first, first
                    copies += 1
    return copies


@kernel
def _induce(indptr: Ints, indices: Ints, origin: Ints, piece: Ints, starts: Ints, neighbors: Ints) -> None:
    """Write the neighbour lists of the edges inside the subgraphs."""
    latest = np.full(len(indptr) - 1, -1)
    first = end = arcs = 0
    for copy, node in enumerate(origin):
        if copy == end:
            first = copy
            while end < len(origin) and piece[end] == piece[first]:
                latest[origin[end]] = end
                end += 1
        if indptr[node + 1] - indptr[node] <= 16 * (end - first):
            for arc in range(indptr[node], indptr[node + 1]):
                if latest[indices[arc]] >= first:
                    neighbors[arcs] = latest[indices[arc]]
                    arcs += 1
        else:
            for other in range(first, end):
                low, high = indptr[node], indptr[node + 1] - 1
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if indices[middle] < origin[other] else (low, middle)
                if indices[low] == origin[other]:
                    neighbors[arcs] = other
                    arcs += 1
        starts[copy + 1] = arcs
