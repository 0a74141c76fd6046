"""The logistic local model: a model of the features, times a model of the neighbours.

A few labels cannot fix a weight for each feature and class. So the direction of those weights comes from
all the nodes, as EM has classified them, and the labels say how far to trust it and the neighbours.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal.relational.data.attributes import Attributes
from submodal.relational.models.conditional import Examples, Linear, Reals, weighted
from submodal.relational.models.newton import regress

# Standard deviations of the priors.
INTERCEPT = 0.3  # around the logarithm of the class's share
TRUST = 1.0  # of the weight of a discriminant, around 1
PAIR = 1.0  # of the weight of one class of neighbours on one class, beside that of like neighbours
FEATURE = 0.7  # of the weight of one feature on one class, beside the discriminant


class Discriminant(NamedTuple):
    """For each fold, linear scores of the points that tell the classes apart. They have variance 1."""

    weights: Floats  # class × fold × dimension

    @classmethod
    def of(cls, attributes: Attributes, rows: Ints, marginals: Reals) -> Discriminant:
        """Ridge regression on the marginals. A node whose marginals are all 0 takes no part."""
        classes, folds, _ = marginals.shape
        mass = marginals.sum(axis=2, keepdims=True)
        sums = (marginals.reshape(classes * folds, -1) @ attributes.points_at(rows)).reshape(
            classes, folds, -1
        )
        means = (sums - mass * (sums.sum(axis=0) / mass.sum(axis=0))) / (mass + 1)
        weights = (means - means.mean(axis=0)) @ attributes.ridge
        variance = np.sum(weights @ attributes.covariance * weights, axis=2).mean(axis=0)
        return cls(weights / np.sqrt(np.maximum(variance, 1e-12))[:, None])

    def scores(self, attributes: Attributes, rows: Ints) -> Floats:
        return weighted(self.weights, attributes.points_at(rows))


def like_neighbors(classes: int) -> float:
    """The size expected of their weight. More classes split the vote, so that each share is smaller."""
    return math.sqrt(2 * classes)


def fit_logistic(
    examples: Examples,
    fold: Ints,
    discriminant: Discriminant,
    usual: Floats,
    homophily: float,
    each_feature: bool,
) -> Linear:
    """The most probable model.

    Args:
        fold: For each example, the fold that hides its label.
        usual: Class × fold: the class shares among all the nodes. Such neighbours say nothing.
        homophily: The prior mean of the weight of like neighbours.
        each_feature: Also fit a weight for each feature and class. These have seen the labels of every
            fold, so only the last M-step has them.
    """
    classes, size = examples.shares.shape
    own = discriminant.scores(examples.attributes, examples.rows)[:, fold, np.arange(size)]
    lead = examples.shares - usual[:, fold]
    like, base = like_neighbors(classes), np.log(usual.mean(axis=1))
    points = examples.attributes.points[examples.rows].T
    columns = np.vstack([np.full(size, INTERCEPT), PAIR * lead, *[FEATURE * points] * each_feature])
    offset = base[:, None] + own + homophily * lead
    shared, separate, _ = regress(examples.codes, offset, np.stack([TRUST * own, like * lead]), columns)
    coupling = PAIR * separate[:, 1 : 1 + classes] + (homophily + like * shared[1]) * np.eye(classes)
    weights = (1 + TRUST * shared[0]) * discriminant.weights
    if each_feature:
        weights = weights + FEATURE * separate[:, None, 1 + classes :]
    intercept = (base + INTERCEPT * separate[:, 0])[:, None] - coupling @ usual
    return Linear(intercept, weights, coupling, logistic=True)
