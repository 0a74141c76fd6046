"""The cut function of a hypergraph."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from submodal._inputs.adjacency import numeric_matrix
from submodal._inputs.align import align_all, by_name
from submodal._inputs.frames import as_list, as_pandas, is_frame
from submodal._inputs.ids import name_rows, number_nodes
from submodal._inputs.limits import check_size, check_total, checked_weights, compact
from submodal._util.arrays import Ints
from submodal.gamma.cut import Cut

Weights = Mapping[Any, float] | Iterable[float]


class HypergraphCut(Cut):
    """Γ(T) is the weight of the hyperedges that have members both in T and outside it.

    A node counts once in a hyperedge, and a hyperedge that is given twice counts twice. One with
    fewer than two nodes has no effect.

    Args:
        hyperedges: Collections of nodes, a mapping from names to such collections, or an XGI or
            HyperNetX hypergraph.
        weights: One for each hyperedge, in order or by name. By default they are 1, or the ``weight``
            attributes of an XGI or HyperNetX hypergraph.
        nodes: All the nodes, to set their order or to add isolated ones. By default they are sorted.

    >>> gamma = HypergraphCut([["a", "b", "c"], ["c", "d"]], weights=[2, 1])
    >>> gamma
    HypergraphCut(4 nodes, 2 hyperedges, 5 pins)
    >>> gamma({"a", "b"}), gamma({"c"})
    (2.0, 3.0)
    """

    def __init__(
        self, hyperedges: Any, weights: Weights | None = None, nodes: Iterable[Hashable] | None = None
    ) -> None:
        if (foreign := _foreign(hyperedges)) is not None:
            nodes = number_nodes(list(hyperedges.nodes))[0] if nodes is None else nodes
            hyperedges, weights = foreign[0], foreign[1] if weights is None else weights
        names, members = _members(hyperedges)
        sizes = np.fromiter(map(len, members), np.int64, len(members))
        check_size(pins=int(sizes.sum()))
        nodes, pins = number_nodes(list(chain.from_iterable(members)), nodes)
        self._connect(nodes, names, np.repeat(np.arange(len(members)), sizes), pins, weights)

    @classmethod
    def from_incidence(
        cls, matrix: Any, weights: Weights | None = None, nodes: Iterable[Hashable] | None = None
    ) -> Self:
        """The hypergraph with a row for each node and a column for each hyperedge, dense or sparse.

        A positive entry makes the node a member, whatever its size. The nodes are ``nodes``, the index
        of a data frame, or the row numbers.

        >>> HypergraphCut.from_incidence([[1, 0], [1, 1], [1, 1]])({0})
        1.0
        """
        names = None
        if is_frame(matrix := as_pandas(matrix)):
            names, (matrix, nodes) = list(matrix.columns), by_name(matrix, nodes)
        if (matrix := numeric_matrix(matrix)) is None:
            raise ValueError(
                "an incidence matrix holds numbers, a row for each node and a column for each edge"
            )
        size, count = matrix.shape
        check_size(nodes=size, pins=max(count, matrix.nnz if sp.issparse(matrix) else 0))
        ids = name_rows(nodes, size)
        entries = sp.coo_array(matrix)
        pins, owners = entries.coords
        member = checked_weights(entries.data, lambda i: f"node {ids[pins[i]]!r} in column {owners[i]}") > 0
        return cls.__new__(cls)._connect(ids, names or range(count), owners[member], pins[member], weights)

    @classmethod
    def from_ratings(
        cls,
        users: Iterable[Hashable],
        items: Iterable[Hashable],
        ratings: Iterable[float],
        neutral: float = 3,
    ) -> Self:
        """The hypergraph on the items with two hyperedges for each user: the liked, and the disliked.

        The arguments are three columns of one table. A rating above ``neutral`` is a like, one below
        it is a dislike, and one that equals it or is NaN is neither.

        >>> HypergraphCut.from_ratings([1, 1, 1, 2, 2], ["a", "b", "c", "b", "c"], [5, 4, 3, 1, 2])
        HypergraphCut(3 nodes, 2 hyperedges, 4 pins)
        """
        people, raters = number_nodes(as_list(users))
        nodes, pins = number_nodes(as_list(items))
        try:
            liking = np.array(as_list(ratings), dtype=np.float64) - float(neutral)
        except (TypeError, ValueError) as error:
            raise ValueError(f"ratings and neutral must be numbers: {error}") from None
        if not raters.shape == pins.shape == liking.shape:
            lengths = f"{len(raters)}, {len(pins)} and {liking.size}"
            raise ValueError(f"users, items and ratings must be equally long; got {lengths}")
        felt = abs(liking) > 0
        owners = 2 * raters + (liking < 0)
        return cls.__new__(cls)._connect(nodes, range(2 * len(people)), owners[felt], pins[felt], None)

    def __repr__(self) -> str:
        edges = f"{self.incidence.shape[0]:,} hyperedges, {self.incidence.nnz:,} pins"
        return f"{type(self).__name__}({len(self.nodes):,} nodes, {edges})"

    def _connect(
        self, nodes: Sequence[Any], names: Sequence[Any], owners: Ints, pins: Ints, weights: Weights | None
    ) -> Self:
        """Become the hypergraph in which node ``pins[i]`` is a member of hyperedge ``owners[i]``."""
        check_size(nodes=len(nodes), pins=len(pins))
        given = np.ones(len(names)) if weights is None else align_all(names, weights, "weights", "hyperedge")
        values = checked_weights(given, lambda i: f"hyperedge {names[i]!r}")
        incidence = sp.csr_array((np.ones(len(pins)), (owners, pins)), shape=(len(names), len(nodes)))
        incidence.data[:] = 1
        sizes = np.diff(incidence.indptr)
        keep = (sizes > 1) & (values > 0)
        check_total(values[keep], sizes[keep])
        super().__init__(nodes, incidence=compact(incidence[keep]), weights=values[keep])
        return self


def _foreign(hypergraph: Any) -> tuple[dict[Any, Any], list[Any]] | None:
    """The members and weights of an XGI or HyperNetX hypergraph, known by its methods."""
    if hasattr(hypergraph, "incidence_dict"):
        members = hypergraph.incidence_dict
        return members, [hypergraph.edges[name].weight for name in members]
    edges = getattr(hypergraph, "edges", None)
    if hasattr(edges, "dimembers"):
        raise ValueError("a directed hypergraph has no cut function here; pass its edges.members() instead")
    if edges is not None and hasattr(edges, "members"):
        members = edges.members(dtype=dict)
        return members, [edges[name].get("weight", 1) for name in members]
    return None


def _members(hyperedges: Any) -> tuple[Sequence[Any], list[list[Any]]]:
    table = isinstance(hyperedges, np.ndarray) and hyperedges.ndim == 2 and hyperedges.dtype.kind in "biuf"
    ticks = table and hyperedges.size > 2 and np.isin(hyperedges, (0, 1)).all()
    if ticks or sp.issparse(hyperedges) or is_frame(hyperedges):
        raise ValueError("for a matrix of nodes by hyperedges use HypergraphCut.from_incidence")
    if isinstance(hyperedges, str | bytes) or not isinstance(hyperedges, Iterable):
        raise ValueError(f"expected collections of nodes, got {hyperedges!r}; for a file use read_hypergraph")
    names, members = [], []
    for name, edge in hyperedges.items() if hasattr(hyperedges, "items") else enumerate(as_list(hyperedges)):
        if isinstance(edge, str | bytes) or not hasattr(edge, "__iter__"):
            raise ValueError(
                f"hyperedge {name!r} is {edge!r}; expected a collection of nodes, such as a list"
            )
        names.append(name)
        members.append(as_list(edge))
    return names, members
