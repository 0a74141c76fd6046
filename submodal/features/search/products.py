"""Every pair of points compared, by matrix products in single precision."""

from itertools import combinations, product

import numpy as np

from submodal._util.arrays import Ints
from submodal.features.matrix import Points, lengths
from submodal.features.search.threads import in_threads

TILE = 2048  # the rows and columns of one product

Hits = tuple[Ints, Ints, Points]  # rows, columns and squared distances


def compare_all(points: Points, count: int, queries: Points | None = None) -> Ints:
    """The ``count`` nearest points to each query, in no order. ``count`` is at most TILE / 2.

    Without queries the points are their own, and each product serves its rows and its columns.
    """
    # In a random order, few points of a later tile are nearer than those found before.
    order = np.random.default_rng(0).permutation(len(points))
    mutual, places = queries is None, np.argsort(order)
    # Two more columns make the product of two rows their squared distance.
    left = _widened(points, places, -2) if queries is None else _widened(queries, slice(None), -2)
    right = _widened(points, places, -1)
    right[:, :-2] *= -2
    row_tiles, column_tiles = _tiles(len(left)), _tiles(len(right))
    found, squares = np.empty((len(left), count), np.int64), np.empty((len(left), count), np.float32)

    def begin(rows: slice) -> None:
        columns = rows if mutual else column_tiles[0]
        tile = left[rows] @ right[columns].T
        best = np.argpartition(tile, count - 1, axis=1)[:, :count]
        found[rows], squares[rows] = best + columns.start, np.take_along_axis(tile, best, axis=1)

    def nearer(pair: tuple[slice, slice]) -> list[tuple[slice, Hits]]:
        rows, columns = pair
        tile = left[rows] @ right[columns].T
        down, across, values = _below(tile, limit[rows, None])
        hits = [(rows, (down, across + columns.start, values))]
        if mutual:
            down, across, values = _below(tile, limit[columns])
            hits.append((columns, (across, down + rows.start, values)))
        return hits

    list(in_threads(begin, row_tiles))
    # A thread may read a limit that is out of date. It then reports more hits, which the merge drops.
    limit = squares.max(axis=1)
    pairs = combinations(row_tiles, 2) if mutual else product(row_tiles, column_tiles[1:])
    for hits in in_threads(nearer, list(pairs)):
        for rows, new in hits:
            found[rows], squares[rows] = _merged(found[rows], squares[rows], new)
            limit[rows] = squares[rows, -1]
    return order[found[places] if mutual else found]


def _widened(rows: Points, places: Ints | slice, column: int) -> Points:
    """The rows at these places, with two more columns: their squared lengths in ``column``, and ones."""
    wide = np.ones((len(rows), rows.shape[1] + 2), np.float32)
    wide[places, :-2], wide[places, column] = rows, lengths(rows) ** 2
    return wide


def _tiles(size: int) -> list[slice]:
    count = -(-size // TILE)
    return [slice(size * tile // count, size * (tile + 1) // count) for tile in range(count)]


def _below(tile: Points, limit: Points) -> Hits:
    places = np.flatnonzero(tile < limit)
    return (*np.divmod(places, tile.shape[1]), tile.ravel()[places])


def _merged(found: Ints, squares: Points, hits: Hits) -> tuple[Ints, Points]:
    """The nearest among those found and the hits, in rising order. A tie keeps the earlier."""
    size, count = found.shape
    old = (np.repeat(np.arange(size), count), found.ravel(), squares.ravel())
    rows, columns, values = (np.r_[kept, new] for kept, new in zip(old, hits, strict=True))
    bits = values.view(np.int32)  # as integers, floats keep their order once the negative ones are turned
    order = np.argsort(rows * 2**32 + np.where(bits < 0, bits ^ 0x7FFFFFFF, bits), kind="stable")
    kept = order[rows[order].searchsorted(np.arange(size))[:, None] + np.arange(count)]
    return columns[kept], values[kept]
