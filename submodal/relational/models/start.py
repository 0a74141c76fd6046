"""Where EM starts: a first guess from the features and the propagated labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats
from submodal.relational.models.conditional import softmax
from submodal.relational.models.folds import Folds
from submodal.relational.models.logistic import INTERCEPT, TRUST, Discriminant, sign_cost
from submodal.relational.models.newton import regress
from submodal.relational.models.spreading import Spread

REACH = 0.5  # the prior standard deviation of the weight of the propagated labels, around 1


class Start(NamedTuple):
    marginals: Floats
    sign: int  # 1 if neighbours agree, and −1 if they differ
    reach: float  # the weight of the propagated labels


def first_guess(folds: Folds, prior: Floats, homophily: float) -> Start:
    """Propagate the labels with either sign, and keep the one that better predicts those that are hidden.

    Few labels have a labelled neighbour, but any walk of odd length between two of them tells the sign.
    """
    graph, classes, truth = folds.graph, len(prior), folds.truth[folds.hidden]
    given = (folds.codes == np.arange(classes)[:, None, None]).astype(np.float32)
    own = Discriminant.of(graph.attributes, graph.origin, given).scores(graph.attributes, graph.origin)
    spread, guesses = Spread.of(graph, folds.codes, classes), []
    base, deviations = np.log(prior)[:, None], np.array([TRUST, REACH])
    for sign in (1, -1):
        near = spread.scores(sign)
        terms = np.stack([folds.held_out(own), folds.held_out(near)])
        constant = np.full((1, len(truth)), INTERCEPT)
        found = regress(truth, base + terms.sum(axis=0), deviations[:, None, None] * terms, constant)
        guesses.append((found.loss + sign_cost(sign, homophily), sign, near, found))
    _, sign, near, found = min(guesses, key=lambda guess: guess[0])
    trust, reach = (1 + deviations * found.shared).tolist()
    intercept = (base + INTERCEPT * found.separate).astype(np.float32)
    return Start(softmax(trust * own + reach * near + intercept[..., None]), sign, reach)
