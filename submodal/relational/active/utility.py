"""Weighted density disagreement (WDD)."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.jit import kernel
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.data.pool import Pool

CLIP = 0.001


def wdd(
    graph: Any,
    proba: ArrayLike,
    labeled: Iterable[Hashable] = (),
    *,
    confident: bool = True,
    consistent: bool = True,
    literal: bool = False,
) -> Floats:
    """u(i) = v(i)·c(i), with v(i) = Σ_j D(P_j(i), P̄_j) and c(i) = Σ_{l ~ i} exp(−Σ_j D(P_j(i), P_j(l))).

    P_j is the prediction of model j, P̄_j its mean over the unlabelled nodes, and D the Kullback-Leibler
    divergence. The result follows the order of the nodes, and is 0 for those in ``labeled``.

    Args:
        proba: Model × node × class; or model × node, the probability of the second of two classes.
            Give predictions for the labelled nodes too: nothing is close to a certain 0 or 1.
        confident, consistent: False replaces v, or c, by its distance below the largest.
        literal: Use D(p, q) = p·ln(p/q) on the second class, as the paper prints it, and clip v at 0.

    >>> import networkx as nx
    >>> wdd(nx.path_graph(3), [[0.9, 0.9, 0.3]]).round(3).tolist()
    [0.116, 0.169, 0.121]
    """
    pool, proba = Pool.read(graph, None), np.asarray(proba, dtype=float)
    proba = np.stack([1 - proba, proba], axis=2) if proba.ndim == 2 else proba
    if proba.ndim != 3 or proba.shape[1] != len(pool.graph) or not ((proba >= 0) & (proba <= 1)).all():
        raise ValueError(f"proba must hold probabilities, as models × {len(pool.graph)} nodes × classes")
    unknown = ~pool.gamma.mask(labeled)
    return disagreement(pool.graph, proba.transpose(0, 2, 1), unknown, confident, consistent, literal)


def disagreement(
    graph: AttributedGraph, proba: Floats, unknown: Mask, confident: bool, consistent: bool, literal: bool
) -> Floats:
    """``wdd`` on arrays, with ``proba`` as model × class × node."""
    if literal and proba.shape[1] != 2:
        raise ValueError(f"the literal WDD formula is for two classes, not {proba.shape[1]}")
    utility, free = np.zeros(len(unknown)), np.flatnonzero(unknown)
    if not len(free):
        return utility
    # The divergences of all models add up to one sum over (model, class) pairs.
    terms = np.ascontiguousarray((proba[:, 1:] if literal else proba).reshape(-1, len(unknown)).T)
    terms = terms.clip(CLIP, 1 - CLIP)
    logs, mean = np.log(terms), terms[free].mean(axis=0)
    confidence = np.maximum(np.einsum("ij,ij->i", terms, logs - np.log(mean))[free], 0)
    consistency = _consistency(graph.indptr, graph.indices, free, terms, logs)
    confidence = confidence if confident else confidence.max() - confidence
    utility[free] = confidence * (consistency if consistent else consistency.max() - consistency)
    return utility


@kernel
def _consistency(indptr: Ints, indices: Ints, nodes: Ints, terms: Floats, logs: Floats) -> Floats:
    consistency = np.zeros(len(nodes))
    for place, node in enumerate(nodes):
        for arc in range(indptr[node], indptr[node + 1]):
            divergence = 0.0
            for term in range(terms.shape[1]):
                divergence += terms[node, term] * (logs[node, term] - logs[indices[arc], term])
            consistency[place] += math.exp(min(-divergence, 600.0))  # only the literal form is ever negative
    return consistency
