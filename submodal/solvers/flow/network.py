"""The directed network whose cuts are those of a graph and a hypergraph together."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints, Mask, Unsigned
from submodal._util.jit import kernel


class Network(NamedTuple):
    """Vertex x owns the slots ``start[x]:start[x + 1]``, one for each neighbour.

    The first ``nodes`` vertices are the nodes. Each hyperedge adds an entry and an exit (Lawler's
    construction): unlimited arcs run from its members to the entry and from the exit to its members,
    and a bridge of its weight runs from the entry to the exit. The bridge is the last slot of both.
    """

    nodes: int
    start: Unsigned
    neighbor: Unsigned
    mate: Unsigned  # the neighbour's slot for x
    weight: Floats  # the capacity of the arc from the neighbour into x


def build(adjacency: sp.csr_array, incidence: sp.csr_array, weights: Floats) -> Network:
    """The network of a symmetric adjacency matrix and of one incidence row for each hyperedge."""
    matrix = _with_hyperedges(adjacency, incidence, weights) if len(weights) else adjacency
    start, neighbor = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    mate = np.empty_like(neighbor)
    _pair_slots(start, neighbor, mate)
    return Network(adjacency.shape[0], start, neighbor, mate, np.require(matrix.data, float, ["C", "W"]))


def _with_hyperedges(adjacency: sp.csr_array, incidence: sp.csr_array, weights: Floats) -> sp.csr_array:
    sizes = np.diff(incidence.indptr)
    pins = sp.csr_array((np.ones(incidence.nnz), incidence.indices, incidence.indptr), incidence.shape)
    # A hyperedge of two or three nodes cuts exactly as an edge or a triangle of half the weight does.
    small, large = sizes <= 3, pins[sizes > 3]
    cliques = pins[small].T @ sp.diags_array(weights[small] / (sizes[small] - 1)) @ pins[small]
    cliques = sp.triu(cliques, 1)
    edges = adjacency + cliques + cliques.T
    bridges = sp.diags_array(weights[~small])
    # A negative entry keeps the slot of an arc that has no capacity.
    blocks = [[edges, -large.T, np.inf * large.T], [np.inf * large, None, -bridges], [-large, bridges, None]]
    matrix = sp.block_array(blocks, format="csr") if large.shape[0] else sp.csr_array(edges)
    matrix.sort_indices()
    np.maximum(matrix.data, 0, out=matrix.data)
    return matrix


@kernel
def _pair_slots(start: Unsigned, neighbor: Unsigned, mate: Unsigned) -> None:
    """Rows are sorted, so a scan of all the slots meets each row's mates in order."""
    cursor = start.copy()
    for slot in range(len(neighbor)):
        mate[slot] = cursor[neighbor[slot]]
        cursor[neighbor[slot]] += 1


@kernel
def survey(network: Network, members: Ints, gains: Floats) -> tuple[float, int]:
    """Γ(T), and how many edges and hyperedges it counts. Writes Γ(T − v) − Γ(T) into ``gains``."""
    nodes, start, neighbor, _, weight = network
    inside = np.zeros(nodes, np.bool_)
    held = np.zeros(len(start) - 1 - nodes, np.int64)
    inside[members] = True
    if len(held):
        for node in members:
            for slot in range(start[node], start[node + 1]):
                if weight[slot] == np.inf:
                    held[neighbor[slot] - nodes] += 1
    total, carry, count = 0.0, 0.0, 0
    for place, node in enumerate(members):
        gain = 0.0
        for slot in range(start[node], start[node + 1]):
            other, cut = neighbor[slot], 0.0
            if other < nodes:
                cut = 0.0 if inside[other] else weight[slot]
                gain += weight[slot] - 2 * cut
            elif weight[slot] == np.inf:
                bridge, pins = start[other + 1] - 1, held[other - nodes]
                if pins == bridge - start[other]:
                    gain += weight[bridge]
                elif pins > 0:
                    cut, held[other - nodes] = weight[bridge], 0  # the other members pass over it
                    gain -= cut if pins == 1 else 0.0
            if cut > 0:  # a compensated sum, good to two roundings however many terms it has
                term = cut - carry
                carry, total, count = (total + term - total) - term, total + term, count + 1
        gains[place] = gain
    return total, count


