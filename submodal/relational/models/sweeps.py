"""Compiled sweeps for the linear local models."""

import math

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel


@kernel
def gibbs_sweeps(
    indptr: Ints,
    indices: Ints,
    order: Ints,
    table: Floats,
    averaged: bool,
    coupling: Floats,
    offset: Floats,
    uniforms: Floats,
    codes: Ints,
    counts: Floats,
    scores: Floats,
    watched: Ints,
    seen: Floats,
) -> None:
    """For each row of ``uniforms``, redraw the nodes in ``order`` and keep their neighbours' counts.

    ``table`` follows ``order``. ``scores`` receives the last sweep's, without the offset,
    and ``seen`` the counts of the ``watched`` nodes, as sweep × class × node.
    """
    classes = len(offset)
    running = np.empty(classes)
    for sweep in range(len(uniforms)):
        for place, node in enumerate(order):
            scale = 1 / max(float(indptr[node + 1] - indptr[node]), 1.0) if averaged else 1.0
            total = _odds(table, place, scale, coupling, counts, node, offset, scores, running)
            new, left = 0, uniforms[sweep, place] * total - running[0]
            while left >= 0 and new < classes - 1:
                new += 1
                left -= running[new]
            old = codes[node]
            if new != old:
                codes[node] = new
                lost, won = np.uint64(old), np.uint64(new)
                for arc in range(indptr[node], indptr[node + 1]):
                    counts[indices[arc], lost] -= 1
                    counts[indices[arc], won] += 1
        for c in range(classes):
            for place, node in enumerate(watched):
                seen[sweep, c, place] = counts[node, c]


@kernel
def two_class_sweeps(
    indptr: Ints,
    indices: Ints,
    order: Ints,
    table: Floats,
    averaged: bool,
    coupling: Floats,
    offset: Floats,
    uniforms: Floats,
    codes: Ints,
    counts: Floats,
    scores: Floats,
    watched: Ints,
    seen: Floats,
) -> None:
    """``gibbs_sweeps`` for two classes, where a draw compares a linear score with logistic noise."""
    base, slope, noise = np.empty(len(order)), np.empty(len(order)), np.empty(len(order))
    for place, node in enumerate(order):
        degree = float(indptr[node + 1] - indptr[node])
        scale = 1 / max(degree, 1.0) if averaged else 1.0
        base[place] = _lead(table, place, scale, coupling, degree, 0.0)
        slope[place] = _lead(table, place, scale, coupling, degree - 1, 1.0) - base[place]
    for sweep in range(len(uniforms)):
        for place, uniform in enumerate(uniforms[sweep]):  # apart, so that no branch waits for a logarithm
            noise[place] = math.log(uniform / (1 - uniform)) + offset[0] - offset[1]
        for place, node in enumerate(order):
            scores[1, place] = base[place] + slope[place] * counts[node, 1]
            change = int(scores[1, place] > noise[place]) - codes[node]
            if change:
                codes[node] += change
                for arc in range(indptr[node], indptr[node + 1]):
                    counts[indices[arc], 1] += change
        for place, node in enumerate(watched):
            seen[sweep, 0, place] = indptr[node + 1] - indptr[node] - counts[node, 1]
            seen[sweep, 1, place] = counts[node, 1]
    for row in range(len(counts)):
        counts[row, 0] = indptr[row + 1] - indptr[row] - counts[row, 1]


@kernel
def mean_field_sweep(
    indptr: Ints,
    indices: Ints,
    order: Ints,
    table: Floats,
    averaged: bool,
    coupling: Floats,
    offset: Floats,
    marginals: Floats,
    scores: Floats,
) -> None:
    """Update each node in ``order`` from the sum of its neighbours' marginals, which are class × node."""
    classes = len(offset)
    counts, odds = np.empty((1, classes)), np.empty(classes)
    for place, node in enumerate(order):
        counts[0, 0] = indptr[node + 1] - indptr[node]
        scale = 1 / max(counts[0, 0], 1.0) if averaged else 1.0
        for c in range(1, classes):
            total = 0.0
            for arc in range(indptr[node], indptr[node + 1]):
                total += marginals[c, indices[arc]]
            counts[0, c] = total
            counts[0, 0] -= total
        if classes == 2:
            scores[1, place] = _lead(table, place, scale, coupling, counts[0, 0], counts[0, 1])
            marginals[1, node] = 1 / (1 + math.exp(offset[0] - offset[1] - scores[1, place]))
            marginals[0, node] = 1 - marginals[1, node]
            continue
        total = _odds(table, place, scale, coupling, counts, 0, offset, scores, odds)
        for c in range(classes):
            marginals[c, node] = odds[c] / total


@kernel
def write_proba(scores: Floats, offset: Floats, nodes: Ints, marginals: Floats) -> None:
    """Give each of ``nodes`` the softmax of its scores plus the offset."""
    odds = np.empty(len(offset))
    for place, node in enumerate(nodes):
        for c in range(len(offset)):
            odds[c] = scores[c, place] + offset[c]
        total = _exponentiate(odds)
        for c in range(len(offset)):
            marginals[c, node] = odds[c] / total


@kernel
def _lead(table: Floats, place: int, scale: float, coupling: Floats, first: float, second: float) -> float:
    """With two classes, the score of the second when the first scores 0."""
    pull = first * (coupling[0, 1] - coupling[0, 0]) + second * (coupling[1, 1] - coupling[1, 0])
    return table[place, 1] - table[place, 0] + scale * pull


@kernel
def _odds(
    table: Floats,
    place: int,
    scale: float,
    coupling: Floats,
    counts: Floats,
    row: int,
    offset: Floats,
    scores: Floats,
    odds: Floats,
) -> float:
    """Write one node's scores and its unnormalised probabilities, and return the sum of those."""
    classes = len(offset)
    for c in range(classes):
        pull = 0.0
        for k in range(classes):
            pull += counts[row, k] * coupling[k, c]
        scores[c, place] = table[place, c] + scale * pull
        odds[c] = scores[c, place] + offset[c]
    return _exponentiate(odds)


@kernel
def _exponentiate(scores: Floats) -> float:
    """Turn scores into unnormalised probabilities, and return their sum."""
    top, total = -math.inf, 0.0
    for c in range(len(scores)):
        top = max(top, scores[c])
    for c in range(len(scores)):
        scores[c] = math.exp(scores[c] - top)
        total += scores[c]
    return total
