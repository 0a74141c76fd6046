"""Tables with a column for each node."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.adjacency import numeric_matrix
from submodal._inputs.align import by_name
from submodal._inputs.frames import as_pandas, is_frame
from submodal._inputs.ids import listed
from submodal._util.arrays import Floats
from submodal.solvers.minnorm.solver import require_size


def by_column(table: Any, nodes: Iterable[Hashable] | None, name: str) -> tuple[Any, Sequence[Any]]:
    """The table and its nodes: ``nodes``, the columns of a data frame, or the column numbers.

    If ``nodes`` lists a frame's own columns, they are put in that order. Too many are refused.
    """
    table = as_pandas(table)
    try:
        _, size = table.shape if hasattr(table, "shape") else np.array(table, dtype=object).shape
    except ValueError:
        raise ValueError(
            f"{name} must be a table with a column for each node, and rows of equal length"
        ) from None
    require_size(size, f"a Γ made from {name}")
    if is_frame(table):
        table, nodes = by_name(table, nodes, axis=1)
    names = listed(range(size) if nodes is None else nodes)
    if len(names) != size:
        raise ValueError(f"nodes must name each of the {size} columns of {name}; got {len(names)} names")
    return table, names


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