@kernel
def marginals(network: Network, order: Ints, gains: Floats) -> None:
    """Write the change in Γ as each node of ``order`` joins those before it."""
    nodes, start, neighbor, _, weight = network
    held = np.zeros(len(start) - 1, np.int64)
    for place, node in enumerate(order):
        held[node], gain = 1, 0.0
        for slot in range(start[node], start[node + 1]):
            other = neighbor[slot]
            if other < nodes:
                gain += -weight[slot] if held[other] else weight[slot]
            elif weight[slot] == np.inf:
                bridge = start[other + 1] - 1
                held[other] += 1
                gain += weight[bridge] * (int(held[other] == 1) - int(held[other] == bridge - start[other]))
        gains[place] = gain


@kernel
def sparsest_piece(network: Network, vertices: Ints, piece: Ints) -> int:
    """Write the nodes of the connected piece with the least cut for its size, and count them.

    Of equal pieces the largest wins. No unlimited arc may leave ``vertices``.
    """
    nodes, start, neighbor, mate, weight = network
    outside, waiting, seen = 0, 1, 2
    state = np.zeros(len(start) - 1, np.int8)
    state[vertices] = waiting
    queue = np.empty(len(vertices), np.uint32)
    least, best = np.inf, 0
    for first in vertices:
        if state[first] == seen:
            continue
        queue[0], state[first] = first, seen
        done, length, size, cut = 0, 1, 0, 0.0
        while done < length:
            vertex = queue[done]
            done, size = done + 1, size + (vertex < nodes)
            for slot in range(start[vertex], start[vertex + 1]):
                other = neighbor[slot]
                if state[other] == outside:
                    cut += weight[mate[slot]]
                elif state[other] == waiting:
                    queue[length], state[other] = other, seen
                    length += 1
        if size and (cut / size < least or (cut / size == least and size > best)):
            least, best = cut / size, 0
            for vertex in queue[:length]:
                if vertex < nodes:
                    piece[best] = vertex
                    best += 1
    return best


@kernel
def sparsest_branch(network: Network, free: Mask, branch: Ints) -> int:
    """Write the subtree of a depth-first forest on ``free`` with the least cut for its size, and count it.

    The subtrees include each connected piece, and most sets that hang by one edge. Of equal ones the
    largest wins. For graphs only.
    """
    nodes, start, neighbor, _, weight = network
    waiting, finished = 1, 2  # any other node is an ancestor, or is not free
    state = free.astype(np.int8)
    stack, cuts = np.empty((nodes, 2), np.uint32), np.empty(nodes)  # rows of (place in ``branch``, slot)
    least, first, size, count = np.inf, 0, 0, 0
    for root in range(nodes):
        if state[root] != waiting:
            continue
        depth, place, slot, cut = 0, count, int(start[root]), 0.0
        state[root], branch[count], count = 0, root, count + 1
        while depth >= 0:
            last = start[branch[place] + 1]
            while slot < last and state[neighbor[slot]] != waiting:
                cut += -weight[slot] if state[neighbor[slot]] == finished else weight[slot]
                slot += 1
            if slot < last:
                stack[depth, 0], stack[depth, 1], cuts[depth], child = place, slot, cut, neighbor[slot]
                depth, place, slot, cut = depth + 1, count, int(start[child]), 0.0
                state[child], branch[count], count = 0, child, count + 1
                continue
            state[branch[place]], depth = finished, depth - 1
            ratio = cut / (count - place)
            if ratio < least or (ratio == least and count - place > size):
                least, first, size = ratio, place, count - place
            if depth >= 0:
                place, slot, cut = int(stack[depth, 0]), int(stack[depth, 1]), cut + cuts[depth]
    for place in range(size):
        branch[place] = branch[first + place]
    return size
