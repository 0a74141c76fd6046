"""The local model p(y_i | x_i, the neighbours' classes) that all nodes share.

Marginals, neighbour shares and scores are arrays of class × fold × node. EM infers several folds at
once, and everything else has one.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from submodal._util.arrays import Floats, Ints
from submodal.relational.data.attributes import Attributes

Reals = NDArray[Any]  # in single precision, wherever the arrays are as long as the network
Scorer = Callable[[Reals], Reals]  # from the neighbours' shares to log probabilities plus a constant


class Examples(NamedTuple):
    """The labelled nodes, and what they see of their neighbours."""

    attributes: Attributes
    rows: Ints  # of the attributes
    codes: Ints
    shares: Floats  # class × node
    degree: Ints

    @property
    def one_hot(self) -> Reals:
        return np.eye(len(self.shares))[self.codes]


class Conditional(ABC):
    """A fitted local model."""

    @abstractmethod
    def at(self, attributes: Attributes, rows: Ints, degree: Ints) -> Scorer:
        """The model for the nodes that have these rows of the attributes, and so many neighbours."""


@dataclass(frozen=True, eq=False)
class Linear(Conditional):
    """The score of class c is intercept[c] + weights[c]·x + Σ_k coupling[c, k]·t_k.

    In the logistic model x is a node's point, and t_k the share of its neighbours in class k. In naive
    Bayes x is its coded attributes, and t_k the number of those neighbours.
    """

    intercept: Floats  # class × fold
    weights: Floats  # class × fold × attribute
    coupling: Floats
    logistic: bool

    def at(self, attributes: Attributes, rows: Ints, degree: Ints) -> Scorer:
        own = weighted(self.weights, attributes.points_at(rows) if self.logistic else attributes.values[rows])
        own += self.intercept[..., None].astype(np.float32)
        coupling, scale = self.coupling.astype(np.float32), degree.astype(np.float32)

        def scores(shares: Reals) -> Reals:
            pull = (coupling @ shares.reshape(len(shares), -1)).reshape(shares.shape)
            if not self.logistic:
                pull *= scale
            pull += own
            return pull

        return scores

    def averaged(self) -> Linear:
        """One model for all the folds."""
        intercept, weights = (part.mean(axis=1, keepdims=True) for part in (self.intercept, self.weights))
        return Linear(intercept, weights, self.coupling, self.logistic)


def weighted(weights: Floats, rows: Any) -> Reals:
    """Scores from weights as class × fold × column, and a dense or sparse row for each node."""
    scores = np.concatenate(weights).astype(np.float32) @ rows.T
    return np.ascontiguousarray(scores, np.float32).reshape(*weights.shape[:2], rows.shape[0])


def fold_by_fold(scores: Scorer) -> Scorer:
    """The scorer that applies a function of class × node arrays to each fold."""
    return lambda shares: np.stack([scores(fold) for fold in shares.swapaxes(0, 1)], 1, dtype=np.float32)


def softmax(scores: Reals) -> Reals:
    """Scores, classes first, as probabilities."""
    odds = scores - scores.max(axis=0)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds
