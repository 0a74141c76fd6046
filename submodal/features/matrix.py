"""Features that come as a matrix of numbers, and the limits on features of any kind."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from submodal._inputs.adjacency import numeric_matrix
from submodal._util.arrays import Floats, runs

# Sparse matrices may be as wide as a hashing vectorizer makes them, since empty columns are dropped.
LIMITS = {"rows": 5_000_000, "columns": 100_000, "sparse columns": 2**24, "cells": 2_000_000_000}
BLOCK_CELLS = 2**21  # long work goes in blocks, which spare memory and let Ctrl-C be heard
SAMPLE = 1_000  # enough rows for a median
FARTHEST = 1e4  # in typical distances. It fits in a half-precision float

Points = NDArray[np.float32]


def check_shape(rows: int, columns: int, *, sparse: bool = False) -> None:
    """Refuse features past the limits. Call it before allocating."""
    counts = {"sparse columns": columns} if sparse else {"columns": columns, "cells": rows * columns}
    for name, count in {"rows": rows, **counts}.items():
        if count > LIMITS[name]:
            raise ValueError(f"features may have at most {LIMITS[name]:,} {name}; got {count:,}")


def read_matrix(X: Any) -> Any:
    """A dense array of floats or a CSR array, whose entries are finite. The caller must not change it."""
    if len(shape := getattr(X, "shape", ())) == 2:
        check_shape(*shape, sparse=sp.issparse(X))
    single = type(X) is np.ndarray and X.dtype == np.float32 and X.ndim == 2  # doubling it would gain nothing
    matrix = X if single else numeric_matrix(X)
    if matrix is None or not matrix.shape[1]:
        raise ValueError(
            "features must be a table of numbers, with one row for each node; "
            "pass text, categories or dates in a data frame"
        )
    check_shape(*matrix.shape, sparse=sp.issparse(matrix))
    if sp.issparse(matrix):
        matrix = sp.csr_array(matrix, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if not np.isfinite(entries(matrix)).all():
        cells = sp.coo_array(matrix)
        row, column = (axis[np.argmin(np.isfinite(cells.data))] for axis in cells.coords)
        raise ValueError(
            f"feature {column} of row {row} is NaN or infinite; fill it in, drop the row, "
            "or pass a data frame, which may have gaps"
        )
    return matrix


def entries(matrix: Any) -> np.ndarray:
    return matrix.data if sp.issparse(matrix) else matrix


def blocks(rows: int, width: int) -> list[slice]:
    return runs(rows, width, BLOCK_CELLS)


def sample(matrix: Any, size: int) -> Any:
    """At most ``size`` rows, the same ones each time."""
    rows = matrix.shape[0]
    return matrix if rows <= size else matrix[np.sort(np.random.default_rng(0).choice(rows, size, False))]


def lengths(matrix: Any) -> np.ndarray:
    return np.sqrt((matrix**2).sum(axis=1) if sp.issparse(matrix) else np.einsum("ij,ij->i", matrix, matrix))


def shortened(matrix: Any, longest: float) -> Any:
    """The rows, with those that are longer than ``longest`` scaled down to it."""
    return _scale_rows(matrix, longest / np.maximum(lengths(matrix), longest))


def unit_rows(matrix: Any) -> Any:
    """The rows at length 1. A row of zeros stays as it is."""
    length = lengths(matrix)
    return _scale_rows(matrix, 1 / np.where(length > 0, length, 1))


def _scale_rows(matrix: Any, factors: np.ndarray) -> Any:
    return sp.diags_array(factors) @ matrix if sp.issparse(matrix) else matrix * factors[:, None]


@dataclass(frozen=True, eq=False)
class Scale:
    """A shift and one factor that bring typical rows to about length 1, whatever outliers there are.

    Sparse rows are not shifted, since that would fill them.
    """

    centre: Floats | None
    unit: float

    @classmethod
    def fit(cls, matrix: Any) -> Self:
        rows = sample(matrix, SAMPLE).astype(np.float64)
        centre = None if sp.issparse(rows) else np.median(rows, axis=0)
        rows = rows if centre is None else rows - centre
        # Squares could overflow or vanish, so the largest entries give a first estimate.
        largest = abs(rows).max(axis=1)
        rough = cls(None, _typical(largest.toarray() if sp.issparse(largest) else largest))
        return cls(centre, rough.unit * _typical(lengths(rough.apply(rows))))

    def apply(self, matrix: Any) -> Any:
        """The rows in single precision, with their entries clipped at FARTHEST."""
        with np.errstate(over="ignore"):
            scaled = (matrix if self.centre is None else matrix - self.centre) / self.unit
        np.clip(entries(scaled), -FARTHEST, FARTHEST, out=entries(scaled))
        return scaled.astype(np.float32)


def _typical(sizes: np.ndarray) -> float:
    return float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0
