"""A matrix of numbers as points: a few dense dimensions, at about unit length."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal._util.display import progress
from submodal._util.threads import serial
from submodal.features.matrix import Points, Scale, blocks, entries, sample, shortened, unit_rows

DIMENSIONS = 128
FITTED_CELLS = 2**24  # the directions are fitted to a sample of about this many entries
MOST_COLUMNS = 2**15  # of a sparse matrix: the commonest. Each takes a row of the basis
LONGEST = 4.0  # in typical lengths, so that no outlier claims a direction or rules a linear model
WORD_DENSITY = 0.1  # a dense matrix with fewer nonzero entries holds counts. Pixels have more
EXACT_WIDTH = 512  # up to here, the directions come from the whole covariance
SPARE, PASSES = 16, 4  # of the subspace iteration that finds them otherwise


@dataclass(frozen=True, eq=False)
class Projection:
    """Principal components, after TF-IDF if the matrix holds counts.

    Attributes:
        width: The number of columns that it takes.
        columns: The columns that it keeps, as a sparse matrix; or None to keep all, as a dense one.
        rarity: For counts, the weight of each kept column.
        angular: Whether only the direction of a row matters. Its point then has length 1.
        basis: A column for each dimension, or None if the rows are short enough as they are.
    """

    width: int
    columns: Ints | None
    rarity: Floats | None
    angular: bool
    scale: Scale
    basis: Points | None
    mean: Points

    @classmethod
    @serial()
    def fit(
        cls, matrix: Any, dimensions: int = DIMENSIONS, *, counts: bool | None = None, angular: bool = False
    ) -> Self:
        """``matrix`` is as ``read_matrix`` gives it. Unless ``counts`` says so, its entries decide."""
        size, width = matrix.shape
        rows = sample(matrix, max(FITTED_CELLS * size // max(entries(matrix).size, 1), 2 * dimensions))
        counts = _holds_counts(rows) if counts is None else counts
        columns = rarity = None
        if counts or (sp.issparse(rows) and width > dimensions):
            uses = np.bincount(sp.csr_array(rows).indices, minlength=width)
            columns = np.sort(np.argsort(-uses, kind="stable")[: np.clip(np.sum(uses > 0), 1, MOST_COLUMNS)])
            if counts:
                rarity = 1 + np.log((1 + rows.shape[0]) / (1 + uses[columns]))
        self = cls(width, columns, rarity, angular or counts, Scale(None, 1.0), None, np.zeros(0, np.float32))
        self = replace(self, scale=Scale.fit(self._weighted(rows)))
        rows = self._scaled(rows)
        basis = _directions(rows, dimensions) if rows.shape[1] > dimensions else None
        mean = rows.mean(axis=0, dtype=np.float64)
        return replace(self, basis=basis, mean=(mean if basis is None else mean @ basis).astype(np.float32))

    @serial()
    def transform(self, matrix: Any) -> Points:
        size, width = matrix.shape
        if width != self.width:
            raise ValueError(f"expected rows of {self.width:,} features, as at first; got {width:,}")
        points = np.empty((size, len(self.mean)), np.float32)
        cells = entries(matrix).size // max(size, 1) + len(self.mean)
        for block in progress("features", list(blocks(size, cells))):
            rows = self._scaled(matrix[block])
            points[block] = (rows if self.basis is None else rows @ self.basis) - self.mean
            if self.angular:
                points[block] = unit_rows(points[block])
        return points

    def dump(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def load(cls, entry: dict[str, Any]) -> Self:
        return cls(**{**entry, "scale": Scale(**entry["scale"])})

    def _weighted(self, rows: Any) -> Any:
        if self.columns is None:
            rows = rows.toarray() if sp.issparse(rows) else rows
        else:
            rows = sp.csr_array(rows, dtype=np.float64)[:, self.columns]
        if self.rarity is not None:
            rows.data = np.sign(rows.data) * np.log1p(abs(rows.data)) * self.rarity[rows.indices]
        return unit_rows(rows) if self.angular else rows

    def _scaled(self, rows: Any) -> Any:
        return shortened(self.scale.apply(self._weighted(rows)), LONGEST)


def _holds_counts(rows: Any) -> bool:
    """Whether the matrix looks like a bag of words: wide, never negative, and sparse or of 0s and 1s."""
    values = entries(rows)
    if rows.shape[1] <= DIMENSIONS or values.min(initial=0) < 0:
        return False
    used = np.count_nonzero(values)
    return bool(used < WORD_DENSITY * rows.shape[0] * rows.shape[1] or used == np.count_nonzero(values == 1))


def _directions(rows: Any, dimensions: int) -> Points:
    """The directions of most variance, as columns (Halko, Martinsson and Tropp 2011)."""
    size, width = rows.shape
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    if width <= EXACT_WIDTH:
        basis = np.eye(width, dtype=np.float32)
    else:
        basis = np.random.default_rng(0).standard_normal((width, dimensions + SPARE), np.float32)
        for _ in progress("features", range(PASSES)):
            basis = _orthonormal(rows.T @ (rows @ basis - mean @ basis))
    projected = rows @ basis - mean @ basis
    turn = np.linalg.eigh(projected.T @ projected)[1]
    return basis @ turn[:, ::-1][:, : min(dimensions, size)]


def _orthonormal(vectors: Points) -> Points:
    """Through the Gram matrix, which is several times as fast as a QR factorisation."""
    doubles = vectors.astype(np.float64)
    squares, turn = np.linalg.eigh(doubles.T @ doubles)
    floor = max(squares[-1] * np.finfo(np.float32).eps ** 1.5, np.finfo(np.float32).tiny)
    return (doubles @ (turn / np.sqrt(np.maximum(squares, floor)))).astype(np.float32)
