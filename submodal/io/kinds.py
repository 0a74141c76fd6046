"""Telling an edge list from a matrix, and both from a table of features."""

import re

import numpy as np

from submodal._inputs.columns import edge_columns, named_ends, words
from submodal.io import headers
from submodal.io.cells import is_number
from submodal.io.table import Table

END_NAMES = ("u v", "i j", "a b", "v1 v2", "n1 n2", "0 1", "head tail", "row col", "row column")
FEW_ROWS = 10  # in no more rows than this, ids such as 1.1 are as likely as measurements
SAMPLE = 20_000


def kind_of(table: Table) -> str | None:
    """One of "edges", "matrix" and "features", or None if the table could be edges as well as features."""
    names, width = table.names, len(table.columns)
    if width < 2 or not len(table) or named_ends(names):
        return "features" if width < 2 and names else "edges"
    if _is_matrix(table):
        return "matrix"
    places = edge_columns(names or [""] * width, [], weighted=False) or []
    if not names and not table.unsure and all(table.columns[place].dtype.kind == "i" for place in places):
        return "edges"
    ends = [table.columns[place][:SAMPLE].tolist() for place in places]
    decimals = max(
        sum(bool(re.fullmatch(r"-?\d++[.,]0*+[1-9]\d*", str(x))) for x in end[:100]) for end in ends
    )
    if decimals > max(FEW_ROWS, min(len(table), 100) / 2):
        return "features"
    tails, heads = ({str(cell) for cell in end} for end in ends)
    apart = 4 * len(tails & heads) < min(len(tails), len(heads))
    if names:
        return _by_header(table, places, apart)
    # Words that never come again, above columns that keep to a few words of their own, are a header.
    if (
        table.unsure
        and apart
        and 2 * min(len(tails), len(heads)) <= len(ends[0])
        and not is_number(ends[0][0])
    ):
        return "features" if len(table) > headers.ROWS_FOR_DOUBT else None
    return "edges"


def _by_header(table: Table, places: list[int], apart: bool) -> str | None:
    """For a header that does not say source and target. ``apart``: the two columns share few values."""
    pair, narrow = [table.names[place] for place in places], len(table.columns) - places[0] <= 3
    tails, heads = (table.columns[place] for place in places)
    if all(words(name) & {"node", "vertex"} for name in pair):
        return "edges"
    if " ".join(pair).lower() in END_NAMES:
        return "edges" if narrow else None
    if apart or not narrow:
        return "edges" if narrow and headers.are_twins(pair) and not is_number(tails[0]) else "features"
    # Both columns draw on the same values. So do two test scores, but those are not all of 1 to n.
    values = {*tails.tolist(), *heads.tolist()} - {0}
    counted = values == set(range(1, len(values) + 1))
    like_ids = counted or not is_number(tails[0]) or all(words(name) & {"id", "user"} for name in pair)
    rows = list(zip(tails[:SAMPLE].tolist(), heads[:SAMPLE].tolist(), strict=True))
    return "edges" if like_ids and len(set(rows)) >= 0.9 * len(rows) else None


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
