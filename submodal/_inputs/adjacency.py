"""Graphs in any form, turned into the adjacency matrix that ``Cut`` trusts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.ids import name_rows, number_nodes
from submodal._inputs.limits import check_size, check_total, checked_weights, compact
from submodal._util.arrays import Floats, Ints

Graph = tuple[Sequence[Any], sp.csr_array]

COMBINE = (None, "sum", "max", "mean")
# A computed similarity often differs from its mirror image in the last digits. That is no conflict.
ROUNDING = 1e-10


def of_graph(
    graph: Any, weight: Hashable | None, combine: str | None, nodes: Iterable[Hashable] | None
) -> Graph:
    """The nodes and adjacency matrix of anything that ``GraphCut`` takes."""
    if not hasattr(graph, "is_multigraph"):
        return of_matrix(graph, weight is not None, combine, nodes)
    if nodes is not None:
        raise ValueError("nodes names the rows of a matrix; a networkx graph has its own")
    return of_networkx(graph, weight, combine)


def of_pairs(
    nodes: Sequence[Any], tails: Ints, heads: Ints, values: Any, combine: str | None = None
) -> sp.csr_array:
    """One edge for each pair of positions that is listed, in either direction and however often."""
    if combine not in COMBINE:
        raise ValueError(f'combine must be "sum", "max", "mean" or None; got {combine!r}')
    size = len(nodes)
    weights = checked_weights(values, lambda i: _edge(nodes, tails[i], heads[i]))
    keep = (weights > 0) & (tails != heads)
    pairs = (np.minimum(tails, heads).astype(np.int64) * size + np.maximum(tails, heads))[keep]
    weights = weights[keep]
    if len(weights) and weights.min() < weights.max():
        order = np.argsort(pairs, kind="stable")
        pairs, weights = pairs[order], weights[order]
    else:
        pairs.sort()
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    check_size(nodes=size, edges=len(starts))
    low, high = np.divmod(pairs[starts], max(size, 1))
    if len(starts) < len(pairs):
        merged = _merge(weights, starts, combine)
        if combine is None:
            least = np.minimum.reduceat(weights, starts)
            # Whole numbers that differ always conflict, however large they are.
            if len(clashes := np.flatnonzero(merged - least > np.minimum(ROUNDING * merged, 0.5))):
                i = clashes[0]
                raise ValueError(
                    f"{_edge(nodes, low[i], high[i])} is given with two weights, {least[i]} and {merged[i]}; "
                    'pass combine="sum", "max" or "mean"'
                )
        weights = merged
    upper = sp.csr_array((weights, (low, high)), shape=(size, size))
    adjacency = compact(upper + upper.T)
    check_total(adjacency.data)
    return adjacency


def of_matrix(matrix: Any, weighted: bool, combine: str | None, nodes: Iterable[Hashable] | None) -> Graph:
    """A square matrix: sparse, dense, or a data frame whose index names the nodes."""
    if hasattr(matrix, "columns") and matrix.shape[0] == matrix.shape[1]:
        if set(matrix.columns) != set(matrix.index):
            raise ValueError(
                "an adjacency frame needs the same ids in its index and its columns; "
                "for a table of edges use GraphCut.from_edges"
            )
        matrix = matrix[matrix.index]
        nodes = matrix.index if nodes is None else nodes
    kind = type(matrix).__name__
    matrix = numeric_matrix(matrix)
    if matrix is None or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            "expected a networkx graph or a square matrix of numbers, "
            f"got a {kind}{'' if matrix is None else f' of shape {matrix.shape}'}. For edge rows use "
            "GraphCut.from_edges, for points GraphCut.from_features, and for a file read_graph"
        )
    size = matrix.shape[0]
    check_size(nodes=size, edges=matrix.nnz // 2 if sp.issparse(matrix) else 0)
    names = name_rows(nodes, size)
    rows = sp.csr_array(matrix)
    if weighted and combine is None and (adjacency := _copy_if_clean(rows)) is not None:
        return names, adjacency
    rows = rows.copy()
    rows.sum_duplicates()
    arcs = rows.tocoo()
    return names, of_pairs(names, arcs.row, arcs.col, arcs.data if weighted else arcs.data != 0, combine)


def of_networkx(graph: Any, weight: Hashable | None, combine: str | None) -> Graph:
    """A networkx graph of any of the four kinds. Parallel edges add up."""
    nodes = list(graph)
    position = {node: place for place, node in enumerate(nodes)}
    ends: list[int] = []
    values, found = [], False
    for tail, head, attributes in graph.edges(data=True):
        ends += position[tail], position[head]
        values.append(attributes.get(weight, 1))
        found = found or weight in attributes
    if values and not found and weight not in ("weight", None):
        raise ValueError(f"no edge has the attribute {weight!r}; for an unweighted graph pass weight=None")
    tails, heads = np.array(ends, dtype=np.int64).reshape(-1, 2).T
    if not graph.is_multigraph():
        return nodes, of_pairs(nodes, tails, heads, values, combine)
    weights = checked_weights(values, lambda i: _edge(nodes, tails[i], heads[i]))
    summed = sp.csr_array((weights, (tails, heads)), shape=(len(nodes), len(nodes))).tocoo()
    return nodes, of_pairs(nodes, summed.row, summed.col, summed.data, combine)


def of_rows(rows: Any, combine: str | None, nodes: Iterable[Hashable] | None) -> Graph:
    """Rows (u, v) or (u, v, weight), in a data frame, an array or any iterable."""
    if hasattr(rows, "columns"):
        named = [name for name in ("source", "target", "weight") if name in rows.columns]
        rows = rows[named] if named[:2] == ["source", "target"] and "weight" in named else rows
        ends, values = _split_columns([rows.iloc[:, i].to_numpy() for i in range(rows.shape[1])])
    elif isinstance(rows, np.ndarray) and rows.ndim == 2:
        ends, values = _split_columns(list(np.asarray(rows).T))
    else:
        ends, values = _split_rows(rows)
    names, codes = number_nodes(ends, nodes)
    return names, of_pairs(names, codes[: len(values)], codes[len(values) :], values, combine)


def numeric_matrix(matrix: Any) -> Any:
    """A sparse matrix as it is, a dense one as floats, or None if it is no matrix of real numbers."""
    try:
        if np.iscomplexobj(matrix):
            return None
        matrix = matrix if sp.issparse(matrix) else np.asarray(matrix, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return None
    return matrix if matrix.ndim == 2 else None


def _copy_if_clean(rows: sp.csr_array) -> sp.csr_array | None:
    """The transpose, which serves as the copy, if the matrix needs no change."""
    mirror = compact(rows.tocsc())
    parts = ("indptr", "indices", "data")
    if not all(np.array_equal(getattr(rows, part), getattr(mirror, part)) for part in parts):
        return None
    mirror.data = mirror.data.astype(np.float64, copy=False)
    positive = mirror.data.min(initial=1) > 0 and mirror.data.max(initial=1) < np.inf
    if not positive or not mirror.has_canonical_format or mirror.diagonal().any():
        return None
    check_size(edges=mirror.nnz // 2)
    check_total(mirror.data)
    return mirror


def _merge(weights: Floats, starts: Ints, combine: str | None) -> Floats:
    if combine in (None, "max"):
        return np.maximum.reduceat(weights, starts)
    with np.errstate(over="ignore"):  # check_total refuses it
        sums = np.add.reduceat(weights, starts)
    return sums if combine == "sum" else sums / np.diff(starts, append=len(weights))


def _split_columns(columns: list[np.ndarray]) -> tuple[Any, Any]:
    if len(columns) not in (2, 3):
        raise ValueError(f"edges need the columns (u, v) or (u, v, weight); got {len(columns)} columns")
    tails, heads = columns[:2]
    ends = np.concatenate([tails, heads]) if tails.dtype == heads.dtype else tails.tolist() + heads.tolist()
    return ends, columns[2] if len(columns) == 3 else np.ones(len(tails))


def _split_rows(rows: Any) -> tuple[list[Any], list[Any]]:
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise ValueError(f"expected rows (u, v) or (u, v, weight), got {rows!r}; for a file use read_graph")
    if isinstance(rows, Mapping):  # {(u, v): weight}, or the edge view of networkx
        rows = [(*pair[:2], w) if isinstance(pair, tuple) else pair for pair, w in rows.items()]
    tails: list[Any] = []
    heads, values = [], []
    for row in rows:
        try:
            tail, head, *rest = [] if isinstance(row, str) else row
            (value,) = rest or (1,)
        except (TypeError, ValueError):
            raise ValueError(f"edge {len(tails)} is {row!r}; expected (u, v) or (u, v, weight)") from None
        tails.append(tail)
        heads.append(head)
        values.append(value.get("weight", 1) if isinstance(value, dict) else value)
    return tails + heads, values


def _edge(nodes: Sequence[Any], tail: int, head: int) -> str:
    return f"edge ({nodes[tail]!r}, {nodes[head]!r})"
