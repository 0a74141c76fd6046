"""The nearest-neighbour graph of points."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.features.search.nearest import nearest_others

# Weights are multiples of this step, so that cuts are computed exactly and no weight is 0.
STEP = 2.0**-10
TOUCHING = 0.05  # of the distance to the farthest neighbour


def neighbor_weights(matrix: Any, count: int, metric: str = "euclidean") -> sp.csr_array:
    """A symmetric matrix that joins each row to its ``count`` nearest other rows, or to all there are."""
    size = matrix.shape[0]
    if size < 2:
        return sp.csr_array((size, size))
    distances, found = nearest_others(matrix, min(count, size - 1), metric)
    own = distances[:, -1:]
    theirs = np.maximum(own[found, 0], own / 2)  # an outlier keeps its hold on a dense cluster
    directed = _arcs(found, _closeness(distances, theirs), size)
    return directed + directed.T


def attachments(distances: Floats, found: Ints, size: int) -> sp.csr_array:
    """For each new row, weights with the sum 1 on its nearest nodes. A copy of a node follows that node."""
    reach = distances[:, -1:]
    weights = _closeness(distances, reach) / (distances / np.where(reach > 0, reach, 1) + TOUCHING)
    return _arcs(found, weights / weights.sum(axis=1, keepdims=True), size)


def _closeness(distances: Floats, theirs: Floats) -> Floats:
    """Weights that fall with distance, on the scale of both ends' distances to their farthest neighbours."""
    with np.errstate(invalid="ignore"):  # 0/0 between identical rows
        return rounded(np.exp(-4 * np.nan_to_num(distances / distances[:, -1:] * (distances / theirs))))


def rounded(weights: Floats) -> Floats:
    return np.maximum(np.rint(weights / STEP), 1) * STEP


def _arcs(found: Ints, weights: Floats, size: int) -> sp.csr_array:
    """The matrix with ``weights`` in the columns ``found``, row by row."""
    rows, count = found.shape
    return sp.csr_array((weights.ravel(), found.ravel(), np.arange(rows + 1) * count), shape=(rows, size))
