"""How a relational dependency network is learned and applied: pseudolikelihood EM, on arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.models.bayes import fit_bayes
from submodal.relational.models.classifier import fit_classifier
from submodal.relational.models.conditional import Conditional, Examples, Linear, softmax
from submodal.relational.models.folds import Folds
from submodal.relational.models.gibbs import gibbs
from submodal.relational.models.inference import MeanField, clamped, given_known, smoothed_shares
from submodal.relational.models.logistic import Discriminant, fit_logistic, like_neighbors
from submodal.relational.models.recipe import DEFAULT_SWEEPS, Recipe
from submodal.relational.models.spreading import Spread
from submodal.relational.models.start import first_guess
from submodal.relational.models.tree import fit_tree

MAX_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Fit:
    """A learned network."""

    local: Conditional
    shares: Floats  # of the classes among all the nodes
    sign: int = 1  # inference starts as EM did: see ``Start``
    reach: float = 0.0

    def given_known(self, graph: AttributedGraph, codes: Ints) -> Floats:
        """Each node's conditional, class × node, given only the neighbours that are known."""
        return given_known(self.local, graph, codes, self.shares)

    def given_marginals(self, graph: AttributedGraph, marginals: Floats, nodes: Ints) -> Floats:
        """The conditionals of these nodes, class × node, given the marginals of their neighbours."""
        shares = graph.neighbor_shares(marginals[:, None].astype(np.float32), self.shares)[..., nodes]
        return softmax(self.local.at(graph.attributes, graph.origin[nodes], graph.degree[nodes])(shares))[
            :, 0
        ]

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


def learn(recipe: Recipe, graph: AttributedGraph, codes: Ints, classes: int, rng: np.random.Generator) -> Fit:
    """Start from label propagation; then in turn fit the local model and infer the unknown classes."""
    if classes > MAX_CLASSES:
        raise ValueError(
            f"the labels have {classes} classes, and a relational model takes up to {MAX_CLASSES}"
        )
    prior = smoothed_shares(codes, classes)
    if not recipe.em_steps or classes == 1:
        return Fit(_disjoint(recipe, graph, codes, prior, rng), prior)
    folds = Folds(graph, codes, classes)
    start = first_guess(folds, prior, recipe.homophily)
    field, logistic = MeanField(graph, folds.codes, start.marginals), recipe.local == "logistic"
    homophily = recipe.homophily + start.sign * like_neighbors(classes)
    for left in reversed(range(recipe.em_steps + 1)):
        # The class shares come from all the nodes, since a strategy may have favoured some class.
        usual = field.marginals.mean(axis=2).astype(float)
        examples, shares = folds.examples(field.marginals, usual), usual.mean(axis=1)
        if logistic:
            discriminant = Discriminant.of(graph.attributes, graph.origin, field.marginals)
            model: Conditional = fit_logistic(examples, folds.fold, discriminant, usual, homophily, not left)
        else:
            model = _fit_other(recipe, examples, rng)
        if left:  # the logistic model sees how neighbours differ from the usual, so no class runs away
            field.run(model, 1, shares, recipe.maxent and not logistic)  # goes on from the last E-step
    return Fit(model.averaged() if isinstance(model, Linear) else model, shares, start.sign, start.reach)


def _disjoint(
    recipe: Recipe, graph: AttributedGraph, codes: Ints, prior: Floats, rng: np.random.Generator
) -> Conditional:
    """The model of the labelled nodes and the edges among them."""
    known, (shares, degree) = np.flatnonzero(codes != UNKNOWN), graph.known_neighbors(codes, prior)
    examples = Examples(graph.attributes, graph.origin[known], codes[known], shares[:, known], degree[known])
    if recipe.local != "logistic" or len(prior) == 1:
        return _fit_other(recipe, examples, rng)
    nothing = Discriminant(np.zeros((len(prior), 1, graph.attributes.points.shape[1])))
    return fit_logistic(examples, np.zeros_like(known), nothing, prior[:, None], recipe.homophily, True)


def _fit_other(recipe: Recipe, examples: Examples, rng: np.random.Generator) -> Conditional:
    if recipe.local == "bayes" or len(examples.shares) == 1:
        return fit_bayes(examples)
    return fit_tree(examples) if recipe.local == "tree" else fit_classifier(recipe.local, examples, rng)
