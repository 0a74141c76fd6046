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

AGREEMENT = 2.0  # the prior log odds that neighbours agree, as they do in most networks

# Standard deviations of the priors.
INTERCEPT = 0.3  # around the logarithm of the class's share
TRUST = 1.0  # of the weight of a discriminant, around 1
LIKE = 0.5  # of the weight of like neighbours, as a share of its expected size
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


def sign_cost(sign: int, homophily: float) -> float:
    """Minus the log prior, up to a constant, that neighbours agree (``sign`` is 1) or differ (−1)."""
    return -sign * (AGREEMENT / 2 + homophily)


def fit_logistic(
    examples: Examples,
    fold: Ints,
    discriminant: Discriminant,
    usual: Floats,
    homophily: float,
    lean: int,
    each_feature: bool,
) -> Linear:
    """The most probable model.

    The weight of like neighbours has a prior with a peak on either side of 0. Under one broad peak,
    a weak weight took the wrong sign from noise in a quarter of the runs on Twitch.

    Args:
        fold: For each example, the fold that hides its label.
        usual: Class × fold: the class shares among all the nodes. Such neighbours say nothing.
        homophily: Moves both peaks, and favours the one of its own sign.
        lean: The sign with which EM started, or 0. It takes clear evidence to leave it.
        each_feature: Also fit a weight for each feature and class. These have seen the labels of every
            fold, so only the last M-step has them.
    """
    classes, size = examples.shares.shape
    own = discriminant.scores(examples.attributes, examples.rows)[:, fold, np.arange(size)]
    lead, base = examples.shares - usual[:, fold], np.log(usual.mean(axis=1))
    like = math.sqrt(2 * classes)  # more classes split the vote, so that each share is smaller
    pair = PAIR if classes > 2 else 0.0  # between two classes it would be the weight of like neighbours again
    points = examples.attributes.points[examples.rows].T
    columns = np.vstack([np.full(size, INTERCEPT), pair * lead, *[FEATURE * points] * each_feature])
    terms, fits = np.stack([TRUST * own, LIKE * like * lead]), []
    for sign in (1, -1):
        peak = homophily + sign * like
        found = regress(examples.codes, base[:, None] + own + peak * lead, terms, columns)
        fits.append((found.loss + sign_cost(sign, homophily + lean), peak, found))
    _, peak, (shared, separate, _) = min(fits, key=lambda fit: fit[0])
    coupling = pair * separate[:, 1 : 1 + classes] + (peak + LIKE * like * shared[1]) * np.eye(classes)
    weights = (1 + TRUST * shared[0]) * discriminant.weights
    if each_feature:
        weights = weights + FEATURE * separate[:, None, 1 + classes :]
    intercept = (base + INTERCEPT * separate[:, 0])[:, None] - coupling @ usual
    return Linear(intercept, weights, coupling, logistic=True)
