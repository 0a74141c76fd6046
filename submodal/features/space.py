"""What a Γ keeps of the features that it was built from."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._inputs.adjacency import of_matrix
from submodal._inputs.frames import as_pandas, is_frame, is_series
from submodal._inputs.limits import check_size
from submodal._util.scalars import whole
from submodal._util.threads import serial
from submodal.features.links import agreement, evened, joined, smooth
from submodal.features.matrix import Points, read_matrix
from submodal.features.neighbors import attachments, distinct_weights, neighbor_weights
from submodal.features.reduction import Reduction
from submodal.features.rows import read_rows
from submodal.features.search.approximate import Index
from submodal.features.search.nearest import EXACT_ROWS, measured
from submodal.features.search.products import TILE, compare_all

if TYPE_CHECKING:
    import pandas as pd

INDEXED_BATCH = 5_000  # so many new rows repay an index of the points, if those are many too


class Placed(NamedTuple):
    """New rows: their points, a row of ``weights`` with the sum 1 over the nearest nodes, and their ids."""

    points: Points
    weights: sp.csr_array
    nodes: Sequence[Any]


class Source(NamedTuple):
    """The links alone, with no features; or the features alone, with the weights of their neighbour graph."""

    weights: sp.csr_array
    features: Features | None


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """The nodes as points, and the rules by which new rows become points too.

    Attributes:
        points: A float32 row for each node, in the order of the nodes. They are centred, have about unit
            length and at most 128 dimensions, and are smoothed over the links if there were any.
        smoothing: With links, the linear map that best imitates the smoothing. New rows have no links.
        sources: With links, those and the features, each alone. One of them may be useless, and only labels
            can tell which, so the predictor may try both beside Γ.
        agreement: How much the links tell about the features, in nats.
    """

    points: Points
    reduction: Reduction
    n_neighbors: int
    smoothing: Points | None = None
    sources: tuple[Source, ...] = ()
    agreement: float = 0.0

    @property
    def columns(self) -> pd.DataFrame | None:
        """How each column of a data frame was treated, or None if the features were a matrix."""
        return None if self.reduction.table is None else self.reduction.table.report()

    @serial()
    def place(self, X: Any) -> Placed:
        """Put new rows, in the form of the first ones, among the nodes. Nothing else changes."""
        table = self.reduction.table
        if (
            table
            and (isinstance(X, Mapping) or is_series(X))
            and table.columns[-1].name in map(str, X.keys())
        ):
            raise ValueError(
                "new rows must come in a data frame, such as frame.iloc[[0]] or DataFrame([row])"
            )
        is_feature = table and is_frame(X) and any(x.name == "node" and x.coder for x in table.columns)
        rows, ids = read_rows(X, as_pandas(X).index if is_feature else None)
        points = self.reduction.transform(rows)
        if self.smoothing is not None:
            points = evened(points @ self.smoothing, self.points)
        count = min(self.n_neighbors, len(self.points), TILE // 2)
        if len(self.points) > EXACT_ROWS and len(points) >= INDEXED_BATCH:
            found = self._index.search(points)
        else:
            found = compare_all(self.points, count, points)
        weights = attachments(*measured(self.points, points, found, count), len(self.points))
        return Placed(points, weights, range(len(points)) if ids is None else ids)

    def dump(self) -> dict[str, Any]:
        """A document of JSON values and arrays, from which ``load`` makes the same features."""
        sources = [
            {"weights": weights, "points": features and features.points} for weights, features in self.sources
        ]
        return {**self.__getstate__(), "reduction": self.reduction.dump(), "sources": sources}

    @classmethod
    def load(cls, entry: dict[str, Any]) -> Features:
        reduction, count = Reduction.load(entry["reduction"]), whole(entry["n_neighbors"], "n_neighbors", 1)
        size = len(entry["points"])

        def features(points: Points) -> Features:
            if points.dtype != np.float32 or read_matrix(points).shape != (size, reduction.dimensions):
                raise ValueError("the points of its features have the wrong type or shape")
            return cls(points, reduction, count)

        def source(weights: sp.csr_array, points: Points | None) -> Source:
            checked = of_matrix(weights, True, None, range(size))[1]
            return Source(checked, None if points is None else features(points))

        sources = tuple(source(**part) for part in entry["sources"])
        linked = {"smoothing": entry["smoothing"], "agreement": float(entry["agreement"])}
        return replace(features(entry["points"]), sources=sources, **linked)

    def __repr__(self) -> str:
        return "Features({:,} points, {} dimensions)".format(*self.points.shape)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_index"}

    @cached_property
    def _index(self) -> Index:
        return Index(self.points, min(self.n_neighbors, TILE // 2))


def build(
    X: Any, links: sp.csr_array | None, n_neighbors: int, metric: str, columns: Mapping[Hashable, str] | None
) -> tuple[sp.csr_array, Features]:
    """The weights of Γ and the features to keep with it, from rows as ``read_rows`` gives them."""
    count, size = whole(n_neighbors, "n_neighbors", 1), X.shape[0]
    check_size(edges=size * min(count, size - 1))
    if links is not None and metric not in ("euclidean", "cosine"):
        raise ValueError(f'beside a graph, metric must be "euclidean" or "cosine"; got {metric!r}')
    if metric != "euclidean" and is_frame(X):  # such a metric is meant for the numbers as they stand
        X = read_matrix(X)
    reduction, points = Reduction.fit_transform(X, columns=columns, angular=metric == "cosine")
    if links is None:
        weights = distinct_weights(points, count) if is_frame(X) else neighbor_weights(X, count, metric)
        return weights, Features(points, reduction, count)
    return _with_links(Features(points, reduction, count), links)


def _with_links(alone: Features, links: sp.csr_array) -> tuple[sp.csr_array, Features]:
    points, count = alone.points, alone.n_neighbors
    if not links.nnz:
        return distinct_weights(points, count), alone
    smoothed, shared = smooth(points, links), agreement(points, links)
    with serial():
        smoothing = np.linalg.lstsq(points.T @ points, points.T @ smoothed, rcond=1e-5)[0]
    sources = (Source(links, None), Source(distinct_weights(points, count), alone))
    features = replace(alone, points=smoothed, smoothing=smoothing, sources=sources, agreement=shared)
    return joined(distinct_weights(smoothed, count), links, shared), features
