"""Ψ ≥ λ on a graph, as constraints on a flow, for the integer programme.

Every unlabelled node supplies λ, and the labels must take it all in. One conservation row for each node
would be exact, but slow. So the nodes that all the large pieces agree on share one row: the *core*.
That still implies the row of every set which holds all of the core or none of it, and so rules out at
once what rows for single sets would rule out one by one.
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints, Mask
from submodal.selection.certify.programs import Constraints


class Flows:
    def __init__(self, graph: sp.csr_array, labeled: Mask) -> None:
        self._graph, self._labeled, self._core = graph, labeled, ~labeled

    def refine(self, members: Ints) -> None:
        """Keep the larger side of the core, so that this set holds all of it or none."""
        rest = self._core.copy()
        rest[members] = False
        self._core = max(self._core & ~rest, rest, key=np.count_nonzero)

    def constraints(self, lam: Fraction, columns: Ints, pairs: Ints) -> Constraints:
        """Over x for the columns, then what each edge carries each way, then z for the pairs in the core.

        An edge uv carries at most w·(1 − x_u) out of u, and loses at most w·(x_u + x_v) on the way. Within
        the core only the loss shows, which is 2·w·z less if both ends are labelled.
        """
        free, core, size = ~self._labeled, self._core, len(self._core)
        graph = self._graph / float(lam)
        graph.data = np.minimum(graph.data, size)  # no edge needs to carry more than all the supply
        edges = sp.triu(graph, 1, "coo")
        kept = free[edges.row] & free[edges.col] & ~(core[edges.row] & core[edges.col])
        tails, heads, weights = edges.row[kept], edges.col[kept], edges.data[kept]
        pairs = pairs[:, core[pairs].all(axis=0)]

        def pick(nodes: Ints, values: Floats | float = 1.0) -> sp.csr_array:
            entries = np.broadcast_to(values, len(nodes)), (np.arange(len(nodes)), nodes)
            return sp.csr_array(entries, shape=(len(nodes), size))

        groups = sp.vstack([sp.csr_array(core[None], dtype=float), pick(np.flatnonzero(free & ~core))], "csr")
        supply = 1 - graph @ self._labeled
        wasted = -2 * pick(pairs[0]).dot(graph).multiply(pick(pairs[1])).sum(axis=1)
        out, back, one = pick(tails, weights), pick(heads, weights), sp.eye_array(len(weights))
        made_up, links = groups.multiply(supply + core * (graph @ core)), -pick(pairs[0]) - pick(pairs[1])
        on_x = [made_up, -out, -back, out + back, links]
        in_core = sp.csr_array(wasted[None])
        in_core.resize(groups.shape[0], len(wasted))
        others = [
            [groups @ pick(tails).T, groups @ pick(heads).T, in_core],
            [-one, None, None],
            [None, -one, None],
            [-one, -one, None],
            [None, None, sp.eye_array(len(wasted))],
        ]
        matrix = sp.hstack([sp.vstack(on_x, "csc")[:, columns], sp.block_array(others)], "csr")
        least = np.concatenate([groups @ supply, -weights, -weights, 0 * weights, -np.ones(len(wasted))])
        return Constraints(matrix, least, np.concatenate([-weights, -weights, 0 * wasted]))
