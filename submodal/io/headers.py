"""Telling titles and headers from data."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from submodal._util.arrays import Mask
from submodal.io.text import is_number

TAIL = frozenset({"source", "src", "from", "start", "origin", "citing", "parent", "follower"})
HEAD = frozenset({"target", "tgt", "dst", "dest", "destination", "to", "end", "cited", "child", "followee"})
NODE = frozenset({"node", "vertex", "id", "name", "index", "item", "user", "member"})
WEIGHT = frozenset({"weight", "w", "wt", "value", "count", "strength", "similarity", "score", "capacity"})
CLASS = frozenset({"label", "class", "category", "target", "y", "group", "community", "type"})
EDGE = frozenset({"edge", "hyperedge"})
KNOWN = TAIL | HEAD | NODE | WEIGHT | CLASS | EDGE | {"head", "tail", "col", "column", "u", "v"}
MOST_TITLE_ROWS = 10
# In a shorter file, an odd first row is too likely to be chance.
ROWS_FOR_DOUBT = 20


def words(cell: object) -> set[str]:
    """The words of a column's name, in the singular: "FromNodeIds" has from, node and id."""
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(cell))
    return {word if word == "class" else word.removesuffix("s") for word in map(str.lower, found)}


def named(names: Sequence[str], vocabulary: frozenset[str]) -> list[int]:
    """The columns whose names use these words: those that use no other word, if there are any."""
    some = [place for place, name in enumerate(names) if words(name) & vocabulary]
    return [place for place in some if words(names[place]) <= vocabulary] or some


def usual_width(rows: list[list[str]]) -> int:
    """How many cells most rows fill. Rows of one cell count only if there are no others."""
    widths = Counter(width for row in reversed(rows) if (width := _filled(row)) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def count_titles(rows: list[list[str]], gaps: list[bool]) -> int:
    """How many of the first rows are a title. ``gaps[i]`` says that a blank line comes before row i."""
    width = usual_width(rows)
    for start in range(min(len(rows), MOST_TITLE_ROWS + 1)):
        titles, body = rows[:start], rows[start:]
        if titles and is_number(titles[-1][0]) and (width == 1 or _filled(titles[-1]) in (1, width)):
            break
        reused = {row[0] for row in titles if row[0]} & {cell for row in body for cell in row}
        if reused or _filled(body[0]) < width:
            continue
        misfits = all(_filled(row) != width and not all(map(is_number, filter(None, row))) for row in titles)
        if _column_names(body[0]) and (misfits or not any(map(_column_names, body[1:]))):
            return start
        numeric = all(is_number(row[0]) for row in body[1:] or body)
        if titles and misfits and _filled(body[0]) == width and (gaps[start] or numeric):
            return start
    return 0


def is_header(first: list[str], columns: list[np.ndarray]) -> bool:
    """Whether the first row names the columns below it."""
    unnamed_index = len(first) > 1 and not first[0] and all(first[1:])  # as pandas and R write it
    cells = [cell for cell in first if cell]
    if any(map(is_number, cells)):
        return unnamed_index and cells == [str(place) for place in range(len(cells))]
    if any(column.dtype != object for column in columns[2 : len(first)]) and all(first):
        return True
    # Any other reuse of its words marks a row as data.
    again = repeats(first, columns)
    if any(((column == cell) & ~again).any() for column in columns for cell in cells):
        return False
    samples = [[cell for cell in column[~again][:1000].tolist() if cell != ""] for column in columns]
    numeric = [bool(sample) and all(map(is_number, sample)) for sample in samples]
    if unnamed_index or (any(numeric[2 : len(first)]) and all(first)):
        return True
    stems = {stem(cell) for sample in samples for cell in sample}
    if any(stem(cell) in stems for cell in cells):
        return False  # node1 and node2, above node3
    twins = len(cells) > 1 and len({re.sub(r"(\d|[ _][a-z])$", "", cell.lower()) for cell in cells[:2]}) == 1
    above_numbers = len(cells) >= min(len(columns), 2) and any(numeric[: len(first)]) and len(samples[0]) > 2
    return _column_names(cells) or (twins and cells[0] != cells[1] and len(cells[0]) > 3) or above_numbers


def repeats(names: list[str], columns: list[np.ndarray]) -> Mask:
    """The rows in which the header comes again, as it does where files were joined."""
    again = np.ones(len(columns[0]), dtype=bool)
    for name, column in sorted(zip(names, columns, strict=False), key=lambda pair: pair[1].dtype == object):
        again[again] = column[again] == name
    return again


def could_be_names(cells: Sequence[object], others: Sequence[object]) -> bool:
    """Whether these cells are words that do not follow the pattern of the other ids."""
    stems = set(map(stem, others[:1000]))
    return all(isinstance(cell, str) and not is_number(cell) and stem(cell) not in stems for cell in cells)


def stem(cell: object) -> str:
    """A cell apart from its numbers, so that node1 and node23 are alike."""
    return re.sub(r"\d+", "0", str(cell).strip())


def _column_names(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    known = sum(bool(words(cell) & KNOWN) for cell in cells)
    return not any(map(is_number, cells)) and (known >= min(len(cells), 2) or cells[0].lower() in NODE)


def _filled(row: list[str]) -> int:
    """How many cells a row fills. The unnamed index in a header counts as one."""
    return len(row) if len(row) > 2 and all(row[1:]) else sum(map(bool, row))
