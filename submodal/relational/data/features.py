"""The user's node features, lined up with the nodes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from submodal.gamma.base import Gamma

if TYPE_CHECKING:
    import pandas as pd


def read_features(graph: Any, gamma: Gamma, features: Any) -> Any:
    """A float array, a CSR matrix or a data frame, with a row for each of ``gamma.nodes``."""
    size = len(gamma.nodes)
    if features is None:
        return np.empty((size, 0))
    if sp.issparse(features):
        table = sp.csr_array(features, dtype=float, copy=True)
        table = table if table.ndim == 2 else sp.csr_array(table.reshape(-1, 1))
        table.sum_duplicates()
    elif isinstance(features, np.ndarray) and features.dtype.kind in "biuf" and features.ndim in (1, 2):
        table = np.asarray(features if features.ndim == 2 else features[:, None], dtype=float)
    else:
        table = _frame(graph, gamma, features)
    if table.shape[0] != size:
        raise ValueError(f"features has {table.shape[0]} rows, but the graph has {size} nodes")
    return table


def _frame(graph: Any, gamma: Gamma, features: Any) -> pd.DataFrame:
    import pandas as pd

    if isinstance(features, Mapping):
        rows = [row if np.ndim(row) or isinstance(row, Mapping) else [row] for row in features.values()]
        features = pd.DataFrame(rows, index=pd.Index(list(features), tupleize_cols=False))
    if isinstance(features, pd.DataFrame | pd.Series):
        return _aligned(gamma, pd.DataFrame(features))
    if isinstance(features, str):
        return _node_attributes(graph, [features])
    if isinstance(features, pd.Index):
        features = features.tolist()
    if isinstance(features, list | tuple) and all(isinstance(name, str) for name in features):
        # One string for each node is a categorical column, unless the strings name attributes.
        first = graph.nodes[gamma.nodes[0]] if features and hasattr(graph, "is_multigraph") else {}
        if len(features) != len(gamma.nodes) or first.keys() & features:
            return _node_attributes(graph, list(features))
    try:
        return pd.DataFrame(features)
    except (TypeError, ValueError) as error:
        raise ValueError(f"features must be a table with a row for each node: {error}") from None


def _aligned(gamma: Gamma, frame: pd.DataFrame) -> pd.DataFrame:
    for kind, index in (("node", frame.index), ("column", frame.columns)):
        if index.has_duplicates:
            raise ValueError(f"features lists the {kind} {index[index.duplicated()].tolist()[0]!r} twice")
    row_of = dict(zip(frame.index.tolist(), range(len(frame)), strict=True))
    try:
        return frame.iloc[[row_of[node] for node in gamma.nodes]]
    except KeyError as error:
        raise ValueError(
            f"features has no row for node {error.args[0]!r}; its index starts {list(row_of)[:3]}. "
            "Index it by node, or pass .to_numpy() if its rows are in the order of the nodes"
        ) from None


def _node_attributes(graph: Any, names: list[str]) -> pd.DataFrame:
    import pandas as pd

    if not hasattr(graph, "is_multigraph"):
        raise ValueError("features given by name need a networkx graph; otherwise pass an array or a frame")
    columns: dict[Any, Any] = {}
    for name in names:
        values = [value for _, value in graph.nodes(data=name)]
        if (sample := next((value for value in values if value is not None), None)) is None:
            raise ValueError(f"no node of the graph has the attribute {name!r}")
        if isinstance(sample, list | np.ndarray):
            vectors = pd.DataFrame([[] if value is None else list(value) for value in values])
            columns |= {f"{name}[{place}]": column for place, column in vectors.items()}
        else:
            columns[name] = values
    return pd.DataFrame(columns, index=range(len(graph)))
