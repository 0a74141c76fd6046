"""Node features as numbers, coded in the same way on every network."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints

NUMERIC, BOOLEAN = 0, 1
NUMERIC_KINDS = ("boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty")


@dataclass(frozen=True, eq=False)
class Attributes:
    """A row for each node. ``arity`` is NUMERIC, BOOLEAN, or the number of levels of a one-hot column."""

    values: sp.csr_array
    arity: Ints

    @classmethod
    def of(cls, values: sp.csr_array, arity: Ints) -> Attributes:
        """With the index types that the kernels are compiled for."""
        values.indices, values.indptr = values.indices.astype(np.int32), values.indptr.astype(np.int64)
        return cls(values, arity)

    @cached_property
    def center(self) -> Floats:
        """What the logistic model subtracts from each column."""
        return np.where(self.arity == BOOLEAN, 0.5, 0.0)


@dataclass(frozen=True, eq=False)
class Encoder:
    """Codes a table from ``read_features``: numbers as (x − shift)/scale, then categories one-hot.

    A column of zeros and ones stays as it is. Any other dense column gets mean 0 and standard
    deviation ½, the spread of a fair boolean. A sparse one is divided by its largest size.
    """

    names: list[Any]
    levels: dict[Any, list[Any]]  # of the categorical columns
    shift: Floats
    scale: Floats
    arity: Ints

    @classmethod
    def fit(cls, table: Any) -> Encoder:
        is_frame = hasattr(table, "columns")
        names = table.columns.tolist() if is_frame else list(range(table.shape[1]))
        levels = _levels(table) if is_frame else {}
        numbers = _numbers(table, [name for name in names if name not in levels])
        shift, scale = np.zeros(numbers.shape[1]), np.zeros(numbers.shape[1])
        if sp.issparse(numbers):
            other = ~np.isin(numbers.data, (0, 1)) & ~np.isnan(numbers.data)
            boolean = np.bincount(numbers.indices[other], minlength=len(scale)) == 0
            np.fmax.at(scale, numbers.indices, np.abs(numbers.data))
        else:
            boolean = ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all(axis=0)
            if len(varied := np.flatnonzero(~boolean)):
                unit = np.nanmax(np.abs(numbers[:, varied]), axis=0)  # so that no square overflows
                part = numbers[:, varied] / unit
                constant = np.nanmin(part, axis=0) == np.nanmax(part, axis=0)
                shift[varied] = unit * np.nanmean(part, axis=0)
                scale[varied] = unit * np.where(constant, 1, 2 * np.nanstd(part, axis=0))
        counts = [len(values) for values in levels.values()]
        arity = np.r_[np.where(boolean, BOOLEAN, NUMERIC), np.repeat(counts, counts)].astype(np.int64)
        return cls(names, levels, shift, np.where(boolean | (scale == 0), 1.0, scale), arity)

    def __call__(self, table: Any) -> Attributes:
        """A missing number becomes the mean, a missing boolean ½, and a missing or new level no level."""
        table = self._matched(table)
        numbers = _numbers(table, [name for name in self.names if name not in self.levels])
        if self.shift.any():
            numbers = (numbers.toarray() if sp.issparse(numbers) else numbers) - self.shift
        values = sp.csr_array(numbers, copy=True)
        stand_in = np.where(self.arity[values.indices] == BOOLEAN, 0.5, 0.0)
        values.data = np.where(np.isnan(values.data), stand_in, values.data / self.scale[values.indices])
        if self.levels:
            blocks = [_one_hot(table[name].tolist(), levels) for name, levels in self.levels.items()]
            values = sp.hstack([values, *blocks], format="csr")
        return Attributes.of(values, self.arity)

    def _matched(self, table: Any) -> Any:
        if hasattr(table, "columns") and set(self.names) <= set(table.columns):
            return table
        unnamed = list(range(table.shape[1]))
        given = table.columns.tolist() if hasattr(table, "columns") else unnamed
        if len(given) != len(self.names) or unnamed not in (given, self.names):
            raise ValueError(
                f"the model was fitted on {len(self.names)} features {self.names[:8]}, "
                f"but features has {len(given)}: {given[:8]}"
            )
        if self.levels or hasattr(table, "columns"):
            import pandas as pd

            return pd.DataFrame(table).set_axis(self.names, axis=1)
        return table


def _levels(frame: Any) -> dict[Any, list[Any]]:
    from pandas.api.types import infer_dtype

    levels = {}
    for name, column in frame.items():
        if column.dtype.kind not in "biufmM" and infer_dtype(column) not in NUMERIC_KINDS:
            try:
                levels[name] = list(dict.fromkeys(column.dropna().tolist()))
            except TypeError:
                raise ValueError(f"feature {name!r} must hold one number or category for each node") from None
    return levels


def _numbers(table: Any, names: list[Any]) -> Any:
    if hasattr(table, "columns"):
        frame, table = table, np.empty((len(table), len(names)))
        for place, name in enumerate(names):
            column = frame[name]
            if column.dtype.kind in "mM":
                column = column.dt.as_unit("ms").astype("int64").where(column.notna())
            try:
                table[:, place] = column.to_numpy(dtype=float, na_value=np.nan)
            except (TypeError, ValueError) as error:
                raise ValueError(f"feature {name!r} must be numeric, as in training: {error}") from None
    if np.isinf(table.data if sp.issparse(table) else table).any():
        entries = sp.coo_array(table)
        name = names[entries.col[np.isinf(entries.data)][0]]
        raise ValueError(f"feature {name!r} has an infinite value; use NaN for a missing one")
    return table


def _one_hot(values: list[Any], levels: list[Any]) -> sp.csr_array:
    place_of = {level: place for place, level in enumerate(levels)}
    places = np.array([place_of.get(value, -1) for value in values], dtype=np.int64)
    rows = np.flatnonzero(places >= 0)
    return sp.csr_array((np.ones(len(rows)), (rows, places[rows])), shape=(len(values), len(levels)))
