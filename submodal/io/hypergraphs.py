"""Hypergraph files."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, dropwhile
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.gamma.hypergraph_cut import HypergraphCut
from submodal.io import headers, hif, metis
from submodal.io.ids import number_cells, with_extra
from submodal.io.table import Table, read_table
from submodal.io.text import File, choose_format, clean, is_number, read_text, reading, split_line

Row = tuple[str, ...]

SUFFIXES = {".hyperedges": "lines", ".hgr": "hmetis", ".hmetis": "hmetis", ".hif": "hif", ".json": "hif"}


def read_hypergraph(
    path: File,
    *,
    format: str | None = None,
    nodes: Iterable[Hashable] = (),
    columns: Sequence[int | str] | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str = "#%",
    encoding: str = "utf-8",
) -> HypergraphCut:
    """The cut function of the hypergraph in a file. Ids and options are as in ``read_graph``.

    ``format`` is "lines" (one hyperedge a line), "hmetis" (.hgr) or "hif" (.hif, .json). A table with one
    membership a row is read too: ``columns`` gives the hyperedge's column and the node's, unless the
    header says ``edge`` and ``node``.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "baskets.txt")
    ...     _ = path.write_text("tea milk sugar\\nmilk bread\\n")
    ...     read_hypergraph(path)
    HypergraphCut(4 nodes, 2 hyperedges, 5 pins)
    """
    with reading(path):
        kind = choose_format(path, format, SUFFIXES, "lines")
        text = read_text(path, encoding)
        if kind == "hif":
            return _build(*hif.parse(text, nodes))
        if kind == "hmetis":
            size, owners, pins, weights = metis.parse_hypergraph(text)
            return _build(with_extra(range(1, size + 1), nodes), owners, pins, weights)
        text, delimiter = clean(text, comments, delimiter)
        # Tuples, because the garbage collector would walk so many lists again and again.
        lines = [tuple(split_line(line, delimiter)) for line in text.strip("\n").split("\n")]
        if columns is not None or (header is not False and _is_rectangle(lines)):
            table = read_table(text, delimiter, header, "", columns or ())
            if places := _membership_columns(table, columns, header):
                return _of_memberships(table, places[0], places[1], nodes)
        rows = _hyperedges(lines, header)
        names, pins = number_cells([np.array(list(chain.from_iterable(rows)), dtype=object)], nodes)
        return _build(names, np.repeat(np.arange(len(rows)), list(map(len, rows))), pins, np.ones(len(rows)))


def _build(nodes: Sequence[Any], owners: Ints, pins: Ints, weights: Floats) -> HypergraphCut:
    incidence = sp.coo_array((np.ones(len(pins)), (pins, owners)), shape=(len(nodes), len(weights)))
    return HypergraphCut.from_incidence(incidence, weights, nodes)


def _is_rectangle(lines: list[Row]) -> bool:
    """Whether the rows below any titles all have the same number of cells, two or more."""
    rows = [row for row in lines if any(row)]
    widths = {len(row) for row in rows[min(headers.MOST_TITLE_ROWS, len(rows) // 2) :]}
    return len(widths) == 1 and widths.pop() > 1


def _membership_columns(table: Table, columns: Sequence[int | str] | None, header: bool | None) -> list[int]:
    """The hyperedge's column and the node's, or nothing if each row is a hyperedge."""
    if columns is not None:
        if len(columns) != 2:
            raise ValueError("columns must name two columns: the hyperedge's and the node's")
        return table.find(columns)
    edges = headers.named(table.names, headers.EDGE)
    others = [place for place in range(len(table.names)) if place not in edges]
    members = [place for place in headers.named(table.names, headers.NODE) if place in others] or others
    if len(edges) == len(members) == 1:
        return edges + members
    # Names such as member1, member2 and member3 head a hyperedge. Different ones head a record.
    if header is None and len({headers.stem(name) for name in table.names if name}) > 1:
        raise ValueError(
            f"this is a table with the columns {table.describe()}. If each row puts one node into one "
            "hyperedge, name those two, as in columns=(0, 1) with the hyperedge first. If each row is a "
            "hyperedge, pass header=True. For ratings, use HypergraphCut.from_ratings"
        )
    return []


def _of_memberships(table: Table, edge: int, node: int, extra: Iterable[Hashable]) -> HypergraphCut:
    table.refuse(table.blank(edge) | table.blank(node), "each row needs a hyperedge and a node")
    edges, owners = number_cells([table.columns[edge]], ())
    nodes, pins = number_cells([table.columns[node]], extra)
    return _build(nodes, owners, pins, np.ones(len(edges)))


def _hyperedges(lines: list[Row], header: bool | None) -> list[Row]:
    filled = [row if all(row) else tuple(filter(None, row)) for row in lines]
    rows = list(filter(None, filled))
    if not rows:
        raise ValueError("the file has no data")
    start = 0 if header is False else _count_titles(filled)
    start += int(header) if header is not None else _count_headings(rows[start:])
    if max(map(len, rows[start:]), default=0) < 2:
        raise ValueError('no line has two nodes; name what divides them, as in delimiter="|"')
    return rows[start:]


def _count_titles(lines: list[Row]) -> int:
    """A few rows of words are a title if only they are set off by a blank line, and none comes again."""
    gap = lines.index(()) if () in lines[: headers.MOST_TITLE_ROWS + 1] else 0
    titles, body = lines[:gap], list(dropwhile(lambda row: not row, lines[gap:]))
    if not titles or () in body or len(body) <= gap or any(is_number(row[0]) for row in titles):
        return 0
    below = set(chain.from_iterable(body))
    if any(row[0] in below for row in titles):
        return 0
    if all(len(row) == 1 for row in titles) or all(map(is_number, below)):
        return gap
    if below.isdisjoint(chain.from_iterable(titles)):
        raise ValueError(
            f"{list(titles[0][:6])} may be a title or a hyperedge; put # before a title, or pass header=False"
        )
    return 0


def _count_headings(rows: list[Row]) -> int:
    """The first rows are titles or a header if they hold words and the others hold only numbers."""
    worded = [not is_number(row[0]) for row in rows[: headers.MOST_TITLE_ROWS + 1]]
    start = worded.index(False) if False in worded else 0
    below = set(chain.from_iterable(rows[start:])) if start and len(rows) > start + 1 else set()
    # A row that shares a node with the others is a hyperedge, unless it reads like a sentence.
    apart = all(below.isdisjoint(row) or sum(map(is_number, row)) * 2 < len(row) > 3 for row in rows[:start])
    if below and apart and all(map(is_number, below)):
        return start
    first = rows[0]
    if all(headers.words(cell) & headers.KNOWN and len(cell) > 1 for cell in first):
        return int(len(rows) > 1 and headers.could_be_names(first, list(chain(*rows[1:1000]))))
    return 0
