"""Approximate Gaussian elimination on a graph Laplacian, after Kyng and Sachdeva (2016).

Eliminating a node joins its neighbours by a clique. Here a random tree with the same expectation
takes the clique's place, so the graph never gains edges. The result is exact on forests. Nothing is
ever subtracted, so light edges survive beside heavy ones.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.jit import kernel

ARCS_PER_CALL = 1 << 19  # keeps each kernel call short, for Ctrl-C
END = -1


class Factor(NamedTuple):
    """Step i removes ``order[i]`` and hands ``share[a]`` of its current to each ``heir[a]``.

    Here ``starts[i] <= a < starts[i + 1]``, and ``pivot[i]`` is the weight that the node then had.
    """

    order: Ints
    pivot: Floats
    starts: Ints
    heir: Ints
    share: Floats


def diagonal_factor(degree: Floats, fixed: Mask) -> Factor:
    """The factor that hands nothing on: Jacobi's preconditioner."""
    order = np.flatnonzero(~fixed).astype(np.uint32)
    return Factor(order, degree[order], np.zeros(len(order) + 1, np.uint64), order[:0], degree[:0])


def approximate_factor(graph: sp.csr_array, fixed: Mask) -> Factor:
    """Eliminate the nodes that are not fixed, those with few edges first."""
    size = len(fixed)
    tail = np.repeat(np.arange(size, dtype=np.int32), np.diff(graph.indptr))
    kept = (tail < graph.indices) & ~fixed[tail] & ~fixed[graph.indices]
    # Edge e is the arcs 2e and 2e + 1. Each node has a linked list of the arcs that leave it.
    head = np.column_stack([graph.indices[kept], tail[kept]]).astype(np.int32).ravel()
    weight, ground = graph.data[kept], graph @ fixed.astype(float)
    first, after = np.full(size, END, np.int32), np.empty_like(head)
    _link(head, first, after)
    count, seen = np.bincount(head, minlength=size), np.full(size, END, np.int32)

    rng = np.random.default_rng(0)
    left, pieces = np.flatnonzero(~fixed), []
    pivot, length = np.zeros(size), np.zeros(size, np.uint64)
    while len(left):
        most = max(2, int(np.partition(count[left], len(left) // 4)[len(left) // 4]))
        ready, step = left[count[left] <= most], 1 + ARCS_PER_CALL // most
        for batch in np.split(ready, range(step, len(ready), step)):
            heir, share = np.empty(most * len(batch), np.uint32), rng.random(most * len(batch))
            lists = (first, after, head, weight, count, seen)
            used = _eliminate(batch, most, *lists, ground, pivot, length, heir, share)
            pieces.append((batch[count[batch] == END], heir[:used], share[:used]))
        left = left[count[left] != END]
    order, heir, share = map(np.concatenate, zip(*pieces, strict=True))
    starts = np.r_[np.uint64(0), np.cumsum(length[order])]
    return Factor(order.astype(np.uint32), pivot[order], starts, heir, share)


@kernel
def _link(head: Ints, first: Ints, after: Ints) -> None:
    for arc in range(len(head)):
        tail = head[arc ^ 1]
        after[arc] = first[tail]
        first[tail] = arc


@kernel
def _eliminate(
    batch: Ints,
    most: int,
    first: Ints,
    after: Ints,
    head: Ints,
    weight: Floats,
    count: Ints,
    seen: Ints,
    ground: Floats,
    pivot: Floats,
    length: Ints,
    heir: Ints,
    share: Floats,
) -> int:
    """Eliminate the nodes of the batch that still have at most ``most`` edges.

    ``share`` arrives full of random numbers, and each is used just before it is overwritten.
    """
    arcs, load, below = np.empty(most, np.int32), np.empty(most), np.empty(most)
    used = 0
    for node in batch:
        if count[node] > most:
            continue
        degree, arc = 0, first[node]
        while arc != END:  # merge parallel edges; an edge of weight 0 is dead
            if weight[arc >> 1] > 0:
                other = head[arc]
                if seen[other] == END:
                    seen[other], arcs[degree], load[degree] = degree, arc, weight[arc >> 1]
                    degree += 1
                else:
                    load[seen[other]] += weight[arc >> 1]
                    count[other] -= 1
                weight[arc >> 1] = 0
            arc = after[arc]
        _heaviest_first(load, arcs, degree)
        total = 0.0
        for i in range(degree):
            total += load[i]
            below[i] = total
        total += ground[node]
        for i in range(degree):
            arc, part = arcs[i], load[i] / total
            other = head[arc]
            seen[other] = END
            ground[other] += ground[node] * part
            if i == 0:
                count[other] -= 1
            else:  # move this end of the edge to a heavier neighbour, drawn by weight
                drawn, low, high = share[used] * below[i - 1], 0, i - 1
                while low < high:
                    middle = (low + high) >> 1
                    low, high = (middle + 1, high) if below[middle] <= drawn else (low, middle)
                target = head[arcs[low]]
                weight[arc >> 1] = load[i] * (below[i - 1] / total)
                head[arc ^ 1], after[arc], first[target] = target, first[target], arc
                count[target] += 1
            heir[used], share[used] = other, part
            used += 1
        pivot[node], length[node], count[node] = total, degree, END
    return used


@kernel
def _heaviest_first(load: Floats, arcs: Ints, size: int) -> None:
    """Shell sort. It compiles in a fraction of the time of ``argsort``, and allocates nothing."""
    gap = size
    while gap > 1:
        gap = gap // 3 if gap > 12 else 1
        for i in range(gap, size):
            value, arc, j = load[i], arcs[i], i
            while j >= gap and load[j - gap] < value:
                load[j], arcs[j] = load[j - gap], arcs[j - gap]
                j -= gap
            load[j], arcs[j] = value, arc
