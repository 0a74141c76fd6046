"""The log-linear pool: how far to trust each expert, judged by labels that were held out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints

# The usual weight of each expert and its spread among data sets: shares, lift, poll, and the linear two.
GRAPH = np.array([[0.7, 0.6, 0.7], [0.3, 0.4, 0.3]])
FEATURES = np.array([[0.5, 0.6, 0.35, 1.5, 2.0], [0.4, 0.5, 0.3, 1.5, 1.5]])
SHARPNESS = 0.5  # the spread of a factor on all the weights together
SLIPS, SLIPS_WORTH = 0.02, 30  # the usual share of answers that are given at random, and its weight in labels
MOST_STEPS = 30


class Pool(NamedTuple):
    """The weight of each expert, and the share of answers that seem to be given at random."""

    weights: Floats
    noise: float

    def chances(self, scores: Floats) -> Floats:
        """A row of probabilities for each row of the experts' ``scores``."""
        logits = np.tensordot(self.weights.astype(scores.dtype), scores, 1)
        logits = np.asfortranarray(logits)  # by columns, the maximum of a short row is quick
        logits -= logits.max(axis=1, keepdims=True)
        np.exp(logits, out=logits)
        logits /= logits.sum(axis=1, keepdims=True)
        return logits


def fit(scores: Floats, answers: Ints) -> Pool:
    """The likeliest pool, given the experts' scores for held-out labels and a Gaussian prior."""
    experts, count, classes = scores.shape
    usual, spread = GRAPH if experts == GRAPH.shape[1] else FEATURES
    evidence = usual - np.eye(experts)[0]
    precision = np.linalg.inv(np.diag(spread**2) + SHARPNESS**2 * np.outer(evidence, evidence))
    pool, rows = Pool(usual, SLIPS), np.arange(count)
    scores = scores - scores[:, rows, answers][:, :, None]
    for _ in range(MOST_STEPS if count else 0):
        chances = np.ascontiguousarray(pool.chances(scores))
        meant = (1 - pool.noise) * chances[rows, answers]
        meant /= meant + pool.noise / classes
        weighted = scores * chances
        means = weighted @ np.ones(classes, scores.dtype)
        weighted *= meant[:, None]
        curvature = weighted.reshape(experts, -1) @ scores.reshape(experts, -1).T - (means * meant) @ means.T
        slope = means @ meant + precision @ (pool.weights - usual)
        step = np.linalg.solve(curvature + precision, slope)
        step /= max(1, np.sqrt(step @ precision @ step))
        noise = (count - meant.sum() + SLIPS * SLIPS_WORTH) / (count + SLIPS_WORTH)
        pool = Pool(pool.weights - step, float(noise))
        if step @ slope < 1e-3:
            break
    return pool
