"""The type of a column in a table of features: numbers, dates, truth values or text."""

import re
import unicodedata
from contextlib import suppress
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.classes import tidy
from submodal._inputs.written import ERRORS, GROUPED, is_number, read_numbers
from submodal.io.spreadsheet import MONTH

# Among numbers, dates or truth values, these words can only be gaps.
GAPS = frozenset({"na", "nan", "nat", "null", "none", "unknown", "missing", "-", "--", "–", "—", "."})
UNIT = re.compile(r"^(-?)[$€£¥]\s*|\s?[$€£¥%]$")
NEGATIVE = re.compile(r"\((.+)\)|(.+)-|−(.+)")  # as accountants and typesetters write it
IN_DIGITS = r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}"
IN_WORDS = rf"\d\d?[ -]{MONTH}[ -](?:\d\d){{1,2}}|{MONTH} \d\d?,? \d{{4}}"
DATE = re.compile(rf"(?i)(?:{IN_DIGITS}|{IN_WORDS})(?:[T ]\d\d?:.{{2,30}})?")
FEW_NUMBERS = 3  # beside no more different numbers than this, a word may well be one more category


def typed(column: pd.Series, delimiter: str, decimal: str | None, dayfirst: bool | None) -> pd.Series:
    """A column of strings as what all its cells are, apart from gaps. No other column has a say."""
    codes, distinct = pd.factorize(column.to_numpy())
    texts = [cell.strip() for cell in distinct.tolist()]
    filled = [place for place, cell in enumerate(texts) if cell[-1:].isdigit() or not _is_gap(cell)]
    cells, name = [texts[place] for place in filled], f"column {column.name!r}"
    values: Any
    if readings := _readings(cells):
        values = _chosen(name, cells, readings, delimiter, decimal)
    elif all(cell.lower() in ("true", "false") for cell in cells):
        values = pd.array([cell.lower() == "true" for cell in cells], bool if cells == texts else "boolean")
    elif not all(map(DATE.fullmatch, cells)) or (values := _dates(name, cells, dayfirst)) is None:
        _refuse_strays(name, cells, dict(zip(texts, np.bincount(codes).tolist(), strict=True)))
        values, filled = [None if cell in ERRORS else tidy(cell) for cell in texts], list(range(len(texts)))
    return pd.Series(values, index=filled).reindex(codes).set_axis(column.index)


def _is_gap(cell: str) -> bool:
    return tidy(cell) is None or cell.lower() in GAPS or cell in ERRORS


def _readings(cells: list[str]) -> dict[str, np.ndarray]:
    """The numbers under each decimal mark that fits. Codes such as 007 are no numbers."""
    if re.search(r"\n0\d|_", "\n" + "\n".join(cells)):
        return {}
    with suppress(ValueError, OverflowError):  # the two usual cases, quickly
        return {".": np.array(cells, dtype=object).astype(np.int64)}
    with suppress(ValueError):
        if not all(map(GROUPED[","].fullmatch, cells)):
            return {".": np.array(cells, dtype=object).astype(np.float64)}
    if not read_numbers([_plain(cells[0])]):
        return {}
    return {mark: np.array(numbers) for mark, numbers in read_numbers(list(map(_plain, cells))).items()}


def _plain(cell: str) -> str:
    """A number without its currency or per cent sign, and with a minus in front if it is negative."""
    cell = unicodedata.normalize("NFKC", cell)
    if negative := NEGATIVE.fullmatch(cell):
        cell = f"-{negative[negative.lastindex or 0]}"
    return UNIT.sub(r"\1", cell)


def _chosen(
    name: str, cells: list[str], readings: dict[str, np.ndarray], delimiter: str, decimal: str | None
) -> np.ndarray:
    """Where commas divide the cells, the decimal mark is a point. Semicolons leave either mark in doubt."""
    if len(readings) == 1:
        return next(iter(readings.values()))
    cell = cells[(readings["."] != readings[","]).argmax()]
    doubtful = {",": "", ";": ".,"}.get(delimiter, ",")
    if decimal is None and set(cell) & set(doubtful):
        raise ValueError(f'in {name}, {cell} may have decimals or thousands; pass decimal="," or decimal="."')
    return readings[decimal or "."]


def _dates(name: str, cells: list[str], dayfirst: bool | None) -> pd.DatetimeIndex | None:
    """None if these are no dates after all."""
    starts = pd.Series(cells).str.extract(r"^(\d\d?)([-/.])(\d+)").dropna()
    orders = [False]
    if len(starts):  # the year is last. Nobody writes the month first with points
        one, two = starts[[0, 2]].astype(int).max()
        fit = {True: two <= 12, False: one <= 12 and "." not in set(starts[1])}
        orders = [order for order in fit if fit[order] and (dayfirst in (None, order) or not fit[not order])]
    found = [pd.to_datetime(cells, format="mixed", dayfirst=x, errors="coerce", utc=True) for x in orders]
    if len(found) == 2 and not found[0].equals(found[1]):
        raise ValueError(
            f"in {name}, {cells[(found[0] != found[1]).argmax()]} may have the day or the month first; "
            "pass dayfirst=True or dayfirst=False"
        )
    return found[0].tz_localize(None) if found and found[0].notna().all() else None


def _refuse_strays(name: str, cells: list[str], counts: dict[str, int]) -> None:
    """One slip, a row of units or a spreadsheet's count of days would turn amounts into categories."""
    numbers, words = list(filter(is_number, cells)), list(filterfalse(is_number, cells))
    if numbers and words and all(map(DATE.fullmatch, words)):
        raise ValueError(f"{name} has the number {numbers[0]} among its dates; write it as a date")
    if len(words) == 1 == counts[words[0]] and len(numbers) > FEW_NUMBERS and _readings(numbers):
        raise ValueError(f"{name} has {words[0][:40]!r} among its numbers; correct it or leave it blank")
