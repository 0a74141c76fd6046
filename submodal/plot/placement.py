"""Where to draw the nodes: pivot MDS for the outline, and then sampled forces for the detail."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel
from submodal._util.scalars import whole
from submodal.gamma.base import Gamma, require_gamma

MOST_POINTS = 500_000
MOST_LINKS = 5_000_000
SMALL = 2_000  # nodes
DENSE = 16  # ties for each node, on average
STRONGEST = 4  # ties that each node of a dense Γ keeps
PIVOTS = 24
DIRECTIONS = 24
OUTLINED = 30  # a smaller component finds its shape from a random start
VISITS = 4_000_000  # of a point by the forces, in all
SAMPLES = 8  # neighbours and strangers that act on a point in one visit


def layout(gamma: Gamma, *, seed: int = 0) -> dict[Any, tuple[float, float]]:
    """``{node: (x, y)}``, with nodes close together where Γ ties them. Pass it to the pictures as ``pos``.

    Components are laid out apart, the largest first. The limits are 500,000 nodes and hyperedges, and
    5 million edges and pins.

    >>> import networkx as nx, submodal as sm
    >>> list(sm.plot.layout(sm.GraphCut(nx.path_graph("abc"))))
    ['a', 'b', 'c']
    """
    points = place(skeleton(require_gamma(gamma)), whole(seed, "seed"))[: len(gamma.nodes)]
    return {node: (x, y) for node, (x, y) in zip(gamma.nodes, points.tolist(), strict=True)}


def skeleton(gamma: Gamma) -> sp.csr_array:
    """The ties to draw. A small, dense, weighted Γ keeps its strongest, and a tree that joins them."""
    graph = gamma.solver.affinity()
    size = len(gamma.nodes)
    if graph.shape[0] > min(size, SMALL) or graph.nnz <= DENSE * size or np.ptp(graph.data) == 0:
        return graph
    weights = graph.toarray()
    keep = minimum_spanning_tree(-graph).toarray() != 0
    np.put_along_axis(keep, np.argsort(-weights, axis=1, kind="stable")[:, :STRONGEST], True, axis=1)
    return sp.csr_array(weights * (keep | keep.T))


def place(graph: sp.csr_array, seed: int = 0) -> Floats:
    """A point for each row of the graph."""
    size = graph.shape[0]
    if size > MOST_POINTS or graph.nnz > 2 * MOST_LINKS:
        raise ValueError(
            f"the layout is limited to {MOST_POINTS:,} nodes and hyperedges and {MOST_LINKS:,} edges and "
            f"pins, and this Γ has {size:,} and {graph.nnz // 2:,}. Draw a part of it, or pass pos"
        )
    if not size:
        return np.empty((0, 2))
    rng = np.random.default_rng(seed)
    component = connected_components(graph, connection="strong")[1]
    order = np.lexsort((component, -np.bincount(component)[component]))
    graph = graph[order][:, order]
    starts = np.flatnonzero(np.diff(component[order], prepend=-1, append=-1))
    points = rng.normal(size=(size, 2))
    large = np.column_stack([starts[:-1], starts[1:]])[np.diff(starts) >= OUTLINED]
    for start, end in large:
        points[start:end] = _outline(graph[start:end, start:end]) + 0.01 * points[start:end]
    indptr, indices = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
    rounds = min(VISITS // size, 1000)
    # With few rounds there is no time to recover from long steps.
    for step in np.linspace(min(1, rounds / 100), 0, rounds, endpoint=False):
        _relax(indptr, indices, starts, points, step, int(rng.integers(2**31)))
    for start, end in large:
        points[start:end] = _level(_spread(points[start:end]))
    return _packed(points, starts)[np.argsort(order)]


def _outline(graph: sp.csr_array) -> Floats:
    """Pivot MDS (Brandes and Pich, 2006) of a connected graph."""
    hops, nearest = [], np.full(graph.shape[0], np.inf)
    for _ in range(PIVOTS if graph.shape[0] + graph.nnz < 10**6 else PIVOTS // 3):
        hops.append(dijkstra(graph, indices=nearest.argmax(), unweighted=True))
        nearest = np.minimum(nearest, hops[-1])
    squares = np.square(hops)
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    # einsum adds in one order, whereas BLAS depends on the number of threads.
    directions = np.linalg.eigh(np.einsum("in,jn->ij", squares, squares))[1][:, :-3:-1]
    points = np.einsum("in,ik->nk", squares, directions)
    return points / points.std() * len(points) ** 0.25


def _spread(points: Floats) -> Floats:
    """Loosen crowds and draw outliers in, by evening out the spacing along one direction after another."""
    even = np.linspace(-1, 1, len(points))
    even = 0.7 * even + 0.3 * even**3  # about the shadow of a disc
    for angle in np.arange(DIRECTIONS) * np.pi * (5**0.5 - 1) / 2:
        direction = np.array([np.cos(angle), np.sin(angle)])
        along = (points * direction).sum(axis=1)
        order = np.argsort(along)
        wanted = along.mean() + even * along.std() / even.std()
        points[order] += 0.15 * (wanted - along[order])[:, None] * direction
    return points


def _level(points: Floats) -> Floats:
    """Turn the points so that they are wider than tall, and stretch a thin shape."""
    plane = points[:, 0] + 1j * points[:, 1]
    plane *= np.exp(-0.5j * np.angle(((plane - plane.mean()) ** 2).sum()))
    stretch = np.clip(0.4 * plane.real.std() / max(plane.imag.std(), 1e-9), 1, 8)
    return np.column_stack([plane.real, stretch * plane.imag])


def _packed(points: Floats, starts: Ints) -> Floats:
    """Give each component a box that grows with its size, and fill rows with the boxes."""
    sizes = np.diff(starts)
    low, high = np.minimum.reduceat(points, starts[:-1]), np.maximum.reduceat(points, starts[:-1])
    scale = (sizes - 1) ** 0.6 / np.maximum((high - low).max(axis=1), 1e-9)
    boxes = (high - low) * scale[:, None] + 1
    width = max(boxes[:, 0].max(), 1.2 * np.sqrt(boxes.prod(axis=1).sum()))
    corners, x, top, bottom = [], 0.0, 0.0, 0.0
    for across, down in boxes.tolist():
        if x + across > width:
            x, top = 0.0, bottom
        corners.append((x, top - down))
        x, bottom = x + across, min(bottom, top - down)
    box = np.repeat(np.arange(len(sizes)), sizes)
    return (points - low[box]) * scale[box, None] + np.array(corners)[box]


@kernel
def _relax(indptr: Ints, indices: Ints, starts: Ints, points: Floats, step: float, state: int) -> None:
    """Move each point toward some of its neighbours, and away from random points of its component."""
    for part in range(len(starts) - 1):
        first, size = starts[part], starts[part + 1] - starts[part]
        for node in range(first, first + size):
            degree = indptr[node + 1] - indptr[node]
            x, y = points[node, 0], points[node, 1]
            for sample in range(min(degree, SAMPLES)):
                state = (state * 1103515245 + 12345) & 0x7FFFFFFF
                other = indices[indptr[node] + (sample if degree <= SAMPLES else state * degree >> 31)]
                dx, dy = points[other, 0] - x, points[other, 1] - y
                pull = 0.3 * step / (1 + 0.3 * np.sqrt(dx * dx + dy * dy))
                x, y = x + pull * dx, y + pull * dy
                for _ in range(2):
                    state = (state * 1103515245 + 12345) & 0x7FFFFFFF
                    other = first + (state * size >> 31)
                    if other != node:
                        dx, dy = points[other, 0] - x, points[other, 1] - y
                        push = step / (0.2 + dx * dx + dy * dy)
                        x, y = x - push * dx, y - push * dy
            points[node, 0], points[node, 1] = x, y
