"""Spreading the known labels over a weighted graph, each component from its own labels."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints, Mask
from submodal.linalg.laplacian import Laplacian, balanced
from submodal.prediction.chances import certain, row_sums, softmax

# A class gains the factor e**CONTRAST at a node that is one standard deviation above its mean.
CONTRAST = 2.0
TINY = 1e-300


class Propagation:
    """The predictors that solve a Laplacian system. Each gives a row of probabilities for each node.

    The graph has a row for each of ``codes``, and then one for each centre of a hyperedge. Components
    are numbered from 0, and each holds labels of two classes or more.
    """

    def __init__(self, graph: sp.csr_array, component: Ints, codes: Ints, classes: int) -> None:
        self._graph, self._size = balanced(graph, component), len(codes)
        self._degree = self._graph @ np.ones(len(component))
        self._component, self._own = component, component[: len(codes)]
        self._given = np.flatnonzero(codes != UNKNOWN)
        self._onehot = certain(codes[self._given], classes, float)
        counts = np.zeros((component.max() + 1, classes))
        np.add.at(counts, component[self._given], self._onehot)
        self._shares = _normalized(counts)

    def harmonic(self) -> Floats:
        """Zhu, Ghahramani and Lafferty (2003), with class mass normalisation."""
        hits = self._hits()
        hits[self._given] = 0
        return _normalized(hits * (self._shares / (self._averager() @ hits + TINY))[self._own])

    def poisson(self) -> Floats:
        """Calder, Cook, Thorpe and Slepčev (2020), as a softmax of the potentials."""
        current = np.zeros((len(self._degree), self._shares.shape[1]))
        current[self._given] = self._onehot - self._shares[self._own[self._given]]
        # The currents of a component cancel, so holding one of its nodes at 0 only shifts the rest.
        heaviest = np.zeros(len(self._shares))
        np.maximum.at(heaviest, self._component, self._degree)
        hubs = np.flatnonzero(self._degree == heaviest[self._component])
        grounds = hubs[np.unique(self._component[hubs], return_index=True)[1]]
        potential = Laplacian(self._graph, grounds).solve(current)[: self._size]
        average = self._averager(self._degree[: self._size])
        potential -= (average @ potential)[self._own]
        potential /= (average @ np.abs(potential).max(axis=1) + TINY)[self._own, None]
        return _softmax(potential, self._shares[self._own] > 0)

    def contrast(self) -> Floats:
        """Harmonic scores with their contrast restored, and then one vote among neighbours.

        With few labels a harmonic function is nearly constant, at a level that mostly reflects the
        degrees of the labelled nodes. What it knows lies in its small deviations from that level.
        """
        hits, average = self._hits(), self._averager()
        prior = hits * (self._shares / (average @ hits + TINY))[self._own]

        def sharpened(scores: Floats) -> Floats:
            scores[self._given] = self._onehot  # so no deviation is mere rounding
            scores -= (average @ scores)[self._own]
            scores *= (CONTRAST / np.sqrt(average @ scores**2 + TINY))[self._own]
            proba = _softmax(scores, prior)
            proba[self._given] = self._onehot
            return proba

        return sharpened(self._neighbor_mean(sharpened(hits)))

    def _hits(self) -> Floats:
        """The chance that a random walk from a node meets its first label in each class."""
        current = self._graph[self._given].T @ self._onehot
        hits = np.maximum(Laplacian(self._graph, self._given).solve(current)[: self._size], 0)
        hits[self._given] = self._onehot
        return hits

    def _neighbor_mean(self, values: Floats) -> Floats:
        if len(self._degree) > self._size:
            centres = self._graph[self._size :, : self._size] @ values / self._degree[self._size :, None]
            values = np.vstack([values, centres])
        return (self._graph @ values / self._degree[:, None])[: self._size]

    def _averager(self, weight: Floats | None = None) -> sp.csc_array:
        """The matrix that takes the weighted mean over the nodes of each component."""
        weight = np.ones(self._size) if weight is None else weight
        share = weight / np.bincount(self._own, weight)[self._own]
        return sp.csc_array((share, self._own, np.arange(self._size + 1)), (len(self._shares), self._size))


def _normalized(scores: Floats) -> Floats:
    scores /= row_sums(scores) + TINY
    return scores


def _softmax(scores: Floats, prior: Floats | Mask) -> Floats:
    """Rows in proportion to ``prior``·exp(``scores``)."""
    with np.errstate(divide="ignore"):
        logits = np.log(prior, dtype=float, order="F")
    logits += scores
    return softmax(logits)
