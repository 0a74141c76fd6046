"""The log-linear pool: how far to trust each expert, judged by labels that were held out.

A few dozen labels cannot fix five weights. So the fit starts from each kind of data in turn, with the
weights that are usual for that kind, and the kinds count as far as they explain the labels.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal.prediction.chances import softmax


class Kind(NamedTuple):
    """The mean and spread of each expert's weight: shares, lift, poll, and the two linear ones."""

    usual: tuple[float, ...]
    spread: tuple[float, ...]


# Fitted to public data sets of each kind, then rounded and widened. docs/prediction.md checks them on others.
GRAPH = Kind((1, 0.8, 1.3), (0.5, 0.15, 0.25))
LINKED = Kind((-0.1, 0.5, 0, 0.5, 6), (0.4, 0.2, 0.2, 0.5, 1.3))
TABLE = Kind((0.1, 0.3, 0.1, 2.6, 0), (0.25, 0.2, 0.25, 0.6, 0.5))
POINTS = Kind((0.5, 2.1, 0.4, -1, 1.8), (1, 0.7, 0.8, 1, 2))
UNRELATED = Kind((1, 0.05, 0.1, 0, 0), (0.3, 0.1, 0.15, 0.4, 0.4))  # only the shares say anything
SHARPNESS = 0.15  # the spread of one factor on all that the experts say beyond the shares
ODDS = 10  # on the kind that the input suggests, against each of the others

NOISE, NOISE_WORTH = 0.02, 30  # the usual share of answers given at random, and its weight in labels
MOST_STEPS = 20


class Pool(NamedTuple):
    """The weight of each expert, and the share of answers that seem to be given at random."""

    weights: Floats
    noise: float

    def chances(self, scores: Floats) -> Floats:
        """A row of probabilities of the true class, for each row of the experts' ``scores``."""
        return softmax(np.tensordot(self.weights.astype(scores.dtype), scores, 1))


def fit(scores: Floats, answers: Ints, expected: Kind) -> Pool:
    """The pool that best explains the held-out ``answers``, from the experts' scores for them."""
    kinds = [GRAPH, UNRELATED] if expected is GRAPH else [LINKED, TABLE, POINTS, UNRELATED]
    rivals = scores - scores[:, np.arange(len(answers)), answers, None]
    pools, evidence = zip(*(_fit_kind(rivals, answers, kind) for kind in kinds), strict=True)
    belief = softmax(np.array([evidence]) + np.log([ODDS if kind is expected else 1 for kind in kinds]))[0]
    return Pool(belief @ [pool.weights for pool in pools], float(belief @ [pool.noise for pool in pools]))


def _fit_kind(rivals: Floats, answers: Ints, kind: Kind) -> tuple[Pool, float]:
    """The likeliest pool of this kind by Newton's method, and Laplace's log evidence for the kind.

    ``rivals`` are the scores of each class less that of the answer.
    """
    experts, count, classes = rivals.shape
    usual, spread = np.array(kind)[:, :experts]
    beyond = SHARPNESS * (usual - np.eye(experts)[0])
    precision = np.linalg.inv(np.diag(spread**2) + np.outer(beyond, beyond))
    pool, flat = Pool(usual, NOISE), rivals.reshape(experts, count * classes)
    for _ in range(MOST_STEPS):
        chances = np.ascontiguousarray(pool.chances(rivals))
        likelihood = (1 - pool.noise) * chances[np.arange(count), answers] + pool.noise / classes
        meant = 1 - pool.noise / classes / likelihood  # the chance that an answer was not given at random
        weighted = rivals * chances
        means = weighted @ np.ones(classes, rivals.dtype)
        weighted *= meant[:, None]
        curvature = weighted.reshape(flat.shape) @ flat.T - (means * meant) @ means.T
        away = pool.weights - usual
        slope = means @ meant + precision @ away
        step = np.linalg.solve(curvature + precision, slope)
        noise = float(count - meant.sum() + NOISE * NOISE_WORTH) / (count + NOISE_WORTH)
        if step @ slope < 0.01 and abs(noise - pool.noise) < 0.005:
            break
        step /= max(1, np.sqrt(step @ precision @ step) / 2)  # at most two spreads
        pool = Pool(pool.weights - step, noise)
    prior = (
        NOISE_WORTH * (NOISE * np.log(noise) + (1 - NOISE) * np.log1p(-noise)) - away @ precision @ away / 2
    )
    narrowing = np.linalg.slogdet(curvature + precision)[1] - np.linalg.slogdet(precision)[1]
    return pool, np.log(likelihood).sum() + prior - narrowing / 2
