"""The rows of the features, and the node that each belongs to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.align import rows_of
from submodal._inputs.frames import as_list, as_pandas, is_frame, is_series
from submodal._inputs.ids import name_rows
from submodal._inputs.nodes import Nodes
from submodal._util.display import brief
from submodal.features.matrix import check_shape, read_matrix


def read_rows(X: Any, nodes: Any = None) -> tuple[Any, Sequence[Any] | None]:
    """The features as a pandas frame or a checked matrix, and the ids of the rows if they have any.

    ``nodes`` lists the ids, or names the column of a frame that holds them, which is ``node`` by default.
    """
    ids = None
    if isinstance(X, Mapping) or is_series(X):
        ids, X = as_list(X.keys()), as_list(X if is_series(X) else X.values())
    if is_frame(X := as_table(X)):
        check_shape(*getattr(X, "shape", (0, 0)))  # a lazy frame has none
        X = as_pandas(X)
        if nodes is None and "node" in list(X.columns) and X["node"].is_unique:
            nodes = "node"
        if isinstance(nodes, str) and nodes in X.columns:
            X, nodes = X.drop(columns=nodes), X[nodes]
        ids = X.index if ids is None else ids
    else:
        X = read_matrix(X)
    if isinstance(nodes, str):
        raise ValueError(f"nodes must list the ids or name their column, and there is no column {nodes!r}")
    ids = ids if nodes is None else nodes
    return X, None if ids is None else Nodes(name_rows(ids, X.shape[0])).nodes


def in_order_of(graph: Nodes, X: Any, ids: Sequence[Any] | None) -> Any:
    """The rows in the order of the graph's nodes. Each node must have a row, and each row a node."""
    size, nodes = X.shape[0], graph.nodes
    if ids is None:
        if size != len(nodes):
            raise ValueError(f"the features have {size:,} rows, but the graph has {len(nodes):,} nodes")
        if nodes != tuple(range(size)) and set(nodes) == set(range(size)):
            raise ValueError(
                f"the graph lists its nodes as {brief(nodes)}, so row 0 could belong to node 0 or to the "
                f"first of these. Name the rows: pass from_features nodes=range({size}) or "
                "nodes=list(graph), or use a mapping from each node to its row"
            )
        return X
    known, given = set(nodes), set(ids)
    if known != given:
        bare, stray = [node for node in nodes if node not in given], [row for row in ids if row not in known]
        faults = [f"{len(bare):,} nodes have no row, such as {brief(bare[:3])}"] * bool(bare)
        faults += [f"{len(stray):,} rows are no nodes, such as {brief(stray[:3])}"] * bool(stray)
        advice = "Index the features by node, or name their column of ids in nodes="
        raise ValueError(
            f"the features do not match the graph: {', and '.join(faults)}. "
            + (advice if bare else "Drop those rows, or add them to the graph as nodes without links")
        )
    order = rows_of(nodes, ids, "features")
    return X.iloc[order] if is_frame(X) else X[order]


def require_no_rival_ids(X: Any, graph: Nodes) -> None:
    """Refuse to match a frame by its row numbers if one of its columns lists the nodes in another order."""
    if not is_frame(X) or not np.array_equal(X.index, np.arange(len(X))):
        return
    for name, column in X.items():
        if (
            column.dtype.kind in "iu"
            and not np.array_equal(column, X.index)
            and set(column) == set(graph.nodes)
        ):
            raise ValueError(
                f"the column {name!r} lists the graph's nodes, and differs from the row numbers. If it holds "
                f"the ids, make it the index or pass nodes={name!r}; if not, pass nodes=range({len(X)})"
            )


def as_table(X: Any) -> Any:
    """A flat list, array or series of texts as a frame. Anything else stays as it is."""
    flat = isinstance(X, list | tuple) or (len(getattr(X, "shape", ())) == 1 and not sp.issparse(X))
    if flat and any(isinstance(cell, str) for cell in as_list(X[:100])):
        import pandas as pd

        return pd.DataFrame({"text": as_list(X)})
    return X
