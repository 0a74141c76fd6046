"""The naive Bayes local model."""

import numpy as np

from submodal.relational.data.attributes import BOOLEAN, NUMERIC
from submodal.relational.models.conditional import Examples, Linear

PRIOR_VARIANCE = 0.25  # that of a coded numeric column


def fit_bayes(examples: Examples) -> Linear:
    """p(y)·∏_a p(x_a | y)·∏_j p(y_j | y), with expected neighbour counts.

    Each count gains one, but a boolean gains two nodes at its rate in the whole network. Adding one to
    each of a thousand rare words would give every node to the class with the most labels.
    A numeric attribute is Gaussian with one variance for all classes, so the scores are linear.
    """
    values, arity = examples.attributes.values[examples.rows], examples.attributes.arity
    members = examples.one_hot
    sizes, sums = members.sum(axis=0), values.T @ members
    intercept, weights = np.log(sizes + 1), np.empty(sums.shape)

    boolean = arity == BOOLEAN
    rate = (sums[boolean] + 2 * examples.attributes.rates[boolean, None]) / (sizes + 2)
    weights[boolean] = np.log(rate) - np.log1p(-rate)
    intercept += np.log1p(-rate).sum(axis=0)

    level = arity > BOOLEAN
    weights[level] = np.log((sums[level] + 1) / (sizes + arity[level, None]))

    numeric = arity == NUMERIC
    sums = sums[numeric]
    means = (sums + sums.sum(axis=1, keepdims=True) / len(members)) / (sizes + 1)
    squares = values.power(2).sum(axis=0)[numeric] - (means * (2 * sums - sizes * means)).sum(axis=1)
    weights[numeric] = means * ((len(members) + 1) / (squares + PRIOR_VARIANCE))[:, None]
    intercept -= (means * weights[numeric]).sum(axis=0) / 2

    pairs = (examples.shares * examples.degree) @ members + 1
    return Linear(intercept[:, None], weights.T[:, None], np.log(pairs / pairs.sum(axis=0)).T, logistic=False)
