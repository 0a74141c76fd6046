"""Graphs in any form, turned into the adjacency matrix that ``Cut`` trusts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.align import by_name
from submodal._inputs.columns import edge_columns, named_ends
from submodal._inputs.frames import as_pandas, is_frame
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
    if not hasattr(graph, "is_multigraph") and not hasattr(graph, "get_edgelist"):
        return of_matrix(graph, weight is not None, combine, nodes)
    if nodes is not None:
        raise ValueError("nodes names the rows of a matrix; a networkx or igraph graph has its own")
    return (of_networkx if hasattr(graph, "is_multigraph") else of_igraph)(graph, weight, combine)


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
    if is_frame(matrix):
        frame = as_pandas(matrix)
        if frame is not matrix and frame.shape[0] == frame.shape[1]:  # only pandas has an index
            frame.index = frame.columns
        if len(frame) != frame.shape[1] or set(frame.columns) != set(frame.index):
            raise ValueError(
                "an adjacency frame needs the same ids in its index and its columns; "
                "for a table of edges use GraphCut.from_edges, and for features GraphCut.from_features"
            )
        frame, nodes = by_name(frame, nodes)
        matrix = frame[frame.index]
    kind = type(matrix).__name__
    matrix = numeric_matrix(matrix)
    if matrix is None or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            "expected a networkx or igraph graph or a square matrix of numbers, "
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
    require_attribute(weight, found or not values)
    tails, heads = np.array(ends, dtype=np.int64).reshape(-1, 2).T
    return nodes, (of_parallel if graph.is_multigraph() else of_pairs)(nodes, tails, heads, values, combine)


def of_igraph(graph: Any, weight: Hashable | None, combine: str | None) -> Graph:
    """An igraph graph. Its nodes are their names, if they have any. Parallel edges add up."""
    nodes: Any = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
    if isinstance(nodes, list) and None in nodes:
        raise ValueError(f"vertex {nodes.index(None)} has no name, and others do; name all or none")
    found = weight in graph.es.attributes()
    require_attribute(weight, found or not graph.ecount())
    values = (
        [1 if value is None else value for value in graph.es[weight]] if found else np.ones(len(graph.es))
    )
    tails, heads = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2).T
    return nodes, of_parallel(nodes, tails, heads, values, combine)


def of_parallel(
    nodes: Sequence[Any], tails: Ints, heads: Ints, values: Any, combine: str | None
) -> sp.csr_array:
    """As ``of_pairs``, for a multigraph: edges with the same tail and the same head add up."""
    weights = checked_weights(values, lambda i: _edge(nodes, tails[i], heads[i]))
    summed = sp.csr_array((weights, (tails, heads)), shape=(len(nodes), len(nodes))).tocoo()
    return of_pairs(nodes, summed.row, summed.col, summed.data, combine)


def of_rows(rows: Any, combine: str | None, nodes: Iterable[Hashable] | None) -> Graph:
    """Rows (u, v) or (u, v, weight), in a data frame, an array or any iterable. Or a 2×E ``edge_index``."""
    if is_frame(rows := _as_table(rows)):
        ends, values = _split_columns(_edge_columns(as_pandas(rows)))
    elif getattr(rows, "ndim", None) == 2 and not sp.issparse(rows):
        ends, values = _split_columns(_array_columns(np.asarray(rows)))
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


def require_attribute(weight: Hashable | None, found: bool) -> None:
    if not found and weight not in ("weight", None):
        raise ValueError(f"no edge has the attribute {weight!r}; for an unweighted graph pass weight=None")


def _as_table(rows: Any) -> Any:
    """Records with named fields as a frame, two long lists of integers as an array, and the rest as it is."""
    listed = isinstance(rows, list | tuple) and len(rows) > 0
    if (listed and isinstance(rows[0], Mapping)) or (isinstance(rows, np.ndarray) and rows.dtype.names):
        import pandas as pd

        return pd.DataFrame(rows)
    if listed and len(rows) == 2 and all(isinstance(row, list | np.ndarray) for row in rows):
        return np.array(rows) if len(rows[0]) == len(rows[1]) > 3 else rows
    return rows


def _edge_columns(frame: Any) -> list[np.ndarray]:
    """The columns that a file with this header would give. Of just three, the last is else the weight."""
    names = [name if isinstance(name, str) else "" for name in frame.columns]
    places = edge_columns(names, [kind.kind in "iuf" for kind in frame.dtypes])
    if places is None and len(names) == 3:
        ends = named_ends(names) or [0, 1]
        places = ends + [place for place in range(3) if place not in ends]
    if places is None:
        raise ValueError(
            f"it is not clear which of the columns {list(frame.columns)[:20]} are the two ends and the "
            "weight; pass only those, as (u, v) or (u, v, weight)"
        )
    return [frame.iloc[:, place].to_numpy() for place in places]


def _array_columns(array: np.ndarray) -> list[np.ndarray]:
    """Two rows of more than three integers cannot be edge rows, so they are the tails and the heads."""
    is_index = len(array) == 2 and array.shape[1] > 3 and array.dtype.kind in "iu"
    return list(array if is_index else array.T)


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
            tail, head, *rest = [] if isinstance(row, str | Mapping) else row
            (value,) = rest or (1,)
        except (TypeError, ValueError):
            raise ValueError(f"edge {len(tails)} is {row!r}; expected (u, v) or (u, v, weight)") from None
        tails.append(tail)
        heads.append(head)
        values.append(value.get("weight", 1) if isinstance(value, dict) else value)
    return tails + heads, values


def _edge(nodes: Sequence[Any], tail: int, head: int) -> str:
    return f"edge ({nodes[tail]!r}, {nodes[head]!r})"
