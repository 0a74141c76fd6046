"""Tables of features."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from submodal._inputs.written import (
    is_number,
    parse_id,
)
from submodal.io import headers
from submodal.io.cells import QUOTED, SAMPLE_ROWS, first_rows, split_row
from submodal.io.column_types import typed
from submodal.io.edge_list import without_attributes
from submodal.io.ids import without_points
from submodal.io.kinds import kind_of
from submodal.io.sheets import PARQUET, read_cells, read_parquet
from submodal.io.spreadsheet import unprotect
from submodal.io.table import Table, split_table
from submodal.io.text import File, reading, suffix


def read_table(
    path: File,
    *,
    id: str | int | None = None,
    text: bool = False,
    sheet: str | int | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """A table with a row for each node, from a CSV, TSV, Excel or Parquet file.

    Columns of numbers, dates and truth values get those types, and gaps become NaN. The last three
    options are as in ``read_graph``.

    Args:
        path: The file, which may be compressed.
        id: The column that names the rows, by name or by position from 0. It becomes the index, by the
            id rule of ``read_graph``. By default it is a column called id or node, or a first one with
            no name, if its values all differ. Otherwise the rows count from 0.
        text: Keep every cell as it is written. The index is the same.
        sheet: The sheet of a workbook, by name or by position from 0, if several are filled.
        decimal: The decimal mark, "." or ",", if the file leaves it unclear.
        dayfirst: Whether 01/02/2024 is in February, if the file leaves it unclear.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "films.csv")
    ...     _ = path.write_text("id;hours;kind\\n007;1,5;spy\\n8;;drama\\n")
    ...     read_table(path).hours.to_dict()
    {'007': 1.5, 8: nan}
    """
    with reading(path):
        if decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ","; got {decimal!r}')
        if suffix(path) in PARQUET:
            frame = _indexed(read_parquet(path), id)
            return frame.astype(str).where(frame.notna(), "") if text else frame
        content, delimiter, _ = read_cells(path, encoding, delimiter, None, sheet)
        table = _split(path, content, delimiter, header)
        _check_rows(table)
        cells = [column if column.dtype == object else column.astype(str) for column in table.columns]
        frame = pd.DataFrame(dict(enumerate(cells)), dtype=object)
        frame = _indexed(frame.set_axis(table.names, axis=1) if table.names else frame, id)
        return frame if text else typed(frame, table.delimiter, decimal, dayfirst)


def table_kind(
    path: File,
    *,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> str:
    """Which reader a table is for: "edges" means ``read_graph``, and "features" ``read_table``.

    An adjacency matrix counts as edges. A table that could be either is refused.
    """
    with reading(path):
        content, delimiter, _ = read_cells(path, encoding, delimiter, None, sheet)
        if _heads_sentences(path, content):
            return "features"
        table = split_table(without_attributes(content, None), delimiter, header, "#%")
        if (kind := kind_of(table)) == "edges" and not table.names and len(table.columns) > 3:
            kind = "features" if len(table.columns) > 4 else "edges" if content.startswith("%") else None
        if kind is None:
            raise ValueError("its first two columns may be features of the rows, or the two ends of edges")
        return "features" if kind == "features" else "edges"


def _split(path: File, content: str, delimiter: str | None, header: bool | None) -> Table:
    """The cells. Here # may well start an id, so only the lines above the table can be comments."""
    content = re.sub(r"\A(?:\s*\"?[#%][ #%].*\n)+", lambda notes: "\n" * notes[0].count("\n"), content)
    delimiter = delimiter or ("\t" if _heads_sentences(path, content) and "\t" not in content else None)
    if header is None:
        guess = split_table(content, delimiter, None, "")
        if guess.names or not _has_header(first := split_table(content, delimiter, True, "")):
            return guess
        return first
    return split_table(content, delimiter, header, "")


def _heads_sentences(path: File, content: str) -> bool:
    """Whether this is one column of text, in a CSV file: a lone word, above lines with spaces."""
    rows = [re.sub(QUOTED, "x", row[0]) for row in first_rows(content)]
    undivided = not any(re.search(r"[,\t]", row) for row in rows) and not all(";" in row for row in rows[-3:])
    lone = bool(rows) and rows[0].isidentifier() and not all(map(is_number, rows[-1].split()))
    return suffix(path) in (".csv", ".tsv") and undivided and lone


def _has_header(table: Table) -> bool:
    """Most tables of features have a header. A first row is data if it looks like the rows below it."""
    columns = [list(map(str, column[:SAMPLE_ROWS])) for column in table.columns]
    if any(headers.above_numbers(table.names, list(map(list, zip(*columns, strict=True))))):
        return True
    numbers = [name for name in table.names if is_number(name)]
    if len(numbers) > 1 and all(map(str.isdecimal, numbers)) and set(np.diff(list(map(int, numbers)))) == {1}:
        return not all(str(cell).isdecimal() for cell in table.columns[-1][:1000]) or len(numbers) > 4
    return not numbers and not any(
        name in cells for name, cells in zip(table.names, columns, strict=True) if name
    )


def _check_rows(table: Table) -> None:
    """Refuse what is no row of the table: a note or total below it, or cells beyond its last column."""
    if not len(table):
        raise ValueError("the file has a header and no rows")
    if twice := [name for name, count in Counter(table.names).items() if name and count > 1]:
        raise ValueError(f"two columns are called {twice[0]!r}; rename one, or pass header=False")
    for place, name in enumerate(table.names):
        if place and not name:
            table.refuse(
                ~table.blank(place), f"its column {place + 1} has no name; name it, or check the quotes"
            )
    last = table.text.rstrip("\n").rpartition("\n")[2]
    lone = sum(column[-1] != "" for column in table.columns) == 1 and len(table.columns) > 2
    short = '"' not in last and len(split_row(last, table.delimiter)) < len(table.columns)
    if lone or short or re.fullmatch(r"(?i)(grand )?totals?:?|sum", str(table.columns[0][-1])):
        raise table.fault(len(table) - 1, "it is a note or a total, or the file is cut short; remove it")


def _indexed(frame: pd.DataFrame, id: str | int | None) -> pd.DataFrame:
    names = [str(name).lower() for name in frame.columns]
    if id is None:
        places = [names.index(name) for name in ("node", "id", "", "unnamed: 0") if name in names]
    elif not (places := [i for i, name in enumerate(names) if id == i or str(id).lower() == name]):
        raise ValueError(f"there is no column {id!r}; the columns are {list(frame.columns)[:20]}")
    if not places:
        return frame
    column = frame.iloc[:, places[0]]
    cells = without_points(column.astype(str).where(column.notna(), "").to_numpy(dtype=object)).tolist()
    ids = [parse_id(unprotect(cell) if names[places[0]] == "node" else cell) for cell in cells]
    if faults := [node for node, count in Counter(ids).items() if count > 1 or node == ""]:
        if id is None:
            return frame
        raise ValueError(
            f"the id {faults[0]!r} is {'blank' if faults[0] == '' else 'repeated'}; each row needs its own"
        )
    others = [place for place in range(len(names)) if place != places[0]]
    return frame.iloc[:, others].set_axis(pd.Index(ids, name=frame.columns[places[0]] or None))
