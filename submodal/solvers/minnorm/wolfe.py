"""The Fujishige-Wolfe algorithm, in search of a base with no negative entry.

A submodular function is known only through its chains: given an ordering of the nodes, a chain returns
the marginal gain of each node in turn. These gains are a vertex of the base polytope B. Wolfe's
algorithm finds the point of least norm in B − R₊ⁿ, which is 0 exactly when such a base exists. The point
is kept as a combination of a few independent vertices and rays −e_v, the corral.

Any norm gives the same verdict. The one used is that of the inverse Laplacian of a graph that resembles
the function, in which B is nearly round. On spatial data that saves nine tenths of the chains or more.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel

Chain = Callable[[Ints], Floats]

EPSILON = float(np.finfo(float).eps)
LEAK = 3e-4  # the share of a mean degree that ties each node to the ground, and so bounds the conditioning
ROUNDS, BATCH = 3, 16  # after each vertex, so many times so many rays may enter
PATIENCE = 12  # steps without a lower norm, after which rounding has won


class Columns(NamedTuple):
    """The corral's columns, (1, vertex) or (0, ray) in whitened coordinates, as Q·R with Q transposed."""

    q: Floats
    r: Floats
    weights: Floats
    names: Ints  # v for the ray −e_v, and −1 − i for row i of ``vertices``
    vertices: Floats


def laplacian_factor(links: Floats, degrees: Floats, common: float = 0.0) -> Floats:
    """The lower Cholesky factor of a Laplacian over its mean degree, with ``common`` added everywhere."""
    unit = float(degrees.mean()) or 1.0
    matrix = common - links / unit
    np.fill_diagonal(matrix, degrees / unit + LEAK + common)
    return lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)[0]


class Corral:
    """Approaches a nonnegative base, one vertex at a time.

    Attributes:
        base: The current base.
        slope: The gradient of the norm. The best vertex to admit next has the least product with it.
        stalled: Rounding allows no more progress.
    """

    def __init__(self, links: Floats, vertex: Floats, rays: bool) -> None:
        size = len(vertex)
        # Row v is e_v in coordinates where the norm is Euclidean, and the first vertex has length 1.
        self._whiten = lapack.dtrtri(laplacian_factor(links, links.sum(axis=1), 1 / size), lower=True)[0].T
        self._whiten /= float(np.abs(vertex @ self._whiten).max())
        self._whiten /= float(np.linalg.norm(vertex @ self._whiten))
        rows = size + 2
        q, r, vertices = np.empty((rows, size + 1)), np.empty((rows, rows)), np.empty((rows, size))
        self._columns = Columns(q, r, np.empty(rows), np.empty(rows, np.int64), vertices)
        self._count, self._rounds = 0, ROUNDS if rays else 0
        self._least, self._idle = math.inf, 0
        self.base, self.slope = np.empty(size), np.empty(size)
        self.admit(vertex)

    @property
    def stalled(self) -> bool:
        return self._idle >= PATIENCE

    def admit(self, vertex: Floats) -> None:
        """Move to the nearest point that this vertex and some more rays allow."""
        self._count, norm = _admit(
            self._columns, self._count, self._whiten, vertex, self._rounds, BATCH, self.base, self.slope
        )
        self._least, self._idle = min(norm, self._least), 0 if norm < self._least else self._idle + 1


