"""Telling an edge list from a table of features."""

import re
from statistics import median
from typing import Any

from submodal._inputs.columns import NODE, edge_columns, named_ends, words
from submodal._inputs.written import is_number
from submodal.io.edge_list import FEW_ROWS, is_matrix, without_attributes
from submodal.io.frames import heads_sentences
from submodal.io.rows import Rows, are_twins
from submodal.io.sheets import read_cells
from submodal.io.table import Table
from submodal.io.text import File, reading

SAMPLE = 1000
END_NAMES = ("u v", "i j", "v1 v2", "n1 n2", "0 1", "head tail", "row col", "row column")
FRACTION = re.compile(r"-?\d++[.,]0*+[1-9]\d*")


def table_kind(
    path: File,
    *,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> str:
    """Which reader a table is for: "edges" means ``read_graph``, and "features" ``read_table``.

    An adjacency matrix counts as edges. A table that could be either is refused.
    """
    with reading(path):
        text, delimiter, _ = read_cells(path, encoding, delimiter, None, sheet)
        if heads_sentences(path, text):
            return "features"
        edges = _are_edges(Table(Rows(without_attributes(text, None), delimiter, "#%", header)))
        if edges is None:
            raise ValueError("its columns may be features of the rows, or the two ends of edges")
        return "edges" if edges else "features"


def are_features(table: Table) -> bool:
    """Whether a table that is said to be a graph is plainly none. Words below a header are taken for ids."""
    numeric = any(is_number(cell) for column in table.columns[:2] for cell in column[:1])
    ids = named_ends(table.names) or all(words(name) & NODE for name in table.names[:2])
    return (not table.names or (numeric and not ids)) and _are_edges(table) is False


def _are_edges(table: Table) -> bool | None:
    names, width = table.names, len(table.columns)
    if width < 2:
        return not names
    if not len(table) or is_matrix(table):
        return True
    places = edge_columns(names or [""] * width, [], weighted=False) or []
    tails, heads = (table.columns[place][: None if names else SAMPLE].tolist() for place in places)
    fewest = min(len(set(tails)), len(set(heads)))
    linked = 4 * len(set(tails) & set(heads)) >= fewest  # the ends of edges are drawn from the same ids
    if named_ends(names):  # features may be called source and target too
        return linked or width <= 3 or max(places) == 1 or None
    fractions = sum(bool(FRACTION.fullmatch(str(cell))) for cell in tails[:100] + heads[:100])
    if fractions > max(FEW_ROWS, min(len(table), 100)) / 2 or width - places[0] > 4:
        return False
    if not names and width == 4:
        return table.rows.text.startswith("%") or None  # as KONECT's files do
    if not names and not linked and table.rows.unsure:  # the first row may be a header
        return False if 2 * fewest <= len(tails) else None
    if not names:
        sentences = any(median(len(str(cell).split()) for cell in cells) > 3 for cells in (tails, heads))
        return linked or not sentences or None
    pair = [names[place] for place in places]
    if " ".join(pair).lower() in END_NAMES or (are_twins(pair) and words(pair[0]) & NODE):
        return width - places[0] <= 3 or "node" in words(pair[0]) or None
    return linked and width - places[0] <= 3 and (_are_ids(tails, heads) or None)


def _are_ids(tails: list[Any], heads: list[Any]) -> bool:
    """Two test scores share their values too, but are not all of 1 to n. Two ratings are, but repeat."""
    values = {*tails, *heads} - {0}
    counted = not is_number(tails[0]) or values == set(range(1, len(values) + 1))
    return counted and len(set(zip(tails, heads, strict=True))) >= 0.9 * len(tails)
