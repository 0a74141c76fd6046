"""The cells of a column as numbers, times, strings or vectors, and which of these a column holds."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from submodal._util.arrays import Floats
from submodal.features.matrix import SAMPLE
from submodal.features.text import UNSPACED, words

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key)|^(index|node|unnamed: \d+))$|[a-z]I[dD]$")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
CODE = re.compile(r"0\d+$")  # a postcode, say: a number would not keep its leading zero
MOSTLY = 0.9
GAP_MARKS = 3  # so many strings, such as "?" and "n/a", may stand for gaps among numbers or dates
FEW_LEVELS = 30  # phrases that repeat are categories up to here, and text beyond
SURPRISE = 14  # see _are_serial


def numbers(column: pd.Series) -> Floats:
    """NaN stands for a gap, and for anything that is no finite number. Durations are in seconds."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        values = _each(column, _number, np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def times(column: pd.Series) -> Floats:
    """Days since 1970, or NaN. Strings are read as ISO 8601, the one form that cannot be misread."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    column = column if column.dtype.kind == "M" else column.astype(object)
    stamps = pd.to_datetime(column, errors="coerce", utc=True, format="ISO8601").dt.tz_localize(None)
    return (stamps.to_numpy("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "D")


def strings(column: pd.Series) -> np.ndarray:
    """An array of objects, in which "" stands for a gap."""
    return _each(column, _string, "")


def vectors(column: pd.Series) -> Floats:
    """A row for each cell, which is NaN for a gap."""
    known = column.notna().to_numpy()
    try:
        given = np.array(column[known].tolist(), dtype=np.float64)
        rows = np.full((len(column), given.shape[1] if known.any() else 1), np.nan)
        rows[known] = given.reshape(-1, rows.shape[1])
    except (TypeError, ValueError, IndexError):
        raise ValueError(f"column {column.name!r} must hold lists of numbers, all of one length") from None
    return np.where(np.isfinite(rows), rows, np.nan)


def kind_of(column: pd.Series) -> tuple[str, str]:
    """How to treat a column and, if that is "ignore", why."""
    known = column.dropna()
    if known.empty:
        return "ignore", "empty"
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return "date", ""
    if column.dtype.kind in "biufm":
        return _kind_of_numbers(known)
    if isinstance(known.iloc[0], list | tuple | np.ndarray) and _are_vectors(known):
        return "vector", ""
    counts = pd.Series(strings(known)).value_counts(sort=False).drop("", errors="ignore")
    if counts.empty:
        return "ignore", "empty"
    distinct = counts.index.to_series().iloc[:: 1 + len(counts) // SAMPLE]
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if _nearly_all(np.isfinite(numbers(distinct))) and not any(map(CODE.match, distinct)):
            return _kind_of_numbers(known)
        if _nearly_all(
            np.array([bool(ISO_DATE.match(cell)) for cell in distinct]) & (times(distinct) > -np.inf)
        ):
            return "date", ""
    unique = len(counts) > MOSTLY * counts.sum()
    if unique and ID_NAME.search(str(column.name)):
        return "ignore", "ids"
    phrases = np.mean(
        [(" " in cell and len(words(cell)) > 1) or bool(UNSPACED.search(cell)) for cell in distinct]
    )
    if phrases > 0.5 and (len(counts) > FEW_LEVELS or 2 * len(counts) > counts.sum()):
        return "text", ""
    return ("ignore", "ids") if unique and len(counts) > FEW_LEVELS else ("category", "")


def _kind_of_numbers(column: pd.Series) -> tuple[str, str]:
    values = numbers(column)
    distinct = np.unique(values := values[~np.isnan(values)])
    named = bool(ID_NAME.search(str(column.name)))
    if (named and len(distinct) > MOSTLY * len(values)) or (
        len(distinct) == len(values) and _are_serial(distinct)
    ):
        return "ignore", "ids"
    return "category" if named or len(distinct) == 2 else "number", ""


def _are_serial(distinct: Floats) -> bool:
    """Whether the numbers lie too close for none to repeat by chance, in any unit.

    Among n measurements on a grid of m steps, all differ with a chance below exp(−n(n − 1)/2m).
    """
    size = len(distinct)
    return size > 1 and size * (size - 1) / 2 * np.diff(distinct).min() > SURPRISE * np.ptp(distinct)


def _are_vectors(column: pd.Series) -> bool:
    try:
        return vectors(column).size > 0
    except ValueError:
        return False


def _nearly_all(readable: np.ndarray) -> bool:
    """Whether these distinct strings can be read, but for a few marks of gaps."""
    return bool(np.sum(~readable) <= min(GAP_MARKS, len(readable) // 4))


def _each(column: pd.Series, read: Callable[[Any], Any], gap: Any) -> np.ndarray:
    """``read`` of each cell, called once for each distinct one."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists, as of tags
        codes, distinct = pd.factorize(column.map(str, na_action="ignore"))
    return np.array([*map(read, distinct.tolist()), gap], dtype=object if gap == "" else None)[codes]


def _number(cell: Any) -> float:
    try:
        return cell.total_seconds() if isinstance(cell, timedelta) else float(cell)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _string(cell: Any) -> str:
    """True, 1 and 1.0 give one string, since a gap in a column turns each into the next."""
    if isinstance(cell, bool | np.bool_) or (isinstance(cell, float) and cell.is_integer()):
        return str(int(cell))
    if isinstance(cell, timedelta):
        return _string(cell.total_seconds())
    return cell.isoformat() if isinstance(cell, date) else str(cell).strip()
