"""Which kind of column this is, judged by its cells and, for ids, by its name."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from submodal._util.arrays import Floats, Mask
from submodal.features import cells
from submodal.features.matrix import SAMPLE
from submodal.features.text import UNSPACED, words

IGNORE = "ignore"
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key)|^(index|node|unnamed: \d+))$|[a-z]I[dD]$")
CODE = re.compile(r"0\d+$")  # a postcode, say: a number would not keep its leading zero
MOSTLY = 0.9
GAP_MARKS = 3  # so many strings, such as "?" and "n/a", may stand for gaps among numbers or dates
FEW_LEVELS = 30  # phrases that repeat are categories up to here, and text beyond
SURPRISE = 14  # see _are_serial

Verdict = tuple[str, str]  # the kind and, if that is IGNORE, the reason


def kind_of(column: pd.Series) -> Verdict:
    known = column.dropna()
    if known.empty:
        return IGNORE, "empty"
    if cells.are_times(known):
        return "date", ""
    if column.dtype.kind in "biufm":
        return _kind_of_numbers(known)
    if isinstance(known.iloc[0], list | tuple | np.ndarray) and _are_vectors(known):
        return "vector", ""
    return _kind_of_strings(known)


def _kind_of_numbers(column: pd.Series) -> Verdict:
    values = cells.numbers(column, cells.decimal_mark(column))
    values = values[~np.isnan(values)]
    distinct, named = np.unique(values), _is_named_id(column)
    if (named and len(distinct) > MOSTLY * len(values)) or _are_serial(distinct, len(values)):
        return IGNORE, "ids"
    return "category" if named or len(distinct) == 2 else "number", ""


def _kind_of_strings(column: pd.Series) -> Verdict:
    counts = pd.Series(cells.strings(column)).value_counts(sort=False).drop("", errors="ignore")
    if counts.empty:
        return IGNORE, "empty"
    distinct = counts.index.to_series()
    some = distinct.iloc[:: 1 + len(distinct) // SAMPLE]
    if not isinstance(column.dtype, pd.CategoricalDtype) and not any(map(CODE.match, some)):
        # The sample turns most columns away quickly.
        if _hold_numbers(some) and _hold_numbers(distinct):
            return _kind_of_numbers(column)
        if _hold_dates(some) and _hold_dates(distinct):
            return "date", ""
    unique, many = len(counts) > MOSTLY * counts.sum(), len(counts) > FEW_LEVELS
    if unique and _is_named_id(column):
        return IGNORE, "ids"
    if np.mean(list(map(_is_phrase, some))) > 0.5 and (many or 2 * len(counts) > counts.sum()):
        return "text", ""
    return (IGNORE, "ids") if unique and many else ("category", "")


def _is_named_id(column: pd.Series) -> bool:
    return bool(ID_NAME.search(str(column.name)))


def _is_phrase(cell: str) -> bool:
    """Numbers count as no words, or an invoice or telephone number would be a phrase."""
    return (" " in cell and sum(not word.isdigit() for word in words(cell)) > 1) or bool(
        UNSPACED.search(cell)
    )


def _are_serial(distinct: Floats, size: int) -> bool:
    """Whether no number repeats although they lie too close for that to be chance, in any unit.

    Among n measurements on a grid of m steps, all differ with a chance below exp(−n(n − 1)/2m).
    """
    if size < 2 or len(distinct) < size:
        return False
    return bool(np.diff(distinct).min() / np.ptp(distinct) * size * (size - 1) / 2 > SURPRISE)


def _are_vectors(column: pd.Series) -> bool:
    try:
        return cells.vectors(column).size > 0
    except ValueError:
        return False


def _hold_numbers(distinct: pd.Series) -> bool:
    return _nearly_all(np.isfinite(cells.numbers(distinct, cells.decimal_mark(distinct))))


def _hold_dates(distinct: pd.Series) -> bool:
    has_digit = distinct.str.contains(r"\d").to_numpy(bool)  # the name of a month alone is a category
    return _nearly_all(has_digit) and _nearly_all(
        np.isfinite(cells.times(distinct, cells.date_form(distinct)))
    )


def _nearly_all(readable: Mask) -> bool:
    return bool(np.sum(~readable) <= min(GAP_MARKS, len(readable) // 4))
