"""Collective inference by Gibbs sampling, with the known labels clamped."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal._util.display import progress
from submodal._util.jit import kernel
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.models.conditional import Conditional, Linear, Reals, softmax
from submodal.relational.models.maxent import MaxEnt

# Redraws the free nodes, given an offset for each class's score. Returns their conditionals, class × node.
Sweep = Callable[[Reals], Reals]


def gibbs(
    model: Conditional,
    graph: AttributedGraph,
    codes: Ints,
    start: Reals,
    shares: Floats,
    maxent: bool,
    sweeps: range,
    rng: np.random.Generator,
) -> Reals:
    """Marginals, class × node, from a chain that begins with a draw from ``start``.

    They average the conditionals of the ``sweeps`` from 0 on, which vary less than the draws do.
    """
    free, state = rng.permutation(np.flatnonzero(codes == UNKNOWN)), codes.copy()
    state[free] = _draw(start[:, free], rng)
    chain = graph, free, state, shares, rng
    sweep = _compiled(model, *chain) if isinstance(model, Linear) else _by_color(model, *chain)
    correction, total = MaxEnt(shares, np.ones((1, len(free)), bool)), np.zeros((len(shares), len(free)))
    for number in progress("Gibbs sweeps", sweeps):
        proba = sweep(correction.offset.ravel())
        if maxent:
            correction.correct(proba[:, None])
        if number >= 0:
            total += proba
    marginals = np.eye(len(shares))[:, state]
    marginals[:, free] = total / sweeps.stop
    return marginals


def _draw(proba: Reals, rng: np.random.Generator) -> Ints:
    return (proba.cumsum(axis=0)[:-1] <= rng.random(proba.shape[1])).sum(axis=0)


def _by_color(
    model: Conditional,
    graph: AttributedGraph,
    free: Ints,
    state: Ints,
    shares: Floats,
    rng: np.random.Generator,
) -> Sweep:
    """No two nodes of a colour are neighbours, so the model can be asked about them all at once."""
    colors, one_hot = graph.colors[free], np.eye(len(shares), dtype=np.float32)[state]
    blocks = []
    for color in np.unique(colors):
        nodes = free[places := np.flatnonzero(colors == color)]
        scorer = model.at(graph.attributes, graph.origin[nodes], graph.degree[nodes])
        blocks.append((places, nodes, graph.walk[nodes], np.outer(shares, graph.degree[nodes] == 0), scorer))

    def sweep(offset: Floats) -> Reals:
        proba = np.empty((len(shares), len(free)), np.float32)
        for places, nodes, walk, lonely, scorer in blocks:
            proba[:, places] = softmax(scorer(((walk @ one_hot).T + lonely)[:, None])[:, 0] + offset[:, None])
            one_hot[nodes] = _draw(proba[:, places], rng)[:, None] == np.arange(len(shares))
        return proba

    return sweep


def _compiled(
    model: Linear, graph: AttributedGraph, free: Ints, state: Ints, shares: Floats, rng: np.random.Generator
) -> Sweep:
    degree = graph.degree[free]
    lonely = np.outer(shares, degree == 0).astype(np.float32)[:, None]
    own = np.ascontiguousarray(
        model.at(graph.attributes, graph.origin[free], degree)(lonely)[:, 0].T, np.float64
    )
    scale = 1 / np.maximum(degree, 1) if model.logistic else np.ones(len(free))
    counts = graph.adjacency @ np.eye(len(shares))[state]
    arrays = graph.indptr, graph.indices, free, own, scale, np.ascontiguousarray(model.coupling, np.float64)

    def sweep(offset: Floats) -> Reals:
        proba = np.empty((len(shares), len(free)), np.float32)
        _sweep(*arrays, offset, rng.random(len(free)), state, counts, proba)
        return proba

    return sweep


@kernel
def _sweep(
    indptr: Ints,
    indices: Ints,
    free: Ints,
    own: Reals,
    scale: Floats,
    coupling: Floats,
    offset: Floats,
    uniforms: Floats,
    state: Ints,
    counts: Reals,
    proba: Reals,
) -> None:
    """Redraw each free node in turn. ``counts`` holds each node's neighbours in each class."""
    classes = len(offset)
    odds = np.empty(classes)
    for place, node in enumerate(free):
        top, total = -math.inf, 0.0
        for c in range(classes):
            pull = 0.0
            for k in range(classes):
                pull += coupling[c, k] * counts[node, k]
            odds[c] = own[place, c] + offset[c] + scale[place] * pull
            top = max(top, odds[c])
        for c in range(classes):
            odds[c] = math.exp(odds[c] - top)
            total += odds[c]
        new, left = 0, uniforms[place] * total
        for c in range(classes):
            proba[c, place] = odds[c] / total
            left -= odds[c]
            new += left >= 0 and c < classes - 1
        if new != state[node]:
            for arc in range(indptr[node], indptr[node + 1]):
                counts[indices[arc], state[node]] -= 1
                counts[indices[arc], new] += 1
            state[node] = new
