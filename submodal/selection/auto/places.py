"""What herding needs to know of a Γ: how strongly each node is attached, and where it lies."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal._util.threads import serial
from submodal.gamma.base import Gamma
from submodal.solvers.interface import Solver

if TYPE_CHECKING:
    from submodal.features.space import Features

FEEBLE = 1e-6  # the strength of an isolated node, which is asked last
DIMENSIONS = 32  # two unrelated nodes get a cosine of about ±0.18
STEPS = 6
STAY = 0.3  # without it, the two sides of a bipartite graph would never mix
MOST_AVERAGED = 100_000  # nodes. Among more, a few steps hardly move a point, and take seconds
DISCORD = 0.3  # nats of agreement. Shuffled features have under 0.03, and useful ones 0.8 or more
GLANCE = 1000  # points that show how wide they all are


class Places(NamedTuple):
    """Points around the origin, seen from ``height`` above it.

    In many dimensions a point's direction says more than its length. In few, directions within the space
    itself would not tell the middle from the rim.
    """

    points: Floats
    height: float

    def directions(self, nodes: Ints) -> Floats:
        """A unit vector for each of these nodes."""
        rows = np.column_stack([self.points[nodes], np.full(len(nodes), self.height, np.float32)])
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)


def strength(solver: Solver) -> Floats:
    """Each node's degree, as a multiple of the mean. A label on a strong node says more about others."""
    return _shares(solver.affinity())[: solver.size]


def is_trusted(features: Features) -> bool:
    """Where links and features have nothing in common, either may be noise."""
    return features.smoothing is None or features.agreement >= DISCORD


def gathered(gamma: Gamma) -> Places:
    """The features averaged along the edges, which draws each cluster together however it is bent."""
    assert gamma.features is not None
    points = gamma.features.points
    if len(points) <= MOST_AVERAGED:
        points = _averaged(gamma.solver.affinity(), points.copy())
        points -= points.mean(axis=0)
    return from_above(points)


@serial()
def from_above(points: Floats) -> Places:
    """The height is the spread of the points in their widest direction."""
    some = points[:: 1 + len(points) // GLANCE]
    return Places(points, float(np.linalg.eigvalsh(some.T @ some / len(some)).max(initial=0)) ** 0.5)


def diffused(solver: Solver) -> Places:
    """A point for each node, which is close to another if short random walks from the two end alike.

    It is noise that was averaged along the edges: a random projection of the walks' distributions.
    """
    graph = solver.affinity()
    share = _shares(graph).astype(np.float32)
    points = np.random.default_rng(0).standard_normal((len(share), DIMENSIONS), np.float32)
    points /= np.sqrt(share)[:, None]  # or else the hubs, where all walks pass, would be all that counts
    points = _averaged(graph, points)
    points -= np.einsum("i,ij->j", share / share.sum(), points)
    return Places(points[: solver.size], 0)


def _shares(graph: sp.csr_array) -> Floats:
    degree = graph @ np.ones(graph.shape[0])
    return degree / (degree.mean() or 1) + FEEBLE


def _averaged(graph: sp.csr_array, points: Floats) -> Floats:
    """The mean point at the end of a short lazy walk from each vertex. It overwrites ``points``."""
    degree = graph @ np.ones(graph.shape[0])
    chances = (1 - STAY) * graph.data / np.repeat(degree, np.diff(graph.indptr))
    step = sp.csr_array((chances.astype(np.float32), graph.indices, graph.indptr), graph.shape)
    stay = np.where(degree > 0, STAY, 1).astype(np.float32)[:, None]
    for _ in range(STEPS):
        moved = step @ points
        points *= stay
        points += moved
    return points
