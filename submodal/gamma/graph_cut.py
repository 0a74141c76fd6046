"""The cut function of a graph."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Self

from submodal._inputs import adjacency
from submodal._inputs.frames import is_frame
from submodal.features.rows import in_order_of, read_rows, require_no_rival_ids
from submodal.features.space import build
from submodal.gamma.base import Gamma
from submodal.gamma.cut import Cut


class GraphCut(Cut):
    """Γ(T) is the weight of the edges that leave T.

    Direction is dropped, and a pair that is given twice is one edge. The parallel edges of a networkx
    multigraph add up. Self loops and zero weights have no effect, and isolated nodes are kept. The
    graph is copied, so later changes to it do not reach Γ.

    Args:
        graph: A networkx graph, or a square matrix: scipy sparse, dense, or a data frame.
        weight: The networkx attribute that holds the weight; an edge without it weighs 1. None gives
            every edge the weight 1, in a matrix too.
        combine: What to make of several weights for one pair: "sum", "max" or "mean". By default
            they must agree. A matrix gives a pair once above the diagonal and once below.
        nodes: Names for the rows of a matrix. By default they are 0, 1, 2 and so on.

    >>> import networkx as nx
    >>> gamma = GraphCut(nx.Graph([("a", "b", {"weight": 2}), ("b", "c")]))
    >>> gamma
    GraphCut(3 nodes, 2 edges)
    >>> gamma({"b"})
    3.0
    """

    def __init__(
        self,
        graph: Any,
        weight: Hashable | None = "weight",
        *,
        combine: str | None = None,
        nodes: Iterable[Hashable] | None = None,
    ) -> None:
        super().__init__(*adjacency.of_graph(graph, weight, combine, nodes))

    @classmethod
    def from_edges(
        cls, rows: Any, *, combine: str | None = None, nodes: Iterable[Hashable] | None = None
    ) -> Self:
        """The graph with an edge for each row (u, v) or (u, v, weight) of a list, array or data frame.

        The nodes are sorted. To set their order, or to add isolated ones, list them all in ``nodes``.

        >>> GraphCut.from_edges([("a", "b", 2), ("b", "a", 3)], combine="sum")({"a"})
        5.0
        """
        gamma = cls.__new__(cls)
        Cut.__init__(gamma, *adjacency.of_rows(rows, combine, nodes))
        return gamma

    @classmethod
    def from_features(
        cls,
        X: Any,
        n_neighbors: int = 10,
        *,
        graph: Any = None,
        columns: Mapping[Hashable, str] | None = None,
        metric: str = "euclidean",
        nodes: Iterable[Hashable] | None = None,
    ) -> Self:
        """The graph that joins each row of X to its nearest rows. It keeps them as ``features``.

        Args:
            X: An array or sparse matrix, whose rows are compared as they stand; or a raw data frame or a
                list of texts, whose columns are coded so that their units do not matter.
                ``features.columns`` tells how each was treated.
            graph: Links between the same nodes: a GraphCut, or anything that makes one. Γ then draws on both.
            columns: Overrides the treatment of a column with "number", "category", "date", "text",
                "vector" or "ignore".
            metric: Any that scikit-learn knows. With another than the default, a frame counts as an array.
            nodes: The ids of the rows, or the name of the column that holds them. By default they are a
                frame's column ``node`` or else its index, the nodes of ``graph``, or the row numbers.

        >>> GraphCut.from_features([[0.0], [0.1], [5.0], [5.1]], n_neighbors=1)({0, 1})
        0.0
        """
        if graph is None and isinstance(X, Mapping):
            raise ValueError("a mapping could hold rows or columns; make a data frame or an array of it")
        X, ids = read_rows(X, nodes)
        if graph is None:
            links = None
        else:
            graph = _as_graph_cut(graph, ids if nodes is not None else None)
            if nodes is None:
                require_no_rival_ids(X, graph)
            X, ids, links = in_order_of(graph, X, ids), graph.nodes, graph.adjacency
        weights, features = build(X, links, n_neighbors, metric, columns)
        gamma = cls(weights, nodes=ids)
        gamma.features = features
        return gamma

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.nodes):,} nodes, {self.adjacency.nnz // 2:,} edges)"


def _as_graph_cut(graph: Any, names: Sequence[Hashable] | None) -> Cut:
    """``names`` name the rows of a bare matrix, as they do in the constructor."""
    if not isinstance(graph, Gamma):
        bare = hasattr(graph, "shape") and not is_frame(graph)
        return GraphCut(graph, nodes=names if bare else None)
    if not isinstance(graph, Cut) or len(graph.weights):
        raise ValueError(f"features can be joined to the links of a graph, but not to {graph!r}")
    return graph
