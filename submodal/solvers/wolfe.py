"""The Fujishige-Wolfe algorithm: the point of least norm in the base polytope of a submodular function.

The function is known only through its chains: given an ordering of the nodes, a chain returns the
marginal gain of each node in turn. These gains are a vertex of the polytope. The current point is a
convex combination of a few affinely independent vertices, the corral.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from submodal.arrays import Floats, Ints
from submodal.jit import kernel

Chain = Callable[[Ints], Floats]

EPSILON = float(np.finfo(float).eps)
SWEEPS_PER_NODE = 200  # a solve seldom takes more than 3


class Sweep(NamedTuple):
    """``gains`` are the marginals along ``order``, and ``base`` is a point of the polytope, by node."""

    order: Ints
    gains: Floats
    base: Floats


def descend(chain: Chain, start: Ints) -> Iterator[Sweep]:
    """Approach the base of least norm, with one call to ``chain`` a step, until rounding allows no more.

    The caller stops as soon as the base proves what it needs.
    """
    gains = chain(start)
    corral = Corral(start, gains)
    yield Sweep(start, gains, corral.base)
    # An ordering and its reverse nearly cancel, which puts the second point close to the centre.
    order = start[::-1].copy()
    gains = chain(order)
    corral.admit(order, gains)
    yield Sweep(order, gains, corral.base)
    for _ in range(SWEEPS_PER_NODE * (len(start) + 5)):
        order = corral.base.argsort(kind="stable")
        gains = chain(order)
        moved = corral.admit(order, gains)
        yield Sweep(order, gains, corral.base)
        if not moved:
            return
    raise RuntimeError(
        f"the minimum-norm point on {len(start)} nodes did not converge; "
        "run submodal.check_gamma to see whether Γ is submodular"
    )


class Corral:
    """Vertices with positive weights, and a QR factorisation of the columns (1, vertex).

    All bases have the same sum, so the vertices are kept centred, and scaled to about unit length.
    """

    def __init__(self, order: Ints, gains: Floats) -> None:
        size = len(order)
        self.centre = float(gains.mean())
        self.scale = float(np.abs(gains).max()) * math.sqrt(size) or 1.0
        self.count = 0
        self.vertices, self.q = np.empty((0, size)), np.empty((0, size + 1))
        self.r, self.weights = np.empty((0, 0)), np.empty(0)
        self.point = np.zeros(size)
        self.admit(order, gains)

    def admit(self, order: Ints, gains: Floats) -> bool:
        """Move to the nearest point that this vertex allows. False if it allows no nearer one."""
        if self.count == len(self.weights):
            more = max(8, self.count // 2)
            self.vertices, self.q = (np.pad(rows, ((0, more), (0, 0))) for rows in (self.vertices, self.q))
            self.r, self.weights = np.pad(self.r, (0, more)), np.pad(self.weights, (0, more))
        self.vertices[self.count, order] = (gains - self.centre) / self.scale
        count = _admit(self.vertices, self.q, self.r, self.weights, self.count, self.point)
        self.count = abs(count)
        self.base = self.point * self.scale + self.centre
        return count > 0


@kernel
def _admit(vertices: Floats, q: Floats, r: Floats, weights: Floats, count: int, point: Floats) -> int:
    """Wolfe's minor cycles for the vertex in row ``count``. The new count, negated if nothing was won."""
    vertex = vertices[count]
    if count and np.dot(point, point) - np.dot(point, vertex) <= 0:
        return -count
    if not _extend(q, r, count, vertex):
        return -count
    weights[count] = 0.0
    count += 1
    kept = True
    while True:
        target = _affine_minimum(q, r, count)
        step, leaving = 1.0, -1
        for i in range(count):
            if target[i] <= 0:
                reach = weights[i] / (weights[i] - target[i]) if weights[i] > 0 else 0.0
                if reach <= step:
                    step, leaving = reach, i
        for i in range(count):
            weights[i] = max(0.0, (1 - step) * weights[i] + step * target[i])
        if leaving < 0:
            break
        kept = kept and leaving < count - 1  # only rounding can make the new vertex leave
        _drop(vertices, q, r, weights, count, leaving)
        count -= 1
    nearest = np.dot(weights[:count], vertices[:count])
    for i in range(len(point)):
        point[i] = nearest[i]
    return count if kept else -count


@kernel
def _extend(q: Floats, r: Floats, count: int, vertex: Floats) -> bool:
    """Append the column (1, vertex) by Gram-Schmidt, done twice. False if it depends on the others."""
    column = q[count]
    column[0] = 1.0
    for i in range(len(vertex)):
        column[i + 1] = vertex[i]
    length = math.sqrt(np.dot(column, column))
    for i in range(count):
        r[i, count] = 0.0
    for _ in range(2 if count else 0):
        parts = np.dot(q[:count], column)
        shadow = np.dot(parts, q[:count])
        for i in range(len(column)):
            column[i] -= shadow[i]
        for i in range(count):
            r[i, count] += parts[i]
    rest = math.sqrt(np.dot(column, column))
    if count == len(vertex) or rest <= 16 * EPSILON * length:
        return False
    r[count, count] = rest
    for i in range(len(column)):
        column[i] /= rest
    return True


@kernel
def _affine_minimum(q: Floats, r: Floats, count: int) -> Floats:
    """The weights, with sum 1, of the point of least norm in the affine hull of the corral."""
    weights = np.zeros(count)
    total = 0.0
    for i in range(count - 1, -1, -1):
        weights[i] = (q[i, 0] - np.dot(r[i, i:count], weights[i:])) / r[i, i]
        total += weights[i]
    for i in range(count):
        weights[i] /= total
    return weights


@kernel
def _drop(vertices: Floats, q: Floats, r: Floats, weights: Floats, count: int, leaving: int) -> None:
    """Delete one vertex, and make ``r`` triangular again by Givens rotations."""
    for i in range(count):
        row = r[i, max(leaving, i - 1) : count]
        for j in range(len(row) - 1):
            row[j] = row[j + 1]
    for i in range(leaving, count - 1):
        weights[i] = weights[i + 1]
        for j in range(vertices.shape[1]):
            vertices[i, j] = vertices[i + 1, j]
        length = math.hypot(r[i, i], r[i + 1, i])
        cosine, sine = r[i, i] / length, r[i + 1, i] / length
        _rotate(r[i, i : count - 1], r[i + 1, i : count - 1], cosine, sine)
        _rotate(q[i], q[i + 1], cosine, sine)


@kernel
def _rotate(upper: Floats, lower: Floats, cosine: float, sine: float) -> None:
    for j in range(len(upper)):
        upper[j], lower[j] = cosine * upper[j] + sine * lower[j], cosine * lower[j] - sine * upper[j]
