"""The second phase of resampling: joining the peripheral nodes of the subgraphs.

An edge that copy u lost to the original node w is a stub (u, w). It is matched with the best of a few
random stubs (u′, w′) by sim(u′, w) + sim(u, w′), and u is joined to u′. Similarity is read from short
sketches, so that it takes the same time for any degree and any number of attributes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Ints
from submodal._util.jit import kernel
from submodal.relational.data.graph import AttributedGraph

CANDIDATES = 20
HASHES = 64
ATTRIBUTES = 32
JACCARD_WEIGHT = 4
MATCHES_PER_CALL = 100_000  # so that Ctrl-C is heard


class Sketches(NamedTuple):
    """For each node, bytes that agree with another node's as often as the two nodes resemble each other."""

    neighbors: NDArray[np.uint8]  # MinHash, for the Jaccard overlap
    attributes: NDArray[np.int8]  # the fullest columns; a number is rounded to whole standard deviations


def sketch(graph: AttributedGraph) -> Sketches:
    hashes = np.random.default_rng(0).integers(2**32, size=(len(graph), HASHES), dtype=np.uint32)
    neighbors = np.empty((len(graph), HASHES), dtype=np.uint8)
    _min_hash(graph.indptr, graph.indices, hashes, neighbors)
    values = graph.attributes.values
    fullest = np.argsort(-np.bincount(values.indices, minlength=values.shape[1]), kind="stable")
    rounded = np.rint(2 * values[:, fullest[:ATTRIBUTES]].toarray()).clip(-127, 127)
    return Sketches(neighbors, np.ascontiguousarray(rounded, dtype=np.int8))


def relinked(
    graph: AttributedGraph,
    sketches: Sketches,
    codes: Ints,
    copy: AttributedGraph,
    piece: Ints,
    rng: np.random.Generator,
) -> AttributedGraph:
    """``copy`` with its stubs matched."""
    lost = graph.degree[copy.origin] - copy.degree
    # Breadth-first search favours hubs. Matching all their stubs would overshoot the mean degree.
    wanted = len(graph.indices) * len(copy) / len(graph) - len(copy.indices)
    kept = rng.binomial(lost, np.clip(wanted / max(lost.sum(), 1), 0, 1))
    stubs = np.empty((kept.sum(), 4), dtype=np.int32)
    _list_stubs(graph.indptr, graph.indices.copy(), copy.origin, piece, kept, rng, stubs)
    links, free = np.zeros((len(stubs), 2), dtype=np.int32), len(stubs)
    while free > 1:
        free = _match(*sketches, codes.astype(np.int32), stubs, free, rng, links)
    left, right = links[links[:, 0] != links[:, 1]].T
    rows = np.concatenate([np.repeat(np.arange(len(copy), dtype=np.int32), copy.degree), left, right])
    columns = np.concatenate([copy.indices, right, left])
    joined = sp.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), (len(copy), len(copy)))
    return AttributedGraph.of(joined, copy.attributes, copy.origin)


@kernel
def _min_hash(indptr: Ints, indices: Ints, hashes: NDArray[np.uint32], sketches: NDArray[np.uint8]) -> None:
    least = np.empty(HASHES, dtype=np.uint32)
    for node in range(len(sketches)):
        least[:] = 2**32 - 1
        for arc in range(indptr[node], indptr[node + 1]):
            for place in range(HASHES):
                least[place] = min(least[place], hashes[indices[arc], place])
        for place in range(HASHES):
            sketches[node, place] = least[place] & 255


@kernel
def _list_stubs(
    indptr: Ints, shuffled: Ints, origin: Ints, piece: Ints, kept: Ints, rng: np.random.Generator, stubs: Ints
) -> None:
    """Write ``kept`` random stubs of each copy, as (copy, subgraph, origin, lost neighbour)."""
    last_piece = np.full(len(indptr) - 1, -1)
    end = count = 0
    for copy, node in enumerate(origin):
        while end < len(origin) and piece[end] == piece[copy]:
            last_piece[origin[end]] = piece[copy]
            end += 1
        arc, goal = indptr[node], count + kept[copy]
        while count < goal:
            other = arc + int(rng.random() * (indptr[node + 1] - arc))
            lost = shuffled[other]
            shuffled[other], shuffled[arc] = shuffled[arc], lost
            arc += 1
            if last_piece[lost] != piece[copy]:
                stubs[count, 0], stubs[count, 1] = copy, piece[copy]
                stubs[count, 2], stubs[count, 3] = node, lost
                count += 1


@kernel
def _match(
    neighbors: NDArray[np.uint8],
    attributes: NDArray[np.int8],
    codes: Ints,
    stubs: Ints,
    free: int,
    rng: np.random.Generator,
    links: Ints,
) -> int:
    """Match some of the first ``free`` stubs, move them behind the others, and return how many are left."""
    width = attributes.shape[1]
    places = np.empty(CANDIDATES, dtype=np.int64)
    offers = np.empty((CANDIDATES, 3), dtype=np.int32)
    for _ in range(MATCHES_PER_CALL):
        if free < 2:
            break
        mine = int(rng.random() * free)
        copy, piece, node, lost = stubs[mine, 0], stubs[mine, 1], stubs[mine, 2], stubs[mine, 3]
        free -= 1
        for field in range(4):
            stubs[mine, field] = stubs[free, field]
        for offer in range(CANDIDATES):
            places[offer] = int(rng.random() * free)
        for offer in range(CANDIDATES):  # apart from the scoring, so that the cache misses overlap
            for field in range(3):
                offers[offer, field] = stubs[places[offer], 1 + field]
        best, top = -1, -1.0
        for offer in range(CANDIDATES):
            score = 0.0
            for side in range(2):
                one, other = (lost if side == 0 else node), offers[offer, 1 + side]
                overlap, equal = np.uint8(0), 0
                for place in range(HASHES):
                    overlap = np.uint8(overlap + (neighbors[one, place] == neighbors[other, place]))
                for place in range(width):
                    equal += attributes[one, place] == attributes[other, place]
                unknown = (codes[one] == UNKNOWN) | (codes[other] == UNKNOWN)
                alike = equal / max(width, 1) + (0.5 if unknown else 1.0 * (codes[one] == codes[other]))
                score += (3.0 if one == other else alike) + overlap * (JACCARD_WEIGHT / HASHES)
            if score > top and offers[offer, 0] != piece:
                best, top = places[offer], score
        if best >= 0:
            free -= 1
            links[free, 0], links[free, 1] = copy, stubs[best, 0]
            for field in range(4):
                stubs[best, field] = stubs[free, field]
    return free
