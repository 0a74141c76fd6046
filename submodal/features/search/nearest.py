"""The nearest rows to each row, by whichever search suits their number, width and metric."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.features.matrix import FARTHEST, SAMPLE, Points, Scale, blocks, lengths, sample, unit_rows
from submodal.features.search.approximate import RECALL, Index
from submodal.features.search.products import TILE, compare_all
from submodal.features.search.threads import in_threads

TREE_WIDTH = 8  # up to here, a k-d tree is exact and quick at any size
EXACT_ROWS = 50_000  # up to here, comparing all pairs is as quick as an index
AFFORDABLE = 2 * 10**13  # rows² × columns: about two minutes on two cores
PILOT = 10_000  # rows, on which an index is tried before it is trusted with them all
SPARE = 5  # candidates beyond those wanted, in case rounding has swapped some
RESOLUTION = 0.01  # single precision can rank distances down to this share of a point's length
BLOCK_WORK = 2 * 10**9  # the products in one block: a fraction of a second, after which Ctrl-C is heard

Neighbors = tuple[Floats, Ints]  # the distances in rising order, in some unit, and the rows at them


def nearest_others(matrix: Any, count: int, metric: str = "euclidean") -> Neighbors:
    """The ``count`` nearest other rows to each row of a dense or sparse matrix."""
    size, width = matrix.shape
    suits = not sp.issparse(matrix) and size > TILE and width > TREE_WIDTH and count + SPARE < TILE // 2
    if suits and metric == "cosine" and (lengths(rows := unit_rows(matrix)) > 0).all():
        distances, found = nearest_others(rows, count)
        return distances**2, found
    if suits and metric == "euclidean":
        distances, found = _by_products(matrix, count + 1)
    else:
        distances, found = _by_scikit_learn(matrix, count + 1, metric, np.arange(size))
    other = found != np.arange(size)[:, None]
    other[other.all(axis=1), -1] = False  # among many copies, a row may not find itself
    return distances[other].reshape(size, count), found[other].reshape(size, count)


def measured(matrix: Any, queries: Any, found: Ints, count: int, unit: float = 1.0) -> Neighbors:
    """The ``count`` nearest among the rows ``found`` for each query, by their distances as given."""
    distances = np.empty(found.shape)

    def measure(block: slice) -> None:
        steps = matrix[found[block]]
        steps -= queries[block, None]
        steps /= unit
        distances[block] = np.sqrt(np.einsum("ijk,ijk->ij", steps, steps))

    list(in_threads(measure, list(blocks(len(found), found.shape[1] * matrix.shape[1]))))
    distances = np.nan_to_num(distances)  # an outlier's may have overflowed
    best = np.lexsort((found, distances))[:, :count]
    return np.take_along_axis(distances, best, axis=1), np.take_along_axis(found, best, axis=1)


def _by_products(matrix: np.ndarray, count: int) -> Neighbors:
    """Candidates from single precision or less, ranked again in the precision of the matrix."""
    scale, points = Scale.fit(matrix), np.empty(matrix.shape, np.float32)
    for block in blocks(*matrix.shape):
        points[block] = scale.apply(matrix[block])
    if index := _index_of(points, count):
        return measured(matrix, matrix, index.search(points), count, scale.unit)
    distances, found = measured(matrix, matrix, compare_all(points, count + SPARE), count, scale.unit)
    length, reach = lengths(points), distances[:, -1]
    if len(blurred := np.flatnonzero((length >= FARTHEST) | ((reach > 0) & (reach < RESOLUTION * length)))):
        again = _by_scikit_learn(matrix, count, "euclidean", blurred)[1]
        distances[blurred], found[blurred] = measured(matrix, matrix[blurred], again, count, scale.unit)
    return distances, found


def _index_of(points: Points, count: int) -> Index | None:
    """None if all pairs should be compared: they are few, or an index misses too much and there is time."""
    if len(points) <= EXACT_ROWS:
        return None
    affordable = len(points) * points.size <= AFFORDABLE
    if affordable and Index(sample(points, PILOT), count).recall < RECALL:
        return None
    index = Index(points, count)
    return None if affordable and index.recall < RECALL else index


def _by_scikit_learn(matrix: Any, count: int, metric: str, rows: Ints) -> Neighbors:
    """Exact, in double precision, for any metric."""
    from sklearn.neighbors import NearestNeighbors
    from threadpoolctl import ThreadpoolController

    matrix = matrix.astype(np.float64, copy=False)
    matrix = _conditioned(matrix) if metric == "euclidean" else matrix
    index = NearestNeighbors(n_neighbors=count, metric=metric).fit(matrix)
    step = int(np.clip(BLOCK_WORK // max(matrix.size, 32 * matrix.shape[0]), 64, 2048))
    pools = ThreadpoolController()

    def search(start: int) -> Neighbors:
        with pools.limit(limits=1):  # scikit-learn breaks ties by how it splits the work
            return index.kneighbors(matrix[rows[start : start + step]])

    with pools.limit(limits=1):
        distances, found = zip(*in_threads(search, range(0, len(rows), step)), strict=True)
    return np.vstack(distances), np.vstack(found)


def _conditioned(matrix: Any) -> Any:
    """The rows moved and scaled, so that squared distances neither cancel, overflow nor vanish."""
    matrix = matrix * np.ldexp(1.0, min(400 - int(np.frexp(max(matrix.max(), -matrix.min()))[1]), 1000))
    if not sp.issparse(matrix):
        matrix -= np.median(matrix[:: 1 + len(matrix) // SAMPLE], axis=0)
    return matrix
