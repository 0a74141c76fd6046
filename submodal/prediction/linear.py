"""The experts that read the features."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal.prediction.chances import TINY, certain, sharpen

PENALTY = 1.5  # for points of about unit length
GUESSES = 2000  # nodes whose guessed classes the second fit learns from: many for each dimension
GUESS_WEIGHT = 3  # of all of them together, beside all the labels


class Line(NamedTuple):
    slopes: Floats
    offsets: Floats


class Linear:
    """Ridge regression on the labels, and again on the labels and a guess for many other nodes.

    The second fit sees the shape of the classes in the unlabelled points, which gains most on words.
    A guess draws on the first fit and on the ``poll`` of a node's neighbours.
    """

    def __init__(
        self, points: Floats, given: Ints, answers: Ints, shares: Floats, poll: Callable[[Ints], Floats]
    ) -> None:
        labeled, targets = points[given], certain(answers, len(shares))
        first = _ridge(labeled, targets, np.ones(len(given), np.float32))
        rows = np.random.default_rng(0).choice(len(points), min(GUESSES, len(points)), replace=False)
        sample = points[rows]
        lead = (sample - sample.mean(axis=0)) @ first.slopes
        lead *= np.sqrt(shares * (1 - shares) / (lead.var(axis=0) + TINY))  # the spread of sure answers
        guesses = sharpen(poll(rows) + shares + lead, 4)
        weight = np.full(len(given) + len(rows), GUESS_WEIGHT * len(given) / len(rows), np.float32)
        weight[: len(given)] = 1
        self._lines = first, _ridge(np.vstack([labeled, sample]), np.vstack([targets, guesses]), weight)

    def scores(self, points: Floats) -> list[Floats]:
        """What each fit makes of these points."""
        return [points @ line.slopes + line.offsets for line in self._lines]


def _ridge(points: Floats, targets: Floats, weight: Floats) -> Line:
    centre, level = weight @ points / weight.sum(), weight @ targets / weight.sum()
    root = np.sqrt(weight)[:, None]
    points = (points - centre) * root
    gram = points.T @ points + PENALTY * np.eye(points.shape[1])
    slopes = np.linalg.solve(gram, points.T @ ((targets - level) * root)).astype(np.float32)
    return Line(slopes, level - centre @ slopes)
