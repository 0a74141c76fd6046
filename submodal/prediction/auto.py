"""The default predictor: a pool of experts, weighed and calibrated by cross-validation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.threads import serial
from submodal.gamma.base import Gamma
from submodal.prediction.experts import Experts
from submodal.prediction.pool import Pool, fit
from submodal.prediction.walk import Walk

FOLDS = 4
BLOCK = 1 << 17  # probabilities that are worked out at once, so that the experts' scores stay small
# Good and Turing take the share of classes seen once for the share of those never seen. Labels that are
# chosen to differ from each other show new classes much sooner than the random ones that they assume.
DISCOVERY = 0.25


class HeldOut(NamedTuple):
    """What the other labels say about the labels at ``places``. The only label of a class is left out."""

    places: Ints
    guesses: Ints  # the likeliest class
    support: Floats  # the probability of the class that was given


@dataclass(frozen=True, eq=False)
class Model:
    """Gives probabilities to any row that has neighbours among the nodes."""

    experts: Experts
    pool: Pool
    seen: Mask  # the classes that some label has
    unseen: float  # the estimated share of nodes in any other class

    def proba(self, steps: sp.csr_array, points: Floats | None) -> Floats:
        """For rows with these features, and these chances of a step to each vertex."""
        proba = np.empty((steps.shape[0], len(self.seen)))
        for start in range(0, len(proba), length := 1 + BLOCK // len(self.seen)):
            rows = slice(start, start + length)
            scores = self.experts.scores(steps[rows], None if points is None else points[rows])
            proba[rows] = self.with_room(self.pool.chances(scores))
        return proba

    def with_room(self, chances: Floats) -> Floats:
        """Make room beside the seen classes. It goes to the declared ones, or else lowers the likeliest."""
        proba = chances.astype(float)
        proba *= (1 - self.unseen) / proba.sum(axis=1, keepdims=True)
        if self.seen.all():
            return proba + (len(self.seen) > 1) * self.unseen / len(self.seen)
        wide = np.full((len(proba), len(self.seen)), self.unseen / np.count_nonzero(~self.seen))
        wide[:, self.seen] = proba
        return wide


class Inference(NamedTuple):
    """``proba`` has a row for each node, which is certain for a known label."""

    proba: Floats
    unreached: Mask
    held_out: HeldOut
    model: Model

    @property
    def unseen(self) -> float:
        """The estimated share of nodes in classes that no label has shown."""
        return self.model.unseen


@serial()
def infer(gamma: Gamma, codes: Ints, classes: int) -> Inference:
    """Calibrated probabilities of ``classes`` classes, from ``codes`` of which at least one is known."""
    given = np.flatnonzero(codes != UNKNOWN)
    counts = np.bincount(codes[given], minlength=classes)
    seen, answers = np.unique(codes[given], return_inverse=True)
    features = getattr(gamma, "features", None)
    points = None if features is None else features.points
    walk = Walk(gamma.solver.affinity(), len(codes), given)

    experts, held, scores = cross_validate(walk, points, answers)
    pool = fit(scores, answers[held])
    chances = pool.chances(scores)
    held_out = HeldOut(
        given[held], seen[chances.argmax(axis=1)], chances[np.arange(len(held)), answers[held]]
    )

    unseen = DISCOVERY * (np.count_nonzero(counts == 1) + 1) / (len(given) + 1)
    model = Model(experts, pool, counts > 0, float(unseen))
    proba = model.proba(walk.steps, points)
    if points is None:
        shares = counts[None, seen] / len(given)
        proba[walk.unreached] = shares if len(seen) == classes > 1 else model.with_room(shares)
    proba[given] = 0
    proba[given, codes[given]] = 1
    return Inference(proba, walk.unreached, held_out, model)


def cross_validate(walk: Walk, points: Floats | None, answers: Ints) -> tuple[Experts, Ints, Floats]:
    """The experts of all the ``answers``; which of these were held out; and their scores from the rest."""
    fold = _folds(answers)
    parts = [np.flatnonzero(fold == k) for k in range(fold.max() + 1)] + [np.arange(0)]
    targets = [np.where(fold == k, UNKNOWN, answers) for k in range(len(parts))]
    scores = []
    for part, target, hits in zip(parts, targets, walk.hits(targets, answers.max() + 1), strict=True):
        rows, kept = walk.given[part], target != UNKNOWN
        experts = Experts(walk, hits, walk.given[kept], target[kept], points)
        scores.append(experts.scores(walk.steps[rows], None if points is None else points[rows]))
    return experts, np.concatenate(parts), np.concatenate(scores, axis=1)


def _folds(answers: Ints) -> Ints:
    """Deal the labels of each class to the folds in turn. The only label of a class gets −1."""
    order = np.lexsort((np.random.default_rng(0).random(len(answers)), answers))
    order = order[np.bincount(answers)[answers[order]] > 1]
    fold = np.full(len(answers), -1)
    fold[order] = np.arange(len(order)) % FOLDS
    return fold
