"""Node features as numbers: coded columns for any local model, and points for the logistic one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.features.matrix import Points
from submodal.features.projection import DIMENSIONS, Projection

NUMERIC, BOOLEAN = 0, 1
SHRINKAGE = 2.0  # of the covariance, in units of the mean variance


@dataclass(frozen=True, eq=False)
class Attributes:
    """A row for each node. ``arity`` is NUMERIC, BOOLEAN, or the number of levels of a one-hot column.

    Those of another network name the ``training`` attributes, whose reduction they share.
    """

    values: sp.csr_array
    arity: Ints
    training: Attributes | None = None

    @cached_property
    def points(self) -> Points:
        """The columns around 0 if they are few, and otherwise their principal components."""
        if len(self.arity) > DIMENSIONS:
            return (self.training or self).projection.transform(self.values)
        return self.values.astype(np.float32).toarray() - np.float32(0.5) * (self.arity == BOOLEAN)

    def points_at(self, rows: Ints) -> Points:
        """The points of these rows, which are not copied if they are all the rows in order."""
        whole = len(rows) == len(self.points) and (np.diff(rows) == 1).all()
        return self.points if whole else self.points.take(rows, axis=0)

    @cached_property
    def rates(self) -> Floats:
        """The mean of each column, with add-one smoothing for booleans."""
        return (self.values.sum(axis=0) + 1) / (self.values.shape[0] + 2)

    @cached_property
    def projection(self) -> Projection:
        return Projection.fit(self.values)

    @cached_property
    def covariance(self) -> Floats:
        """Of the points."""
        centered = self.points - self.points.mean(axis=0)
        return (centered.T @ centered).astype(float) / len(centered)

    @cached_property
    def ridge(self) -> Floats:
        """The inverse of the covariance, shrunk so that directions of little variance count for less."""
        size = len(self.covariance)
        shrinkage = SHRINKAGE * self.covariance.trace() / max(size, 1) or 1.0
        return np.linalg.inv(self.covariance + shrinkage * np.eye(size))
