"""Compiled sweeps for the linear local models."""

import math

import numpy as np

from submodal.arrays import Floats, Ints
from submodal.jit import kernel


@kernel
def gibbs_sweeps(
    indptr: Ints,
    indices: Ints,
    order: Ints,
    table: Floats,
    scale: Floats,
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

    ``table`` and ``scale`` follow ``order``. ``scores`` receives the last sweep's, without the offset,
    and ``seen`` the counts of the ``watched`` nodes, as sweep × class × node.
    """
    classes = len(offset)
    running = np.empty(classes)
    for sweep in range(len(uniforms)):
        for place, node in enumerate(order):
            if classes == 2:
                lead = counts[node, 0] * (coupling[0, 1] - coupling[0, 0])
                lead += counts[node, 1] * (coupling[1, 1] - coupling[1, 0])
                lead = table[place, 1] - table[place, 0] + scale[place] * lead
                scores[1, place] = lead
                new = int(uniforms[sweep, place] * (1 + math.exp(offset[0] - offset[1] - lead)) < 1)
            else:
                total = _odds(table, place, scale[place], coupling, counts, node, offset, scores, running)
                new, left = 0, uniforms[sweep, place] * total - running[0]
                while left >= 0 and new < classes - 1:
                    new += 1
                    left -= running[new]
            old = codes[node]
            if new != old:
                codes[node] = new
                for arc in range(indptr[node], indptr[node + 1]):
                    counts[indices[arc], old] -= 1
                    counts[indices[arc], new] += 1
        for c in range(classes):
            for place, node in enumerate(watched):
                seen[sweep, c, place] = counts[node, c]


@kernel
def mean_field_sweep(
    indptr: Ints,
    indices: Ints,
    order: Ints,
    table: Floats,
    scale: Floats,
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
        for c in range(1, classes):
            total = 0.0
            for arc in range(indptr[node], indptr[node + 1]):
                total += marginals[c, indices[arc]]
            counts[0, c] = total
            counts[0, 0] -= total
        total = _odds(table, place, scale[place], coupling, counts, 0, offset, scores, odds)
        for c in range(classes):
            marginals[c, node] = odds[c] / total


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
    top, total = -math.inf, 0.0
    for c in range(classes):
        pull = 0.0
        for k in range(classes):
            pull += counts[row, k] * coupling[k, c]
        scores[c, place] = table[place, c] + scale * pull
        odds[c] = scores[c, place] + offset[c]
        top = max(top, odds[c])
    for c in range(classes):
        odds[c] = math.exp(odds[c] - top)
        total += odds[c]
    return total
