"""How a relational dependency network is learned: pseudolikelihood EM, on arrays."""

from __future__ import annotations

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.models.bayes import fit_bayes
from submodal.relational.models.classifier import fit_classifier
from submodal.relational.models.conditional import Conditional, Examples, Linear
from submodal.relational.models.fit import Fit
from submodal.relational.models.folds import Folds
from submodal.relational.models.inference import MeanField, smoothed_shares
from submodal.relational.models.logistic import Discriminant, fit_logistic
from submodal.relational.models.recipe import Recipe
from submodal.relational.models.start import first_guess
from submodal.relational.models.tree import fit_tree

MAX_CLASSES = 100
LEAST_SHARE = 1e-9  # a resample may hold nothing but labels of other classes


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
    for left in reversed(range(recipe.em_steps + 1)):
        # The class shares come from all the nodes, since a strategy may have favoured some class.
        usual = np.maximum(field.marginals.mean(axis=2).astype(float), LEAST_SHARE)
        examples, shares = folds.examples(field.marginals, usual), usual.mean(axis=1)
        if logistic:
            discriminant = Discriminant.of(graph.attributes, graph.origin, field.marginals)
            model: Conditional = fit_logistic(
                examples, folds.fold, discriminant, usual, recipe.homophily, start.sign, not left
            )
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
    return fit_logistic(examples, np.zeros_like(known), nothing, prior[:, None], recipe.homophily, 0, True)


def _fit_other(recipe: Recipe, examples: Examples, rng: np.random.Generator) -> Conditional:
    if recipe.local == "bayes" or len(examples.shares) == 1:
        return fit_bayes(examples)
    return fit_tree(examples) if recipe.local == "tree" else fit_classifier(recipe.local, examples, rng)
