"""Label propagation, from which EM and inference start. A sweep alone carries a label only one step."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal.relational.data.graph import AttributedGraph

STEPS = 10, 50  # between these, a walk takes as many steps as there are nodes for each label
FAINT = 0.01  # evidence counts half where it is this share of its mean size


class Spread(NamedTuple):
    """What reaches each node from the labels by walks of odd and of even length, as class × fold × node.

    Their sum is Poisson learning (Calder, Cook, Thorpe and Slepčev, 2020), stopped early.
    """

    odd: Floats
    even: Floats

    @classmethod
    def of(cls, graph: AttributedGraph, codes: Ints, classes: int) -> Spread:
        """From ``codes`` as fold × node."""
        fold, node = np.nonzero(codes != UNKNOWN)
        code = codes[fold, node]
        # Within a component each class sends the same mass, or long walks would bring one class everywhere.
        kind = (graph.component[node].astype(np.int64) * classes + code) * len(codes) + fold
        _, kind, alike = np.unique(kind, return_inverse=True, return_counts=True)
        mass = 1 / (alike[kind] * np.maximum(graph.degree[node], 1))
        # The classes sum to 0, so the first need not walk.
        sources = np.zeros((len(graph), classes - 1, len(codes)), np.float32)
        sources[node, :, fold] = (np.eye(classes)[code, 1:] - 1 / classes) * mass[:, None]
        front = sources.reshape(len(graph), -1)
        sums = np.zeros((2, *front.shape), np.float32)
        for step in range(np.clip(codes.size // len(node), *STEPS) if len(node) else 0):
            front = graph.walk @ front
            sums[step % 2] += front
        rest = sums.transpose(0, 2, 1).reshape(2, classes - 1, len(codes), len(graph))
        return cls(*np.concatenate([-rest.sum(axis=1, keepdims=True), rest], axis=1))

    def scores(self, sign: int) -> Floats:
        """Scores of size up to 1, if neighbours agree (``sign`` is 1) or differ (−1)."""
        evidence = self.even + self.odd if sign > 0 else self.even - self.odd
        size = np.sqrt(np.mean(evidence**2, axis=0))
        return evidence / (size + FAINT * size.mean(axis=1, keepdims=True) + 1e-30)
