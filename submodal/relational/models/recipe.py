"""How a relational dependency network is learned and applied: pseudolikelihood EM, on arrays."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal._util.scalars import whole
from submodal.relational.data.network import Network
from submodal.relational.models.bayes import fit_bayes
from submodal.relational.models.classifier import fit_classifier
from submodal.relational.models.conditional import Conditional, Examples
from submodal.relational.models.inference import Chain, Field, clamped, gibbs, mean_field, smoothed_shares
from submodal.relational.models.logistic import fit_logistic
from submodal.relational.models.tree import fit_tree

LOCAL_MODELS = ("logistic", "bayes", "tree")
DEFAULT_SWEEPS = {"mean-field": 10, "gibbs": 2000}
DISCARDED, STACKED = 2, 10  # Gibbs sweeps in each E-step
MAX_CLASSES = 100


@dataclass(eq=False)
class Recipe:
    """The settings of an ``RDN``, which documents them."""

    local: Any = "logistic"
    _: KW_ONLY
    inference: str = "mean-field"
    maxent: bool = True
    em_steps: int = 10
    sweeps: int | None = None
    burn_in: int = 100
    homophily: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        is_classifier = hasattr(self.local, "fit") and not isinstance(self.local, type)
        if not is_classifier and self.local not in LOCAL_MODELS:
            names = ", ".join(LOCAL_MODELS)
            raise ValueError(f"local must be {names} or a scikit-learn classifier; got {self.local!r}")
        if self.inference not in tuple(DEFAULT_SWEEPS):
            raise ValueError(f"inference must be {' or '.join(DEFAULT_SWEEPS)}; got {self.inference!r}")
        if not isinstance(self.homophily, Real) or not math.isfinite(self.homophily):
            raise ValueError(f"homophily must be a finite number; got {self.homophily!r}")
        for name in ("em_steps", "burn_in", "seed"):
            setattr(self, name, whole(getattr(self, name), name))
        self.maxent, self.homophily = bool(self.maxent), float(self.homophily)
        self.sweeps = None if self.sweeps is None else whole(self.sweeps, "sweeps", 1)


def learn(
    recipe: Recipe, network: Network, codes: Ints, classes: int, rng: np.random.Generator
) -> Conditional:
    """Fit to the labelled neighbours alone; then in turn sample the unknown classes and fit to all."""
    if classes > MAX_CLASSES:
        raise ValueError(
            f"the labels have {classes} classes, and a relational model takes up to {MAX_CLASSES}"
        )
    known = np.flatnonzero(codes != UNKNOWN)
    counts = network.counts(codes, classes)[known].T[:, None]
    examples = Examples(network.attributes, network.origin[known], codes[known], counts)
    model = _maximize(recipe, examples, None, rng)
    if recipe.em_steps and classes > 1 and len(known) < len(codes):
        chain = Chain(network, codes, smoothed_shares(codes, classes), rng)
        for _ in range(recipe.em_steps):
            counts = chain.run(Field(model, network, chain.free, classes), DISCARDED + STACKED, known)
            model = _maximize(recipe, examples._replace(counts=counts[:, DISCARDED:]), model, rng)
    return model


def infer(
    recipe: Recipe, model: Conditional, network: Network, codes: Ints, prior: Floats, rng: np.random.Generator
) -> Floats:
    """The marginals, class × node."""
    if len(prior) == 1 or (codes != UNKNOWN).all():
        return clamped(codes, prior)
    sweeps = recipe.sweeps or DEFAULT_SWEEPS[recipe.inference]
    if recipe.inference == "gibbs":
        return gibbs(model, network, codes, prior, recipe.maxent, sweeps, recipe.burn_in, rng)
    return mean_field(model, network, codes, prior, recipe.maxent, sweeps)


def _maximize(
    recipe: Recipe, examples: Examples, last: Conditional | None, rng: np.random.Generator
) -> Conditional:
    if recipe.local == "bayes" or len(examples.counts) == 1:
        return fit_bayes(examples)
    if recipe.local == "logistic":
        return fit_logistic(examples, last, recipe.homophily)
    return fit_tree(examples) if recipe.local == "tree" else fit_classifier(recipe.local, examples, rng)
