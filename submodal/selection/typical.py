"""Nodes that stand for many others: the best-connected members of clusters of about equal size.

Ψ often leaves labels to spare, so this runs by default and must cost only a few sweeps of the graph.
A METIS partition into hundreds of parts would take longer than the whole search for Ψ.
"""

import math

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel
from submodal.selection.problem import Picks, Problem

# Clusters stop growing between half their cap and the cap, so this cap yields about as many as asked.
CAP = 1.8


def typical(problem: Problem, picks: Picks) -> Ints:
    """Rank the candidates by how many nodes each would speak for, beside the labels and ``picks``."""
    graph, size = problem.solver.affinity(), problem.solver.size
    known, price = problem.known(picks), problem.price
    degree = graph @ np.ones(graph.shape[0])
    # A label on a weakly attached node says little about its surroundings.
    voice = known * np.minimum(degree[:size] / (np.median(degree[:size]) or 1.0), 1)
    more = (problem.funds - problem.cost(picks)) / np.median(price[problem.candidates])
    cluster = _clusters(graph, degree, size, math.ceil(CAP * size / max(voice.sum() + more, 1)))

    inside = np.empty(size)
    _weight_inside(graph.indptr, graph.indices, graph.data, cluster, inside)
    cluster = cluster[:size]
    members, heard = np.bincount(cluster), np.bincount(cluster, voice)
    nodes = problem.candidates[~known[problem.candidates]]
    merit = inside[nodes] * np.sqrt(inside[nodes] / np.maximum(degree[nodes], 1e-300)) / price[nodes]
    nodes = nodes[np.lexsort((-merit, cluster[nodes]))]
    home = cluster[nodes]
    earlier = np.arange(len(nodes)) - np.searchsorted(home, home)
    # Sainte-Laguë's rule shares the labels among the clusters in proportion to their size.
    claim = members[home] / (heard[home] + earlier + 0.5) / price[nodes]
    return nodes[np.argsort(-claim, kind="stable")]


def _clusters(graph: sp.csr_array, degree: Floats, size: int, cap: int) -> Ints:
    """Louvain's method, with at most ``cap`` nodes in a cluster. Hyperedge centres take no room."""
    total = len(degree)
    room, alone = (np.arange(total) < size).astype(np.int64), np.argsort(degree, kind="stable")
    arrays = graph.indptr, graph.indices, graph.data, degree, room, cap
    cluster, order, group, count = np.arange(total), alone, np.arange(total), total
    while True:
        for _ in range(2):
            _move_groups(*arrays, order, group, cluster)
        sizes = np.bincount(cluster)
        before, count = count, int(np.count_nonzero(sizes))
        if count > 0.85 * before:
            break
        group = cluster.copy()
        order = np.argsort(sizes[cluster] * total + cluster, kind="stable")
    _move_groups(*arrays, alone, np.arange(total), cluster)
    return cluster


@kernel
def _move_groups(
    start: Ints,
    neighbor: Ints,
    weight: Floats,
    degree: Floats,
    room: Ints,
    cap: int,
    order: Ints,
    group: Ints,
    cluster: Ints,
) -> None:
    """Move each group, a run of ``order``, to the neighbouring cluster that adds the most modularity."""
    total = len(order)
    volume, filled, pull = np.zeros(total), np.zeros(total, np.int64), np.zeros(total)
    near, whole = np.empty(total, np.int64), 1e-300
    for vertex in range(total):
        volume[cluster[vertex]] += degree[vertex]
        filled[cluster[vertex]] += room[vertex]
        whole += degree[vertex]
    last = 0
    while last < total:
        first, home, name = last, cluster[order[last]], group[order[last]]
        mass, need, count = 0.0, 0, 0
        while last < total and group[order[last]] == name:
            vertex = order[last]
            last, mass, need = last + 1, mass + degree[vertex], need + room[vertex]
            for slot in range(start[vertex], start[vertex + 1]):
                other = np.uint32(neighbor[slot])
                if group[other] != name and weight[slot] > 0:
                    there = np.uint32(cluster[other])
                    if pull[there] == 0:
                        near[count], count = there, count + 1
                    pull[there] += weight[slot]
        volume[home] -= mass
        filled[home] -= need
        best, most = home, pull[home] - mass / whole * volume[home]
        for there in near[:count]:
            gain = pull[there] - mass / whole * volume[there]
            if gain > most and filled[there] + need <= cap:
                best, most = there, gain
            pull[there] = 0
        volume[best] += mass
        filled[best] += need
        for vertex in order[first:last]:
            cluster[vertex] = best


@kernel
def _weight_inside(start: Ints, neighbor: Ints, weight: Floats, cluster: Ints, inside: Floats) -> None:
    for node in range(len(inside)):
        inside[node] = 0
        for slot in range(start[node], start[node + 1]):
            inside[node] += weight[slot] * (cluster[neighbor[slot]] == cluster[node])
