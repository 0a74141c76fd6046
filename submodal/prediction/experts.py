"""The predictors that the default weighs against each other.

Each scores a node from its neighbours and its features alone. So one fit serves the unlabelled nodes,
the labels that were held out of it, and new rows.

- shares: how common each class is among the labels.
- lift: how much likelier the node's walk is to end in a class than the walk of an average node.
- poll: how its neighbours vote, each for the classes in which its own walk stands out.
- with features, the two of ``Linear``.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.prediction.chances import TINY, row_sums, sharpen
from submodal.prediction.linear import Linear
from submodal.prediction.walk import Walk

# Each class gets this part of an even share on top of its own, so that no expert can rule it out.
LIFT_FLOOR, POLL_FLOOR = 0.05, 0.2
# What k neighbours say counts 1 − LONE/√k. Otherwise labelled hubs would vouch for leaves.
LONE = 0.6
LEAST_TRUST = 0.2  # in the shares of the labels, even where chance explains all their differences


class Contrast(NamedTuple):
    """For each component and class, a line with this ``slope`` that takes ``mean`` to ``level``."""

    mean: Floats
    level: Floats
    slope: Floats

    @property
    def offset(self) -> Floats:
        return self.level - self.slope * self.mean


class Experts:
    """What the ``answers`` at the ``given`` nodes say. It overwrites the ``hits`` of their walk."""

    def __init__(self, walk: Walk, hits: Floats, given: Ints, answers: Ints, points: Floats | None) -> None:
        classes = hits.shape[1]
        self._shares = shares = steady_shares(np.bincount(answers, minlength=classes))
        # A walk that ends at a held-out label says nothing, so a node has a voice as far as it avoids them.
        voice = row_sums(hits)
        self._voice = walk.with_centres(voice)
        hits += TINY * shares
        hits /= voice + TINY

        contrast, votes, floor = _contrast(walk, hits, shares), hits.copy(), LIFT_FLOOR / classes
        # The lift keeps the level, since in a component of one class no node stands out.
        slope = (contrast.level + floor) / (contrast.mean + floor) / (shares + floor)
        walk.rescale(hits, slope, slope * floor)
        hits *= voice
        self._lift = walk.with_centres(hits)

        for _ in range(2 if points is None else 1):  # beside features, a second poll gains nothing
            walk.rescale(votes, contrast.slope, contrast.offset)
            sharpen(votes, 2)[given] = 0
            votes[given, answers] = 1
            votes *= voice
            self._votes = walk.with_centres(votes)
            votes = self._poll(walk.steps)
            contrast = _contrast(walk, votes, shares)
        del votes
        # The contrast of a poll is restored by a line, which can as well be applied to each vote.
        walk.rescale(self._votes, contrast.slope, contrast.offset, self._voice)

        self._linear = None
        if points is not None:
            self._linear = Linear(points, given, answers, shares, lambda rows: self._poll(walk.steps[rows]))

    def scores(self, steps: sp.csr_array, points: Floats | None) -> Floats:
        """Experts × rows × classes, for rows with these ``steps`` to the vertices and these features."""
        floor = POLL_FLOOR / len(self._shares)
        lift = np.log(self._heard(steps, self._lift, 1))
        poll = np.log((sharpen(self._poll(steps), 1) + floor) / (self._shares + floor))
        trust = 1 - LONE * np.sqrt(steps.power(2) @ np.ones((steps.shape[1], 1), np.float32))
        scores = [np.broadcast_to(np.log(self._shares), lift.shape), trust * lift, trust * poll]
        if self._linear is not None and points is not None:
            scores += self._linear.scores(points)
        return np.stack(scores)

    def _poll(self, steps: sp.csr_array) -> Floats:
        return self._heard(steps, self._votes, self._shares)

    def _heard(self, steps: sp.csr_array, said: Floats, otherwise: Floats | float) -> Floats:
        """The mean of what each row's neighbours have said, weighed by their voices."""
        mean = steps @ said
        mean += TINY * otherwise
        mean /= steps @ self._voice + TINY
        return mean


def steady_shares(counts: Ints) -> Floats:
    """The shares of the classes, drawn toward equal ones as far as chance explains the differences."""
    even = counts.mean()
    trust = max(LEAST_TRUST, 1 - (len(counts) - 1) * even / max(((counts - even) ** 2).sum(), TINY))
    shares = (counts + 0.5) / (counts + 0.5).sum()
    return (trust * shares + (1 - trust) / len(counts)).astype(np.float32)


def _contrast(walk: Walk, chances: Floats, shares: Floats) -> Contrast:
    """The line that gives faded chances the spread of sure ones.

    With few labels the chances are nearly constant. The more they have faded, the more their mean
    reflects the degrees of the labelled nodes and not the size of a class, so it gives way to ``shares``.
    A rare class gets the small spread of a rare class, and so is not inflated.
    """
    mean, variance = walk.moments(chances)
    unfaded = np.minimum((row_sums(variance) + 1e-6) / (row_sums(abs(mean * (1 - mean))) + 1e-6), 1) ** 2
    level = unfaded * mean + (1 - unfaded) * shares
    slope = np.sqrt(abs(level * (1 - level)) / (variance + 1e-9))
    return Contrast(mean, level, slope)
