"""Tables of features."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from submodal._inputs.columns import are_names
from submodal._inputs.written import is_number, parse_id
from submodal.io.cells import QUOTED, split_row
from submodal.io.column_types import typed
from submodal.io.ids import without_points
from submodal.io.rows import HEADER_OR_DATA, MOST_TITLES, SAMPLE_ROWS, Rows, above_numbers
from submodal.io.sheets import PARQUET, read_cells, read_parquet
from submodal.io.spreadsheet import unprotect
from submodal.io.table import Table, find_column
from submodal.io.text import File, reading, suffix

NOTES = re.compile(r'(?:\s*"?[#%][ #%].*\n)*')  # # may well start an id, so comments are above the table
LONGEST_NAME = 2  # words. Above a column of texts, a longer first line may be one of them
PROSE = 0.7  # of the lines. If more of them hold a comma, commas divide the cells
YEAR = re.compile(r"(19|20)\d\d")
LONG_FLOAT = re.compile(r"-?(?:0\.\d+|[1-9]\d*+\.\d{4,})")  # whose point cannot set thousands apart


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
        rows = _split(path, content, delimiter, header)
        table = Table(rows, floats=[] if text else _floats(rows, id))
        _check_rows(table)
        cells = [x.astype(str).astype(object) if x.dtype.kind == "i" and text else x for x in table.columns]
        frame = pd.DataFrame({i: pd.Series(column, dtype=column.dtype) for i, column in enumerate(cells)})
        frame = _indexed(frame.set_axis(table.names, axis=1) if table.names else frame, id)
        for name in () if text else frame.columns[frame.dtypes == np.dtype(object)]:
            frame[name] = typed(frame[name], rows.delimiter, decimal, dayfirst)
        return frame.copy()  # in one piece


def heads_sentences(path: File, content: str) -> bool:
    """Whether this is one column of text, in a CSV file: lines of any length, or a lone word above them."""
    lines = re.sub(QUOTED, "x", content[:100_000]).split("\n")
    rows = [line for line in lines if line.strip() and not line.startswith("sep=")][:SAMPLE_ROWS] or [""]
    # Where spreadsheets divide cells by semicolons, they put no quotes around a comma.
    commas = [row for row in rows if "," in row]
    in_prose = len(commas) <= PROSE * len(rows[1:]) and not any(re.search(r",[^ ]", row) for row in commas)
    undivided = in_prose and not any("\t" in row for row in rows) and not all(";" in row for row in rows[-3:])
    lone = rows[0].isidentifier() and not all(map(is_number, rows[-1].split()))
    prose = [row.split() for row in rows if row[:1] not in "#%" and not any(map(is_number, row.split()[:2]))]
    ragged = 2 * len(prose) > len(rows) and len({len(row) for row in prose if len(row) > 2}) > 1
    return suffix(path) in (".csv", ".tsv") and undivided and (lone or ragged)


def _split(path: File, content: str, delimiter: str | None, header: bool | None) -> Rows:
    notes = next(NOTES.finditer(content))[0]
    note, content = notes.rstrip("\n").rpartition("\n")[2], "\n" * notes.count("\n") + content[len(notes) :]
    delimiter = delimiter or ("\t" if heads_sentences(path, content) and "\t" not in content else None)
    rows = Rows(content, delimiter, "", header, headed=True)
    names, headed = rows.names, _has_header(rows)
    if rows.delimiter != " " and len(split_row(note, rows.delimiter)) == len(names) > 1:
        if not headed:  # so the header is the line that looked like a comment, such as "% done,team"
            return Rows(content.replace("\n", f"{note}\n", 1), delimiter, "", True)
        if header is None and not (any(above_numbers(names, rows.sample)) or are_names(names)):
            raise ValueError(f"{note[:40]!r} may be a comment or the header; remove it, or its first sign")
    if header is None and len(names) == 1 and not _names_texts(content):
        raise ValueError(f"the first line is {names[0][:40]!r}: {HEADER_OR_DATA}")
    if rows.titles and any(len(row) < len(names) for row in rows.sample[:-1]):
        raise ValueError("some rows have fewer cells than others; put quotes around texts that hold a comma")
    return rows if header is not None or headed else Rows(content, delimiter, "", None)


def _names_texts(content: str) -> bool:
    """Whether a single column starts with a short line, and has no other after a blank, as below a title."""
    top = content.strip().split("\n", MOST_TITLES)[:MOST_TITLES]
    sizes = [len(line.strip('"').split()) for line in top if not line.startswith("sep=")]
    second = any(not above and 0 < size <= LONGEST_NAME for above, size in pairwise(sizes))
    return sizes[0] <= LONGEST_NAME and not (second and max(sizes) > LONGEST_NAME)


def _has_header(rows: Rows) -> bool:
    """Most tables of features have a header. A first row is data if it looks like the rows below it."""
    numbers = list(filter(is_number, rows.names))
    if any(above_numbers(rows.names, rows.sample)) or (are_names(rows.names) and not numbers):
        return True
    if any(name and name == cell for row in rows.sample for name, cell in zip(rows.names, row, strict=False)):
        return False
    if len(numbers) < 2 or not all(map(str.isdecimal, numbers)):
        return not numbers
    counted = set(np.diff(list(map(int, numbers)))) == {1}  # as pandas names columns
    years = [all(map(YEAR.fullmatch, filter(is_number, row))) for row in [numbers, *rows.sample[:1]]]
    return years == [True, False] or (counted and (len(numbers) > 4 or not rows.last()[-1].isdecimal()))


def _floats(rows: Rows, id: str | int | None) -> list[int]:
    """Columns such as an embedding's, which can only be floats and are too varied to read cell by cell."""
    places = {i for row in rows.sample[:10] for i, cell in enumerate(row) if LONG_FLOAT.fullmatch(cell)}
    return sorted(places - {_id_column(rows.names or range(len(rows.sample[0])), id)})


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
    last = table.rows.last()
    lone = sum(map(bool, last)) == 1 and len(last) > 2 and table.rows.guessed
    if lone or len(last) < len(table.columns):
        raise table.rows.fault(-1, "it is a note, or the file is cut short; remove it")


def _id_column(names: Sequence[object], id: str | int | None) -> int | None:
    lower = [str(name).lower() for name in names]
    usual = (lower.index(name) for name in ("node", "id", "", "unnamed: 0") if name in lower)
    return next(usual, None) if id is None else find_column(names, id)


def _indexed(frame: pd.DataFrame, id: str | int | None) -> pd.DataFrame:
    if (place := _id_column(list(frame.columns), id)) is None:
        return frame
    column = frame.iloc[:, place]
    cells = without_points(column.astype(str).where(column.notna(), "").to_numpy(dtype=object)).tolist()
    ids = [parse_id(unprotect(cell) if str(column.name).lower() == "node" else cell) for cell in cells]
    if faults := [node for node, count in Counter(ids).items() if count > 1 or node == ""]:
        if id is None:
            return frame
        raise ValueError(
            f"the id {faults[0]!r} is {'blank' if faults[0] == '' else 'repeated'}; each row needs its own"
        )
    others = frame.iloc[:, np.arange(frame.shape[1]) != place]
    return others.set_axis(pd.Index(ids, name=column.name or None))
