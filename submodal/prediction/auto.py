"""The default predictor: a pool of experts, weighed and calibrated by cross-validation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.threads import serial
from submodal.features.space import Features
from submodal.gamma.base import Gamma
from submodal.prediction.chances import blocks, row_sums, softmax
from submodal.prediction.experts import Experts
from submodal.prediction.pool import Pool
from submodal.prediction.trial import HeldOut, Trial

# Good and Turing take the share of labels whose class was seen once for the share of nodes whose class was
# never seen. Labels that are chosen to differ show new classes much sooner than the random ones they assume.
DISCOVERY = 0.25
UNLINKED = 0.8  # of the weights that were fitted to nodes with links, for new rows, which have none
# Where links and features agree this well, and together predict this well, neither alone is worth a trial.
CLEAR_AGREEMENT, CLEAR_SKILL = 2.0, 0.4
TOGETHER = 3  # what a nat of agreement, or more, adds to the even odds on both sources against either alone
SLIGHT = 0.05  # a smaller share in a prediction is not worth the time of a fit
SAME_POINT = 1e-5  # the distance that rounding can put between a node and its copy


@dataclass(frozen=True, eq=False)
class Model:
    """Gives probabilities to any row that has neighbours among the nodes."""

    experts: Experts
    pool: Pool
    features: Features | None
    counts: Ints  # of the labels in each class

    @property
    def unseen(self) -> float:
        """The estimated share of nodes in classes that no label has shown."""
        return float((DISCOVERY * np.count_nonzero(self.counts == 1) + 0.5) / (self.counts.sum() + 1))

    def add(self, proba: Floats, weight: Floats, steps: sp.csr_array, points: Floats | None) -> None:
        """Add the weighted probabilities of rows with these steps to the vertices, and these features."""
        for rows in blocks(*proba.shape):
            scores = self.experts.scores(steps[rows], None if points is None else points[rows])
            proba[rows] += weight[rows, None] * self._with_room(self.pool.chances(scores))

    @serial()
    def classify(self, rows: Any, old: Floats) -> tuple[Sequence[Any], Floats]:
        """The ids and probabilities of new rows. A copy of a node gets its row of ``old``."""
        assert self.features is not None
        points, weights, ids = self.features.place(rows)
        caution = 1 if self.features.smoothing is None else UNLINKED
        model = replace(self, pool=self.pool._replace(weights=caution * self.pool.weights))
        proba = np.zeros((len(points), len(self.counts)))
        # In single precision a row's result would depend on its place in the batch.
        model.add(proba, np.ones(len(points)), weights, points.astype(float))
        row, node = (weights > 0.5).nonzero()  # a copy of several nodes is left to their vote
        copies = np.linalg.norm(points[row] - self.features.points[node], axis=1) < SAME_POINT
        proba[row[copies]] = old[node[copies]]
        return ids, proba

    def shares(self) -> Floats:
        """The probabilities of a node about which nothing is known."""
        shares, seen = self.counts / self.counts.sum(), self.counts > 0
        return shares if seen.all() and len(seen) > 1 else self._with_room(shares[None, seen])[0]

    def _with_room(self, chances: Floats) -> Floats:
        """Leave room beside the seen classes. It goes to other declared ones, or evens out the row."""
        proba, seen = chances.astype(float), self.counts > 0
        proba *= (1 - self.unseen) / row_sums(proba)
        if seen.all():
            return proba + (len(seen) > 1) * self.unseen / len(seen)
        wide = np.full((len(proba), len(seen)), self.unseen / np.count_nonzero(~seen))
        wide[:, seen] = proba
        return wide


class Inference(NamedTuple):
    """``proba`` has a row for each node, which is certain for a known label."""

    proba: Floats
    unreached: Mask
    held_out: HeldOut
    unseen: float  # the estimated share of nodes in classes that no label has shown
    model: Model | None  # for new rows, if Γ has features
    points: Floats | None  # of the trial that is believed most; None if that is of the links alone


@serial()
def infer(gamma: Gamma, codes: Ints, classes: int) -> Inference:
    """Calibrated probabilities of ``classes`` classes, from ``codes`` of which at least one is known."""
    given = np.flatnonzero(codes != UNKNOWN)
    counts = np.bincount(codes[given], minlength=classes)
    seen, answers = np.unique(codes[given], return_inverse=True)
    trials = _trials(gamma, given, answers)
    beliefs, proba = _beliefs(trials), np.zeros((len(codes), classes))

    def consult(trial: Trial) -> Model:
        model = Model(trial.finish(), trial.pool, trial.features, counts)
        model.add(proba, beliefs[trials.index(trial)], trial.walk.steps, trial.points)
        return model

    # New rows have no links, so the model that is kept for them is the best one with features.
    kept = max(trials, key=lambda trial: (trial.features is not None, trial.merit))
    for trial in compress(trials, beliefs.sum(axis=1)):
        if trial is not kept:
            consult(trial)
    model, unreached = consult(kept), trials[0].walk.unreached
    if model.features is None:
        proba[unreached] = model.shares()
    proba[given] = 0
    proba[given, codes[given]] = 1
    held = trials[0].held
    chances = sum(belief[held, None] * trial.chances for trial, belief in zip(trials, beliefs, strict=True))
    held_out = HeldOut.of(held, seen, codes[held], np.asarray(chances))
    points = trials[int(beliefs.sum(axis=1).argmax())].points
    return Inference(proba, unreached, held_out, model.unseen, model if model.features else None, points)


def _trials(gamma: Gamma, given: Ints, answers: Ints) -> list[Trial]:
    """That of Γ. If it joins links and features of which one may be useless, those of each alone too."""
    size, features = len(gamma.nodes), gamma.features
    both = Trial(gamma.solver.affinity(), features, size, given, answers)
    if features is None or (features.agreement >= CLEAR_AGREEMENT and both.skill >= CLEAR_SKILL):
        return [both]
    return [both, *(Trial(*source, size, given, answers) for source in features.sources)]


def _beliefs(trials: list[Trial]) -> Floats:
    """Each trial's share in each node's prediction: its odds, given the held-out labels.

    The links alone have no say on a node that they do not join to a label.
    """
    if len(trials) == 1 or (both := trials[0].features) is None:
        return np.ones((1, len(trials[0].walk.unreached)))
    odds = np.array([trial.merit for trial in trials])
    odds[0] += np.log1p(TOGETHER * min(both.agreement, 1))
    blind = np.array([trial.walk.unreached & (trial.features is None) for trial in trials])
    beliefs = softmax(np.where(blind.T, -np.inf, odds))
    beliefs[beliefs < SLIGHT] = 0
    return (beliefs / row_sums(beliefs)).T
