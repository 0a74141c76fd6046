"""A learned relational dependency network, and how it is applied."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.models.conditional import Conditional, softmax
from submodal.relational.models.gibbs import gibbs
from submodal.relational.models.inference import MeanField, clamped
from submodal.relational.models.recipe import DEFAULT_SWEEPS, Recipe
from submodal.relational.models.spreading import Spread


@dataclass(frozen=True, eq=False)
class Fit:
    """A learned network."""

    local: Conditional
    shares: Floats  # of the classes among all the nodes
    sign: int = 1  # inference starts as EM did: see ``Start``
    reach: float = 0.0

    def given_known(self, graph: AttributedGraph, codes: Ints) -> Floats:
        """Each node's conditional, class × node, given only the neighbours that are known."""
        return softmax(self._scores(graph, codes))

    def log_odds(self, graph: AttributedGraph, codes: Ints) -> Floats:
        """Of ``given_known``. They still rank the nodes where probabilities round to 0 or 1."""
        scores = self._scores(graph, codes)
        rest = [np.logaddexp.reduce(np.delete(scores, code, axis=0)) for code in range(len(scores))]
        return scores - rest if len(scores) > 1 else np.zeros_like(scores)

    def _scores(self, graph: AttributedGraph, codes: Ints) -> Floats:
        seen, degree = graph.known_neighbors(codes, self.shares)
        return self.local.at(graph.attributes, graph.origin, degree)(seen[:, None])[:, 0].astype(float)

    def given_marginals(self, graph: AttributedGraph, marginals: Floats, nodes: Ints) -> Floats:
        """The conditionals of these nodes, class × node, given the marginals of their neighbours."""
        shares = graph.neighbor_shares(marginals[:, None].astype(np.float32), self.shares)[..., nodes]
        scorer = self.local.at(graph.attributes, graph.origin[nodes], graph.degree[nodes])
        return softmax(scorer(shares))[:, 0]

    def infer(
        self,
        recipe: Recipe,
        graph: AttributedGraph,
        codes: Ints,
        rng: np.random.Generator,
        spread: Spread | None = None,
        elsewhere: bool = False,
    ) -> Floats:
        """The marginals, class × node. Several models can share the ``spread`` of the same labels.

        ``elsewhere`` marks another network, whose classes need not have the shares of the first.
        """
        if len(self.shares) == 1 or (codes != UNKNOWN).all():
            return clamped(codes, self.shares)
        spread = spread or Spread.of(graph, codes[None], len(self.shares))
        usual = np.tile(self.shares.astype(np.float32)[:, None, None], len(graph))
        alone = self.local.at(graph.attributes, graph.origin, graph.degree)(usual)
        start = softmax(alone + self.reach * spread.scores(self.sign))
        shares = start.mean(axis=(1, 2)).astype(float) if elsewhere else self.shares
        # That is a rough guess. It still keeps the other models from collapse, but costs the logistic one.
        maxent = recipe.maxent and not (elsewhere and recipe.local == "logistic")
        sweeps = recipe.sweeps or DEFAULT_SWEEPS[recipe.inference]
        if recipe.inference == "gibbs":
            steps = range(-recipe.burn_in, sweeps)
            return gibbs(self.local, graph, codes, start[:, 0], shares, maxent, steps, rng)
        proba = MeanField(graph, codes[None], start).run(self.local, sweeps, shares, maxent)[:, 0]
        return proba / proba.sum(axis=0, dtype=float)
