"""The data rows of a text, as columns."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from submodal._util.arrays import Mask
from submodal.io.rows import HEADER_OR_DATA, Columns, Rows

# Integers that pandas would read although the id rule keeps them as text: 007, -0 and +7.
ODD_INTEGERS = (r"0(?<![\w.]0)(?<![eE][+-]0)\d", r"-0(?![.\d])", r"\+(?<![eE]\+)")
MOST_PADDING = 10  # cells for each character of the file, once short rows are filled up with blanks
RARE = 1 / 20  # a kind of row that is rarer than this does not come first by chance
# Before 3.1, pandas gets the last digits of a float right only if it is asked to.
EXACT_FLOATS = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}


class Table:
    """A column holds strings, or integers where they mean the same. Those in ``floats`` may hold floats."""

    def __init__(self, rows: Rows, floats: Sequence[int] = ()) -> None:
        columns = _parse(rows, floats)
        names = rows.names + [""] * len(columns)
        used = [i for i, cells in enumerate(columns) if names[i] or cells.dtype != object or cells.any()]
        self.rows, self.columns = rows, [columns[i] for i in used]
        self.names = [names[i] for i in used] if rows.names else []

    def __len__(self) -> int:
        return len(self.columns[0])

    def find(self, wanted: Columns) -> list[int]:
        """The positions of columns that are given by name, or by position from 0."""
        return [find_column(self.names or range(len(self.columns)), key) for key in wanted]

    def describe(self) -> str:
        return ", ".join(map(repr, self.names))[:300] if self.names else f"0 to {len(self.columns) - 1}"

    def blank(self, column: int) -> Mask:
        cells = self.columns[column]
        return cells == "" if cells.dtype == object else np.zeros(len(cells), dtype=bool)

    def refuse(self, rows: Mask, complaint: str) -> None:
        """Refuse the first of these rows, if there is one."""
        if rows.any():
            raise self.rows.fault(int(rows.argmax()), complaint)

    def refuse_lone_first_row(self, places: list[int]) -> None:
        """A first row that shares none of these cells may be a header, if nearly all the others share one."""
        if self.rows.unsure and not self.names:
            codes = pd.factorize(np.concatenate([self.columns[place] for place in places]))[0]
            alone = (np.bincount(codes)[codes] == 1).reshape(len(places), -1).all(axis=0)
            if alone[0] and alone.mean() < RARE:
                raise self.rows.fault(0, HEADER_OR_DATA)


def find_column(names: Sequence[object], key: int | str) -> int:
    """A position as it is, or that of a name. Case counts only where two names differ by it."""
    if not isinstance(key, str) and key in range(len(names)):
        return int(key)
    for fold in (str, str.lower):
        with suppress(ValueError):
            return [fold(str(name)) for name in names].index(fold(str(key)))
    raise ValueError(f"there is no column {key!r}; the columns are {list(names[:20])}")


def _parse(rows: Rows, floats: Sequence[int]) -> list[np.ndarray]:
    """The columns. Numbers are far quicker than strings, so they are tried where the sample has them."""
    text, width = "\n".join(rows.lines), max(map(len, [rows.names, *rows.sample]))
    if width > MOST_PADDING and width * len(rows.lines) > MOST_PADDING * len(rows.text):
        raise ValueError(f"a row has {width:,} cells and most have far fewer, so this is no table")
    whole = [i for i in range(width) if all(row[i:] and row[i].isdigit() for row in rows.sample)]
    if whole and any(re.search(pattern, text) for pattern in ODD_INTEGERS):
        whole = []
    kinds = dict.fromkeys(whole, "i") | dict.fromkeys(floats, "if")
    columns = _read_csv(text, rows.delimiter, width, list(kinds))
    numeric = [i for i, kind in kinds.items() if columns[i].dtype.kind in kind]
    return columns if len(numeric) == len(kinds) else _read_csv(text, rows.delimiter, width, numeric)


def _read_csv(text: str, delimiter: str, width: int, inferred: list[int]) -> list[np.ndarray]:
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(width),
            dtype=dict.fromkeys(set(range(width)) - set(inferred), object),
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
            **EXACT_FLOATS,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise ValueError(f"the rows do not form a table ({cause}); check the quotes and delimiters") from None
    return [frame[i].to_numpy() for i in range(width)]
