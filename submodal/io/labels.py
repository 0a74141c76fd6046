"""Label files."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from submodal._inputs.columns import are_names, label_columns, mark_column, named
from submodal._inputs.ids import listed
from submodal._inputs.written import classes_in, is_no, parse_id
from submodal.io.ids import without_points
from submodal.io.rows import HEADER_OR_DATA, Columns, Rows, by_name
from submodal.io.sheets import read_cells
from submodal.io.spreadsheet import unprotect
from submodal.io.table import Table
from submodal.io.text import File, reading, suffix

Parse = Callable[[np.ndarray, str], list[Any]]  # from a column's cells and the file's delimiter to its values


class Sheet(NamedTuple):
    """What a label file, or a plain list of nodes, says."""

    values: dict[Any, Any]  # for every node in it, or None where there is none
    key: str = ""  # the name of the nodes' column
    predicted: frozenset[Any] = frozenset()  # the nodes whose class a result's own file marks as no answer


def read_labels(
    path: File,
    *,
    nodes: Iterable[Hashable] | None = None,
    columns: Columns | None = None,
    first: int | None = None,
    classes: Iterable[Hashable] | None = None,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str | None = None,
    encoding: str = "utf-8",
) -> dict[Any, Any]:
    """The mapping {node: class} in a file of rows "node class". A row with a blank class is left out.

    Nodes follow the id rule of ``read_graph``, and the last four options are as there.

    Args:
        path: The file: text, Excel or Parquet.
        nodes: Keep only the labels of these nodes, such as ``gamma.nodes``. To keep them all and add
            the nodes that a graph lacks, use ``read_graph(path, nodes=labels)``.
        columns: The node's column and the class's, by name or by position from 0.
        first: For a file of classes alone, one a line: the node that the first line is about, usually
            0 or 1. For the suffix .classes it is 1.
        classes: All the classes. Any other is refused.
        sheet: The sheet of a workbook, by name or by position from 0, if several are filled.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "labels.csv")
    ...     _ = path.write_text("node,label\\n7,cat\\n8,\\n007,dog\\n")
    ...     read_labels(path)
    {7: 'cat', '007': 'dog'}
    """
    wanted = None if nodes is None else set(listed(nodes))
    layout = sheet, delimiter, header, comments, encoding
    rows = read_sheet(path, columns, first, as_classes(classes), *layout, need_classes=True).values
    return {node: x for node, x in rows.items() if x is not None and (wanted is None or node in wanted)}


def as_classes(declared: Iterable[Hashable] | None = None) -> Parse:
    return lambda cells, _: classes_in(cells, declared)


def read_sheet(
    path: File,
    columns: Columns | None = None,
    first: int | None = None,
    parse: Parse | None = None,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str | None = None,
    encoding: str = "utf-8",
    need_classes: bool = False,
) -> Sheet:
    """The values are classes, unless ``parse`` reads them otherwise."""
    parse = parse or as_classes()
    with reading(path):
        text, delimiter, comments = read_cells(path, encoding, delimiter, comments, sheet)
        table = Table(Rows(text, delimiter, comments, header, by_name(columns)))
        if first is None and columns is None and suffix(path) == ".classes":
            first = 1
        if first is not None:
            if header is None and len(table.names) == 1 and not named(table.names, {"label", "class"}):
                doubtful, table = are_names(table.names), Table(Rows(text, delimiter, comments, False))
                if doubtful:  # a wrong guess would shift every class by one node
                    raise table.rows.fault(0, HEADER_OR_DATA)
            cells = _cells(table, _only_column(table, columns))
            return Sheet(dict(enumerate(parse(cells, table.rows.delimiter), first)))
        if len(table.columns) > 1:
            return _by_node(table, columns, parse)
        if need_classes:
            raise ValueError(
                "there is one column, and labels need a node and a class; if each line is the class "
                "of the next node, pass first=0 or first=1"
            )
        return Sheet(dict.fromkeys(_nodes(table, 0)), "".join(table.names))


def _by_node(table: Table, columns: Columns | None, parse: Parse) -> Sheet:
    places = _choose_columns(table) if columns is None else table.find(columns)
    if len(places) != 2:
        raise ValueError("columns must name two columns: the node's and the class's")
    table.refuse(table.blank(places[0]) & ~table.blank(places[1]), "it has a class and no node")
    table.refuse_lone_first_row(places[1:])
    nodes, classes = _nodes(table, places[0]), parse(_cells(table, places[1]), table.rows.delimiter)
    found: dict[Any, Any] = {}
    for row, (node, value) in enumerate(zip(nodes, classes, strict=True)):
        if found.get(node) is None:
            found[node] = value
        elif value is not None and value != found[node]:
            raise table.rows.fault(row, f"an earlier line labels node {node!r} as {found[node]!r}; keep one")
    found.pop("", None)
    marks = () if (mark := mark_column(table.names)) is None else table.columns[mark]
    predicted = frozenset(node for node, cell in zip(nodes, marks, strict=False) if is_no(cell))
    return Sheet(found, table.names[places[0]] if table.names else "", predicted)


def _only_column(table: Table, columns: Columns | None) -> int:
    """The column of classes, in a file whose lines count the nodes."""
    places = range(len(table.columns)) if columns is None else table.find(columns)
    if len(places) != 1:
        raise ValueError(
            f"first, like the suffix .classes, is for one column, but there are {table.describe()}; "
            'pass columns=(0, 1) for a node and its class, or delimiter="|" to keep lines whole'
        )
    table.refuse_lone_first_row([places[0]])
    filled = np.flatnonzero([bool(line) for line in table.rows.lines])
    gaps = filled[:-1][np.diff(filled) > 1] + 2  # the numbers of the lines that follow a class and have none
    if (opens_blank := not table.rows.text.partition("\n")[0].strip(' "')) or len(gaps):
        line = 1 if opens_blank else gaps[0]
        raise ValueError(
            f"line {line} has no class, so it is not clear which nodes the later lines are about; "
            "remove it, write ? in it, or give each line its node"
        )
    return places[0]


def _choose_columns(table: Table) -> list[int]:
    names, width = table.names, len(table.columns)
    nodes, classes = label_columns(names)
    nodes = nodes or ([0] if names and not names[0] else [])
    unnamed = [place for place in range(2, width) if not (names and names[place])]
    if len(nodes) == len(classes) == 1 and nodes != classes:
        places = nodes + classes
    elif width - len(unnamed) == 2 and all(table.blank(place).mean() > 0.5 for place in unnamed):
        places = [1, 0] if classes == [0] or (nodes == [1] and names[0]) else [0, 1]
    else:
        raise ValueError(
            f"it is not clear which of the columns {table.describe()} are the node and the class; "
            "name them by position or by header, as in columns=(0, 1)"
        )
    if unnamed and (table.rows.delimiter == " " or not names):
        table.refuse(
            ~table.blank(unnamed[0]), "it has too many cells; put quotes around text that has spaces"
        )
    return places


def _cells(table: Table, column: int) -> np.ndarray:
    """The command line writes a column called node, and guards its cells against spreadsheets."""
    cells, guarded = table.columns[column], "node" in map(str.lower, table.names) and "'" in table.rows.text
    return np.array(list(map(unprotect, cells)), dtype=object) if guarded else cells


def _nodes(table: Table, column: int) -> list[Any]:
    cells = without_points(_cells(table, column))
    return cells.tolist() if cells.dtype != object else list(map(parse_id, cells.tolist()))
