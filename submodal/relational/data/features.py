"""The user's node features, lined up with the nodes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.align import rows_of
from submodal._inputs.frames import as_list, as_pandas, is_frame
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
    if is_frame(features) or isinstance(features, pd.Series):
        return _aligned(gamma, features)
    if isinstance(features, str):
        return _node_attributes(graph, [features])
    if len(getattr(features, "shape", ())) == 1 or hasattr(features, "to_pylist"):
        features = as_list(features)
    words = isinstance(features, list | tuple) and all(isinstance(name, str) for name in features)
    # One string for each node is a column, unless the strings name attributes.
    if words and (len(features) != len(gamma.nodes) or (features and _attribute(graph, features[0]))):
        return _node_attributes(graph, list(features))
    try:
        return pd.DataFrame(features).infer_objects()
    except (TypeError, ValueError) as error:
        raise ValueError(f"features must be a table with a row for each node: {error}") from None


def _aligned(gamma: Gamma, given: Any) -> pd.DataFrame:
    """By a column called node, or else by the index. A frame with neither is in the order of the nodes."""
    import pandas as pd

    frame = pd.DataFrame(as_pandas(given))
    if frame.columns.has_duplicates:
        raise ValueError(f"features lists the column {frame.columns[frame.columns.duplicated()][0]!r} twice")
    if "node" in list(frame.columns):
        frame = frame.set_index("node")
    elif not isinstance(given, pd.DataFrame | pd.Series):
        return frame
    return frame.iloc[rows_of(gamma.nodes, frame.index, "features")].infer_objects()


def _attribute(graph: Any, name: str) -> list[Any] | None:
    """Each node's value in a networkx or igraph graph, if any node has one."""
    if hasattr(graph, "is_multigraph"):
        values = [value for _, value in graph.nodes(data=name)]
    else:
        values = graph.vs[name] if hasattr(graph, "vs") and name in graph.vs.attributes() else []
    return values if any(value is not None for value in values) else None


def _node_attributes(graph: Any, names: list[str]) -> pd.DataFrame:
    import pandas as pd

    if not hasattr(graph, "is_multigraph") and not hasattr(graph, "vs"):
        raise ValueError(
            "features given by name need a networkx or igraph graph; otherwise pass an array or a frame"
        )
    columns: dict[Any, Any] = {}
    for name in names:
        if (values := _attribute(graph, name)) is None:
            raise ValueError(f"no node of the graph has the attribute {name!r}")
        if isinstance(next(value for value in values if value is not None), list | np.ndarray):
            vectors = pd.DataFrame([[] if value is None else list(value) for value in values])
            columns |= {f"{name}[{place}]": column for place, column in vectors.items()}
        else:
            columns[name] = values
    return pd.DataFrame(columns, index=range(len(graph.vs if hasattr(graph, "vs") else graph)))
