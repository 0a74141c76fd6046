"""Several copies of the labels, each of which hides some of them.

A labelled node colours its neighbours, which then seem to predict it. So that EM does not learn from that
echo, it judges each label in a fold where it is hidden.
"""

from __future__ import annotations

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.models.conditional import Examples, Reals

FOLDS = 4


class Folds:
    """``codes`` is fold × node. Node ``labeled[i]`` has the class ``truth[i]`` and is judged in ``fold[i]``.

    The only label of a class is not ``hidden`` there, since no model could predict it.
    """

    def __init__(self, graph: AttributedGraph, codes: Ints, classes: int) -> None:
        self.graph, self.labeled = graph, np.flatnonzero(codes != UNKNOWN)
        self.truth, self._rows = codes[self.labeled], graph.origin[self.labeled]
        # Each class is dealt out evenly, and the copies of a node in a resample stay together.
        keys = self.truth * (self._rows.max() + 1) + self._rows
        _, firsts, place = np.unique(keys, return_index=True, return_inverse=True)
        self.fold, self.hidden = place % FOLDS, np.bincount(self.truth[firsts])[self.truth] > 1
        self.codes = np.tile(codes, (FOLDS, 1))
        self.codes[self.fold[self.hidden], self.labeled[self.hidden]] = UNKNOWN

        # The arcs that leave the labelled nodes.
        self._degree, heads = graph.degree[self.labeled], graph.walk[self.labeled].indices
        self._tails = np.repeat(np.arange(len(self.labeled)), self._degree)
        self._places = self.fold[self._tails] * len(graph) + heads
        self._known = np.flatnonzero(codes[heads] != UNKNOWN)
        self._answers = np.eye(classes)[:, codes[heads[self._known]]]

    def examples(self, marginals: Reals, usual: Floats) -> Examples:
        """Each label with its known neighbours' classes, and the marginals of the others in its fold."""
        votes = marginals.reshape(len(marginals), -1).take(self._places, axis=1)
        votes[:, self._known] = self._answers
        counts = np.array([np.bincount(self._tails, row, len(self.labeled)) for row in votes])
        shares = np.where(self._degree, counts / np.maximum(self._degree, 1), usual[:, self.fold])
        return Examples(self.graph.attributes, self._rows, self.truth, shares, self._degree)

    def held_out(self, values: Reals) -> Floats:
        """Class × hidden label: its entries in the fold that hides it."""
        return values[:, self.fold[self.hidden], self.labeled[self.hidden]]
