"""Cross-validation of the experts on one graph and its features."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal.features.space import Features
from submodal.prediction.experts import Experts
from submodal.prediction.pool import GRAPH, LINKED, POINTS, TABLE, Kind, fit
from submodal.prediction.walk import Walk

FOLDS = 4
MOST_HELD = 1 << 20  # held-out labels times classes. Further labels are only learnt from
SURPRISE = 0.01  # added to each probability when trials are compared, so that no single slip decides


class HeldOut(NamedTuple):
    """What the other labels say about the labels at ``places``."""

    places: Ints
    guesses: Ints  # the likeliest class
    support: Floats  # the probability of the class that was given

    @classmethod
    def of(cls, places: Ints, seen: Ints, codes: Ints, chances: Floats) -> HeldOut:
        """``chances`` has a column for each of the ``seen`` classes, and the labels have these ``codes``."""
        support = chances[np.arange(len(places)), seen.searchsorted(codes)]
        return cls(places, seen[chances.argmax(axis=1)], support)


class Trial:
    """Fits the pool to labels that are held out in turn. The ``answers`` count from 0 with no gap.

    Attributes:
        held: The nodes whose labels were held out. They depend on the answers alone.
        chances: What the other labels make of each of those.
        merit: The log likelihood of their labels.
        skill: The share of the errors of guessing the commonest of them that it avoids.
    """

    def __init__(
        self, graph: sp.csr_array, features: Features | None, size: int, given: Ints, answers: Ints
    ) -> None:
        self.walk, self.features = Walk(graph, size, given, answers.max() + 1), features
        self.points = None if features is None else features.points
        self._answers, folds = answers, _folds(answers)
        targets = [np.where(np.isin(np.arange(len(given)), fold), UNKNOWN, answers) for fold in folds]
        # They are asked for together, since with few classes they share a solve.
        self._hits = self.walk.hits([*targets, answers])
        parts = (self._scores(given[fold], target) for fold, target in zip(folds, targets, strict=True))
        scores, held = np.concatenate(list(parts), axis=1), np.concatenate(folds)
        self.pool = fit(scores, answers[held], _expected(features))
        self.held, self.chances = given[held], self.pool.chances(scores)
        self.merit = float(np.log(self.chances[np.arange(len(held)), answers[held]] + SURPRISE).sum())
        wrong = np.count_nonzero(self.chances.argmax(axis=1) != answers[held])
        self.skill = 1 - wrong / max(len(held) - np.bincount(answers[held]).max(initial=0), 1)

    def finish(self) -> Experts:
        """The experts of all the labels. It can be called once."""
        return self._next_experts(self._answers)

    def _scores(self, nodes: Ints, target: Ints) -> Floats:
        points = None if self.points is None else self.points[nodes]
        return self._next_experts(target).scores(self.walk.steps[nodes], points)

    def _next_experts(self, target: Ints) -> Experts:
        kept = target != UNKNOWN
        return Experts(self.walk, next(self._hits), self.walk.given[kept], target[kept], self.points)


def _folds(answers: Ints) -> list[Ints]:
    """Deal the labels of each class to the folds in turn. The only label of a class is never held out."""
    counts = np.bincount(answers)
    held = np.random.default_rng(0).permutation(np.flatnonzero(counts[answers] > 1))
    held = held[: MOST_HELD // len(counts)]
    held = held[np.argsort(answers[held], kind="stable")]
    return [held[fold::FOLDS] for fold in range(np.clip(len(held), 1, FOLDS))]


def _expected(features: Features | None) -> Kind:
    if features is None:
        return GRAPH
    if features.smoothing is not None:
        return LINKED
    return POINTS if features.reduction.table is None else TABLE
