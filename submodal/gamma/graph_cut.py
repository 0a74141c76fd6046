"""The cut function of a graph."""

from typing import Any

import scipy.sparse as sp

from submodal.gamma.cut import Cut


class GraphCut(Cut):
    """Γ(T) is the weight of the edges that leave T."""

    def __init__(self, graph: Any) -> None:
        adjacency = sp.csr_array(graph, dtype=float)
        super().__init__(range(adjacency.shape[0]), adjacency)
