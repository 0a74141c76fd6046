"""Tables with a column for each node."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.adjacency import numeric_matrix
from submodal._inputs.frames import as_list
from submodal._util.arrays import Floats
from submodal.solvers.minnorm.solver import require_size


def column_names(table: Any, nodes: Iterable[Hashable] | None, name: str) -> Sequence[Any]:
    """``nodes``, the columns of a data frame, or the column numbers. Too many are refused."""
    try:
        _, size = table.shape if hasattr(table, "shape") else np.array(table, dtype=object).shape
    except ValueError:
        raise ValueError(
            f"{name} must be a table with a column for each node, and rows of equal length"
        ) from None
    require_size(size, f"a Γ made from {name}")
    names = as_list(getattr(table, "columns", range(size)) if nodes is None else nodes)
    if len(names) != size:
        raise ValueError(f"nodes must name each of the {size} columns of {name}; got {len(names)} names")
    return names


def finite_table(table: Any, nodes: Sequence[Any], name: str, least: float = -np.inf) -> Floats:
    """A dense copy of the table, whose entries must be finite and at least ``least``."""
    if (matrix := numeric_matrix(table)) is None:
        raise ValueError(f"{name} must hold real numbers only, with none missing")
    values = np.array(matrix.toarray() if sp.issparse(matrix) else matrix, dtype=np.float64, order="C")
    if not (good := np.isfinite(values) & (values >= least)).all():
        row, column = divmod(int(good.argmin()), len(nodes))
        raise ValueError(
            f"{name} has {values[row, column]} in row {row} for node {nodes[column]!r}; each entry must be "
            f"a finite number{'' if least < 0 else ', 0 or more'}"
        )
    return values
