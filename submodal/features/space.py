"""What a Γ keeps of the features that it was built from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
import scipy.sparse as sp

from submodal._inputs.adjacency import numeric_matrix
from submodal.features.neighbors import neighbor_weights
from submodal.features.reduction import coded, reduced, unit_rows


@dataclass(frozen=True, eq=False)
class Features:
    """``points`` has a float32 row of about unit length for each node, in the order of the nodes."""

    points: np.ndarray


def build(X: Any, n_neighbors: int, metric: str, links: sp.csr_array | None) -> tuple[sp.csr_array, Features]:
    """The weights of Γ, and the features to keep with it."""
    X = coded(X) if nw.dependencies.is_into_dataframe(X) else X
    if links is None:
        weights = neighbor_weights(X, n_neighbors, metric)
        return weights, Features(reduced(numeric_matrix(X)).astype(np.float32))
    start = points = reduced(numeric_matrix(X))
    walk = links + sp.eye_array(len(points))
    scale = sp.diags_array(walk.sum(axis=1) ** -0.5)
    walk = (scale @ walk @ scale).astype(np.float32)
    for _ in range(10):
        points = 0.9 * (walk @ points) + 0.1 * start
    points = unit_rows(points - points.mean(axis=0)).astype(np.float32)
    return neighbor_weights(points, n_neighbors, metric) + (links > 0) / 32, Features(points)
