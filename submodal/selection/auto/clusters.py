"""Clusters of about equal size, in a few sweeps of the graph.

A METIS partition into hundreds of parts would take longer than the whole search for the highest Ψ.
"""

import math

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel

# Clusters stop growing between half their cap and the cap, so this cap yields about as many as asked.
CAP = 1.6
STALLED = 0.85  # a level that leaves this share of the clusters is the last


def clusters(graph: sp.csr_array, degree: Floats, size: int, wanted: float) -> Ints:
    """Louvain's method, held to ``wanted`` clusters or more, with a cap on their size.

    The first ``size`` rows are the nodes. The rest are centres of hyperedges, which take no room.
    """
    total, cap, fewest = len(degree), math.ceil(CAP * size / wanted), round(wanted)
    arrays = graph.indptr, graph.indices, graph.data, degree, size, cap, fewest
    vertices = np.arange(total, dtype=np.int32)
    # Weak nodes move first, so that they join the strong ones.
    alone = np.argsort(degree, kind="stable")
    cluster, order, group, count = vertices.copy(), alone, vertices, total
    while True:
        for _ in range(2):
            _move_groups(*arrays, order, group, cluster)
        sizes = np.bincount(cluster)
        before, count = count, int(np.count_nonzero(sizes))
        if count > STALLED * before or count <= fewest:
            break
        order = np.argsort(sizes[cluster] * total + cluster, kind="stable")
        group = cluster.copy()
    _move_groups(*arrays, alone, vertices, cluster)
    return cluster


@kernel
def _move_groups(
    start: Ints,
    neighbor: Ints,
    weight: Floats,
    degree: Floats,
    size: int,
    cap: int,
    fewest: int,
    order: Ints,
    group: Ints,
    cluster: Ints,
) -> None:
    """Move each group, a run of ``order``, to the neighbouring cluster that adds the most modularity."""
    total = len(order)
    volume, filled, pull = np.zeros(total), np.zeros(total, np.int64), np.zeros(total)
    near, whole, occupied = np.empty(total, np.int64), 1e-300, 0
    for vertex in range(total):
        occupied += vertex < size and filled[cluster[vertex]] == 0
        volume[cluster[vertex]] += degree[vertex]
        filled[cluster[vertex]] += vertex < size
        whole += degree[vertex]
    last = 0
    while last < total:
        first, home, name = last, cluster[order[last]], group[order[last]]
        mass, need, count = 0.0, 0, 0
        while last < total and group[order[last]] == name:
            vertex = order[last]
            last, mass, need = last + 1, mass + degree[vertex], need + (vertex < size)
            for slot in range(start[vertex], start[vertex + 1]):
                other = np.uint32(neighbor[slot])
                if group[other] != name and weight[slot] > 0:
                    there = np.uint32(cluster[other])
                    if pull[there] == 0:
                        near[count], count = there, count + 1
                    pull[there] += weight[slot]
        volume[home] -= mass
        filled[home] -= need
        emptied = need > 0 and filled[home] == 0
        room = -1 if emptied and occupied <= fewest else cap - need
        best, most = home, pull[home] - mass / whole * volume[home]
        for there in near[:count]:
            gain = pull[there] - mass / whole * volume[there]
            if gain > most and filled[there] <= room:
                best, most = there, gain
            pull[there] = 0
        occupied += int(need > 0 and filled[best] == 0) - int(emptied)
        volume[best] += mass
        filled[best] += need
        for vertex in order[first:last]:
            cluster[vertex] = best
