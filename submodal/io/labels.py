"""Label files."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from submodal.io import headers
from submodal.io.ids import parse_id, whole_float, without_points
from submodal.io.spreadsheet import unprotect
from submodal.io.table import Table, read_table
from submodal.io.text import File, is_number, read_text, reading, suffix

NO_VALUE = frozenset({"", "na", "n/a", "nan", "none", "null", "?"})
BOOLEANS = {"false": False, "true": True}


def read_labels(
    path: File,
    *,
    nodes: Iterable[Hashable] | None = None,
    columns: Sequence[int | str] | None = None,
    first: int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str = "#%",
    encoding: str = "utf-8",
) -> dict[Any, Any]:
    """The mapping {node: class} in a file of rows "node class". A row with a blank class is left out.

    Nodes follow the id rule of ``read_graph``, and the last four options are as there.

    Args:
        path: The file.
        nodes: Keep only the labels of these nodes, such as ``gamma.nodes``. To keep them all and add
            the nodes that a graph lacks, use ``read_graph(path, nodes=labels)``.
        columns: The node's column and the class's, by name or by position from 0.
        first: For a file of classes alone, one a line: the node that the first line is about, usually
            0 or 1. For the suffix .classes it is 1.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "labels.csv")
    ...     _ = path.write_text("node,label\\n7,cat\\n8,\\n007,dog\\n")
    ...     read_labels(path)
    {7: 'cat', '007': 'dog'}
    """
    listed = read_rows(path, columns, first, delimiter, header, comments, encoding, need_classes=True)
    wanted = listed if nodes is None else set(nodes)
    return {node: value for node, value in listed.items() if value is not None and node in wanted}


def read_rows(
    path: File,
    columns: Sequence[int | str] | None = None,
    first: int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str = "#%",
    encoding: str = "utf-8",
    *,
    need_classes: bool = False,
) -> dict[Any, Any]:
    """Every node in a label file or a plain list of nodes, with its class or None."""
    with reading(path):
        table = read_table(read_text(path, encoding), delimiter, header, comments, columns or ())
        single = len(table.columns) == 1
        if first is not None or (single and suffix(path) == ".classes"):
            return _by_line(table, columns, 1 if first is None else first)
        if not single:
            return _by_node(table, columns, header is None)
        if need_classes:
            raise ValueError(
                "there is one column, and labels need a node and a class; if each line is the class "
                "of the next node, pass first=0 or first=1"
            )
        return dict.fromkeys(_nodes(table, 0))


def _by_node(table: Table, columns: Sequence[int | str] | None, header_guessed: bool) -> dict[Any, Any]:
    places = _choose_columns(table) if columns is None else table.find(columns)
    if len(places) != 2:
        raise ValueError("columns must name two columns: the node's and the class's")
    table.refuse(table.blank(places[0]) & ~table.blank(places[1]), "it has a class and no node")
    nodes, classes = _nodes(table, places[0]), _classes(table, places[1])
    if header_guessed and not table.names and len(nodes) > headers.ROWS_FOR_DOUBT:
        once = [value for value, count in Counter(classes).items() if count == 1]
        if once == classes[:1] and headers.could_be_names([nodes[0], classes[0]], nodes[1:]):
            raise table.doubt("names the columns")
    listed: dict[Any, Any] = {}
    for row, (node, value) in enumerate(zip(nodes, classes, strict=True)):
        if listed.get(node) is None:
            listed[node] = value
        elif value is not None and value != listed[node]:
            raise ValueError(
                f"line {table.line(row)} labels node {node!r} as {value!r}, "
                f"but an earlier line says {listed[node]!r}; keep one"
            )
    listed.pop("", None)
    return listed


def _by_line(table: Table, columns: Sequence[int | str] | None, first: int) -> dict[Any, Any]:
    places = range(len(table.columns)) if columns is None else table.find(columns)
    if len(places) != 1:
        raise ValueError(f"first is for one column of classes, but the columns are {table.describe()}")
    if gap := re.search(r".\n(?=\n+.)", table.text):
        line = table.text.count("\n", 0, gap.end()) + 1
        raise ValueError(
            f"line {line} has no class, so it is not clear which nodes the later lines are about; "
            "remove it, or give each line its node"
        )
    return dict(enumerate(_classes(table, places[0]), first))


def _choose_columns(table: Table) -> list[int]:
    names, width = table.names, len(table.columns)
    nodes = headers.named(names, frozenset({"node"})) or headers.named(names, headers.NODE)
    classes = headers.named(names, frozenset({"label", "class"})) or headers.named(names, headers.CLASS)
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
    if unnamed and (table.delimiter == " " or not names):
        table.refuse(
            ~table.blank(unnamed[0]), "it has too many cells; put quotes around text that has spaces"
        )
    return places


def _nodes(table: Table, column: int) -> list[Any]:
    cells = without_points(table.columns[column])
    return cells.tolist() if cells.dtype != object else list(map(parse_id, _unguarded(table, cells)))


def _classes(table: Table, column: int) -> list[Any]:
    """Numbers or truth values if all the classes are such, however each is spelled. None is unknown."""
    codes, distinct = pd.factorize(table.columns[column])
    # A spreadsheet's lookup gives #N/A for a node that is not in the list.
    values: list[Any] = ["" if text == "#N/A" else parse_id(text) for text in _unguarded(table, distinct)]
    given = [value for value in values if str(value).lower() not in NO_VALUE]
    unsigned = [parse_id(str(value).removeprefix("+")) for value in given]
    wholes = [value if isinstance(value, int) else whole_float(value) for value in unsigned]
    meaning: dict[Any, Any]
    if given and all(str(value).lower() in BOOLEANS for value in given):
        meaning = {value: BOOLEANS[value.lower()] for value in given}
    elif given and all(map(is_number, given)):
        meaning = dict(zip(given, given if None in wholes else wholes, strict=True))
    else:  # among names, NA may be a name
        meaning = {value: value for value in values if value != ""}
        _check_spelling(meaning)
    return np.array([meaning.get(value) for value in values], dtype=object)[codes].tolist()


def _check_spelling(classes: Iterable[Any]) -> None:
    """Refuse Cat beside cat, which is a slip of the hand. Short codes, such as Aa and AA, are meant."""
    seen: dict[str, Any] = {}
    for value in classes:
        if len(text := str(value)) > 2 and (twin := seen.setdefault(text.casefold(), value)) != value:
            raise ValueError(
                f"the classes {twin!r} and {value!r} differ only in case; write them alike, or rename one"
            )


def _unguarded(table: Table, cells: np.ndarray) -> Iterable[str]:
    """The command line writes a column called node, and guards its cells against spreadsheets."""
    guarded = "node" in map(str.lower, table.names)
    return (unprotect(cell) if guarded else str(cell).strip() for cell in cells.tolist())
