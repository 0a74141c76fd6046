"""Tables that describe a graph: edge lists and adjacency matrices."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from submodal._inputs.adjacency import Graph, of_matrix, of_pairs
from submodal._inputs.align import rows_of
from submodal._inputs.columns import edge_columns, named_ends
from submodal._inputs.written import is_number, parse_id, read_numbers
from submodal._util.arrays import Floats
from submodal.io.ids import number_cells, parse_distinct
from submodal.io.rows import Columns, Rows
from submodal.io.table import Table

# Years, a spreadsheet's days from 2000 on, dates as 20240131, and the seconds or milliseconds since 1970.
TIMES = ((1900, 2100), (36526, 50000), (19000101, 21000101), (3e8, 2.1e9), (3e11, 2.1e12))
FEW_ROWS = 20  # in no more rows than this, an odd shape is too likely to be chance


def without_attributes(text: str, weight: str | None) -> str:
    """Replace the dictionary that networkx writes after each edge by the weight in it."""
    if not re.search(r"(?m)\} *$", text[:10_000]):
        return text
    entry = re.compile(rf"'{re.escape(weight or '')}': (?:np\.\w+\()?([^,)]+)")

    def replace(attributes: re.Match[str]) -> str:
        outer, nested = attributes[0][1:-1], 1
        while nested:
            outer, nested = re.subn(r'"[^"]*"|\{[^{}]*\}', "", outer)
        return found[1] if (found := entry.search(outer)) else "1"

    return re.sub(r"(?m)\{(?<=[ \t,;]\{)(?:'.*)?\}(?= *$)", replace, text)


def weight_column(rows: Rows) -> list[int]:
    """The third column, if it is the last and can only be the weight. As floats it is read faster."""
    weighted = {len(row) for row in rows.sample} == {3} and edge_columns(rows.names or [""] * 3, [True] * 3)
    return [2] if weighted == [0, 1, 2] else []


def of_table(
    table: Table, columns: Columns | None, weight: str | None, combine: str | None, extra: Iterable[Any]
) -> Graph:
    """The graph with an edge for each row."""
    if not len(table):
        raise ValueError("the file has a header and no edges; if that line is an edge, pass header=False")
    if len(table.columns) < 2:
        raise table.rows.fault(0, 'an edge needs two nodes; name what divides them, as in delimiter="|"')
    places = _choose_columns(table, weight) if columns is None else table.find(columns)
    if len(places) not in (2, 3):
        raise ValueError("columns must name the two ends of an edge, and then the weight if there is one")
    table.refuse(
        table.blank(places[0]) | table.blank(places[1]),
        "an edge needs two nodes. Is the file cut short? If this is a title or a note, put # before it",
    )
    table.refuse_lone_first_row(places[:2])
    count, ends = len(table), [table.columns[place] for place in places[:2]]
    weights = _weights(table, places[2]) if len(places) == 3 and weight is not None else np.ones(count)
    if columns is None and not table.names and _are_times(weights):
        raise ValueError("the third column may be times or weights; pass columns=(0, 1) or columns=(0, 1, 2)")
    if re.match(r"% *bip\b", table.rows.text):  # KONECT's mark that each column counts its own nodes
        ends = [side + cells.astype(str).astype(object) for side, cells in zip("LR", ends, strict=True)]
    nodes, codes = number_cells(ends, extra)
    tails, heads = codes[:count], codes[count:]
    if table.rows.guessed and not table.names and count > FEW_ROWS and nodes[heads[0]] == count - 1:
        _refuse_counts(table, len(nodes), nodes[tails[0]], int((codes == heads[0]).sum()))
    return nodes, of_pairs(nodes, tails, heads, weights, combine)


def of_square(table: Table, weight: str | None, combine: str | None) -> Graph:
    """The graph with this adjacency matrix. Its nodes count from 0, unless it names them."""
    first = int(_has_row_names(table))
    names = parse_distinct(table.names[first:]) or None
    matrix = np.column_stack([_weights(table, place) for place in range(first, len(table.columns))])
    if first:
        matrix = matrix[rows_of(names or (), map(parse_id, table.columns[0]), "the matrix")]
    return of_matrix(matrix, weight is not None, combine, names)


def is_matrix(table: Table) -> bool:
    """Three rows of three numbers are more often edges, unless they have a matrix's diagonal."""
    first = int(_has_row_names(table))
    if first and table.names[1:] not in (["0", "1"], ["0", "1", "2"]):  # as pandas names any columns
        return True
    if named_ends(table.names) or not len(table) == len(table.columns) - first > 2 - first:
        return False
    try:
        matrix = np.array(table.columns[first:], dtype=np.float64)
    except ValueError:
        return False
    diagonal = set(matrix.diagonal())
    return diagonal == {0} or (np.array_equal(matrix, matrix.T) and (len(table) > 3 or len(diagonal) == 1))


def _has_row_names(table: Table) -> bool:
    """Whether the first column lists the names of the others."""
    names = table.names[1:]
    return len(table) == len(names) > 1 and set(map(parse_id, table.columns[0])) == set(map(parse_id, names))


def _choose_columns(table: Table, weight: str | None) -> list[int]:
    names = table.names or [""] * len(table.columns)
    numeric = [any(map(is_number, column[:1000])) for column in table.columns]
    ends = edge_columns(names, numeric, weighted=False) or []
    if weight != "weight":
        return ends if weight is None else ends + table.find([weight])
    for place in range(2, len(names)):
        if not names[place] and (blank := table.blank(place)).mean() > 0.5:
            table.refuse(~blank, "it has more cells than most rows; put quotes around an id that has spaces")
    if (places := edge_columns(names, numeric)) is None:
        other = next(place for place in range(len(names)) if place not in ends)
        raise ValueError(
            f"it is not clear which of the columns {table.describe()} are the two ends and the weight; "
            f"pass columns={(*ends, other)}, or columns={tuple(ends)} for no weights"
        )
    return places


def _weights(table: Table, place: int) -> Floats:
    try:
        weights = table.columns[place].astype(np.float64)
    except ValueError:
        table.refuse(table.blank(place), "it has no weight, and other rows do. Is the file cut short?")
        cells = [str(cell).strip() for cell in table.columns[place]]
        if len(readings := read_numbers(cells)) != 1:
            table.refuse(
                np.array(["," in cell or not is_number(cell) for cell in cells]),
                "its weight is not a plain number such as 1234.5; to ignore that column, pass columns=(0, 1)",
            )
        weights = np.array(readings.popitem()[1])
    table.refuse(~(np.isfinite(weights) & (weights >= 0)), "a weight must be a finite number, 0 or more")
    return weights


def _are_times(weights: Floats) -> bool:
    least, most = weights.min(), weights.max()
    return any(low <= least < most <= high for low, high in TIMES) and bool((weights % 100_000).any())


def _refuse_counts(table: Table, size: int, claimed: object, uses: int) -> None:
    """A first row "n m" above n nodes and m edges is no edge, unless m is a node of the others too."""
    if uses <= 1 + (claimed == len(table) - 1) and claimed in (size - 2, size - 1, size):
        raise table.rows.fault(
            0, "it may be a header that counts the nodes and edges; pass header=True or False"
        )
