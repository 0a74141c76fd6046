"""A raw data frame as a matrix of numbers, with a record of how each column was treated."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from submodal._inputs.classes import PERHAPS_NO_ANSWER, tidy
from submodal._util.display import brief, progress
from submodal.features.cells import distinct
from submodal.features.columns import CODERS, Coder
from submodal.features.kinds import GAP_MARKS, IGNORE, kind_of
from submodal.features.matrix import check_shape

DENSE_WIDTH = 128  # a matrix that is no wider is always dense
TELLING_ROWS = 20  # fewer new rows may all be odd by chance
ANSWERS = frozenset({"label", "labels", "class", "target", "y"})  # usual names for the column of classes


class Column(NamedTuple):
    name: str
    kind: str
    note: str
    coder: Coder | None


@dataclass(frozen=True, eq=False)
class Table:
    """Columns are known by their names as strings."""

    columns: list[Column]

    @classmethod
    def fit(cls, frame: pd.DataFrame, kinds: Mapping[Hashable, str] | None = None) -> Self:
        """``kinds`` overrides the treatment of the columns that it names."""
        check_shape(*frame.shape)
        named = _by_name(frame)
        chosen = _read_kinds({} if kinds is None else kinds, list(named))
        columns = [_fit(name, named[name], chosen.get(name)) for name in progress("columns", list(named))]
        if not any(column.coder for column in columns):
            found = "".join(f"; {column.name!r} is ignored ({column.note})" for column in columns[:5])
            raise ValueError(
                f"no column tells the rows apart{found}. To use one of ids, give its kind in columns="
            )
        return cls(columns)

    def transform(self, frame: pd.DataFrame) -> Any:
        """A dense matrix, or a sparse one if categories would leave most of a dense one empty."""
        named, parts = _by_name(frame), []
        if absent := [column.name for column in self.columns if column.coder and column.name not in named]:
            raise ValueError(f"the new rows lack the columns {brief(absent)}")
        for name, kind, _, coder in self.columns:
            if coder:
                _count_gaps(named[name], kind, coder)
                _refuse_foreign(named[name], coder)
                parts.append(coder.code(named[name]).astype(np.float32))
        filled = sum(1 if sp.issparse(part) else part.shape[1] for part in parts)
        if sum(part.shape[1] for part in parts) > max(4 * filled, DENSE_WIDTH):
            return sp.hstack([sp.csr_array(part) for part in parts], format="csr")
        return np.hstack([part.toarray() if sp.issparse(part) else part for part in parts])

    def report(self) -> pd.DataFrame:
        rows = [column[:3] for column in self.columns]
        return pd.DataFrame(rows, columns=["column", "kind", "note"]).set_index("column")

    def dump(self) -> list[dict[str, Any]]:
        return [
            {**column._asdict(), "coder": column.coder and column.coder.dump()} for column in self.columns
        ]

    @classmethod
    def load(cls, entries: list[dict[str, Any]]) -> Self:
        coders = [entry["coder"] and CODERS[entry["kind"]].load(entry["coder"]) for entry in entries]
        return cls(
            [Column(**{**entry, "coder": coder}) for entry, coder in zip(entries, coders, strict=True)]
        )


def _fit(name: str, column: pd.Series, chosen: str | None) -> Column:
    kind, note = kind_of(column) if chosen is None else (chosen, "as asked")
    if kind == IGNORE:
        return Column(name, kind, note, None)
    if (coder := CODERS[kind].fit(column)) is None:
        if len(values := distinct(column)) > 1 and chosen:
            raise _unreadable(column, kind, values)
        return Column(name, IGNORE, "nothing in common" if len(values) > 1 else "constant", None)
    gaps = _count_gaps(column, kind, coder)
    if chosen is None and name.casefold() in ANSWERS and 2 * gaps > len(column):
        raise ValueError(
            f"column {name!r} is mostly blank, and seems to hold the labels so far. Drop it; or if it "
            "is a feature, rename it or give its kind in columns="
        )
    return Column(name, kind, ", ".join(filter(None, [note, f"{gaps:,} missing" if gaps else ""])), coder)


def _count_gaps(column: pd.Series, kind: str, coder: Coder) -> int:
    """A few different cells that cannot be read are marks of gaps. More are refused."""
    gaps = coder.gaps(column)
    if gaps.any() and len(strays := distinct(column[gaps])) > GAP_MARKS:
        raise _unreadable(column, kind, strays)
    return int(gaps.sum())


def _refuse_foreign(column: pd.Series, coder: Coder) -> None:
    values = coder.foreign(column) if len(column) >= TELLING_ROWS else []
    if any(tidy(value) and value not in PERHAPS_NO_ANSWER for value in values):
        raise ValueError(
            f"column {column.name!r} of the new rows holds only {brief(values)}, unlike the first rows. "
            "Write it as they did, or leave it blank"
        )


def _unreadable(column: pd.Series, kind: str, strays: list[str]) -> ValueError:
    advice = "; convert it with pandas.to_datetime" if kind == "date" else ""
    return ValueError(f"column {column.name!r} is read as a {kind}, but holds {brief(strays)}{advice}")


def _by_name(frame: pd.DataFrame) -> dict[str, pd.Series]:
    named: dict[str, pd.Series] = {}
    for name, column in frame.items():
        if named.setdefault(str(name), column) is not column:
            raise ValueError(f"two columns are named {name!r}; rename or drop one")
    return named


def _read_kinds(kinds: Mapping[Hashable, str], names: list[str]) -> dict[str, str]:
    choices = [*CODERS, IGNORE]
    if not isinstance(kinds, Mapping):
        raise ValueError(f"columns must map names of columns to one of {choices}; got {brief(kinds)}")
    for name, kind in kinds.items():
        if str(name) not in names:
            raise ValueError(f"columns names {name!r}, which the table lacks; it has {brief(names)}")
        if kind not in choices:
            raise ValueError(f"column {name!r} cannot be treated as {kind!r}; choose from {choices}")
    return {str(name): kind for name, kind in kinds.items()}
