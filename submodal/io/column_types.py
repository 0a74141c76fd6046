"""The types of the columns in a table of features: numbers, dates, truth values or text."""

import re
import unicodedata
from contextlib import suppress
from itertools import compress, filterfalse, islice
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.classes import tidy
from submodal._inputs.written import (
    ERRORS,
    GROUPED,
    is_number,
    read_numbers,
)
from submodal.io.spreadsheet import MONTH

# Among numbers, dates or truth values, these words can only be gaps.
GAPS = frozenset({"na", "nan", "nat", "null", "none", "unknown", "missing", "-", "--", "–", "—", "."})
UNIT = re.compile(r"^(-?)[$€£¥]\s*|\s?[$€£¥%]$")
NEGATIVE = re.compile(r"\((.+)\)|(.+)-|−(.+)")  # as accountants and typesetters write it
CLOCK = r"(?:[T ]\d\d?:.{2,30})?"
DATE = re.compile(rf"(?:\d{{4}}([-/])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}){CLOCK}")
WORDED_DATE = re.compile(rf"(?i)(?:\d\d?[ -]{MONTH}[ -](?:\d\d){{1,2}}|{MONTH} \d\d?,? \d{{4}}){CLOCK}")
FEW_NUMBERS = 3  # beside no more different numbers than this, a word may well be one more category


def typed(frame: pd.DataFrame, delimiter: str, decimal: str | None, dayfirst: bool | None) -> pd.DataFrame:
    """Each column is typed by its distinct cells. What one says of the decimal mark holds for all."""
    cells = {name: column.to_numpy() for name, column in frame.items()}
    floats = {name: found for name in cells if (found := _plain_floats(cells[name])) is not None}
    columns = {name: _Column(name, cells[name]) for name in cells if name not in floats}
    marks = {next(iter(column.numbers)) for column in columns.values() if len(column.numbers) == 1}
    marks |= {"."} if floats else set()
    if decimal is None and len(marks) < 2:  # semicolons are used where the comma is the decimal mark
        decimal = marks.pop() if marks else {",": ".", ";": ","}.get(delimiter)
    values = {
        name: floats[name] if name in floats else columns[name].values(decimal, dayfirst) for name in cells
    }
    return pd.DataFrame(values).set_axis(frame.index) if values else frame


def _plain_floats(cells: np.ndarray) -> np.ndarray | None:
    """A column such as an embedding's, which can only be floats and is too varied to read cell by cell."""
    if any(re.fullmatch(r"-?(?:0\.\d+|[1-9]\d*+\.\d{4,})", cell) for cell in cells[:10]):
        with suppress(ValueError):
            return cells.astype(np.float64)
    return None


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
        if (dates := self._dates(dayfirst)) is not None:
            return self._spread(dates)
        self._refuse_stray_word()
        texts = pd.Series([None if cell in ERRORS else tidy(cell) for cell in self.texts])
        return texts.take(self.codes).reset_index(drop=True)

    def _refuse_stray_word(self) -> None:
        """One slip, or a row of units, would turn a column of amounts into as many categories."""
        strays = list(islice(filterfalse(is_number, self.cells), 2))
        once = len(strays) == 1 and np.count_nonzero(self.codes == self.texts.index(strays[0])) == 1
        if once and len(self.cells) - 1 > FEW_NUMBERS and _readings([*filter(is_number, self.cells)]):
            raise ValueError(
                f"column {self.name!r} has {strays[0][:40]!r} among its numbers; correct it or leave it blank"
            )

    def _spread(self, values: pd.Series) -> pd.Series:
        return values.set_axis(np.flatnonzero(self.filled)).reindex(self.codes).reset_index(drop=True)

    def _chosen(self, decimal: str | None) -> np.ndarray:
        point, comma = self.numbers.get("."), self.numbers.get(",")
        if point is None or comma is None or point is comma:
            return next(iter(self.numbers.values()))
        if decimal is None and any("," in cell for cell in self.cells):
            raise ValueError(
                f"in column {self.name!r}, the comma in {next(c for c in self.cells if ',' in c)} may mark "
                'decimals or thousands; pass decimal="," or decimal="."'
            )
        return comma if decimal == "," else point

    def _dates(self, dayfirst: bool | None) -> pd.Series | None:
        """None if these are no dates."""
        cells, orders = pd.Series(self.cells, dtype=object), [False]
        if all(map(DATE.fullmatch, self.cells)):
            one, two = cells.str.extract(r"(\d+).(\d+)").astype(int).max()
            if one <= 31:  # so the year is last. Nobody writes the month first with points
                fit = {True: two <= 12, False: one <= 12 and "." not in cells[0][:3]}
                orders = [
                    order for order in fit if fit[order] and (dayfirst in (None, order) or not fit[not order])
                ]
        elif not all(map(WORDED_DATE.fullmatch, self.cells)):
            return None
        found = [pd.to_datetime(cells, format="mixed", dayfirst=x, errors="coerce", utc=True) for x in orders]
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
    if cells and not read_numbers([_plain(cells[0])]):
        return {}
    return {mark: np.array(numbers) for mark, numbers in read_numbers(list(map(_plain, cells))).items()}


def _plain(cell: str) -> str:
    """A number without its currency or per cent sign, and with a minus in front if it is negative."""
    cell = unicodedata.normalize("NFKC", cell)
    if negative := NEGATIVE.fullmatch(cell):
        cell = f"-{negative[negative.lastindex or 0]}"
    return UNIT.sub(r"\1", cell)
