"""Approximate neighbours from USearch's HNSW index, whose recall is measured on the points themselves."""

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.display import progress
from submodal.features.copies import copies
from submodal.features.matrix import Points, lengths, sample
from submodal.features.search.products import compare_all

RECALL = 0.97  # on a sample, so that 95% of all neighbours are found with room to spare
TRIALS = 400
BEAMS = (32, 48, 64, 96, 128)  # the candidates that a search holds. Its time grows with them
BATCH = 2048


class Index:
    """``recall`` is the share of a point's ``count`` nearest that a search finds."""

    def __init__(self, points: Points, count: int) -> None:
        from usearch.index import Index as Hnsw

        self._points = points
        self._graph = Hnsw(
            ndim=points.shape[1], metric="l2sq", dtype="f16", connectivity=16, expansion_add=64
        )
        # A crowd of copies would link only to each other, and trap every search that meets them.
        order = np.random.default_rng(0).permutation(np.flatnonzero(copies(points).rank < count))
        for keys in progress("index", _batches(order)):
            self._graph.add(keys, points[keys], threads=1)  # with more, each run would give another graph
        trials = sample(points, TRIALS)
        reach = self._distances(trials, compare_all(points, count, trials)).max(axis=1, keepdims=True)
        for beam in BEAMS:
            self._graph.expansion_search = beam
            self.recall = float(np.mean(self._distances(trials, self.search(trials, count)) <= reach))
            if self.recall >= RECALL:
                break

    def search(self, queries: Points, count: int) -> Ints:
        """About the ``count`` nearest points to each query."""
        found = np.empty((len(queries), count), np.int64)
        short = np.zeros(len(queries), dtype=bool)
        for rows in progress("neighbours", _batches(np.arange(len(queries)))):
            # The first row goes twice, since the answer to a single query has another type.
            matches = self._graph.search(queries[np.r_[rows, 0]], count)
            found[rows], short[rows] = matches.keys[:-1], matches.counts[:-1] < count
        if short.any():  # many copies of one point can cut a part of the graph off
            found[short] = compare_all(self._points, count, queries[short])
        return found

    def _distances(self, queries: Points, found: Ints) -> np.ndarray:
        steps = self._points[found] - queries[:, None]
        return lengths(steps.reshape(-1, queries.shape[1])).reshape(found.shape)


def _batches(rows: Ints) -> list[Ints]:
    return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
