"""Delimited text as columns of cells."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from submodal._util.arrays import Mask
from submodal.io import headers
from submodal.io.text import clean, first_lines, is_number, split_line

# Integers that pandas would read although the id rule keeps them as text: 007, -0 and +7.
ODD_INTEGERS = (r"0(?<![\w.]0)(?<![eE][+-]0)\d", r"-0(?![.\d])", r"\+(?<![eE]\+)")
# Before 3.1, pandas gets the last digits of a float right only if it is asked to.
EXACT_FLOATS = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}


@dataclass(frozen=True)
class Table:
    """The data rows of a file. A column holds strings, or numbers where they mean the same."""

    names: list[str]  # empty if there is no header
    columns: list[np.ndarray]
    delimiter: str
    text: str  # each row is a line that is not blank, from the first row of data on
    rows: np.ndarray  # which of those lines are in the columns

    def line(self, row: int) -> int:
        """The number of a row's line in the file."""
        lines = re.finditer(r'(?:"[^"]*"|.)+', self.text)
        found = next(islice(lines, int(self.rows[row]), None), None)
        return self.text.count("\n", 0, found.start() if found else None) + 1

    def find(self, wanted: Sequence[int | str]) -> list[int]:
        """The positions of columns that are given by name, or by position from 0."""
        names, places = [name.lower() for name in self.names], []
        for column in wanted:
            if isinstance(column, str) and column.lower() in names:
                places.append(names.index(column.lower()))
            elif column in range(len(self.columns)):
                places.append(int(column))
            else:
                raise ValueError(f"there is no column {column!r}; the columns are {self.describe()}")
        return places

    def describe(self) -> str:
        return ", ".join(map(repr, self.names)) if self.names else f"0 to {len(self.columns) - 1}"

    def blank(self, column: int) -> Mask:
        cells = self.columns[column]
        return cells == "" if cells.dtype == object else np.zeros(len(cells), dtype=bool)

    def refuse(self, rows: Mask, complaint: str) -> None:
        """Refuse the first of these rows, if there is one."""
        if rows.any():
            row = int(rows.argmax())
            raise ValueError(f"{self._quote(row)}: {complaint}")

    def doubt(self, meaning: str) -> ValueError:
        """The refusal of a first row that is as likely to be a header as data."""
        return ValueError(
            f"{self._quote(0)}, which may be data or a header that {meaning}; "
            "pass header=True or header=False"
        )

    def _quote(self, row: int) -> str:
        cells = [str(column[row])[:40] for column in self.columns if column[row] != ""]
        return f"line {self.line(row)} reads as {cells[:6]}"


def read_table(
    text: str,
    delimiter: str | None,
    header: bool | None,
    comments: str,
    wanted: Sequence[int | str] = (),
    *,
    weighted: bool = False,
) -> Table:
    """Split text into columns, without its comments, blank rows, titles and header.

    ``weighted`` allows a third and last column to come as floats, unless its name says otherwise.
    """
    text, delimiter = clean(text, comments, delimiter)
    lines = first_lines(text)
    if not lines:
        raise ValueError("the file has no data")
    sample = [split_line(line[0], delimiter) for line in lines]
    gaps = [text.endswith("\n\n", 0, line.start()) for line in lines]
    start = 0 if header is False else headers.count_titles(sample, gaps)
    first, width = sample[start], max(map(len, sample[start:]))
    if header is None and any(isinstance(column, str) for column in wanted):
        header = True

    weighted = weighted and not wanted and len(first) == width == 3
    floats = [2] if weighted and (is_number(first[2]) or first[2].lower() in headers.WEIGHT) else []

    def from_position(position: int) -> str:
        return "\n" * text.count("\n", 0, position) + text[position:]

    if header or (header is None and not is_number(first[0])):  # the row is judged by those below it
        body = from_position(lines[start].end())
        columns = _parse(body, delimiter, width, sample[start + 1 :], floats)
        if header or headers.is_header(first, columns):
            return _table(first, columns, delimiter, body, ~headers.repeats(first, columns))
        padded = first + [""] * (width - len(first))
        columns = [_prepend(cell, column) for cell, column in zip(padded, columns, strict=True)]
        body = from_position(lines[start].start())
    else:
        body = from_position(lines[start].start())
        columns = _parse(body, delimiter, width, sample[start:], floats)
    return _table([], columns, delimiter, body, np.ones(len(columns[0]), dtype=bool))


def _table(names: list[str], columns: list[np.ndarray], delimiter: str, text: str, keep: Mask) -> Table:
    """The table without the columns that have neither a name nor a cell."""
    padded = names + [""] * (len(columns) - len(names))
    used = [i for i, cells in enumerate(columns) if padded[i] or cells.dtype != object or cells.any()]
    names = [padded[i] for i in used] if names else []
    return Table(names, [columns[i][keep] for i in used], delimiter, text, np.flatnonzero(keep))


def _prepend(cell: str, column: np.ndarray) -> np.ndarray:
    if column.dtype.kind == "f" and is_number(cell) and "," not in cell:
        return np.append(float(cell), column)
    return np.concatenate([np.array([cell], dtype=object), column])


def _parse(
    text: str, delimiter: str, width: int, sample: list[list[str]], floats: list[int]
) -> list[np.ndarray]:
    """The columns. Numbers are far quicker than strings, so they are tried where the sample has them."""
    whole = [i for i in range(width) if all(len(row) > i and row[i].isdigit() for row in sample)]
    if whole and any(re.search(pattern, text) for pattern in ODD_INTEGERS):
        whole = []
    columns = _read_csv(text, delimiter, width, whole + floats)
    kinds = dict.fromkeys(whole, "i") | dict.fromkeys(floats, "if")
    if all(columns[i].dtype.kind in kind for i, kind in kinds.items()):
        return columns
    return _read_csv(text, delimiter, width, [])


def _read_csv(text: str, delimiter: str, width: int, inferred: list[int]) -> list[np.ndarray]:
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if delimiter == " " else delimiter,
            header=None,
            names=range(width),
            dtype={i: object for i in range(width) if i not in inferred},
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
            **EXACT_FLOATS,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise ValueError(f"the rows do not form a table ({cause}); check the quotes and delimiters") from None
    return [frame[i].to_numpy() for i in range(width)]
