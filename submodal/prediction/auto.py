"""The default predictor: a pool of experts, weighed and calibrated by cross-validation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.threads import serial
from submodal.features.space import Features
from submodal.gamma.base import Gamma
from submodal.prediction.chances import blocks, row_sums
from submodal.prediction.experts import Experts
from submodal.prediction.pool import GRAPH, LINKED, POINTS, TABLE, Kind, Pool, fit
from submodal.prediction.walk import Walk

FOLDS = 4
MOST_HELD = 1 << 20  # held-out labels times classes. Further labels are only learnt from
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
        for rows in blocks(*proba.shape):
            scores = self.experts.scores(steps[rows], None if points is None else points[rows])
            proba[rows] = self.with_room(self.pool.chances(scores))
        return proba

    def with_room(self, chances: Floats) -> Floats:
        """Make room beside the seen classes. It goes to the declared ones, or else lowers the likeliest."""
        proba = chances.astype(float)
        proba *= (1 - self.unseen) / row_sums(proba)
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
    features = gamma.features
    points = None if features is None else features.points
    walk = Walk(gamma.solver.affinity(), len(codes), given)

    folds = _folds(answers)
    targets = [np.where(np.isin(np.arange(len(given)), fold), UNKNOWN, answers) for fold in folds]
    hits = walk.hits([*targets, answers], len(seen))

    def experts(target: Ints) -> Experts:
        kept = target != UNKNOWN
        return Experts(walk, next(hits), given[kept], target[kept], points)

    scores = [
        experts(target).scores(walk.steps[given[fold]], None if points is None else points[given[fold]])
        for fold, target in zip(folds, targets, strict=True)
    ]
    pool, held_out = _judge(scores, folds, answers, _expected(features))
    del scores
    held_out = HeldOut(given[held_out.places], seen[held_out.guesses], held_out.support)

    unseen = (DISCOVERY * np.count_nonzero(counts == 1) + 0.5) / (len(given) + 1)
    model = Model(experts(answers), pool, counts > 0, float(unseen))
    proba = model.proba(walk.steps, points)
    if points is None:
        shares = counts[None, seen] / len(given)
        proba[walk.unreached] = shares if len(seen) == classes > 1 else model.with_room(shares)
    proba[given] = 0
    proba[given, codes[given]] = 1
    return Inference(proba, walk.unreached, held_out, model)


def _folds(answers: Ints) -> list[Ints]:
    """Deal the labels of each class to the folds in turn. The only label of a class is never held out."""
    counts = np.bincount(answers)
    held = np.random.default_rng(0).permutation(np.flatnonzero(counts[answers] > 1))
    held = held[: MOST_HELD // len(counts)]
    held = held[np.argsort(answers[held], kind="stable")]
    return [held[fold::FOLDS] for fold in range(min(FOLDS, len(held)))]


def _expected(features: Features | None) -> Kind:
    if features is None:
        return GRAPH
    if features.smoothing is not None:
        return LINKED
    return POINTS if features.reduction.table is None else TABLE


def _judge(parts: list[Floats], folds: list[Ints], answers: Ints, kind: Kind) -> tuple[Pool, HeldOut]:
    """Fit the pool to the experts' scores for each fold, and see what it says of those labels."""
    if not folds:
        return Pool(np.array(kind.usual), 0), HeldOut(answers[:0], answers[:0], np.zeros(0))
    scores, held = np.concatenate(parts, axis=1), np.concatenate(folds)
    pool = fit(scores, answers[held], kind)
    chances = pool.chances(scores)
    return pool, HeldOut(held, chances.argmax(axis=1), chances[np.arange(len(held)), answers[held]])
