"""The nearest-neighbour graph of points."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal.gamma.adjacency import numeric_matrix
from submodal.gamma.limits import check_size
from submodal.scalars import whole


def neighbor_weights(points: Any, n_neighbors: int, metric: str) -> sp.csr_array:
    """A symmetric matrix that joins each row of ``points`` to its nearest other rows."""
    from sklearn.neighbors import NearestNeighbors

    points = numeric_matrix(points)
    if points is None:
        raise ValueError("features must be a table of numbers, with one row for each node")
    size = points.shape[0]
    count = min(whole(n_neighbors, "n_neighbors", 1), size - 1)
    check_size(nodes=size, edges=size * count)
    if count < 1:
        return sp.csr_array((size, size))
    distances, found = NearestNeighbors(n_neighbors=count, metric=metric).fit(points).kneighbors()
    reach = distances[:, -1:]
    weights = np.exp(-4 * np.divide(distances, reach, out=np.zeros_like(distances), where=reach > 0) ** 2)
    directed = sp.csr_array((weights.ravel(), found.ravel(), np.arange(size + 1) * count), shape=(size, size))
    return (directed + directed.T) / 2
