"""Telling titles and headers from data. A row that shares an id with the rest is always data."""

import re
from collections.abc import Callable, Sequence
from statistics import multimode

from submodal._inputs.classes import PERHAPS_NO_ANSWER, tidy
from submodal._inputs.columns import CLASS, HEAD, NODE, TAIL, WEIGHT, named_ends, words
from submodal._inputs.written import (
    is_number,
)

EDGE = frozenset({"edge", "hyperedge"})
KNOWN = TAIL | HEAD | NODE | WEIGHT | CLASS | EDGE | {"head", "tail", "col", "column", "u", "v"}
MOST_TITLE_ROWS = 10
ROWS_FOR_DOUBT = 20  # in a shorter file, an odd first row is too likely to be chance


def count_titles(rows: list[list[str]], gaps: list[bool], headed: bool) -> int:
    """How many of the first rows are a title. ``gaps[i]`` says that a blank line comes before row i.

    Titles are narrower or wider than the table. Others must be set off from it, by its only blank line or
    by its numbers, and have a header below them. ``headed`` says that there is a header for certain.
    """
    widths = [len(row) if all(row[1:]) else sum(map(bool, row)) for row in rows]  # an index has no name
    usual = next(iter(multimode(width for width in reversed(widths) if width > 1)), 1)
    for start in range(1, min(len(rows), MOST_TITLE_ROWS + 1)):
        last, body = rows[start - 1], rows[start:]
        reused = not headed and last[0] and any(last[0] in row for row in body)
        if reused or all(map(is_number, filter(None, last))):
            break
        most = max(map(len, body[1:] or body))
        misfit = [width > most or width <= min(usual - 1, max(2, usual / 2)) for width in widths[: start + 1]]
        if are_names(last) and not misfit[start - 1]:
            break
        numeric = all(is_number(row[0]) for row in body[1:] or body) and not named_ends(last)
        named = are_names(body[0]) and not any(body[0][0] in row for row in body[1:] if row != body[0])
        if misfit == [True] * start + [False] and (headed or named or gaps[start] or numeric):
            return start
        worded = not is_number(rows[0][0]) and named and any(above_numbers(last, body[1:]))
        apart = worded or (gaps[start] and not any(gaps[start + 2 :]))
        if named and apart and not misfit[start]:
            return start
    return 0


def is_header(first: list[str], below: list[list[str]], is_reused: Callable[[str], bool]) -> bool | None:
    """Whether the first row names the columns. None if nothing speaks for it or against it."""
    while len(first) > 2 and not first[-1] and not any(any(row[len(first) - 1 :]) for row in below):
        first = first[:-1]  # every row ends with a delimiter
    if len(first) > 2 and not is_number(first[0]) and heads_matrix(first, [row[0] for row in below]):
        return True
    unnamed_index = len(first) > 1 and not first[0] and all(first[1:])  # as pandas and R write it
    names = [cell for cell in first if cell]
    if any(map(is_number, names)):
        return unnamed_index and names == [str(place) for place in range(len(names))]
    numeric = above_numbers(first, below)
    if any(numeric[2:]) and all(first[1:]):
        return True
    if any(map(is_reused, names)):
        return False
    if unnamed_index or not could_be_names(names, [cell for row in below for cell in row]):
        return unnamed_index
    by_numbers = any(numeric) and len(below) > 1 and all(first)
    twins = are_twins(names[:2]) and len(names[0]) > 3 and not any(are_twins(row[:2]) for row in below[:1])
    return by_numbers or twins or are_names(names) or None


def above_numbers(first: list[str], below: list[list[str]]) -> list[bool]:
    """For each cell of the first row, whether it is a word that has only numbers and gaps below it."""
    columns = [{row[i] for row in below if row[i:] and not is_gap(row[i])} for i in range(len(first))]
    pairs = zip(first, columns, strict=True)
    return [
        not (is_gap(a) or is_number(a)) and bool(cells) and all(map(is_number, cells)) for a, cells in pairs
    ]


def heads_matrix(names: list[str], first_cells: list[str]) -> bool:
    """Whether the rows, or the first of them, are named as the columns are."""
    distinct = set(first_cells)
    return len(distinct) == len(first_cells) >= min(len(names) - 1, 100) > 1 and distinct <= set(names[1:])


def are_names(row: Sequence[str]) -> bool:
    """Whether a row has the usual words of a header. Only the plainest, such as "id", do alone."""
    cells = [cell for cell in row if cell]
    if not cells or any(map(is_number, cells)):
        return False
    known = sum(bool(words(cell) & KNOWN) for cell in cells)
    plain = cells[0].lower() in ("node", "id", "name", "vertex") or cells[-1].lower() in ("label", "class")
    return plain or known >= min(len(cells), 2)


def are_twins(cells: Sequence[str]) -> bool:
    """Whether these names differ only in their last number or letter, as user_a and user_b do."""
    return len(set(cells)) > 1 == len({re.sub(r"(\d{1,4}|[ _][a-z])$", "", cell.lower()) for cell in cells})


def is_gap(cell: object) -> bool:
    return tidy(cell) is None or cell in PERHAPS_NO_ANSWER


def could_be_names(cells: Sequence[object], others: Sequence[object]) -> bool:
    """Whether these cells are words that do not follow the pattern of the other ids, as node1 does node23."""
    stems = {re.sub(r"\d+", "0", str(cell).strip()) for cell in others[:1000]}
    return not any(is_number(cell) or re.sub(r"\d+", "0", str(cell)) in stems for cell in cells)
