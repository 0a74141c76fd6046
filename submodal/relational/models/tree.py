"""The relational probability tree of Neville and Jensen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel
from submodal.relational.data.attributes import BOOLEAN, Attributes
from submodal.relational.models.conditional import Conditional, Examples, Scorer, fold_by_fold

MAX_DEPTH = 7
THRESHOLDS = 10
SIGNIFICANCE = 0.05
LEAF = -1


@dataclass(frozen=True, eq=False)
class Tree(Conditional):
    """Place p goes to 2p + 2 if ``feature[p]`` exceeds ``threshold[p]``, and otherwise to 2p + 1.

    The features are the attribute ``columns`` followed by the rows of ``aggregates``.
    """

    columns: Ints
    feature: Ints
    threshold: Floats
    log_proba: Floats

    def at(self, attributes: Attributes, rows: Ints, degree: Ints) -> Scorer:
        own = attributes.values[:, self.columns].toarray()[rows].T

        def scores(shares: Floats) -> Floats:
            features = np.ascontiguousarray(np.concatenate([own, aggregates(shares, degree)]))
            return self.log_proba.take(_leaves(self.feature, self.threshold, features), 1)

        return fold_by_fold(scores)


def aggregates(shares: Floats, degree: Ints) -> Floats:
    """The degree, and each class's count, proportion and being the mode."""
    return np.vstack([degree, shares * degree, shares, (shares == shares.max(axis=0)) & (degree > 0)])


def fit_tree(examples: Examples) -> Tree:
    """Split greedily by chi-square while the best split is significant. Leaves have add-one smoothing."""
    values, arity = examples.attributes.values[examples.rows], examples.attributes.arity
    present = np.unique(values.indices)
    features = np.concatenate([values[:, present].toarray().T, aggregates(examples.shares, examples.degree)])
    attributes = 1 + np.sum(1 / np.maximum(arity, BOOLEAN))  # the neighbours' class is one of them
    members, places = examples.one_hot, 2 ** (MAX_DEPTH + 1) - 1
    feature, threshold = np.full(places, LEAF), np.zeros(places)
    log_proba = np.zeros((members.shape[1], places))
    waiting = [(0, np.arange(len(members)))]
    while waiting:
        place, rows = waiting.pop()
        smoothed = members[rows].sum(axis=0) + 1
        log_proba[:, place] = np.log(smoothed / smoothed.sum())
        if place < places // 2 and np.count_nonzero(smoothed > 1) > 1:
            best, cut, p_value = _best_split(features[:, rows], members[rows][:, smoothed > 1])
            if p_value <= SIGNIFICANCE / attributes:
                feature[place], threshold[place] = best, cut
                above = features[best, rows] > cut
                waiting += [(2 * place + 1, rows[~above]), (2 * place + 2, rows[above])]
    used = np.unique(feature[(feature != LEAF) & (feature < len(present))])
    kept = np.r_[used, len(present) : len(features)]
    feature = np.where(feature == LEAF, LEAF, np.searchsorted(kept, feature))
    return Tree(present[used], feature, threshold, log_proba)


def _best_split(features: Floats, members: Floats) -> tuple[int, float, float]:
    size, totals = len(members), members.sum(axis=0)
    ranks = np.linspace(0, size - 1, THRESHOLDS, endpoint=False).astype(int)
    cuts = np.sort(features, axis=1)[:, ranks].T
    above = np.stack([(features > cut[:, None]) @ members for cut in cuts])
    share = above.sum(axis=2) / size
    spread = ((above - share[..., None] * totals) ** 2 / totals).sum(axis=2)
    chi_square = np.divide(spread, share * (1 - share), out=np.zeros(share.shape), where=share > 0)
    rank, best = np.unravel_index(chi_square.round(9).argmax(), chi_square.shape)
    higher = features[best][features[best] > cuts[rank, best]]
    if not len(higher):
        return LEAF, 0.0, 1.0
    halfway = cuts[rank, best] + (higher.min() - cuts[rank, best]) * 0.499  # rounds to below the higher one
    return int(best), float(halfway), float(chdtrc(len(totals) - 1, chi_square[rank, best]))


@kernel
def _leaves(feature: Ints, threshold: Floats, features: Floats) -> Ints:
    leaves = np.zeros(features.shape[1], dtype=np.int64)
    for node in range(len(leaves)):
        place = 0
        while feature[place] != LEAF:
            place = 2 * place + 1 + int(features[feature[place], node] > threshold[place])
        leaves[node] = place
    return leaves
