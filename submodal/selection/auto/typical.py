"""Nodes that stand for many others: the best-connected member of each cluster of the graph."""

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.jit import kernel
from submodal._util.scalars import GOLDEN
from submodal.selection.auto.clusters import clusters
from submodal.selection.problem import Picks, Problem

# A cluster's claim to a label is its size over (its labels + FIRST). A first label is worth far more
# than a second, since it may show a class that no other has.
FIRST = 0.1


class Typical:
    """The graph in about one cluster for each label, old or new, and the candidates of each by merit."""

    def __init__(self, problem: Problem, picks: Picks) -> None:
        """``picks`` are paid for already. There must be a candidate."""
        graph, size = problem.solver.affinity(), problem.solver.size
        degree, nodes = graph @ np.ones(graph.shape[0]), problem.candidates
        # A label on a weakly attached node says little about its surroundings.
        self._voice = np.minimum(degree[:size] / (np.median(degree[:size]) or 1.0), 1)
        more = (problem.funds - problem.cost(picks)) / np.median(problem.price[nodes])
        wanted = min(self._voice[problem.known(picks)].sum() + more, size)
        if round(wanted) > 1:
            cluster = clusters(graph, degree, size, wanted)
        else:  # the clusters would be the components, and the hyperedges lie within those
            cluster = np.append(problem.component, problem.component[graph.indices[graph.indptr[size:-1]]])
        self._problem, self._cluster = problem, cluster[:size]
        self._nodes = _by_merit(graph, degree, cluster, nodes, problem.price)

    def spend(self, picks: Picks) -> Picks:
        """The picks, and then the nodes with the greatest claim for as long as the funds last."""
        problem, cluster = self._problem, self._cluster
        known = problem.known(picks)
        members, heard = np.bincount(cluster), np.bincount(cluster, known * self._voice)
        # Equal clusters are often numbered along the graph, and their labels should not lie side by side.
        size = members + np.cumsum(members > 0) * GOLDEN % 1
        nodes = self._nodes[~known[self._nodes]]
        home = cluster[nodes]
        counts = np.bincount(home)
        earlier = np.arange(len(nodes)) - (counts.cumsum() - counts)[home]
        claim = size[home] / (heard[home] + earlier + FIRST) / problem.price[nodes]
        return problem.afford(nodes[np.argsort(-claim, kind="stable")], picks)


def spend(problem: Problem, picks: Picks) -> Picks:
    """The picks, and typical nodes for the rest of the budget."""
    return picks if problem.is_spent(picks) else Typical(problem, picks).spend(picks)


def _by_merit(graph: sp.csr_array, degree: Floats, cluster: Ints, nodes: Ints, price: Floats) -> Ints:
    """The nodes by cluster. Within one, first comes the most weight inside it, times the share inside."""
    inside = np.empty(len(degree))
    orphan = (np.bincount(cluster) == 1)[cluster]  # as a rule, its hub had no room left for it
    _weight_inside(graph.indptr, graph.indices, graph.data, np.where(orphan, -1, cluster), inside)
    merit = inside * (inside / np.maximum(degree, 1e-300))
    # On a path or a grid nearly all members tie, and the one farthest from the rest is the middle.
    best = np.zeros(len(degree))
    np.maximum.at(best, cluster[: len(price)], merit[: len(price)])
    depth = np.zeros(len(degree), np.int64)
    _depth(graph.indptr, graph.indices, merit >= best[cluster], depth)
    return nodes[np.lexsort((-depth[nodes], -merit[nodes] / price[nodes], cluster[nodes]))]


@kernel
def _weight_inside(start: Ints, neighbor: Ints, weight: Floats, cluster: Ints, inside: Floats) -> None:
    """The weight from each node to its own cluster, and to nodes whose cluster is −1."""
    for node in range(len(inside)):
        inside[node] = 0
        for slot in range(start[node], start[node + 1]):
            there = cluster[neighbor[slot]]
            inside[node] += weight[slot] * ((there == cluster[node]) | (there < 0))


@kernel
def _depth(start: Ints, neighbor: Ints, within: Mask, depth: Ints) -> None:
    """For each node ``within``, the steps to the nearest one outside. It stays 0 if there is none."""
    queue, first, last = np.empty(len(depth), np.int64), 0, 0
    for node in range(len(depth)):
        for slot in range(start[node], start[node + 1] if within[node] else 0):
            if not within[neighbor[slot]]:
                depth[node], queue[last], last = 1, node, last + 1
                break
    while first < last:
        node, first = queue[first], first + 1
        for slot in range(start[node], start[node + 1]):
            other = neighbor[slot]
            if within[other] and depth[other] == 0:
                depth[other], queue[last], last = depth[node] + 1, other, last + 1
