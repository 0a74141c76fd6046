"""The local model p(y_i | x_i, the neighbours' classes) that all nodes share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel
from submodal.relational.data.attributes import Attributes


class Examples(NamedTuple):
    """The labelled nodes, with one or more equally likely draws of their neighbours' classes."""

    attributes: Attributes
    rows: Ints  # of the attributes
    codes: Ints
    counts: Floats  # class × draw × node

    @property
    def one_hot(self) -> Floats:
        return np.eye(len(self.counts))[self.codes]


class Conditional(ABC):
    """A fitted local model."""

    @abstractmethod
    def table(self, attributes: Attributes, rows: Ints) -> Any:
        """For each of these nodes, a row with all that the model needs of its attributes."""

    @abstractmethod
    def scores(self, table: Any, counts: Floats) -> Floats:
        """Log probabilities plus a constant, class × node, from rows of ``table`` and node × class counts."""


@dataclass(frozen=True, eq=False)
class Linear(Conditional):
    """The score of class c is intercept[c] + Σ_a x_a·weights[a, c] + Σ_k t_k·coupling[k, c].

    t_k is the share of the neighbours in class k if ``averaged``, and otherwise their number.
    """

    intercept: Floats
    weights: Floats
    coupling: Floats
    averaged: bool

    def table(self, attributes: Attributes, rows: Ints) -> Floats:
        values, table = attributes.values, np.empty((len(rows), len(self.intercept)))
        _linear(values.indptr, values.indices, values.data, rows, self.intercept, self.weights, table)
        return table

    def scores(self, table: Floats, counts: Floats) -> Floats:
        return table.T + self.coupling.T @ (shares(counts.T) if self.averaged else counts.T)


def shares(counts: Floats) -> Floats:
    """Counts, classes first, as shares. They are equal where there is no neighbour."""
    total = counts.sum(axis=0)
    return np.divide(counts, total, out=np.full(counts.shape, 1 / len(counts)), where=total > 0)


def softmax(scores: Floats) -> Floats:
    """Scores, classes first, as probabilities."""
    odds = np.exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)


@kernel
def _linear(
    indptr: Ints, indices: Ints, data: Floats, rows: Ints, intercept: Floats, weights: Floats, table: Floats
) -> None:
    for place, row in enumerate(rows):
        for c in range(len(intercept)):
            total = intercept[c]
            for entry in range(indptr[row], indptr[row + 1]):
                total += data[entry] * weights[indices[entry], c]
            table[place, c] = total
