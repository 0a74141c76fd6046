"""The mutual information between a set of random variables and all the others."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from submodal._inputs.frames import as_pandas, is_frame
from submodal._util.arrays import Floats, Ints
from submodal._util.scalars import nonnegative
from submodal._util.threads import serial
from submodal.gamma.base import BuiltIn
from submodal.gamma.information.entropy import Entropy
from submodal.gamma.information.gaussian import GaussianSolver
from submodal.gamma.tables import by_column, finite_table
from submodal.solvers.interface import Solver
from submodal.solvers.minnorm.symmetrized import SymmetrizedSolver

ASYMMETRY = 1e-6  # a correlation may differ this much from its mirror image, as after float32 arithmetic
MOST_NOISE = 1e-3  # in nats
MOST_CELLS = 50_000_000


class MutualInformation(BuiltIn):
    """Γ(T) = I(X_T; X_{V∖T}) in nats, where each node is a random variable.

    Args:
        covariance: The positive definite covariance or correlation matrix of jointly Gaussian variables.
        nodes: Their names. By default they are the columns of a data frame, or 0, 1, 2 and so on.

    >>> gamma = MutualInformation([[1, 0.8], [0.8, 1]], nodes=["north", "south"])
    >>> round(gamma({"north"}), 4)
    0.5108
    """

    covariance: Floats | None = None
    samples: Ints | None = None  # for discrete variables, a column of codes for each

    def __init__(self, covariance: Any, nodes: Iterable[Hashable] | None = None) -> None:
        if is_frame(covariance):  # its rows follow its columns, wherever ``nodes`` puts those
            frame = as_pandas(covariance)
            if set(frame.index) != set(frame.columns) and len(frame) == frame.shape[1]:
                covariance = frame.set_axis(frame.columns)
        covariance, names = by_column(covariance, nodes, "a covariance")
        if is_frame(covariance) and set(covariance.index) == set(covariance.columns):
            covariance = covariance.loc[covariance.columns]
        super().__init__(names)
        self.covariance = finite_table(covariance, self.nodes, "the covariance")
        self.solver = _gaussian(self.covariance, self.nodes)

    @classmethod
    def from_samples(
        cls,
        X: Any,
        discrete: bool = False,
        *,
        shrinkage: float | None = None,
        nodes: Iterable[Hashable] | None = None,
    ) -> Self:
        """Estimate Γ from a table with a row for each sample and a column for each node.

        By default the columns are Gaussian. Their correlations are shrunk toward 0, so that there may
        be more columns than samples, and ``covariance`` holds the result. A constant column is
        independent of all the others.

        Args:
            X: An array or data frame, with no missing values.
            discrete: The values are categories of any type, and Γ is that of their joint frequencies.
            shrinkage: From 0 (none) to 1 (independence). By default the oracle approximating shrinkage
                of scikit-learn chooses it.
            nodes: Names for the columns.

        >>> gamma = MutualInformation.from_samples([["a", 0], ["a", 0], ["b", 1], ["b", 1]], discrete=True)
        >>> round(gamma({0}), 4)
        0.6931
        """
        X, names = by_column(X, nodes, "samples")
        count = X.shape[0] if hasattr(X, "shape") else len(X)
        if count < 2 or not names:
            raise ValueError(f"X needs a column and at least 2 samples, one in each row; got {count} rows")
        if not discrete:
            return cls(_shrunk_correlation(finite_table(X, names, "X"), shrinkage), names)
        if shrinkage is not None:
            raise ValueError("shrinkage is for Gaussian samples; leave it out with discrete=True")
        if count * len(names) > MOST_CELLS:
            raise ValueError(
                f"discrete samples are limited to {MOST_CELLS:,} values, and X has {count * len(names):,}; "
                "use fewer rows"
            )
        gamma = cls.__new__(cls)
        BuiltIn.__init__(gamma, names)
        gamma.samples = _codes(X, names)
        return gamma

    @cached_property
    def solver(self) -> Solver:
        assert self.samples is not None  # a Gaussian gets its solver at once, which checks the covariance
        return SymmetrizedSolver(Entropy(self.samples), np.arange(len(self.nodes)))


def _gaussian(covariance: Floats, nodes: Sequence[Any]) -> GaussianSolver:
    if covariance.shape[0] != len(nodes) or not nodes:
        raise ValueError(
            f"a covariance must be square, not of shape {covariance.shape}; "
            "for a row for each sample use MutualInformation.from_samples"
        )
    if (variance := covariance.diagonal()).min() <= 0:
        raise ValueError(
            f"the covariance is singular: node {nodes[int(variance.argmin())]!r} has the variance "
            f"{variance.min():g}, which must be positive. Drop that node"
        )
    correlation = covariance / np.sqrt(variance) / np.sqrt(variance)[:, None]
    if (skew := abs(correlation - correlation.T)).max() > ASYMMETRY:
        u, v = divmod(int(skew.argmax()), len(nodes))
        raise ValueError(
            f"the covariance is not symmetric: it has {covariance[u, v]:.9g} for {(nodes[u], nodes[v])} "
            f"but {covariance[v, u]:.9g} the other way round. If that is noise, pass (C + C.T) / 2"
        )
    correlation = (correlation + correlation.T) / 2
    try:
        if (solver := GaussianSolver(correlation)).noise <= MOST_NOISE:
            return solver
    except np.linalg.LinAlgError:
        pass
    values, vectors = np.linalg.eigh(correlation)
    node = nodes[int(abs(vectors[:, 0]).argmax())]
    fault = "not positive definite" if values[0] < -ASYMMETRY else "singular, or nearly so"
    raise ValueError(
        f"the covariance is {fault}: the least eigenvalue of its correlations is {values[0]:.3g}, chiefly "
        f"along node {node!r}. Add the noise of a measurement to its diagonal, "
        "or use MutualInformation.from_samples, which shrinks the estimate"
    )


@serial()
def _shrunk_correlation(samples: Floats, shrinkage: float | None) -> Floats:
    from sklearn.covariance import oas

    if shrinkage is not None and nonnegative(shrinkage, "shrinkage") > 1:
        raise ValueError(f"shrinkage must be from 0 to 1; got {shrinkage!r}")
    correlation, varies = np.eye(samples.shape[1]), samples.max(axis=0) > samples.min(axis=0)
    if varies.sum() > 1:
        scores = samples[:, varies] / abs(samples[:, varies]).max(axis=0)  # so that no square overflows
        scores = (scores - scores.mean(axis=0)) / scores.std(axis=0)
        shrinkage = oas(scores, assume_centered=True)[1] if shrinkage is None else shrinkage
        correlation[np.ix_(varies, varies)] = (1 - float(shrinkage)) * (scores.T @ scores) / len(scores)
        np.fill_diagonal(correlation, 1)
    return correlation


def _codes(table: Any, nodes: Sequence[Any]) -> Ints:
    import pandas as pd

    frame = pd.DataFrame(table.toarray() if sp.issparse(table) else table)
    try:
        codes = np.column_stack([pd.factorize(column)[0].astype(np.int32) for _, column in frame.items()])
    except TypeError as error:
        raise ValueError(f"a category must be hashable, such as a number or a string: {error}") from None
    if codes.min() < 0:
        row, column = divmod(int(codes.argmin()), len(nodes))
        raise ValueError(
            f"X has no value in row {row} for node {nodes[column]!r}; "
            "drop such rows, or fill the gaps with a category of their own"
        )
    return codes
