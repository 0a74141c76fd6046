"""Submodular functions to pass to ``Symmetrized``.

Each gives all its gains along an ordering in one pass, so it is far quicker than the same function
written in Python.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.align import align_all, by_name
from submodal._inputs.frames import as_list, is_frame, is_series
from submodal._inputs.limits import check_total, checked_weights
from submodal._inputs.nodes import Nodes
from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel
from submodal.gamma.base import Gamma
from submodal.gamma.hypergraph_cut import HypergraphCut
from submodal.gamma.symmetrized import SetFunction
from submodal.gamma.tables import by_column, finite_table

__all__ = ["ConcaveOfModular", "Coverage", "FacilityLocation"]

CONCAVE: dict[str, Callable[[Floats], Floats]] = {
    "sqrt": np.sqrt,
    "log1p": np.log1p,
    "saturate": lambda total: np.minimum(total, 1),
}


class FacilityLocation(SetFunction):
    """f(T) = Σ_i max_{v∈T} similarity[i, v]: how well T serves each client i.

    ``similarity`` has a row for each client and a column for each node, and is not negative. In a
    square one, the nodes are their own clients.

    >>> FacilityLocation([[3, 1], [0, 2]], nodes=["a", "b"])({"a", "b"})
    5.0
    """

    def __init__(self, similarity: Any, nodes: Iterable[Hashable] | None = None) -> None:
        similarity, nodes = by_column(similarity, nodes, "a similarity")
        super().__init__(nodes)
        self.similarity = np.asfortranarray(finite_table(similarity, self.nodes, "the similarity", 0))
        check_total(self.similarity)
        self.terms = len(self.similarity)

    def gains(self, order: Ints) -> Floats:
        gains = np.empty(len(order))
        _serve(self.similarity.T, order, gains)
        return gains

    def flipped(self, members: Ints, nodes: Ints) -> Floats:
        offers, held = self.similarity.T[nodes], self.similarity.T[members]
        if nodes is not members or not len(nodes):
            return np.maximum(offers, held.max(axis=0, initial=0), out=offers).sum(axis=1)
        second, best = np.partition(np.pad(held, ((1, 0), (0, 0))), -2, axis=0)[-2:]
        return np.where(offers == best, second, best).sum(axis=1)


class ConcaveOfModular(SetFunction):
    """f(T) = Σ_i g(Σ_{v∈T} weights[i, v]) for a concave g.

    Args:
        weights: One for each node, ``{node: weight}``, or a table with a row for each feature and a
            column for each node. None is negative.
        concave: g is "sqrt", "log1p", or "saturate" for min(x, 1).
        nodes: Names for the columns. Weights that have names are matched to them.

    >>> ConcaveOfModular({"a": 9, "b": 16})({"a", "b"})
    5.0
    """

    def __init__(self, weights: Any, concave: str = "sqrt", nodes: Iterable[Hashable] | None = None) -> None:
        if not isinstance(concave, str) or concave not in CONCAVE:
            raise ValueError(
                f"concave must be one of {', '.join(map(repr, CONCAVE))}; got {concave!r}. "
                "For another, write f yourself and pass it to Symmetrized"
            )
        if is_series(weights) and hasattr(weights.index, "step"):  # numbered, and so in order
            weights, nodes = by_name(weights, nodes)
        elif hasattr(weights, "items") and not is_frame(weights) and not sp.issparse(weights):
            nodes = Nodes(weights.keys() if nodes is None else nodes).nodes
            weights = align_all(nodes, weights, "weights")
        if not is_frame(weights) and np.ndim(weights) == 1:
            weights = [as_list(weights)]
        weights, nodes = by_column(weights, nodes, "weights")
        super().__init__(nodes)
        self.weights = np.asfortranarray(finite_table(weights, self.nodes, "weights", 0))
        check_total(self.weights)
        self.concave, self.terms = concave, len(self.weights)

    def gains(self, order: Ints) -> Floats:
        values = CONCAVE[self.concave](self.weights.T[order].cumsum(axis=0))
        return np.diff(values, axis=0, prepend=0).sum(axis=1)

    def flipped(self, members: Ints, nodes: Ints) -> Floats:
        offers, held = self.weights.T[nodes], self.weights.T[members]
        if nodes is not members or not len(nodes):
            return CONCAVE[self.concave](held.sum(axis=0) + offers).sum(axis=1)
        # The sums before and after a node are added, since sqrt would magnify the error of a subtraction.
        others = np.zeros_like(held)
        others[1:] += held[:-1].cumsum(axis=0)
        others[:-1] += held[:0:-1].cumsum(axis=0)[::-1]
        return CONCAVE[self.concave](others).sum(axis=1)


class Coverage(SetFunction):
    """f(T) is the weight of the items that the nodes of T cover.

    Symmetrized, it is a hypergraph cut with a hyperedge for each item, and is solved as one.

    Args:
        covers: ``{node: items}``, or the items of the nodes 0, 1, 2 and so on.
        weights: ``{item: weight}``. By default each weighs 1.

    >>> Coverage({"a": ["x", "y"], "b": ["y", "z"]})({"a", "b"})
    3.0
    """

    def __init__(self, covers: Any, weights: Mapping[Any, float] | None = None) -> None:
        given = dict(covers.items() if hasattr(covers, "items") else enumerate(covers))
        super().__init__(given)
        holders: dict[Hashable, set[int]] = {}
        for place, (node, items) in enumerate(given.items()):
            if isinstance(items, str | bytes) or not isinstance(items, Iterable):
                raise ValueError(f"node {node!r} covers {items!r}; expected a collection of items")
            for item in as_list(items):
                holders.setdefault(item, set()).add(place)
        items = sorted(holders, key=repr)  # the order of a set must not reach a sum of floats
        if weights is not None and not hasattr(weights, "items"):
            weights = dict(enumerate(weights))  # the items are then 0, 1, 2 and so on
        values = np.ones(len(items)) if weights is None else align_all(items, weights, "weights", "item")
        self.weights = checked_weights(values, lambda i: f"item {items[i]!r}")
        pins = [(v, i) for i, item in enumerate(items) for v in holders[item]]
        places = np.array(pins, dtype=np.int64).reshape(-1, 2).T
        self.incidence = sp.csr_array((np.ones(len(pins)), tuple(places)), (len(given), len(items)))

    def gains(self, order: Ints) -> Floats:
        turns, items = self.incidence[order].tocoo().coords
        covered, first = np.unique(items, return_index=True)
        return np.bincount(turns[first], self.weights[covered], len(order)).astype(np.float64)

    def as_cut(self, nodes: Iterable[Hashable]) -> Gamma:
        return HypergraphCut.from_incidence(self.incidence[self.locate(nodes)], self.weights, nodes)


@kernel
def _serve(similarity: Floats, order: Ints, gains: Floats) -> None:
    best = np.zeros(similarity.shape[1])
    for turn in range(len(order)):
        offer, gain = similarity[order[turn]], 0.0
        for client in range(len(best)):
            if offer[client] > best[client]:
                gain += offer[client] - best[client]
                best[client] = offer[client]
        gains[turn] = gain
