"""Multinomial logistic regression with a standard normal prior, by Newton's method with conjugate gradients.

EM solves hundreds of these on a few hundred rows, where scikit-learn would spend its time checking them.
It also has no terms whose one weight serves all the classes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints

TOLERANCE = 1e-2  # on the Newton decrement before the last step, which leaves far less
MOST_STEPS = 50


class Regression(NamedTuple):
    """The most probable weights, and minus the logarithm of their posterior density."""

    shared: Floats  # one for each term
    separate: Floats  # class × column
    loss: float


def regress(codes: Ints, offset: Floats, terms: Floats, columns: Floats) -> Regression:
    """Fit the scores offset + Σ_t shared[t]·terms[t] + separate·columns, which are class × row."""
    classes, size = offset.shape
    truth, flat = np.eye(classes)[:, codes], terms.reshape(len(terms), offset.size)

    def forward(weights: Floats) -> Floats:
        separate = weights[len(terms) :].reshape(classes, -1)
        return (weights[: len(terms)] @ flat).reshape(classes, size) + separate @ columns

    def backward(residual: Floats) -> Floats:
        return np.concatenate([flat @ residual.ravel(), (residual @ columns.T).ravel()])

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        scores = offset + forward(weights)
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        total = odds.sum(axis=0)
        return np.log(total).sum() - np.vdot(scores, truth) + weights @ weights / 2, odds / total

    def curvature(direction: Floats) -> Floats:
        change = proba * forward(direction)
        return backward(change - proba * change.sum(axis=0)) + direction

    weights = np.zeros(len(terms) + classes * len(columns))
    loss, proba = evaluate(weights)
    for _ in range(MOST_STEPS):
        gradient = backward(proba - truth) + weights
        step = _solve(curvature, gradient)
        decrement, before = gradient @ step, loss
        loss, proba = evaluate(weights - step)
        while loss > before + TOLERANCE:
            step /= 2
            loss, proba = evaluate(weights - step)
        weights -= step
        if decrement < TOLERANCE:
            break
    return Regression(weights[: len(terms)], weights[len(terms) :].reshape(classes, -1), loss)


def _solve(times: Callable[[Floats], Floats], target: Floats) -> Floats:
    """Conjugate gradients, until a tenth of the residual is left. SciPy's takes longer to set up."""
    solution, residual, direction = np.zeros(len(target)), target.copy(), target
    norm = first = residual @ residual
    for _ in target:
        if norm <= first / 100:
            break
        image = times(direction)
        length = norm / (direction @ image)
        solution += length * direction
        residual -= length * image
        before, norm = norm, residual @ residual
        direction = residual + norm / before * direction
    return solution
