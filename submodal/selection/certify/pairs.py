"""Two labels side by side waste the edge between them. The rows of a graph's large pieces allow for that.

Without it, a linear programme buys the hubs of a social graph as if each drained all its edges.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.selection.certify.rows import Rows

SHRINK = 1 - 1e-9  # so that rounding cannot overstate a waste


class Waste(NamedTuple):
    """If both columns ``ends[:, e]`` are bought, row r loses ``losses[r, e]``."""

    ends: Ints
    losses: sp.csr_array


class Pairs:
    """The edges whose two ends some programme has wanted at once."""

    def __init__(self, graph: sp.csr_array | None, rows: Rows) -> None:
        self._graph, self._rows = graph, rows
        self._weights: dict[tuple[int, int], float] = {}

    def notice(self, x: Floats) -> bool:
        """Keep the edges that x buys more than one end of. Returns whether any is new."""
        if self._graph is None:
            return False
        nodes, before = np.flatnonzero(x > 0), len(self._weights)
        edges = sp.triu(self._graph[nodes][:, nodes], 1, "coo")
        tails, heads = nodes[edges.row], nodes[edges.col]
        both = x[tails] + x[heads] > 1 + 1e-6
        pairs = zip(tails[both].tolist(), heads[both].tolist(), strict=True)
        self._weights.update(zip(pairs, edges.data[both].tolist(), strict=True))
        return len(self._weights) > before

    def ends(self) -> Ints:
        """The two ends of each pair, as two rows."""
        return np.array(list(self._weights), dtype=np.int64).reshape(-1, 2).T

    def waste(self, rows: sp.csr_array, scales: Floats, columns: Ints) -> Waste:
        """For rows that are cut down to these columns, and the scales that ``Rows.matrix`` gave."""
        place = dict(zip(columns.tolist(), range(len(columns)), strict=True))
        pairs = [(u, v) for u, v in self._weights if u in place and v in place and self._rows.are_apart(u, v)]
        ends = np.array([[place[u], place[v]] for u, v in pairs], dtype=np.int64).reshape(-1, 2).T
        inside = (rows > 0).tocsc()
        weights = 2 * SHRINK * np.array([self._weights[pair] for pair in pairs])
        losses = sp.csr_array(inside[:, ends[0]].multiply(inside[:, ends[1]]), dtype=float)
        losses.data = np.repeat(scales, np.diff(losses.indptr)) * weights[losses.indices]
        losses.eliminate_zeros()
        return Waste(ends, losses)
