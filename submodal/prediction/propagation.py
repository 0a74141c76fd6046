"""Spreading the known labels over a weighted graph."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from submodal.arrays import Floats, Ints
from submodal.gamma.labels import UNKNOWN
from submodal.solvers.laplacian import Laplacian


class Propagation:
    """Scores for each node and class. The first ``size`` rows of the graph are nodes; the rest are centres.

    A row of scores is not negative, and is all zero where the component holds no label.
    """

    def __init__(self, graph: sp.csr_array, component: Ints, codes: Ints) -> None:
        self.graph, self.component, self.size = graph, component, len(codes)
        self.given = np.flatnonzero(codes != UNKNOWN)
        self.onehot = np.eye(codes.max() + 1)[codes[self.given]]
        self.counts = np.zeros((component.max() + 1, self.onehot.shape[1]))
        np.add.at(self.counts, component[self.given], self.onehot)
        self.contested = ((self.counts > 0).sum(axis=1) > 1)[component]

    def harmonic(self) -> Floats:
        fixed = ~self.contested
        fixed[self.given] = True
        hits = Laplacian(self.graph, fixed).solve(self.graph[self.given].T @ self.onehot)
        hits[~self.contested] = self.counts[self.component[~self.contested]] > 0
        hits = np.maximum(hits[: self.size], 0)
        hits[self.given] = 0
        mass = hits.sum(axis=0)
        return hits / np.where(mass > 0, mass, 1) * self.counts.sum(axis=0)

    def poisson(self) -> Floats:
        degree = self.graph.sum(axis=1)
        fixed = ~self.contested
        top = np.zeros(len(self.counts), np.int64)
        order = np.argsort(degree)
        top[self.component[order]] = order
        fixed[top] = True
        source = np.zeros((len(degree), self.counts.shape[1]))
        own = self.counts[self.component[self.given]]
        source[self.given] = self.onehot - own / own.sum(axis=1, keepdims=True)
        u = Laplacian(self.graph, fixed).solve(source)
        volume = np.bincount(self.component, degree)[self.component]
        mean = sp.csr_array(
            (degree / np.where(volume > 0, volume, 1), (self.component, np.arange(len(degree))))
        )
        u -= (mean @ u)[self.component]
        scale = (mean @ np.abs(u).max(axis=1))[self.component]
        u /= np.where(scale > 0, scale, 1)[:, None]
        present = self.counts[self.component] > 0
        return (np.exp(u - u.max(axis=1, keepdims=True)) * present)[: self.size]
