"""Collective inference by mean field, with the known labels clamped."""

from __future__ import annotations

from typing import Any

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.models.conditional import Conditional, Reals, softmax
from submodal.relational.models.maxent import MaxEnt

STEP = 0.8  # short of the whole way, or two sides of a network could swap classes for ever
# Without features, sweeps alone forget what the start knew of nodes far from any label. Keeping this
# share of it gains 2 points on Cora. With features it loses 1 on the generated networks.
ANCHOR = 0.3


class MeanField:
    """The ``marginals`` of one or more folds, whose ``codes`` are fold × node."""

    def __init__(self, graph: AttributedGraph, codes: Ints, start: Reals) -> None:
        self.graph, self.free = graph, codes == UNKNOWN
        self._known: Any = (slice(None), *np.nonzero(~self.free))
        self._answers = np.eye(len(start), dtype=np.float32)[:, codes[~self.free]]
        self.marginals: Reals = start.astype(np.float32)
        self.marginals[self._known] = self._answers
        self._anchor = None if len(graph.attributes.arity) else ANCHOR * self.marginals

    def run(self, model: Conditional, sweeps: int, shares: Floats, maxent: bool) -> Floats:
        """Sweep, and return the last conditionals. ``shares`` are those of the classes among all nodes.

        All nodes move at once, so their order does not matter.
        """
        graph, correction = self.graph, MaxEnt(shares, self.free) if maxent else None
        scorer = model.at(graph.attributes, graph.origin, graph.degree)
        for _ in range(sweeps):
            scores = scorer(graph.neighbor_shares(self.marginals, shares))
            if correction:
                scores += correction.offset
            proba = softmax(scores)
            if correction:
                correction.correct(proba)
            proba[self._known] = self._answers
            self.marginals *= 1 - STEP
            self.marginals += STEP * (proba if self._anchor is None else (1 - ANCHOR) * proba + self._anchor)
        return proba


def clamped(codes: Ints, shares: Floats) -> Floats:
    """Class × node: certainty for a known node, and the shares for any other."""
    return np.hstack([np.eye(len(shares)), shares[:, None]]).take(codes, axis=1)


def smoothed_shares(codes: Ints, classes: int) -> Floats:
    """The class shares of the known nodes, with add-one smoothing."""
    counts = np.bincount(codes[codes != UNKNOWN], minlength=classes) + 1
    return counts / counts.sum()
