"""The coding of node features, which is the same on every network."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.frames import is_frame
from submodal._util.arrays import Floats, Ints
from submodal.features.projection import DIMENSIONS
from submodal.relational.data.attributes import BOOLEAN, NUMERIC

if TYPE_CHECKING:
    from submodal.features.table import Table

SPREAD = 0.5  # the standard deviation of a fair boolean, which numbers are given too


@dataclass(frozen=True, eq=False)
class Encoder:
    """Codes what ``read_features`` gives, as (x − shift)/scale.

    A column of zeros and ones stays as it is, and so does a wide matrix of mostly zeros, such as word counts.
    Any other dense column is standardised, and a sparse one is divided by its largest size.

    Attributes:
        table: Turns a frame into numbers first, if it holds categories, dates or text.
        levels: A version 1 learner has no ``table``, but lists each categorical column's levels here.
    """

    names: list[Any]
    shift: Floats
    scale: Floats
    arity: Ints
    table: Table | None
    levels: dict[Any, list[Any]]

    @classmethod
    def fit(cls, given: Any) -> Encoder:
        names = given.columns.tolist() if is_frame(given) else list(range(given.shape[1]))
        if is_frame(given) and any(dtype.kind not in "biuf" for dtype in given.dtypes):
            table, arity = _fit_table(given)
            return cls(
                names, np.zeros(len(arity)), np.where(arity == NUMERIC, 1 / SPREAD, 1), arity, table, {}
            )
        numbers = _numbers(given, names)
        shift, scale, wide = np.zeros(len(names)), np.zeros(len(names)), len(names) > DIMENSIONS
        if sp.issparse(numbers) or (wide and np.count_nonzero(numbers) < numbers.size / 2):
            numbers = sp.csr_array(numbers)
            other = ~np.isin(numbers.data, (0, 1)) & ~np.isnan(numbers.data)
            boolean = np.bincount(numbers.indices[other], minlength=len(scale)) == 0
            if not wide:
                np.fmax.at(scale, numbers.indices, np.abs(numbers.data))
        else:
            boolean = ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all(axis=0)
            if len(varied := np.flatnonzero(~boolean)):
                unit = np.nanmax(np.abs(numbers[:, varied]), axis=0)  # so that no square overflows
                part = numbers[:, varied] / unit
                constant = np.nanmin(part, axis=0) == np.nanmax(part, axis=0)
                shift[varied] = unit * np.nanmean(part, axis=0)
                scale[varied] = unit * np.where(constant, 1, np.nanstd(part, axis=0) / SPREAD)
        scale[boolean | (scale == 0)] = 1
        return cls(names, shift, scale, np.where(boolean, BOOLEAN, NUMERIC), None, {})

    def __call__(self, given: Any) -> sp.csr_array:
        """A missing number becomes the mean, and a missing boolean ½."""
        given = self._matched(given)
        if self.table:
            numbers = self.table.transform(given)
        else:
            numbers = _numbers(given, [name for name in self.names if name not in self.levels])
        if self.shift.any():
            numbers = (numbers.toarray() if sp.issparse(numbers) else numbers) - self.shift
        values = sp.csr_array(numbers, dtype=float, copy=True)
        stand_in = np.where(self.arity[values.indices] == BOOLEAN, 0.5, 0.0)
        values.data = np.where(np.isnan(values.data), stand_in, values.data / self.scale[values.indices])
        blocks = [_one_hot(given[name].tolist(), levels) for name, levels in self.levels.items()]
        return sp.hstack([values, *blocks], format="csr") if blocks else values

    def _matched(self, given: Any) -> Any:
        """The columns by name, or by position if either side has no names."""
        if is_frame(given) and set(self.names) <= set(given.columns):
            return given
        unnamed = list(range(given.shape[1]))
        names = given.columns.tolist() if is_frame(given) else unnamed
        if len(names) != len(self.names) or unnamed not in (names, self.names):
            raise ValueError(
                f"the model was fitted on {len(self.names)} features {self.names[:8]}, "
                f"but features has {len(names)}: {names[:8]}"
            )
        if self.table or self.levels or is_frame(given):
            import pandas as pd

            return pd.DataFrame(given).set_axis(self.names, axis=1)
        return given


def _fit_table(frame: Any) -> tuple[Table, Ints]:
    """The table, and the arity of each column that it makes."""
    from submodal.features.table import Table

    table, first, arity = Table.fit(frame), frame[:1].rename(columns=str), []
    for name, kind, _, coder in table.columns:
        width = coder.code(first[name]).shape[1] if coder else 0
        arity += [width if kind == "category" else NUMERIC] * width
    return table, np.array(arity, dtype=np.int64)


def _numbers(given: Any, names: list[Any]) -> Any:
    if is_frame(given):
        frame, given = given, np.empty((len(given), len(names)))
        for place, name in enumerate(names):
            column = frame[name]
            if column.dtype.kind in "mM":  # as a version 1 learner coded them
                column = column.dt.as_unit("ms").astype("int64").where(column.notna())
            try:
                given[:, place] = column.to_numpy(dtype=float, na_value=np.nan)
            except (TypeError, ValueError) as error:
                raise ValueError(f"feature {name!r} must be numeric, as in training: {error}") from None
    if np.isinf(given.data if sp.issparse(given) else given).any():
        entries = sp.coo_array(given)
        name = names[entries.col[np.isinf(entries.data)][0]]
        raise ValueError(f"feature {name!r} has an infinite value; use NaN for a missing one")
    return given


def _one_hot(values: list[Any], levels: list[Any]) -> sp.csr_array:
    place_of = {level: place for place, level in enumerate(levels)}
    places = np.array([place_of.get(value, -1) for value in values], dtype=np.int64)
    rows = np.flatnonzero(places >= 0)
    return sp.csr_array((np.ones(len(rows)), (rows, places[rows])), shape=(len(values), len(levels)))
