"""Telling an edge list from a matrix, and both from a table of features."""

import re

import numpy as np

from submodal._inputs.columns import NODE, edge_columns, named_ends, words
from submodal._inputs.written import (
    is_number,
)
from submodal.io import headers
from submodal.io.table import Table

END_NAMES = ("u v", "i j", "a b", "v1 v2", "n1 n2", "0 1", "head tail", "row col", "row column")
FEW_ROWS = 10  # in no more rows than this, ids such as 1.1 are as likely as measurements
SAMPLE = 1000
FRACTION = re.compile(r"-?\d++[.,]0*+[1-9]\d*")


def kind_of(table: Table) -> str | None:
    """One of "edges", "matrix" and "features", or None if the table could be edges as well as features."""
    names, width = table.names, len(table.columns)
    if width < 2 or not len(table) or named_ends(names):
        return "features" if width < 2 and names else "edges"
    if _is_matrix(table):
        return "matrix"
    places = edge_columns(names or [""] * width, [], weighted=False) or []
    pair = [names[place] for place in places if names]
    if " ".join(pair).lower() in END_NAMES or (headers.are_twins(pair) and words(pair[0]) & NODE):
        return "edges" if width - places[0] <= 3 or "node" in words(pair[0]) else None
    size = len(table) if names else SAMPLE
    tails, heads = (table.columns[place][:size].tolist() for place in places)
    fractions = sum(bool(FRACTION.fullmatch(str(cell))) for cell in tails[:100] + heads[:100])
    if (names and width - places[0] > 3) or fractions > max(FEW_ROWS, min(len(table), 100) / 2):
        return "features"
    if not names and (is_number(tails[0]) or not table.unsure):
        return "edges"
    fewest, values = min(len(set(tails)), len(set(heads))), {*tails, *heads} - {0}
    apart = 4 * len(set(tails) & set(heads)) < fewest
    if not names:  # the first row's words never come again: are they a header above a few categories?
        headed = "features" if len(table) > headers.ROWS_FOR_DOUBT else None
        return headed if apart and 2 * fewest <= len(tails) else "edges"
    # Two test scores share their values too, but are not all of 1 to n. Two ratings are, but repeat.
    like_ids = not is_number(tails[0]) or values == set(range(1, len(values) + 1))
    distinct = len(set(zip(tails, heads, strict=True))) >= 0.9 * len(tails)
    return "features" if apart else "edges" if like_ids and distinct else None


def _is_matrix(table: Table) -> bool:
    """Three rows of three numbers are more often edges, unless they have a matrix's diagonal."""
    first = int(has_row_names(table))
    if first and table.names[1:] not in (["0", "1"], ["0", "1", "2"]):  # as pandas names any columns
        return True
    if not len(table) == len(table.columns) - first > 2 - first:
        return False
    try:
        matrix = np.array(table.columns[first:], dtype=np.float64)
    except ValueError:
        return False
    diagonal = set(matrix.diagonal())
    return diagonal == {0} or (np.array_equal(matrix, matrix.T) and (len(table) > 3 or len(diagonal) == 1))


def has_row_names(table: Table) -> bool:
    """Whether the first column lists the names of the others."""
    square = len(table) == len(table.names) - 1
    return square and headers.heads_matrix(table.names, list(map(str, table.columns[0])))
