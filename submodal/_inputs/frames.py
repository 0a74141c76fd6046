"""Frames and columns from pandas, polars, Arrow and whatever else narwhals knows."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def is_frame(value: object) -> bool:
    """Whether this is a table with named columns. No library is imported to find out."""
    return hasattr(type(value), "columns")


def is_series(value: object) -> bool:
    """Whether this is a pandas series, the one kind of column whose entries have ids."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series)


def as_pandas(table: Any) -> Any:
    """A frame of any library as a pandas frame, and anything else as it is."""
    if not is_frame(table):
        return table
    import pandas as pd

    if isinstance(table, pd.DataFrame):
        return table
    import narwhals as nw

    try:
        batch = type(table).__name__ == "RecordBatch"  # of Arrow's two kinds of table, narwhals takes one
        frame = nw.from_arrow(table, backend="pyarrow") if batch else nw.from_native(table).lazy().collect()
    except TypeError:
        raise ValueError(f"a {type(table).__name__} cannot be read; convert it to a pandas frame") from None
    return pd.DataFrame({column.name: _column(column) for column in frame.iter_columns()})


def as_list(values: Iterable[Any]) -> list[Any]:
    """The values as a list, with Python's own numbers and strings where they came in an array or column."""
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(values, method):
            return getattr(values, method)()
    return list(values)


def _column(column: Any) -> pd.Series:
    """Converted without pyarrow, which polars users need not have."""
    import narwhals as nw
    import pandas as pd

    kind = column.dtype
    if kind.is_float() or (kind.is_integer() and not column.null_count()):
        return pd.Series(column.to_numpy())
    if kind.is_integer():  # as floats, large ids would lose digits
        return pd.Series(column.to_list(), dtype="Int64")
    return pd.Series(column.to_list(), dtype="category" if kind in (nw.Categorical, nw.Enum) else None)
