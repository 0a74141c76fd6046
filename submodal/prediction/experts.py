"""The predictors that the default weighs against each other.

Each scores a node from its neighbours and its features alone. So one fit serves the unlabelled nodes,
the labels that were held out of it, and new rows.
"""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.prediction.linear import Linear
from submodal.prediction.walk import Walk

TINY = 1e-12
FLOOR = 0.1  # no expert gives a class less than this part of an even share


class Experts:
    """What the ``answers`` at the ``given`` nodes say. It overwrites the ``hits`` of their walk."""

    def __init__(self, walk: Walk, hits: Floats, given: Ints, answers: Ints, points: Floats | None) -> None:
        classes = hits.shape[1]
        self.shares = shares = steady_shares(np.bincount(answers, minlength=classes))
        # A walk that ends at a held-out label says nothing, so a node has a voice as far as it avoids them.
        voice = _row_sums(hits)
        hits += TINY * shares
        hits /= voice + TINY
        votes = restored(walk, hits, shares)
        votes = sharpened(votes, 2)
        votes[given] = answers[:, None] == np.arange(classes)
        floor = np.float32(0.2 * FLOOR / classes)
        hits += floor
        hits /= walk.broadcast(walk.means(hits), hits)
        hits *= voice
        votes *= voice
        self._voice, self._lift, votes = map(walk.with_centres, (voice, hits, votes))
        heard = walk.steps @ self._voice + TINY
        polled = walk.steps @ votes
        polled += TINY * shares
        polled /= heard
        offset, slope = _restoring(walk, polled, shares)
        del polled
        votes *= walk.broadcast(slope, votes)
        votes += self._voice * walk.broadcast(offset, votes)
        self._votes, self._linear = votes, None
        if points is not None:
            self._linear = Linear(points, given, answers, shares, lambda rows: self._poll(walk.steps[rows]))

    def scores(self, steps: sp.csr_array, points: Floats | None) -> Floats:
        """Experts × rows × classes, for rows with these ``steps`` to the vertices and these features."""
        lift = (steps @ self._lift + TINY) / (steps @ self._voice + TINY)
        poll = sharpened(self._poll(steps), 1) + FLOOR / len(self.shares)
        scores = [np.broadcast_to(np.log(self.shares), lift.shape), np.log(lift), np.log(poll)]
        return np.stack(scores + ([] if self._linear is None else self._linear.scores(points)))

    def _poll(self, steps: sp.csr_array) -> Floats:
        return (steps @ self._votes + TINY * self.shares) / (steps @ self._voice + TINY)


def steady_shares(counts: Ints) -> Floats:
    """The shares of the classes, drawn toward equal ones as far as chance explains the differences."""
    even = counts.mean()
    trust = max(0.2, 1 - (len(counts) - 1) * even / max(((counts - even) ** 2).sum(), TINY))
    shares = (counts + 0.5) / (counts + 0.5).sum()
    return (trust * shares + (1 - trust) / len(counts)).astype(np.float32)


def restored(walk: Walk, chances: Floats, shares: Floats) -> Floats:
    offset, slope = _restoring(walk, chances, shares)
    chances = chances * walk.broadcast(slope, chances)
    chances += walk.broadcast(offset, chances)
    return chances


def _restoring(walk: Walk, chances: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """For each component and class, the line that gives faded chances the spread of sure ones.

    The more they have faded, the more their mean reflects the degrees of the labelled nodes rather
    than the size of the class, and the more it gives way to ``shares``.
    """
    mean = walk.means(chances)
    squares = chances - walk.broadcast(mean, chances)
    variance = walk.means(np.square(squares, out=squares))
    sharpness = (
        np.minimum((_row_sums(variance) + 1e-6) / (_row_sums(abs(mean * (1 - mean))) + 1e-6), 1) ** POWER
    )
    level = sharpness * mean + (1 - sharpness) * shares
    slope = np.sqrt(abs(level * (1 - level)) / (variance + 1e-9))
    return level - slope * mean, slope


POWER = 0.5


def sharpened(chances: Floats, power: int) -> Floats:
    """Rows in proportion to a power of the positive part, in place."""
    np.maximum(chances, 1e-6, out=chances)
    chances **= power
    chances /= _row_sums(chances)
    return chances


def _row_sums(values: Floats) -> Floats:
    return (values @ np.ones(values.shape[1], values.dtype))[:, None]
