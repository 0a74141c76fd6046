"""The nearest-neighbour graph of points, and the edges that join new rows to it."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.limits import compact
from submodal._util.arrays import Floats, Ints
from submodal.features.copies import copies
from submodal.features.matrix import Points
from submodal.features.search.nearest import Neighbors, nearest_others

# Weights are multiples of this step, so that cuts are computed exactly and no weight is 0.
STEP = 2.0**-10
TOUCHING = 0.05  # a new row is no nearer to any node than this share of the way to its farthest neighbour


def neighbor_weights(matrix: Any, count: int, metric: str) -> sp.csr_array:
    """A symmetric matrix that joins each row to its ``count`` nearest other rows, or to all there are."""
    weights, found = _edges(matrix, count, metric)
    return _both_ways(_arcs(found, weights, len(found)))


def distinct_weights(points: Points, count: int) -> sp.csr_array:
    """As ``neighbor_weights``, but identical points count as one neighbour, and are joined in a tree.

    Otherwise each common row of a table would find only its own copies, and be cut off from the rest.
    """
    group, rank, rows, starts = copies(points)
    if len(starts) == len(points):
        return neighbor_weights(points, count, "euclidean")
    weights, found = _edges(points[rows[starts]], count, "euclidean")
    weights, found = weights[group], found[group]
    in_turn = rows[starts[found] + rank[:, None] % np.bincount(group)[found]]
    parents = rows[starts[group] + rank // 2]
    tree = 2.0 * (rank > 0)  # as much as identical rows give each other in the two directions
    return _both_ways(_arcs(np.c_[in_turn, parents], np.c_[weights, tree], len(points)))


def attachments(distances: Floats, found: Ints, size: int) -> sp.csr_array:
    """For each new row, weights with the sum 1 on its nearest nodes. A copy of a node follows that node."""
    reach = distances[:, -1:]
    weights = _closeness(distances, reach) / (distances / np.where(reach > 0, reach, 1) + TOUCHING)
    return _arcs(found, weights / weights.sum(axis=1, keepdims=True), size)


def rounded(weights: Floats) -> Floats:
    return np.maximum(np.rint(weights / STEP), 1) * STEP


def _edges(matrix: Any, count: int, metric: str) -> Neighbors:
    """For each row, the weights of its edges and the rows that they lead to."""
    size = matrix.shape[0]
    if size < 2:
        return np.zeros((size, 0)), np.zeros((size, 0), np.int64)
    distances, found = nearest_others(matrix, min(count, size - 1), metric)
    own = distances[:, -1:]
    theirs = np.maximum(own[found, 0], own / 2)  # an outlier keeps its hold on a dense cluster
    return _closeness(distances, theirs), found


def _closeness(distances: Floats, theirs: Floats) -> Floats:
    """Weights that fall with distance, on the scale of both ends' distances to their farthest neighbours."""
    with np.errstate(invalid="ignore"):  # 0/0 between identical rows
        return rounded(np.exp(-4 * np.nan_to_num(distances / distances[:, -1:] * (distances / theirs))))


def _arcs(found: Ints, weights: Floats, size: int) -> sp.csr_array:
    rows, count = found.shape
    return sp.csr_array((weights.ravel(), found.ravel(), np.arange(rows + 1) * count), shape=(rows, size))


def _both_ways(arcs: sp.csr_array) -> sp.csr_array:
    arcs.sort_indices()
    return compact(arcs + arcs.T)