@kernel
def _admit(
    columns: Columns,
    count: int,
    whiten: Floats,
    vertex: Floats,
    rounds: int,
    batch: int,
    base: Floats,
    slope: Floats,
) -> tuple[int, float]:
    """One major cycle. Writes ``base`` and ``slope``, and returns the new count and the squared norm."""
    q, _, weights, names, vertices = columns
    size, before = len(vertex), count
    taken = np.zeros(len(names) + 1, np.bool_)
    for name in names[:count]:
        taken[-1 - name if name < 0 else -1] = True
    row = 0
    while taken[row]:
        row += 1
    for v in range(size):
        vertices[row, v] = vertex[v]
    count = _extend(columns, count, -1 - row, np.dot(vertex, whiten))
    faint = 1e-3 if count > before else 1e-12  # a ray is not worth its upkeep while vertices do the work
    norm = 0.0
    for turn in range(rounds + 1):
        count = _minor_cycles(columns, count)
        point = np.dot(q[:count, 0].copy(), q[:count])[1:]
        norm, gradient, steepest = np.dot(point, point), np.dot(whiten, point), 0.0
        for v in range(size):
            slope[v], steepest = gradient[v], max(steepest, abs(gradient[v]))
        for name in names[:count]:
            if name >= 0:
                slope[name] = gradient[name] = 0.0
        before = count
        for _ in range(batch if turn < rounds else 0):
            node = 0
            for v in range(size):
                node = v if gradient[v] > gradient[node] else node
            if gradient[node] <= faint * steepest:
                break
            gradient[node] = 0.0
            count = _extend(columns, count, node, whiten[node])
        if count == before:
            break
    total = 0.0
    for i in range(count):
        total += weights[i] if names[i] < 0 else 0.0
    for v in range(size):
        base[v] = 0.0
    for i in range(count):
        if names[i] < 0:
            share, source = weights[i] / total, vertices[-1 - names[i]]
            for v in range(size):
                base[v] += share * source[v]
    return count, norm


@kernel
def _extend(columns: Columns, count: int, name: int, whitened: Floats) -> int:
    """Append a column by Gram-Schmidt, done twice, unless it depends on the others. The new count."""
    q, r, weights, names, _ = columns
    column = q[count]
    column[0], sign = (1.0, 1.0) if name < 0 else (0.0, -1.0)
    for i in range(len(whitened)):
        column[i + 1] = sign * whitened[i]
    length = rest = math.sqrt(np.dot(column, column))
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
        if rest > length / 4:  # little cancelled, so once is enough
            break
    if count == len(column) or rest <= 16 * EPSILON * length:
        return count
    r[count, count], weights[count], names[count] = rest, 0.0, name
    for i in range(len(column)):
        column[i] /= rest
    return count + 1


@kernel
def _minor_cycles(columns: Columns, count: int) -> int:
    """Wolfe's minor cycles: head for the least-squares fit of (1, 0), and drop each weight that hits 0."""
    q, r, weights, _, _ = columns
    while True:
        target = np.zeros(count)
        for i in range(count - 1, -1, -1):
            target[i] = (q[i, 0] - np.dot(r[i, i:count], target[i:])) / r[i, i]
        step, leaving = 1.0, -1
        for i in range(count):
            if target[i] <= 0:
                reach = weights[i] / (weights[i] - target[i]) if weights[i] > 0 else 0.0
                if reach <= step:
                    step, leaving = reach, i
        for i in range(count):
            weights[i] = max(0.0, (1 - step) * weights[i] + step * target[i])
        if leaving < 0:
            return count
        _drop(columns, count, leaving)
        count -= 1


@kernel
def _drop(columns: Columns, count: int, leaving: int) -> None:
    """Delete one column, and make ``r`` triangular again by Givens rotations."""
    q, r, weights, names, _ = columns
    for i in range(count):
        row = r[i, max(leaving, i - 1) : count]
        for j in range(len(row) - 1):
            row[j] = row[j + 1]
    for i in range(leaving, count - 1):
        weights[i], names[i] = weights[i + 1], names[i + 1]
        length = math.hypot(r[i, i], r[i + 1, i])
        cosine, sine = r[i, i] / length, r[i + 1, i] / length
        _rotate(r[i, i : count - 1], r[i + 1, i : count - 1], cosine, sine)
        _rotate(q[i], q[i + 1], cosine, sine)


@kernel
def _rotate(upper: Floats, lower: Floats, cosine: float, sine: float) -> None:
    for j in range(len(upper)):
        upper[j], lower[j] = cosine * upper[j] + sine * lower[j], cosine * lower[j] - sine * upper[j]
