"""The cells of a column as numbers, times, strings or vectors."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from datetime import date, time, timedelta
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from submodal._inputs.written import read_numbers
from submodal._util.arrays import Floats

ISO = "ISO8601"
CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
SIGNS = re.compile(r"[$€£¥₹%]")
GUESSED_FROM = 5  # cells


def numbers(column: pd.Series, mark: str) -> Floats:
    """NaN stands for a gap, and for anything that is no finite number. Durations are in seconds.

    Strings may be amounts, such as "$1,200.50" and "15%", with this decimal ``mark``; or times of day.
    """
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        values = _each(column, partial(_number, mark=mark), np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def decimal_mark(column: pd.Series) -> str:
    """The comma if it makes numbers of more cells than the point does."""
    if column.dtype.kind in "biufm":
        return "."
    return min(".,", key=lambda mark: np.isnan(numbers(column, mark)).sum())


def are_times(column: pd.Series) -> bool:
    return column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype)


def times(column: pd.Series, form: str) -> Floats:
    """Days since 1970, or NaN. Strings are read in this ``form``."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    column = column if are_times(column) else column.astype(object)
    stamps = pd.to_datetime(column, errors="coerce", utc=True, format=form).dt.tz_localize(None)
    return (stamps.to_numpy("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "D")


def date_form(column: pd.Series) -> str:
    """The one form that reads the most cells. It is ISO 8601 unless they tell the day from the month."""
    if are_times(column):
        return ISO
    written = pd.Series(pd.unique(strings(column)))
    with warnings.catch_warnings(action="ignore"):  # that the day does or does not come first
        guesses = {
            guess_datetime_format(cell, dayfirst)
            for cell in written[:GUESSED_FROM]
            for dayfirst in (False, True)
        }
    read = {form: np.isfinite(times(written, form)).sum() for form in guesses - {None} | {ISO}}
    best = [form for form, count in read.items() if count == max(read.values())]
    return best[0] if len(best) == 1 else ISO


def strings(column: pd.Series) -> np.ndarray:
    """An array of objects, in which "" stands for a gap."""
    return _each(column, _string, "")


def distinct(column: pd.Series) -> list[str]:
    """The different cells that are no gaps."""
    return list(filter(None, pd.unique(strings(column))))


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


def _each(column: pd.Series, read: Callable[[Any], Any], gap: Any) -> np.ndarray:
    """``read`` of each cell, called once for each distinct one."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # lists, as of tags
        codes, values = pd.factorize(column.map(str, na_action="ignore"))
    return np.array([*map(read, values.tolist()), gap], dtype=object if gap == "" else None)[codes]


def _number(cell: Any, mark: str) -> float:
    if isinstance(cell, str | time):
        cell = SIGNS.sub("", str(cell)).strip()
        if clock := CLOCK.fullmatch(cell):
            return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3] or 0)
        return read_numbers([cell]).get(mark, [np.nan])[0]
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
