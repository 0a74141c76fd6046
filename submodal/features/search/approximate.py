"""Approximate neighbours from USearch's HNSW index, whose recall is measured on the points themselves."""

from typing import Any, cast

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.display import progress
from submodal.features.copies import copies
from submodal.features.matrix import Points, sample
from submodal.features.search.products import compare_all

RECALL = 0.95  # the aim for each point's own search. Γ has more, since either end may find an edge
TRIALS = 400
SETTINGS: dict[str, Any] = {"metric": "l2sq", "dtype": "f16", "connectivity": 16, "expansion_add": 96}
BEAMS = (32, 48, 64, 96, 128)  # the candidates that a search holds. Its time grows with them
LANDMARKS = 1024
BATCH = 2048


class Index:
    """``recall`` is the share of a point's ``count`` nearest that a search finds."""

    def __init__(self, points: Points, count: int) -> None:
        from usearch.index import Index as Hnsw

        self._points, self._count = points, count
        self._graph = cast(Any, Hnsw(ndim=points.shape[1], **SETTINGS))  # its stub has no setter for the beam
        order = self._by_region(points)
        # A crowd of copies would link only to each other, and trap every search that meets them.
        order = order[copies(points).rank[order] < count]
        # A tenth goes first, so that all the regions are linked before any is full.
        for keys in progress("index", _batches(np.r_[order[::10], np.delete(order, np.s_[::10])])):
            self._graph.add(keys, points[keys], threads=1)  # with more, each run would give another graph
        trials = sample(points, TRIALS)
        reach = self._squares(trials, compare_all(points, count, trials)).max(axis=1, keepdims=True)
        for beam in BEAMS:
            self._graph.expansion_search = beam
            self.recall = float(np.mean(self._squares(trials, self.search(trials)) <= reach))
            if self.recall >= RECALL:
                break

    def search(self, queries: Points) -> Ints:
        """About the ``count`` nearest points to each query."""
        found, short = np.empty((len(queries), self._count), np.int64), np.zeros(len(queries), dtype=bool)
        for rows in progress("neighbours", _batches(self._by_region(queries))):
            # One more row, since the answer to a single query has another type.
            matches = self._graph.search(queries[np.r_[rows, 0]], self._count)
            found[rows], short[rows] = matches.keys[:-1], matches.counts[:-1] < self._count
        if short.any():
            found[short] = compare_all(self._points, self._count, queries[short])
        return found

    def _by_region(self, rows: Points) -> Ints:
        """An order in which near rows follow each other. The cache then halves the time."""
        return np.argsort(compare_all(sample(self._points, LANDMARKS), 1, rows)[:, 0], kind="stable")

    def _squares(self, queries: Points, found: Ints) -> np.ndarray:
        return np.square(self._points[found] - queries[:, None]).sum(axis=2)


def _batches(rows: Ints) -> list[Ints]:
    return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
