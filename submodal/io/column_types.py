"""The types of the columns in a table of features: numbers, dates, truth values or text."""

import re
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.classes import tidy
from submodal.io.cells import GROUPED, read_numbers
from submodal.io.spreadsheet import ERRORS

# Among numbers, dates or truth values, these words can only be gaps.
GAPS = frozenset({"na", "nan", "nat", "null", "none", "unknown", "missing", "-", "--", "–", "—", "."})
UNIT = re.compile(r"^(-?)[$€£¥]\s*|\s?[$€£¥%]$")
DATE = re.compile(r"(?:\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2})(?:[T ]\d\d?:.{2,30})?")


def typed(frame: pd.DataFrame, delimiter: str, decimal: str | None, dayfirst: bool | None) -> pd.DataFrame:
    """Each column is typed by its distinct cells. What one says of the decimal mark holds for all."""
    columns = {name: _Column(name, column.to_numpy()) for name, column in frame.items()}
    marks = {next(iter(column.numbers)) for column in columns.values() if len(column.numbers) == 1}
    if decimal is None and len(marks) < 2:  # semicolons are used where the comma is the decimal mark
        decimal = marks.pop() if marks else {",": ".", ";": ","}.get(delimiter)
    values = {name: column.values(decimal, dayfirst) for name, column in columns.items()}
    return pd.DataFrame(values).set_axis(frame.index) if values else frame


class _Column:
    """The distinct cells of a column that are no gaps, and the numbers that they could be."""

    def __init__(self, name: Any, cells: np.ndarray) -> None:
        self.name, (self.codes, distinct) = name, pd.factorize(cells)
        self.texts = [cell.strip() for cell in distinct.tolist()]
        self.filled = [cell[-1:].isdigit() or not _is_gap(cell) for cell in self.texts]
        self.cells = list(compress(self.texts, self.filled))
        self.numbers = _readings(self.cells)

    def values(self, decimal: str | None, dayfirst: bool | None) -> pd.Series:
        if not self.cells:
            return self._spread(pd.Series([], dtype=float))
        if self.numbers:
            return self._spread(pd.Series(self._chosen(decimal)))
        if all(cell.lower() in ("true", "false") for cell in self.cells):
            kind = bool if all(self.filled) else "boolean"
            return self._spread(pd.Series([cell.lower() == "true" for cell in self.cells], dtype=kind))
        if all(map(DATE.fullmatch, self.cells)) and (dates := self._dates(dayfirst)) is not None:
            return self._spread(dates)
        return (
            pd.Series([None if cell in ERRORS else tidy(cell) for cell in self.texts])
            .take(self.codes)
            .reset_index(drop=True)
        )

    def _spread(self, values: pd.Series) -> pd.Series:
        return values.set_axis(np.flatnonzero(self.filled)).reindex(self.codes).reset_index(drop=True)

    def _chosen(self, decimal: str | None) -> np.ndarray:
        point, comma = self.numbers.get("."), self.numbers.get(",")
        if point is None or comma is None or point is comma:
            return comma if point is None else point
        if decimal is None and any("," in cell for cell in self.cells):
            raise ValueError(
                f"in column {self.name!r}, the comma in {next(c for c in self.cells if ',' in c)} may mark "
                'decimals or thousands; pass decimal="," or decimal="."'
            )
        return comma if decimal == "," else point

    def _dates(self, dayfirst: bool | None) -> pd.Series | None:
        """None if these are no dates after all."""
        cells, found = pd.Series(self.cells), []
        parts = cells.str.extract(r"(\d+)([-/.])(\d+)").drop(columns=1).astype(int)
        if (parts[0] > 31).all():
            orders = [False]
        elif dayfirst is not None:
            orders = [dayfirst]
        else:  # nobody writes the month first with points
            orders = list(
                compress(
                    [True, False], [parts[2].max() <= 12, parts[0].max() <= 12 and "." not in cells[0][:3]]
                )
            )
        for order in orders:
            found.append(pd.to_datetime(cells, format="mixed", dayfirst=order, errors="coerce", utc=True))
        if len(found) == 2 and not found[0].equals(found[1]):
            raise ValueError(
                f"in column {self.name!r}, {cells[found[0] != found[1]].iloc[0]} may have the day or the "
                "month first; pass dayfirst=True or dayfirst=False"
            )
        return found[0].dt.tz_localize(None) if found and found[0].notna().all() else None


def _is_gap(cell: str) -> bool:
    return tidy(cell) is None or cell.lower() in GAPS or cell in ERRORS


def _readings(cells: list[str]) -> dict[str, np.ndarray]:
    """The numbers under each decimal mark that fits. Codes such as 007 are no numbers."""
    joined = "\n" + "\n".join(cells)
    if re.search(r"\n0\d|_", joined):
        return {}
    for kind in (np.int64, np.float64):  # the usual cases, quickly
        with suppress(ValueError, OverflowError):
            numbers = np.array(cells, dtype=object).astype(kind)
            if kind is np.int64:
                return {".": numbers, ",": numbers}
            if not all(map(GROUPED[","].fullmatch, cells)):
                return {".": numbers}
    plain = [UNIT.sub(r"\1", cell).replace("−", "-") for cell in cells]
    return {mark: np.array(numbers) for mark, numbers in read_numbers(plain).items()}
