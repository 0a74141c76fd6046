"""The experts that read the features: ridge regression, and the same again from everyone's guesses."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from submodal._util.arrays import Floats, Ints

PENALTY = 1.0  # for points of about unit length
GUESSES = 3000  # unlabelled nodes that the second fit learns from
GUESS_WEIGHT = 10  # of all of them together, beside all the labels


class Linear:
    def __init__(
        self, points: Floats, given: Ints, answers: Ints, shares: Floats, poll: Callable[[Ints], Floats]
    ) -> None:
        onehot = (answers[:, None] == np.arange(len(shares))).astype(np.float32)
        rows = np.random.default_rng(0).choice(len(points), min(GUESSES, len(points)), replace=False)
        sample = points[rows]
        first = _ridge(points[given], onehot, np.ones(len(given), np.float32))
        guess = np.maximum(poll(rows) + shares + _standard(sample @ first[0], shares), 1e-3) ** 4
        guess /= guess.sum(axis=1, keepdims=True)
        weight = np.repeat(np.float32([1, GUESS_WEIGHT * len(given) / len(rows)]), [len(given), len(rows)])
        second = _ridge(np.vstack([points[given], sample]), np.vstack([onehot, guess]), weight)
        self._fits = [first, second]

    def scores(self, points: Floats) -> list[Floats]:
        return [points @ slopes + offset for slopes, offset in self._fits]


def _standard(scores: Floats, shares: Floats) -> Floats:
    return (scores - scores.mean(axis=0)) * np.sqrt(shares * (1 - shares) / (scores.var(axis=0) + 1e-12))


def _ridge(points: Floats, targets: Floats, weight: Floats) -> tuple[Floats, Floats]:
    centre, level = weight @ points / weight.sum(), weight @ targets / weight.sum()
    root = np.sqrt(weight)[:, None]
    points = (points - centre) * root
    gram = points.T @ points + PENALTY * np.eye(points.shape[1])
    slopes = np.linalg.solve(gram, points.T @ ((targets - level) * root)).astype(np.float32)
    return slopes, level - centre @ slopes
