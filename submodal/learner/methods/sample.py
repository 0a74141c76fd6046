"""A large pool with features, stood in for by a sample, so that a person need not wait for a round."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from submodal._inputs.labels import Coded
from submodal._util.arrays import Ints
from submodal.gamma.graph_cut import GraphCut
from submodal.learner.methods.base import State
from submodal.selection.auto.places import is_trusted

LARGE = 300_000  # nodes. Up to here a prediction of them all takes a few seconds
SIZE = 20_000  # unlabelled nodes in a sample, whose neighbour graph takes about as long
ROOM = 4  # with fewer for each label and question, a sample would be too coarse


class Sample(NamedTuple):
    nodes: Ints  # their positions in the whole Γ
    state: State


def sampled(state: State) -> Sample | None:
    """The same choice on the neighbour graph of the labels and a fresh sample, if that is quicker."""
    features, problem = state.gamma.features, state.problem
    if features is None or len(state.price) <= LARGE or not is_trusted(features):
        return None
    kept, candidates = np.flatnonzero(problem.labeled), problem.candidates
    if ROOM * (len(kept) + problem.funds / problem.price[candidates].min()) > SIZE:
        return None
    rng = state.rng()
    # The second draw is for when few nodes are candidates.
    drawn = rng.choice(len(state.price), SIZE, replace=False), rng.permutation(candidates)[: SIZE // ROOM]
    nodes = np.unique(np.concatenate([kept, *drawn]))
    small = replace(  # ``asked`` stays, since only their number is used
        state,
        gamma=GraphCut.from_features(features.points[nodes]),
        known=Coded(state.known.codes[nodes], state.known.classes),
        pending=np.searchsorted(nodes, state.pending).tolist(),
        price=state.price[nodes],
    )
    return Sample(nodes, small)
