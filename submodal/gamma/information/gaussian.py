"""Gaussian mutual information: Γ(T) = ½(log det Σ_TT + log det (Σ⁻¹)_TT)."""

from __future__ import annotations

import numpy as np
from scipy.linalg import lapack, solve_triangular

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel
from submodal._util.threads import serial
from submodal.solvers.minnorm.solver import GeneralSolver
from submodal.solvers.minnorm.wolfe import EPSILON, Chain

DEAR_SIZE = 500  # a sweep is cubic in the size, and beyond this a full search takes minutes


class GaussianSolver(GeneralSolver):
    """Two Cholesky factorisations give all the marginal gains along an ordering.

    Raises:
        LinAlgError: The correlation matrix is not positive definite.
    """

    @serial()
    def __init__(self, correlation: Floats) -> None:
        self.size = len(correlation)
        precision = _inverse(correlation)
        self._pair = np.ascontiguousarray(correlation), precision
        # Rounding moves each entry by about ε, and a log determinant by ε times the inverse.
        self._noise = 4 * EPSILON * self.size * float(np.linalg.norm(precision))

    @property
    def noise(self) -> float:
        return self._noise

    @property
    def is_dear(self) -> bool:
        return self.size > DEAR_SIZE

    @serial()
    def marginals(self, order: Ints) -> Floats:
        return _gains(*self._pair, order)

    def minor(self, inside: Ints, ground: Ints) -> Chain:
        if not len(inside) or not len(ground):
            return lambda order: _gains(*self._pair, ground[order])
        covariance, precision = (_given(matrix, inside, ground) for matrix in self._pair)
        return lambda order: _gains(covariance, precision, order)

    @serial()
    def removal_gains(self, members: Ints) -> Floats:
        if 2 * len(members) > self.size:  # by symmetry, these are the gains of joining the few others
            others = np.setdiff1d(np.arange(self.size), members)
            covariance, precision = (_variances(matrix, others, members) for matrix in self._pair)
            return np.log(covariance * precision) / 2
        covariance, precision = (_inverse(matrix[np.ix_(members, members)]) for matrix in self._pair)
        return np.log(covariance.diagonal() * precision.diagonal()) / 2

    def pair_weights(self) -> Floats:
        """The cut of −Σ_uv·(Σ⁻¹)_uv is Σ ρ²/(1 − ρ²) over the canonical correlations, about 2Γ."""
        return -self._pair[0] * self._pair[1] / 2


def _gains(covariance: Floats, precision: Floats, order: Ints) -> Floats:
    order = np.ascontiguousarray(order, dtype=np.int64)
    return np.log(_cholesky(covariance, order).diagonal() * _cholesky(precision, order).diagonal())


def _cholesky(matrix: Floats, order: Ints) -> Floats:
    """The lower factor of the rows and columns in ``order``. Its upper triangle is left unset."""
    block = np.empty((len(order), len(order)))
    _gather(matrix, order, block)
    factor, failed = lapack.dpotrf(block.T, lower=True, clean=False, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    return factor


@kernel
def _gather(matrix: Floats, order: Ints, block: Floats) -> None:
    for i in range(len(order)):
        source, target, columns = matrix[order[i]], block[i, i:], order[i:]
        for j in range(len(columns)):
            target[j] = source[np.uint64(columns[j])]  # unsigned, to spare the test for a negative index


def _inverse(matrix: Floats) -> Floats:
    if not len(matrix):
        return matrix
    lower = np.tril(lapack.dpotri(_cholesky(matrix, np.arange(len(matrix))), lower=True, overwrite_c=True)[0])
    return np.ascontiguousarray(lower + np.tril(lower, -1).T)


def _given(matrix: Floats, inside: Ints, ground: Ints) -> Floats:
    """The Schur complement on ``ground`` of the block ``inside``."""
    explained = _explained(matrix, inside, ground)
    return matrix[np.ix_(ground, ground)] - explained.T @ explained


def _variances(matrix: Floats, inside: Ints, ground: Ints) -> Floats:
    """The diagonal of that Schur complement."""
    explained = _explained(matrix, inside, ground) if len(inside) else np.zeros((0, len(ground)))
    return matrix.diagonal()[ground] - np.einsum("ij,ij->j", explained, explained)


def _explained(matrix: Floats, inside: Ints, ground: Ints) -> Floats:
    factor, across = _cholesky(matrix, inside), matrix[np.ix_(inside, ground)]
    return solve_triangular(factor, across, lower=True, check_finite=False)
