"""The default predictor: a pool of experts, weighed and calibrated by cross-validation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.threads import serial
from submodal.features.space import Features
from submodal.gamma.base import Gamma
from submodal.prediction.chances import blocks, row_sums
from submodal.prediction.experts import Experts
from submodal.prediction.pool import Pool
from submodal.prediction.trial import HeldOut, Trial

# Good and Turing take the share of labels whose class was seen once for the share of nodes whose class was
# never seen. Labels that are chosen to differ show new classes much sooner than the random ones they assume.
DISCOVERY = 0.25
UNLINKED = 0.8  # of the weights that were fitted to nodes with links, for new rows, which have none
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

    def proba(self, steps: sp.csr_array, points: Floats | None) -> Floats:
        """For rows with these chances of a step to each vertex, and these features."""
        proba = np.empty((steps.shape[0], len(self.counts)))
        for rows in blocks(*proba.shape):
            scores = self.experts.scores(steps[rows], None if points is None else points[rows])
            proba[rows] = self._with_room(self.pool.chances(scores))
        return proba

    @serial()
    def classify(self, rows: Any, old: Floats) -> tuple[Sequence[Any], Floats]:
        """The ids and probabilities of new rows. A copy of a node gets its row of ``old``."""
        assert self.features is not None
        points, weights, ids = self.features.place(rows)
        caution = 1 if self.features.smoothing is None else UNLINKED
        model = replace(self, pool=self.pool._replace(weights=caution * self.pool.weights))
        # In single precision a row's result would depend on its place in the batch.
        proba = model.proba(weights, points.astype(float))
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


@serial()
def infer(gamma: Gamma, codes: Ints, classes: int) -> Inference:
    """Calibrated probabilities of ``classes`` classes, from ``codes`` of which at least one is known."""
    given = np.flatnonzero(codes != UNKNOWN)
    counts = np.bincount(codes[given], minlength=classes)
    seen, answers = np.unique(codes[given], return_inverse=True)
    # Where links and features disagree, either may be useless, and then the other does best alone.
    sources = [(gamma.solver.affinity(), gamma.features), *(gamma.features.sources if gamma.features else ())]
    trials = [Trial(graph, features, len(codes), given, answers) for graph, features in sources]
    best, *others = sorted(trials, key=attrgetter("merit"), reverse=True)

    model = Model(best.finish(), best.pool, best.features, counts)
    proba = model.proba(best.walk.steps, best.points)
    if best.features is None:
        proba[best.walk.unreached] = model.shares()
    proba[given] = 0
    proba[given, codes[given]] = 1
    held_out, unseen = best.held_out._replace(guesses=seen[best.held_out.guesses]), model.unseen
    if best.features is None and others:  # new rows have no links, and the last source is the features alone
        model = Model(trials[-1].finish(), trials[-1].pool, trials[-1].features, counts)
    return Inference(proba, best.walk.unreached, held_out, unseen, model if model.features else None)
