"""Workbooks and Parquet files. As CSV text, they meet the same rules as any other table."""

import csv
import io
import re
import warnings
from datetime import datetime, time
from importlib.util import find_spec
from typing import Any

import pandas as pd

from submodal.io.cells import QUOTED
from submodal.io.text import File, read_archive, read_bytes, read_text, suffix

WORKBOOKS, PARQUET = (".xlsx", ".xlsm"), (".parquet", ".pq")
MOST_CELLS = 200_000_000


def read_cells(
    path: File, encoding: str, delimiter: str | None, comments: str | None, sheet: str | int | None = None
) -> tuple[str, str | None, str | None]:
    """The text of any table, its delimiter and its comment marks. Only a text file leaves those open."""
    if suffix(path) in (".xls", ".xlsb", ".ods", ".numbers"):
        raise ValueError(f"{suffix(path)} is not read; save it as .xlsx or as CSV")
    if suffix(path) in PARQUET:
        return read_parquet(path).convert_dtypes().to_csv(index=False, lineterminator="\n"), ",", ""
    if suffix(path) in WORKBOOKS:
        return _read_workbook(path, sheet), ",", comments or ""
    return read_text(path, encoding), delimiter, comments


def read_parquet(path: File) -> pd.DataFrame:
    """The frame, with an index that was saved as its first column."""
    _require("pyarrow")
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(read_bytes(path)))
        if file.metadata.num_rows * file.metadata.num_columns > MOST_CELLS:
            raise ValueError(f"it has more than {MOST_CELLS:,} cells")
        frame = file.read().to_pandas()
    except ArrowException as error:
        raise ValueError(f"not a whole Parquet file ({error})") from None
    plain = frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame)))
    return frame if plain else frame.reset_index(names=[name or "" for name in frame.index.names])


def _read_workbook(path: File, sheet: str | int | None) -> str:
    _require("openpyxl")
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = load_workbook(read_archive(path), read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets if page.sheet_state == "visible"}
            if sheet is not None:
                pages = {name: page for i, (name, page) in enumerate(pages.items()) if sheet in (i, name)}
            texts = {name: text for name, page in pages.items() if (text := _as_csv(page)).strip()}
    except (LookupError, SyntaxError, TypeError) as error:
        raise ValueError(f"not a whole Excel workbook ({error})") from None
    # A sheet with a single column, beside a table, holds notes about it.
    texts = {name: text for name, text in texts.items() if "," in re.sub(QUOTED, "", text[:10_000])} or texts
    if len(texts) != 1:
        raise ValueError(f"name one filled sheet among {book.sheetnames}, as in sheet={book.sheetnames[0]!r}")
    return texts.popitem()[1]


def _as_csv(page: Any) -> str:
    page.reset_dimensions()  # some programs record them wrongly
    text = io.StringIO()
    rows = ([_plain(cell) for cell in row] for row in page.iter_rows(values_only=True))
    csv.writer(text).writerows(rows)
    return text.getvalue().replace("\r\n", "\n").replace("\r", "\n")


def _plain(cell: Any) -> Any:
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell


def _require(package: str) -> None:
    if find_spec(package) is None:
        raise ValueError(f"this kind of file needs {package}; install it with: pip install {package}")
