"""Start with typical nodes, and then ask for those that are doubtful and unlike each other."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats
from submodal.gamma.graph_cut import GraphCut
from submodal.learner.methods.base import Method, State
from submodal.learner.methods.sample import sampled
from submodal.prediction.auto import Inference, infer
from submodal.prediction.chances import blocks
from submodal.selection.auto.choose import auto
from submodal.selection.auto.herding import herd
from submodal.selection.auto.places import Places, diffused, from_above, strength
from submodal.selection.problem import Picks

OPENING = 20  # answers, before which a prediction's doubts are worth less than typical nodes
EACH = 3  # and with fewer answers for each class that was seen, many classes are still to be found
GROWTH = 0.25  # a batch is this share of the labels so far
FOCUS = 3  # need is this power of doubt, so that many nearly sure nodes do not outweigh a few in doubt
STRENGTH = 0.25  # the power of a candidate's degree in its merit


class Auto(Method):
    """Herding, in which a node needs a label nearby as far as the default prediction doubts it."""

    name = "auto"

    def choose(self, state: State) -> Picks:
        codes, classes = state.known.codes, len(state.known.classes)
        if classes < 2 or np.count_nonzero(codes != UNKNOWN) < _opening(state):
            return auto(self.gamma, state.problem, state.seed)
        if (sample := sampled(state)) is not None:
            return sample.nodes[Auto(sample.state.gamma).choose(sample.state)].tolist()
        inference = infer(self.gamma, codes, classes)
        places = self._diffused if inference.points is None else from_above(inference.points)
        return herd(state.problem, places, _need(inference), self._merit, state.rng(), [])

    def batch(self, state: State, allowance: float) -> float:
        labels = int(np.count_nonzero(state.known.codes != UNKNOWN))
        prices = state.price[np.isfinite(state.price)]
        usual = state.spent / len(state.asked) if state.asked else np.median(prices) if len(prices) else 1
        return float(max(_opening(state) - labels, int(GROWTH * labels), 1) * usual)

    @cached_property
    def _diffused(self) -> Places:
        """Where Γ has features that the labels do not believe, the links alone count."""
        features = self.gamma.features
        return diffused((self.gamma if features is None else GraphCut(features.sources[0].weights)).solver)

    @cached_property
    def _merit(self) -> Floats:
        return strength(self.gamma.solver) ** STRENGTH


def _opening(state: State) -> int:
    return max(OPENING, EACH * len(state.known.classes))


def _need(inference: Inference) -> Floats:
    """Doubt is 1 less the lead of the likeliest class. Even a sure node may be of a class not yet seen."""
    proba = inference.proba
    doubt = np.empty(len(proba))
    for rows in blocks(*proba.shape):
        top = np.partition(proba[rows], -2, axis=1)
        doubt[rows] = 1 - (top[:, -1] - top[:, -2])
    doubt[inference.unreached] = 1
    return doubt**FOCUS + inference.unseen
