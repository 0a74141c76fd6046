"""The nearest-neighbour graph of points."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.adjacency import numeric_matrix
from submodal._inputs.limits import check_size
from submodal._util.arrays import Floats, Ints
from submodal._util.display import progress
from submodal._util.scalars import whole

# Weights are multiples of this step, so that cuts are computed exactly and no weight is 0.
STEP = 2.0**-10
# The products in one block of a search: a fraction of a second, after which Ctrl-C is heard.
BLOCK_WORK = 2 * 10**9


def neighbor_weights(points: Any, n_neighbors: int, metric: str) -> sp.csr_array:
    """A symmetric matrix that joins each row of ``points`` to its nearest other rows."""
    points = numeric_matrix(points)
    if points is None or not points.shape[1]:
        raise ValueError("features must be a table of numbers, with one row for each node")
    size = points.shape[0]
    count = min(whole(n_neighbors, "n_neighbors", 1), size - 1)
    check_size(nodes=size, edges=size * count)
    points = sp.csr_array(points, dtype=np.float64) if sp.issparse(points) else points
    if not np.isfinite(points.data if sp.issparse(points) else points).all():
        entries = sp.coo_array(points)
        row, column = (axis[np.argmin(np.isfinite(entries.data))] for axis in entries.coords)
        raise ValueError(f"feature {column} of row {row} is NaN or infinite; fill it in or drop the row")
    if count < 1:
        return sp.csr_array((size, size))
    distances, found = _search(_conditioned(points) if metric == "euclidean" else points, count, metric)
    own = distances[:, -1:]
    theirs = np.maximum(own[found, 0], own / 2)  # an outlier keeps its hold on a dense cluster
    with np.errstate(invalid="ignore"):  # 0/0 between identical rows
        closeness = np.exp(-4 * np.nan_to_num(distances / own * (distances / theirs)))
    weights = np.maximum(np.rint(closeness / STEP), 1) * STEP
    directed = sp.csr_array((weights.ravel(), found.ravel(), np.arange(size + 1) * count), shape=(size, size))
    return directed + directed.T


def _conditioned(points: Any) -> Any:
    """The points moved and scaled, so that squared distances neither cancel, overflow nor vanish."""
    scale = np.ldexp(1.0, min(400 - int(np.frexp(max(points.max(), -points.min()))[1]), 1000))
    points = points * scale
    if not sp.issparse(points):
        points -= np.median(points[:: 1 + len(points) // 1000], axis=0)
    return points


def _search(points: Any, count: int, metric: str) -> tuple[Floats, Ints]:
    """The distances to each row's nearest other rows, in rising order, and those rows."""
    from joblib import Parallel, delayed
    from sklearn.neighbors import NearestNeighbors
    from threadpoolctl import ThreadpoolController

    size = points.shape[0]
    index = NearestNeighbors(n_neighbors=count + 1, metric=metric).fit(points)
    block = int(np.clip(BLOCK_WORK // max(points.size, 32 * size), 64, 2048))
    pools = ThreadpoolController()

    def search(start: int) -> tuple[Floats, Ints]:
        # scikit-learn breaks ties by how it splits the work, so each block gets exactly one thread.
        with pools.limit(limits=1):
            return index.kneighbors(points[start : start + block])

    starts = range(0, size, block)
    with pools.limit(limits=1):
        blocks = Parallel(-1, backend="threading", return_as="generator")(map(delayed(search), starts))
        distances, found = map(
            np.vstack, zip(*progress("neighbours", blocks, total=len(starts)), strict=True)
        )
    other = found != np.arange(size)[:, None]
    other[other.all(axis=1), -1] = False  # among many copies, a row may not find itself
    return distances[other].reshape(size, count), found[other].reshape(size, count)
