"""Delimited text as columns of cells."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from submodal._inputs.columns import WEIGHT, named_ends
from submodal._inputs.written import (
    is_number,
)
from submodal._util.arrays import Mask
from submodal.io import headers
from submodal.io.cells import ROW, clean, first_rows, split_row

# Integers that pandas would read although the id rule keeps them as text: 007, -0 and +7.
ODD_INTEGERS = (r"0(?<![\w.]0)(?<![eE][+-]0)\d", r"-0(?![.\d])", r"\+(?<![eE]\+)")
MOST_PADDING = 10  # cells for each character of the file, once short rows are filled up with blanks
# Before 3.1, pandas gets the last digits of a float right only if it is asked to.
EXACT_FLOATS = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}


@dataclass(frozen=True)
class Table:
    """The data rows of a file. A column holds strings, or numbers where they mean the same."""

    names: list[str]  # empty if there is no header
    columns: list[np.ndarray]
    delimiter: str
    text: str  # the file with all but these rows left blank
    unsure: bool  # whether the first row was taken for data only because nothing marks it as a header

    def __len__(self) -> int:
        return len(self.columns[0])

    def find(self, wanted: Sequence[int | str]) -> list[int]:
        """The positions of columns that are given by name, or by position from 0."""
        places: dict[int | str, int] = {name.lower(): i for i, name in reversed([*enumerate(self.names)])}
        places |= {i: i for i in range(len(self.columns))} | {
            name: self.names.index(name) for name in self.names
        }
        try:
            return [places[key if key in places else str(key).lower()] for key in wanted]
        except KeyError as error:
            raise ValueError(f"there is no column {error}; the columns are {self.describe()}") from None

    def describe(self) -> str:
        return ", ".join(map(repr, self.names))[:300] if self.names else f"0 to {len(self.columns) - 1}"

    def blank(self, column: int) -> Mask:
        cells = self.columns[column]
        return cells == "" if cells.dtype == object else np.zeros(len(cells), dtype=bool)

    def refuse(self, rows: Mask, complaint: str) -> None:
        """Refuse the first of these rows, if there is one."""
        if rows.any():
            raise self.fault(int(rows.argmax()), complaint)

    def fault(self, row: int, complaint: str) -> ValueError:
        found = next(islice(ROW.finditer(self.text), row, None), None)
        line = self.text.count("\n", 0, found.start() if found else None) + 1
        cells = [str(column[row])[:40] for column in self.columns if column[row] != ""]
        return ValueError(f"line {line} reads as {cells[:6]}: {complaint}")

    def doubt(self, meaning: str) -> ValueError:
        """The refusal of a first row that is as likely to be a header as data."""
        return self.fault(0, f"it may be data or a header that {meaning}; pass header=True or header=False")


def split_table(
    original: str,
    delimiter: str | None,
    header: bool | None,
    comments: str | None,
    wanted: Sequence[int | str] = (),
    *,
    weighted: bool = False,
) -> Table:
    """Split text into columns, without its comments, blank rows, titles and header.

    ``weighted`` allows a third and last column to come as floats, unless its name says otherwise.
    """
    text, delimiter = clean(original, comments, delimiter)
    if not (lines := first_rows(text)):
        raise ValueError("the file has no data")
    sample = [split_row(line[0], delimiter) for line in lines]
    header = True if header is None and any(isinstance(column, str) for column in wanted) else header
    gaps = [text.endswith("\n\n", 0, line.start()) for line in lines]
    start = 0 if header is False else headers.count_titles(sample, gaps, bool(header))
    top, first, width = lines[start], sample[start], max(map(len, sample[start:]))
    below = [row for row in sample[start + 1 :] if row != first]  # joined files repeat their header
    if header is None and not is_number(first[0]):
        rest = f"{text[top.end() :]}\n".replace(f"\n{top[0]}\n", "\n")
        header = headers.is_header(first, below, lambda cell: _has_cell(rest, cell, delimiter))
    skipped = text.count("\n", 0, top.start())
    if header:
        text = "\n" * (skipped + top[0].count("\n")) + text[top.end() :].replace(f"\n{top[0]}\n", "\n\n")
        numbered = len(first) == width - 1 and [row[0] for row in below[:2]] == ["1", "2"]
        names = [""] * numbered + first  # R gives its row numbers no place in the header
    else:
        text, below = "\n" * skipped + text[top.start() :], sample[start:]
        above = original.split("\n", skipped)[skipped - 1] if skipped else ""  # SNAP's header is a comment
        names = split_row(above.lstrip("#% "), delimiter)
        names = names if len(names) == width and named_ends(names) == [0, 1] else []
    weighted = weighted and not wanted and len(first) == width == 3
    floats = [2] if weighted and (is_number(first[2]) or first[2].lower() in WEIGHT) else []
    columns, padded = _parse(text, delimiter, width, below, floats), names + [""] * width
    used = [i for i, cells in enumerate(columns) if padded[i] or cells.dtype != object or cells.any()]
    return Table(
        [padded[i] for i in used if names], [columns[i] for i in used], delimiter, text, header is None
    )


def _has_cell(text: str, cell: str, delimiter: str) -> bool:
    """Whether this cell is anywhere in the text. The pattern starts with it, which makes the search quick."""
    cell, mark = re.escape(cell), re.escape(delimiter)
    return re.search(rf'{cell}(?<=[\s"{mark}]{cell}) *[\n\t"{mark}]', text) is not None


def _parse(
    text: str, delimiter: str, width: int, sample: list[list[str]], floats: list[int]
) -> list[np.ndarray]:
    """The columns. Numbers are far quicker than strings, so they are tried where the sample has them."""
    if width > MOST_PADDING and width * text.count("\n") > MOST_PADDING * len(text):
        raise ValueError(f"a row has {width:,} cells and most have far fewer, so this is no table")
    whole = [i for i in range(width) if all(row[i:] and row[i].isdigit() for row in sample)]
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


read_table = split_table  # until the command line has moved
